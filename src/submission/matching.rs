//! Which program answers which problem, decided as a person would, and never by a silent guess.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::cargo::{self, Binary};
use super::endings::{DATA, EXECUTABLES, FOREIGN, SEALED};
use super::names::{Claim, Fit, Ids, ending, is_aside, is_generic, is_revision, may_answer, stem};
use super::pool::{Pool, folder_of, is_executable};
use super::{Kind, Program, SourceFile, uses};
use crate::disk;
use crate::language::Languages;
use crate::text;

/// More rivals than this are not read: a person has to choose anyway.
const MOST_RIVALS: usize = 50;

#[derive(Debug, Clone, PartialEq)]
pub enum Match {
    Found(Program),
    Missing,
    /// A person must decide, for this reason.
    Review(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Matches {
    /// One for each problem.
    pub programs: Vec<Match>,
    /// The names of the files that are in no program, and are not named for one of the `others`.
    pub unmatched: Vec<PathBuf>,
}

/// Finds the program for each of `problems`. `others` are the course's further problems, whose
/// programs must not be taken for the only one; it may repeat `problems`.
pub fn match_programs(
    files: &[SourceFile],
    problems: &[&str],
    others: &[&str],
    languages: &Languages,
) -> Matches {
    let others = others.iter().filter(|id| !problems.contains(id));
    let ids = Ids::new(problems.iter().chain(others).copied());
    let pool = Pool::of(files, languages);
    let binaries = cargo::binaries(&pool, files);
    let entries = files.iter().map(|file| Entry::new(&file.name, &ids, &binaries)).collect();
    let matcher = Matcher { pool, files, binaries: &binaries, entries };
    let mut used = BTreeSet::new();
    let find = |(index, id)| matcher.find(index, id, problems.len() == 1, &mut used);
    let mut programs: Vec<_> = problems.iter().copied().enumerate().map(find).collect();
    for (program, id) in programs.iter_mut().zip(problems).filter(|(it, _)| **it == Match::Missing)
    {
        *program = matcher.left_over(id, &used).unwrap_or(Match::Missing);
    }
    let is_for_another = |entry: &Entry| {
        entry.claim.as_ref().is_some_and(|c| c.problems.iter().all(|&i| i >= problems.len()))
    };
    let left = matcher.entries.iter().filter(|e| !used.contains(e.name) && !is_for_another(e));
    Matches { programs, unmatched: left.map(|entry| entry.name.to_owned()).collect() }
}

struct Entry<'a> {
    name: &'a Path,
    claim: Option<Claim>,
    binary: Option<&'a Binary>,
}

impl<'a> Entry<'a> {
    fn new(name: &'a Path, ids: &Ids, binaries: &'a [Binary]) -> Self {
        let binary = binaries.iter().find(|binary| binary.main == name);
        let by_binary = binary.and_then(|binary| ids.claim(&binary.name, Path::new("")));
        let claims = [by_binary, ids.claim_file(name)].into_iter().flatten();
        Self { name, claim: claims.max_by_key(|claim| claim.rank), binary }
    }

    fn is_for(&self, problem: usize) -> bool {
        self.claim.as_ref().is_some_and(|claim| claim.problems.contains(&problem))
    }

    fn rank(&self) -> (bool, (Fit, bool)) {
        let unnamed = || (Fit::None, is_generic(&stem(self.name)));
        let rank = self.claim.as_ref().map_or_else(unnamed, |claim| claim.rank);
        (!is_aside(self.name), rank)
    }
}

/// A program, and the names of its files.
struct Candidate<'a> {
    entry: &'a Entry<'a>,
    kind: Kind,
    used: BTreeSet<PathBuf>,
    rival_parts: Option<[PathBuf; 2]>,
}

struct Matcher<'a> {
    pool: Pool<'a>,
    files: &'a [SourceFile],
    binaries: &'a [Binary],
    entries: Vec<Entry<'a>>,
}

