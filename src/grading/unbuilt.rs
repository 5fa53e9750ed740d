//! Excuses a compile error, or an older toolchain's result, that the submission or the class explains.

use std::collections::BTreeSet;

use super::entry::{Entry, withhold_score};
use super::libraries::Libraries;
use crate::engine::Engine;
use crate::language::{Failure, Language, LibrarySystem, later_release, missing};
use crate::results::ProgramResult;
use crate::submission::SourceFile;
use crate::text;
use crate::units::{MIB, Points};
use crate::verdict::Verdict;

/// Withholds the score of each program that lacks a header of the problem's, a dependency or a newer
/// toolchain.
pub fn excuse(
    engine: &Engine,
    libraries: &Libraries<'_>,
    mut class: Vec<(&Entry<'_>, &mut ProgramResult)>,
) {
    for index in 0..class.len() {
        let (entry, result) = (class[index].0, &*class[index].1);
        let language =
            result.language.as_deref().and_then(|id| entry.problem.known_languages.get(id));
        let Some(language) = language.filter(|it| entry.problem.allows(&it.id)) else { continue };
        let has = |entry: &Entry<'_>, result: &ProgramResult, header: &str| {
            handed_in(entry, result).iter().any(|file| {
                file.name.file_name().is_some_and(|name| name.eq_ignore_ascii_case(header))
            })
        };
        // A few may hand back a header that they were given, so it is theirs only if half do.
        let is_students = |header: &str| {
            let is_peer =
                |it: &ProgramResult| it.problem == result.problem && it.language == result.language;
            let peers = class.iter().filter(|(_, it)| is_peer(it));
            let with_it = peers.clone().filter(|(entry, it)| has(entry, it, header));
            has(entry, result, header) || 2 * with_it.count() >= peers.count()
        };
        let message = result.is_unbuilt().then(|| result.trimmed_message());
        let header = message.and_then(|it| libraries.lacked_by_driver(entry.problem, language, it));
        if let Some(header) = header.filter(|it| !is_students(it)) {
            let cause = format!(
                "the problem's driver needs the header {header}, which is neither beside it in \
                 include/ nor installed here; add it and judge again. If the program had to bring \
                 it along, it earns 0"
            );
            withhold_score(class[index].1, cause);
            class[index].1.missing_library = Some(header);
        } else if let Some(library) = lacked_dependency(language, entry, result) {
            let cause = format!(
                "the program's build file asks for {library}, which is not installed here; add its \
                 jar to the problem's [needs] and judge again. If the program had to do without it, \
                 it earns 0"
            );
            withhold_score(class[index].1, cause);
            class[index].1.missing_library = Some(library);
        } else if let Some(cause) = newer_toolchain(engine, language, entry, result)
            .or_else(|| newer_feature(engine, language, entry, result))
            .or_else(|| lacked_by_machine(engine, language, result))
        {
            withhold_score(class[index].1, cause);
            class[index].1.review = true;
        }
    }
}

/// The library that Maven or Gradle would have fetched, if the program uses it and never gets to answer.
fn lacked_dependency(
    language: &Language,
    entry: &Entry<'_>,
    result: &ProgramResult,
) -> Option<String> {
    let declared = &entry.alternatives.as_ref()?.dependencies;
    let may_lack_it = match result.is_unbuilt() {
        true => LibrarySystem::of(language)?.reported(result.trimmed_message()).is_some(),
        false => matches!(result.verdict, Verdict::Ce | Verdict::Re),
    };
    if declared.is_empty() || !may_lack_it || result.score != Some(Points::ZERO) {
        return None;
    }
    let sources = texts(handed_in(entry, result).iter(), language);
    let jars = entry.problem.needs.jars.iter().map(|jar| jar.to_string_lossy().into_owned());
    let installed = Vec::from_iter(jars.chain(language.flags.iter().cloned()));
    let mut absent =
        declared.iter().filter(|it| !installed.iter().any(|jar| jar.contains(&it.artifact)));
    let used = absent.find(|it| sources.iter().any(|source| it.is_named_in(source)))?;
    Some(format!("{}:{}", used.group, used.artifact))
}

