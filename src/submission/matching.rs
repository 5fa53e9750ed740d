//! Which program is the first choice for each problem, by its name, and what else could be.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::candidate::{Candidate, Way};
use super::cargo::{self, Binary};
use super::dependencies::Dependency;
use super::file_type::{EXECUTABLES, is_executable};
use super::flattened::with_crate_folders;
use super::imports::Imports;
use super::names::{ProblemIds, extension, folder_of};
use super::program::{Program, ProgramKind, SourceFile};
use super::rules::{NamedFile, Rule};
use super::source_tree::{Names, SourceTree};
use super::start::Start;
use super::unbuildable::{self, Untried};
use crate::language::Languages;
use crate::{archive, disk, text};

/// How many programs are tried besides those that names chose, and how many may be named alike.
const MAX_CANDIDATES: usize = 24;
/// Only this many sources of one submission are read.
const MAX_SOURCES: usize = 1000;

/// What the names in a submission give for one problem.
#[derive(Debug, Clone, PartialEq)]
pub enum Match {
    Found(Program),
    Missing,
    /// A person must decide, for this reason.
    Review(String),
}

/// All that may be tried for one problem, if its first choice loses points or there is none.
#[derive(Debug, Clone, Default)]
pub struct Alternatives {
    /// The rule by which names chose.
    pub rule: Option<Rule>,
    /// The first choice, and then any programs that the rule fits as well.
    pub named: Vec<Candidate>,
    /// Whether those are tests, old copies or starter code, which any working program goes before.
    pub is_last_resort: bool,
    /// The programs that no problem uses.
    pub unused: Arc<[Candidate]>,
    /// The programs that names chose for any of the course's problems, each with that problem's id.
    pub chosen: Arc<[(String, Candidate)]>,
    /// Where the problem says which files it wants, the programs that would be found if it did not.
    /// They tell what the class was handed out, and are tried only in the place of a handout.
    pub guessed: Arc<[Candidate]>,
    /// What only a person may take for the program: text files, and earlier uploads.
    pub doubtful: Vec<Candidate>,
    pub untried: Vec<Untried>,
    /// Which of the files that the problem wants are absent.
    pub why_missing: Option<String>,
    /// The code that was handed in beside the files that the problem wants.
    pub left_out: Vec<PathBuf>,
    /// The libraries that the submission's build files declare.
    pub dependencies: Arc<[Dependency]>,
}

/// What a submission holds for all the problems.
pub struct Matches {
    /// There is one match for each problem, in their order.
    pub programs: Vec<Match>,
    /// These are in the same order.
    pub alternatives: Vec<Alternatives>,
    /// The names of the files that are in no first choice, and are not named for one of the `others`.
    pub unmatched: Vec<PathBuf>,
}

impl Matches {
    /// Puts what `find` makes of the guess for the problem at `index` in its place.
    pub fn replace(
        &mut self,
        index: usize,
        find: impl FnOnce((Match, Alternatives)) -> (Match, Alternatives),
    ) {
        let guessed = (self.programs[index].clone(), std::mem::take(&mut self.alternatives[index]));
        (self.programs[index], self.alternatives[index]) = find(guessed);
    }
}

