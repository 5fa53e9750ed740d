//! Recognises a hidden case, a hidden test or a solution, under whatever name it turns up.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::copies::{self, without_white_space};
use super::parts::{self, case_files};
use super::unit;
use crate::disk;
use crate::language::Languages;
use crate::layout::{CASE_FOLDERS, JURY_FOLDERS, SOLUTION_FOLDERS, TESTS};
use crate::load::Course;
use crate::model::{Case, Problem};
use crate::submission::SourceFile;
use crate::text;

/// The canonical paths of a whole course's secrets, since one problem may link into another.
#[derive(Default)]
pub struct Secrets {
    folders: Vec<PathBuf>,
    hidden: HashSet<PathBuf>,
    /// Those of the hidden files that are cases, and not solutions.
    pub cases: HashSet<PathBuf>,
    /// The files of visible cases that are no links.
    visible: HashSet<PathBuf>,
    /// The starters and the helpers from include/ among the solutions, to which a link may lead.
    harmless: HashSet<PathBuf>,
    /// The files among the solutions that are no secret, by their text without white space.
    shared: HashMap<String, Shared>,
    /// The problem's id and the answer of each hidden case, by its input.
    questions: HashMap<PathBuf, Vec<(String, Option<PathBuf>)>>,
    /// Hidden files and solutions, to find their copies by.
    by_size: HashMap<u64, SameSize>,
    /// The solutions by their text without white space, which editors change as they save.
    by_text: HashMap<String, PathBuf>,
    /// The same for the hidden files of `tests/`.
    hidden_tests: HashMap<String, PathBuf>,
}

/// A file of a solution, of which students may have a copy.
pub struct Shared {
    pub path: PathBuf,
    /// Whether it has code, which is only presumed not to be the answer.
    pub is_doubtful: bool,
}

#[derive(Default)]
struct SameSize {
    paths: Vec<PathBuf>,
    /// The digests are read when a file of this size first turns up.
    by_digest: OnceCell<HashMap<blake3::Hash, Vec<PathBuf>>>,
}

impl Secrets {
    /// The `exported` problems are not loaded again, which would unpack an archive to another place.
    pub fn of(course: &Course, exported: &[Problem]) -> Self {
        let (mut secrets, languages) = (Self::default(), &course.settings.languages);
        // Nothing counts as visible in a problem that does not load.
        let ids = course.ids().into_iter().filter(|id| exported.iter().all(|it| it.id != *id));
        let others = Vec::from_iter(ids.flat_map(|id| course.load(&[id.to_owned()])).flatten());
        let problems = Vec::from_iter(exported.iter().chain(&others));
        for dir in BTreeSet::from_iter(course.dirs().chain(problems.iter().map(|it| &*it.dir))) {
            let real = |name: &&str| dir.join(name).canonicalize().ok();
            secrets.folders.extend(CASE_FOLDERS.iter().chain(&SOLUTION_FOLDERS).filter_map(real));
            let problem = problems.iter().copied().find(|problem| problem.dir == dir);
            if problem.is_none_or(|problem| problem.spec.is_none()) {
                secrets.folders.extend(JURY_FOLDERS.iter().filter_map(real));
            }
            if problem.is_none_or(|problem| problem.tests.is_some()) {
                secrets.folders.extend(real(&TESTS));
            }
            secrets.learn_solutions(dir, problem, languages);
        }
        problems.iter().for_each(|problem| secrets.learn(problem));
        secrets
    }

