//! Rewrites another grader's regular expression so that it means the same here.

use toml_edit::Value;

use crate::author::toml_value::table;
use crate::check::Pattern;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// Without flags, on a text that has lost the white space at its ends.
    JavaScript,
    /// With `^` and `$` at each line's ends, as here. This is near enough to PCRE too.
    Python,
    /// Extended, as glibc reads it.
    Posix,
}

/// The expectation `{ regex = … }`, with these of our flags. The error says what we lack.
pub fn expectation(written: &str, dialect: Dialect, flags: &str) -> Result<Value, String> {
    let flags = if flags.is_empty() { String::new() } else { format!("(?{flags})") };
    let pattern = flags + &translate(written, dialect);
    match Pattern::try_from(pattern.clone()) {
        Ok(_) => Ok(table("regex", pattern.into())),
        Err(why) => {
            Err(why.lines().next().unwrap_or_default().replacen("this is", "its pattern is", 1))
        }
    }
}

fn translate(written: &str, dialect: Dialect) -> String {
    let (mut pattern, mut rest) = (String::new(), written);
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        match first {
            '\\' => pattern += &escape(&mut rest, dialect),
            '[' => pattern += &class(&mut rest, dialect),
            '^' if dialect == Dialect::JavaScript => pattern += r"\A\s*",
            '$' if dialect == Dialect::JavaScript => pattern += r"\s*\z",
            // A brace that begins no count stands for itself.
            '{' => match rest.split_once('}').map(|(count, _)| count).filter(|it| is_count(it)) {
                Some(count) if count.starts_with(',') => pattern += "{0",
                Some(_) => pattern.push('{'),
                None => pattern += r"\{",
            },
            _ => pattern.push(first),
        }
    }
    pattern
}

fn is_count(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_digit() || c == ',')
}

/// Takes what follows a backslash.
fn escape(rest: &mut &str, dialect: Dialect) -> String {
    let Some(next) = rest.chars().next() else { return r"\\".into() };
    *rest = &rest[next.len_utf8()..];
    let known = match dialect {
        Dialect::JavaScript => "bBdDsSwWfnrtvux",
        Dialect::Python => "AbBdDsSwWafnrtvuUxzpP",
        Dialect::Posix => "bBsSwW<>",
    };
    match next {
        'Z' if dialect == Dialect::Python => r"\z".into(),
        // A back-reference stays, and is refused.
        _ if known.contains(next) || next.is_ascii_digit() => format!("\\{next}"),
        _ => regex::escape(&next.to_string()),
    }
}

/// Takes what follows an opening bracket, up to the closing one.
fn class(rest: &mut &str, dialect: Dialect) -> String {
    if dialect == Dialect::JavaScript && rest.starts_with("^]") {
        *rest = &rest[2..];
        return r"[\s\S]".into();
    }
    let mut class = String::from("[");
    while let Some(next) = rest.chars().next() {
        let named = rest.strip_prefix("[:").and_then(|it| it.split_once(":]"));
        if let Some((name, after)) = named.filter(|_| dialect == Dialect::Posix) {
            (class, *rest) = (format!("{class}[:{name}:]"), after);
            continue;
        }
        *rest = &rest[next.len_utf8()..];
        match next {
            ']' if class != "[" && class != "[^" => return class + "]",
            '\\' if dialect != Dialect::Posix => class += &escape(rest, dialect),
            // Next to a class such as `\w`, or to another dash, a dash begins no range.
            '-' if class.ends_with('-')
                || ["\\w", "\\d", "\\s"]
                    .iter()
                    .any(|it| class.ends_with(it) || rest.starts_with(it)) =>
            {
                class += r"\-";
            }
            '[' | ']' | '\\' | '&' | '~' => class.extend(['\\', next]),
            _ => class.push(next),
        }
    }
    class
}

#[cfg(test)]
mod tests {
    use super::Dialect::{JavaScript, Posix, Python};
    use super::*;

    #[test]
    fn a_pattern_matches_what_it_matched_there() {
        for (dialect, flags, written, passes, fails) in [
            (JavaScript, "", r"^a\/b$", "\n a/b \n", "a/b\nc"),
            (JavaScript, "", r"{x}\<[^][\w-.[]{2}", "{x}<\n-[", "{x}<\n-!"),
            (Python, "", r"^b$\s+c{,1}\Z", "a\nb\nc", "a\nb\ncc"),
            (Posix, "s-m", r"^a.[\[:digit:]]\d$", "a\n\\d", "a\n1d\n"),
            (Posix, "i", r"^[]a&&]$", "x\nA\n", "x\nb\n"),
        ] {
            let value = expectation(written, dialect, flags).unwrap();
            let pattern = value.as_inline_table().unwrap()["regex"].as_str().unwrap().to_owned();
            let pattern = Pattern::try_from(pattern).unwrap();
            let matches = [passes, fails].map(|text| pattern.regex().is_match(text.as_bytes()));
            assert_eq!(matches, [true, false], "{written} as {pattern:?}");
        }
    }

    #[test]
    fn what_needs_backtracking_is_refused() {
        for written in [r"(a)\1", "a(?=b)", "(?<!a)b"] {
            assert!(
                expectation(written, Python, "").is_err_and(|it| it.starts_with("its pattern"))
            );
        }
    }
}
