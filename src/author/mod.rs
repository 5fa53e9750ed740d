//! What a problem's author does: starts it, writes its answers, and verifies it.

mod parallel;
pub mod verify;
