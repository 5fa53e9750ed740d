//! What makes a handout a repository: a README, a workflow, git's settings, and the judge itself.

use flate2::Compression;
use sha2::{Digest, Sha256};

use super::bundle::Bundle;
use super::portable::{Binary, USUAL_MACHINE};
use super::{Exported, image, parts};
use crate::archive::pack;
use crate::error::{Error, Result};
use crate::load::Course;
use crate::units::{MIB, show_size};
use crate::{layout, text};

const README: &str = include_str!("templates/README.md");
const WORKFLOW: &str = include_str!("templates/workflow.yml");
const ATTRIBUTES: &str = include_str!("templates/gitattributes");
const IGNORED: &str = include_str!("templates/gitignore");
const LAUNCHER: &str = include_str!("templates/launcher.sh");

/// GitHub refuses a push with a larger file.
const MAX_ON_GITHUB: u64 = 100 * MIB;

const UNPACK: &str = "- run: tar -xzf .github/judge.tar.gz -C .github";
const FIND_BINARY: &str = r#"# If the handout's binary does not run here, this gives none, and the action builds one.
      - id: handout
        run: echo "binary=$(sh judge --print-binary)" >>"$GITHUB_OUTPUT""#;
const BINARY_INPUT: &str = "          binary: ${{ steps.handout.outputs.binary }}\n";

const INSTALL_GIVEN: &str = "Install `judge` as your instructor has told you. On Windows, use WSL.";
const INSTALL_COPY: &str = "\
If you have no `judge` yet, build the copy in this repository, which takes Rust. On Windows, use WSL.

```sh
sources=$(mktemp -d)
tar -xzf .github/judge.tar.gz -C \"$sources\"
(cd \"$sources\" && cargo install --locked --path judge)
```";
const INSTALL_NOTHING: &str = "\
`judge` comes with this repository, and runs on Linux as it is. On Windows, use WSL. On a Mac, its first run
builds it, which takes [Rust](https://rustup.rs) and some minutes. In this folder:";

/// Adds all but the binaries, for which the rest is written if it `has_binary`.
pub fn add(
    bundle: &mut Bundle,
    course: &Course,
    problems: &[Exported],
    action: Option<&str>,
    has_binary: bool,
) -> Result<()> {
    if action.is_none() || has_binary {
        bundle.write(".github/judge.tar.gz", parts::judge_sources()?)?;
    }
    let uses = format!("- uses: {}", action.unwrap_or("./.github/judge"));
    let steps =
        [has_binary.then_some(FIND_BINARY), action.is_none().then_some(UNPACK), Some(&uses)];
    let steps = Vec::from_iter(steps.into_iter().flatten()).join("\n      ");
    let workflow = WORKFLOW.replace("@STEPS@", &steps) + if has_binary { BINARY_INPUT } else { "" };
    bundle.write(".github/workflows/judge.yml", workflow)?;
    bundle.write(".gitattributes", ATTRIBUTES)?;
    bundle.write(".gitignore", IGNORED)?;

    let (install, command) = match action {
        // A lost run bit does not matter to `sh`.
        _ if has_binary => (INSTALL_NOTHING, "sh judge"),
        Some(_) => (INSTALL_GIVEN, "judge"),
        None => (INSTALL_COPY, "judge"),
    };
    let first = problems.first().map_or("", |problem| &problem.id);
    let title = course.settings.title.as_deref().unwrap_or("Assignment");
    let readme = README
        .replace("@INSTALL@", install)
        .replace("@JUDGE@", command)
        .replace("@FIRST@", &text::shell_words([text::safe(first)]))
        .replace("@ROWS@", &problems.iter().map(readme_row).collect::<Vec<_>>().join("\n"))
        .replace("@TITLE@", &text::markdown(title));
    bundle.write("README.md", readme)
}

fn readme_row(problem: &Exported) -> String {
    let Exported { id, max_score, unassessed, starter, submit, .. } = problem;
    let (name, file) = (text::markdown(id), text::markdown(starter.as_ref().unwrap_or(submit)));
    format!("| [{name}](<problems/{name}/>) | {file} | {max_score} | {unassessed} |")
}

/// Adds the binaries and their launcher. It returns a warning if most students can use none.
pub fn add_binaries(bundle: &mut Bundle, binaries: &[Binary]) -> Result<Option<String>> {
    let mut cases = String::new();
    for Binary { machine, content } in binaries {
        let packed = pack::gzip(content, Compression::default())
            .map_err(|it| Error::new("cannot pack the judge").cause(it));
        bundle.write(format!(".github/judge-{machine}.gz"), packed?)?;
        let (size, digest) = (content.len(), digest(content));
        cases += &format!("  Linux-{machine}) size={size} digest={digest} ;;\n");
    }
    let launcher = LAUNCHER
        .replace("  # @BINARIES@\n", &cases)
        .replace("@MARK@", layout::LAUNCHER_MARK)
        .replace("@VERSION@", env!("CARGO_PKG_VERSION"))
        .replace("@RUST_VERSION@", image::OLDEST_RUST)
        .replace("@SOURCES@", &digest(parts::judge_sources()?));
    bundle.script(layout::LAUNCHER, launcher)?;
    Ok(binaries.iter().all(|it| it.machine != USUAL_MACHINE).then(|| {
        format!(
            "the handout has no binary for {USUAL_MACHINE}, so most laptops and GitHub's runners \
             will build the sources; add one with --binary FILE"
        )
    }))
}

fn digest(content: &[u8]) -> String {
    Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn too_large_for_github(bundle: &Bundle) -> Option<String> {
    let large = text::list(bundle.larger_than(MAX_ON_GITHUB).map(|name| name.display()));
    (!large.is_empty()).then(|| {
        let most = show_size(MAX_ON_GITHUB);
        format!("GitHub takes no file of over {most}, so shrink these or hand out a zip: {large}")
    })
}
