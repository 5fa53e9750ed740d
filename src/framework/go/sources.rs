//! Puts a test file into the student's package, with what it uses of the files beside it.
//!
//! Go would build all of a folder's test files as one, and one that does not build would fail them all.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::renaming::Renaming;
use crate::framework::beside::helpers;
use crate::framework::contract::{Files, Suite};
use crate::language::scan::identifiers;
use crate::language::{GoDeclaration, GoSource};
use crate::text::pattern;

const HARNESS: &str = include_str!("harness.go");
/// The ending of the package of a test that sees only what the code exports.
const EXTERNAL: &str = "_test";

/// A function up to its brace, with the name of its parameter and the type of that.
static HEAD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^func\s+[^\s(]+\s*\(\s*(\w*)\s*(\*[\w.]*[TF])?[\s,]*\)\s*\{"));

type Change = (Range<usize>, String);
/// Declarations, each by the index of its source and its offset there.
type Kept = HashSet<(usize, usize)>;

pub fn is_source(name: &Path) -> bool {
    name.to_string_lossy().ends_with(".go") && !name.iter().any(|part| part == "testdata")
}

pub fn has_tests(name: &Path, text: &str) -> bool {
    is_source(name) && name.to_string_lossy().ends_with("_test.go") && !test_names(text).is_empty()
}

pub fn test_names(text: &str) -> Vec<String> {
    let source = GoSource::read(text);
    let tests = source.declarations.iter().filter(|it| is_test(&source, it));
    tests.flat_map(|it| it.names.first().cloned()).collect()
}

/// An example that states no output is only compiled.
fn is_test(source: &GoSource<'_>, declaration: &GoDeclaration) -> bool {
    let name = declaration.names.first().map_or("", String::as_str);
    let is = |kind| name.strip_prefix(kind).is_some_and(|it| !it.starts_with(char::is_lowercase));
    let has_output = || source.text[declaration.range.clone()].to_lowercase().contains("output:");
    (is("Test") || is("Fuzz") || (is("Example") && has_output()))
        && declaration.receiver.is_none()
        && HEAD.is_match(&source.code[declaration.range.clone()])
}

/// The package under test.
struct Target<'a> {
    /// What the tests call it.
    wanted: &'a str,
    /// What the student calls it.
    own: String,
    folder: &'a Path,
    module: &'a str,
}

/// The folder of the package under test, and the files to add to it.
pub fn placed(suite: Suite<'_>, module: &str) -> (PathBuf, Files) {
    // The file is among the tests, so it runs whatever tag it asks for.
    let text = suite.text.replace("//go:build", "// go build").replace("// +build", "// build");
    let mut texts = vec![(suite.file, text)];
    let others = helpers(suite, has_tests).into_iter().filter(|(name, _)| is_source(name));
    texts.extend(
        others.map(|(name, it)| (name.as_path(), String::from_utf8_lossy(it).into_owned())),
    );
    let mut sources =
        Vec::from_iter(texts.iter().map(|(name, text)| (*name, GoSource::read(text))));
    let clause = clause_of(&sources[0].1).to_owned();
    let target = Target::find(suite, clause.strip_suffix(EXTERNAL).unwrap_or(&clause), module);
    sources.retain(|(_, it)| clause_of(it).trim_end_matches(EXTERNAL) == target.wanted);

    let (kept, mut files) = (used_declarations(&sources), Files::new());
    let code = sources.iter().map(|(_, it)| it.code.as_str());
    let renaming = Renaming::new(target.clashes(suite, &sources, &kept), code);
    for (index, (name, source)) in sources.iter().enumerate() {
        let is_kept = |it: &GoDeclaration| kept.contains(&(index, it.range.start));
        let (used, unused): (Vec<_>, Vec<_>) =
            source.declarations.iter().partition(|it| is_kept(it));
        let code = used.iter().filter(|it| it.keyword != "import");
        let code = code.map(|it| &source.code[it.range.clone()]);
        let mut changes = target.changes(source, &code.collect::<String>());
        changes.extend(unused.iter().map(|it| source.without(it)));
        let bodies = used.iter().filter(|it| !is_header(it));
        changes.extend(bodies.flat_map(|it| renaming.changes(source, it)));
        let tests = used.iter().filter(|it| index == 0 && is_test(source, it));
        changes.extend(tests.flat_map(|it| watched(source, it)));
        // The compiler and the stack traces then name the file as it lies in `tests/`.
        let above = "../".repeat(target.folder.iter().count());
        let text = format!("//line {above}{}:1:1\n{}", name.display(), source.with(changes));
        files.insert(target.folder.join(format!("judge{index}_test.go")), text.into());
    }
    let harness = HARNESS.replacen("harness", &target.clause_for(&clause), 1);
    files.insert(target.folder.join("judge_test.go"), harness.into());
    (target.folder.into(), files)
}

/// Whether it is the `package` clause or an import, which every file has for itself.
fn is_header(declaration: &GoDeclaration) -> bool {
    ["package", "import"].contains(&declaration.keyword)
}

/// The names that it takes up. A package may declare `_` and `init` any number of times.
fn unique_names(declaration: &GoDeclaration) -> impl Iterator<Item = &String> + Clone {
    let names = if is_header(declaration) { &[] } else { &declaration.names[..] };
    names.iter().filter(|name| !["_", "init"].contains(&name.as_str()))
}

fn clause_of<'a>(source: &'a GoSource<'_>) -> &'a str {
    source.namespace().map_or("", |(name, _)| name)
}

/// All of the first source's declarations, and those of the others that they lead to. Of two with
/// one name, the first is meant.
fn used_declarations(sources: &[(&Path, GoSource<'_>)]) -> Kept {
    let (mut kept, mut taken) = (HashSet::new(), HashSet::new());
    let mut used = HashSet::from(["init", "TestMain"]);
    loop {
        let before = kept.len();
        for (index, (_, source)) in sources.iter().enumerate() {
            for it in &source.declarations {
                let keys = unique_names(it).map(|name| (clause_of(source), &it.receiver, name));
                let mut names = it.names.iter().chain(&it.receiver);
                let is_used = names.any(|name| name != "_" && used.contains(&**name));
                let is_wanted = index == 0
                    || is_header(it)
                    || (is_used && !keys.clone().any(|key| taken.contains(&key)));
                if is_wanted && kept.insert((index, it.range.start)) && !is_header(it) {
                    taken.extend(keys);
                    used.extend(identifiers(&source.code[it.range.clone()]));
                }
            }
        }
        if kept.len() == before {
            return kept;
        }
    }
}

/// The changes by which a test reports to the harness.
fn watched(source: &GoSource<'_>, test: &GoDeclaration) -> Vec<Change> {
    let start = test.range.start;
    let Some(head) = HEAD.captures(&source.code[test.range.clone()]) else { return Vec::new() };
    let (end, parameter) = (start + head[0].len(), head.get(1).map_or(0..0, |it| it.range()));
    match (&head[1], head.get(2)) {
        (_, None) => vec![(end..end, format!(" defer judgeExample({:?})();", test.names[0]))],
        ("" | "_", _) => vec![
            (start + parameter.start..start + parameter.end, "judgeT ".into()),
            (end..end, " judgeWatch(judgeT);".into()),
        ],
        (name, _) => vec![(end..end, format!(" judgeWatch({name});"))],
    }
}

impl<'a> Target<'a> {
    /// The highest package that is called `wanted` or lies in such a folder, or else the highest of all.
    fn find(suite: Suite<'a>, wanted: &'a str, module: &'a str) -> Self {
        let sources = suite.code.files.iter().filter(|(name, _)| is_source(name));
        let each = sources.filter_map(|(name, content)| {
            let own = clause_of(&GoSource::read(&String::from_utf8_lossy(content))).to_owned();
            Some((name.parent()?, Some(own).filter(|it| !it.is_empty())?))
        });
        let best = each.min_by_key(|(folder, own)| {
            (own != wanted, !folder.ends_with(wanted), folder.iter().count())
        });
        let (folder, own) = best.unwrap_or((Path::new(""), wanted.to_owned()));
        Self { wanted, own, folder, module }
    }

    /// The names that both the student's package and the `kept` parts of the tests in it declare.
    fn clashes(
        &self,
        suite: Suite<'_>,
        tests: &[(&Path, GoSource<'_>)],
        kept: &Kept,
    ) -> HashSet<String> {
        let names = |it: &GoDeclaration| {
            Vec::from_iter(unique_names(it).filter(|_| it.receiver.is_none()).cloned())
        };
        let mut own = HashSet::new();
        for (name, content) in suite.code.files {
            if is_source(name) && name.parent() == Some(self.folder) {
                let text = String::from_utf8_lossy(content);
                own.extend(GoSource::read(&text).declarations.iter().flat_map(names));
            }
        }
        let inside = tests.iter().enumerate().filter(|(_, (_, it))| clause_of(it) == self.wanted);
        let declared = inside.flat_map(|(index, (_, source))| {
            let helpers = source.declarations.iter().filter(|it| !is_test(source, it));
            helpers.filter(move |it| kept.contains(&(index, it.range.start))).flat_map(names)
        });
        declared.filter(|name| own.contains(name)).collect()
    }

    fn clause_for(&self, written: &str) -> String {
        format!("{}{}", self.own, if written == self.wanted { "" } else { EXTERNAL })
    }

    /// The changes that give `source` the student's names for the package and the module, and that
    /// excuse each import which its remaining `code` does not use.
    fn changes(&self, source: &GoSource<'_>, code: &str) -> Vec<Change> {
        let mut changes =
            Vec::from_iter(source.namespace().map(|(name, at)| (at, self.clause_for(name))));
        let (imports, is_external) = (source.imports(), clause_of(source) != self.wanted);
        let last = |path: &'_ str| path.rsplit('/').next().unwrap_or_default().to_owned();
        let named = imports.iter().filter(|it| {
            is_external
                && (it.alias == self.wanted
                    || last(it.path).replace(['-', '_'], "") == self.wanted.replace('_', ""))
        });
        // A test of `list` may import `container/list` too, but then under another name.
        let own = named
            .min_by_key(|it| !["", ".", self.wanted].contains(&it.alias))
            .map(|it| it.range.start);
        for import in &imports {
            let is_own = own == Some(import.range.start);
            let whole = Path::new(self.module).join(self.folder);
            let path = if is_own {
                whole.to_string_lossy().trim_end_matches('/').into()
            } else {
                import.path.to_owned()
            };
            let name = match import.alias {
                "" if is_own => self.wanted.to_owned(),
                "" => last(import.path.trim_end_matches("/v2")),
                alias => alias.to_owned(),
            };
            // Any other package of the student's may be called otherwise than its folder.
            let is_sure = is_own
                || !import.alias.is_empty()
                || !(path.starts_with(self.module) || path.contains('.'));
            if is_sure && name != "." && !uses(code, &name) {
                changes.push((import.range.clone(), format!(" _ {path:?}")));
            } else if is_own {
                changes.push((import.range.clone(), format!(" {name} {path:?}")));
            }
        }
        changes
    }
}

/// Whether `code` has `name.` as a word of its own.
fn uses(code: &str, name: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    code.match_indices(&format!("{name}.")).any(|(at, _)| !code[..at].ends_with(is_part))
}
