//! What a runtime or a compiler says of a program that was written for a later release of it.

use super::definition::Language;
use super::later_python::releases_used;
use super::pattern::latest_release;

/// A release, as its major and its minor number.
type Release = (u32, u32);

/// The pattern for the complaints of earlier releases about what each release added.
type Additions = &'static [(Release, &'static str)];

const PYTHON: Additions = &[
    ((3, 9), r"'type' object is not subscriptable|for \|=?: 'dict' and 'dict'"),
    ((3, 9), r"(attribute|import name) '(removeprefix|removesuffix|lcm|nextafter|cache)'"),
    (
        (3, 10),
        r"for \|: '(type|types\.GenericAlias|_\w*Alias)'|(zip|bisect\w*|insort\w*)\(\) takes no keyword",
    ),
    (
        (3, 10),
        r"(attribute|import name) '(pairwise|bit_count|TypeAlias|TypeGuard|ParamSpec|correlation|covariance|linear_regression)'",
    ),
    ((3, 10), r"dataclass\(\) got an unexpected keyword argument '(slots|kw_only)'"),
    (
        (3, 11),
        r"(attribute|import name) '(Self|StrEnum|cbrt|exp2|UTC|Never|NotRequired|LiteralString|assert_never|TaskGroup)'",
    ),
    ((3, 12), r"Path' object has no attribute 'walk'"),
    (
        (3, 12),
        r"(attribute|import name) '(batched|override|sumprod|binomialvariate)'|'int' object has no attribute 'is_integer'",
    ),
    (
        (3, 13),
        r"(attribute|import name) '(fma|deprecated|TypeIs|ReadOnly|process_cpu_count)'|name 'replace' from 'copy'|'copy' has no attribute 'replace'|str\.replace\(\) takes no keyword",
    ),
    (
        (3, 14),
        r"(attribute|import name) '(heap\w+_max|uuid7)'|exception types must be parenthesized(?m:\s*$)",
    ),
];

const NODE: Additions = &[
    ((14, 0), r"\?[.?].*\n[ ^]+\n\s*SyntaxError"),
    ((16, 0), r"\.(replaceAll|at|hasOwn) is not a function"),
    ((18, 0), r"\.findLast(Index)? is not a function|structuredClone is not defined"),
    ((20, 0), r"\.(toSorted|toReversed|toSpliced|with) is not a function"),
    (
        (22, 0),
        r"\.(groupBy|union|intersection|difference|symmetricDifference|is(Subset|Superset)Of|isDisjointFrom|fromAsync|withResolvers) is not a function",
    ),
    (
        (22, 0),
        r"\.(keys|values|entries|matchAll)\(\.\.\.\)\.(map|filter|reduce|forEach|toArray|some|every|find|take|drop) is not a function",
    ),
    ((22, 0), r"Cannot use import statement outside a module"),
];

/// The compiler quotes the line of an error, whatever it makes of a keyword that it does not know.
const C: Additions =
    &[((13, 0), r"error: (.*'|.*\n *\d+ \| [^\n\x22/]*)\b(nullptr|constexpr|typeof_unqual)\b")];

