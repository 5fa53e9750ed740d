//! Takes out of a test file the tests that do not compile, so that the others still run.
//!
//! What is left must mean what it meant. So whatever mentions a removed name goes too, and so does
//! all that a removed fixture would have served. Lines keep their numbers.

use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use super::beside::helpers;
use super::contract::{Files, Suite};
use super::diagnostics::{Diagnostic, Place, diagnostics};
use crate::language::scan::{Item, Kind, Syntax, identifiers, offset, outermost, outline};
use crate::text::line_at;

/// A test file and its helpers, and what has been taken out of them.
#[derive(Debug, Clone, Default)]
pub struct Pruned {
    pub text: String,
    /// All of `tests/` that it may see, once a helper has lost a part.
    pub beside: Option<Files>,
    /// The lines of each part that is gone, with the error that it went for.
    removed: Vec<(RangeInclusive<u32>, Diagnostic)>,
    /// The errors of imports that name nothing, from which later errors may follow.
    roots: Vec<Diagnostic>,
    /// All that the compiler said of the whole file.
    pub first_message: Option<String>,
}

/// What must be known of a test file to cut it.
#[derive(Clone, Copy)]
pub struct Shape<'a> {
    pub syntax: Syntax,
    /// The names of its tests.
    pub tests: &'a [String],
    pub is_source: &'a dyn Fn(&Path) -> bool,
    pub has_tests: &'a dyn Fn(&Path, &str) -> bool,
}

impl Pruned {
    pub fn whole(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    /// What is left of `suite` without all that the compiler's `message` blames, and whether that is
    /// worth a build.
    pub fn without(&self, suite: Suite<'_>, shape: Shape<'_>, message: &str) -> (Self, bool) {
        let others = helpers(suite, shape.has_tests).into_iter();
        let others = others.filter_map(|(name, it)| Some((&**name, str::from_utf8(it).ok()?)));
        let others =
            others.filter(|(name, it)| (shape.is_source)(name) && !(shape.has_tests)(name, it));
        let files = Vec::from_iter([(suite.file, suite.text)].into_iter().chain(others));
        let mut pruned = self.clone();
        let left = pruned.cut(&files, shape, message);
        let changed = files.iter().zip(&left).filter(|((_, before), after)| before != after);
        let mut has_changed = false;
        for ((name, _), text) in changed {
            has_changed = true;
            if *name == suite.file {
                pruned.text.clone_from(text);
            } else {
                let beside = pruned.beside.get_or_insert_with(|| suite.beside.clone());
                beside.insert(PathBuf::from(name), text.clone().into());
            }
        }
        let has_tests = outline(shape.syntax, &pruned.text).iter().any(is_test);
        (pruned, has_changed && has_tests)
    }

    /// The texts of `files` after the cut. They are read as one, so a name is followed through all.
    fn cut(&mut self, files: &[(&Path, &str)], shape: Shape<'_>, message: &str) -> Vec<String> {
        self.first_message.get_or_insert_with(|| message.to_owned());
        let (mut whole, mut parts) = (String::new(), Vec::new());
        for (_, text) in files {
            parts.push(whole.len()..whole.len() + text.len());
            whole.extend([text, "\n"]);
        }
        let Shape { syntax, tests, .. } = shape;
        let items = with_rows(&whole, outline(syntax, &whole), tests);
        let mut cutter = Cutter { syntax, text: &whole, items: &items, cuts: Vec::new() };
        for error in diagnostics(message, &Vec::from_iter(files.iter().map(|it| it.0))) {
            let at = error.place.and_then(|it| Some((it, parts.get(it.file)?.start)));
            let blamed = at.and_then(|(place, start)| cutter.blame(place, start, &error));
            if blamed == Some(Kind::Import) && syntax != Syntax::Go {
                self.roots.push(error);
            }
        }
        let line = |at: usize| line_at(&whole, at) as u32;
        let mut left = whole.clone();
        for (span, error) in cutter.cuts {
            let blank = whole[span.clone()].bytes().map(|it| if it == b'\n' { '\n' } else { ' ' });
            left.replace_range(span.clone(), &String::from_iter(blank));
            self.removed.push((line(span.start)..=line(span.end - 1), error));
        }
        parts.into_iter().map(|part| left[part].to_owned()).collect()
    }

    /// The errors for which the test at `line` is gone, the likeliest cause first.
    pub fn errors_at(&self, line: Option<u32>) -> Vec<&Diagnostic> {
        let is_own = |lines: &RangeInclusive<u32>| line.is_none_or(|line| lines.contains(&line));
        let own = self.removed.iter().find(|(lines, _)| is_own(lines)).map(|(_, error)| error);
        let own = own.filter(|own| self.roots.iter().all(|root| root.text != own.text));
        self.roots.iter().chain(own).collect()
    }
}

/// `items`, with an item for each row in the call of a macro that begins with a test's name.
fn with_rows<'a>(text: &str, mut items: Vec<Item<'a>>, tests: &[String]) -> Vec<Item<'a>> {
    for index in 0..items.len() {
        let tokens = items[index].tokens.clone();
        let [_, "!", _, inner @ ..] = &tokens[..] else { continue };
        let inner = &inner
            [..outermost(inner).find(|&at| [")", "]", "}"].contains(&inner[at])).unwrap_or(0)];
        let begins = |&at: &usize| {
            tests.iter().any(|it| it == inner[at])
                && (at == 0 || [",", ";", "}"].contains(&inner[at - 1]))
        };
        let starts = Vec::from_iter(outermost(inner).filter(begins));
        let [first, _, ..] = starts[..] else { continue };
        items[index].tokens.truncate(3 + first);
        for (&start, end) in starts.iter().zip(starts[1..].iter().copied().chain([inner.len()])) {
            let span = offset(text, inner[start])..offset(text, tokens[3 + end]);
            let (attributes, head, tokens) = (Vec::new(), Vec::new(), inner[start..end].to_vec());
            let (kind, parent) = (Kind::Other, Some(index));
            items.push(Item { kind, name: "", span, attributes, head, tokens, parent });
        }
    }
    items
}