/// Finds the programs for each of `problems`. `others` are the course's further problems, whose
/// programs are no first choice; it may repeat `problems`.
pub fn match_programs(
    files: &[SourceFile],
    problems: &[&str],
    others: &[&str],
    languages: &Languages,
) -> Matches {
    let files = &*with_crate_folders(files, true);
    let others = others.iter().filter(|id| !problems.contains(id));
    let all: Vec<_> = problems.iter().chain(others).copied().collect();
    let (ids, tree) = (ProblemIds::new(all.iter().copied()), SourceTree::of(files, languages));
    let binaries = cargo::binaries(&tree);
    let read = |file: &SourceFile| NamedFile::new(&file.name, &ids, &binaries);
    let files: Vec<_> = files.iter().map(read).collect();
    let finder = Finder::new(&tree, &files, &binaries);

    // The programs of the course's other problems are chosen first, so that none is taken for the
    // only program.
    let mut choices: Vec<_> = (0..all.len()).map(|index| finder.choose(index, None)).collect();
    if problems.len() == 1 {
        choices[0] = finder.choose(0, Some(&used_by(&choices[1..])));
    }
    let taken = used_by(&choices);
    let chosen = choices.iter().flatten().flat_map(|(_, sources)| sources);
    let (unused, left) = finder.unused(&Vec::from_iter(chosen.map(|it| &it.file.name)), &taken);
    let by_problem = all.iter().zip(&choices).filter(|_| all.len() > 1);
    let for_others = by_problem.flat_map(|(id, choice)| {
        let sources = choice.iter().flat_map(|(_, sources)| sources);
        sources.map(|source| (id.to_string(), source.start.for_other_problems(&taken)))
    });
    let for_others: Arc<[_]> = for_others.take(MAX_CANDIDATES).collect();
    let mut matches = Matches { programs: vec![], alternatives: vec![], unmatched: vec![] };
    let (mut judged, dependencies) = (HashSet::new(), Arc::from(Dependency::all(&tree)));
    for (index, (id, choice)) in problems.iter().zip(&choices).enumerate() {
        let mut rule = choice.as_ref().map(|(rule, _)| *rule);
        let chosen = choice.iter().flat_map(|(_, sources)| sources);
        let mut named: Vec<_> = chosen.map(|source| source.start.choice(id, &taken)).collect();
        let is_last_resort = choice.iter().flat_map(|it| &it.1).any(|it| it.file.is_auxiliary);
        let is_only = problems.len() == 1;
        let unbuildable =
            unbuildable::Search { tree: &tree, files: &files, problem: index, is_only };
        let mut review = named.is_empty().then(|| unbuildable.source()).flatten();
        if named.is_empty() && review.is_none() {
            named = finder.executables(index, is_only);
            rule = named.first().map(|_| Rule::Executable);
            review = named.is_empty().then(|| unbuildable.anything()).flatten();
        }
        let doubtful = unbuildable.misnamed(named.is_empty());
        let untried = unbuildable
            .untried(named.is_empty())
            .chain(Untried::beyond_limit(left, MAX_CANDIDATES))
            .collect();
        judged.extend(
            named.iter().flat_map(|it| it.program().files().into_owned()).map(|it| it.path),
        );
        let found = named.first().map(|first| Match::Found(first.program().clone()));
        matches.programs.push(found.or(review.map(Match::Review)).unwrap_or(Match::Missing));
        let (unused, chosen) = (Arc::clone(&unused), Arc::clone(&for_others));
        matches.alternatives.push(Alternatives {
            rule,
            named,
            is_last_resort,
            unused,
            chosen,
            doubtful,
            untried,
            dependencies: Arc::clone(&dependencies),
            ..Alternatives::default()
        });
    }
    let is_unmatched = |file: &&NamedFile| {
        let is_asked_for = file.problems.iter().any(|&index| index < problems.len());
        !judged.contains(&tree.path(&file.name)) && (is_asked_for || file.problems.is_empty())
    };
    matches.unmatched = files.iter().filter(is_unmatched).map(|file| file.name.clone()).collect();
    matches
}

/// The rule that found programs for a problem, and those programs.
type Choice<'s, 'a> = Option<(Rule, Vec<&'s Source<'a>>)>;

fn used_by(choices: &[Choice<'_, '_>]) -> Names {
    let sources = choices.iter().flatten().flat_map(|(_, sources)| sources);
    sources.flat_map(|source| source.names.iter().cloned()).collect()
}

/// A source that a program could start in, and the files that such a program would have.
struct Source<'a> {
    file: &'a NamedFile,
    start: Start<'a>,
    names: Names,
    has_entry: bool,
}

