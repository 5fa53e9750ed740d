//! The format's rules for which files make one of a package's programs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::{entries, files_below, is_package, validator_folders};
use super::metadata::Metadata;
use crate::error::{Error, Result};
use crate::language::{Languages, Tool, id_for_alias, is_conventional_entry};
use crate::model::{AuthorProgram, Constants, ExitCodes};
use crate::submission::{Executable, Program, ProgramKind, Question, SourceFile, answers_among};
use crate::text;
use crate::units::MIB;

/// The programs that run a Checktestdata script: DOMjudge's own, and its rewrite in Python.
const CHECKTESTDATA: [&str; 2] = ["checktestdata", "pyctd"];
/// Some releases exit as a validator does. With any other code, the script itself is wrong.
const CHECKTESTDATA_CODES: ExitCodes = ExitCodes { valid: &[0, 42], invalid: &[1, 43] };

/// What `submissions.yaml` says about how to start a solution.
#[derive(Debug, Clone, Default)]
pub struct Declared {
    pub language: Option<String>,
    pub entrypoint: Option<String>,
}

/// Where there are `questions`, a solution may be the answers to those.
pub fn solution(path: PathBuf, declared: Declared, questions: Arc<[Question]>) -> AuthorProgram {
    let open = move |path: &Path, languages: &Languages| {
        let program = open(path, &declared, languages);
        if questions.is_empty() {
            return program;
        }
        match answers_among(&files_of(path)?, &questions, program.is_ok()).map_err(Error::new)? {
            Some(answers) => Ok(Program::new(text::path(path), answers)),
            None => program,
        }
    };
    AuthorProgram::new(path, Constants::default(), open)
}

pub fn validator(path: PathBuf, constants: &Constants) -> AuthorProgram {
    if path.extension().is_none_or(|it| it != "ctd") || path.is_dir() {
        return AuthorProgram::new(path, constants.clone(), open_validator);
    }
    let mut script = AuthorProgram::new(path, constants.clone(), |path, _| open_grammar(path));
    script.exit_codes = Some(CHECKTESTDATA_CODES);
    script
}

fn open_grammar(path: &Path) -> Result<Program> {
    let installed = CHECKTESTDATA.into_iter().find(|name| Tool::find(name).is_some());
    let interpreter = installed.ok_or_else(|| {
        Error::new(format!("neither `{}` is installed here", CHECKTESTDATA.join("` nor `")))
            .hint("install one, as with: pip install checktestdata")
    })?;
    Ok(interpreted(interpreter, path))
}

fn interpreted(interpreter: &str, path: &Path) -> Program {
    let kind = ProgramKind::Interpreted { interpreter: interpreter.into(), path: path.into() };
    Program::new(text::path(path), kind)
}

/// The validators in `folder`, without the notes and shared headers that lie among them.
pub fn validators_in(folder: &Path, constants: &Constants) -> Result<Vec<AuthorProgram>> {
    let mut paths = entries(folder)?;
    paths.retain(|path| {
        let extension = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
        let is_note = ["h", "hpp", "md", "txt"].contains(&extension) || path.ends_with("README");
        path.is_dir() || !is_note
    });
    Ok(paths.into_iter().map(|path| validator(path, constants)).collect())
}

/// The program at `path`, if it is a validator of some package.
pub fn validator_at(path: &Path) -> Option<AuthorProgram> {
    let holds_validators = |folder: &&Path| validator_folders().any(|name| folder.ends_with(name));
    let folders = path.ancestors().take(2).filter(holds_validators);
    let dir = folders.filter_map(Path::parent).find(|dir| is_package(dir))?;
    let path = path.to_owned();
    Some(match Metadata::read(dir) {
        Ok(metadata) => validator(path, &metadata.constants()),
        Err(error) => {
            AuthorProgram::new(path, Constants::default(), move |_, _| Err(error.clone()))
        }
    })
}

