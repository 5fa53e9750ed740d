//! Compiles each source by itself, and links one test file with the student's objects.
//!
//! A job holds only the files that its source includes, so what has nothing of a student's in it,
//! or only the header that was handed out, is compiled once for the class.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::sources::{adapted, closure, has_tests, leading_header};
use crate::error::Result;
use crate::framework::beside::helpers;
use crate::framework::common::{EXECUTABLE, module_name, text_file};
use crate::framework::contract::{Built, Code, Files, Suite, Workshop};
use crate::language::Values;
use crate::language::scan::tokens;
use crate::sandbox::{Content, Job};

const OBJECT: &str = ".judge.o";
const HARNESS: (&str, &str) = (".judge/main.cc", include_str!("harness.cc"));
/// With this, the student's `main` gives way to the harness's.
const WEAK_MAIN: (&str, &str) = (".judge/weak.h", "#pragma weak main\n");
const STUBS: &str = ".judge/undefined.cc";

/// Each source's name and its object, or else the compiler's message.
type Objects = Result<Vec<(PathBuf, PathBuf)>, String>;

/// What is compiled, and how.
#[derive(Clone, Copy)]
struct Unit<'a> {
    files: &'a Files,
    source: &'a Path,
    /// The options that the course's flags may override.
    options: &'a [&'a str],
    /// Whether it is the problem's, so that no warning in it counts.
    is_test: bool,
}

/// The student's sources, compiled.
pub fn objects(shop: &dyn Workshop, code: Code<'_>) -> Result<Objects> {
    let (language, files) = (shop.language(), code.files);
    let is_own_test = |name: &Path| {
        name.file_stem().is_some_and(|stem| *stem != *module_name(code.problem))
            && has_tests(name, &String::from_utf8_lossy(&files[name]))
    };
    let code_files = files.keys().filter(|it| language.is_code(it) && !is_own_test(it));
    // A template's source is often included by its header, and is no unit of its own.
    let included = code_files
        .clone()
        .flat_map(|it| closure(files, it).into_iter().filter(move |name| name != it));
    let included = BTreeSet::from_iter(included);
    let sources = code_files.filter(|it| language.may_link(it) && !included.contains(*it));
    let mut objects = Vec::new();
    for source in sources {
        match compile(shop, Unit { files, source, options: &[], is_test: false })? {
            Ok(folder) => objects.push((source.clone(), folder.join(OBJECT))),
            Err(message) => return Ok(Err(message)),
        }
    }
    Ok(Ok(objects))
}

/// Builds the test file into a program, which lies in the folder that is returned.
pub fn executable(shop: &dyn Workshop, suite: Suite<'_>) -> Result<Built> {
    let language = shop.language();
    let mut objects = match objects(shop, suite.code)? {
        Ok(objects) => objects,
        Err(message) => return Ok(Err(message)),
    };
    let mut helpers = helpers(suite, has_tests);
    helpers.retain(|(name, content)| !has_tests(name, &String::from_utf8_lossy(content)));
    let known = Vec::from_iter(helpers.iter().map(|it| it.0).chain(suite.code.files.keys()));
    let mut files = suite.code.files.clone();
    files.extend(helpers.iter().map(|&(name, content)| (name.clone(), adapted(content, &known))));
    files.insert(suite.file.into(), adapted(suite.text.as_bytes(), &known));
    files.insert(HARNESS.0.into(), HARNESS.1.into());

    let included = closure(&files, suite.file);
    objects.retain(|(source, _)| !included.contains(source));
    // The tests compile much faster unoptimised, but code that is all in headers is timed in them.
    let has_code = objects.iter().any(|(source, _)| !suite.code.given.contains(source));
    let options: &[_] = if has_code { &["-O0"] } else { &[] };
    let has_main = |name: &Path| memmem::find(&files[name], b"judge_main").is_some();
    let mut sources = Vec::from_iter(helpers.iter().map(|(name, _)| name.as_path()));
    sources.retain(|it| {
        language.may_link(it) && !included.contains(*it) && !(has_main(it) && has_main(suite.file))
    });
    for source in [suite.file, Path::new(HARNESS.0)].into_iter().chain(sources) {
        match compile(shop, Unit { files: &files, source, options, is_test: true })? {
            Ok(folder) => objects.push((source.into(), folder.join(OBJECT))),
            Err(message) => return Ok(Err(message)),
        }
    }
    link_with_stubs(shop, &objects, &files)
}

/// Links `objects`, which come from `files`, with a stub for each function that none defines.
fn link_with_stubs(
    shop: &dyn Workshop,
    objects: &[(PathBuf, PathBuf)],
    files: &Files,
) -> Result<Built> {
    let linked = link(shop, objects, "", false)?;
    let Some(message) = linked.as_ref().err().filter(|it| undefined(it).next().is_some()) else {
        return Ok(linked);
    };
    // The linker names at most five uses of a function, and none by way of another function. So each
    // is linked to a stub, which fails just those tests that reach it.
    let mangled = link(shop, objects, "", true)?.err().unwrap_or_default();
    let texts = Vec::from_iter(files.values().map(|it| String::from_utf8_lossy(it)));
    let is_called =
        |name: &str| texts.iter().any(|it| tokens(it).windows(2).any(|it| it == [name, "("]));
    let pairs = BTreeSet::from_iter(undefined(&mangled).zip(undefined(message)));
    let functions = pairs.into_iter().filter(|(_, name)| name.contains('(') || is_called(name));
    let stub = |(index, (symbol, name)): (usize, (&str, &str))| {
        format!(
            "void stub{index}() __asm__({symbol:?}); void stub{index}() {{ judge_undefined({name:?}); }}\n"
        )
    };
    let stubs: String = functions.enumerate().map(stub).collect();
    let stubs = format!("extern \"C\" void judge_undefined(const char*);\n{stubs}");
    link(shop, objects, &stubs, false)
}

