//! Tells the statements that a program needs from those that only pad it.
//!
//! This goes by names alone, without scopes. A mistake here falls on a program and its copy alike.

use std::collections::{HashMap, HashSet};

use crate::language::scan::identifiers;
use crate::language::statements::{Meaning, Role, Statement, Token};

/// A program of which fewer tokens are left has been misjudged, since it could do nothing.
const MIN_TOKENS: usize = 40;

/// Where a statement stands, and whether it is needed.
#[derive(Clone, Default)]
pub struct Place {
    /// The first statement of the innermost function around it.
    pub function: Option<usize>,
    pub is_live: bool,
    parent: Option<usize>,
    children: Vec<usize>,
}

/// What is taken to be needed, whether or not the program uses it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Kept {
    Nothing,
    Functions,
    Variables,
}

/// The place of each statement of `files`, in their order. The problem's code uses `called`.
pub fn places(files: &[Vec<Statement<'_>>], called: &HashSet<String>) -> Vec<Place> {
    let statements = &Vec::from_iter(files.iter().flatten());
    let nested = nest(files);
    let search = |kept| Search::run(statements, nested.clone(), called, kept);
    let is_plausible = |places: &Vec<Place>| {
        let live = places.iter().zip(statements).filter(|(place, _)| place.is_live);
        live.map(|(_, statement)| statement.tokens.len()).sum::<usize>() >= MIN_TOKENS
    };
    let mut tokens = statements.iter().flat_map(|it| &it.tokens);
    let reflects = tokens.any(Token::is_reflection);
    // Reflection may call any function without naming it.
    let choices = [Kept::Nothing, Kept::Functions].into_iter().skip(reflects.into());
    let pruned = choices.map(search).find(is_plausible);
    pruned.unwrap_or_else(|| search(Kept::Variables))
}

fn nest(files: &[Vec<Statement<'_>>]) -> Vec<Place> {
    let mut places: Vec<Place> = Vec::new();
    for file in files {
        // This has the index and the depth of each statement around the next.
        let mut open: Vec<(usize, usize)> = Vec::new();
        for Statement { depth, meaning, .. } in file {
            while open.pop_if(|(_, outer)| *outer >= *depth).is_some() {}
            let (own, parent) = (places.len(), open.last().map(|it| it.0));
            let outer = parent.and_then(|it| places[it].function);
            let function = matches!(meaning, Meaning::Function(_)).then_some(own).or(outer);
            parent.into_iter().for_each(|it| places[it].children.push(own));
            places.push(Place { function, parent, ..Place::default() });
            open.push((own, *depth));
        }
    }
    places
}

/// Follows the names in live statements to the functions and the assignments that they need.
struct Search<'a> {
    statements: &'a [&'a Statement<'a>],
    places: Vec<Place>,
    called: &'a HashSet<String>,
    kept: Kept,
    used: HashSet<&'a str>,
    /// The statements to look at again once a name is used.
    waiting: HashMap<&'a str, Vec<usize>>,
    queue: Vec<usize>,
}

impl<'a> Search<'a> {
    fn run(
        statements: &'a [&'a Statement<'a>],
        places: Vec<Place>,
        called: &'a HashSet<String>,
        kept: Kept,
    ) -> Vec<Place> {
        let queue = Vec::from_iter((0..places.len()).filter(|&it| places[it].parent.is_none()));
        let (used, waiting) = Default::default();
        let mut search = Self { statements, places, called, kept, used, waiting, queue };
        while let Some(index) = search.queue.pop() {
            search.consider(index);
        }
        search.places
    }

    fn consider(&mut self, index: usize) {
        let meaning = &self.statements[index].meaning;
        let names = match meaning {
            _ if self.places[index].is_live => return,
            Meaning::Nothing => return,
            Meaning::Function(name) if self.kept < Kept::Functions => name.as_slice(),
            Meaning::Sets(names) if self.kept < Kept::Variables => names,
            _ => &[],
        };
        // What it calls runs even if the result is dropped, and may be the whole program.
        if matches!(meaning, Meaning::Sets(_) | Meaning::Control) {
            let calls = self.statements[index].tokens.windows(2).filter(|it| it[1].text == "(");
            calls
                .filter(|it| !names.contains(&it[0].text))
                .for_each(|it| self.use_name(it[0].text));
        }
        let is_used =
            |name: &&str| *name != "_" && (self.used.contains(name) || self.called.contains(*name));
        if !names.is_empty() && !names.iter().any(is_used) {
            let awaited = names.iter().filter(|it| **it != "_");
            return awaited.for_each(|it| self.waiting.entry(it).or_default().push(index));
        }
        self.queue.append(&mut self.places[index].children);
        if !matches!(meaning, Meaning::Control | Meaning::Wrapper) {
            self.mark_live(index);
        }
    }

    fn mark_live(&mut self, index: usize) {
        let mut next = Some(index);
        while let Some(index) = next.filter(|&it| !self.places[it].is_live) {
            self.places[index].is_live = true;
            // A format string may name a variable, as in `"{best}"`.
            let may_name = |it: &&Token<'_>| it.role == Role::Literal && it.text.contains('{');
            let tokens = &self.statements[index].tokens;
            let fields = tokens.iter().filter(may_name).flat_map(|it| identifiers(it.text));
            let names = tokens.iter().filter(|it| it.is_name()).map(|it| it.text);
            names.chain(fields).for_each(|it| self.use_name(it));
            next = self.places[index].parent;
        }
    }

    fn use_name(&mut self, name: &'a str) {
        if self.used.insert(name) {
            self.queue.extend(self.waiting.remove(name).unwrap_or_default());
        }
    }
}
