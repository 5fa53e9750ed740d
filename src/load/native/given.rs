//! Finds the files that a spec names for programs to read, or to compare their output with.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use globset::GlobBuilder;
use walkdir::WalkDir;

use crate::disk::{self, name_of};
use crate::model::Case;
use crate::submission::SourceFile;
use crate::units::{MIB, show_size};
use crate::{layout, text};

/// Every run gets its own copy of these files, so their number and size are bounded.
const MAX_FILES: usize = 1000;
const MAX_BYTES: u64 = 256 * MIB;

/// What is wrong, and the remedy.
pub type Fault = (String, String);

/// The folder from which a spec names files.
#[derive(Clone, Copy)]
pub struct Base<'a> {
    pub problem: &'a Path,
    pub folder: &'a Path,
}

impl Base<'_> {
    /// Where `name` leads, whether or not anything is there. A spec may not be trustworthy, so that
    /// is in the problem's folder, and a link leads no further than the course.
    pub fn path(self, name: &str) -> Result<PathBuf, Fault> {
        let mut path = self.folder.to_owned();
        for part in Path::new(&name.replace('\\', "/")).components() {
            match part {
                Component::ParentDir => _ = path.pop(),
                part => path.push(part),
            }
        }
        self.within(path.components().collect())
    }

    fn within(self, path: PathBuf) -> Result<PathBuf, Fault> {
        let course = course_of(self.problem);
        let real = path.ancestors().find_map(|it| it.canonicalize().ok());
        if !path.starts_with(self.problem) || !real.is_some_and(|it| it.starts_with(course)) {
            let message = format!("{} lies outside the problem", text::path(&path));
            return Err((message, "copy it into the problem's folder".into()));
        }
        Ok(path)
    }

    /// The regular file that `name` leads to.
    pub fn file(self, name: &str) -> Result<PathBuf, Fault> {
        let path = self.path(name)?;
        if path.is_file() { Ok(path) } else { Err(absent(&path)) }
    }

    /// The files that a name or a glob stands for. A folder stands for all that it holds. Each keeps
    /// its path from here, without any `../`.
    pub fn matching(self, pattern: &str) -> Result<Vec<SourceFile>, Fault> {
        let whole = self.path(pattern)?;
        let top = self.folder.ancestors().find(|it| whole.starts_with(it)).unwrap_or(self.problem);
        if whole.exists() {
            return self.below(&whole, top, |_| true);
        }
        let glob = whole.strip_prefix(top).unwrap_or(&whole).to_string_lossy();
        let glob = GlobBuilder::new(&glob).literal_separator(true).build().map_err(|error| {
            (format!("this is not a glob: {}", error.kind()), "write one such as \"data/*\"".into())
        })?;
        let glob = glob.compile_matcher();
        let start = whole.ancestors().find(|it| it.is_dir()).unwrap_or(top);
        let found = self.below(start, top, |name| name.ancestors().any(|it| glob.is_match(it)))?;
        if found.is_empty() { Err(absent(&whole)) } else { Ok(found) }
    }

    /// Those of the files of `pattern` that it does not name in full.
    pub fn swept_up(self, pattern: &str, files: &[SourceFile], is_hidden: bool) -> Vec<SweptUp> {
        let glob = self.path(pattern).unwrap_or_default();
        let unnamed = files.iter().filter(|file| file.path != glob);
        unnamed
            .map(|file| SweptUp { path: file.path.clone(), glob: glob.clone(), is_hidden })
            .collect()
    }

    /// The `wanted` files at or below `start`, named from `top`, without what a file manager leaves.
    pub fn below(
        self,
        start: &Path,
        top: &Path,
        wanted: impl Fn(&Path) -> bool,
    ) -> Result<Vec<SourceFile>, Fault> {
        let walk = WalkDir::new(start).follow_links(true).sort_by_file_name().into_iter();
        let is_clutter = |name: &str| [".DS_Store", "__MACOSX", ".git"].contains(&name);
        let mut files = Vec::new();
        for entry in walk.filter_entry(|entry| !is_clutter(&name_of(entry.path()))) {
            let entry = entry.map_err(|why| (why.to_string(), "mend or remove it".into()))?;
            let name = entry.path().strip_prefix(top).unwrap_or(entry.path()).to_owned();
            if entry.file_type().is_file() && wanted(&name) {
                files.push(SourceFile { name, path: self.within(entry.into_path())? });
            }
        }
        Ok(files)
    }
}

