//! Reads a Go source for its top-level declarations. This is rough: the compiler decides.

use std::ops::Range;

use regex::{Captures, Regex, regex};

use super::scan::{before, identifiers};

const KEYWORDS: [&str; 6] = ["package", "import", "const", "var", "type", "func"];

fn comment_or_literal() -> &'static Regex {
    regex!(r#"//.*|(?s:/\*.*?\*/)|`[^`]*`|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'"#)
}

/// One source, with the means to change parts of it and keep its lines.
pub struct GoSource<'a> {
    pub text: &'a str,
    /// The text, with spaces for its comments and literals.
    pub code: String,
    pub declarations: Vec<GoDeclaration>,
}

/// A declaration reaches to the start of the next.
pub struct GoDeclaration {
    pub keyword: &'static str,
    pub range: Range<usize>,
    pub names: Vec<String>,
    /// The type whose method it is.
    pub receiver: Option<String>,
}

pub struct GoImport<'a> {
    /// Where its alias and its path stand.
    pub range: Range<usize>,
    /// This is empty if it has none.
    pub alias: &'a str,
    pub path: &'a str,
}

impl<'a> GoSource<'a> {
    pub fn read(text: &'a str) -> Self {
        let code = comment_or_literal().replace_all(text, |it: &Captures<'_>| blanked(&it[0]));
        let (mut declarations, mut depth, mut at) = (Vec::<GoDeclaration>::new(), 0, 0);
        for line in code.split_inclusive('\n') {
            let word = identifiers(line).next().filter(|it| line.trim_start().starts_with(it));
            let keyword = KEYWORDS.into_iter().find(|it| Some(*it) == word && depth == 0);
            // An indented `func` is the value of the declaration above it.
            let keyword = keyword.filter(|it| *it != "func" || line.starts_with(it));
            let rest = line.trim_start().strip_prefix(keyword.unwrap_or_default()).unwrap_or(line);
            if let Some(keyword) = keyword {
                let (names, receiver) = Default::default();
                declarations.push(GoDeclaration { keyword, range: at..at, names, receiver });
            }
            at += line.len();
            if let Some(last) = declarations.last_mut() {
                last.range.end = at;
                let is_group = || {
                    code[last.range.clone()].trim_start()[last.keyword.len()..]
                        .trim_start()
                        .starts_with('(')
                };
                if keyword.is_some() || (depth == 1 && last.keyword != "func" && is_group()) {
                    last.read_names(rest.trim_start());
                }
            }
            let count = |marks: [char; 3]| line.matches(marks).count().cast_signed();
            depth += count(['(', '{', '[']) - count([')', '}', ']']);
        }
        Self { text, code: code.into_owned(), declarations }
    }

    /// The name in its `package` clause, and where that stands.
    pub fn namespace(&self) -> Option<(&str, Range<usize>)> {
        let clause = self.declarations.first().filter(|it| it.keyword == "package")?;
        let name = clause.names.first()?;
        let start = clause.range.start + self.code[clause.range.clone()].rfind(name)?;
        Some((name, start..start + name.len()))
    }

    pub fn imports(&self) -> Vec<GoImport<'a>> {
        let lists = self.declarations.iter().filter(|it| it.keyword == "import");
        let literals = lists.flat_map(|list| {
            let start = list.range.start
                + self.code[list.range.clone()].find("import").unwrap_or(0)
                + "import".len();
            let text = &self.text[start..list.range.end];
            let inert = comment_or_literal().find_iter(text);
            let strings = inert.filter(|it| it.as_str().starts_with('"'));
            let string_ends = Vec::from_iter(strings.map(|it| it.end()));
            let import = regex!(r#"([[:word:].]*)[ \t]*"([^"\n]*)""#);
            import.captures_iter(text).filter_map(move |found| {
                let whole = found.get(0).filter(|it| string_ends.contains(&it.end()))?;
                let (alias, path) = (found.get(1)?.as_str(), found.get(2)?.as_str());
                Some(GoImport { range: start + whole.start()..start + whole.end(), alias, path })
            })
        });
        literals.collect()
    }

    /// The text with each range replaced. They must not overlap.
    pub fn with(&self, mut changes: Vec<(Range<usize>, String)>) -> String {
        changes.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        let mut text = self.text.to_owned();
        changes.into_iter().for_each(|(range, new)| text.replace_range(range, &new));
        text
    }

    /// The change that takes `declaration` out.
    pub fn without(&self, declaration: &GoDeclaration) -> (Range<usize>, String) {
        (declaration.range.clone(), blanked(&self.text[declaration.range.clone()]))
    }
}

impl GoDeclaration {
    /// Notes what a line declares, which begins with `start` after any keyword.
    fn read_names(&mut self, mut start: &str) {
        if let Some((receiver, rest)) =
            start.split_once(')').filter(|_| self.keyword == "func" && start.starts_with('('))
        {
            self.receiver = identifiers(before(receiver, "[")).next_back().map(String::from);
            start = rest;
        }
        for part in start.split(',').map(str::trim) {
            let Some(name) = identifiers(part).next() else { break };
            self.names.push(name.to_owned());
            if name != part {
                break;
            }
        }
    }
}

/// `text` with a space for each byte but the line ends.
fn blanked(text: &str) -> String {
    text.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect()
}

#[cfg(test)]
mod tests {
    use super::GoSource;

    #[test]
    fn declarations_are_found_outside_comments_and_literals() {
        let source = GoSource::read(
            "// package no\npackage a // é\nimport (\n\t\"fmt\" // \"os\"\n\t. \"x/y\"\n)\nimport\"io\"\n\
             var a, b = `\nfunc no() {`, '{'\nconst (\n\tc = iota\n\td\n)\n\
             type e struct {\n\tfield int\n}\nfunc (s *Set[T]) f(x, y int) {\nvar no int\n}\n",
        );
        let names = source.declarations.iter().filter(|it| it.keyword != "import");
        let names = Vec::from_iter(names.map(|it| it.names.join(",")));
        assert_eq!(names, ["a", "a,b", "c,d", "e", "f"]);
        assert_eq!(source.declarations.last().unwrap().receiver.as_deref(), Some("Set"));
        assert_eq!(source.namespace(), Some(("a", 22..23)));
        let imports = Vec::from_iter(source.imports().iter().map(|it| (it.alias, it.path)));
        assert_eq!(imports, [("", "fmt"), (".", "x/y"), ("", "io")]);
    }
}
