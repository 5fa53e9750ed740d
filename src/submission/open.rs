//! The program at a path that the user typed.

use std::fs;
use std::path::Path;

use super::candidate::{Candidate, MAKEFILES, Start, Way};
use super::cargo;
use super::file_type::is_executable;
use super::imports::Imports;
use super::listing::list_files;
use super::matching::{Alternatives, Match, match_programs};
use super::names::{extension, folder_of};
use super::program::{Program, ProgramKind, SourceFile};
use super::source_tree::{Names, SourceTree};
use crate::error::{At, Error, Result};
use crate::language::cargo::{MANIFEST, is_source};
use crate::language::{Language, Languages};
use crate::units::MIB;
use crate::{layout, text};

impl Program {
    /// Opens a source with the neighbours that it uses, a folder, or an executable. `problem` picks
    /// among the programs of a folder. No other reading is tried, so names must leave no doubt.
    pub fn from_path(path: &Path, problem: Option<&str>, languages: &Languages) -> Result<Self> {
        match open_path(path, problem.unwrap_or_default(), &[], languages, &|it| {
            Ok(list_files(it)?.files)
        })? {
            (Match::Found(program), Alternatives { named, .. }) if named.len() < 2 => Ok(program),
            (_, Alternatives { named, unused, .. }) => {
                let names = text::list(named.iter().chain(&*unused).map(|it| it.name.display()));
                Err(unclear(path, format!("several programs could be the one: {names}")))
            }
        }
    }
}

/// The program for `problem` at `path`, and what else may be tried. `course` has the ids of all the
/// problems, and `list` gives a folder's files. It is an error if there is nothing to try.
pub fn open_path(
    path: &Path,
    problem: &str,
    course: &[&str],
    languages: &Languages,
    list: &dyn Fn(&Path) -> Result<Vec<SourceFile>>,
) -> Result<(Match, Alternatives)> {
    let in_folder = |folder: &Path| in_folder(folder, &list(folder)?, problem, course, languages);
    let label = text::path(path);
    let metadata = fs::metadata(path).at("read", path)?;
    let (mut found, alternatives) = if metadata.is_dir() {
        in_folder(path)?
    } else if !metadata.is_file() {
        return Err(Error::new(format!("{label} is not an ordinary file"))
            .hint("give a source file, a folder or an executable"));
    } else if path.ends_with(MANIFEST) {
        in_folder(&Path::new(".").join(folder_of(path)))?
    } else {
        in_file(path, problem, languages)?
    };
    if let Match::Found(program) = &mut found {
        program.label = label;
    }
    Ok((found, alternatives))
}

fn in_folder(
    folder: &Path,
    files: &[SourceFile],
    problem: &str,
    course: &[&str],
    languages: &Languages,
) -> Result<(Match, Alternatives)> {
    let mut matches = match_programs(files, &[problem], course, languages);
    let alternatives = matches.alternatives.remove(0);
    match matches.programs.remove(0) {
        Match::Review(why) => Err(unclear(folder, why)),
        Match::Missing
            if alternatives.unused.len()
                + alternatives.chosen.len()
                + alternatives.doubtful.len()
                == 0 =>
        {
            let purpose =
                if problem.is_empty() { String::new() } else { format!(" for {problem}") };
            let message = format!("there is no program{purpose} in {}", text::path(folder));
            Err(Error::new(message).hint(extensions(languages)))
        }
        found => Ok((found, alternatives)),
    }
}

fn unclear(folder: &Path, why: String) -> Error {
    Error::new(format!("cannot tell what to run in {}", text::path(folder)))
        .cause(why)
        .hint("give the path of the program's main file")
}

fn in_file(path: &Path, problem: &str, languages: &Languages) -> Result<(Match, Alternatives)> {
    fs::File::open(path).at("read", path)?;
    // The file keeps the name that it was given by, even where it is a link.
    let folder = Path::new(".").join(folder_of(path)).canonicalize().at("read", path)?;
    let main = folder.join(path.file_name().unwrap_or_default());
    if let Some(language) = languages.of(path) {
        let mut candidate = source(&main, problem, language, languages);
        let typed = text::path(path);
        for reading in &mut candidate.readings {
            reading.description =
                reading.description.replace(&format!("{}/", folder.display()), "");
            reading.program.label.clone_from(&typed);
        }
        return Ok(only(candidate));
    }
    if is_executable(path) {
        let program = Program::new(text::path(path), ProgramKind::Executable(main.clone()));
        let tree = SourceTree::around(&folder, languages);
        return Ok(only(Candidate::single(&tree, &main, program, Way::Plain)));
    }
    let cause = match extension(path).as_str() {
        "" => "it is no executable, and has no ending that tells its language".into(),
        other => format!("it is no executable, and no language has the ending .{other}"),
    };
    let message = format!("cannot tell how to run {}", text::path(path));
    Err(Error::new(message).cause(cause).hint(extensions(languages)))
}

