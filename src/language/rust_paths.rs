//! What a student's paths from `crate` mean when their root is a module of a driver.
//!
//! They wrote them either for a crate of their own, or for the driver's. The compiler tells which.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::quirks::{Nesting, RootPaths};
use super::scan::{Syntax, code_tokens, group, identifiers, offset};

pub const ROOT_PATHS: RootPaths = RootPaths { to_student, to_driver };

/// Leads every path through the student's module, unless it leads to a module that the problem replaces.
fn to_student(nesting: &Nesting<'_>) -> BTreeMap<PathBuf, String> {
    let (module, mut replaced) = (module_name(nesting.root), declared_modules(nesting.driver));
    // Under `include!`, the student's root is itself the top, and their paths need no help.
    if !replaced.contains(module) {
        return BTreeMap::new();
    }
    let given = modules_beside(nesting.root, &nesting.given);
    replaced.retain(|name| given.contains_key(&**name));
    let (mut changed, mut macros) = (BTreeMap::new(), BTreeSet::new());
    for (&name, &source) in &nesting.sources {
        let (tokens, mut text) = (code_tokens(Syntax::Rust, source), source.to_owned());
        for head in heads(&tokens).into_iter().rev().filter(|&head| !replaced.contains(head)) {
            let path = match head {
                "as" => format!("::{module} as"),
                "self" => module.to_owned(),
                _ => format!("{module}::{head}"),
            };
            text.replace_range(offset(source, head)..offset(source, head) + head.len(), &path);
        }
        macros.extend(exported_macros(&tokens).map(str::to_owned));
        changed.extend((text != source).then(|| (name.to_owned(), text)));
    }
    // An exported macro lies at the top of the whole crate. A glob import of it clashes with nothing.
    if !changed.is_empty() && !macros.is_empty() {
        let root = || nesting.sources.get(nesting.root).copied().unwrap_or_default().to_owned();
        let macros = Vec::from_iter(macros).join(", ");
        *changed.entry(nesting.root.to_owned()).or_insert_with(root) += &format!(
            "\n#[allow(unused)] pub(crate) use self::exported_::*;\
             \n#[allow(unused)] mod exported_ {{ pub(crate) use super::super::{{{macros}}}; }}\n"
        );
    }
    changed
}

/// Declares a set of the student's modules: those that their own copy of the driver declares, those
/// that a source names, those that are no programs, none, and then all that are named but one.
fn to_driver(Nesting { driver, sources, root, .. }: &Nesting<'_>, way: usize) -> String {
    let (module, taken) = (module_name(root), declared_modules(driver));
    let mut modules = modules_beside(root, sources);
    let inner = modules.get(module).map(|text| declared_modules(text)).unwrap_or_default();
    modules.retain(|&it, _| taken.contains(module) && !taken.contains(it) && !inner.contains(it));
    let those =
        |keep: &dyn Fn(&str) -> bool| modules.keys().copied().filter(|it| keep(it)).collect();
    let words: BTreeSet<_> = sources.values().flat_map(|text| identifiers(text)).collect();
    let named: BTreeSet<_> = those(&|name| name != "main" && words.contains(name));
    // A student's `main` has been renamed by now.
    let libraries = those(&|name| !identifiers(modules[name]).any(|word| word == "main_"));
    let copy = modules.values().map(|text| declared_modules(text)).find(|it| it.contains(module));
    let mut sets = Vec::from_iter(copy.map(|declared| those(&|name| declared.contains(name))));
    sets.extend([named.clone(), &named | &libraries, libraries, BTreeSet::new()]);
    let without_one = named.iter().map(|&name| &named - &[name].into());
    let mut seen = BTreeSet::new();
    let sets = sets.into_iter().chain(without_one).filter(|set| seen.insert(set.clone()));
    let set = sets.take(way + 1).last().unwrap_or_default();
    // A macro must come before its use, and an attribute of the crate before all. No line moves.
    let top = after_crate_attributes(driver);
    let declarations: String =
        set.iter().map(|name| format!("#[macro_use] mod {name}; ")).collect();
    [&driver[..top], &declarations, &driver[top..]].concat()
}

/// Where the first item of `text` begins.
fn after_crate_attributes(text: &str) -> usize {
    let tokens = code_tokens(Syntax::Rust, text.trim_start_matches('\u{FEFF}'));
    let mut rest = &tokens[..];
    while let ["#", "!", attribute @ ..] = rest {
        rest = &attribute[group(attribute)..];
    }
    rest.first().map_or(text.len(), |first| offset(text, first))
}

fn module_name(file: &Path) -> &str {
    file.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

fn declared_modules(text: &str) -> BTreeSet<String> {
    let declares = |it: &&[&str]| matches!(it, ["mod", _, ";"]);
    code_tokens(Syntax::Rust, text).windows(3).filter(declares).map(|it| it[1].to_owned()).collect()
}

/// The name and the text of each of `files` that can be a module beside `root`.
fn modules_beside<'a>(
    root: &Path,
    files: &BTreeMap<&'a Path, &'a str>,
) -> BTreeMap<&'a str, &'a str> {
    let module = |(&file, &text): (&&'a Path, &&'a str)| {
        let file = if file.ends_with("mod.rs") { file.parent()? } else { file };
        let name = module_name(file);
        let is_name = identifiers(name).eq([name]) && !name.starts_with(char::is_numeric);
        (is_name && file.parent() == root.parent()).then_some((name, text))
    };
    files.iter().filter_map(module).collect()
}

/// The macros with `#[macro_export]`, except those in and after a module of unit tests.
fn exported_macros<'a>(tokens: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let begins_tests = |it: &[&str]| matches!(it, ["test", ")", "]", "mod", _, "{"]);
    let built = &tokens[..tokens.windows(6).position(begins_tests).unwrap_or(tokens.len())];
    built.split(|token| *token == "macro_export").skip(1).filter_map(|after| {
        after.windows(3).find(|it| it[..2] == ["macro_rules", "!"]).map(|it| it[2])
    })
}

/// What follows `crate` in each path. Each member of a list in braces is a path of its own.
fn heads<'a>(tokens: &[&'a str]) -> Vec<&'a str> {
    // For each open brace, this holds whether it begins such a list.
    let mut open = Vec::new();
    let mut heads = Vec::new();
    for end in 1..=tokens.len() {
        match tokens[..end] {
            [.., "crate", ":", ":", "{"] => open.push(true),
            [.., "{"] => open.push(false),
            [.., "}"] => drop(open.pop()),
            [.., "crate", ":", ":", head] | [.., "crate", head @ "as"] => heads.push(head),
            [.., "{" | ",", head] if open.last() == Some(&true) => heads.push(head),
            _ => {}
        }
    }
    heads
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_in_a_comment_hides_what_follows_it() {
        let text = "#![allow(a)] /* /* b */ mod no; */ #![c[d]]\nmod yes;";
        assert_eq!(declared_modules(text), ["yes".to_owned()].into());
        assert_eq!(&text[after_crate_attributes(text)..], "mod yes;");
    }
}
