//! The quirks of Java, and its stack traces.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use regex::{Match, regex};

use super::flags::take_options;
use super::pattern::latest_release;
use super::quirks::{Classes, Commands, Failure, Quirks};
use super::scan::{Import, before, tokens};
use super::trace::{Location, PathStyle, Trace};

pub(super) const OVERFLOW: &str = "java.lang.StackOverflowError";

pub const JAVA_EXTENSION: &str = "java";

pub fn java() -> Quirks {
    Quirks {
        id: "java",
        aliases: &["javaalgs4"],
        flush_call: Some("the writer's `flush()`"),
        several_readers: Some(several_readers),
        is_named_after_class: true,
        follow_flags: Some(follow_flags),
        parse_imports: Some(|_, text| text.lines().filter_map(import).collect()),
        package_root: Some(package_root),
        classes: Some(classes),
        newer_feature: Some(newer_feature),
        namespace_declaration: Some(package_declaration),
        ..Quirks::default()
    }
}

fn several_readers(source: &str) -> Option<&'static str> {
    let tokens = tokens(source);
    let reader = tokens.windows(5).find(|it| it[1..] == ["(", "System", ".", "in"])?[0];
    Some(match reader {
        "Scanner" => {
            "Your program makes more than one `Scanner` on `System.in`. The first takes more of \
             the input than it uses, so the next finds that gone. Use one `Scanner` for all of it."
        }
        _ => {
            "Your program makes more than one reader on `System.in`. The first takes more of the \
             input than it uses, so the next finds that gone. Use one reader for all of it."
        }
    })
}

pub const CLASS_PATH_OPTIONS: [&str; 3] = ["-cp", "-classpath", "--class-path"];
const MODULE_PATH: [&str; 2] = ["-p", "--module-path"];
const MODULE_OPTIONS: [&str; 3] = ["--add-modules", "--add-exports", "--add-reads"];
const PREVIEW: &str = "--enable-preview";

/// Tells `java` what the flags tell `javac` about classes, modules and preview features.
fn follow_flags(flags: &[String], Commands { run, .. }: Commands<'_>) {
    let Some(at) = run.windows(2).position(|words| words == ["-cp", "{dir}"]) else { return };
    // The compiler ran in the build's folder, and a program runs elsewhere.
    let in_build = |paths: &str| {
        let whole = |path| Path::new("{dir}").join(path).display().to_string();
        paths.split(':').map(whole).collect::<Vec<_>>().join(":")
    };
    let options = |names| take_options(flags, names).0;
    if let Some((_, paths)) = options(&CLASS_PATH_OPTIONS).pop() {
        run[at + 1] += &format!(":{}", in_build(paths));
    }
    let mut added = Vec::from_iter(flags.iter().find(|flag| *flag == PREVIEW).cloned());
    let module_path = options(&MODULE_PATH).pop();
    added.extend(module_path.map(|(_, paths)| format!("--module-path={}", in_build(paths))));
    added.extend(options(&MODULE_OPTIONS).iter().map(|(name, value)| format!("{name}={value}")));
    run.splice(at..at, added);
}

/// From this release on, `main` needs no class around it, no `public static` and no parameter.
const FIRST_WITH_ANY_MAIN: u32 = 25;
/// What the compiler says of the syntax and the library of each later release.
const CURED_BY: [(u32, &str); 4] = [
    (17, r"method (toList|formatted|stripIndent)\(|class HexFormat"),
    (
        21,
        r"method (get|add|remove)(First|Last)\(.*\s+location: .*\b(\w*List|Vector|Stack|(Tree|Sorted|Navigable|LinkedHash)Set)\b|method reversed\(\)|method of\(.*\s+location: class Locale\b|method (clamp|ceilDiv|ceilMod|ofVirtual)\(|method (first|last)Entry\(.*\s+location: .*LinkedHashMap|method repeat\(.*\s+location: .*StringBu|class Sequenced(Collection|Set|Map)|\b(case|instanceof) [A-Z]\w*\(",
    ),
    (22, r"'_' (is a keyword|used as an identifier)"),
    (25, r"variable IO\b|import module |call to (super|this) must be first"),
];