/// What to tell the instructor, if the toolchain that the program asks for might earn it more.
fn newer_toolchain(
    engine: &Engine,
    language: &Language,
    entry: &Entry<'_>,
    result: &ProgramResult,
) -> Option<String> {
    let (quirks, message) = (language.quirks(), result.trimmed_message());
    let file = quirks.module_file?;
    let (check, evidence, fault, detail) = if result.is_unbuilt() {
        let detail = format!(
            "If the program had to do without it, it earns 0. The compiler says:\n{message}"
        );
        (quirks.may_need_newer?, vec![message.to_owned()], "does not compile", detail)
    } else {
        let score = result.score.filter(|it| *it < result.max_score)?;
        let (check, files) = (quirks.may_run_otherwise?, result.judged.as_ref()?.files());
        let sources = texts(files.iter(), language);
        let detail =
            "It keeps a loop's variable, which only the newer one makes anew for each iteration";
        (check, sources, "loses points", format!("{detail}. Here it earns {score}"))
    };
    let toolchain = engine.builder.toolchain(language).ok()?;
    let staged = handed_in(entry, result).into_iter().filter(|it| it.name.ends_with(file));
    // A program of one package is built without the file, so the folders above it are searched.
    let named = entry.alternatives.iter().flat_map(|all| &all.named);
    let above = named.flat_map(|it| it.path.ancestors().skip(1).take(it.name.iter().count()));
    let paths = staged.map(|it| it.path).chain(above.map(|folder| folder.join(file)));
    let mut manifests = paths.filter(|it| it.is_file()).filter_map(|it| text::read(&it, MIB).ok());
    let version = toolchain.version.as_deref()?;
    let [wanted, installed] = manifests
        .find_map(|manifest| evidence.iter().find_map(|it| check(&manifest, version, it)))?;
    let name = &language.name;
    Some(format!(
        "the program {fault} with {name} {installed}, which is installed here, and its {file} asks \
         for {name} {wanted}; install that and judge again. {detail}"
    ))
}

/// What to tell the instructor, if the program fails by something that a later release accepts.
fn newer_feature(
    engine: &Engine,
    language: &Language,
    entry: &Entry<'_>,
    result: &ProgramResult,
) -> Option<String> {
    let check = language.quirks().newer_feature?;
    let message = result.is_unbuilt().then(|| result.trimmed_message());
    // A driver has the `main` that is started, so the student's says nothing of a crash.
    let never_starts = result.score == Some(Points::ZERO)
        && result.verdict == Verdict::Re
        && result.cases.iter().all(|it| it.verdict != Verdict::Ac)
        && entry.problem.include(Some(&language.id)).is_none();
    let files = result.judged.as_ref().filter(|_| message.is_some() || never_starts)?.files();
    let sources = texts(files.iter(), language);
    let toolchain = engine.builder.toolchain(language).ok()?;
    let (version, flags) = (toolchain.version.as_deref()?, &language.flags);
    let [wanted, installed] = check(&Failure { version, flags, sources: &sources, message })?;
    let (name, fault) = (&language.name, message.map_or("does not start", |_| "does not compile"));
    let detail = message.map(|it| format!(". The compiler says:\n{it}")).unwrap_or_default();
    Some(format!(
        "the program {fault} with {name} {installed}, which is installed here, and may need {name} \
         {wanted} or later; install that and judge again. If the program had to do without it, it \
         earns 0{detail}"
    ))
}

/// What to tell the instructor, if the program's own failure shows that this machine's release of its
/// language is too old for it, or that a locale is absent.
fn lacked_by_machine(
    engine: &Engine,
    language: &Language,
    result: &ProgramResult,
) -> Option<String> {
    let score = result.score.filter(|it| *it < result.max_score)?;
    let details = Vec::from_iter(result.failures().filter_map(|case| case.detail.as_deref()));
    let stderr = details.iter().filter_map(|it| Some(it.stderr.as_ref()?.lines.join("\n")));
    // A unit test has no traceback on stderr.
    let places = details.iter().filter_map(|it| Some(it.source.as_ref()?.in_words()));
    let summaries = result.failures().filter_map(|case| case.summary.clone());
    let message = result.is_unbuilt().then(|| result.trimmed_message().to_owned());
    let said =
        Vec::from_iter(summaries.chain(stderr).chain(places).chain(message.clone())).join("\n");
    let remedy =
        format!("install that and judge again. If it had to do without it, it earns {score}");
    if missing::is_locale(&said) {
        return Some(format!("the program asks for a locale that is not installed here; {remedy}"));
    }
    let toolchain = engine.builder.toolchain(language).ok().filter(|_| !said.is_empty())?;
    let sources =
        || result.judged.iter().flat_map(|it| texts(it.files().iter(), language)).collect();
    let [wanted, installed] =
        later_release(language, toolchain.version.as_deref()?, &said, sources)?;
    let name = language.quirks().compiler.unwrap_or(&language.name);
    let detail = message.map(|it| format!(". The compiler says:\n{it}")).unwrap_or_default();
    Some(format!(
        "the program fails with {name} {installed}, which is installed here, and may need {name} \
         {wanted} or later; {remedy}{detail}"
    ))
}

/// The files of every reading of the program, since the judged one has only those that it imports.
fn handed_in(entry: &Entry<'_>, result: &ProgramResult) -> BTreeSet<SourceFile> {
    let named = entry.alternatives.iter().flat_map(|all| &all.named);
    let readings = named.flat_map(|candidate| &candidate.readings).map(|it| &it.program);
    readings.chain(&result.judged).flat_map(|program| program.files().into_owned()).collect()
}

/// The text of each source in `language` among `files`.
fn texts<'a>(files: impl Iterator<Item = &'a SourceFile>, language: &Language) -> Vec<String> {
    let sources = files.filter(|it| language.is_source(&it.name));
    sources.filter_map(|it| text::read(&it.path, MIB).ok()).collect()
}
