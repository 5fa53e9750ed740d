//! Finds programs that share more than the class does. docs/similar.md states the rules.
//!
//! 1. `live` drops the statements that a program does not need.
//! 2. `runs` makes the rest into overlapping runs of tokens, without those that were given.
//! 3. `index` weighs each run by its rarity, and scores the pairs.
//! 4. `ranking` chooses the pairs to list.
//! 5. `passages` finds the lines that a pair shares.

mod index;
mod live;
mod passages;
mod ranking;
mod runs;
mod work;

use std::collections::{BTreeSet, HashMap};

use crate::parallel;
use crate::results::{ComparedProgram, LeftOut, SimilarPair, Similarity, Spread};
use index::{Index, Pair};
pub use ranking::Top;
use ranking::{BATCH, Ranking};
pub use runs::Given;
use runs::Runs;
pub use work::Work;

/// How the programs of one problem are compared.
pub struct Comparison<'a> {
    pub problem: &'a str,
    pub given: Given,
    /// Whether earlier terms were asked for, though they may hold no program.
    pub has_past: bool,
    pub top: Top,
    /// Whether to keep the passages and the sources, for a page.
    pub keeps_evidence: bool,
}

impl Comparison<'_> {
    /// Adds the findings on `works`, in which past ones come last, to `all`.
    pub fn add_to(&self, all: &mut Similarity, works: &[Work]) {
        let hashes = parallel::stream(works, BATCH, |work| Runs::of(work, &self.given).distinct());
        let present = works.partition_point(|work| !work.is_past);
        let mut languages = Vec::from_iter(works.iter().map(|work| &work.language));
        languages.sort();
        languages.dedup();
        let language = |work: &Work| languages.partition_point(|it| **it < work.language);
        let index = Index::new(works.iter().map(language).zip(hashes), present);
        for (work, reason) in (0..present).filter_map(|it| Some((it, index.why_left_out(it)?))) {
            let left_out = |student: &String| LeftOut {
                problem: self.problem.into(),
                student: student.clone(),
                reason: reason.into(),
            };
            all.left_out.extend(works[work].students.iter().map(left_out));
        }
        let are_unrelated =
            |a: usize, b: usize| works[a].owners.iter().all(|it| !works[b].owners.contains(it));
        let Ranking { pairs, closest, clusters } = Ranking::of(&index, self.top, &are_unrelated);
        let clusters = clusters.into_iter().map(|it| it.iter().map(|&it| works[it].id()).collect());
        let past = self.has_past.then(|| works.len() - present);
        all.problems.push(Spread { past, ..Spread::of(self.problem, closest, clusters.collect()) });
        self.add_pairs(all, works, &index, &pairs);
    }

    /// Adds `pairs` to `all`, with their passages and their sources if those are kept.
    fn add_pairs(&self, all: &mut Similarity, works: &[Work], index: &Index, pairs: &[Pair]) {
        let shown = pairs.iter().filter(|_| self.keeps_evidence).flat_map(|it| [it.a, it.b]);
        let shown = Vec::from_iter(BTreeSet::from_iter(shown));
        let lexed =
            parallel::stream(&shown, BATCH, |&work| (work, Runs::of(&works[work], &self.given)));
        let lexed = HashMap::<_, _>::from_iter(lexed);
        let describe = |&Pair { a, b, similarity, .. }: &Pair| {
            let find = |(a, b)| passages::between(a, b, |hash| index.is_rare(hash));
            let passages = lexed.get(&a).zip(lexed.get(&b)).map(find).unwrap_or_default();
            let (a, b) = (works[a].id(), works[b].id());
            SimilarPair { problem: self.problem.into(), a, b, similarity, passages }
        };
        all.pairs.extend(parallel::stream(pairs, BATCH * BATCH, describe));
        all.programs.extend(shown.into_iter().map(|work| ComparedProgram {
            problem: self.problem.into(),
            students: works[work].students.clone(),
            language: works[work].language.clone(),
            sources: works[work].sources.clone(),
        }));
    }
}
