//! Turns a program into something that can be started, through the cache.

mod batch;
mod blank;
mod builder;
mod cargo;
mod classes;
mod compile;
mod copy;
mod demands;
mod fitting;
mod forbid;
mod include;
mod instrument;
mod make;
mod makefile;
mod needs;
mod port;
mod recipe;
mod runnable;
mod sampler;
mod scripts;
mod shell;
mod stage;
mod toolchain;
mod trial;
mod unit;
mod variant;
mod warm;
mod warnings;

pub use blank::StudentFile;
pub use builder::Builder;
pub use compile::shorten as shorten_message;
pub use instrument::Instrument;
pub use needs::Need;
pub use recipe::{BuiltSuite, Recipe, Tested};
pub use runnable::Runnable;
pub use unit::UnitShop;
