//! Small things that are done to files everywhere.

use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

/// The mode of an ordinary new file, before the umask.
pub const USUAL_MODE: u32 = 0o666;

/// The first `most` bytes of a file. To learn whether it is over a limit, ask for one more.
pub fn start(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn digest(path: &Path) -> io::Result<blake3::Hash> {
    Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize())
}

/// A file to fill and then rename to `path`, whose folder is made. Should the judge be killed
/// first, the dot in its name keeps it from being taken for a case or a program.
pub fn draft(path: &Path, mode: u32) -> io::Result<NamedTempFile> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let permissions = Permissions::from_mode(mode);
    tempfile::Builder::new().prefix(".judge-").permissions(permissions).tempfile_in(folder)
}
