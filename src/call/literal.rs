//! Reads a literal of Python or JavaScript, whether an author or a harness wrote it.

use super::value::Value;

/// Deeper values are refused, so that no walk of one can overflow the stack.
const MAX_DEPTH: usize = 100;

/// The value that all of `text` spells. The error says what is wrong.
pub fn parse_literal(text: &str) -> Result<Value, String> {
    let mut parser = Parser { rest: text, depth: 0 };
    let value = parser.value()?;
    if parser.rest.trim().is_empty() { Ok(value) } else { Err(parser.unexpected()) }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn unexpected(&self) -> String {
        match self.rest.trim() {
            "" => "it ends too early".into(),
            rest => format!("`{}` is not plain data", crate::text::shorten(rest, 20)),
        }
    }

    fn value(&mut self) -> Result<Value, String> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(format!("it is nested more than {MAX_DEPTH} deep"));
        }
        let value = self.nested_value();
        self.depth -= 1;
        value
    }

    fn nested_value(&mut self) -> Result<Value, String> {
        if self.eat("[") {
            return self.items("]", Self::value).map(Value::List);
        }
        if self.eat("(") {
            let inside = self.rest;
            let mut items = self.items(")", Self::value)?;
            let has_comma = inside[..inside.len() - self.rest.len() - 1].trim_end().ends_with(',');
            let is_tuple = items.len() != 1 || has_comma;
            return Ok(if is_tuple { Value::Tuple(items) } else { items.remove(0) });
        }
        if self.eat("{") {
            return self.braces();
        }
        if self.eat("<") {
            let name = self.text()?;
            return self.expect(">").map(|()| Value::Opaque(name));
        }
        if self.rest.starts_with(['\'', '"']) {
            return self.text().map(Value::Text);
        }
        let start = self.rest;
        Ok(match self.word() {
            "None" | "null" => Value::Null,
            "undefined" => Value::Undefined,
            "True" | "true" => Value::Bool(true),
            "False" | "false" => Value::Bool(false),
            "b" => Value::Bytes(self.text()?),
            "set" if self.eat("()") => Value::Set(Vec::new()),
            "new" if self.eat("Set(") => {
                let items = if self.eat("[") { self.items("]", Self::value)? } else { Vec::new() };
                self.expect(")").map(|()| Value::set(items))?
            }
            "float" if self.eat("(") => {
                let number = self.text()?.parse().map_err(|_| "this float is no number")?;
                self.expect(")").map(|()| Value::Float(number))?
            }
            word => number(word).ok_or_else(|| {
                self.rest = start;
                self.unexpected()
            })?,
        })
    }

    fn word(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        let end = rest.find(|c: char| !c.is_alphanumeric() && !"+-._$".contains(c));
        let (word, rest) = rest.split_at(end.unwrap_or(rest.len()));
        self.rest = rest;
        word
    }

    /// The items up to `end`, after the last of which a comma may stand.
    fn items<T>(
        &mut self,
        end: &str,
        item: fn(&mut Self) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        let mut items = Vec::new();
        while !self.eat(end) {
            items.push(item(self)?);
            if !self.eat(",") {
                return self.expect(end).map(|()| items);
            }
        }
        Ok(items)
    }

    fn braces(&mut self) -> Result<Value, String> {
        let entries = self.items("}", |parser| {
            let key = parser.key()?;
            Ok((key, parser.eat(":").then(|| parser.value()).transpose()?))
        })?;
        if !entries.is_empty() && entries.iter().all(|(_, value)| value.is_none()) {
            return Ok(Value::set(entries.into_iter().map(|(item, _)| item).collect()));
        }
        let entries = entries.into_iter().map(|(key, value)| Some((key, value?)));
        entries.collect::<Option<_>>().map(Value::map).ok_or("a key has no value".into())
    }

    /// JavaScript needs no quotes around a key that is a word.
    fn key(&mut self) -> Result<Value, String> {
        let start = self.rest;
        self.value().or_else(|error| {
            self.rest = start;
            let word = self.word();
            let is_key = !word.is_empty() && self.rest.trim_start().starts_with(':');
            if is_key { Ok(Value::Text(word.into())) } else { Err(error) }
        })
    }

    fn text(&mut self) -> Result<String, String> {
        let mut chars = self.rest.trim_start().chars();
        let quote = chars.next().filter(|c| matches!(c, '\'' | '"'));
        let (quote, mut text) = (quote.ok_or_else(|| self.unexpected())?, String::new());
        loop {
            match chars.next().ok_or("a quote is not closed")? {
                c if c == quote => break,
                '\\' => unescape(&mut chars, &mut text).ok_or("an escape is incomplete")?,
                c => text.push(c),
            }
        }
        self.rest = chars.as_str();
        Ok(text)
    }
}

