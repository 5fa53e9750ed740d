//! Finds the course, and the problems in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::toml_file::{settings_path, spec_path, suggest};
use super::{Problem, Settings, kattis, native};
use crate::archive::Scratch;
use crate::error::{At, Error, Result};
use crate::text;

#[derive(Debug, Clone)]
pub struct Course {
    /// The folder that holds the problems folder, and `judge.toml` if there is one.
    pub root: PathBuf,
    pub folder: PathBuf,
    pub settings: Settings,
    /// Each problem's id and its folder or archive, in natural order.
    problems: Vec<(String, PathBuf)>,
    /// Holds the problems that came in archives, for as long as the course lives.
    unpacked: Arc<OnceLock<Result<Scratch>>>,
}

impl Course {
    /// The nearest course, going up from the current folder.
    pub fn nearest() -> Result<Self> {
        let here = std::env::current_dir().at("find", Path::new("the current folder"))?;
        match here.ancestors().find(|dir| Self::is_course(dir)) {
            Some(root) => Self::open(root, root.join("problems")),
            None if Self::is_problem(&here) => Self::of_problem(&here),
            None => Err(Error::new(format!("no course in {} or above it", here.display()))
                .hint("go to the folder that holds problems/, name that with --problems DIR, or start one with `judge new ID`")),
        }
    }

    /// The course whose problems are in `folder`.
    pub fn at(folder: &Path) -> Result<Self> {
        let folder = folder.canonicalize().at("open the problems folder", folder)?;
        if Self::is_problem(&folder) {
            return Self::of_problem(&folder);
        }
        let inner = folder.join("problems");
        if inner.is_dir() && !Self::is_problem(&inner) {
            return Self::open(&folder, inner);
        }
        Self::open(folder.parent().unwrap_or(&folder), folder.clone())
    }

    /// A course of just the problem in `dir`.
    pub fn of_problem(dir: &Path) -> Result<Self> {
        let dir = dir.canonicalize().at("open the problem", dir)?;
        let folder = dir.parent().unwrap_or(&dir).to_owned();
        let root = folder.parent().unwrap_or(&folder).to_owned();
        let settings = Settings::of(&root)?;
        let problems = vec![(id_of(&dir), dir)];
        Ok(Self { root, folder, settings, problems, unpacked: Arc::default() })
    }

    pub fn is_course(dir: &Path) -> bool {
        dir.join("problems").is_dir() || settings_path(dir).is_file()
    }

    /// A folder with cases counts even without its spec, so that the lack is reported.
    pub fn is_problem(dir: &Path) -> bool {
        spec_path(dir).is_file()
            || dir.join("cases").is_dir()
            || kattis::is_package(dir)
            || kattis::is_archive(dir)
    }

    fn open(root: &Path, folder: PathBuf) -> Result<Self> {
        let mut problems = Vec::new();
        if folder.exists() {
            for entry in fs::read_dir(&folder).at("list", &folder)? {
                let dir = entry.at("list", &folder)?.path();
                let id = id_of(&dir);
                if !id.starts_with('.') && Self::is_problem(&dir) {
                    problems.push((id, dir.canonicalize().at("open the problem", &dir)?));
                }
            }
        }
        // An archive beside the folder that it was unpacked to is no second problem.
        problems.sort_by_key(|(_, place)| (place.is_file(), place.clone()));
        problems.sort_by(|a, b| text::natural_order(&a.0, &b.0));
        problems.dedup_by(|a, b| a.0 == b.0);
        let (settings, unpacked) = (Settings::of(root)?, Arc::default());
        Ok(Self { root: root.to_owned(), folder, settings, problems, unpacked })
    }

    pub fn ids(&self) -> Vec<&str> {
        self.problems.iter().map(|(id, _)| id.as_str()).collect()
    }

    pub fn dirs(&self) -> impl Iterator<Item = &Path> {
        let unpacked = self.unpacked.get().into_iter().flatten().map(Scratch::path);
        self.problems.iter().map(|(_, dir)| dir.as_path()).chain(unpacked)
    }

    /// The problems with these ids, or all if none is named. Fails with every spec error at once.
    pub fn load(&self, ids: &[String]) -> Result<Vec<Problem>> {
        let (mut problems, mut errors) = (Vec::new(), Vec::new());
        for (id, dir) in self.select(ids)? {
            match self.load_one(id, dir) {
                Ok(problem) => problems.push(problem),
                Err(error) => errors.push(error),
            }
        }
        Error::all(errors).map(|()| problems)
    }

    /// These ids, or all if none is named, without loading their problems.
    pub fn chosen(&self, ids: &[String]) -> Result<Vec<String>> {
        Ok(self.select(ids)?.into_iter().map(|(id, _)| id.clone()).collect())
    }

    fn load_one(&self, id: &str, place: &Path) -> Result<Problem> {
        if place.is_file() {
            let scratch = self.unpacked.get_or_init(Scratch::new).as_ref().map_err(Clone::clone)?;
            let into = tempfile::tempdir_in(scratch.path()).at("write in", scratch.path())?.keep();
            let name = place.file_name().unwrap_or_default();
            kattis::load(id, &kattis::unpack(place, &into.join(name))?, &self.settings)
        } else if kattis::is_package(place) && !spec_path(place).is_file() {
            kattis::load(id, place, &self.settings)
        } else {
            native::load(id, place, &self.settings)
        }
    }

    fn select(&self, ids: &[String]) -> Result<Vec<&(String, PathBuf)>> {
        let folder = text::path(&self.folder);
        if self.problems.is_empty() {
            return Err(Error::new(format!("no problems in {folder}"))
                .hint("a problem is a folder there, with a problem.toml and cases/"));
        }
        let known = self.ids();
        if let Some(id) = ids.iter().find(|id| !known.contains(&id.as_str())) {
            return Err(
                Error::new(format!("no problem `{id}` in {folder}")).hint(suggest(id, known))
            );
        }
        Ok(self.problems.iter().filter(|(id, _)| ids.is_empty() || ids.contains(id)).collect())
    }
}

fn id_of(dir: &Path) -> String {
    let name = dir.file_name().unwrap_or_default().to_string_lossy();
    kattis::archive_id(&name).filter(|_| dir.is_file()).unwrap_or(&name).to_owned()
}
