//! The toolchains that an autograder's image will have, beside those of this machine.

use regex::Regex;
use serde::Serialize;

use crate::engine::Engine;
use crate::language::Language;
use crate::text;

/// The image that Gradescope selects for a new autograder.
pub const BASE: &str = "Ubuntu 22.04";

/// The version that each package has there. Ubuntu's updates never change these digits.
const VERSIONS: [(&str, &str); 8] = [
    ("gcc", "11"),
    ("g++", "11"),
    ("python3", "3.10"),
    ("default-jdk-headless", "11"),
    ("openjdk-17-jdk-headless", "17"),
    ("openjdk-21-jdk-headless", "21"),
    ("golang-go", "1.18"),
    ("nodejs", "12"),
];

/// The judge itself may have to be built in the image, so no older Rust will do.
pub const OLDEST_RUST: &str = env!("CARGO_PKG_RUST_VERSION");

const USUAL_NODE: &str = "20.20.2";

/// One language's toolchain in the image and on this machine.
#[derive(Serialize)]
pub struct Toolchain {
    pub language: String,
    /// The packages that are installed for it, or rustup.
    pub source: String,
    /// The version in the image, unless it is of a package that is not known here.
    pub image: Option<String>,
    /// The version on this machine, if it is installed and tells one.
    pub here: Option<String>,
}

impl Toolchain {
    pub fn of(engine: &Engine, language: &Language) -> Self {
        let told = engine.builder.toolchain(language).ok().and_then(|it| it.version.clone());
        let (source, image) = if language.quirks().installer.is_some() {
            ("rustup".to_owned(), Some(rust_release(told.as_deref().unwrap_or_default())))
        } else {
            let known =
                VERSIONS.iter().find(|(name, _)| language.packages.iter().any(|it| it == name));
            (language.packages.join(" "), known.map(|&(_, version)| version.to_owned()))
        };
        let here = told.as_deref().and_then(number_in).map(str::to_owned);
        Self { language: language.name.clone(), source, image, here }
    }

    /// This machine's Node.js in place of Ubuntu's, which has no test runner.
    pub fn with_test_runner(self) -> Self {
        let image = self.here.clone().or(Some(USUAL_NODE.to_owned()));
        Self { source: "Node.js's own release".to_owned(), image, ..self }
    }

    /// `Java 11 (17.0.2 here)`, if the two are different releases.
    fn difference(&self) -> Option<String> {
        let (image, here) = (self.image.as_ref()?, self.here.as_ref()?);
        let differs = !digits(here).starts_with(&digits(image));
        differs.then(|| format!("{} {image} ({here} here)", self.language))
    }
}

/// A warning, if the problems were verified with other releases than the image will have.
pub fn differences(toolchains: &[Toolchain]) -> Option<String> {
    let differing: Vec<_> = toolchains.iter().filter_map(Toolchain::difference).collect();
    (!differing.is_empty()).then(|| {
        format!(
            "the image's toolchains differ from this machine's: {}. A program that works here may \
             fail there, so submit your solutions once, and tell students the versions",
            text::list(differing)
        )
    })
}

/// The release for rustup to install: this machine's, if that is a stable one and new enough.
fn rust_release(told: &str) -> String {
    let stable = number_in(told).filter(|number| !told.contains(&format!("{number}-")));
    stable.filter(|it| digits(it) >= digits(OLDEST_RUST)).unwrap_or(OLDEST_RUST).to_owned()
}

/// The version in a tool's answer. The tool's own name may hold digits too, but no dot.
fn number_in(told: &str) -> Option<&str> {
    Some(Regex::new(r"(?-u)\d+(\.\d+)+|\d+$").ok()?.find(told)?.as_str())
}

fn digits(version: &str) -> Vec<u32> {
    version.split('.').map_while(|part| part.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_differs_by_the_digits_that_the_image_fixes() {
        for (told, image, differs) in [
            ("x86_64-linux-gnu-gcc-11 (Ubuntu 11.4.0-1ubuntu1~22.04) 11.4.0", "11", false),
            ("cc (Debian 12.2.0-14) 12.2.0", "11", true),
            ("Python 3.10.12", "3.10", false),
            ("Python 3.1.5", "3.10", true),
            ("javac 21", "11", true),
            ("go version go1.18.1 linux/amd64", "1.18", false),
            ("v120.1.0", "12", true),
        ] {
            let (image, here) = (Some(image.into()), number_in(told).map(str::to_owned));
            let toolchain = Toolchain { language: "L".into(), source: String::new(), image, here };
            assert_eq!(differences(&[toolchain]).is_some(), differs, "{told}");
        }
    }

    #[test]
    fn the_image_gets_this_machines_rust_if_rustup_has_it_and_it_builds_the_judge() {
        assert_eq!(rust_release("rustc 1.200.1 (abc 2040-01-01)"), "1.200.1");
        for told in ["rustc 1.200.0-nightly (abc 2040-01-01)", "rustc 1.63.0", ""] {
            assert_eq!(rust_release(told), OLDEST_RUST);
        }
    }
}
