//! What `--watch` carries from one pass to the next: the state of the files, and the failed cases.

use std::collections::{BTreeMap, HashSet};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::entry::Entry;
use super::target::{Source, Target};
use crate::language::{cargo, stamp};
use crate::layout::settings_path;
use crate::model::Problem;
use crate::results::{CaseResult, ProgramResult};
use crate::submission::{Program, SourceFile, is_makefile, list_files};

/// What each watched file was like.
pub type Snapshot = BTreeMap<PathBuf, Option<String>>;

/// Only sources and the problem's files count, so a report or a log beside them starts no pass.
pub fn snapshot(target: &Target, input: Option<&Path>) -> Snapshot {
    let (course, languages) = (&target.course, &target.course.settings.languages);
    let is_source = |path: &Path| {
        path.ends_with(cargo::MANIFEST)
            || is_makefile(path)
            || languages.iter().any(|it| it.is_code(path))
    };
    let paths = |files: Vec<SourceFile>| files.into_iter().map(|file| file.path);
    let listed = |folder: &Path| paths(list_files(folder).unwrap_or_default().files);
    let mut files: Vec<PathBuf> = match &target.source {
        Source::Folder(folder) | Source::Path(folder) if folder.is_dir() => {
            listed(folder).filter(|path| is_source(path) || is_executable(path)).collect()
        }
        Source::Folder(path) | Source::Path(path) => {
            let program = Program::from_path(path, None, languages);
            let used = program.map(|program| program.files().into_owned()).unwrap_or_default();
            // A problem that names its files may take some that the source does not name.
            let list = |folder: &Path| Ok(list_files(folder)?.files);
            let wanted = target.wanted().iter().filter_map(|it| it.open(path, &[], &list).ok());
            let wanted =
                wanted.flat_map(|it| it.1.named).flat_map(|it| it.program().files().into_owned());
            let used = paths(used.into_iter().chain(wanted).collect());
            used.filter(|path| is_source(path)).chain([path.clone()]).collect()
        }
        Source::Command(args) => args.iter().map(PathBuf::from).filter(|it| it.is_file()).collect(),
        Source::Reference => Vec::new(),
    };
    let is_spec = |path: &Path| {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        extension == "toml" || extension == "yaml"
    };
    for (id, dir) in course.ids().into_iter().zip(course.dirs()) {
        if target.ids.is_empty() || target.ids.iter().any(|it| it == id) {
            // Any file in a problem's folders may be one that a case gives to the program.
            let counts = |it: &PathBuf| it.parent() != Some(dir) || is_source(it) || is_spec(it);
            files.extend(listed(dir).filter(counts));
        }
    }
    files.extend(input.map(Path::to_owned).into_iter().chain([settings_path(&course.root)]));
    files.into_iter().map(|path| (path.clone(), stamp(&path))).collect()
}

/// On some file systems everything has its run bit, so one with an extension is taken for data.
fn is_executable(path: &Path) -> bool {
    path.extension().is_none()
        && path.metadata().is_ok_and(|it| it.permissions().mode() & 0o111 != 0)
}

/// The problem's id and the case's name.
type CaseId = (String, String);

/// The cases that failed in the last pass.
#[derive(Default)]
pub struct FailedCases(HashSet<CaseId>);

impl FailedCases {
    /// Judges `entries`. The cases that failed last time go first, and `on_retried` sees them at once.
    pub fn judge(
        &mut self,
        entries: &[Entry<'_>],
        judge: impl Fn(&[Entry<'_>]) -> Vec<ProgramResult>,
        on_retried: impl FnOnce(&[ProgramResult]),
    ) -> Vec<ProgramResult> {
        let mut just_ran = HashSet::new();
        if !self.0.is_empty() {
            let problems: Vec<_> = entries.iter().map(|it| self.narrowed(it.problem)).collect();
            let retries = entries.iter().zip(&problems).filter(|(_, it)| !it.cases.is_empty());
            let retries = retries.map(|(entry, problem)| Entry { problem, ..entry.clone() });
            let retried = judge(&retries.collect::<Vec<_>>());
            on_retried(&retried);
            just_ran.extend(ids(&retried, |case| case.cached == Some(false)));
        }
        let mut results = judge(entries);
        // The whole pass found the retried cases in the cache, but to the student they are fresh.
        for ProgramResult { problem, cases, .. } in &mut results {
            for case in cases {
                if just_ran.contains(&(problem.clone(), case.name.clone())) {
                    case.cached = case.cached.map(|_| false);
                }
            }
        }
        // A compile error says nothing new about the cases.
        self.0.retain(|(id, _)| results.iter().any(|it| it.problem == *id && it.cases.is_empty()));
        self.0.extend(ids(&results, |case| case.verdict.is_failure()));
        results
    }

    fn narrowed(&self, whole: &Problem) -> Problem {
        let mut problem = whole.clone();
        problem.keep_cases(|case| self.0.contains(&(whole.id.clone(), case.name.clone())));
        problem
    }
}

fn ids(results: &[ProgramResult], keep: fn(&CaseResult) -> bool) -> impl Iterator<Item = CaseId> {
    results.iter().flat_map(move |result| {
        let kept = result.cases.iter().filter(move |case| keep(case));
        kept.map(|case| (result.problem.clone(), case.name.clone()))
    })
}
