//! What makes a handout a repository: a README, a workflow, and git's settings.

use super::bundle::Bundle;
use super::{Exported, sources, spec};
use crate::error::Result;
use crate::problem::Course;
use crate::text;

const README: &str = include_str!("templates/README.md");
const WORKFLOW: &str = include_str!("templates/workflow.yml");
const ATTRIBUTES: &str = "\
# Cases are exact bytes: git must not change their line ends.
problems/*/cases/** -text
";

const UNPACK: &str = "tar -xzf .github/judge.tar.gz -C .github";
const INSTALL_GIVEN: &str = "Install `judge` as your instructor has told you. On Windows, use WSL.";
const INSTALL_COPY: &str = "\
If you have no `judge` yet, build the copy in this repository, which takes Rust. On Windows, use WSL.

```sh
tar -xzf .github/judge.tar.gz -C .github
cargo install --locked --path .github/judge
```";

pub fn add(
    bundle: &mut Bundle,
    course: &Course,
    problems: &[Exported],
    action: Option<&str>,
) -> Result<()> {
    let (steps, install) = match action {
        Some(action) => (format!("- uses: {action}"), INSTALL_GIVEN),
        None => {
            bundle.write(".github/judge.tar.gz", sources::archive()?)?;
            (format!("- run: {UNPACK}\n      - uses: ./.github/judge"), INSTALL_COPY)
        }
    };
    bundle.write(".github/workflows/judge.yml", WORKFLOW.replace("@STEPS@", &steps))?;
    bundle.write(".gitattributes", ATTRIBUTES)?;
    bundle.write(".gitignore", "/.github/judge/\n__pycache__/\ntarget/\n")?;
    bundle.write("judge.toml", spec::settings(&course.root)?)?;

    let first = problems.first().map_or("", |problem| &problem.id);
    let rows: Vec<_> = problems.iter().map(row).collect();
    let readme = README
        .replace("@INSTALL@", install)
        .replace("@FIRST@", &text::shell_words([text::safe(first)]))
        .replace("@ROWS@", &rows.join("\n"))
        .replace(
            "@TITLE@",
            &text::markdown(course.settings.title.as_deref().unwrap_or("Assignment")),
        );
    bundle.write("README.md", readme)
}

fn row(problem: &Exported) -> String {
    let Exported { id, max_score, unassessed, starter, .. } = problem;
    let (name, file) = (text::markdown(id), text::markdown(starter.as_deref().unwrap_or_default()));
    format!("| [{name}](<problems/{name}/>) | {file} | {max_score} | {unassessed} |")
}
