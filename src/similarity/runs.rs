//! Makes a program into overlapping runs of tokens, which no renaming or layout changes.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::live;
use super::work::Work;
use crate::language::scan::identifiers;
use crate::language::statements::{Meaning, Role, Statement, Token, statements};
use crate::results::SourceText;

/// How many tokens a run has. Shorter ones match by chance, and longer ones are easy to break.
pub const RUN: usize = 7;
/// A function of fewer tokens counts for less, since small helpers come from everywhere.
const FULL_SIZE: usize = 150;
/// Tokens were given if this many in a row are in given code, letter for letter.
const GIVEN_EXACTLY: usize = 5;
/// They were given too if this many in a row are, under other names.
const GIVEN_RENAMED: usize = 16;

/// A token, reduced to what a comparison needs.
#[derive(Clone, Copy)]
pub struct Atom {
    /// This is the same for all names, for all types and for all strings.
    shape: u64,
    text: u64,
    is_name: bool,
    is_given: bool,
    statement: usize,
    /// The index of its source.
    pub file: usize,
    pub line: u32,
}

/// The code that students were given.
#[derive(Default)]
pub struct Given {
    exact: HashSet<u64>,
    /// These are of two lengths, [`RUN`] and [`GIVEN_RENAMED`].
    shapes: HashSet<u64>,
    /// The words of the code that calls a student's.
    called: HashSet<String>,
}

impl Given {
    pub fn add(&mut self, language: Option<&str>, source: &SourceText) {
        let atoms = atoms(&[statements(language, &source.name, true, &source.text)], &[]);
        self.exact.extend(atoms.windows(GIVEN_EXACTLY).map(exact_hash));
        self.shapes.extend(atoms.windows(RUN).chain(atoms.windows(GIVEN_RENAMED)).map(shape_hash));
    }

    /// Notes the names that a driver, a test or a call may use.
    pub fn add_caller(&mut self, code: &str) {
        self.called.extend(identifiers(code).map(String::from));
    }

    fn mark(&self, atoms: &mut [Atom]) {
        let mut mark = |length: usize, known: &HashSet<u64>, hash: fn(&[Atom]) -> u64| {
            for end in length..=atoms.len() {
                let window = &mut atoms[end - length..end];
                if !known.is_empty() && known.contains(&hash(window)) {
                    window.iter_mut().for_each(|atom| atom.is_given = true);
                }
            }
        };
        mark(GIVEN_EXACTLY, &self.exact, exact_hash);
        mark(GIVEN_RENAMED, &self.shapes, shape_hash);
    }
}

/// The needed tokens of a program, function by function, and the run that starts at each.
pub struct Runs {
    pub atoms: Vec<Atom>,
    /// No run reaches over the end of a function, so their order does not matter. One that was
    /// mostly given is absent too, which covers a light edit.
    pub hashes: Vec<Option<u64>>,
    /// The size of each one's function, up to [`FULL_SIZE`].
    sizes: Vec<u32>,
}

impl Runs {
    pub fn of(work: &Work, given: &Given) -> Self {
        let language = work.language.as_deref();
        let files = work.sources.iter().enumerate();
        let files = files.map(|(at, it)| statements(language, &it.name, at == 0, &it.text));
        let files = Vec::from_iter(files);
        let modules = work.sources.iter().skip(1).flat_map(|it| Path::new(&it.name).file_stem());
        let mut atoms = atoms(&files, &Vec::from_iter(modules.flat_map(|it| it.to_str())));
        given.mark(&mut atoms);
        let places = live::places(&files, &given.called);
        let mut functions = BTreeMap::<_, Vec<_>>::new();
        for atom in atoms.into_iter().filter(|it| places[it.statement].is_live) {
            functions.entry(places[atom.statement].function).or_default().push(atom);
        }
        let hash = |run: &[Atom]| {
            let is_own = run.iter().filter(|it| it.is_given).count() * 2 <= RUN;
            Some(shape_hash(run)).filter(|it| is_own && !given.shapes.contains(it))
        };
        let mut runs = Self { atoms: Vec::new(), hashes: Vec::new(), sizes: Vec::new() };
        for atoms in functions.into_values() {
            runs.hashes.extend(atoms.windows(RUN).map(hash));
            runs.sizes.extend(atoms.iter().map(|_| atoms.len().min(FULL_SIZE) as u32));
            runs.atoms.extend(atoms);
            runs.hashes.resize(runs.atoms.len(), None);
        }
        runs
    }