fn only(candidate: Candidate) -> (Match, Alternatives) {
    let found = Match::Found(candidate.program().clone());
    (found, Alternatives { named: vec![candidate], ..Alternatives::default() })
}

/// A source that lies in a project is read as that project is. Any other may lie among all sorts of
/// the user's files, so it is given only those that it names.
fn source(main: &Path, problem: &str, language: &Language, languages: &Languages) -> Candidate {
    let read = |tree: &SourceTree, main: &Path| {
        let binaries = cargo::binaries(tree);
        let binary = binaries.iter().find(|it| it.main == main).map(|it| (it, &binaries[..]));
        Start { imports: Imports { tree, main, language }, binary }.choice(problem, &Names::new())
    };
    let alone = || read(&SourceTree::around(folder_of(main), languages), main);
    let in_project = |root: &Path| {
        let files = list_files(root).ok()?.files;
        let tree = SourceTree::of(&files, languages);
        Some(read(&tree, &tree.resolve(Path::new(""), main.strip_prefix(root).ok()?)?))
    };
    let declared = cargo_package(main).or_else(|| package_root(main, language));
    declared.and_then(in_project).unwrap_or_else(|| {
        // Its first reading is not that of the project, since it may take headers from outside.
        let mut candidate = alone();
        if let Some(project) = usual_project(main, language).and_then(in_project) {
            candidate.readings.truncate(1);
            candidate.readings.extend(project.readings.into_iter().skip(1));
        }
        candidate
    })
}

/// The folder of the Cargo package that `main` is a part of, if it is one.
fn cargo_package(main: &Path) -> Option<&Path> {
    // The deepest binary, `src/bin/NAME/main.rs`, has its manifest four folders up.
    let mut above = main.ancestors().skip(1).take(4).filter(|_| is_source(main));
    let package = above.find(|folder| folder.join(MANIFEST).is_file())?;
    let name = main.strip_prefix(package).ok()?;
    // A course may be kept inside a Cargo project, which is then not worth listing.
    let manifest = fs::read_to_string(package.join(MANIFEST)).unwrap_or_default();
    (name.starts_with("src") || manifest.contains(name.to_str()?)).then_some(package)
}

/// The folder in which packages begin, if `main` declares a package and lies in its folder.
fn package_root<'a>(main: &'a Path, language: &Language) -> Option<&'a Path> {
    let root = language.quirks().package_root?(&text::read(main, MIB).ok()?, folder_of(main));
    (root != folder_of(main)).then_some(root)
}

/// The folder above the `src` that `main` lies in, or else the outermost package that it lies in,
/// or else its own folder if that has a Makefile.
fn usual_project<'a>(main: &'a Path, language: &Language) -> Option<&'a Path> {
    let markers = language.quirks().package_files;
    let is_package = |folder: &&Path| markers.iter().any(|name| folder.join(name).is_file());
    let package = main.ancestors().skip(1).take_while(is_package).last();
    let top = package.unwrap_or(folder_of(main));
    let above_src = [top, folder_of(top)].into_iter().take(1 + usize::from(package.is_some()));
    let above_src = above_src.filter(|it| it.ends_with("src")).map(folder_of).next();
    // `~/src` holds all of someone's projects, and a problem's folder holds its answers.
    let is_own =
        |root: &&Path| Some(*root) != std::env::home_dir().as_deref() && !layout::has_spec(root);
    let is_made = |folder: &&Path| {
        language.makes_executable() && MAKEFILES.iter().any(|it| folder.join(it).is_file())
    };
    above_src.or(package).or(Some(top).filter(is_made)).filter(is_own)
}

/// A hint at the extensions that sources may have.
fn extensions(languages: &Languages) -> String {
    let first = languages.guessable().filter_map(|language| language.extensions.first());
    let known = text::list(first.map(|extension| format!(".{extension}")));
    format!("sources end in {known}; judge.toml can add a language")
}