    /// Tells the answers among the solutions in `dir` from what students may have too.
    fn learn_solutions(&mut self, dir: &Path, problem: Option<&Problem>, languages: &Languages) {
        let shown_tests = problem.map(|it| texts_of_tests(it, false)).unwrap_or_default();
        let included = problem.and_then(|it| parts::included(it, languages).ok());
        let included = Vec::from_iter(included.into_iter().flatten().map(|file| file.path));
        let helpers = problem.map(|it| copies::helpers(it, &included, languages));
        let walk = |name| WalkDir::new(dir.join(name)).follow_links(true);
        let solutions = SOLUTION_FOLDERS.iter().flat_map(walk).flatten();
        for path in solutions.filter(|it| it.file_type().is_file()).map(|it| it.into_path()) {
            let Ok(real) = path.canonicalize() else { continue };
            let text = without_white_space(&path);
            // A solution that is a project may keep the visible tests beside its code.
            let name: PathBuf = path.iter().skip(dir.iter().count() + 2).collect();
            if problem.is_some_and(|it| unit::is_left_out(it, &name))
                && text.as_ref().is_some_and(|text| shown_tests.contains(text))
            {
                continue;
            }
            let is_helper =
                helpers.as_ref().zip(text.as_ref()).is_some_and(|(all, it)| all.contains(it));
            let is_starter = problem.is_some_and(|it| copies::is_starter(it, &path));
            let is_doubtful = !is_starter && copies::may_solve(&path, languages);
            if is_doubtful && !is_helper {
                self.hide(&real);
                self.by_text.extend(text.map(|text| (text, real)));
                continue;
            }
            let is_included = || included.iter().any(|it| copies::reads_alike(it, &path));
            if is_starter || (is_doubtful && is_included()) {
                self.harmless.insert(real);
            }
            self.shared.extend(text.map(|text| (text, Shared { path, is_doubtful })));
        }
    }

    fn learn(&mut self, problem: &Problem) {
        let cases = problem.dir.join("cases");
        let real = cases.canonicalize().unwrap_or_default();
        // Every run gets these, though they lie in a folder that another format keeps cases in.
        let common = problem.template.run.files.iter().filter_map(|it| it.path.canonicalize().ok());
        self.harmless.extend(common.filter(|real| real.starts_with(&problem.dir)));
        self.learn_tests(problem);
        for case in problem.cases.iter().filter(|case| case.test.has_input()) {
            let is_hidden = stays_behind(problem, case);
            if is_hidden && let Ok(input) = case.input_path().canonicalize() {
                let question = (problem.id.clone(), case.answer_path().map(Path::to_owned));
                self.questions.entry(input).or_default().push(question);
            }
            for path in all_files(problem, case) {
                if is_hidden {
                    self.hide(&path);
                    self.cases.extend(path.canonicalize());
                } else if let Ok(below) = path.strip_prefix(&cases) {
                    self.visible.insert(real.join(below));
                } else {
                    self.visible.insert(path);
                }
            }
        }
    }

    /// A helper that a hidden folder has in common with a visible one is no secret.
    fn learn_tests(&mut self, problem: &Problem) {
        let folder = problem.dir.join(TESTS);
        let real = folder.canonicalize().unwrap_or_default();
        for SourceFile { path, .. } in parts::test_files(problem, false) {
            self.visible.extend(path.strip_prefix(&folder).map(|below| real.join(below)));
        }
        let shown = texts_of_tests(problem, false);
        for SourceFile { path, .. } in parts::test_files(problem, true) {
            let text = without_white_space(&path);
            if text.as_ref().is_none_or(|text| !shown.contains(text)) {
                self.hide(&path);
                self.cases.extend(path.canonicalize());
                self.hidden_tests.extend(text.zip(path.canonicalize().ok()));
            }
        }
    }

    fn hide(&mut self, path: &Path) {
        let Ok(real) = path.canonicalize() else { return };
        if let Some(size) = size(&real) {
            self.by_size.entry(size).or_default().paths.push(real.clone());
        }
        self.hidden.insert(real);
    }

    /// The secret that `path` leads to. A visible case stays so when a hidden one links to it.
    fn behind(&self, path: &Path) -> Option<PathBuf> {
        let real = path.canonicalize().ok().filter(|real| !self.visible.contains(real))?;
        let is_private = !self.harmless.contains(&real)
            && self.folders.iter().any(|folder| real.starts_with(folder));
        (is_private || self.hidden.contains(&real)).then_some(real)
    }

    /// The secret that a visible case is a link to.
    pub fn behind_case(&self, problem: &Problem, case: &Case) -> Option<PathBuf> {
        all_files(problem, case).iter().find_map(|path| self.behind(path))
    }

