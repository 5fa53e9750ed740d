//! All that is particular to a language, and the toolchains behind the languages.
//!
//! Commands are data, in `builtin.toml`, which a course can extend. What data cannot say is a
//! language's [`Quirks`], in the file of its name.

mod builtin;
mod c;
pub mod cargo;
pub mod colour;
mod csharp;
mod definition;
pub mod fill;
mod flags;
mod fork_server;
mod go;
mod go_source;
mod headers;
mod java;
mod javascript;
mod kotlin;
mod languages;
mod later;
mod later_python;
mod library;
pub mod memory_report;
pub mod missing;
mod pattern;
pub mod portability;
mod python;
mod quirks;
mod rust;
mod rust_paths;
pub mod sampler;
pub mod scan;
mod slips;
pub mod statements;
mod template;
mod tool;
pub mod trace;
pub mod warnings;

pub use builtin::{
    CARGO_LANGUAGE, DEFAULT_STARTER, REFERENCES, dialect, id_for_alias, is_conventional_entry,
};
pub use c::{Include, definitions, includes, name_in_dialect};
pub use definition::{Language, source_as_utf8};
pub use go::{GO_LANGUAGE, declares_package, imported_packages, own_packages};
pub use go_source::{GoDeclaration, GoSource};
pub use java::{CLASS_PATH_OPTIONS, JAVA_EXTENSION};
pub use languages::Languages;
pub use later::later_release;
pub use library::{LibrarySystem, unlinked_library};
pub use python::TERMINAL_ENV;
pub use quirks::{Classes, Failure, Nesting, Quirks, RootPaths};
pub use rust::flags_for_cargo;
pub use slips::is_standard_header;
pub use template::{Values, placeholders, unknown_placeholder};
pub use tool::{Tool, stamp};
