//! What a problem's author does: starts it, writes its answers, and verifies it.

pub mod answers;
pub mod new;
mod toml_value;
pub mod verify;