/// The names that the linker's `message` misses.
fn undefined(message: &str) -> impl Iterator<Item = &str> {
    message
        .lines()
        .filter_map(|line| line.split_once("undefined reference to `")?.1.strip_suffix('\''))
}

fn compile(shop: &dyn Workshop, unit: Unit<'_>) -> Result<Built> {
    let Unit { files, source, options, is_test } = unit;
    let (language, needed) = (shop.language(), closure(files, source));
    let is_c = language.is_foreign_source(source);
    let mut words = Vec::from_iter(["-g1"].iter().chain(options).map(OsString::from));
    let header =
        leading_header(&String::from_utf8_lossy(&files[source])).filter(|_| is_test && !is_c);
    let precompiled =
        header.map(|it| precompile(shop, it, &words)).transpose()?.and_then(Result::ok);
    words.extend(precompiled.iter().flat_map(|it| ["-include".into(), it.join("all.h").into()]));
    let yields = source != Path::new(HARNESS.0);
    words.extend(["-include", WEAK_MAIN.0].into_iter().filter(|_| yields).map(Into::into));
    // A student's `string.h` must not take the place of the system's.
    let folders = needed.iter().flat_map(|it| it.ancestors().skip(1));
    for folder in BTreeSet::from_iter(folders).into_iter().map(|it| Path::new(".").join(it)) {
        words.extend(["-iquote".into(), folder.clone().into(), "-idirafter".into(), folder.into()]);
    }
    words.extend(["-xc", "-std=gnu17", "-fcommon"].into_iter().filter(|_| is_c).map(Into::into));
    // Such a name would be taken for an option, or for a file of options.
    let is_odd = source.to_string_lossy().starts_with(['-', '@']);
    words.extend(["-c".into(), Path::new(if is_odd { "." } else { "" }).join(source).into()]);

    let mut first = None::<String>;
    let fallback = Some(&language.fallback).filter(|it| !(it.is_empty() || is_test || is_c));
    for template in [&language.build].into_iter().chain(fallback) {
        let mut job = command(shop, template, &words, OBJECT)?;
        job.argv.retain(|it| {
            !(is_c && it.to_str().is_some_and(|it| it.starts_with("-std=") && it.contains("++")))
        });
        job.argv.extend(is_test.then(|| "-w".into()));
        job.argv.extend(first.iter().flat_map(|it| language.missed_headers(it)).map(Into::into));
        job.readable.extend(precompiled.clone());
        job.files =
            needed.iter().map(|name| (name.clone(), Content::Bytes(&files[name]))).collect();
        job.files.push(text_file(WEAK_MAIN));
        match shop.build(job, &[OBJECT])? {
            Ok(folder) => return Ok(Ok(folder)),
            Err(message) => first = first.or(Some(message)),
        }
    }
    Ok(Err(first.unwrap_or_default()))
}

/// A folder whose `all.h` includes `header`, and has been compiled with these `options`.
fn precompile(shop: &dyn Workshop, header: &str, options: &[OsString]) -> Result<Built> {
    let words = [options, &["-w", "-c", "-xc++-header", "all.h"].map(Into::into)].concat();
    let text = format!("#include <{header}>\n");
    let mut job = command(shop, &shop.language().build, &words, "all.h.gch")?;
    job.files = vec![text_file(("all.h", &text))];
    shop.build(job, &["all.h", "all.h.gch"])
}

fn link(
    shop: &dyn Workshop,
    objects: &[(PathBuf, PathBuf)],
    stubs: &str,
    mangles: bool,
) -> Result<Built> {
    let named = |source: &Path| PathBuf::from(format!("./{}.o", source.display()));
    let mut words = Vec::from_iter(objects.iter().map(|(source, _)| named(source).into()));
    words.extend((!stubs.is_empty()).then(|| STUBS.into()));
    let libraries = shop.libraries().iter().filter(|it| it.extension() != Some("jar".as_ref()));
    words.extend(libraries.map(OsString::from));
    words.extend(mangles.then(|| "-Wl,--no-demangle".into()));
    let mut job = command(shop, &shop.language().build, &words, EXECUTABLE)?;
    job.argv.push("-w".into());
    let name = |source: &Path| named(source).iter().skip(1).collect();
    job.files =
        objects.iter().map(|(source, object)| (name(source), Content::File(object))).collect();
    job.files.push(text_file((STUBS, stubs)));
    shop.build(job, &[EXECUTABLE])
}

/// One of the language's own commands, with `words` for its sources.
fn command<'a>(
    shop: &dyn Workshop,
    template: &[String],
    words: &[OsString],
    output: &str,
) -> Result<Job<'a>> {
    let values = Values::default().many("sources", words).many("flags", &shop.language().flags);
    shop.job(values.many("includes", [""; 0]).one("exe", output).command(template))
}
