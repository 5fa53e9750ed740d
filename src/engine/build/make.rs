//! Builds a program with the student's own Makefile or `CMakeLists.txt`.

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;
use regex::{NoExpand, regex};
use walkdir::WalkDir;

use super::compile::{compile_error, empty_folder, run_build};
use super::makefile::{EVERY_GOAL, forgiving, installed_compiler, output_folders};
use super::recipe::{Make, Recipe, Steps};
use super::runnable::Build;
use super::stage::Staged;
use super::toolchain::{BUILD_TOOLS, Toolchain};
use crate::engine::Key;
use crate::engine::cache::THIS_JUDGE;
use crate::engine::host::Host;
use crate::error::{At, Error, Result};
use crate::language::Language;
use crate::sandbox::{Content, Job};
use crate::submission::{
    CMAKE_LISTS, SourceFile, is_executable, is_makefile, problem_for, without_build_products,
};

/// Builds the project in the folder `$0`. Only the compiler's complaints are for the student.
const CMAKE: &str =
    r#"cmake -Wno-dev -S "$0" -B judge-build >/dev/null && make -sk -C judge-build >/dev/null"#;

/// This takes the rules of the installed CMake, whichever that is.
const ANY_CMAKE: &str =
    "cmake_minimum_required(VERSION ${CMAKE_MAJOR_VERSION}.${CMAKE_MINOR_VERSION})";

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
    let mut toolchain = Toolchain::of_installed(&[&BUILD_TOOLS[..], &language.tools()].concat());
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
    staged.normalise(|name, _| name == makefile);
    // An IDE asks for the version of CMake that it came with, which an older one refuses unread.
    let version = regex!(r"(?i)cmake_minimum_required\s*\([^)]*\)");
    staged.rewrite(|name, text| {
        name.ends_with(CMAKE_LISTS).then(|| version.replace(text, NoExpand(ANY_CMAKE)).into())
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
    let home = staged.main.parent().unwrap_or(Path::new(""));
    let job = |words: &[&str]| {
        let mut argv = Vec::from_iter(words.iter().map(OsString::from));
        argv.push(Path::new(".").join(home).into());
        Job { files: staged.contents(), ..toolchain.job(argv, host.options.build_limits()) }
    };
    let run = |job: &Job<'_>, to: &Path| {
        let (stdout, finished) = run_build(host, job.clone())?;
        if to == folder {
            host.cache.log_build(folder, &String::from_utf8_lossy(&finished.execution.stderr));
        }
        let error = compile_error(host, &finished.execution, &stdout, staged)?;
        finished.save(Path::new("."), to).map(|()| error)
    };
    let outcome = |error: Option<String>| {
        error.filter(|_| executables(folder).is_empty()).map_or(Ok(()), Err)
    };
    if staged.main.ends_with(CMAKE_LISTS) {
        return run(&job(&["sh", "-c", CMAKE]), folder).map(outcome);
    }
    let text = String::from_utf8_lossy(&staged.files[&staged.main]);
    let forgiving = forgiving(&text);
    let mut job = job(&["make", "--keep-going", "-C"]);
    job.argv.extend(text.lines().filter_map(installed_compiler).map(Into::into));
    let mut error = run(&job, folder)?;
    let named = output_folders(&text);
    let absent = named.map(|name| home.join(name)).filter(|it| !staged.files.contains_key(it));
    job.files.extend(absent.map(|name| (name, Content::Folder)));
    job.files.retain(|(name, _)| *name != staged.main);
    job.files.push((staged.main.clone(), Content::Bytes(forgiving.as_bytes())));
    // Every goal comes last, since one such as `debug` may replace the program.
    for goal in [None, Some(EVERY_GOAL)] {
        if executables(folder).is_empty() {
            job.argv.extend(goal.map(Into::into));
            empty_folder(folder)?;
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
    Ok(outcome(error))
}

/// Whether some source has a `main` of which no executable in `folder` is made.
fn leaves_a_program_out(staged: &Staged, folder: &Path) -> bool {
    let built = executables(folder);
    staged.files.iter().any(|(name, content)| {
        !is_makefile(name)
            && regex!(r"(?-u)\bmain\s*\(").is_match(&String::from_utf8_lossy(content))
            && !built.iter().any(|it| may_be_made_from(it, name, staged))
    })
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
