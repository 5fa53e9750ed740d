//! Builds a program with the student's own Makefile or `CMakeLists.txt`.

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use memchr::memmem;
use regex_lite::{NoExpand, Regex};
use walkdir::WalkDir;

use super::compile::{compile_error, run_build};
use super::recipe::{Make, Recipe, Steps};
use super::runnable::Build;
use super::stage::Staged;
use super::toolchain::Toolchain;
use crate::engine::Key;
use crate::engine::cache::THIS_JUDGE;
use crate::engine::host::Host;
use crate::error::{At, Error, Result};
use crate::language::{Language, Tool, scan, source_as_utf8};
use crate::sandbox::{Content, Job};
use crate::submission::{
    CMAKE_LISTS, SourceFile, is_executable, is_makefile, problem_for, without_build_products,
};

/// A Makefile may count on these, where they are installed.
const TOOLS: [&str; 6] = ["make", "sh", "cc", "c++", "gcc", "g++"];
/// A Makefile may count on these folders, which archives and git lose when they are empty.
pub const OUTPUT_FOLDERS: [&str; 5] = ["obj", "objs", "bin", "build", "out"];
/// The goal that is added to a Makefile, and needs all of its own.
const EVERY_GOAL: &str = "judge-every-goal";
/// Builds the project in the folder `$0`. Only the compiler's complaints are for the student.
const CMAKE: &str =
    r#"cmake -Wno-dev -S "$0" -B judge-build >/dev/null && make -sk -C judge-build >/dev/null"#;

/// An IDE asks for the version of CMake that it came with, which an older one refuses unread.
static CMAKE_VERSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)cmake_minimum_required\s*\([^)]*\)").expect("a valid pattern")
});
/// This takes the rules of the installed CMake, whichever that is.
const ANY_CMAKE: &str =
    "cmake_minimum_required(VERSION ${CMAKE_MAJOR_VERSION}.${CMAKE_MINOR_VERSION})";
