//! The libraries that Maven or Gradle would have fetched for a program on its author's machine.

use std::sync::LazyLock;

use regex::Regex;

use super::names::{extension, stem, without_copy_mark};
use super::source_tree::SourceTree;
use crate::language::scan::identifiers;

/// How many build files of a submission are read, and how many dependencies of each.
const MAX_READ: usize = 50;

static MAVEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)<dependency>.*?</dependency>").expect("a valid pattern"));
/// Those for tests are declared by other words, such as `testImplementation`.
static GRADLE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?m)^[^/\n]*\b(?:implementation|api|compile|compileOnly|runtimeOnly)[ (]+(?:group\s*[:=]\s*)?["']([\w.-]+)(?::|["'],\s*name\s*[:=]\s*["'])([\w.-]+)"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// A library that a build file declares for the program itself, and not for its tests.
#[derive(Debug, Clone)]
pub struct Dependency {
    pub group: String,
    pub artifact: String,
}

impl Dependency {
    pub(super) fn all(tree: &SourceTree) -> Vec<Self> {
        let mut all = Vec::new();
        let is_pom = |name: &_| without_copy_mark(&stem(name)) == "pom" && extension(name) == "xml";
        for text in tree.all(is_pom).iter().take(MAX_READ).map(|name| tree.text(name)) {
            let blocks = MAVEN.find_iter(&text).map(|it| it.as_str()).take(MAX_READ);
            all.extend(blocks.filter(|it| element(it, "scope") != Some("test")).filter_map(|it| {
                let (group, artifact) = (element(it, "groupId")?, element(it, "artifactId")?);
                Some(Self { group: group.into(), artifact: artifact.into() })
            }));
        }
        let scripts = tree.all(|name| ["gradle", "kts"].contains(&&*extension(name)));
        for text in scripts.iter().take(MAX_READ).map(|name| tree.text(name)) {
            let found = GRADLE.captures_iter(&text).take(MAX_READ);
            all.extend(found.map(|it| Self { group: it[1].into(), artifact: it[2].into() }));
        }
        all
    }

    /// Whether `source` names it, as `import com.google.gson.*` and `"jdbc:sqlite:db"` do theirs.
    pub fn is_named_in(&self, source: &str) -> bool {
        let first_word = identifiers(&self.artifact).next();
        let mut lines = source.lines().filter(|it| !it.trim_start().starts_with("package "));
        lines.any(|it| it.contains(&self.group) || identifiers(it).any(|it| Some(it) == first_word))
    }
}

fn element<'a>(xml: &'a str, tag: &str) -> Option<&'a str> {
    let text = xml.split_once(&format!("<{tag}>"))?.1.split('<').next()?.trim();
    Some(text).filter(|it| !it.is_empty())
}
