//! A copy of a submission in which a command of the problem's is run, such as `make` or a linter.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::builder::Builder;
use super::cargo;
use super::recipe::Recipe;
use super::stage::{Staged, read_all};
use super::toolchain::{BUILD_TOOLS, Toolchain};
use crate::error::Result;
use crate::language::{CARGO_LANGUAGE, Language, Values};
use crate::model::{Problem, programs_in};
use crate::sandbox::Job;
use crate::submission::{SourceFile, is_makefile, without_build_products};

/// Gives its arguments their run bit, which archives lose, and then runs the command in `$0`.
const WITH_SCRIPTS: &str = r#"chmod +x "$@" && exec sh -c "$0""#;

/// The student's `files` under their own names, with the problem's laid over them. Nothing that was
/// built on another machine is among them, so it cannot stand in for the sources.
pub fn stage(
    problem: &Problem,
    language: Option<&Language>,
    files: &[SourceFile],
) -> Result<Staged> {
    let mut staged = Staged::project(&Language::default(), &without_build_products(files))?;
    let given = problem.overlay(language.filter(|_| problem.build.is_some()).map(|it| &*it.id))?;
    for (name, content) in read_all(&Language::default(), &given)? {
        staged.files.retain(|own, _| !own.starts_with(&name) && !name.starts_with(own));
        // Of several Makefiles in one folder, make might prefer the student's.
        if is_read_by_make(&name) {
            let is_rival = |own: &Path| own.parent() == name.parent() && is_read_by_make(own);
            staged.files.retain(|own, _| staged.added.contains(own) || !is_rival(own));
        }
        staged.add(name, content);
    }
    staged.normalise(|name, content| {
        problem.known_languages.is_code(name) || is_makefile(name) || is_script(content)
    });
    Ok(staged)
}

fn is_read_by_make(name: &Path) -> bool {
    ["GNUmakefile", "makefile", "Makefile"].iter().any(|it| name.ends_with(it))
}

fn is_script(content: &[u8]) -> bool {
    content.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(content).starts_with(b"#!")
}

/// A job that runs `command` among the `staged` files. Their names are only ever arguments.
pub fn job<'a>(
    builder: &Builder,
    toolchain: &Toolchain,
    language: Option<&Language>,
    staged: &'a Staged,
    command: &str,
) -> Result<Job<'a>> {
    let is_program = |content: &[u8]| is_script(content) || content.starts_with(b"\x7FELF");
    let scripts = staged.files.iter().filter(|(_, content)| is_program(content));
    let scripts: Vec<_> = scripts.map(|(name, _)| Path::new(".").join(name)).collect();
    let lead_in = (!scripts.is_empty()).then_some(WITH_SCRIPTS);
    let words = ["sh", "-c"].into_iter().chain(lead_in).chain([command]).map(OsString::from);
    let argv = words.chain(scripts.into_iter().map(PathBuf::into_os_string)).collect();
    let limits = builder.host.options.build_limits();
    let mut job = Job { files: staged.contents(), ..toolchain.job(argv, limits) };
    let values = Values::default().sized(limits.memory);
    job.env.extend(language.iter().flat_map(|it| it.variables(&values)));
    if toolchain.has("cargo") {
        cargo::go_offline(&builder.host, &mut job)?;
    }
    Ok(job)
}

impl Builder {
    /// A job that runs `command` by `sh`, with the limits of a build, in a copy of the submission.
    pub fn shell_job<'a>(
        &self,
        problem: &Problem,
        recipe: &'a Recipe,
        command: &str,
    ) -> Result<Job<'a>> {
        let language = recipe.language.as_deref();
        let staged = recipe.copy.get_or_init(|| stage(problem, language, &recipe.handed_in));
        let staged = staged.as_ref().map_err(Clone::clone)?;
        job(self, &self.shell_tools(problem, language, &[command])?, language, staged, command)
    }

    /// What `commands` may start: what they name, the language's own tools, and the problem's needs.
    pub(super) fn shell_tools(
        &self,
        problem: &Problem,
        language: Option<&Language>,
        commands: &[&str],
    ) -> Result<Toolchain> {
        let mut names = Vec::from_iter(commands.iter().flat_map(|command| programs_in(command)));
        names.extend(language.filter(|it| it.id == CARGO_LANGUAGE).map(|_| "cargo"));
        names.extend(BUILD_TOOLS);
        let key = format!("shell {names:?}");
        let named = self.toolchains.get(key, || Ok(Toolchain::of_programs(names).into()))?;
        let own = language.map(|language| self.toolchain(language)).transpose()?;
        let tools = own.unwrap_or_default().with(&named);
        Ok(self.needed(problem)?.map_or(tools.clone(), |needed| tools.with(&needed)))
    }
}