const CPP: Additions = &[
    (
        (10, 0),
        r".(std::)?(ranges|views|numbers). has not been declared|.span. (is not a member of|was not declared)",
    ),
    ((13, 0), r#".v?format. (is not a member of .std.|was not declared.*\n.*format ?\(")"#),
];

const GO: Additions = &[
    (
        (1, 20),
        r"undefined: (\w+\.Cut(Prefix|Suffix)|errors\.Join|bytes\.Clone|time\.(DateTime|DateOnly|TimeOnly))\b",
    ),
    ((1, 21), r"undefined: ((strings|bytes)\.ContainsFunc|sync\.Once(Func|Values?))\b"),
    ((1, 24), r"undefined: (strings|bytes)\.(Lines|(Split|SplitAfter|Fields|FieldsFunc)Seq)\b"),
    ((1, 21), r"undefined: (min|max|clear)\b"),
    ((1, 22), r"cannot range over .* (int|untyped int constant)\)"),
];

/// The release of `language` that would not make this `complaint` of the `sources`, and the one in its
/// `version`.
pub fn later_release(
    language: &Language,
    version: &str,
    complaint: &str,
    sources: impl FnOnce() -> Vec<String>,
) -> Option<[String; 2]> {
    let mut numbers = version.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse);
    let installed: Release = (numbers.next()?, numbers.next()?);
    let has_standard = language.has_chosen_standard();
    let additions = match &*language.id {
        "python" | "pypy" => PYTHON,
        "javascript" => NODE,
        "go" => GO,
        "c" if !has_standard => C,
        "cpp" if !has_standard => CPP,
        // The compiler itself tells what is not stable yet.
        "rust" => &[((installed.0, installed.1 + 1), r"error\[E0658\]|requires rustc \d")][..],
        _ => return None,
    };
    let complaint = complaint.replace(['‘', '’'], "'");
    let later = Vec::from_iter(additions.iter().copied().filter(|it| it.0 > installed));
    let is_of_syntax =
        additions == PYTHON && ["SyntaxError", "NameError"].iter().any(|it| complaint.contains(it));
    let sources = is_of_syntax.then(sources).unwrap_or_default();
    let used = sources.iter().flat_map(|it| releases_used(it, &complaint)).map(|minor| (3, minor));
    let wanted =
        used.filter(|it| *it > installed).chain(latest_release(&later, &complaint)).max()?;
    Some([wanted, installed].map(|release| match release {
        (major, 0) => major.to_string(),
        (major, minor) => format!("{major}.{minor}"),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Languages;

    #[test]
    fn only_a_complaint_that_a_later_release_ends_asks_for_it() {
        // Here the source is what comes before the complaint's second line.
        let syntax = |line: &str, error: &str| format!("{line}\n     ^\nSyntaxError: {error}");
        let unnamed = |line: &str| format!("{line}\nline 1\nNameError: name 'N' is not defined");
        let languages = Languages::builtin();
        for (id, version, complaint, expected) in [
            ("python", "3.11", syntax(r#"print(f"{a} {d["s"]}")"#, "f-string: unmatched"), "3.12"),
            ("python", "3.11", syntax("f'{', '.join(a)}'", "f-string: expecting '}'"), "3.12"),
            ("python", "3.11", syntax(r#"print(f"{a", b)"#, "f-string: expecting '}'"), ""),
            ("python", "3.12", syntax(r#"f"{d["s"]}""#, "f-string: unmatched"), ""),
            ("python", "3.11", syntax("type P = int", "invalid syntax"), "3.12"),
            ("python", "3.9", syntax("match a:", "invalid syntax"), "3.10"),
            ("python", "3.11", syntax("match a:", "invalid syntax"), ""),
            ("python", "3.11", "module 'math' has no attribute 'sumprod'".into(), "3.12"),
            ("python", "3.11", "module 'math' has no attribute 'sqr'".into(), ""),
            ("python", "3.13", unnamed("def f(self, other: N):"), "3.14"),
            ("python", "3.13", unnamed("def f(a=N):"), ""),
            ("python", "3.13", unnamed("else: print(N)"), ""),
            ("javascript", "v20.19.1", "TypeError: Object.groupBy is not a function".into(), "22"),
            ("javascript", "v20.19.1", "TypeError: a.toSorted is not a function".into(), ""),
            ("c", "cc 12.2.0", "error: ‘nullptr’ undeclared (first use".into(), "13"),
            ("c", "cc 12.2.0", "error: expected ‘;’\n  1 | constexpr int N = 1;".into(), "13"),
            ("c", "cc 12.2.0", "error: expected ‘;’\n  1 | f() // no nullptr".into(), ""),
            ("go", "go1.19.8", "undefined: strings.CutPrefix".into(), "1.20"),
            ("python", "3.11", "'PosixPath' object has no attribute 'walk'".into(), "3.12"),
            ("cpp", "c++ 12.2.0", "error: ‘format’ is not a member of ‘std’".into(), "13"),
            ("cpp", "c++ 9.5.0", "error: ‘cout’ is not a member of ‘std’".into(), ""),
            ("go", "go1.19.8", "cannot range over n (variable of type int)".into(), "1.22"),
            ("rust", "rustc 1.89.0", "error[E0658]: use of unstable library".into(), "1.90"),
        ] {
            let source = || Vec::from_iter(complaint.lines().take(1).map(String::from));
            let found = later_release(languages.get(id).unwrap(), version, &complaint, source);
            assert_eq!(found.unwrap_or_default()[0], expected, "{complaint}");
        }
        // Every pattern is compiled for a release that is older than all.
        for language in languages.iter() {
            assert_eq!(later_release(language, "1.0", "", Vec::new), None);
        }
    }
}
