//! Weighs each run by its rarity in the class, and finds the weight that two programs share.

use std::ops::Range;

use crate::results::Similarity;

/// A program with fewer runs of its own is too short to tell.
const MIN_RUNS: usize = 20;
/// Among fewer programs, even a majority may be copies.
const MIN_MAJORITY: usize = 9;
/// What all programs have is no evidence, once there are this many.
const MIN_UNANIMITY: usize = 4;
/// Of the runs in `n` programs, only this many in `n` are kept, each with the weight of the rest.
/// So a run costs a program at most this many steps on average, however large the class is.
const MAX_SHARERS: usize = 64;
/// The weight of the rarest run. Whole numbers add up alike in any order.
const UNIT: f64 = 1000.0;

/// Two programs by their numbers, the lower first.
#[derive(Clone, Copy)]
pub struct Pair {
    pub a: usize,
    pub b: usize,
    pub similarity: f64,
    shared: u64,
}

impl Pair {
    pub fn is_strong(&self) -> bool {
        self.similarity >= Similarity::STRONG
    }

    /// The more similar comes first, and of two alike, the one that shares more.
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        let by_size = (other.shared, self.a, self.b).cmp(&(self.shared, other.a, other.b));
        other.similarity.total_cmp(&self.similarity).then(by_size)
    }
}

/// Which programs have which run. Programs are known by their numbers.
#[derive(Default)]
pub struct Index {
    /// These are sorted, so those of one run lie together.
    postings: Vec<Posting>,
    shared: Vec<SharedRun>,
    programs: Vec<Program>,
    /// How many of the programs, which come first, are this term's.
    present: usize,
    /// The population of each language.
    populations: Vec<Population>,
    /// That of all the languages together.
    everyone: Population,
}

/// That one program has one run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Posting {
    hash: u64,
    program: u32,
    /// How much the run counts in that program.
    size: u32,
}

/// A sampled run that several programs have.
struct SharedRun {
    weight: u64,
    /// Where in [`Index::postings`] they are.
    holders: Range<usize>,
}

/// How many programs have enough runs.
#[derive(Clone, Copy, Default)]
struct Population {
    all: usize,
    /// Those of this term.
    present: usize,
}

#[derive(Default)]
struct Program {
    language: usize,
    /// Whether it has enough runs, before the common ones are taken out.
    is_long: bool,
    runs: usize,
    weight: u64,
    /// Its places in [`Index::shared`], and how much each counts here.
    shared: Vec<(u32, u32)>,
}

impl Index {
    /// `programs` gives the number of each one's language, its distinct hashes, and how much each
    /// counts in it.
    pub fn new(programs: impl Iterator<Item = (usize, Vec<(u64, u32)>)>, present: usize) -> Self {
        let mut index = Self { present, ..Self::default() };
        for (number, (language, hashes)) in (0..).zip(programs) {
            let is_long = hashes.len() >= MIN_RUNS;
            index.programs.push(Program { language, is_long, ..Program::default() });
            // An empty program says nothing of what the class writes.
            if is_long {
                let posting = |(hash, size)| Posting { hash, program: number, size };
                index.postings.extend(hashes.into_iter().map(posting));
                let languages = index.populations.len().max(language + 1);
                index.populations.resize(languages, Population::default());
                for population in [&mut index.populations[language], &mut index.everyone] {
                    population.all += 1;
                    population.present += usize::from((number as usize) < present);
                }
            }
        }
        index.postings.sort_unstable();
        let mut end = 0;
        for holders in index.postings.chunk_by(|a, b| a.hash == b.hash) {
            end += holders.len();
            let Some(weight) = index.weight(holders) else { continue };
            let is_shared = weight > 0 && holders.len() > 1;
            for &Posting { program: holder, size, .. } in holders {
                let program = &mut index.programs[holder as usize];
                program.runs += 1;
                program.weight += weight * u64::from(size);
                program.shared.extend(is_shared.then_some((index.shared.len() as u32, size)));
            }
            let holders = end - holders.len()..end;
            index.shared.extend(is_shared.then_some(SharedRun { weight, holders }));
        }
        index
    }

    /// The weight of the run that has these postings, unless it is too common to count.
    fn weight(&self, holders: &[Posting]) -> Option<u64> {
        let count = holders.len();
        let present = holders.partition_point(|it| (it.program as usize) < self.present);
        let language = self.programs[holders[count / 2].program as usize].language;
        let Population { all, present: all_present } = self.populations[language];
        let is_majority = |count: usize, of: usize| count * 2 > of && count >= MIN_MAJORITY;
        // A few present programs may well all come from one past program.
        let is_unanimous =
            count == self.everyone.all || (count == present && count == self.everyone.present);
        if is_majority(count, all)
            || is_majority(present, all_present)
            || (is_unanimous && count >= MIN_UNANIMITY)
        {
            return None;
        }
        let all = all.max(count);
        let rarity = |count: usize| ((all + 1).max(3) as f64 / count.max(2) as f64).ln();
        let share = (MAX_SHARERS as f64 / count as f64).min(1.0);
        let is_sampled = holders[0].hash % (count as u64) < MAX_SHARERS as u64;
        Some(if is_sampled { (UNIT * rarity(count) / rarity(2) / share) as u64 } else { 0 })
    }

    /// Whether the run with this hash is rare enough to be evidence.
    pub fn is_rare(&self, hash: u64) -> bool {
        let from = &self.postings[self.postings.partition_point(|it| it.hash < hash)..];
        let holders = &from[..from.partition_point(|it| it.hash == hash)];
        !holders.is_empty() && self.weight(holders).is_some()
    }

    pub fn why_left_out(&self, program: usize) -> Option<&'static str> {
        self.is_too_short(program).then_some(match self.programs[program].is_long {
            true => "too short to tell, since most of the class has nearly all of it too",
            false => "too short to tell, apart from any code that was given",
        })
    }

    /// How many programs there are, of all terms.
    pub fn programs(&self) -> usize {
        self.programs.len()
    }

    /// This term's programs that are long enough to be compared.
    pub fn compared(&self) -> Vec<usize> {
        (0..self.present).filter(|&it| !self.is_too_short(it)).collect()
    }

    fn is_too_short(&self, program: usize) -> bool {
        self.programs[program].runs < MIN_RUNS
    }

    /// The pairs of `a` with each program that shares anything with it.
    pub fn pairs_of(&self, a: usize, are_unrelated: &impl Fn(usize, usize) -> bool) -> Vec<Pair> {
        let mut sums = vec![0; self.programs.len()];
        for &(run, size) in &self.programs[a].shared {
            let SharedRun { weight, holders } = &self.shared[run as usize];
            for &Posting { program: b, size: other_size, .. } in &self.postings[holders.clone()] {
                sums[b as usize] += weight * u64::from(size + other_size);
            }
        }
        let pair = |(b, shared): (usize, u64)| {
            let both = self.programs[a].weight + self.programs[b].weight;
            let similarity =
                (Similarity::STEPS * shared as f64 / both as f64).ceil() / Similarity::STEPS;
            Pair { a: a.min(b), b: a.max(b), similarity, shared }
        };
        let counts = |&(b, shared): &(usize, u64)| {
            shared > 0 && b != a && !self.is_too_short(b) && are_unrelated(a, b)
        };
        sums.into_iter().enumerate().filter(counts).map(pair).collect()
    }
}
