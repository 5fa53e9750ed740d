//! The names of the files and folders that make a course and a problem.
//!
//! The loaders read by these names, and intake keeps such files out of students' programs.

use std::path::{Path, PathBuf};

/// The extension of a case's input.
pub const INPUT: &str = "in";
/// The extensions that a case's expected output may have.
pub const ANSWERS: [&str; 3] = ["out", "ans", "expected"];
/// The extension of a case's command-line arguments.
pub const ARGUMENTS: &str = "args";

/// The extension of a folder whose files a case finds in its working folder.
pub const FILES: &str = "files";
/// The file that lists cases, in any folder of cases.
pub const CASES_TOML: &str = "cases.toml";

/// The folder of a problem's unit tests.
pub const TESTS: &str = "tests";
/// The file that lists those tests, in a problem that has no reference solution to list them with.
pub const TEST_LIST: &str = "tests.json";

/// The spec of a problem in the Kattis format.
pub const PROBLEM_YAML: &str = "problem.yaml";
/// The spec that DOMjudge writes beside `problem.yaml`, or in its place.
pub const DOMJUDGE_INI: &str = "domjudge-problem.ini";

/// The folders of a problem that hold its cases, in any format.
pub const CASE_FOLDERS: [&str; 2] = ["cases", "data"];
/// The folders of a problem that hold its solutions, in any format.
pub const SOLUTION_FOLDERS: [&str; 2] = ["solutions", "submissions"];
/// The other folders of a Kattis package that are for its authors alone.
pub const JURY_FOLDERS: [&str; 2] = ["generators", "solution"];
/// The script that starts the judge of a handout, and the words near its top by which it is known.
pub const LAUNCHER: &str = "judge";
pub const LAUNCHER_MARK: &str = "Starts the judge that comes with this assignment";
/// The stems that mark a driver in `include/`, since a script needs no entry point.
pub const DRIVER_STEMS: [&str; 3] = ["driver", "main", "__main__"];
/// What a driver calls the student's file, unless it says otherwise.
pub const DRIVEN_STEM: &str = "solution";

/// Whether a file with this extension, in any letter case, is a case's input or expected output.
pub fn is_case_data(extension: &str) -> bool {
    ANSWERS.iter().chain(&[INPUT]).any(|known| extension.eq_ignore_ascii_case(known))
}

/// Whether a file with this extension, in any letter case, is any part of a case.
pub fn is_case_file(extension: &str) -> bool {
    is_case_data(extension) || extension.eq_ignore_ascii_case(ARGUMENTS)
}

/// Whether a file of this name lists cases. Editors on Windows add `.txt` unasked.
pub fn is_case_list(name: &str) -> bool {
    name.to_ascii_lowercase().trim_end_matches(".txt") == CASES_TOML
}

/// The `problem.toml` of the problem in `dir`, which need not exist.
pub fn spec_path(dir: &Path) -> PathBuf {
    saved_as(dir, ["problem.toml", "problem.TOML", "Problem.toml", "PROBLEM.TOML"])
}

/// The `judge.toml` of the course in `root`, which need not exist.
pub fn settings_path(root: &Path) -> PathBuf {
    saved_as(root, ["judge.toml", "judge.TOML", "Judge.toml", "JUDGE.TOML"])
}

/// The first of `names` that exists. Windows and macOS ignore letter case, and editors there add
/// `.txt` unasked. Missing such a file would silently judge by the default limits.
fn saved_as(folder: &Path, names: [&str; 4]) -> PathBuf {
    let with_txt = format!("{}.txt", names[0]);
    let mut paths = names.into_iter().chain([&*with_txt]).map(|name| folder.join(name));
    paths.find(|path| path.exists()).unwrap_or_else(|| folder.join(names[0]))
}

/// Whether `dir` holds a problem's spec, in any format. Such a folder is never a student's work.
pub fn has_spec(dir: &Path) -> bool {
    spec_path(dir).is_file() || [PROBLEM_YAML, DOMJUDGE_INI].iter().any(|it| dir.join(it).is_file())
}

/// Whether `dir`, which lies among a course's problems, is one of them. A folder with cases counts
/// even without its spec, so that the lack is reported.
pub fn is_problem(dir: &Path) -> bool {
    has_spec(dir) || dir.join("cases").is_dir()
}