/// The release that may cure the `failure`, and the installed one, unless the course has chosen one.
fn newer_feature(failure: &Failure<'_>) -> Option<[String; 2]> {
    let Failure { version, flags, sources, message } = *failure;
    let mut numbers = version.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse::<u32>);
    let installed = numbers.find(|&it| it > 1)?;
    let is_chosen = |flag: &String| {
        ["release", "source"]
            .iter()
            .any(|it| flag.trim_start_matches('-').split('=').next() == Some(it))
    };
    let coded = sources.iter().map(|source| (source, code_tokens(source).join(" ")));
    let starts = Vec::from_iter(coded.filter(|(_, code)| code.contains("void main (")));
    let is_outside_class =
        |(source, code): &(&String, String)| outline(source).main.is_none() && is_balanced(code);
    let wanted = match message {
        Some(_) if starts.iter().any(is_outside_class) => FIRST_WITH_ANY_MAIN,
        Some(message) => {
            let next = message.contains("preview feature").then_some(installed + 1);
            latest_release(&CURED_BY, message).max(next)?
        }
        None if starts.is_empty() || starts.iter().any(|(_, code)| has_classic_main(code)) => {
            return None;
        }
        None => FIRST_WITH_ANY_MAIN,
    };
    (wanted > installed && !flags.iter().any(is_chosen))
        .then(|| [wanted, installed].map(|it| it.to_string()))
}

/// The launcher of earlier releases takes only this `main`.
fn has_classic_main(code: &str) -> bool {
    regex!(r"(?-u)(public (\w+ )*static|static (\w+ )*public) (\w+ )*void main \( (final )?(java\.lang\.)?String")
        .is_match(code)
}

/// A stray brace may leave `main` outside its class too.
fn is_balanced(code: &str) -> bool {
    code.matches('{').count() == code.matches('}').count()
}

/// The comments, the literals, the dotted names and the marks `{};(` of `source`.
fn lexemes(source: &str) -> impl Iterator<Item = Match<'_>> {
    regex!(r#"(?s)//[^\n]*|/\*.*?\*/|""".*?"""|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|[[:word:]$.[:^ascii:]]+|[{};(]"#)
        .find_iter(source)
}

/// The [`lexemes`] that are neither comments nor literals.
fn code_tokens(source: &str) -> Vec<&str> {
    lexemes(source).map(|it| it.as_str()).filter(|it| !it.starts_with(['/', '"', '\''])).collect()
}

/// The classes of a source that decide how it is built and started.
#[derive(Debug, Default, PartialEq)]
pub struct Outline {
    /// The public top-level type, after which the file must be named.
    pub public: Option<String>,
    /// The full name of the class that has `main`.
    pub main: Option<String>,
}

pub fn outline(source: &str) -> Outline {
    let tokens = code_tokens(source);
    let mut outline = Outline::default();
    let mut package = String::new();
    // For each open brace, this holds the type whose body it begins.
    let mut open: Vec<Option<&str>> = Vec::new();
    let (mut declared, mut public, mut best_rank) = (None, false, None);
    for index in 0..tokens.len() {
        match tokens[index..] {
            ["package", name, ..] if open.is_empty() => package = format!("{name}."),
            ["public", ..] if open.is_empty() => public = true,
            ["class" | "interface" | "enum", name, ..] | ["record", name, "(", ..] => {
                if std::mem::take(&mut public) {
                    outline.public.get_or_insert_with(|| name.to_owned());
                }
                declared = Some(name);
            }
            ["void", "main", "(", ..] => {
                let types: Vec<_> = open.iter().flatten().copied().collect();
                // The public class's `main` wins over a helper's, and an outer one over an inner.
                let is_helper = types.first().copied() != outline.public.as_deref();
                let rank = (is_helper, types.len());
                if !types.is_empty() && best_rank.is_none_or(|best| rank < best) {
                    best_rank = Some(rank);
                    outline.main = Some(format!("{package}{}", types.join("$")));
                }
            }
            ["{", ..] => open.push(declared.take()),
            ["}", ..] => drop(open.pop()),
            _ => {}
        }
    }
    outline
}

/// Parses `import util.Calc;`, whose last name may also be a member of a class.
fn import(line: &str) -> Option<Import> {
    let name = before(line.trim().strip_prefix("import ")?, ";");
    let path = name.trim().trim_start_matches("static ").replace('.', "/");
    let outer = path.rsplit_once('/').map(|(outer, _)| outer);
    let classes = [path.as_str()].into_iter().chain(outer);
    Some(classes.map(|class| format!("{class}.java").into()).collect())
}

fn package_root<'a>(text: &str, folder: &'a Path) -> &'a Path {
    let package = text.lines().find_map(|line| line.trim().strip_prefix("package "));
    let package: PathBuf = before(package.unwrap_or_default(), ";").trim().split('.').collect();
    let root = folder.ancestors().nth(package.iter().count());
    root.filter(|_| folder.ends_with(&package)).unwrap_or(folder)
}

