//! Lists the package's own sources, which exports carry to machines where they are built again,
//! and the example problems among them.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// All that `cargo install --locked --path` and the GitHub action need.
const PARTS: [&str; 7] =
    ["Cargo.toml", "Cargo.lock", "LICENSE", "action.yml", "askama.toml", "build.rs", "src"];

fn main() -> io::Result<()> {
    let mut table = String::new();
    for part in PARTS {
        println!("cargo::rerun-if-changed={part}");
        list(Path::new(part), &mut table)?;
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    fs::write(out.join("sources.rs"), format!("&[{table}]"))?;
    let starters = table.lines().filter(|line| line.starts_with("(\"src/author/new/starters/"));
    fs::write(out.join("starters.rs"), format!("&[{}]", String::from_iter(starters)))
}

fn list(path: &Path, table: &mut String) -> io::Result<()> {
    if path.is_file() {
        let whole = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?})");
        return writeln!(table, "({path:?}, include_bytes!({whole})),").map_err(io::Error::other);
    }
    let mut names = Vec::new();
    for entry in fs::read_dir(path)? {
        names.push(entry?.file_name());
    }
    names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
    names.sort();
    names.iter().try_for_each(|name| list(&path.join(name), table))
}
