//! What a problem needs on the machine, besides its languages, and the commands that install it.

use std::path::PathBuf;

use crate::framework::About;
use crate::language::Tool;
use crate::text;

/// The programs that rustup installs, each with its component.
const RUSTUP_NAMES: [(&str, &str); 3] =
    [("cargo-clippy", "clippy"), ("cargo-fmt", "rustfmt"), ("rustfmt", "rustfmt")];
/// The modules that pip knows by another name. Installing the module's own would be a stranger's code.
const PIP_NAMES: [(&str, &str); 8] = [
    ("bs4", "beautifulsoup4"),
    ("cv2", "opencv-python-headless"),
    ("dateutil", "python-dateutil"),
    ("gradescope_utils", "gradescope-utils"),
    ("PIL", "Pillow"),
    ("skimage", "scikit-image"),
    ("sklearn", "scikit-learn"),
    ("yaml", "PyYAML"),
];

/// `[needs]`, of a problem together with its course. No name holds anything that a shell would read.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Needs {
    pub programs: Vec<String>,
    /// Python's libraries, by the name that pip or `import` takes.
    pub python: Vec<String>,
    pub jars: Vec<PathBuf>,
}

/// How a needed program is installed.
pub enum Installer<'a> {
    Apt(&'a str),
    Rustup(&'a str),
}

impl Needs {
    pub fn of_framework(about: &About<'_>) -> Self {
        let owned = |names: &[&str]| names.iter().map(ToString::to_string).collect();
        Self { programs: owned(&about.programs), python: owned(about.python), jars: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Adds those of `other` that are not yet here.
    pub fn add(&mut self, other: &Self) {
        fn join<T: Clone + PartialEq>(own: &mut Vec<T>, more: &[T]) {
            for item in more {
                own.extend((!own.contains(item)).then(|| item.clone()));
            }
        }
        join(&mut self.programs, &other.programs);
        join(&mut self.python, &other.python);
        join(&mut self.jars, &other.jars);
    }

    /// The name by which a program is likely to import one of [`Needs::python`].
    pub fn module_name(library: &str) -> String {
        let known = PIP_NAMES.iter().find(|(_, pip)| pip.eq_ignore_ascii_case(library));
        known.map_or(library, |(module, _)| module).replace('-', "_")
    }

    /// The name by which pip installs one of [`Needs::python`].
    pub fn pip_name(library: &str) -> &str {
        other_name(&PIP_NAMES, library).unwrap_or(library)
    }
}

impl<'a> Installer<'a> {
    pub fn of(program: &'a str) -> Self {
        match other_name(&RUSTUP_NAMES, program) {
            Some(component) => Self::Rustup(component),
            None => Self::Apt(other_name(&Tool::APT_NAMES, program).unwrap_or(program)),
        }
    }

    /// A container has no `sudo`, and its user is root.
    pub fn apt_get(arguments: &str) -> String {
        let sudo = Tool::on_path("sudo").map_or("", |_| "sudo ");
        format!("{sudo}apt-get {arguments}")
    }

    pub fn apt_install(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        Self::apt_get(&format!("install -y {}", text::shell_words(names)))
    }

    /// The command, as it is typed on Debian and Ubuntu.
    pub fn command(&self) -> String {
        match self {
            Self::Apt(name) => Self::apt_get(&format!("install -y {name}")),
            Self::Rustup(name) => format!("rustup component add {name}"),
        }
    }
}

fn other_name<'a>(table: &[(&str, &'a str)], name: &str) -> Option<&'a str> {
    table.iter().find(|(known, _)| *known == name).map(|(_, other)| *other)
}
