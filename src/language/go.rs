//! The quirks of Go, and the reports of its panics.

use super::c;
use super::pattern::matches;
use super::quirks::Quirks;
use super::scan::{MAX_LOOPS, before, block_length, identifiers, quoted, tokens};
use super::trace::{Location, PathStyle, Trace};

/// The id of the language, which is also its extension, its command and its test framework.
pub const GO_LANGUAGE: &str = "go";
/// Go 1.18 brought type parameters, of which an older Go sees only the syntax errors.
const FIRST_WITH_GENERICS: u32 = 18;
/// Since Go 1.22, each iteration of a loop has variables of its own.
const FIRST_WITH_FRESH_VARIABLES: u32 = 22;
/// The errors that a newer Go can cure, with its names, packages, loops, generics and conversions.
const CURABLE: &str = "undefined(: [A-Za-z]| \\(type)|is not in (GOROOT|std)|cannot find package\
    |cannot range over|requires go|cannot infer|without instantiation|implement comparable\
    |cannot be alias|cannot convert .* to (type )?\\[\\d";

pub fn go() -> Quirks {
    Quirks {
        id: GO_LANGUAGE,
        flush_call: Some("the writer's `Flush()`"),
        parse_imports: Some(|_, _| Vec::new()),
        live_code: Some(c::live_code),
        module_file: Some("go.mod"),
        for_toolchain: Some(for_toolchain),
        may_need_newer: Some(may_need_newer),
        may_run_otherwise: Some(may_run_otherwise),
        ..Quirks::default()
    }
}

/// The packages that `text` imports from the module that `manifest` declares. Its root is "".
pub fn own_packages<'a>(manifest: &str, text: &'a str) -> Vec<&'a str> {
    let module = manifest.lines().find_map(|line| line.trim().strip_prefix("module "));
    let module = before(module.unwrap_or_default(), "//").trim().trim_matches('"');
    let below = |path: &'a str| match path.strip_prefix(module)? {
        "" => Some(""),
        rest => rest.strip_prefix('/'),
    };
    imported_packages(text).filter_map(below).collect()
}

/// The paths that `text` imports, which stand before its first declaration.
pub fn imported_packages(text: &str) -> impl Iterator<Item = &str> {
    let mut in_comment = false;
    let is_code = move |line: &&str| {
        let is_comment = in_comment || line.trim_start().starts_with("/*");
        in_comment = is_comment && !line.contains("*/");
        !in_comment
    };
    let is_declaration = |line: &str| {
        identifiers(before(line, "//")).next().is_some_and(|word| {
            ["func", "var", "const", "type"].contains(&word) && line.starts_with(word)
        })
    };
    let start = text.lines().filter(is_code).take_while(move |line| !is_declaration(line));
    start.flat_map(|line| quoted(before(line, "//")))
}

/// Whether `text` is a source of the package `name`.
pub fn declares_package(text: &str, name: &str) -> bool {
    text.lines().any(|line| {
        line.trim_start().starts_with("package ") && identifiers(line).nth(1) == Some(name)
    })
}

/// `go mod init` writes the version of its author's Go, which an older one refuses unread.
fn for_toolchain(manifest: &str, version: &str) -> String {
    let lines = manifest.lines().filter(|line| !line.starts_with("toolchain "));
    let lower = |line: &str| match line.strip_prefix("go ").and_then(minor).zip(minor(version)) {
        Some((wanted, installed)) => format!("go 1.{}\n", wanted.min(installed)),
        None => format!("{line}\n"),
    };
    lines.map(lower).collect()
}

fn may_need_newer(manifest: &str, version: &str, message: &str) -> Option<[String; 2]> {
    if_newer(manifest, version, |_, installed| {
        matches(CURABLE, message)
            || (installed < FIRST_WITH_GENERICS && message.contains("syntax error"))
    })
}

fn may_run_otherwise(manifest: &str, version: &str, source: &str) -> Option<[String; 2]> {
    if_newer(manifest, version, |wanted, installed| {
        (installed + 1..=wanted).contains(&FIRST_WITH_FRESH_VARIABLES)
            && keeps_loop_variable(source)
    })
}

/// The version that `manifest` asks for and the installed one, if it is newer in a way that `matters`.
fn if_newer(
    manifest: &str,
    version: &str,
    matters: impl Fn(u32, u32) -> bool,
) -> Option<[String; 2]> {
    let wanted = manifest.lines().find_map(|line| minor(line.strip_prefix("go ")?))?;
    let installed = minor(version)?;
    (wanted > installed && matters(wanted, installed))
        .then(|| [wanted, installed].map(|it| format!("1.{it}")))
}

