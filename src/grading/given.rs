//! Gathers the code that students were given, which is no evidence of copying.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::error::{At, Error, Result};
use crate::language::Languages;
use crate::model::{Problem, Start};
use crate::results::SourceText;
use crate::similarity::Given;
use crate::submission::{SourceFile, is_starter_entry, list_given};
use crate::units::{MIB, show_size};
use crate::{disk, text};

const MAX_GIVEN_BYTES: u64 = 16 * MIB;

/// The sources that `--base` names.
pub struct Base(Vec<SourceText>);

impl Base {
    pub fn read(paths: &[PathBuf], languages: &Languages) -> Result<Self> {
        let mut files = Vec::new();
        for base in paths {
            let (before, found) = (files.len(), files_in(base)?.into_iter());
            files.extend(found.filter(|it| base.is_file() || is_code(languages, &it.name)));
            let size = files.iter().flat_map(|it| it.path.metadata()).map(|it| it.len());
            if files.len() == before || size.sum::<u64>() > MAX_GIVEN_BYTES {
                let most = show_size(MAX_GIVEN_BYTES);
                return Err(Error::about(base, format!("holds no source files, or over {most}"))
                    .hint("give --base the unpacked code that students were handed"));
            }
        }
        Ok(Self(read_all(files, &mut { MAX_GIVEN_BYTES })))
    }

    /// These sources, with the starters and the included files of `problem`, and what calls its code.
    pub fn with_code_of(&self, problem: &Problem) -> Given {
        let (mut given, languages) = (Given::default(), &problem.known_languages);
        let mut room = MAX_GIVEN_BYTES;
        let mut code_in = |paths: BTreeSet<PathBuf>| {
            let files = paths.iter().flat_map(|path| files_in(path).unwrap_or_default());
            read_all(files.filter(|it| is_code(languages, &it.name)), &mut room)
        };
        let included = code_in(problem.includes.values().map(|it| it.folder.clone()).collect());
        let tests = problem.cases.iter().filter(|it| it.test.unit().is_some());
        let tests = code_in(tests.map(|it| it.input_path().to_owned()).collect());
        let starters = code_in(starters(problem).collect());
        for source in starters.iter().chain(&included).chain(&self.0) {
            given.add(languages.of(source.name.as_ref()).map(|it| it.id.as_str()), source);
        }
        for (language, text) in languages.iter().filter_map(|it| Some((it, it.starter.clone()?))) {
            given.add(Some(&language.id), &SourceText { name: String::new(), text, cut: false });
        }
        included.iter().chain(&tests).for_each(|source| given.add_caller(&source.text));
        for case in &problem.cases {
            if let Start::Call(call) = &case.test.run.start {
                given.add_caller(call);
            }
        }
        given
    }
}

/// The files of the starters of `problems`, and those in `base`.
pub fn handed_out(problems: &[Problem], base: &[PathBuf]) -> Vec<SourceFile> {
    let paths = problems.iter().flat_map(starters).chain(base.iter().cloned());
    paths.flat_map(|path| files_in(&path).unwrap_or_default()).collect()
}

fn starters(problem: &Problem) -> impl Iterator<Item = PathBuf> + use<> {
    disk::list(&problem.dir).unwrap_or_default().into_iter().filter(|it| is_starter_entry(it))
}

pub fn is_code(languages: &Languages, name: &Path) -> bool {
    languages.iter().any(|it| it.is_code(name))
}

fn files_in(path: &Path) -> Result<Vec<SourceFile>> {
    match path.metadata().at("read", path)?.is_dir() {
        true => list_given(path),
        false => Ok(vec![SourceFile { name: disk::name_of(path).into(), path: path.into() }]),
    }
}

fn read_all(files: impl IntoIterator<Item = SourceFile>, room: &mut u64) -> Vec<SourceText> {
    files.into_iter().filter_map(|file| read(&file, room).ok()).collect()
}

/// Why a file is not compared.
pub enum Unread {
    Failed(std::io::Error),
    Binary,
    TooLarge,
}

/// The text of `file` as it is compared. Its size is taken from `room`.
pub fn read(file: &SourceFile, room: &mut u64) -> Result<SourceText, Unread> {
    let bytes = disk::read_prefix(&file.path, *room + 1).map_err(Unread::Failed)?;
    let text = text::decode_unless_binary(&bytes).ok_or(Unread::Binary)?;
    *room = room.checked_sub(bytes.len() as u64).ok_or(Unread::TooLarge)?;
    let text = text.replace("\r\n", "\n").replace(['\r', '\0'], "\n");
    Ok(SourceText { name: file.name.display().to_string(), text, cut: false })
}