/// The files that a glob or a folder must not take in.
#[derive(Default)]
pub struct KeptFiles {
    answers: HashSet<PathBuf>,
    /// What hidden cases read, each with the glob that gave it to them if one did.
    hidden: HashMap<PathBuf, HashSet<Option<PathBuf>>>,
}

/// A file that a glob or a folder gave to a program.
pub struct SweptUp {
    pub path: PathBuf,
    /// The glob or the folder, as a whole path.
    pub glob: PathBuf,
    /// Whether it went to a hidden case.
    pub is_hidden: bool,
}

impl KeptFiles {
    /// Every case begins with the `common` files, which are not its own.
    pub fn of<'a>(
        cases: &[Case],
        common: usize,
        swept_up: impl Iterator<Item = &'a SweptUp>,
    ) -> Self {
        let answers = cases.iter().flat_map(|case| case.test.answer_paths());
        let mut kept = Self { answers: answers.map(Into::into).collect(), ..Self::default() };
        for SweptUp { path, glob, .. } in swept_up.filter(|it| it.is_hidden) {
            kept.hidden.entry(path.clone()).or_default().insert(Some(glob.clone()));
        }
        for run in cases.iter().filter(|case| case.hidden).map(|case| &case.test.run) {
            for file in &run.files[common..] {
                kept.hidden.entry(file.path.clone()).or_insert_with(|| [None].into());
            }
            kept.hidden.extend(run.input.path().map(|path| (path.into(), [None].into())));
        }
        kept
    }

    /// Fails if the file must not go to a program unasked. One glob may serve all cases alike.
    pub fn check(&self, SweptUp { path, glob, is_hidden }: &SweptUp) -> Result<(), Fault> {
        let is_shared = |globs: &HashSet<_>| globs.contains(&Some(glob.clone()));
        let what = match self.hidden.get(path) {
            _ if self.answers.contains(path) || layout::is_case_list(&name_of(path)) => {
                "holds answers"
            }
            Some(globs) if !is_hidden && !is_shared(globs) => "is a hidden case's input",
            _ => return Ok(()),
        };
        let message = format!("this would give the program {}, which {what}", text::path(path));
        Err((message, "keep its files in a folder of their own, or name each in full".into()))
    }
}

/// The top of the course in which the folder `problem` lies, as `problems/ID`.
pub fn course_of(problem: &Path) -> &Path {
    problem.ancestors().nth(2).unwrap_or(problem)
}

fn absent(path: &Path) -> Fault {
    let present = disk::list(path.parent().unwrap_or(path)).unwrap_or_default();
    let names = present.iter().filter_map(|path| path.file_name()?.to_str());
    let hint = match text::nearest(&name_of(path), names).filter(|_| !path.exists()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "add the file, or correct its name".to_owned(),
    };
    (format!("there is no file {}", text::path(path)), hint)
}

pub fn total_size(files: &[SourceFile]) -> u64 {
    files.iter().filter_map(|it| Some(it.path.metadata().ok()?.len())).sum()
}

/// Fails if a working folder would get too much.
pub fn check_size(files: &[SourceFile]) -> Result<(), Fault> {
    if files.len() > MAX_FILES || total_size(files) > MAX_BYTES {
        let limit = format!("{MAX_FILES} files or {}", show_size(MAX_BYTES));
        return Err((format!("a run would get more than {limit}"), "give it fewer".into()));
    }
    Ok(())
}

/// `name` as a path inside the working folder.
pub fn name_in_workdir(name: &str) -> Result<PathBuf, Fault> {
    let parts = Path::new(name).components().filter(|part| *part != Component::CurDir);
    let path: PathBuf = parts.collect();
    let is_inward = path.components().all(|part| matches!(part, Component::Normal(_)));
    if !is_inward || path.file_name().is_none() || name.contains('\0') {
        let message = format!("{name:?} is not a file in the working folder");
        return Err((message, "write a name such as \"out.txt\" or \"data/a.txt\"".into()));
    }
    Ok(path)
}

/// Whether `path` is in one of the problem's `folders`, or is a link to what is.
pub fn lies_in(problem: &Path, folders: &[&str], path: &Path) -> bool {
    folders.iter().map(|folder| problem.join(folder)).any(|folder| {
        path.starts_with(&folder)
            || folder.canonicalize().is_ok_and(|it| disk::is_inside(path, &it))
    })
}
