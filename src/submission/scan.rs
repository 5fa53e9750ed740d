//! The files that a source asks for, read roughly: a compiler has the last word.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::tokens::tokens;

/// Of modules within modules. Without a bound, a long name would cost its length squared.
const DEEPEST: usize = 8;
/// Of the files that one source asks for.
const MOST: usize = 2000;

/// The files that `text` may be asking for. Each list holds alternatives, relative to the
/// source's folder or to the program's.
pub fn references(language: &str, file: &Path, text: &str) -> Vec<Vec<PathBuf>> {
    let lines = || text.lines().map(str::trim);
    let strings = |line| quoted(line).map(|name| vec![name.to_owned()]);
    let mut found: Vec<_> = match language {
        "c" | "cpp" => lines().flat_map(include).collect(),
        "rust" => {
            let named =
                lines().filter(|line| line.starts_with("#[path") || line.contains("include"));
            named.flat_map(strings).chain(modules(file, text)).collect()
        }
        "python" => {
            statements(text).iter().flat_map(|line| imports(line)).take(10 * MOST).collect()
        }
        "java" => lines().flat_map(classes).collect(),
        "go" => Vec::new(),
        _ => lines().flat_map(|line| requires(file, line)).collect(),
    };
    let mut seen = HashSet::new();
    found.retain(|choices| seen.len() < MOST && seen.insert(choices.clone()));
    found.into_iter().map(|choices| choices.into_iter().map(PathBuf::from).collect()).collect()
}

/// The files that a script opens beside itself: tables, and sources that it starts as workers.
/// Any other source that it names is a program that it tests.
pub fn beside_itself(text: &str, is_source: impl Fn(&Path) -> bool) -> Vec<&Path> {
    let looks = ["__file__", "__dirname", "import.meta"].iter().any(|word| text.contains(word));
    let mut found = Vec::new();
    for line in text.lines().filter(|_| looks) {
        let code = line.split('#').next().and_then(|it| it.split("//").next()).unwrap_or_default();
        let names = quoted(code).map(|name| Path::new(name.trim_start_matches('/')));
        found.extend(names.filter(|name| !is_source(name) || code.contains("Worker(")));
    }
    found
}

fn include(line: &str) -> Vec<Vec<String>> {
    let rest = line.strip_prefix('#').and_then(|rest| rest.trim_start().strip_prefix("include"));
    let name = rest.and_then(|rest| rest.split(['"', '<', '>']).nth(1));
    name.map(|name| vec![name.replace('\\', "/")]).into_iter().collect()
}

/// Rust's `mod name;`, also inside `mod outer { … }`.
fn modules(file: &Path, text: &str) -> Vec<Vec<String>> {
    let (own, tokens) = (super::names::stem(file), tokens(text));
    let (mut outer, mut found) = (Vec::new(), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        let name =
            tokens[..at].last_chunk().and_then(|&[word, name]| (word == "mod").then_some(name));
        match (*token, name) {
            ("{", _) => outer.push(name),
            ("}", _) => drop(outer.pop()),
            (";", Some(name)) if outer.len() < DEEPEST => {
                let path =
                    outer.iter().flatten().copied().chain([name]).collect::<Vec<_>>().join("/");
                let files = |place| [format!("{place}.rs"), format!("{place}/mod.rs")];
                found.push([format!("{own}/{path}"), path].into_iter().flat_map(files).collect());
            }
            _ => {}
        }
    }
    found
}

/// A Python source cut where an import may begin, with the lines of a long one joined.
fn statements(text: &str) -> Vec<String> {
    let mut statements: Vec<String> = Vec::new();
    let mut goes_on = false;
    for line in text.lines().map(|line| line.split('#').next().unwrap_or_default().trim()) {
        let plain = line.trim_end_matches('\\');
        match statements.last_mut().filter(|_| goes_on) {
            Some(last) => *last += &format!(" {plain}"),
            None => statements.extend(plain.split([';', ':']).map(|part| part.trim().to_owned())),
        }
        let is_import = statements.last().is_some_and(|last| last.starts_with("from "));
        let is_open = is_import && (goes_on || line.contains('(')) && !line.contains(')');
        goes_on =
            plain != line || (is_open && statements.last().is_some_and(|last| last.contains('(')));
    }
    statements
}

/// Java's `import util.Calc;`, which may name a member of the class too.
fn classes(line: &str) -> Vec<Vec<String>> {
    let Some(rest) = line.strip_prefix("import ") else { return Vec::new() };
    let name = rest.split(';').next().unwrap_or_default().trim().trim_start_matches("static ");
    let path = name.replace('.', "/");
    let outer = path.rsplit_once('/').map(|(outer, _)| outer);
    vec![[path.as_str()].into_iter().chain(outer).map(|path| format!("{path}.java")).collect()]
}

fn imports(line: &str) -> Vec<Vec<String>> {
    let (package, names) = match line.strip_prefix("from ") {
        Some(rest) => rest.split_once(" import").unwrap_or_default(),
        None => ("", line.strip_prefix("import ").unwrap_or_default()),
    };
    let package = Some(package.trim()).filter(|package| package.len() < 256).unwrap_or_default();
    let dots = package.len() - package.trim_start_matches('.').len();
    let up = "../".repeat(dots.saturating_sub(1));
    let names = names.split([',', '(', ')', ';']).filter_map(|name| name.split_whitespace().next());
    let mut found = Vec::new();
    for name in names.take(1000).chain([""]) {
        let mut path = up.clone();
        let parts = package.split('.').chain(name.split('.')).filter(|part| !part.is_empty());
        for part in parts.take(DEEPEST) {
            path += part;
            found.push(vec![format!("{path}/__init__.py"), format!("{path}.py")]);
            path.push('/');
        }
    }
    found
}

/// JavaScript's `require` and `import`, which also serves languages that a course adds.
fn requires(file: &Path, line: &str) -> Vec<Vec<String>> {
    if !["require", "import", "from", "load", "source"].iter().any(|word| line.contains(word)) {
        return Vec::new();
    }
    let own = super::names::ending(file);
    let endings =
        [format!(".{own}"), String::new(), ".js".into(), ".json".into(), "/index.js".into()];
    quoted(line).map(|name| endings.iter().map(|end| format!("{name}{end}")).collect()).collect()
}

pub fn quoted(line: &str) -> impl Iterator<Item = &str> {
    line.split(['"', '\'', '`']).skip(1).step_by(2).filter(|name| !name.is_empty())
}
