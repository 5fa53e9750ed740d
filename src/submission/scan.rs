//! What a source refers to and what it defines, read roughly: a compiler has the last word.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// The files that `text` may be asking for. Each list holds alternatives, relative to the
/// source's folder or to the program's.
pub fn references(language: &str, file: &Path, text: &str) -> Vec<Vec<PathBuf>> {
    let per_line = |line: &str| match language {
        "c" | "cpp" => include(line),
        "rust" => modules(file, line),
        "python" => imports(line),
        "java" | "go" => Vec::new(),
        _ => requires(file, line),
    };
    let found = text.lines().flat_map(|line| per_line(line.trim()));
    found.map(|choices| choices.into_iter().map(PathBuf::from).collect()).collect()
}

fn include(line: &str) -> Vec<Vec<String>> {
    let rest = line.strip_prefix('#').and_then(|rest| rest.trim_start().strip_prefix("include"));
    let name = rest.and_then(|rest| rest.split(['"', '<', '>']).nth(1));
    name.map(|name| vec![name.replace('\\', "/")]).into_iter().collect()
}

fn modules(file: &Path, line: &str) -> Vec<Vec<String>> {
    if line.starts_with("#[path") || line.contains("include") {
        return quoted(line).map(|name| vec![name.to_owned()]).collect();
    }
    let own = super::names::stem(file);
    let declared = line.split_inclusive(';').filter_map(|statement| {
        let mut words = statement.strip_suffix(';')?.split_whitespace().rev();
        words.next().filter(|_| words.next() == Some("mod") && !line.starts_with("//"))
    });
    let places = |name| [format!("{own}/{name}"), String::from(name)];
    let files = |place| [format!("{place}.rs"), format!("{place}/mod.rs")];
    declared.map(|name| places(name).into_iter().flat_map(files).collect()).collect()
}

fn imports(line: &str) -> Vec<Vec<String>> {
    let (package, names) = match line.strip_prefix("from ") {
        Some(rest) => rest.split_once(" import").unwrap_or_default(),
        None => ("", line.strip_prefix("import ").unwrap_or_default()),
    };
    let package = package.trim();
    let dots = package.len() - package.trim_start_matches('.').len();
    let up = "../".repeat(dots.saturating_sub(1));
    let names = names.split([',', '(', ')', ';']).filter_map(|name| name.split_whitespace().next());
    let mut found = Vec::new();
    for name in names.chain([""]) {
        let mut path = up.clone();
        for part in package.split('.').chain(name.split('.')).filter(|part| !part.is_empty()) {
            path += part;
            found.push(vec![format!("{path}/__init__.py"), format!("{path}.py")]);
            path.push('/');
        }
    }
    found
}

/// JavaScript's `require` and `import`, which also serves languages that a course adds.
fn requires(file: &Path, line: &str) -> Vec<Vec<String>> {
    if !["require", "import", "from", "load", "source"].iter().any(|word| line.contains(word)) {
        return Vec::new();
    }
    let own = super::names::ending(file);
    let endings = [format!(".{own}"), String::new(), ".js".into(), "/index.js".into()];
    quoted(line).map(|name| endings.iter().map(|end| format!("{name}{end}")).collect()).collect()
}

fn quoted(line: &str) -> impl Iterator<Item = &str> {
    line.split(['"', '\'']).skip(1).step_by(2).filter(|name| !name.is_empty())
}

/// The names in a source, outside comments and strings.
#[derive(Debug, Default)]
pub struct Symbols {
    pub defined: HashSet<String>,
    pub mentioned: HashSet<String>,
}

pub fn symbols(language: &str, text: &str) -> Symbols {
    let tokens = tokens(text);
    let (mut symbols, mut depth, mut is_static) = (Symbols::default(), 0_usize, false);
    for (at, &token) in tokens.iter().enumerate() {
        match token {
            "{" => (depth, is_static) = (depth + 1, false),
            "}" => depth = depth.saturating_sub(1),
            ";" => is_static = false,
            "static" => is_static = true,
            _ if token.starts_with(is_word) => {
                let before = at.checked_sub(1).map_or("", |before| tokens[before]);
                let after = &tokens[at + 1..];
                let defines = match language {
                    "java" => matches!(before, "class" | "interface" | "enum" | "record"),
                    "go" => depth == 0 && is_go_definition(before, after),
                    _ => depth == 0 && !is_static && has_body(after),
                };
                let set = if defines { &mut symbols.defined } else { &mut symbols.mentioned };
                if !set.contains(token) {
                    set.insert(token.to_owned());
                }
            }
            _ => {}
        }
    }
    symbols
}

fn is_go_definition(before: &str, after: &[&str]) -> bool {
    let is_method = before == ")" && after.first() == Some(&"(");
    is_method || matches!(before, "func" | "type" | "var" | "const")
}

/// Whether a parameter list and a body follow.
fn has_body(after: &[&str]) -> bool {
    let mut ends = after.iter().take(200).filter(|token| matches!(**token, "{" | ";" | "#"));
    after.first() == Some(&"(") && ends.next() == Some(&"{")
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Words and single marks of a language in the family of C.
fn tokens(mut text: &str) -> Vec<&str> {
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