    /// The secret that a visible case of `problem` repeats. Another problem may ask something else
    /// about the same input, so its case counts only if the answer is the same too.
    pub fn repeated_by(&self, problem: &Problem, case: &Case) -> Option<&Path> {
        let digest = |answer: Option<&Path>| disk::digest(answer?).ok();
        let is_same = |(id, answer): &(String, Option<PathBuf>)| {
            *id == problem.id
                || digest(answer.as_deref())
                    .is_some_and(|it| Some(it) == digest(case.answer_path()))
        };
        self.duplicates_of(case.input_path())?.iter().map(PathBuf::as_path).find(|secret| {
            let is_solution = !self.cases.contains(*secret);
            is_solution || self.questions.get(*secret).is_some_and(|all| all.iter().any(is_same))
        })
    }

    /// The secrets with the same content.
    fn duplicates_of(&self, path: &Path) -> Option<&Vec<PathBuf>> {
        let SameSize { paths, by_digest } = self.by_size.get(&size(path)?)?;
        let by_digest = by_digest.get_or_init(|| {
            let mut groups = HashMap::<_, Vec<_>>::new();
            for path in paths {
                let Ok(digest) = disk::digest(path) else { continue };
                groups.entry(digest).or_default().push(path.clone());
            }
            groups
        });
        by_digest.get(&disk::digest(path).ok()?)
    }

    /// The hidden files of cases and tests of which `path` is a copy, and not a link.
    pub fn hidden_originals(&self, path: &Path) -> Vec<PathBuf> {
        let (own, text) = (path.canonicalize().unwrap_or_default(), without_white_space(path));
        let alike = text.and_then(|text| self.hidden_tests.get(&text));
        let originals = self.duplicates_of(path).into_iter().flatten().chain(alike);
        let is_hidden = |it: &&PathBuf| self.cases.contains(*it) && !self.visible.contains(*it);
        originals.filter(is_hidden).filter(|it| **it != own).cloned().collect()
    }

    /// The file of a solution that `path` repeats, though it may go out.
    pub fn shared_as(&self, path: &Path) -> Option<&Shared> {
        self.shared.get(&without_white_space(path)?)
    }

    /// Why a file that is no case must not be handed out. Those in `released` may be.
    pub fn objection(&self, path: &Path, released: &[PathBuf]) -> Option<String> {
        let is_kept = |secret: &Path| !released.iter().any(|it| it == secret);
        let shown = text::path(path);
        if let Some(secret) = self.behind(path) {
            return is_kept(&secret).then(|| match secret == path {
                true => format!("{shown} is among the cases, tests or solutions"),
                false => format!("{shown} is a link to {}", text::path(&secret)),
            });
        }
        let alike = || {
            let text = without_white_space(path)?;
            self.by_text.get(&text).or(self.hidden_tests.get(&text))
        };
        let original = self.duplicates_of(path).and_then(|all| all.first()).or_else(alike);
        let original = original.filter(|it| !self.visible.contains(*it))?;
        is_kept(original).then(|| format!("{shown} is a copy of {}", text::path(original)))
    }
}

/// Of a package only the samples are public, even if a failure on another case is shown in full.
pub fn stays_behind(problem: &Problem, case: &Case) -> bool {
    case.hidden || (problem.spec.is_none() && !case.is_sample())
}

/// The texts, without white space, of the hidden files of `tests/`, or else of the visible ones.
pub fn texts_of_tests(problem: &Problem, hidden: bool) -> HashSet<String> {
    let files = parts::test_files(problem, hidden);
    files.iter().filter_map(|file| without_white_space(&file.path)).collect()
}

fn all_files(problem: &Problem, case: &Case) -> Vec<PathBuf> {
    let list = case.test.listed.as_ref().map(|listed| listed.path.clone());
    let own = case_files(problem, case).map(Path::to_owned);
    own.chain(parts::args_file(problem, case)).chain(list).collect()
}

/// The size of a file, unless it is empty and so gives nothing away.
fn size(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() > 0).map(|file| file.len())
}