impl Source<'_> {
    /// Whether it could run as it is. A script needs no entry point.
    fn can_start(&self) -> bool {
        self.has_entry || self.start.imports.language.is_script()
    }

    /// Whether `part` only serves this program, which is no test.
    fn uses(&self, part: &Self) -> bool {
        let is_mutual = part.names.contains(&self.file.name) && !self.has_entry;
        !part.has_entry
            && !is_mutual
            && self.names.contains(&part.file.name)
            && (part.file.is_auxiliary || !self.file.is_auxiliary)
    }
}

struct Finder<'a> {
    tree: &'a SourceTree<'a>,
    files: &'a [NamedFile],
    sources: Vec<Source<'a>>,
}

impl<'a> Finder<'a> {
    fn new(tree: &'a SourceTree<'a>, files: &'a [NamedFile], binaries: &'a [Binary]) -> Self {
        let mut sources: Vec<_> =
            files.iter().filter_map(|it| Some((it, tree.languages.of(&it.name)?))).collect();
        sources.sort_by_key(|(file, _)| (file.problems.is_empty(), file.is_auxiliary));
        sources.truncate(MAX_SOURCES);
        sources.sort_by_cached_key(|(file, _)| !tree.has_entry(&file.name));
        let (mut found, mut parts) = (Vec::new(), Names::new());
        for (file, language) in sources {
            let has_entry = tree.has_entry(&file.name);
            // Following the imports of each file of a large program would take its size squared.
            if !has_entry && file.problems.is_empty() && parts.contains(&file.name) {
                continue;
            }
            let binary = binaries.iter().find(|binary| binary.main == file.name);
            let imports = Imports { tree, main: &file.name, language };
            let start = Start { imports, binary: binary.map(|binary| (binary, binaries)) };
            let names = start.names();
            parts.extend(names.iter().filter(|_| !file.is_auxiliary).cloned());
            found.push(Source { file, start, names, has_entry: has_entry || binary.is_some() });
        }
        found.sort_by_key(|source| &source.file.name);
        Self { tree, files, sources: found }
    }

    /// Applies the rules in their order. Files that are named for no problem count only where this
    /// is the only problem, and `taken` has the files of the course's other programs.
    fn choose(&self, problem: usize, taken: Option<&Names>) -> Choice<'_, 'a> {
        let is_free = |source: &Source| taken.is_some_and(|it| !it.contains(&source.file.name));
        let rules = [false, true].into_iter().flat_map(|it| Rule::ORDER.map(|rule| (it, rule)));
        rules.into_iter().find_map(|(is_auxiliary, (rule, fits))| {
            let fitting = self.sources.iter().filter(|source| {
                let file = source.file;
                let is_for_problem = match file.problems.is_empty() {
                    true => is_free(source),
                    false => file.problems.contains(&problem),
                };
                is_for_problem
                    && file.is_auxiliary == is_auxiliary
                    && !file.may_be_handout()
                    && fits(file)
            });
            let programs = fitting.filter_map(|source| self.program_of(source, problem));
            Some((rule, self.without_lesser(programs.collect()))).filter(|(_, it)| !it.is_empty())
        })
    }

