//! Chooses the pairs to list, and the clusters that they make.

use std::collections::BTreeMap;

use super::index::{Index, Pair};
use crate::parallel;

const USUAL_PAIRS: usize = 30;
const MAX_USUAL_PAIRS: usize = 300;
/// Two programs are a pair, and no cluster.
const MIN_CLUSTER: usize = 3;
/// This many programs are worked on at once, which bounds the memory for their results.
pub const BATCH: usize = 256;

/// Which pairs of a problem to list.
#[derive(Clone, Copy)]
pub enum Top {
    /// The best few, and each program's closest match if that is strong. One large cluster then
    /// hides no other pair.
    Usual,
    Best(usize),
}

pub struct Ranking {
    pub pairs: Vec<Pair>,
    /// For each present program that was compared, its similarity to its closest match.
    pub closest: Vec<f64>,
    /// The sets that strong pairs connect, the largest first.
    pub clusters: Vec<Vec<usize>>,
}

impl Ranking {
    /// Only programs that `are_unrelated` make a pair.
    pub fn of(
        index: &Index,
        top: Top,
        are_unrelated: &(impl Fn(usize, usize) -> bool + Sync),
    ) -> Self {
        let (wanted, most) = match top {
            Top::Usual => (USUAL_PAIRS, MAX_USUAL_PAIRS),
            Top::Best(wanted) => (wanted, wanted),
        };
        let look = |&a: &usize| {
            let mut pairs = index.pairs_of(a, are_unrelated);
            let best = pairs.iter().copied().min_by(Pair::order);
            pairs.retain(|it| it.a == a);
            let strong = Vec::from_iter(pairs.iter().filter(|it| it.is_strong()).map(|it| it.b));
            keep_best(&mut pairs, wanted);
            (a, best, strong, pairs)
        };
        let compared = index.compared();
        let (mut pairs, mut closest, mut matches) = (Vec::new(), Vec::new(), Vec::new());
        let mut clusters = Clusters(Vec::from_iter(0..index.programs()));
        for (a, best, strong, own) in parallel::stream(&compared, BATCH, look) {
            closest.push(best.map_or(0.0, |it| it.similarity));
            matches.extend(best.filter(|it| it.is_strong() && most > wanted));
            strong.into_iter().for_each(|b| clusters.join(a, b));
            pairs.extend(own);
            if pairs.len() / 2 > wanted {
                keep_best(&mut pairs, wanted);
            }
        }
        keep_best(&mut pairs, wanted);
        pairs.extend(matches);
        pairs.sort_by(Pair::order);
        pairs.dedup_by_key(|it| (it.a, it.b));
        pairs.truncate(most);
        Self { pairs, closest, clusters: clusters.finish() }
    }
}

fn keep_best(pairs: &mut Vec<Pair>, count: usize) {
    if pairs.len() > count {
        pairs.select_nth_unstable_by(count, Pair::order);
        pairs.truncate(count);
        pairs.shrink_to_fit();
    }
}

/// Disjoint sets, in which each program leads towards the first of its set.
struct Clusters(Vec<usize>);

impl Clusters {
    fn first(&mut self, mut program: usize) -> usize {
        while self.0[program] != program {
            self.0[program] = self.0[self.0[program]];
            program = self.0[program];
        }
        program
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.first(a), self.first(b));
        self.0[a.max(b)] = a.min(b);
    }

    fn finish(mut self) -> Vec<Vec<usize>> {
        let mut sets = BTreeMap::<_, Vec<_>>::new();
        for program in 0..self.0.len() {
            sets.entry(self.first(program)).or_default().push(program);
        }
        let mut sets = Vec::from_iter(sets.into_values().filter(|set| set.len() >= MIN_CLUSTER));
        sets.sort_by_key(|set| std::cmp::Reverse(set.len()));
        sets
    }
}