impl Matcher<'_> {
    fn find(&self, problem: usize, id: &str, alone: bool, used: &mut BTreeSet<PathBuf>) -> Match {
        let named: Vec<_> = self.entries.iter().filter(|entry| entry.is_for(problem)).collect();
        let unnamed: Vec<_> = self.entries.iter().filter(|entry| entry.claim.is_none()).collect();
        let spare = if alone { &unnamed[..] } else { &[] };
        let mut choose = |candidates| self.choose(candidates, id, used);
        choose(self.named_sources(&named, problem))
            .or_else(|| self.unreadable(&named, |entry| self.looks_like_source(entry)))
            .or_else(|| choose(self.spare_sources(spare)))
            .or_else(|| choose(self.executables(&named)))
            .or_else(|| self.unreadable(&named, |entry| self.looks_like_work(entry)))
            .or_else(|| choose(self.executables(spare)))
            .or_else(|| self.unreadable(&unnamed, |e| SEALED.contains(&ending(e.name).as_str())))
            .or_else(|| self.unreadable(spare, |entry| self.looks_like_source(entry)))
            .or_else(|| self.nothing_named(id))
            .unwrap_or(Match::Missing)
    }

    /// The programs that start among `entries`: a helper of one of them is none.
    fn sources<'e>(&self, entries: &[&'e Entry<'e>]) -> Vec<Candidate<'e>> {
        let mut entries = entries.to_vec();
        entries.retain(|entry| self.pool.languages.of(entry.name).is_some());
        // Among the many files of a library, the one with an entry point must not be overlooked.
        let starts = |entry: &Entry| self.pool.has_entry(entry.name);
        let is_crowded = (MOST_RIVALS..20 * MOST_RIVALS).contains(&entries.len());
        entries.sort_by_cached_key(|entry| Reverse((entry.rank(), is_crowded && starts(entry))));
        let mut all: Vec<_> =
            entries.iter().take(MOST_RIVALS).filter_map(|e| self.open(e)).collect();
        let is_helper = |one: &Candidate| {
            let uses_it = |user: &Candidate| {
                let mutual =
                    one.used.contains(user.entry.name) && !self.pool.has_entry(user.entry.name);
                user.used.contains(one.entry.name) && !mutual && !is_aside(user.entry.name)
            };
            !self.pool.has_entry(one.entry.name) && all.iter().any(uses_it)
        };
        let mut helpers = all.iter().map(is_helper).collect::<Vec<_>>().into_iter();
        all.retain(|_| helpers.next() == Some(false));
        all
    }

    fn open<'e>(&self, entry: &'e Entry<'e>) -> Option<Candidate<'e>> {
        if let Some(binary) = entry.binary {
            let (kind, used) = cargo::project(&self.pool, self.files, binary, self.binaries);
            return Some(Candidate { entry, kind, used, rival_parts: None });
        }
        let (kind, used) =
            uses::sources(&self.pool, entry.name, self.pool.languages.of(entry.name)?);
        Some(Candidate { entry, kind, used: used.names, rival_parts: used.rivals })
    }

    /// `maze.c` may be only a part of the program that starts in `main.c`.
    fn named_sources<'e>(&'e self, named: &[&'e Entry<'e>], problem: usize) -> Vec<Candidate<'e>> {
        let mut found = self.sources(named);
        // Not `queue.c` for `ticket-queue`, where it serves another program.
        found.retain(|one| one.entry.rank().1.0 > Fit::Near || !self.serves_another(one.entry));
        for part in found.iter_mut().filter(|one| !self.pool.has_entry(one.entry.name)) {
            let is_foreign = |whole: &Candidate| {
                let mut parts = self.entries.iter().filter(|e| whole.used.contains(e.name));
                parts.any(|e| e.rank().1.0 == Fit::Same && !e.is_for(problem))
            };
            let mut users = self.users(part.entry);
            users.retain(|whole| whole.entry.claim.is_none() && !is_foreign(whole));
            if let (Some(whole), true) = (users.pop(), users.is_empty()) {
                *part = whole;
            }
        }
        found
    }

    fn serves_another(&self, entry: &Entry) -> bool {
        !self.pool.has_entry(entry.name)
            && self.users(entry).iter().any(|u| u.entry.claim.is_some())
    }

    /// The programs in the folder of `part` that use it.
    fn users(&self, part: &Entry) -> Vec<Candidate<'_>> {
        let beside = self.entries.iter().filter(|entry| {
            folder_of(entry.name) == folder_of(part.name)
                && entry.name != part.name
                && !is_aside(entry.name)
                && (entry.rank().1.1 || self.pool.has_entry(entry.name))
        });
        let programs = beside.take(MOST_RIVALS).filter_map(|entry| self.open(entry));
        programs.filter(|whole| whole.used.contains(part.name)).collect()
    }

    /// The programs named for no problem, where there is but one problem to answer.
    fn spare_sources<'e>(&self, spare: &[&'e Entry<'e>]) -> Vec<Candidate<'e>> {
        let named: Vec<_> = self.entries.iter().filter(|entry| entry.claim.is_some()).collect();
        let mut found = self.sources(spare);
        if found.iter().any(|one| !self.pool.has_entry(one.entry.name)) {
            let others = self.sources(&named);
            found.retain(|one| others.iter().all(|other| !other.used.contains(one.entry.name)));
        }
        found
    }

    fn executables<'e>(&self, entries: &[&'e Entry<'e>]) -> Vec<Candidate<'e>> {
        let may_run = |entry: &&&Entry| EXECUTABLES.contains(&ending(entry.name).as_str());
        let open = |entry: &&'e Entry<'e>| {
            let (path, used) = (self.pool.path(entry.name), [entry.name.to_owned()].into());
            let kind = is_executable(&path).then_some(Kind::Executable(path))?;
            Some(Candidate { entry, kind, used, rival_parts: None })
        };
        entries.iter().filter(may_run).take(MOST_RIVALS).filter_map(open).collect()
    }

    fn choose(
        &self,
        mut rivals: Vec<Candidate>,
        id: &str,
        used: &mut BTreeSet<PathBuf>,
    ) -> Option<Match> {
        // A handout's starter file, left as it came, is no rival to work in another language.
        if rivals.len() > 1 && !rivals.iter().all(|rival| self.is_starter(rival.entry.name)) {
            rivals.retain(|rival| !self.is_starter(rival.entry.name));
        }
        let best = rivals.iter().map(|rival| rival.entry.rank()).max()?;
        let may_replace = |entry: &Entry| {
            entry.rank() == (true, (Fit::Within, true)) && is_revision(entry.name, id)
        };
        rivals.retain(|rival| rival.entry.rank() == best || may_replace(rival.entry));
        rivals.sort_by_key(|rival| Reverse(rival.entry.rank()));
        // A source that cannot start is no rival to one of its language that can.
        let whole: Vec<_> = rivals
            .iter()
            .map(|one| one.entry.name)
            .filter(|name| self.pool.has_entry(name))
            .collect();
        rivals.retain(|Candidate { entry, .. }| {
            let is_script = ending(entry.name) == "py";
            is_script
                || whole.contains(&entry.name)
                || whole.iter().all(|name| ending(name) != ending(entry.name))
        });
        let first = &rivals[0];
        let content = |one: &Candidate| -> Vec<_> {
            let digest = |name| disk::digest(&self.pool.path(name)).ok();
            one.used.iter().map(|name| (ending(name), digest(name))).collect()
        };
        let is_copy =
            |rival: &Candidate| rival.entry.binary.is_none() && content(rival) == content(first);
        if !rivals[1..].iter().all(is_copy) {
            used.extend(rivals.iter().flat_map(|rival| rival.used.iter().cloned()));
            let names = text::list(rivals.iter().map(|rival| rival.entry.name.display()));
            return Some(Match::Review(format!(
                "several programs could be the one for {id}: {names}"
            )));
        }
        used.extend(first.used.iter().cloned());
        if let Some([one, other]) = &first.rival_parts {
            let [main, one, other] = [first.entry.name, one, other].map(Path::display);
            return Some(Match::Review(format!("{main} needs either {one} or {other}")));
        }
        let label = text::path(&self.pool.path(first.entry.name));
        Some(Match::Found(Program { label, kind: first.kind.clone() }))
    }

    fn is_starter(&self, name: &Path) -> bool {
        let starter = self.pool.languages.of(name).and_then(|it| it.starter.as_deref());
        starter.is_some_and(|starter| starter.lines().eq(self.pool.text(name).lines()))
    }

    fn unreadable(&self, entries: &[&Entry], is_work: impl Fn(&Entry) -> bool) -> Option<Match> {
        let name = entries.iter().take(MOST_RIVALS).find(|entry| is_work(entry))?.name;
        let why = match ending(name).as_str() {
            ending if SEALED.contains(&ending) => "it has to be unpacked first".into(),
            "" => "its name has no ending that tells the language".into(),
            ending => format!("no language here has the ending .{ending}"),
        };
        Some(Match::Review(format!("{} may be the program, but {why}", name.display())))
    }

    /// `maze.c.txt`, `maze.rb`, or source saved as `maze.txt`.
    fn looks_like_source(&self, entry: &Entry) -> bool {
        let (languages, ending) = (self.pool.languages, ending(entry.name));
        let shows_entry = || languages.iter().any(|l| l.has_entry(&self.pool.text(entry.name)));
        let is_text =
            ending == "txt" || (ending.is_empty() && !is_executable(&self.pool.path(entry.name)));
        languages.of(entry.name).is_none()
            && (FOREIGN.contains(&ending.as_str())
                || (is_text
                    && (languages.of(Path::new(&stem(entry.name))).is_some() || shows_entry())))
    }

    fn looks_like_work(&self, entry: &Entry) -> bool {
        entry.rank().1 >= (Fit::Within, true)
            && self.pool.languages.of(entry.name).is_none()
            && !DATA.contains(&ending(entry.name).as_str())
    }

    /// A `q2.c` that is part of no other program may be the one that seems to be missing.
    fn left_over(&self, id: &str, used: &BTreeSet<PathBuf>) -> Option<Match> {
        let unnamed = self.entries.iter().filter(|entry| entry.claim.is_none());
        let name = unnamed.map(|entry| entry.name).find(|name| {
            self.pool.languages.of(name).is_some()
                && !used.contains(*name)
                && !is_aside(name)
                && may_answer(name, id)
        })?;
        let name = name.display();
        Some(Match::Review(format!("{name} is named for no problem, but may be the one for {id}")))
    }

    /// Someone who called the programs `q1.c` and `q2.c` has not handed in nothing.
    fn nothing_named(&self, id: &str) -> Option<Match> {
        let is_source = |entry: &&Entry| self.pool.languages.of(entry.name).is_some();
        let sources: Vec<_> = self.entries.iter().filter(is_source).collect();
        let names = text::list(sources.iter().map(|entry| entry.name.display()));
        (!sources.is_empty() && sources.iter().all(|entry| entry.claim.is_none())).then(|| {
            Match::Review(format!(
                "no program is named for a problem; the one for {id} may be among {names}"
            ))
        })
    }
}
