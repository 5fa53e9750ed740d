//! The list of the built-in languages' quirks, and the lookups that span several languages.

use std::path::Path;
use std::sync::LazyLock;

use super::quirks::Quirks;
use super::trace::Trace;
use super::{c, csharp, go, java, javascript, kotlin, python, rust};

static ALL: LazyLock<[Quirks; 10]> = LazyLock::new(|| {
    [
        c::c(),
        c::cpp(),
        go::go(),
        java::java(),
        javascript::node(),
        csharp::csharp(),
        kotlin::kotlin(),
        python::python(),
        python::pypy(),
        rust::rust(),
    ]
});

/// The id of the language that a Cargo project is in.
pub const CARGO_LANGUAGE: &str = "rust";
/// The id of the language whose starter file students get when nothing suggests another.
pub const DEFAULT_STARTER: &str = "python";

/// The language id, extension and source of each solution for `judge new`, the preferred first.
pub const REFERENCES: [(&str, &str, &str); 7] = [
    ("rust", "rs", include_str!("reference/reference.rs")),
    ("c", "c", include_str!("reference/reference.c")),
    ("cpp", "cpp", include_str!("reference/reference.cpp")),
    ("python", "py", include_str!("reference/reference.py")),
    ("java", "java", include_str!("reference/reference.java")),
    ("go", "go", include_str!("reference/reference.go")),
    ("javascript", "js", include_str!("reference/reference.js")),
];

impl Quirks {
    /// The quirks of the language `id`. Any but a built-in language has the default ones.
    pub fn of(id: Option<&str>) -> &'static Self {
        static PLAIN: LazyLock<Quirks> = LazyLock::new(Quirks::default);
        ALL.iter().find(|quirks| Some(quirks.id) == id).unwrap_or(&PLAIN)
    }
}

impl Trace {
    /// The report of what ended the program, in the first format that `stderr` fits.
    pub fn fatal(stderr: &str) -> Option<Self> {
        let parsers = [
            c::address_sanitizer_trace,
            python::trace,
            rust::trace,
            java::trace,
            csharp::trace,
            go::trace,
            javascript::trace,
            c::library_trace,
        ];
        parsers.into_iter().find_map(|parse| parse(stderr))
    }

    /// An exception of which only the `message` is known.
    pub fn of_error(message: &str) -> Self {
        let trace = Self::new(message, None);
        let overflows = [java::OVERFLOW, javascript::OVERFLOW].map(|it| it.rsplit('.').next());
        match overflows.into_iter().flatten().any(|it| trace.message.contains(it)) {
            true => Self { is_stack_overflow: true, ..trace },
            false => python::with_overflow(trace),
        }
    }
}

/// The id of the language that another judge calls `code`, or else `code` itself.
pub fn id_for_alias(code: &str) -> &str {
    ALL.iter().find(|quirks| quirks.aliases.contains(&code)).map_or(code, |quirks| quirks.id)
}

/// Whether a program of several files starts by convention in a source of this name.
pub fn is_conventional_entry(name: &Path) -> bool {
    ["Main.java", "Main.kt", "main.js", "__main__.py", "main.py", "main.rs"]
        .map(Path::new)
        .contains(&name)
}

/// The id of the language that a program in `id` is really in, if its files or its main one say so.
pub fn dialect(id: &str, names: &[&Path], read_main: impl Fn() -> String) -> Option<&'static str> {
    match id {
        "c" | "cpp" => names.iter().find_map(|name| c::dialect_by_extension(name)),
        "python" | "pypy" => python::dialect_by_shebang(&read_main()),
        _ => None,
    }
}
