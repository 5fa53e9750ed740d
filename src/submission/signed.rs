//! Files that carry their owner's name, as `dee_grid.h` does, while the program still asks for `grid.h`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::imports::Imports;
use super::names::{is_auxiliary, stem};
use super::program::SourceFile;
use super::source_tree::SourceTree;
use crate::language::scan::identifiers;

const GAPS: [char; 3] = ['_', '-', ' '];
/// How many starts and ends of names are tried as the owner's.
const MAX_SIGNATURES: usize = 2;
/// How many of the sources that may be linked with a program are read for the names that they use.
const MAX_LINKED: usize = 50;

/// A start or an end that the names of several files share, with its gap.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Signature {
    Start(String),
    End(String),
}

impl Signature {
    /// Those without which a file has a name that the program may use, the commonest first.
    pub fn find(imports: Imports<'_>) -> Vec<Self> {
        let Imports { tree, language, .. } = imports;
        Self::named_in(tree, || {
            let mut own = imports.likely();
            own.extend(tree.all(|name| language.may_link(name)).into_iter().take(MAX_LINKED));
            own.iter().map(|name| tree.text(name).to_string()).collect()
        })
    }

    /// Those without which a file has a name that stands in one of the `texts`.
    pub fn named_in(tree: &SourceTree, texts: impl FnOnce() -> Vec<String>) -> Vec<Self> {
        let mut shared = BTreeMap::<_, Vec<_>>::new();
        for name in tree.names() {
            let stem = stem(name);
            for (at, _) in stem.match_indices(GAPS) {
                shared.entry(Self::Start(stem[..=at].into())).or_default().push(name);
                shared.entry(Self::End(stem[at..].into())).or_default().push(name);
            }
        }
        shared.retain(|_, names| {
            names.len() > 1 && names.iter().any(|name| tree.languages.of(name).is_some())
        });
        if shared.is_empty() {
            return Vec::new();
        }
        let texts = Vec::from_iter(texts().iter().map(|text| text.to_lowercase()));
        let words: HashSet<_> = texts.iter().flat_map(|text| identifiers(text)).collect();
        let is_used = |name: PathBuf| {
            identifiers(&stem(&name).to_lowercase()).all(|word| words.contains(word))
        };
        shared.retain(|it, names| names.iter().any(|name| is_used(it.remove_from(name))));
        let mut shared = Vec::from_iter(shared);
        shared.sort_by_key(|(it, names)| Reverse((names.len(), it.text().len())));
        shared.into_iter().map(|(signature, _)| signature).take(MAX_SIGNATURES).collect()
    }

    /// Whether it may instead mark other versions of the program's parts, as `_old` and `_v1` do.
    pub fn may_mark_versions(&self, Imports { tree, main, .. }: Imports<'_>) -> bool {
        self.remove_from(main) == main && self.is_like_a_version(tree)
    }

    /// Whether it is a word such as `old`, or a file is there both with it and without.
    pub fn is_like_a_version(&self, tree: &SourceTree) -> bool {
        let plain_names: HashSet<_> = tree.names().map(|name| stem(name).to_lowercase()).collect();
        let has_twin = |name: &Path| {
            let plain = self.remove_from(name);
            plain != name && plain_names.contains(&stem(&plain).to_lowercase())
        };
        is_auxiliary(self.text().as_ref()) || tree.names().any(has_twin)
    }

    pub fn text(&self) -> &str {
        let (Self::Start(text) | Self::End(text)) = self;
        text
    }

    fn remove_from(&self, name: &Path) -> PathBuf {
        let stem = stem(name);
        let rest = match self {
            Self::Start(start) => stem.strip_prefix(start),
            Self::End(end) => stem.strip_suffix(end),
        };
        match rest.filter(|rest| !rest.trim_matches('.').is_empty()) {
            Some(rest) => {
                let file_name = name.file_name().unwrap_or_default().to_string_lossy();
                name.with_file_name(file_name.replacen(&stem, rest, 1))
            }
            None => name.to_owned(),
        }
    }

    /// The files of `tree` without it. One whose plain name is taken keeps its own.
    pub fn remove_from_all(&self, tree: &SourceTree) -> Vec<SourceFile> {
        let file = |name: &Path| {
            let plain = self.remove_from(name);
            let is_taken = tree.resolve(Path::new(""), &plain).is_some();
            SourceFile {
                name: if is_taken { name.to_owned() } else { plain },
                path: tree.path(name),
            }
        };
        tree.names().map(file).collect()
    }
}
