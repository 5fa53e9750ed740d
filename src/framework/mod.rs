//! Unit-test frameworks: how each builds a test file, lists its tests, runs one and reports on it.
//!
//! A framework only puts jobs together and reads what they leave. The engine runs and stores them.

mod beside;
mod cargo;
mod common;
mod contract;
mod diagnostics;
mod go;
mod gtest;
mod junit;
mod node;
mod own;
mod prune;
mod python;
mod record;
pub mod signatures;
pub mod test_text;

use std::sync::Arc;

pub use contract::{About, Built, Code, Ended, Files, Framework, Run, Suite, Workshop};
pub use diagnostics::{Diagnostic, Place};
pub use junit::class_name;
pub use own::{OwnFramework, ReportFormat};
pub use prune::{Pruned, Shape};
pub use record::{Frame, ListedTest, Record, Status, Values};

/// The built-in frameworks.
pub fn builtin() -> Vec<Arc<dyn Framework>> {
    vec![
        Arc::new(cargo::Cargo),
        Arc::new(python::Python::Pytest),
        Arc::new(python::Python::Unittest),
        Arc::new(junit::Junit),
        Arc::new(go::GoTest),
        Arc::new(gtest::GoogleTest),
        Arc::new(node::NodeTest),
    ]
}
