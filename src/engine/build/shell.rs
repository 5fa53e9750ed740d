//! Builds a program by the problem's own `[build]` command, and starts it.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use regex::regex;
use walkdir::WalkDir;

use super::builder::Builder;
use super::compile::{compile_error, empty_folder, run_build};
use super::demands::asks_for;
use super::make::executables;
use super::makefile::output_folders;
use super::recipe::{Recipe, Shell, Steps};
use super::runnable::{Build, CommandLine, OwnFiles, Runnable};
use super::stage::Staged;
use super::wrappers::{with_fallbacks, wrap_compilers};
use super::{copy, port};
use crate::engine::Key;
use crate::engine::cache::THIS_JUDGE;
use crate::error::{At, Error, Result};
use crate::language::{Language, Tool, missing};
use crate::model::{BuildCommand, Installer, Problem, is_build_tool, programs_in};
use crate::sandbox::Content;
use crate::submission::{Program, SourceFile, is_makefile};
use crate::{disk, text};

/// How often a project is mended and built again. One difference between machines may hide another.
const MAX_MENDS: usize = 4;
/// CMake says one of these about what only a newer one knows.
const UNKNOWN_TO_CMAKE: [&str; 5] =
    ["Unknown CMake command", "nknown argument", "not recognize", "is not known", "not supported"];
/// A command without any of these is just a list of words, which needs no shell.
const SHELL_MARKS: [char; 14] =
    [';', '&', '|', '<', '>', '(', ')', '$', '`', '*', '?', '~', '#', '\n'];
/// The folders of a build that no run needs.
const INTERMEDIATE: [&str; 5] = ["CMakeFiles", "deps", "incremental", "__pycache__", "Testing"];

impl Builder {
    /// The recipe by which `build` makes the student's `program`.
    pub(super) fn shell_recipe(
        &self,
        problem: &Problem,
        build: &BuildCommand,
        language: Option<&Language>,
        program: &Program,
    ) -> Result<Recipe> {
        let mut staged = copy::stage(problem, language, &program.files())?;
        staged.edit(&program.edits);
        // A script of the program's name would pass for the program, and make would build nothing.
        let is_compiled = language.is_some_and(|it| it.makes_executable());
        if let Some(name) =
            executable(&build.run).filter(|it| is_compiled && !staged.added.contains(it))
            && !asks_for(problem, &name)
        {
            staged.files.remove(&name);
        }
        let toolchain = self.shell_tools(problem, language, &[&build.command, &build.run])?;
        let first = words(&build.run).into_iter().flatten().next().filter(|it| !it.contains('/'));
        if let Some(name) = first.filter(|name| !toolchain.has(name)) {
            return Err(not_installed(&name));
        }
        let code = staged.own_files(|name| problem.known_languages.is_code(name));
        let (build, toolchain) = (build.clone(), Arc::new(toolchain));
        Ok(self.keyed_shell(Shell { build, language: language.cloned(), toolchain, staged, code }))
    }

    pub(super) fn keyed_shell(&self, shell: Shell) -> Recipe {
        let Shell { build, language, toolchain, staged, .. } = &shell;
        let env = language.as_ref().map(|it| (&it.env, &it.fallback, &it.forbidden));
        // No command says what is kept of a build, so this build of the judge stands for that.
        let key = Key::new("command").value((&*THIS_JUDGE, self.host.sandbox.level()));
        let key = staged.add_to(key.value((build, env, toolchain))).finish();
        Recipe::new(key, Some(staged.fingerprint.clone()), Steps::Shell(Box::new(shell)))
    }

