//! Finds what a problem needs on this machine, and puts it within a job's reach.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::builder::Builder;
use super::compile::write_file;
use super::toolchain::Toolchain;
use crate::engine::{Key, describe};
use crate::error::{At, Error, Result};
use crate::language::{Languages, Tool};
use crate::model::{Installer, Needs, Problem};
use crate::sandbox::Exit;
use crate::{disk, text};

/// Prints a line for each library: its version, `?` if it tells none, or nothing if it is absent.
/// A wheel's folder has the version in its name. To import `importlib.metadata` takes 100 ms.
const FIND_LIBRARIES: &str = "\
import os, sys
folders = [name for top in filter(os.path.isdir, sys.path) for name in os.listdir(top)]
wheels = [name[:-10].partition('-') for name in folders if name.endswith('.dist-info')]
versions = {name.lower(): version for name, _, version in reversed(wheels)}
def version(name, pip_name):
    import importlib.metadata, importlib.util
    try:
        return importlib.metadata.version(pip_name)
    except Exception:
        try:
            return '?' if importlib.util.find_spec(name.replace('-', '_')) else ''
        except Exception:
            return ''
for name, pip_name in zip(sys.argv[1::2], sys.argv[2::2]):
    print(versions.get(pip_name.lower().replace('-', '_')) or version(name, pip_name))
";

/// One need, and whether this machine meets it.
#[derive(Serialize)]
pub struct Need {
    /// The key of `[needs]` that lists it.
    pub kind: &'static str,
    pub name: String,
    /// Its path or its version, if it is installed.
    pub found: Option<String>,
    /// The command that installs it on Debian and Ubuntu.
    pub install: Option<String>,
}

impl Builder {
    /// Looks for each of `needs`. Python's libraries are looked for as a program would, in the sandbox.
    pub fn look_for(&self, needs: &Needs, languages: &Languages) -> Result<Vec<Need>> {
        let program = |name: &String| Need {
            kind: "programs",
            name: name.clone(),
            found: Tool::find(name).map(|tool| tool.program.display().to_string()),
            install: Some(Installer::of(name).command()),
        };
        let jar = |path: &PathBuf| {
            let (name, found) = (disk::name_of(path), Some(text::path(path)));
            Need { kind: "jars", name, found, install: None }
        };
        let mut all: Vec<_> = needs.programs.iter().map(program).collect();
        if !needs.python.is_empty() {
            let (python, interpreter) = (self.python(languages)?, languages.python_interpreter());
            let names = needs.python.iter().flat_map(|name| [name, Needs::pip_name(name)]);
            let argv = [interpreter, "-c", FIND_LIBRARIES].into_iter().chain(names);
            let job = python.job(argv.map(Into::into).collect(), self.host.options.tool_limits());
            let (stdout, finished) = self.host.capture(&job)?;
            let run = &finished.execution;
            if run.exit != Exit::Code(0) {
                let error = Error::new("cannot ask Python for its libraries");
                return Err(error.cause(describe::cause(run)));
            }
            let stdout = String::from_utf8_lossy(&stdout);
            let versions = stdout.lines().chain(std::iter::repeat(""));
            all.extend(needs.python.iter().zip(versions).map(|(name, version)| Need {
                kind: Languages::PYTHON,
                name: name.clone(),
                found: (!version.is_empty()).then(|| version.to_owned()),
                install: Some(format!("{interpreter} -m pip install {}", Needs::pip_name(name))),
            }));
        }
        all.extend(needs.jars.iter().map(jar));
        Ok(all)
    }

    /// What the jobs of `problem` must have in reach. The error names all that has to be installed.
    pub fn needed(&self, problem: &Problem) -> Result<Option<Arc<Toolchain>>> {
        (!problem.needs.is_empty()).then(|| self.within_reach(problem, &problem.needs)).transpose()
    }

    pub(super) fn within_reach(&self, problem: &Problem, needs: &Needs) -> Result<Arc<Toolchain>> {
        let Problem { id, known_languages, .. } = problem;
        let gather = || {
            let found = self.look_for(needs, known_languages)?;
            let absent = found.iter().filter(|need| need.found.is_none()).map(|need| {
                let what = if need.kind == "programs" { "program" } else { "Python library" };
                let (name, install) = (&need.name, need.install.as_deref().unwrap_or_default());
                Error::new(format!("{id} needs the {what} `{name}`, which is not installed here"))
                    .hint(format!("install it: {install}"))
            });
            Error::all(absent.collect())?;
            let mut tools = Toolchain::of_programs(needs.programs.iter().map(String::as_str));
            if !needs.python.is_empty() {
                tools = tools.with(&self.python(known_languages)?);
            }
            let libraries = found.into_iter().filter(|need| need.kind == Languages::PYTHON);
            tools.extras.versions = libraries.filter_map(|need| need.found).collect();
            tools.extras.modules = needs.python.iter().map(|it| Needs::module_name(it)).collect();
            tools.extras.class_path = self.copy_jars(&needs.jars)?;
            Ok(Arc::new(tools))
        };
        self.needs.get((problem.dir.clone(), format!("{needs:?}")), gather)
    }

    /// Python, with the libraries that pip has installed in the user's home.
    fn python(&self, languages: &Languages) -> Result<Toolchain> {
        let python = self.toolchain(&languages.require(Languages::PYTHON)?)?;
        Ok(Toolchain::clone(&python).with_user_libraries())
    }

    /// Programs cannot see the course, so they get copies, whose paths change with their content.
    fn copy_jars(&self, jars: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let copy = |jar: &PathBuf| {
            let name = disk::name_of(jar).replace(':', "_");
            let key = Key::new("jar").value((&name, disk::digest(jar).at("read", jar)?)).finish();
            let fill =
                |to: &Path| write_file(&mut File::open(jar).at("read", jar)?, &to.join(&name));
            Ok(self.host.cache.ensure_build(&key, fill)?.join(&name))
        };
        jars.iter().map(copy).collect()
    }
}
