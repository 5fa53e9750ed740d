//! Lays out the two values of a failed `assert_eq!` so that a diff of their lines is of use.

use crate::framework::Values;

/// A value of more bytes than this is put on several lines.
const WIDTH: usize = 60;
const MAX_DEPTH: usize = 6;

/// The words that the test gives its assertion, and the values that follow them.
pub fn split(message: &str) -> Option<(&str, Values)> {
    let rest = message.strip_prefix("assertion `left == right` failed")?;
    let (words, both) = rest.rsplit_once("\n  left: ")?;
    let words = words.trim_start_matches(": ");
    let (left, right) = both.split_once("\n right: ")?;
    let texts = text(left).zip(text(right));
    let (left, right) = match texts {
        // On one line, the quotes show where spaces begin and end.
        Some((left, right)) if left.contains('\n') || right.contains('\n') => (left, right),
        _ if left.len().max(right.len()) > WIDTH => (spread(left, 0), spread(right, 0)),
        _ => (left.into(), right.into()),
    };
    // Two values that look alike, as NaN and NaN do, make no diff.
    (left != right).then_some((words, Values { left, right, left_is_expected: false }))
}

/// The string whose `Debug` form is `value`, if it is one.
fn text(value: &str) -> Option<String> {
    let mut chars = value.strip_prefix('"')?.strip_suffix('"')?.chars();
    let mut text = String::new();
    while let Some(next) = chars.next() {
        text.push(match next {
            '"' => return None,
            '\\' => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                '0' => '\0',
                'u' => {
                    let digits: String =
                        chars.by_ref().skip(1).take_while(|it| *it != '}').collect();
                    char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                }
                other => other,
            },
            other => other,
        });
    }
    Some(text)
}

/// `value` with a line for each of its items, and the same for every item that is long.
fn spread(value: &str, depth: usize) -> String {
    let Some((open, items, close)) = parts(value).filter(|_| depth < MAX_DEPTH) else {
        return value.into();
    };
    // `Some([` and the like stay together.
    if let ([only], ")") = (&items[..], close) {
        return format!("{open}{}{close}", spread(only, depth));
    }
    let indent = "    ".repeat(depth);
    let line = |item: &&str| match item.len() > WIDTH {
        true => format!("{indent}    {},\n", spread(item, depth + 1)),
        false => format!("{indent}    {item},\n"),
    };
    format!("{open}\n{}{indent}{close}", items.iter().map(line).collect::<String>())
}

/// The text up to the last outermost bracket, the items in that, and its closing bracket.
fn parts(value: &str) -> Option<(&str, Vec<&str>, &str)> {
    let (mut marks, mut depth) = (Vec::new(), 0_usize);
    let (mut quote, mut is_escaped) = (None, false);
    for (at, next) in value.char_indices() {
        match (quote, next) {
            (Some(_), _) if is_escaped => is_escaped = false,
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) => quote = (open != next).then_some(open),
            (None, '"' | '\'') => quote = Some(next),
            (None, '(' | '[' | '{') => {
                if depth == 0 {
                    marks = vec![at];
                }
                depth += 1;
            }
            (None, ')' | ']' | '}') => {
                depth = depth.checked_sub(1)?;
                marks.extend((depth == 0).then_some(at));
            }
            (None, ',') if depth == 1 => marks.push(at),
            _ => {}
        }
    }
    let (&first, &last) = marks.first().zip(marks.last())?;
    let items = marks.windows(2).map(|pair| value[pair[0] + 1..pair[1]].trim());
    let items = items.filter(|it| !it.is_empty()).collect();
    (depth == 0 && last + 1 == value.len()).then(|| (&value[..=first], items, &value[last..]))
}

#[cfg(test)]
mod tests {
    use std::fmt::Debug;

    fn left(left: impl Debug, right: impl Debug) -> Option<String> {
        let message =
            format!("assertion `left == right` failed\n  left: {left:?}\n right: {right:?}");
        super::split(&message).map(|(_, values)| values.left)
    }

    #[test]
    fn a_value_gets_the_lines_that_help_a_diff() {
        assert_eq!(left("a ", "a").unwrap(), "\"a \"");
        assert_eq!(left("\"é\\\n\t\u{1b}", "").unwrap(), "\"é\\\n\t\u{1b}");
        assert_eq!(left([1, 2], [1]).unwrap(), "[1, 2]");
        let spread = left(Some([("a, \"]", '('), ("b", '\'')]), Some([0; 40])).unwrap();
        assert_eq!(spread, "Some([\n    (\"a, \\\"]\", '('),\n    (\"b\", '\\''),\n])");
        assert_eq!(left(f64::NAN, f64::NAN), None);
    }
}