/// One round of removal.
struct Cutter<'a> {
    syntax: Syntax,
    text: &'a str,
    items: &'a [Item<'a>],
    cuts: Vec<(Range<usize>, Diagnostic)>,
}

impl Cutter<'_> {
    /// Removes what `error` points to. Returns `Import` for an import that brought unknown names.
    fn blame(&mut self, place: Place, file_start: usize, error: &Diagnostic) -> Option<Kind> {
        let Place { line, column, .. } = place;
        let line =
            self.text[file_start..].split_inclusive('\n').nth((line as usize).checked_sub(1)?)?;
        let skipped = column.and_then(|it| line.char_indices().nth(it.saturating_sub(1) as usize));
        let start = offset(self.text, line);
        let at = start + skipped.map_or(line.len() - line.trim_start().len(), |(at, _)| at);
        let index = self.items.iter().rposition(|item| item.span.contains(&at))?;
        let item = &self.items[index];
        if item.kind != Kind::Import {
            self.remove(vec![index], error);
            return None;
        }
        let parts = match self.syntax {
            Syntax::Go => Vec::from_iter([(start..start + line.len(), Vec::new())]),
            _ => self.imported(item, at, error),
        };
        let mut kind = None;
        for (span, names) in parts {
            kind = kind.or(names.is_empty().then_some(Kind::Import));
            self.cuts.push((span, error.clone()));
            self.remove(self.mentioning(&names, false), error);
        }
        kind
    }

    /// The parts of an import that `error` blames at the byte `at`, each with the names that it brings.
    fn imported<'a>(
        &self,
        item: &Item<'a>,
        at: usize,
        error: &Diagnostic,
    ) -> Vec<(Range<usize>, Vec<&'a str>)> {
        let (tokens, start) = (&item.tokens, |token: &str| offset(self.text, token));
        let names = |part: Range<usize>| {
            let ends_path = |&at: &usize| {
                tokens.get(at + 1).is_some_and(|next| [",", "}", ";"].contains(next))
                    && identifiers(tokens[at]).next().is_some()
            };
            Vec::from_iter(part.filter(ends_path).map(|at| tokens[at]))
        };
        let (mut open, mut elements) = (Vec::new(), Vec::new());
        for (index, token) in tokens.iter().enumerate() {
            if [",", "}"].contains(token) {
                elements.extend(open.pop().filter(|first| *first < index).map(|it| it..index));
            }
            open.extend(["{", ","].contains(token).then_some(index + 1));
        }
        let span = |part: &Range<usize>| {
            start(tokens[part.start])
                ..start(tokens[part.end]) + usize::from(tokens[part.end] == ",")
        };
        let Some(pointed) = elements.iter().find(|part| span(part).contains(&at)) else {
            return vec![(item.span.clone(), names(0..tokens.len()))];
        };
        // Rust names every import that it cannot resolve in one error.
        let is_named = |part: &Range<usize>| {
            part.len() == 1 && error.headline.contains(&format!("::{}`", tokens[part.start]))
        };
        let blamed = elements.iter().filter(|part| *part == pointed || is_named(part));
        blamed.map(|part| (span(part), names(part.clone()))).collect()
    }

    /// The items that use one of `names`. After a dot a name is a member, which no import brings.
    fn mentioning(&self, names: &[&str], as_member: bool) -> Vec<usize> {
        let mentions = |item: &Item<'_>| {
            let is_use = |(at, token): (usize, &&str)| {
                names.contains(token) && (as_member || !item.tokens[..at].ends_with(&["."]))
            };
            item.kind != Kind::Import && item.tokens.iter().enumerate().any(is_use)
        };
        (0..self.items.len()).filter(|&at| mentions(&self.items[at])).collect()
    }

    fn remove(&mut self, mut doomed: Vec<usize>, error: &Diagnostic) {
        while let Some(index) = doomed.pop() {
            let item = &self.items[index];
            let is_inside =
                |it: &Range<usize>| it.start <= item.span.start && item.span.end <= it.end;
            if self.cuts.iter().any(|(span, _)| is_inside(span)) {
                continue;
            }
            match (self.runs_unasked(item), item.parent) {
                (true, Some(parent)) => doomed.push(parent),
                (true, None) => self.cuts.push((0..self.text.len(), error.clone())),
                (false, _) => {
                    self.cuts.push((item.span.clone(), error.clone()));
                    if !is_test(item) {
                        doomed.extend(self.mentioning(&[item.name], true));
                    }
                }
            }
        }
    }

    /// Whether the item may take part in a test that does not name it, as a fixture does.
    fn runs_unasked(&self, item: &Item<'_>) -> bool {
        let name = item.name.to_lowercase();
        let owner = item.parent.map(|at| &self.items[at]).filter(|it| it.kind == Kind::Type);
        let is_hook = match owner {
            Some(owner) => {
                ["setup", "teardown"].iter().any(|it| name.starts_with(it))
                    || [owner.name, ""].contains(&item.name)
                    || !item.attributes.is_empty() && item.kind != Kind::Type
                    || self.syntax != Syntax::Java
                    || item.kind == Kind::Member
            }
            None => ["TestMain", "init", "main"].contains(&item.name),
        };
        is_hook && !is_test(item)
    }
}