static MAIN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bmain\s*\(").expect("a valid pattern"));

/// The recipe for the executable that `targets` pick among those that `makefile` builds.
pub fn recipe(
    host: &Host,
    language: &Language,
    source: &Path,
    files: &[SourceFile],
    makefile: &Path,
    targets: &[String],
) -> Result<Recipe> {
    let is_cmake = makefile.ends_with(CMAKE_LISTS);
    let mut toolchain = Toolchain::of_installed(&[&TOOLS[..], &language.tools()].concat());
    let mut files = files.to_vec();
    if is_cmake {
        toolchain = toolchain.with(&Toolchain::of_programs(["cmake"]));
        files = without_build_products(&files);
    }
    let mut needed = ["make"].into_iter().chain(is_cmake.then_some("cmake"));
    if let Some(tool) = needed.find(|tool| !toolchain.has(tool)) {
        return Err(Error::new(format!("`{tool}` is not installed here"))
            .hint(format!("install it (Debian and Ubuntu: apt install {tool})")));
    }
    let mut staged = Staged::sources(language, makefile, &files, &[])?;
    staged.files.entry(makefile.into()).and_modify(|it| *it = source_as_utf8(std::mem::take(it)));
    staged.rewrite(|name, text| {
        name.ends_with(CMAKE_LISTS).then(|| CMAKE_VERSION.replace(text, NoExpand(ANY_CMAKE)).into())
    });
    let (toolchain, targets, source) = (Arc::new(toolchain), targets.into(), source.into());
    Ok(keyed(host, Make { staged, toolchain, build_key: String::new(), targets, source }))
}

/// The recipe of `make`, whose `build_key` is made anew.
pub fn keyed(host: &Host, mut make: Make) -> Recipe {
    // No command in the key says how the Makefile is run, so this build of the judge stands for that.
    let key = Key::new("make").value((&*THIS_JUDGE, host.sandbox.level(), &make.toolchain));
    make.build_key = make.staged.add_to(key).finish();
    let key = Key::new("target").value((&make.build_key, &make.source, &make.targets)).finish();
    Recipe::new(key, Some(make.staged.fingerprint.clone()), Steps::Make(Box::new(make)))
}

/// Leaves in `folder` what the Makefile makes: by its first goal, or else by all of them. It may fail
/// after it made the program, as when it goes on to run tests.
pub fn build(host: &Host, make: &Make, folder: &Path) -> Result<Build<()>> {
    let Make { staged, toolchain, .. } = make;
    let (home, text) = (
        staged.main.parent().unwrap_or(Path::new("")),
        String::from_utf8_lossy(&staged.files[&staged.main]),
    );
    let forgiving = forgiving(&text);
    let mut argv: Vec<OsString> =
        vec!["make".into(), "--keep-going".into(), "-C".into(), Path::new(".").join(home).into()];
    argv.extend(text.lines().filter_map(installed_compiler).map(Into::into));
    let is_cmake = staged.main.ends_with(CMAKE_LISTS);
    if is_cmake {
        argv = vec!["sh".into(), "-c".into(), CMAKE.into(), Path::new(".").join(home).into()];
    }
    let mut job =
        Job { files: staged.contents(), ..toolchain.job(argv, host.options.build_limits()) };
    let run = |job: &Job<'_>, to: &Path| {
        let (stdout, finished) = run_build(host, job.clone())?;
        if to == folder {
            host.cache.log_build(folder, &String::from_utf8_lossy(&finished.execution.stderr));
        }
        let error = compile_error(host, &finished.execution, &stdout, staged)?;
        finished.save(Path::new("."), to).map(|()| error)
    };
    let mut error = run(&job, folder)?;
    if is_cmake {
        return Ok(error.filter(|_| executables(folder).is_empty()).map_or(Ok(()), Err));
    }
    let named =
        OUTPUT_FOLDERS.into_iter().filter(|it| scan::identifiers(&text).any(|word| word == *it));
    let absent = named.map(|name| home.join(name)).filter(|it| !staged.files.contains_key(it));
    job.files.extend(absent.map(|name| (name, Content::Folder)));
    job.files.retain(|(name, _)| *name != staged.main);
    job.files.push((staged.main.clone(), Content::Bytes(forgiving.as_bytes())));
    // Every goal comes last, since one such as `debug` may replace the program.
    for goal in [None, Some(EVERY_GOAL)] {
        if executables(folder).is_empty() {
            job.argv.extend(goal.map(Into::into));
            std::fs::remove_dir_all(folder).at("remove", folder)?;
            std::fs::create_dir(folder).at("create", folder)?;
            error = error.or(run(&job, folder)?);
        }
    }
    // The first goal may build only a test. What it built is kept apart, and counts first.
    if job.argv.last().is_some_and(|it| it != EVERY_GOAL) && leaves_a_program_out(staged, folder) {
        let rest = folder.join(EVERY_GOAL);
        job.argv.push(EVERY_GOAL.into());
        std::fs::create_dir_all(&rest).at("create", &rest)?;
        run(&job, &rest)?;
    }
    Ok(error.filter(|_| executables(folder).is_empty()).map_or(Ok(()), Err))
}

/// Whether some source has a `main` of which no executable in `folder` is made.
fn leaves_a_program_out(staged: &Staged, folder: &Path) -> bool {
    let built = executables(folder);
    staged.files.iter().any(|(name, content)| {
        !is_makefile(name)
            && MAIN.is_match(&String::from_utf8_lossy(content))
            && !built.iter().any(|it| may_be_made_from(it, name, staged))
    })
}

/// For a line such as `CC = clang-12`, the setting that names this machine's compiler in its place.
pub fn installed_compiler(line: &str) -> Option<String> {
    let (variable, value) = scan::before(line, "#").split_once('=')?;
    let (variable, name) =
        (variable.trim_end_matches([' ', '\t', ':', '?']), value.split_whitespace().next()?);
    let is_absent =
        ["CC", "CXX"].contains(&variable) && !name.contains('$') && Tool::find(name).is_none();
    is_absent.then(|| format!("{variable}={}", value.trim().replacen(name, own_compiler(name), 1)))
}