    /// A `maze.c` that is only a part of the program in `main.c` stands for that program. A `queue.c`
    /// that serves another problem's program is not taken for `ticket-queue`.
    fn program_of<'s>(&'s self, source: &'s Source<'a>, problem: usize) -> Option<&'s Source<'a>> {
        let users: Vec<_> = self.sources.iter().filter(|user| user.uses(source)).collect();
        let is_own =
            |user: &&Source| user.file.problems.is_empty() || user.file.problems.contains(&problem);
        let is_program = |user: &&Source| user.has_entry || user.file.is_main;
        let own: Vec<_> = users.iter().copied().filter(is_own).filter(is_program).collect();
        match (&own[..], &users[..]) {
            (_, []) => Some(source),
            _ if !source.file.names_problem_itself() => None,
            ([whole], _) if !self.serves_another(whole, problem) => Some(whole),
            _ => Some(source),
        }
    }

    /// Whether `whole` also has another problem's file, as a menu for all the problems does.
    fn serves_another(&self, whole: &Source, problem: usize) -> bool {
        let mut parts = self.files.iter().filter(|file| whole.names.contains(&file.name));
        parts.any(|file| file.names_problem_itself() && !file.problems.contains(&problem))
    }

    /// Leaves out copies, starter files that are as they came, sources that cannot start, and those
    /// in an archive that lies beside the work.
    fn without_lesser<'s>(&self, mut sources: Vec<&'s Source<'a>>) -> Vec<&'s Source<'a>> {
        let is_work = |source: &Source| {
            let starter = source.start.imports.language.starter.as_deref();
            starter.is_none_or(|it| it.lines().ne(self.tree.text(&source.file.name).lines()))
        };
        let is_loose = |source: &Source| {
            folder_of(&source.file.name)
                .iter()
                .all(|it| archive::stem(&it.to_string_lossy()).is_none())
        };
        for is_better in [&is_work as &dyn Fn(&Source) -> bool, &|it| it.can_start(), &is_loose] {
            if sources.iter().any(|source| is_better(source)) {
                sources.retain(|source| is_better(source));
            }
        }
        if sources.len() > 1 {
            let mut seen = HashSet::new();
            sources.retain(|source| seen.insert(self.content(source)));
        }
        sources.truncate(MAX_CANDIDATES);
        sources
    }

    /// What is the same for two copies of a program.
    fn content(&self, source: &Source) -> Vec<(String, Option<blake3::Hash>)> {
        let file = |name: &PathBuf| (extension(name), disk::digest(&self.tree.path(name)).ok());
        [&source.file.name].into_iter().chain(&source.names).map(file).collect()
    }

    /// The programs that are in no first choice, the likeliest first, and how many more there are.
    fn unused(&self, chosen: &[&PathBuf], taken: &Names) -> (Arc<[Candidate]>, usize) {
        let is_chosen = |source: &Source| {
            let name = &source.file.name;
            chosen.contains(&name) || (taken.contains(name) && !source.has_entry)
        };
        let is_part = |source: &Source| self.sources.iter().any(|user| user.uses(source));
        let mut unused: Vec<_> =
            self.sources.iter().filter(|it| !is_chosen(it) && !is_part(it)).collect();
        unused
            .sort_by_key(|it| (it.file.problems.is_empty(), !it.can_start(), it.file.is_auxiliary));
        let left = unused.iter().skip(MAX_CANDIDATES).filter(|it| it.can_start()).count();
        let tried = unused.iter().take(MAX_CANDIDATES);
        let candidate = |source: &&Source| match source.start.candidate(taken) {
            found if source.file.may_be_handout() => found.as_handout(),
            found => found,
        };
        (tried.map(candidate).collect(), left)
    }

    fn executables(&self, problem: usize, is_only: bool) -> Vec<Candidate> {
        let named = self.files.iter().filter(|file| file.problems.contains(&problem));
        let unnamed = self.files.iter().filter(|file| is_only && file.problems.is_empty());
        let open = |name: &Path| {
            let path = self.tree.path(name);
            let runs = EXECUTABLES.contains(&&*extension(name)) && is_executable(&path);
            runs.then(|| {
                Candidate::single(
                    self.tree,
                    name,
                    Program::new(text::path(&path), ProgramKind::Executable(path)),
                    Way::Plain,
                )
            })
        };
        let among = |files: &mut dyn Iterator<Item = &NamedFile>| -> Vec<_> {
            files.filter_map(|file| open(&file.name)).take(MAX_CANDIDATES).collect()
        };
        let found = among(&mut { named });
        if found.is_empty() { among(&mut { unnamed }) } else { found }
    }
}
