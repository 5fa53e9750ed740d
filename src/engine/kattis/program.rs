//! The format's own rules for which files make a program, and for its language.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::language::{Language, Languages};
use crate::problem::Problem;
use crate::problem::kattis::{Example, files_below, is_entry_name, language_id};
use crate::submission::{Kind, Program, SourceFile};
use crate::text;
use crate::units::MIB;

const PYTHON2: &str = "python2";

impl Engine {
    /// A validator or an example submission: one file, or all the files of a folder.
    pub fn package_program(&self, path: &Path, example: Option<&Example>) -> Result<Program> {
        let label = text::path(path);
        let files = match path.file_name().filter(|_| !path.is_dir()) {
            Some(name) => vec![(name.into(), path.to_owned())],
            None => files_below(path)?,
        };
        let files: Vec<_> =
            files.into_iter().map(|(name, path)| SourceFile { name, path }).collect();
        let written_in = |file: &SourceFile| language_by_name(&self.languages, &file.name);
        let declared = example.and_then(|example| example.language.as_deref()).map(language_id);
        let found: BTreeSet<_> = files.iter().filter_map(written_in).collect();
        let language = match (declared, &Vec::from_iter(found)[..]) {
            (Some(language), _) | (None, &[language]) => language,
            (None, []) => return self.foreign_program(path, &files),
            (None, several) => {
                return Err(Error::new(format!("{label} mixes {}", text::list(several)))
                    .hint("keep the sources of one language there"));
            }
        };
        let sources = files.iter().filter(|file| files.len() == 1 || written_in(file).is_some());
        let entrypoint = example.and_then(|example| example.entrypoint.as_deref());
        let rank = |file: &&SourceFile| {
            let names = [file.name.clone(), file.name.with_extension("")];
            let is_declared = entrypoint.is_some_and(|entry| names.contains(&PathBuf::from(entry)));
            let source = text::read(&file.path, MIB).unwrap_or_default();
            let has_entry = self.languages.get(language).is_some_and(|it| it.has_entry(&source));
            (!is_declared, !is_entry_name(&file.name), !has_entry)
        };
        let main = sources.min_by_key(rank).map(|file| file.name.clone()).unwrap_or_default();
        let kind = Kind::Sources { language: language.to_owned(), main, files };
        Ok(by_the_format(&Program { label, kind }).into_owned())
    }

    /// One in no language of ours can still be a script that names its interpreter.
    fn foreign_program(&self, path: &Path, files: &[SourceFile]) -> Result<Program> {
        let endings: BTreeSet<_> =
            files.iter().filter_map(|file| file.name.extension()?.to_str()).collect();
        let endings = text::list(endings.iter().map(|ending| format!(".{ending}")));
        let unknown = match endings.as_str() {
            ".ctd" => Error::new("checktestdata scripts (.ctd) cannot be run"),
            ".viva" => Error::new("VIVA scripts (.viva) cannot be run"),
            "" => Error::new("nothing tells its language"),
            _ => Error::new(format!("no language here has the ending {endings}"))
                .hint("judge.toml can add a language"),
        };
        let script = path.is_file().then(|| Program::from_path(path, None, &self.languages).ok());
        script.flatten().ok_or(unknown)
    }

    /// The example submission at `path`. It fails for one that cannot be run here.
    pub fn example_program(&self, problem: &Problem, path: &Path) -> Result<Program> {
        let example = problem.package.as_ref().and_then(|package| package.example(path));
        let program = self.package_program(path, example)?;
        self.recipe(&program, None).map(|_| program)
    }
}

fn language_by_name<'a>(languages: &'a Languages, name: &Path) -> Option<&'a str> {
    match name.extension()?.to_str()? {
        "C" => Some("cpp"),
        "py2" => Some(PYTHON2),
        _ => languages.of(name).map(|language| language.id.as_str()),
    }
}

/// `program` as `problem` reads it.
pub fn as_read<'a>(program: &'a Program, problem: Option<&Problem>) -> Cow<'a, Program> {
    match problem.and_then(|problem| problem.package.as_ref()) {
        Some(_) => by_the_format(program),
        None => Cow::Borrowed(program),
    }
}

/// `.C` is C++, and a `#!` line can make a `.py` Python 2.
fn by_the_format(program: &Program) -> Cow<'_, Program> {
    let Kind::Sources { language, main, files } = &program.kind else {
        return Cow::Borrowed(program);
    };
    let is_capital = |name: &Path| name.extension().is_some_and(|ending| ending == "C");
    let plain =
        |name: &PathBuf| if is_capital(name) { name.with_extension("cpp") } else { name.clone() };
    let asks_for_python2 = |file: &SourceFile| {
        let source = text::read(&file.path, MIB).unwrap_or_default();
        source.starts_with("#!") && source.lines().next().is_some_and(|line| line.contains(PYTHON2))
    };
    let language = match language.as_str() {
        "c" | "cpp" if files.iter().any(|file| is_capital(&file.name)) => "cpp",
        "python" if files.iter().filter(|file| file.name == *main).any(asks_for_python2) => PYTHON2,
        _ => return Cow::Borrowed(program),
    };
    let files = files.iter().map(|file| SourceFile { name: plain(&file.name), ..file.clone() });
    let kind =
        Kind::Sources { language: language.into(), main: plain(main), files: files.collect() };
    Cow::Owned(Program { label: program.label.clone(), kind })
}

/// Python 2, if `id` is that. Only packages ask for it, so it is not among the built-in languages.
pub fn python2(id: &str) -> Option<Language> {
    let words = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect();
    let mut language = (id == PYTHON2).then(Language::default)?;
    (language.id, language.name) = (PYTHON2.into(), "Python 2".into());
    language.extensions = words(&["py", "py2"]);
    language.run = words(&[PYTHON2, "-B", "{main}"]);
    language.version = words(&[PYTHON2, "--version"]);
    language.out_of_memory = words(&["\nMemoryError"]);
    Some(language)
}