    /// Each hash once, with the size of the largest function that has it.
    pub fn distinct(self) -> Vec<(u64, u32)> {
        let runs = self.hashes.into_iter().zip(self.sizes);
        let mut runs = Vec::from_iter(runs.filter_map(|(hash, size)| Some((hash?, size))));
        runs.sort_unstable_by(|a, b| b.cmp(a));
        runs.dedup_by_key(|it| it.0);
        runs
    }
}

/// `modules` are the names that splitting a program puts before what it has moved.
fn atoms(files: &[Vec<Statement<'_>>], modules: &[&str]) -> Vec<Atom> {
    let all = files.iter().enumerate().flat_map(|(file, all)| all.iter().map(move |it| (file, it)));
    let mut atoms = Vec::new();
    for (statement, (file, Statement { tokens, meaning, .. })) in all.enumerate() {
        let tokens =
            if *meaning == Meaning::Wrapper { Vec::new() } else { with_plain_increment(tokens) };
        let mut rest = &tokens[..];
        while let [token, after @ ..] = rest {
            let is_qualifier =
                || matches!(token.text, "std" | "this") || modules.contains(&token.text);
            rest = match after {
                [dot, after @ ..] if dot.text == "." && is_qualifier() => after,
                [a, b, after @ ..] if a.text == ":" && b.text == ":" && is_qualifier() => after,
                _ if token.role == Role::Modifier || matches!(token.text, "(" | ")") => after,
                // `long long` is one type, and a string over several lines is one string.
                [next, ..] if next.role == token.role && is_general(token) && !token.is_name() => {
                    after
                }
                _ => {
                    atoms.push(Atom::of(token, statement, file));
                    after
                }
            };
        }
    }
    atoms
}

/// `tokens` with `i++` for `++i`, `i += 1` and `i = i + 1`, where those end a statement or a header.
fn with_plain_increment<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let end = tokens.len() - usize::from(tokens.last().is_some_and(|it| it.text == ")"));
    let start = tokens.iter().rposition(|it| it.text == ";").map_or(0, |it| it + 1).min(end);
    let words = Vec::from_iter(tokens[start..end].iter().take(6).map(|it| it.text));
    // These pick the variable, and then its sign twice.
    let order = match words[..] {
        [a @ ("+" | "-"), b, _] if a == b => [2, 0, 0],
        [_, "+" | "-", "=", "1"] => [0, 1, 1],
        [a, "=", b, "+" | "-", "1"] if a == b => [0, 3, 3],
        _ => return tokens.to_vec(),
    };
    [&tokens[..start], &order.map(|it| tokens[start + it])].concat()
}

/// Whether any other token of its role could stand in its place in a copy.
fn is_general(token: &Token<'_>) -> bool {
    matches!(token.role, Role::Name | Role::Type | Role::Literal)
}

impl Atom {
    fn of(token: &Token<'_>, statement: usize, file: usize) -> Self {
        let word = if token.text == "while" { "for" } else { token.text };
        let text = hash(word.bytes().map(u64::from));
        let shape = if is_general(token) { !(token.role as u64) } else { text };
        let (is_name, line) = (token.is_name(), token.line);
        Self { shape, text, is_name, is_given: false, statement, file, line }
    }
}

fn exact_hash(run: &[Atom]) -> u64 {
    hash(run.iter().map(|atom| atom.text))
}

/// A name counts as the place where the run first has it, so `a + a` and `a + b` differ.
fn shape_hash(run: &[Atom]) -> u64 {
    let first = |atom: &Atom| run.iter().take_while(|it| it.text != atom.text).count() as u64;
    hash(run.iter().map(|atom| if atom.is_name { first(atom) } else { atom.shape }))
}

/// This is fixed, unlike the library's, so that every machine and release samples the same runs.
fn hash(values: impl Iterator<Item = u64>) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    values.fold(ODD, |hash, value| (hash ^ value).wrapping_mul(ODD).rotate_left(31))
}