/// A validator may bring scripts that build and run it, and one of a single file may use the
/// headers beside it.
fn open_validator(path: &Path, languages: &Languages) -> Result<Program> {
    if ["build", "run"].iter().any(|script| path.join(script).is_file()) {
        let kind = ProgramKind::Scripts { files: files_below(path)? };
        return Ok(Program::new(text::path(path), kind));
    }
    // The format counts `.sh` as a language, so such a validator need not name its interpreter.
    let is_shell = path.extension().is_some_and(|it| it == "sh") && languages.of(path).is_none();
    if is_shell && text::read(path, MIB).is_ok_and(|script| !script.starts_with("#!")) {
        return Ok(interpreted("bash", path));
    }
    let mut program = open(path, &Declared::default(), languages)?;
    if let ProgramKind::Sources { language, files, .. } = &mut program.kind
        && let Some(folder) = path.parent().filter(|_| path.is_file())
    {
        let language = languages.require(language)?;
        let beside = files_below(folder)?.into_iter();
        files.extend(beside.filter(|file| language.is_header(&file.name)));
    }
    Ok(program)
}

/// A program is one file, or all the files of a folder.
fn files_of(path: &Path) -> Result<Vec<SourceFile>> {
    match path.file_name().filter(|_| !path.is_dir()) {
        Some(name) => Ok(vec![SourceFile { name: name.into(), path: path.to_owned() }]),
        None => files_below(path),
    }
}

fn open(path: &Path, declared: &Declared, languages: &Languages) -> Result<Program> {
    let (label, files) = (text::path(path), files_of(path)?);
    let language_of = |file: &SourceFile| languages.dialect_of(&file.name);
    let mut found = Vec::from_iter(files.iter().filter_map(language_of).collect::<BTreeSet<_>>());
    // An optional language gives way to any other, since the course has not asked for it.
    let is_usual = |id: &str| languages.get(id).is_none_or(|it| !it.optional);
    if found.iter().any(|id| is_usual(id)) {
        found.retain(|id| is_usual(id));
    }
    let named = declared.language.as_deref().map(|code| languages.in_place_of(id_for_alias(code)));
    let language = match (named, &found[..]) {
        (Some(language), _) | (None, &[language]) => language,
        (None, []) => return open_script(path, &files, languages),
        (None, several) => {
            return Err(Error::new(format!("{label} mixes {}", text::list(several)))
                .hint("keep the sources of one language there"));
        }
    };
    let counts = |id: &str| id == language || is_usual(id);
    let sources =
        || files.iter().filter(|file| files.len() == 1 || language_of(file).is_some_and(counts));
    let is_declared = |file: &&SourceFile| {
        let names = [file.name.clone(), file.name.with_extension("")];
        declared.entrypoint.as_ref().is_some_and(|entry| names.contains(&entry.into()))
    };
    let has_entry = |file: &&SourceFile| {
        let source = text::read(&file.path, MIB).unwrap_or_default();
        languages.get(language).is_some_and(|language| language.has_entry(&source))
    };
    let main = sources().min_by_key(|file| {
        [is_declared(file), is_conventional_entry(&file.name), has_entry(file)].map(|is| !is)
    });
    let main = main.map(|file| file.name.clone()).unwrap_or_default();
    let kind = ProgramKind::Sources { language: language.to_owned(), main, files };
    Ok(Program::new(label, kind).in_dialect().into_owned())
}

/// A program in no language of ours can still be a script that names its interpreter.
fn open_script(path: &Path, files: &[SourceFile], languages: &Languages) -> Result<Program> {
    if let Some(Ok(program)) = path.is_file().then(|| Program::from_path(path, None, languages)) {
        // One whose interpreter is absent is skipped, like one in a language that is not installed.
        return Executable::read(path, &program.label).map(|_| program);
    }
    let extensions: BTreeSet<_> =
        files.iter().filter_map(|file| file.name.extension()?.to_str()).collect();
    let extensions = text::list(extensions.iter().map(|extension| format!(".{extension}")));
    Err(match extensions.as_str() {
        ".viva" => Error::new("VIVA scripts (.viva) cannot be run"),
        "" => Error::new("nothing tells its language"),
        _ => Error::new(format!("no language here has the ending {extensions}"))
            .hint("judge.toml can add a language"),
    })
}
