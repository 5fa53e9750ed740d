//! The script that installs in an autograder's image what its problems need.

use std::collections::BTreeSet;

use super::image::{self, Toolchain};
use crate::engine::Engine;
use crate::framework::{self, About};
use crate::language::Language;
use crate::load::Course;
use crate::model::{Installer, Needs, Problem};
use crate::text;

const TEMPLATE: &str = include_str!("templates/setup.sh");

#[derive(Default)]
pub struct Setup {
    pub script: String,
    pub toolchains: Vec<Toolchain>,
    pub warnings: Vec<String>,
}

impl Setup {
    pub fn of<'a>(
        engine: &Engine,
        course: &Course,
        problems: &[Problem],
        languages: impl Iterator<Item = &'a Language>,
    ) -> Self {
        let (mut setup, mut needs) = (Self::default(), Needs::default());
        let mut installs =
            String::from_iter(languages.map(|it| setup.install_language(engine, problems, it)));
        problems.iter().for_each(|problem| needs.add(&problem.needs_with_tools()));
        installs += &install_needs(&needs, course.settings.languages.python_interpreter());
        let apt = BTreeSet::from_iter(frameworks(problems).flat_map(|it| it.apt));
        installs.extend(
            (!apt.is_empty()).then(|| format!("want_packages {}\n", text::shell_words(&apt))),
        );
        setup.warnings.extend(image::differences(&setup.toolchains));
        setup.warnings.extend(framework_warning(problems));
        setup.script = TEMPLATE
            .replace("@RUST_VERSION@", image::OLDEST_RUST)
            .replace("# @TRIALS@\n", &trials(problems))
            .replace("# @LANGUAGES@\n", &installs);
        setup
    }

    /// Notes the toolchain of `language`, and returns the lines that install it.
    fn install_language(
        &mut self,
        engine: &Engine,
        problems: &[Problem],
        language: &Language,
    ) -> String {
        let (tools, packages) = (language.tools().join(" "), language.packages.join(" "));
        let (mut toolchain, mut installer) =
            (Toolchain::of(engine, language), language.quirks().installer);
        let tests_it = |it: &&Problem| it.tested_language().is_some_and(|it| it.id == language.id);
        if frameworks(problems.iter().filter(tests_it)).any(|it| it.id == "node") {
            (toolchain, installer) = (toolchain.with_test_runner(), Some("want_node"));
        }
        let mut lines = String::new();
        if let Some((installer, version)) = installer.zip(toolchain.image.as_ref()) {
            lines += &format!("{installer} {version}\n");
        } else if language.packages.is_empty() {
            let id = &language.id;
            self.warnings
                .push(format!("nothing is installed for {id}: give it `packages` in judge.toml"));
        } else if !packages.is_empty() {
            lines += &format!("want {}\n", text::shell_words([tools, packages]));
        }
        if !language.version.is_empty() {
            lines += &format!("show_version {}\n", text::shell_words(&language.version));
        }
        self.toolchains.push(toolchain);
        lines
    }
}

/// The lines of the setup script that install `needs`.
fn install_needs(needs: &Needs, python: &str) -> String {
    let mut lines = String::new();
    for program in &needs.programs {
        lines += &match Installer::of(program) {
            Installer::Apt(package) => format!("want {program} {package}\n"),
            Installer::Rustup(name) => {
                format!("want_rust {}\nrustup component add {name}\n", image::OLDEST_RUST)
            }
        };
    }
    if !needs.python.is_empty() {
        let names = needs.python.iter().map(|name| Needs::pip_name(name));
        lines += &format!("want_python {}\n", text::shell_words([python].into_iter().chain(names)));
    }
    lines
}

fn frameworks<'a>(
    problems: impl IntoIterator<Item = &'a Problem>,
) -> impl Iterator<Item = About<'a>> {
    problems.into_iter().filter_map(|it| Some(it.tests.as_ref()?.framework.about()))
}

/// Says so if the tests were listed with this machine's own copy of a framework.
fn framework_warning(problems: &[Problem]) -> Option<String> {
    let uses_system = |problem: &&Problem| {
        let found = problem.tests.as_ref().and_then(|it| it.framework.find(&problem.needs.jars));
        found.is_some_and(|files| !files.is_empty())
    };
    let ids = BTreeSet::from_iter(frameworks(problems.iter().filter(uses_system)).map(|it| it.id));
    (!ids.is_empty()).then(|| {
        let (ids, base) = (text::list(ids), image::BASE);
        format!("the image has {ids} from {base}, which may be older than this machine's, so submit your solutions once")
    })
}

/// The lines of the setup script that try each built-in framework. With no reference to fail too,
/// one that is broken in the image would cost every student the points.
fn trials(problems: &[Problem]) -> String {
    let known = framework::builtin();
    let used = known
        .iter()
        .map(|it| it.about().id)
        .filter(|id| frameworks(problems).any(|it| it.id == *id));
    used.map(|id| format!("try_framework {id}\n")).collect()
}
