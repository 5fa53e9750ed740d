//! Fits a student's classes to a problem's, where classes find each other by name, as in Java.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::blank::BLANK;
use super::stage::Staged;
use crate::language::scan::{offset, tokens};
use crate::language::{Classes, Language};

/// The problem's files, each with its name.
type Included = [(PathBuf, Vec<u8>)];

/// Renames a class that has the name of the `driver`, where it shares a file with the answer. The
/// student wrote it for their own tests. With `has_helpers`, it is renamed wherever it lies, and so
/// is what their other files call by that name.
pub fn rename_own_driver(
    student: &mut Staged,
    language: &Language,
    included: &Included,
    driver: &Path,
    has_helpers: bool,
) {
    let Some(find_classes) = language.quirks().classes else { return };
    let class = driver.file_stem().unwrap_or_default().to_string_lossy();
    let given: Vec<_> = texts(included).map(find_classes).collect();
    let is_answer = |name: &&str| {
        given.iter().any(|it| it.used.contains(name))
            && !given.iter().any(|it| it.declared.contains(name))
    };
    let sources = student.files.iter().filter(|(name, _)| language.is_source(name));
    let sources: Vec<_> = sources
        .map(|(name, it)| (name.clone(), String::from_utf8_lossy(it).into_owned()))
        .collect();
    let own = || sources.iter().map(|(_, text)| find_classes(text));
    let is_called = has_helpers
        && own().any(|it| it.declared.contains(&*class))
        && own().any(|it| it.used.contains(&*class));
    for (name, mut text) in sources {
        let declared = find_classes(&text).declared;
        if !(is_called || (declared.contains(&*class) && declared.iter().any(is_answer))) {
            continue;
        }
        let uses = tokens(&text).into_iter().filter(|it| *it == class);
        let ends: Vec<_> = uses.map(|it| offset(&text, it) + it.len()).collect();
        ends.into_iter().rev().for_each(|end| text.insert(end, '_'));
        student.files.insert(name.clone(), text.into());
        if name.file_name() == driver.file_name() {
            let extension = name.extension().unwrap_or_default();
            student
                .rename(&name, name.with_file_name(format!("{class}_")).with_extension(extension));
        }
    }
}

/// Blanks out each top-level class that the problem has in the same package. As with a file, the problem's wins.
pub fn drop_given_classes(student: &mut Staged, language: &Language, included: &Included) {
    let Some(find_classes) = language.quirks().classes else { return };
    let Some(find_namespace) = language.quirks().namespace_declaration else { return };
    let namespace = |text: &str| find_namespace(text).map(|it| tokens(it).concat());
    student.rewrite(|name, text| {
        // A file that one of the problem's replaces may yet be moved aside as the answer.
        let is_replaced = included.iter().any(|(other, _)| other == name);
        let peers = texts(included).filter(|other| namespace(other) == namespace(text));
        let given: HashSet<_> =
            peers.flat_map(top_level).filter_map(class_of(find_classes)).collect();
        let keep = |part| match class_of(find_classes)(part).is_some_and(|it| given.contains(it)) {
            true => part.replace(|c| c != '\n', ""),
            false => part.to_owned(),
        };
        (language.is_source(name) && !is_replaced)
            .then(|| top_level(text).into_iter().map(keep).collect())
    });
}

/// The class that a part of a source declares before its first brace.
fn class_of(find_classes: fn(&str) -> Classes<'_>) -> impl Fn(&str) -> Option<&str> {
    move |part| {
        let brace = tokens(part).into_iter().find(|it| *it == "{")?;
        find_classes(&part[..offset(part, brace)]).declared.into_iter().next()
    }
}

/// `text`, cut after each top-level statement and class.
fn top_level(text: &str) -> Vec<&str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for token in tokens(text) {
        depth += i32::from(token == "{") - i32::from(token == "}");
        if depth == 0 && [";", "}"].contains(&token) {
            let end = offset(text, token) + 1;
            parts.push(&text[std::mem::replace(&mut start, end)..end]);
        }
    }
    parts.push(&text[start..]);
    parts
}

/// An IDE puts a class in a package of its own making, which a class in no package cannot see. So
/// the student's classes leave it. If any source names that package, the problem's join it instead.
pub fn share_namespace(student: &mut Staged, language: &Language, included: &mut Included) {
    let Some(find) = language.quirks().namespace_declaration else { return };
    let declaration_in = |content: &[u8]| Some(find(str::from_utf8(content).ok()?)?.to_owned());
    let Some(declaration) = student.files.get(&student.main).and_then(|it| declaration_in(it))
    else {
        return;
    };
    let words = tokens(&declaration);
    let prefix = [&words[1..words.len() - 1], &["."]].concat();
    // A name of one word may be a variable's too, except in an import.
    let is_mention = |it: &[&str]| {
        it[1..] == prefix && (prefix.len() > 2 || ["import", "static"].contains(&it[0]))
    };
    let is_member = |content: &[u8]| declaration_in(content).is_some_and(|it| tokens(&it) == words);
    let own = student.files.values().filter_map(|content| str::from_utf8(content).ok());
    let must_stay = own
        .chain(texts(included))
        .any(|text| tokens(text).windows(prefix.len() + 1).any(is_mention))
        || included.iter().any(|(_, content)| is_member(content));
    let has_blank = texts(included).any(|text| text.contains(BLANK));
    for (name, content) in student.files.clone() {
        let leaves = !must_stay || (has_blank && name == student.main);
        if let Some(line) = declaration_in(&content).filter(|_| leaves && is_member(&content)) {
            let rest = String::from_utf8_lossy(&content).replacen(&line, "", 1);
            student.files.insert(name.clone(), rest.into());
            student.rename(&name, name.file_name().unwrap_or_default().into());
        }
    }
    for (name, content) in included.iter_mut().filter(|it| must_stay && language.is_source(&it.0)) {
        if declaration_in(content).is_none() {
            *name = student.main.with_file_name(name.file_name().unwrap_or_default());
            // It goes on the first line, so that line numbers stay.
            content.splice(..0, declaration.bytes());
        }
    }
}

fn texts(files: &Included) -> impl Iterator<Item = &str> {
    files.iter().filter_map(|(_, content)| str::from_utf8(content).ok())
}