fn package_declaration(text: &str) -> Option<&str> {
    let mut tokens = lexemes(text).filter(|token| !token.as_str().starts_with('/'));
    let first = tokens.next().filter(|token| token.as_str() == "package")?;
    Some(&text[first.start()..tokens.find(|token| token.as_str() == ";")?.end()])
}

fn classes(text: &str) -> Classes<'_> {
    let tokens = tokens(text);
    let declares = |pair: &&[&str]| ["class", "interface", "enum", "record"].contains(&pair[0]);
    let declared: HashSet<_> = tokens.windows(2).filter(declares).map(|pair| pair[1]).collect();
    Classes { used: tokens.into_iter().filter(|it| !declared.contains(it)).collect(), declared }
}

pub fn trace(stderr: &str) -> Option<Trace> {
    let (_, thread) = stderr.split_once("Exception in thread \"")?;
    let (_, report) = thread.split_once("\" ")?;
    let root_cause = report.rsplit("\nCaused by: ").next()?;
    let locations = root_cause.lines().filter_map(|line| {
        let (method, location) = line.strip_prefix("\tat ")?.strip_suffix(')')?.split_once('(')?;
        // The library's methods come with their module, as in `java.base/java.util.Scanner.next`.
        Location::parse(location).filter(|_| !method.contains('/'))
    });
    let trace = Trace::new(root_cause.lines().next()?, locations);
    let trace = trace.overflow_if(OVERFLOW);
    Some(Trace { paths: PathStyle::WithoutFolders, ..trace })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_flags_that_a_run_needs_reach_it() {
        let words = |line: &str| Vec::from_iter(line.split(' ').map(String::from));
        let flags = words("-Werror --enable-preview --release 17 -classpath /a.jar:b.jar");
        let (build, fallback, run) = (&mut vec![], &mut vec![], &mut words("java -cp {dir} A"));
        follow_flags(&flags, Commands { build, fallback, run });
        assert_eq!(run.join(" "), "java --enable-preview -cp {dir}:/a.jar:{dir}/b.jar A");
    }

    #[test]
    fn only_what_a_later_release_accepts_asks_for_it() {
        let classic = "class A { static public void main(final String... a) {} }";
        let lacks = |method: &str, owner: &str| {
            format!(
                "error: cannot find symbol\n  symbol:   method {method}()\n  location: variable l of type {owner}<Long>"
            )
        };
        let wanted = |version: &str, flags: &[String], source: &str, message: Option<&str>| {
            let failure = Failure { version, flags, sources: &[source.into()], message };
            newer_feature(&failure).map(|[wanted, _]| wanted)
        };
        let first = lacks("getFirst", "List");
        for (source, message, expected) in [
            (classic, Some(&*first), Some("21")),
            (classic, Some(&lacks("getFirst", "Pair")), None),
            (classic, Some(&lacks("lenght", "List")), None),
            (classic, Some("error: '_' used as an identifier"), Some("22")),
            (classic, Some("symbol: method of(String)\n  location: class Locale"), Some("21")),
            (classic, None, None),
            ("class A { static void main() {} }", None, Some("25")),
            ("class A { static void main() { f() } }", Some("';' expected"), None),
            ("void main() {}", Some("class, interface, enum, or record expected"), Some("25")),
            (
                "class A { } void main() {} }",
                Some("class, interface, enum, or record expected"),
                None,
            ),
        ] {
            assert_eq!(
                wanted("javac 17.0.15", &[], source, message).as_deref(),
                expected,
                "{source}"
            );
        }
        assert_eq!(wanted("javac 21.0.2", &[], classic, Some(&first)), None);
        assert_eq!(
            wanted("javac 17", &["--release".into(), "17".into()], classic, Some(&first)),
            None
        );
    }

    #[test]
    fn finds_the_public_class_and_its_main() {
        let source = r#"package edu.lab1; // public class Wrong
            class Helper { static void main(String[] a) { char c = '}'; } }
            public final class 迷宫 { String s = "class X {"; Object o = Helper.class;
                public static void main(String[] a) {} }"#;
        let expected =
            Outline { public: Some("迷宫".into()), main: Some("edu.lab1.迷宫".into()) };
        assert_eq!(outline(source), expected);
    }

    #[test]
    fn main_may_be_in_an_inner_class_that_is_not_public() {
        let source = "class A { public static class B { static void main(String[] a) {} } }";
        assert_eq!(outline(source), Outline { public: None, main: Some("A$B".into()) });
    }
}
