//! A command that the user typed after `--`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Runnable, Start};
use crate::engine::toolchain::Toolchain;
use crate::error::{Error, Result};

/// The program runs in an empty folder, so arguments that name files become absolute, and are
/// exposed. A folder is exposed only if it holds none of `secrets`.
pub fn runnable(argv: &[OsString], secrets: &[PathBuf]) -> Result<Runnable> {
    let name = argv.first().map(|name| name.to_string_lossy()).unwrap_or_default();
    let toolchain = Toolchain::find(&[&name]).map_err(|name| {
        Error::new(format!("there is no command `{name}`"))
            .hint("check its spelling and its run bit; one in the current folder is written ./name")
    })?;
    let (mut argv, mut readable) = (argv.to_vec(), Vec::new());
    for arg in &mut argv[1..] {
        let Ok(real) = Path::new(arg).canonicalize() else { continue };
        if real.is_file()
            || (real.is_dir() && !secrets.iter().any(|secret| secret.starts_with(&real)))
        {
            *arg = real.clone().into();
            readable.push(real);
        }
    }
    Ok(Runnable { key: None, folder: None, start: Start::Fixed { toolchain, argv, readable } })
}