/// Whether a variable that a `for` declares may outlive its iteration.
fn keeps_loop_variable(source: &str) -> bool {
    let tokens = tokens(source);
    let loops = (0..tokens.len()).filter(|&start| tokens[start] == "for");
    loops.take(MAX_LOOPS).any(|start| {
        let body = &tokens[start + 1..][..block_length(&tokens[start + 1..])];
        let names = match *body {
            [a, ":", "=", ..] => [a, a, a],
            [a, ",", b, ":", "=", ..] => [a, b, b],
            [a, ",", b, ",", c, ":", "=", ..] => [a, b, c],
            _ => return false,
        };
        names.iter().any(|name| *name != "_" && (takes_address(body, name) || captures(body, name)))
    })
}

/// After an operand, `&` is an operator, and `&row[0]` points into what `row` refers to.
fn takes_address(body: &[&str], name: &str) -> bool {
    body.windows(4).any(|it| {
        let is_operand = [")", "]", "&"].contains(&it[0]) || identifiers(it[0]).next().is_some();
        !is_operand && it[1] == "&" && it[2] == name && it[3] != "["
    })
}

/// Whether a closure in `body` uses `name`, and has no parameter of that name.
fn captures(mut body: &[&str], name: &str) -> bool {
    while let Some(start) = body.iter().position(|it| *it == "func") {
        let closure;
        (closure, body) = body[start..].split_at(block_length(&body[start..]));
        if closure.iter().find(|it| [name, "{"].contains(it)) == Some(&"{")
            && closure.contains(&name)
        {
            return true;
        }
    }
    false
}

/// The 22 of `1.22.3`.
fn minor(text: &str) -> Option<u32> {
    text.split_once("1.")?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

pub fn trace(stderr: &str) -> Option<Trace> {
    let (_, stack) = stderr.split_once("\ngoroutine ")?;
    let line_after = |prefix| stderr.lines().find_map(|line| line.strip_prefix(prefix));
    let message = line_after("panic: ").or_else(|| line_after("fatal error: "))?;
    let locations = stack.lines().zip(stack.lines().skip(1)).filter_map(|(function, location)| {
        let location = location.strip_prefix('\t').filter(|_| function.starts_with("main."))?;
        Location::parse(before(before(location, " +0x"), " fp="))
    });
    let trace = Trace::new(message, locations).overflow_if("stack overflow");
    Some(Trace { paths: PathStyle::InBuildFolder, ..trace })
}

#[cfg(test)]
mod tests {
    use super::{may_need_newer, may_run_otherwise};

    #[test]
    fn only_a_loop_variable_that_is_kept_depends_on_the_version() {
        let kept = "for _, v := range []int{1, 2} { all = append(all, &v) }";
        for (source, depends) in [
            (kept, true),
            ("for i := 0; i < n; i++ { go func() { f(i) }() }", true),
            ("for i := range a { for j := range b { p = &i } }", true),
            ("for i := 0; i < n; i++ { go func(i int) { f(i) }(i) }", false),
            ("for i := 0; i < n; i++ { fmt.Scan(&x, &a[i]) }", false),
            ("for _, row := range a { fmt.Scan(&row[0]) }", false),
            ("for i := range a { if m&i > 0 && i > 1 { f(func() { g() }, i) } }", false),
            ("for i := range a { f(i) }\ni := 0\nf(&i, func() { i++ })", false),
            ("for func", false),
        ] {
            assert_eq!(
                may_run_otherwise("go 1.22", "go1.19.8", source).is_some(),
                depends,
                "{source}"
            );
        }
        assert_eq!(may_run_otherwise("go 1.21", "go1.19.8", kept), None);
        assert_eq!(may_run_otherwise("go 1.24", "go1.22.1", kept), None);
    }

    #[test]
    fn an_error_is_the_versions_only_if_a_newer_go_can_cure_it() {
        for (version, message, is_curable) in [
            ("go1.19", "cannot range over 10 (untyped int constant)", true),
            ("go1.19", "cannot convert s (variable of type []int) to type [2]int", true),
            ("go1.19", "cannot convert n (variable of type int) to type []byte", false),
            ("go1.19", "syntax error: unexpected [", false),
            ("go1.17", "syntax error: unexpected [", true),
        ] {
            assert_eq!(
                may_need_newer("go 1.22", version, message).is_some(),
                is_curable,
                "{message}"
            );
        }
    }
}