fn own_compiler(name: &str) -> &'static str {
    if name.contains("++") { "c++" } else { "cc" }
}

/// The Makefile `text` with [`EVERY_GOAL`], with no `rm` or `mkdir` that could spoil it, and with this machine's
/// compiler for one that is absent.
pub fn forgiving(text: &str) -> String {
    let mend = |line: &str| {
        let recipe =
            line.strip_prefix('\t').unwrap_or_default().trim_start_matches(['@', '-', ' ']);
        let command = recipe.split_whitespace().next().unwrap_or_default();
        let is_compiler = ["clang", "gcc", "g++"].iter().any(|it| command.contains(it));
        match command {
            "rm" | "/bin/rm" | "$(RM)" | "${RM}" => line.replacen(command, "true", 1),
            "mkdir" => line.replacen(command, "mkdir -p", 1),
            _ if is_compiler && Tool::find(command).is_none() => {
                line.replacen(command, own_compiler(command), 1)
            }
            _ => line.to_owned(),
        }
    };
    let lines: Vec<_> = text.lines().map(mend).collect();
    let goals: Vec<_> = text.lines().filter_map(goal).collect();
    format!("{}\n\n{EVERY_GOAL}: {}\n", lines.join("\n"), goals.join(" "))
}

/// The goal that a line begins a rule for, unless that would remove what was built.
fn goal(line: &str) -> Option<&str> {
    let (name, rest) = line.split_once(':')?;
    let name = name.trim_end();
    let is_word = name.starts_with(|c: char| c.is_alphanumeric() || c == '$')
        && name.chars().all(|c| c.is_alphanumeric() || "_-./$(){}".contains(c))
        && name.matches(['(', '{']).count() == name.matches([')', '}']).count();
    (is_word && !rest.starts_with('=') && !name.contains("clean")).then_some(name)
}

/// The executable in the built `folder` that is the program.
pub fn target(make: &Make, folder: &Path) -> Build<PathBuf> {
    let mut built = executables(folder);
    built.retain(|path| may_be_made_from(path, &make.source, &make.staged));
    let is_by_first_goal = |path: &PathBuf| !path.starts_with(folder.join(EVERY_GOAL));
    if built.iter().any(is_by_first_goal) {
        built.retain(is_by_first_goal);
    }
    let is_named = |path: &Path, name| {
        problem_for(path.file_name().unwrap_or_default().as_ref(), &[name]).is_some()
    };
    let named = make.targets.iter().find_map(|name| built.iter().position(|it| is_named(it, name)));
    let index = named.or((built.len() == 1).then_some(0));
    let failure =
        || format!("The Makefile builds no single executable from {}.", make.source.display());
    index.map(|index| built.swap_remove(index)).ok_or_else(failure)
}

/// Machine code holds the names of its sources, unless it is stripped and holds none of them.
fn may_be_made_from(executable: &Path, source: &Path, staged: &Staged) -> bool {
    let content = std::fs::read(executable).unwrap_or_default();
    let holds = |before: &str, source: &Path| {
        let name = format!("{before}{}\0", source.file_name().unwrap_or_default().display());
        memmem::find(&content, name.as_bytes()).is_some()
    };
    let mut others = staged.files.keys().filter(|it| it.extension() == source.extension());
    !content.starts_with(b"#!") && (holds("", source) || !others.any(|it| holds("\0", it)))
}

/// No file that was handed in has its run bit, so these are what the build made.
pub fn executables(folder: &Path) -> Vec<PathBuf> {
    let runs = |path: &Path| path.metadata().is_ok_and(|it| it.permissions().mode() & 0o100 != 0);
    // CMake builds programs of its own to try the compiler.
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(|entry| entry.file_name() != "CMakeFiles").flatten();
    let paths = entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
    paths
        .filter(|path| runs(path) && is_executable(path) && path.extension() != Some("so".as_ref()))
        .collect()
}
