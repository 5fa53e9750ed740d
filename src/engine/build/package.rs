//! Builds for a Kattis package: its validators, with or without scripts, and what it adds to a
//! submission.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::compile::write_files;
use super::stage::as_utf8;
use super::{Build, Record, Runnable, Staged, Start};
use crate::engine::Engine;
use crate::engine::cache::Key;
use crate::engine::toolchain::Toolchain;
use crate::error::{At, Error, Result};
use crate::language::Language;
use crate::problem::Problem;
use crate::problem::kattis::{Constants, files_below, has_scripts, is_entry_name};
use crate::sandbox::{Content, Job};
use crate::submission::{Kind, Program, SourceFile};
use crate::units::show_size;

/// What a script may count on, where it is installed.
const SCRIPT_TOOLS: [&str; 4] = ["sh", "python3", "cc", "c++"];

/// Scripts look for their neighbours in the working folder as often as beside themselves.
const START_SCRIPT: &str = r#"ln -s "${0%/*}"/* . 2>/dev/null; exec "$0" "$@""#;

impl Engine {
    pub(super) fn build_validator(&self, path: &Path, constants: &Constants) -> Result<Build> {
        if has_scripts(path) {
            return self.build_by_script(path, constants);
        }
        let program = self.package_program(path, None)?;
        let Kind::Sources { language, main, files } = &program.kind else {
            return self.build(&program, None);
        };
        let language = self.language(language)?;
        let mut files = files.clone();
        if let Some(folder) = path.parent().filter(|_| path.is_file()) {
            let beside =
                files_below(folder)?.into_iter().filter(|(name, _)| language.is_header(name));
            files.extend(beside.map(|(name, path)| SourceFile { name, path }));
        }
        let mut staged = Staged::sources(&language, main, &files, None)?;
        staged.files.values_mut().for_each(|content| *content = constants.fill(content));
        self.follow(&self.sources(language, staged, None)?)
    }

    fn build_by_script(&self, path: &Path, constants: &Constants) -> Result<Build> {
        let mut staged = Staged::default();
        for (name, path) in files_below(path)? {
            let content = fs::read(&path).at("read", &path)?;
            let content = if content.starts_with(b"#!") { as_utf8(content) } else { content };
            staged.files.insert(name, constants.fill(&content));
        }
        let installed = SCRIPT_TOOLS.into_iter().filter(|tool| Toolchain::find(&[tool]).is_ok());
        let toolchain = Toolchain::find(&installed.collect::<Vec<_>>()).unwrap_or_default();
        let key = staged.add_to(Key::new("scripts").value((self.level(), &toolchain))).finish();
        let record = self.build_once(&key, |folder| self.run_build(&staged, &toolchain, folder))?;
        if let Record::Failed(words) = record {
            return Ok(Build::Failed(words));
        }
        let folder = self.cache.build_folder(&key);
        let argv = vec!["sh".into(), "-c".into(), START_SCRIPT.into(), folder.join("run").into()];
        let start = Start::Fixed { toolchain, argv, readable: Vec::new() };
        Ok(Build::Ready(Arc::new(Runnable { key: Some(key), folder: Some(folder), start })))
    }

    /// Every file gets a run bit, which archives and version control tend to lose.
    fn run_build(&self, staged: &Staged, toolchain: &Toolchain, folder: &Path) -> Result<Record> {
        if !staged.files.contains_key(Path::new("build")) {
            return write_files(staged, folder).map(|()| Record::Built);
        }
        let copy = self.cache.scratch_folder()?;
        write_files(staged, copy.path())?;
        let paths: Vec<PathBuf> = staged.files.keys().map(|name| copy.path().join(name)).collect();
        let files = staged.files.keys().cloned().zip(paths.iter().map(|path| Content::File(path)));
        let job =
            toolchain.job(["sh", "-c", "./build"].map(Into::into).into(), self.build_limits());
        let (stdout, finished) = self.capture(&Job { files: files.collect(), ..job })?;
        if let Some(words) = self.complaint(&finished.execution, &stdout, staged)? {
            return Ok(Record::Failed(words));
        }
        finished.save(Path::new("."), folder)?;
        Ok(match folder.join("run").is_file() {
            true => Record::Built,
            false => Record::Failed("its build script leaves no file named run".into()),
        })
    }

    pub(super) fn language(&self, id: &str) -> Result<Language> {
        let known = self.languages.get(id).cloned().or_else(|| crate::engine::kattis::python2(id));
        known.ok_or_else(|| {
            Error::new(format!("unknown language `{id}`")).hint("judge.toml can add a language")
        })
    }
}

/// Why a package does not take `program`, if it is too long.
pub fn oversize(problem: &Problem, program: &Program) -> Option<String> {
    let limit = problem.package.as_ref()?.code_limit?;
    let (Kind::Sources { files, .. } | Kind::Cargo { files, .. }) = &program.kind else {
        return None;
    };
    let size: u64 =
        files.iter().filter_map(|file| file.path.metadata().ok()).map(|it| it.len()).sum();
    let (shown, most) = (show_size(size), show_size(limit));
    (size > limit).then(|| format!("The source is {shown} long, and this problem allows {most}."))
}

/// Fills the constants into what `staged` has from a package, and starts it from the package's
/// driver, if there is one. `own` are the program's files, which may be the package's too.
pub fn complete(staged: &mut Staged, language: &Language, own: &[SourceFile], problem: &Problem) {
    let Some(package) = &problem.package else { return };
    let included = package.include(&language.id).map_or(&[][..], |include| &include.files);
    let is_example = own.iter().all(|file| file.path.starts_with(&problem.dir));
    for (name, content) in &mut staged.files {
        let is_included = included.iter().any(|(theirs, _)| theirs == name);
        if is_example || is_included {
            *content = package.constants.fill(content);
        }
        if is_included && language.is_source(name) && is_entry_name(name) {
            staged.main.clone_from(name);
        }
    }
}