    /// Leaves in `folder` what the command has made. If it fails, whatever may be due to this
    /// machine is mended, and the last message is the one about the student's own mistake.
    pub(super) fn build_by_shell(&self, shell: &Shell, folder: &Path) -> Result<Build<()>> {
        let program = executable(&shell.build.run);
        let (mut staged, mut lost) = (Cow::Borrowed(&shell.staged), Vec::new());
        let (mut mends, mut wants_other_cmake) = (0, false);
        // The headers that were missed so far, for each try with the language's fallbacks.
        let mut lenient = Vec::<BTreeSet<String>>::new();
        while let Err(message) = self.try_shell(shell, &staged, &lost, lenient.last(), folder)? {
            wants_other_cmake |= port::wants_other_cmake(&message);
            let mut mended = Staged::clone(&staged);
            port::mend(&mut mended, shell, program.as_deref(), &message);
            // A Makefile may make a folder or count on one, so the lost ones are not there at first.
            let needs_folders = lost.is_empty() && missing::in_build(&message);
            if needs_folders {
                lost = lost_folders(&staged);
            }
            let is_changed = mended.files != staged.files || (needs_folders && !lost.is_empty());
            let language = shell.language.as_ref().filter(|it| it.may_build_elsewhere(&message));
            let headers = language.filter(|it| !it.fallback.is_empty()).map(|language| {
                let earlier = lenient.last().into_iter().flatten().cloned();
                BTreeSet::from_iter(earlier.chain(language.missed_headers(&message)))
            });
            let headers = headers.filter(|it| lenient.last() != Some(it));
            if is_changed && mends < MAX_MENDS {
                (staged, mends) = (Cow::Owned(mended), mends + 1);
            } else if let Some(headers) = headers.filter(|_| lenient.len() < MAX_MENDS) {
                lenient.push(headers);
            } else if let Some(name) = absent_tool(&message, shell) {
                return Err(not_installed(name));
            } else if wants_other_cmake && UNKNOWN_TO_CMAKE.iter().any(|it| message.contains(it)) {
                return Err(Error::new("the project needs another CMake than is installed here")
                    .cause(message)
                    .hint(
                        "install the version that its CMakeLists.txt asks for, and judge again",
                    ));
            } else {
                return Ok(Err(staged.restore_names(&without_build_folder(&message, &staged))));
            }
        }
        prune(folder, &staged, program.as_deref()).map(Ok)
    }

    /// Runs the command once, among the `staged` files and the empty folders `lost`. With some
    /// `headers`, a source that does not compile gets the language's fallbacks and those.
    fn try_shell(
        &self,
        Shell { build, language, toolchain, .. }: &Shell,
        staged: &Staged,
        lost: &[PathBuf],
        headers: Option<&BTreeSet<String>>,
        folder: &Path,
    ) -> Result<Build<()>> {
        let (mut toolchain, mut files) = (Cow::Borrowed(&**toolchain), Cow::Borrowed(staged));
        let mut command = build.command.clone();
        if let Some((language, headers)) = language.as_ref().zip(headers) {
            let script = |compiler: &Path| with_fallbacks(compiler, language, headers);
            wrap_compilers(&self.host, toolchain.to_mut(), files.to_mut(), &mut command, script)?;
        }
        let mut job = copy::job(self, &toolchain, language.as_ref(), &files, &command)?;
        job.files.extend(lost.iter().map(|name| (name.clone(), Content::Folder)));
        let (stdout, finished) = run_build(&self.host, job)?;
        if let Some(message) = compile_error(&self.host, &finished.execution, &stdout, staged)? {
            return Ok(Err(message));
        }
        finished.save(Path::new("."), folder)?;
        // A command may send the compiler's words to either stream.
        let said = [&finished.execution.stderr[..], &stdout].concat();
        self.host.cache.log_build(folder, &String::from_utf8_lossy(&said));
        match executable(&build.run).filter(|name| !folder.join(name).is_file()) {
            Some(name) => find_program(&name, &build.command, staged, folder),
            None => Ok(Ok(())),
        }
    }
}