fn number(word: &str) -> Option<Value> {
    let word = word.replace('_', "");
    let unsigned = word.strip_prefix(['-', '+']).unwrap_or(&word);
    // JavaScript ends a BigInt with an `n`.
    let digits = unsigned.strip_suffix('n').unwrap_or(unsigned);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return word.parse().ok().map(Value::Float);
    }
    Some(Value::Integer(match digits.trim_start_matches('0') {
        "" => "0".into(),
        digits if word.starts_with('-') => format!("-{digits}"),
        digits => digits.into(),
    }))
}

/// Adds to `text` what the escape means whose backslash has just been read.
fn unescape(chars: &mut std::str::Chars<'_>, text: &mut String) -> Option<()> {
    let code = |chars: &mut std::str::Chars<'_>, digits| {
        u32::from_str_radix(&chars.take(digits).collect::<String>(), 16).ok()
    };
    let mut number = match chars.next()? {
        'n' => 0x0A,
        'r' => 0x0D,
        't' => 0x09,
        'b' => 0x08,
        'f' => 0x0C,
        '0' => 0,
        'x' => code(chars, 2)?,
        'u' => code(chars, 4)?,
        'U' => code(chars, 8)?,
        c @ ('\\' | '\'' | '"') => c.into(),
        c => {
            text.push('\\');
            c.into()
        }
    };
    // JSON spells a character beyond 16 bits as two halves.
    if (0xD800..0xDC00).contains(&number) && chars.as_str().starts_with("\\u") {
        chars.nth(1);
        number = 0x10000 + ((number & 0x3FF) << 10) + (code(chars, 4)? & 0x3FF);
    }
    text.push(char::from_u32(number).unwrap_or(char::REPLACEMENT_CHARACTER));
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::call::Harness;

    fn accepts(expected: &str, returned: &str, tolerance: f64) -> bool {
        parse_literal(expected).unwrap().accepts(&parse_literal(returned).unwrap(), tolerance)
    }

    #[test]
    fn one_value_has_many_spellings() {
        for (a, b) in [
            ("None", "null"),
            ("[1, 2,]", "[ 1.0, 2n ]"),
            ("{'a': (1), 2: set()}", "{2: new Set(), a: 1}"),
            ("{(2, 'b'), (1, 'a')}", "{(1.0, \"a\"), (2, 'b')}"),
            ("'é😀\\n'", r#""\u00e9\ud83d\ude00\x0a""#),
            ("[float('inf'), nan, 0]", "[Infinity, NaN, -0.0]"),
            ("1_000", "1e3"),
        ] {
            assert!(accepts(a, b, 0.0), "{a} and {b}");
        }
    }

    #[test]
    fn what_differs_in_type_or_in_its_last_digit_is_another_value() {
        for (a, b) in [
            ("[1]", "(1,)"),
            ("(1,)", "1"),
            ("True", "1"),
            ("null", "undefined"),
            ("'1'", "1"),
            ("b'a'", "'a'"),
            ("{}", "set()"),
            ("[1]", "[1, 1]"),
            ("<'T'>", "<'T'>"),
            ("100000000000000000001", "100000000000000000000"),
            ("100000000000000000001", "1e20"),
            ("inf", "1e300"),
        ] {
            assert!(!accepts(a, b, 0.5), "{a} and {b}");
        }
    }

    #[test]
    fn a_tolerance_holds_where_a_float_is_expected() {
        assert!(accepts("{'x': [0.3, 1000.0]}", "{'x': [0.30001, 1000.05]}", 1e-4));
        assert!(!accepts("0.3", "0.301", 1e-4));
        assert!(!accepts("3", "3.00001", 1e-4));
    }

    #[test]
    fn what_is_written_reads_back_the_same() {
        let value =
            "{'a\\'\\\\\\x01é': [(1,), (), {2, -3.5e-9}, set(), b'\\xff', None, True, -inf]}";
        for harness in Harness::ALL {
            let value = parse_literal(value).unwrap().within(&harness.notation);
            let written = value.written(&harness.notation);
            assert!(value.accepts(&parse_literal(&written).unwrap(), 0.0), "{written}");
        }
    }

    #[test]
    fn what_is_no_literal_is_refused() {
        for text in ["", "abc", "[1", "1 + 2", "'a", "{1: 2, 3}", "f(1)", &"[".repeat(9999)] {
            assert!(parse_literal(text).is_err(), "{text}");
        }
    }
}
