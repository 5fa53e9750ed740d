//! Cuts a source in the family of C into words and marks.

pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Words and single marks of a language in the family of C.
pub fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let past = |end: &str| text[2..].find(end).map_or(text.len(), |at| at + 2 + end.len());
        let (length, keep) = match first {
            '/' if text.starts_with("//") => (past("\n"), false),
            '/' if text.starts_with("/*") => (past("*/"), false),
            '"' | '\'' => (literal_length(text), false),
            _ if is_word(first) => (text.find(|c| !is_word(c)).unwrap_or(text.len()), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        if keep {
            tokens.push(&text[..length]);
        }
        text = &text[length..];
    }
    tokens
}

fn literal_length(text: &str) -> usize {
    let (bytes, mut escaped) = (text.as_bytes(), false);
    let end = bytes[1..].iter().position(|&byte| {
        let ends = !escaped && (byte == bytes[0] || byte == b'\n');
        escaped = !escaped && byte == b'\\';
        ends
    });
    end.map_or(text.len(), |end| end + 2)
}

/// Where `token`, which is a part of `text`, begins.
pub fn offset(text: &str, token: &str) -> usize {
    token.as_ptr().addr() - text.as_ptr().addr()
}

/// The source without comments, strings, and what only a flag such as `-DTEST` would turn on.
pub fn live_code(text: &str) -> String {
    let (mut code, mut end) = (String::new(), 0);
    for token in tokens(text) {
        let gap = &text[end..offset(text, token)];
        code.extend(gap.chars().next().map(|_| if gap.contains('\n') { '\n' } else { ' ' }));
        code += token;
        end = offset(text, token) + token.len();
    }
    // For each open conditional, whether its present branch is off.
    let mut is_off = Vec::new();
    let is_live = |line: &&str| {
        let directive = line.strip_prefix('#').unwrap_or_default().trim_start();
        if directive.starts_with("if") {
            // Names with an underscore first are the compiler's own.
            let name = ["ifdef ", "if defined(", "if defined "]
                .iter()
                .find_map(|it| directive.strip_prefix(it));
            is_off.push(
                is_off.last() == Some(&true)
                    || directive == "if 0"
                    || name.is_some_and(|name| !name.starts_with('_')),
            );
        } else if directive.starts_with("endif") {
            is_off.pop();
        } else if directive.starts_with("el") && is_off.pop().is_some() {
            is_off.push(is_off.last() == Some(&true));
        }
        is_off.last() != Some(&true)
    };
    code.lines().filter(is_live).collect::<Vec<_>>().join("\n")
}
