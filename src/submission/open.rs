//! The program at a path that the user typed.

use std::fs;
use std::path::{Path, PathBuf};

use super::candidate::{Candidate, MAKEFILES, Way};
use super::cargo;
use super::file_type::{is_executable, is_makefile};
use super::imports::Imports;
use super::listing::list_files;
use super::matching::{Alternatives, Match, match_programs};
use super::names::{extension, folder_of};
use super::pattern::Pattern;
use super::program::{Program, ProgramKind, SourceFile};
use super::source_tree::{Names, SourceTree};
use super::start::Start;
use super::wanted::{Found, Wanted};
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

impl Wanted {
    /// The program at a path that the user typed. A file that is one of several stands for them all.
    /// `list` gives a folder's files.
    pub fn open(
        &self,
        path: &Path,
        course: &[&str],
        list: &dyn Fn(&Path) -> Result<Vec<SourceFile>>,
    ) -> Result<Found> {
        let guess = || open_path(path, &self.problem, course, &self.languages, list);
        let (mut found, mut alternatives) = if path.is_dir() {
            let files = list(path)?;
            let mut all = match_programs(&files, &[&self.problem], course, &self.languages);
            self.find(&files, course, (all.programs.remove(0), all.alternatives.remove(0)))
        } else if !self.questions.is_empty() {
            let file = SourceFile { name: path.into(), path: path.into() };
            return guess().or_else(|error| {
                let found = self.find(&[file], &[], (Match::Missing, Default::default()));
                if found.0 == Match::Missing { Err(error) } else { Ok(found) }
            });
        } else if let Some(found) = self.open_file(path, course, list)? {
            found
        } else {
            match guess()? {
                // Whoever names an executable means just that.
                (Match::Found(program), all) if program.language().is_none() => {
                    (Match::Found(program), all)
                }
                guessed => {
                    let name = path.file_name().unwrap_or_default().into();
                    self.find(&[SourceFile { name, path: path.into() }], &[], guessed)
                }
            }
        };
        if let (Match::Found(program), Some(named)) = (&mut found, alternatives.named.first_mut()) {
            program.label = text::path(path);
            named.readings[0].program.label = text::path(path);
        }
        Ok((found, alternatives))
    }

    fn open_file(
        &self,
        path: &Path,
        course: &[&str],
        list: &dyn Fn(&Path) -> Result<Vec<SourceFile>>,
    ) -> Result<Option<Found>> {
        let folder = Path::new(".").join(folder_of(path)).canonicalize().at("read", path)?;
        let name = PathBuf::from(path.file_name().unwrap_or_default());
        let typed = SourceFile { path: folder.join(&name), name };
        let wants_one = matches!(&self.patterns[..], [only] if only.literal().is_some())
            && self.forms.is_empty();
        // An author's solutions lie side by side, and none is a part of another.
        let stands_alone = wants_one || layout::has_spec(folder_of(&folder));
        if !path.is_file() || stands_alone {
            return Ok(self.take_as_only(&typed).filter(|_| path.is_file()));
        }
        let above = folder.ancestors().nth(usize::from(folder.ends_with("src"))).unwrap_or(&folder);
        let is_home = Some(above) == std::env::home_dir().as_deref();
        let mut files = list(if is_home { &folder } else { above })?;
        // Beside a file that was typed lie the user's own, so a bare wildcard takes only code.
        files.retain(|SourceFile { name, .. }| {
            self.languages.iter().any(|it| it.is_code(name))
                || is_makefile(name)
                || name.ends_with(MANIFEST)
                || self.patterns.iter().any(|it| it.ending().is_some() && it.is_like(name))
        });
        let (found, mut all) = self.find(&files, course, (Match::Missing, Default::default()));
        let has_it = |it: &Candidate| it.program().files().iter().any(|it| it.path == typed.path);
        if all.named.iter().any(has_it) {
            // A lone source is the program, whatever the build calls it.
            let code = files.iter().filter(|it| !self.given.contains(&it.name));
            if self.patterns.is_empty() && code.count() == 1 {
                return Ok(self.take_as_only(&typed));
            }
            all.doubtful.clear();
            return Ok(Some((found, all)));
        }
        let is_wanted = self.patterns.iter().any(|it| it.is_like(&typed.name));
        let is_incomplete = is_wanted && found == Match::Missing;
        Ok(self.take_as_only(&typed).or(is_incomplete.then_some((found, all))))
    }

    /// An author's solution, which is a file or a folder. A file may also be the only source among
    /// those that are wanted, or be in another language, as one that only gives the answers may.
    pub fn solution(&self, path: &Path) -> Result<Program> {
        let is_built = |name: PathBuf| self.languages.of(&name).is_some() || is_makefile(&name);
        let is_source = |it: &&Pattern| it.ending().is_none_or(is_built);
        let mut wanted = self.clone();
        if path.is_file() {
            wanted.patterns = self.patterns.iter().filter(is_source).cloned().collect();
        }
        let is_other_language = |it: &Pattern| it.name_for(path).is_none();
        let mut all = wanted.patterns.iter().chain(self.forms.iter().filter_map(|it| it.first()));
        if path.is_file() && !self.has_build && all.all(is_other_language) {
            return Program::from_path(path, Some(&self.problem), &self.languages);
        }
        match wanted.open(path, &[], &|folder| Ok(list_files(folder)?.files))? {
            (Match::Found(program), _) => Ok(program),
            (_, Alternatives { why_missing, .. }) => Err(Error::about(path, "lacks a file")
                .cause(why_missing.unwrap_or_default())
                .hint(match path.is_dir() {
                    true => "give it the files that students hand in, and name those in `submit`",
                    false => "make it a folder with the files that students hand in",
                })),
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
) -> Result<Found> {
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
) -> Result<Found> {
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

fn in_file(path: &Path, problem: &str, languages: &Languages) -> Result<Found> {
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
