//! Finds the passages that two programs share: the longest first, and no token in two of them.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use super::runs::{RUN, Runs};
use crate::results::{Lines, Passage};

/// A shorter match is a phrase, and would only clutter the page.
const MIN_TOKENS: usize = 12;
const MAX_PASSAGES: usize = 100;
/// A run that is repeated more often, as in a table of numbers, starts a match only at these.
const MAX_REPEATS: usize = 16;

/// Tokens that two programs have alike. In order, the longest comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Match {
    length: Reverse<usize>,
    starts: [usize; 2],
}

/// `is_rare` tells whether a run is evidence. A passage needs one such run, and may go on over others.
pub fn between(a: &Runs, b: &Runs, is_rare: impl Fn(u64) -> bool) -> Vec<Passage> {
    let mut matches = matches(a, b, is_rare);
    matches.sort_unstable();
    let (mut in_a, mut in_b) = (vec![false; a.atoms.len()], vec![false; b.atoms.len()]);
    let mut passages = Vec::new();
    for Match { length: Reverse(length), starts: [i, j] } in matches {
        let is_free = |step: &usize| !in_a[i + step] && !in_b[j + step];
        let skipped = (0..length).find(is_free).unwrap_or(length);
        let length = (skipped..length).take_while(is_free).count();
        let [own, other] = [i, j].map(|start| start + skipped..start + skipped + length);
        if length >= MIN_TOKENS && passages.len() < MAX_PASSAGES {
            in_a[own.clone()].fill(true);
            in_b[other.clone()].fill(true);
            passages.push(Passage { a: lines(a, own), b: lines(b, other) });
        }
    }
    passages.sort_by_key(|it| (it.a.file, it.a.lines[0]));
    passages
}

/// Every longest stretch of runs that agree, if it has a rare one. They may overlap.
fn matches(a: &Runs, b: &Runs, is_rare: impl Fn(u64) -> bool) -> Vec<Match> {
    let mut starts = HashMap::<u64, Vec<usize>>::new();
    for (at, hash) in b.hashes.iter().enumerate() {
        let places = hash.map(|it| starts.entry(it).or_default());
        places.into_iter().filter(|it| it.len() < MAX_REPEATS).for_each(|it| it.push(at));
    }
    // The code outside functions is one stretch, which may go on in another file.
    let agree = |i: usize, j: usize| {
        let is_whole = |it: &Runs, at: usize| it.atoms[at].file == it.atoms[at + RUN - 1].file;
        a.hashes[i].is_some() && a.hashes[i] == b.hashes[j] && is_whole(a, i) && is_whole(b, j)
    };
    let mut matches = Vec::new();
    let mut tried = HashMap::<usize, usize>::new();
    for (i, hash) in a.hashes.iter().enumerate() {
        for &j in hash.and_then(|it| starts.get(&it)).into_iter().flatten() {
            // A match that has begun earlier covers this one.
            let reached = tried.entry(j + a.hashes.len() - i).or_default();
            if i < *reached || matches.len() > a.hashes.len() {
                continue;
            }
            let runs = (0..).take_while(|step| agree(i + step, j + step)).count();
            *reached = i + runs;
            let mut hashes = a.hashes[i..i + runs].iter().flatten();
            if runs + RUN > MIN_TOKENS && hashes.any(|it| is_rare(*it)) {
                matches.push(Match { length: Reverse(runs + RUN - 1), starts: [i, j] });
            }
        }
    }
    matches
}

fn lines(runs: &Runs, tokens: Range<usize>) -> Lines {
    let file = runs.atoms[tokens.start].file;
    let mut lines = Vec::from_iter(runs.atoms[tokens].iter().map(|atom| atom.line));
    lines.dedup();
    Lines { file, lines }
}