/// Gives its `name` to the program that `command` has made in `folder` under a name much like it.
/// If there is none, the folder is emptied.
fn find_program(name: &Path, command: &str, staged: &Staged, folder: &Path) -> Result<Build<()>> {
    let all = executables(folder);
    let mut made = Vec::from_iter(all.iter().filter_map(|it| it.strip_prefix(folder).ok()));
    made.retain(|it| !staged.files.contains_key(*it));
    // Windows adds `.exe` by itself, and letter case counts neither there nor on macOS.
    let plain = |it: &Path| disk::name_of(it).to_lowercase().trim_end_matches(".exe").to_owned();
    let same = made.iter().find(|it| it.parent() == name.parent() && plain(it) == plain(name));
    let path = folder.join(name);
    if let Some(same) = same.filter(|_| !path.exists()) {
        return fs::rename(folder.join(same), &path).at("create", &path).map(Ok);
    }
    empty_folder(folder)?;
    let others = text::list(made.iter().map(|it| it.display()));
    let others = if made.is_empty() { others } else { format!(" It made {others}.") };
    Ok(Err(format!("`{command}` ended without an error, but made no {}.{others}", name.display())))
}

impl Shell {
    /// Whether a run needs none of the sources.
    pub fn starts_machine_code(&self) -> bool {
        self.language.as_ref().is_some_and(Language::makes_executable)
            && executable(&self.build.run).is_some_and(|it| !self.staged.files.contains_key(&it))
    }

    /// The program that was built in `folder`. Each run starts in a copy of that folder.
    pub fn runnable(&self, key: Option<String>, folder: &Path) -> Runnable {
        let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
        let paths = entries.filter(|it| it.file_type().is_file()).map(walkdir::DirEntry::into_path);
        let file =
            |path: PathBuf| Some(SourceFile { name: path.strip_prefix(folder).ok()?.into(), path });
        let files: Vec<_> = paths.filter_map(file).collect();
        let mut toolchain = (*self.toolchain).clone();
        // An executable looks for the project's own libraries where they were built.
        let libraries = files.iter().filter(|it| it.name.extension() == Some("so".as_ref()));
        let libraries = std::env::join_paths(libraries.filter_map(|it| it.path.parent())).ok();
        let libraries = libraries.filter(|paths| !paths.is_empty());
        toolchain.extras.env.extend(libraries.map(|paths| ("LD_LIBRARY_PATH".into(), paths)));
        let workdir = Some(Arc::new(OwnFiles { files, ..OwnFiles::default() }));
        let start = start(&self.build.run, folder);
        Runnable { workdir, ..Runnable::new(key, Some(folder.into()), toolchain.into(), start) }
    }
}

/// The executable is started where it was built, since a case may have a file of its name.
fn start(run: &str, folder: &Path) -> CommandLine {
    if let Some(words) = words(run) {
        let mut argv: Vec<_> = words.into_iter().map(OsString::from).collect();
        executable(run).into_iter().for_each(|name| argv[0] = folder.join(name).into());
        return CommandLine::Fixed(argv);
    }
    let in_build = |word: &str| match word.strip_prefix("./").map(|name| folder.join(name)) {
        Some(path) if Tool::on_path(&path.to_string_lossy()).is_some() && !run.contains("cd ") => {
            text::shell_words([path.to_string_lossy()])
        }
        _ => word.to_owned(),
    };
    let command = run.split(' ').map(in_build).collect::<Vec<_>>().join(" ");
    CommandLine::Fixed(["sh", "-c", &format!("{command} \"$@\""), "sh"].map(Into::into).into())
}

/// The words of `run`, unless it takes a shell to read them.
fn words(run: &str) -> Option<Vec<String>> {
    let is_program =
        |first: &String| !first.contains('=') && !["exec", BuildCommand::NONE].contains(&&**first);
    let words = shlex::split(run).filter(|_| !run.contains(SHELL_MARKS))?;
    words.first().is_some_and(is_program).then_some(words)
}

/// The file of the build that `run` starts, if it plainly starts one.
fn executable(run: &str) -> Option<PathBuf> {
    let first = words(run)?.swap_remove(0);
    let is_built = first.contains('/') && !first.starts_with('/') && !first.contains("..");
    is_built.then(|| first.trim_start_matches("./").into())
}

