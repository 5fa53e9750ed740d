//! The quirks of Java, and its stack traces.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::flags::take_options;
use super::quirks::{Classes, Commands, Quirks};
use super::scan::{Import, before, tokens};
use super::trace::{Location, PathStyle, Trace};

pub(super) const OVERFLOW: &str = "java.lang.StackOverflowError";

pub const JAVA_EXTENSION: &str = "java";

pub fn java() -> Quirks {
    Quirks {
        id: "java",
        aliases: &["javaalgs4"],
        flush_call: Some("the writer's `flush()`"),
        is_named_after_class: true,
        follow_flags: Some(follow_flags),
        parse_imports: Some(|_, text| text.lines().filter_map(import).collect()),
        package_root: Some(package_root),
        classes: Some(classes),
        namespace_declaration: Some(package_declaration),
        ..Quirks::default()
    }
}

const CLASS_PATH: [&str; 3] = ["-cp", "-classpath", "--class-path"];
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
    if let Some((_, paths)) = options(&CLASS_PATH).pop() {
        run[at + 1] += &format!(":{}", in_build(paths));
    }
    let mut added = Vec::from_iter(flags.iter().find(|flag| *flag == PREVIEW).cloned());
    let module_path = options(&MODULE_PATH).pop();
    added.extend(module_path.map(|(_, paths)| format!("--module-path={}", in_build(paths))));
    added.extend(options(&MODULE_OPTIONS).iter().map(|(name, value)| format!("{name}={value}")));
    run.splice(at..at, added);
}

/// Comments and literals come first, so that nothing inside them counts as a token.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?s)//[^\n]*|/\*.*?\*/|""".*?"""|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|[\w$.\u{80}-\u{10FFFF}]+|[{};(]"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// The classes of a source that decide how it is built and started.
#[derive(Debug, Default, PartialEq)]
pub struct Outline {
    /// The public top-level type, after which the file must be named.
    pub public: Option<String>,
    /// The full name of the class that has `main`.
    pub main: Option<String>,
}

pub fn outline(source: &str) -> Outline {
    let tokens = TOKEN.find_iter(source).map(|token| token.as_str());
    let tokens: Vec<_> = tokens.filter(|token| !token.starts_with(['/', '"', '\''])).collect();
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
    let mut tokens = TOKEN.find_iter(text).filter(|token| !token.as_str().starts_with('/'));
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
