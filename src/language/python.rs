//! The quirks of Python, and its tracebacks.

use std::path::{Path, PathBuf};

use regex::regex;

use super::quirks::Quirks;
use super::scan::{Import, MAX_IMPORTS, MAX_MODULE_DEPTH, before, identifiers, quoted};
use super::tool::Tool;
use super::trace::{Location, Trace};

pub fn python() -> Quirks {
    Quirks {
        id: "python",
        aliases: &["python3", "python3numpy"],
        flush_call: Some("`print(..., flush=True)`"),
        no_value: Some("None"),
        has_unbounded_integers: true,
        has_significant_indentation: true,
        parse_imports: Some(parse_imports),
        added_folders: Some(added_to_sys_path),
        library_imports_look_local: true,
        relative_import: Some("from ."),
        module_flag: Some("-m"),
        package_files: &["__init__.py", "__main__.py"],
        ..Quirks::default()
    }
}

pub fn pypy() -> Quirks {
    Quirks { id: PYPY_ID, aliases: &["pypy3"], ..python() }
}

pub const PYPY_ID: &str = "pypy";
pub const PYTHON2_ID: &str = "python2";
/// Python 2 is not in `builtin.toml`, since only a program that asks for it may have it.
pub const PYTHON2_TOML: &str = r#"
name = "Python 2"
extensions = ["py", "py2"]
run = ["python2", "-B", "{main}"]
version = ["python2", "--version"]
out_of_memory = ["\nMemoryError"]
"#;

/// Python would otherwise hold back even whole lines, unless it is `input` that reads. A command
/// may start a program in any language, so every run at a terminal gets these.
pub const TERMINAL_ENV: [(&str, &str); 1] = [("PYTHONUNBUFFERED", "1")];

pub fn dialect_by_shebang(source: &str) -> Option<&'static str> {
    let command = source.lines().next()?.strip_prefix("#!")?;
    let dialects = [(PYTHON2_ID, PYTHON2_ID), ("pypy2", PYTHON2_ID), ("pypy", PYPY_ID)];
    let (_, id) = dialects.into_iter().find(|(name, _)| command.contains(name))?;
    // CPython runs the same programs, so it serves where PyPy is not installed.
    (id != PYPY_ID || Tool::on_path("pypy3").is_some()).then_some(id)
}

/// Whether one of the first two lines declares an encoding other than Unicode's, as PEP 263 allows.
pub fn declares_legacy_encoding(source: &str) -> bool {
    source.lines().take(2).any(|line| {
        let declares = line.contains("coding:") || line.contains("coding=");
        line.starts_with('#') && declares && !line.to_lowercase().contains("utf")
    })
}

fn added_to_sys_path(text: &str) -> Vec<PathBuf> {
    // Every import is looked up in each of these folders, so their number needs a bound.
    const MAX_FOLDERS: usize = 16;
    let added = text.lines().filter(|line| line.contains("sys.path")).flat_map(quoted);
    added.take(MAX_FOLDERS).map(|name| name.trim_matches(['/', '.']).into()).collect()
}

fn parse_imports(_: &Path, text: &str) -> Vec<Import> {
    let found = statements(text).into_iter().flat_map(|statement| imports(&statement));
    // Each name that is imported repeats its packages, so most imports found here are repeats.
    found.take(10 * MAX_IMPORTS).collect()
}

/// A source cut wherever an import may begin, with the lines of a long statement joined.
fn statements(text: &str) -> Vec<String> {
    let mut statements: Vec<String> = Vec::new();
    let mut continues = false;
    for line in text.lines().map(|line| before(line, "#").trim()) {
        let code = line.trim_end_matches('\\');
        match statements.last_mut().filter(|_| continues) {
            Some(last) => *last += &format!(" {code}"),
            None => statements.extend(code.split([';', ':']).map(|part| part.trim().to_owned())),
        }
        let last = statements.last().map_or("", String::as_str);
        let is_open_list = last.starts_with("from ")
            && (continues || line.contains('('))
            && !line.contains(')')
            && last.contains('(');
        continues = line.ends_with('\\') || is_open_list;
    }
    statements
}

/// The modules that one statement imports, and each package on the way to them.
fn imports(statement: &str) -> Vec<Import> {
    const MAX_PACKAGE_BYTES: usize = 255;
    const MAX_NAMES: usize = 1000;
    let (package, names) = match statement.strip_prefix("from ") {
        Some(rest) => rest.split_once(" import").unwrap_or_default(),
        None => ("", statement.strip_prefix("import ").unwrap_or_default()),
    };
    let package = if package.trim().len() <= MAX_PACKAGE_BYTES { package.trim() } else { "" };
    let dots = package.len() - package.trim_start_matches('.').len();
    let names = names.split([',', '(', ')', ';']).filter_map(|name| name.split_whitespace().next());
    let mut found = Vec::new();
    for name in names.take(MAX_NAMES).chain([""]) {
        let mut path = "../".repeat(dots.saturating_sub(1));
        let parts = package.split('.').chain(name.split('.')).filter(|part| !part.is_empty());
        for part in parts.take(MAX_MODULE_DEPTH) {
            path += part;
            found.push(vec![format!("{path}/__init__.py").into(), format!("{path}.py").into()]);
            path.push('/');
        }
    }
    found
}

/// The packages that are imported in a `try` at the top level whose `except` ends the program.
pub fn imported_or_exits(text: &str) -> Vec<String> {
    const MAX_PACKAGES: usize = 10;
    let try_except = regex!(r"(?m)^try:(.*\n(?:[ \t].*\n|\n)*)except(.*\n(?:[ \t].*\n|\n)*)");
    let text = text.replace("\r\n", "\n") + "\n";
    let ends =
        |handler: &str| identifiers(handler).any(|it| ["exit", "quit", "raise"].contains(&it));
    let guards = try_except.captures_iter(&text).filter(|parts| ends(&parts[2]));
    let imports = guards.flat_map(|parts| parse_imports(Path::new(""), &parts[1]));
    let names =
        imports.filter_map(|paths| Some(paths.last()?.to_str()?.strip_suffix(".py")?.to_owned()));
    let is_package = |name: &String| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    names.filter(is_package).take(MAX_PACKAGES).collect()
}

pub fn trace(stderr: &str) -> Option<Trace> {
    const FRAME: &str = "  File \"";
    let (_, report) = stderr.rsplit_once("Traceback (most recent call last):\n")?;
    let message = report[report.rfind(FRAME)?..].lines().find(|line| !line.starts_with(' '))?;
    let locations = report.lines().rev().filter_map(|line| {
        let (file, rest) = line.strip_prefix(FRAME)?.rsplit_once("\", line ")?;
        Location::parse(&format!("{file}:{}", before(rest, ",")))
    });
    Some(with_overflow(Trace::new(message, locations)))
}

pub(super) fn with_overflow(trace: Trace) -> Trace {
    let recursion_advice = Some("raise Python's limit with `sys.setrecursionlimit`, or use a loop");
    Trace { recursion_advice, ..trace.overflow_if("RecursionError") }
}