/// The folders for output that a Makefile names, and that archives and git lose when they are empty.
fn lost_folders(staged: &Staged) -> Vec<PathBuf> {
    let mut lost = Vec::new();
    for (makefile, content) in staged.files.iter().filter(|(name, _)| is_makefile(name)) {
        let text = String::from_utf8_lossy(content);
        lost.extend(output_folders(&text).map(|name| makefile.with_file_name(name)));
    }
    lost.retain(|folder| !staged.files.keys().any(|name| name.starts_with(folder)));
    lost
}

/// The tool for want of which a build failed. A slip in a student's Makefile is no such tool.
fn absent_tool<'m>(message: &'m str, Shell { build, staged, .. }: &Shell) -> Option<&'m str> {
    let given = staged.given().filter(|(name, _)| is_makefile(name));
    let given: Vec<_> = given.map(|(_, content)| String::from_utf8_lossy(content)).collect();
    let is_authors = |name: &str| {
        let mut words = given.iter().flat_map(|text| text.split([' ', '\t', '\n', '=', '@']));
        programs_in(&build.command).any(|it| it == name)
            // A name with a dot is a file that the student had to bring.
            || (!name.contains('.') && words.any(|word| word == name))
    };
    // This is how the shells and make report a program that they cannot find.
    let not_found = regex!(
        r"(?m)^(?:\S*sh: (?:line )?(?:[0-9]+: )?|\S*make\S*: )([[:word:].+-]+): (?i:(?:command )?not found|No such file or directory)$"
    );
    let mut names = not_found.captures_iter(message).filter_map(|it| Some(it.get(1)?.as_str()));
    names.find(|name| is_build_tool(name) || is_authors(name))
}

fn not_installed(name: &str) -> Error {
    let (what, hint) = match Tool::find(name) {
        Some(_) => ("the sandbox hides", "list it under [needs] as one of `programs`".to_owned()),
        None => ("is not installed here", format!("install it: {}", Installer::of(name).command())),
    };
    Error::new(format!("the build needs `{name}`, which {what}")).hint(hint)
}

/// CMake gives the compiler whole paths, which lead to a folder that the student never sees.
fn without_build_folder(message: &str, staged: &Staged) -> String {
    let paths = message.split([' ', '\n', ':']).filter(|it| it.starts_with('/'));
    let folders = paths.filter(|it| !it.starts_with("/usr/")).flat_map(|path| {
        let names = staged.files.keys().filter(move |name| Path::new(path).ends_with(name));
        names.filter_map(move |name| path.strip_suffix(name.to_str()?))
    });
    let folder = folders.filter(|it| it.len() > 1).min_by_key(|it| it.len());
    folder.map_or(message.to_owned(), |folder| message.replace(folder, ""))
}

/// Removes what the build made on its way, since all that stays is copied for every case.
fn prune(folder: &Path, staged: &Staged, executable: Option<&Path>) -> Result<()> {
    let is_kept = |name: &Path| {
        staged.files.keys().map(PathBuf::as_path).chain(executable).any(|it| it.starts_with(name))
    };
    let mut entries = WalkDir::new(folder).min_depth(1).into_iter();
    while let Some(entry) = entries.next() {
        let entry = entry.map_err(|error| Error::walk(&error, folder))?;
        let (path, own) = (entry.path(), disk::name_of(entry.path()));
        let is_intermediate = match entry.file_type().is_dir() {
            true => own.starts_with('.') || INTERMEDIATE.contains(&&*own),
            false => [".o", ".a", ".d", ".rlib", ".gch"].iter().any(|end| own.ends_with(end)),
        };
        if !is_intermediate || path.strip_prefix(folder).is_ok_and(is_kept) {
            continue;
        }
        if entry.file_type().is_dir() {
            entries.skip_current_dir();
            fs::remove_dir_all(path).at("remove", path)?;
        } else {
            fs::remove_file(path).at("remove", path)?;
        }
    }
    Ok(())
}
