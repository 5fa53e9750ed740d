//! Sets `cfg(fuzzing)` for Clippy too, as `cargo fuzz` does for its builds.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(fuzzing)");
    println!("cargo::rustc-cfg=fuzzing");
}
