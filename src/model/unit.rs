//! A problem's unit tests. A loader knows only their files: which tests those hold, a list says.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::Glob;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::framework::signatures::Signatures;
use crate::framework::{Files, Framework, ListedTest};
use crate::submission::{Pattern, SourceFile};
use crate::text;

/// A case's name has at most this many characters of a test's name, and as many of its variant.
const MAX_NAME_CHARS: usize = 100;

/// `[tests]`, and what lies in `tests/`.
#[derive(Debug, Clone)]
pub struct UnitTests {
    pub framework: Arc<dyn Framework>,
    /// The forms that a submission may have. There are none where the spec has a `submit`.
    pub forms: Vec<Vec<Pattern>>,
    /// Each glob on a test's name with its weight, the longest first.
    pub weights: Vec<(String, f64)>,
    /// Every file of `tests/` by its name in the problem's folder, with whether it is hidden.
    pub files: Vec<(SourceFile, bool)>,
    pub listing: TestListing,
}

/// Whether it is known which tests there are. Until then, one case stands for each test file.
#[derive(Debug, Clone)]
pub enum TestListing {
    Pending,
    Known(Arc<TestList>),
    /// No program can be judged. `detail` may quote the reference or a hidden file.
    Failed {
        error: Error,
        detail: Option<String>,
    },
}

/// The tests of each file, by its name in the problem's folder. A handout carries this.
pub type TestList = BTreeMap<PathBuf, ListedFile>;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ListedFile {
    pub tests: Vec<ListedTest>,
    /// How the reference declares the names that the file uses.
    pub signatures: Signatures,
}

/// One test to run.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct UnitTest {
    /// Its file, by the name that it has in the problem's folder.
    pub file: SourceFile,
    pub beside: Arc<TestFiles>,
    /// What selects it in its framework. This and the fields below are empty until it is listed.
    pub id: String,
    pub name: String,
    pub line: Option<u32>,
    pub signatures: Arc<Signatures>,
    /// The last word of the name of each test in its file.
    pub neighbours: Arc<Names>,
}

/// Names of tests. They follow from the files, so `Debug` keeps them out of the keys of the cache.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Names(pub Vec<String>);

impl fmt::Debug for Names {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.len().fmt(f)
    }
}

/// The files of `tests/` that a test may see, as they were when the problem was loaded.
#[derive(PartialEq, Eq, Hash)]
pub struct TestFiles {
    digest: String,
    pub files: Files,
}

impl TestFiles {
    pub fn new(files: Files) -> Self {
        let mut hasher = blake3::Hasher::new();
        for (name, content) in &files {
            hasher.update(format!("{name:?} {}", content.len()).as_bytes()).update(content);
        }
        Self { digest: hasher.finalize().to_string(), files }
    }

    pub fn text(&self, name: &Path) -> String {
        self.files.get(name).map(|it| String::from_utf8_lossy(it).into()).unwrap_or_default()
    }
}

/// The keys of the cache are made from this text.
impl fmt::Debug for TestFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.digest)
    }
}

impl UnitTest {
    pub fn text(&self) -> String {
        self.beside.text(&self.file.name)
    }
}

impl UnitTests {
    /// The glob of `weights` that decides the weight of `test`, whose case is called `case`.
    pub fn weight_of(&self, case: &str, test: &ListedTest) -> Option<&(String, f64)> {
        let whole = full_name(&test.name, test.variant.as_deref());
        let last = test.name.rsplit([':', '.']).next().unwrap_or_default();
        let names = [case, &whole, &test.name, last];
        self.weights.iter().find(|(written, _)| {
            let glob = Glob::new(written).map(|it| it.compile_matcher());
            names
                .iter()
                .any(|it| it == written || glob.as_ref().is_ok_and(|glob| glob.is_match(it)))
        })
    }
}

fn full_name(name: &str, variant: Option<&str>) -> String {
    variant.map_or(name.to_owned(), |variant| format!("{name}[{variant}]"))
}

/// The last part of each test's case name. A variant often spells out a test's input and its answer,
/// so a hidden one gets a number.
pub fn case_names(tests: &[ListedTest], hidden: bool) -> Vec<String> {
    let (mut counts, mut taken) = (HashMap::new(), HashSet::new());
    // A slash would make a group of what comes before it.
    let plain = |name: &str| {
        text::shorten(&name.replace('/', "_").replace(text::is_unsafe, " "), MAX_NAME_CHARS)
    };
    let name = |test: &ListedTest| {
        let count = counts.entry(test.name.clone()).or_insert(0);
        *count += 1;
        let variant =
            test.variant.as_ref().map(|it| if hidden { count.to_string() } else { plain(it) });
        let first = full_name(&plain(&test.name), variant.as_deref());
        let mut names =
            [first.clone()].into_iter().chain((2..).map(|it| format!("{first} ({it})")));
        names.find(|name| taken.insert(name.clone())).unwrap_or_default()
    };
    tests.iter().map(name).collect()
}
