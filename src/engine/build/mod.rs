//! Turns a program into something that can be started, through the cache.

mod blank;
mod builder;
mod cargo;
mod classes;
mod compile;
mod demands;
mod fitting;
mod include;
mod make;
mod recipe;
mod runnable;
mod scripts;
mod stage;
mod toolchain;
mod trial;
mod warm;

pub use blank::StudentFile;
pub use builder::Builder;
pub use recipe::Recipe;
pub use runnable::Runnable;