/// Whether the item is a test, or the call of a macro that may make tests.
fn is_test(item: &Item<'_>) -> bool {
    let is_marked = item.attributes.iter().any(|it| it.to_lowercase().contains("test"));
    let is_named = ["test", "Test", "Example"].iter().any(|it| item.name.starts_with(it));
    let has_no_use = item.head.iter().any(|it| ["testing", "void"].contains(it));
    match item.kind {
        Kind::Function => is_marked || (is_named && has_no_use && item.name != "TestMain"),
        Kind::Other => item.name.is_empty() && item.head.len() > 1 && item.head[0] != "#",
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The words that are left of `text` after an error at `place`, or `None` if no test is.
    fn left(syntax: Syntax, text: &str, place: &str) -> Option<String> {
        let message = format!("t.x:{place}: error: unresolved imports `s::median`, `s::mode`");
        let tests = &["one".into(), "two".into()];
        let shape = Shape { syntax, tests, is_source: &|_| true, has_tests: &|_, _| false };
        let left =
            Pruned::default().cut(&[(Path::new("tests/t.x"), text)], shape, &message).remove(0);
        assert_eq!(left.lines().count(), text.lines().count());
        let has_tests = outline(syntax, &left).iter().any(is_test);
        has_tests.then(|| Vec::from_iter(left.split_whitespace()).join(" "))
    }

    #[test]
    fn a_macros_row_goes_alone_only_if_it_is_a_test() {
        let rows = "cases! {\none: f(), \"a\";\ntwo: g(), \"b\";\n}";
        assert_eq!(left(Syntax::Rust, rows, "2:6").unwrap(), "cases! { two: g(), \"b\"; }");
        assert_eq!(left(Syntax::Rust, "checks! {\na: f(),\nb: g(),\n}", "2:4"), None);
    }

    #[test]
    fn a_missing_import_takes_only_its_users_along() {
        let text = "use s::{mean, median, mode};\nfn check() { median(); }\n\
            #[test] fn a() { check(); }\n#[test] fn b() { mean().median(); }\n#[test] fn c() { mode(); }";
        let wanted = "use s::{mean, }; #[test] fn b() { mean().median(); }";
        assert_eq!(left(Syntax::Rust, text, "1:15").unwrap(), wanted);
    }

    #[test]
    fn no_test_runs_without_its_fixture_or_with_another_meaning() {
        let text = "import s.Stack;\nimport java.util.*;\nclass T {\n\
            @Nested class A {\n@AfterEach void check() { x(); }\n@Test void a() {} }\n\
            @Test void b() { new Stack(); }\n@BeforeEach void prepare() { y(); }\n}";
        let [without_stack, without_nested] = ["1", "5"].map(|it| left(Syntax::Java, text, it));
        let without_stack = without_stack.unwrap();
        assert!(without_stack.contains("void a") && !without_stack.contains("void b"));
        let without_nested = without_nested.unwrap();
        assert!(without_nested.contains("void b") && !without_nested.contains("void a"));
        assert_eq!(left(Syntax::Java, text, "8"), None);
        let cpp = "class F : public T {\nvoid SetUp() { x(); }\n};\nTEST_F(F, A) {}\nTEST(G, B) {}";
        assert_eq!(left(Syntax::C, cpp, "2").unwrap(), "TEST(G, B) {}");
    }
}
