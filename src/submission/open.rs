//! The program at a path that the user typed.

use std::fs;
use std::path::Path;

use super::cargo::{self, MANIFEST};
use super::linker::package_root;
use super::names::ending;
use super::pool::{Pool, folder_of, is_executable};
use super::{Kind, Match, Program, list_files, match_programs, uses};
use crate::error::{At, Error, Result};
use crate::language::Languages;
use crate::text;
use crate::units::MIB;

impl Program {
    /// A source with the neighbours that it uses, a folder, or an executable. `problem` picks
    /// among the programs of a folder.
    pub fn from_path(path: &Path, problem: Option<&str>, languages: &Languages) -> Result<Self> {
        let label = text::path(path);
        let metadata = fs::metadata(path).at("read", path)?;
        let kind = if metadata.is_dir() {
            in_folder(path, problem, languages)?
        } else if !metadata.is_file() {
            return Err(Error::new(format!("{label} is not an ordinary file"))
                .hint("give a source file, a folder or an executable"));
        } else if path.ends_with(MANIFEST) {
            in_folder(&Path::new(".").join(folder_of(path)), problem, languages)?
        } else {
            in_file(path, languages)?
        };
        Ok(Self { label, kind })
    }
}

fn in_folder(folder: &Path, problem: Option<&str>, languages: &Languages) -> Result<Kind> {
    let (files, shown) = (list_files(folder)?.files, text::path(folder));
    let problem = problem.unwrap_or_default();
    match match_programs(&files, &[problem], &[], languages).programs.pop() {
        Some(Match::Found(program)) => Ok(program.kind),
        Some(Match::Review(why)) => Err(Error::new(format!("cannot tell what to run in {shown}"))
            .cause(why)
            .hint("give the path of the program's main file")),
        _ => Err(Error::new(format!("there is no program in {shown}")).hint(endings(languages))),
    }
}

fn in_file(path: &Path, languages: &Languages) -> Result<Kind> {
    fs::File::open(path).at("read", path)?;
    // The file keeps the name that it was given by, even where it is a link.
    let folder = Path::new(".").join(folder_of(path)).canonicalize().at("read", path)?;
    let main = folder.join(path.file_name().unwrap_or_default());
    match languages.of(path) {
        Some(language) => {
            match in_project(&main, languages).or_else(|| in_package(&main, languages)) {
                Some(project) => Ok(project),
                None => Ok(uses::sources(&Pool::around(&folder, languages), &main, language).0),
            }
        }
        None if is_executable(path) => Ok(Kind::Executable(main)),
        None => {
            let cause = match ending(path).as_str() {
                "" => "it is no executable, and has no ending that tells its language".into(),
                ending => format!("it is no executable, and no language has the ending .{ending}"),
            };
            let message = format!("cannot tell how to run {}", text::path(path));
            Err(Error::new(message).cause(cause).hint(endings(languages)))
        }
    }
}

/// The Cargo project of which `main` is a binary, if it is one.
fn in_project(main: &Path, languages: &Languages) -> Option<Kind> {
    let mut above = main.ancestors().skip(1).take(4).filter(|_| ending(main) == "rs");
    let package = above.find(|folder| folder.join(MANIFEST).is_file())?;
    let name = main.strip_prefix(package).ok()?;
    // A course may be kept inside a Cargo project, which is then not worth listing.
    let manifest = fs::read_to_string(package.join(MANIFEST)).unwrap_or_default();
    if !name.starts_with("src") && !manifest.contains(name.to_str()?) {
        return None;
    }
    let files = list_files(package).ok()?.files;
    let pool = Pool::of(&files, languages);
    let binaries = cargo::binaries(&pool, &files);
    let binary = binaries.iter().find(|binary| binary.main == name)?;
    Some(cargo::project(&pool, &files, binary, &binaries).0)
}

/// A Java program whose source `main` lies in the folder of its package.
fn in_package(main: &Path, languages: &Languages) -> Option<Kind> {
    let java = languages.of(main).filter(|language| language.id == "java")?;
    let source = text::read(main, MIB).ok()?;
    let root =
        Some(package_root(&source, folder_of(main))).filter(|root| *root != folder_of(main))?;
    let (files, name) = (list_files(root).ok()?.files, main.strip_prefix(root).ok()?);
    let pool = Pool::of(&files, languages);
    pool.resolve(Path::new(""), name).map(|name| uses::sources(&pool, &name, java).0)
}

fn endings(languages: &Languages) -> String {
    let first = languages.iter().filter_map(|language| language.extensions.first());
    let known = text::list(first.map(|ending| format!(".{ending}")));
    format!("sources end in {known}; judge.toml can add a language")
}
