//! The files that rustc is given. Some are also put where a `mod` or an `include_str!` looks for them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use memchr::memmem;

use crate::framework::{Code, Suite};
use crate::language::cargo::is_source;
use crate::sandbox::Content;

const SRC: &str = "src";

#[derive(Clone)]
pub struct Sources<'a> {
    files: BTreeMap<PathBuf, &'a [u8]>,
    /// The options by which messages call each copy by its real name.
    pub renames: Vec<String>,
}

impl<'a> Sources<'a> {
    /// A single file may stand for a crate and the reverse, so the top and `src/` are as one folder.
    pub fn of_code(code: Code<'a>, root: &Path) -> Self {
        let files = code.files.iter().map(|(name, content)| (name.clone(), &content[..]));
        let mut sources = Self { files: files.collect(), renames: Vec::new() };
        let (src, top) = (Path::new(SRC), Path::new(""));
        let (from, to) = if root.starts_with(src) { (top, src) } else { (src, top) };
        sources.copy(from, to, |name| name != root);
        sources
    }

    /// The same with the tests, and `text` for the test file. Cargo has each test file right in
    /// `tests/`, so one in a group finds what lies above it as if it lay there too.
    pub fn with_tests(&self, suite: Suite<'a>, text: &'a str) -> Self {
        let mut all = self.clone();
        all.files.extend(suite.beside.iter().map(|(name, it)| (name.clone(), &it[..])));
        all.files.insert(suite.file.into(), text.as_bytes());
        let mut folders = suite.file.ancestors().skip(1);
        let own = folders.next().unwrap_or(suite.file);
        for above in folders {
            match own.parent().filter(|_| above.as_os_str().is_empty()) {
                None => all.copy(above, own, |name| suite.beside.contains_key(name)),
                Some(parent) => {
                    all.copy(above, parent, |name| suite.code.files.contains_key(name));
                    all.rename(&own.join(".."), above);
                }
            }
        }
        all
    }

    /// Copies to `to` those `wanted` files below `from` that a source may mean, where there is room.
    fn copy(&mut self, from: &Path, to: &Path, wanted: impl Fn(&Path) -> bool) {
        let files = self.files.clone();
        let mut named = BTreeMap::new();
        for (name, content) in files.iter().filter(|(name, _)| wanted(name)) {
            let Ok(below) = name.strip_prefix(from) else { continue };
            let first = Path::new(below.iter().next().unwrap_or_default());
            let is_named = *named.entry(first).or_insert_with(|| {
                let word = first.file_stem().unwrap_or_default().as_encoded_bytes();
                files.iter().any(|(name, it)| is_source(name) && memmem::find(it, word).is_some())
            });
            let copy = to.join(below);
            // `x.rs` and `x/mod.rs` are one module, of which there must not be two.
            let twin = match copy.parent().filter(|_| copy.ends_with("mod.rs")) {
                Some(folder) => folder.with_extension("rs"),
                None => copy.with_extension("").join("mod.rs"),
            };
            let is_taken = copy.ancestors().any(|it| files.contains_key(it))
                || files.range(copy.clone()..).next().is_some_and(|it| it.0.starts_with(&copy))
                || (is_source(name) && files.contains_key(&twin));
            if is_named && !is_taken && !to.starts_with(from.join(first)) {
                if is_source(name) {
                    self.rename(&copy, name);
                }
                self.files.insert(copy, content);
            }
        }
    }

    fn rename(&mut self, from: &Path, to: &Path) {
        self.renames.push(format!("--remap-path-prefix={}={}", from.display(), to.display()));
    }

    pub fn contents(&self) -> Vec<(PathBuf, Content<'a>)> {
        self.files.iter().map(|(name, content)| (name.clone(), Content::Bytes(content))).collect()
    }
}
