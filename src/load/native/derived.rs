//! Makes the cases of the groups that have no folder: reruns under a memory checker, and linters.

use std::collections::BTreeSet;

use super::groups::folder_of;
use crate::load::spec::GroupSpec;
use crate::load::toml_file::{TomlFile, suggest};
use crate::model::{Case, GroupId, MemoryChecker, Needs, Start, Test, is_build_tool, programs_in};

/// The cases that `group` adds to those in folders, which are `cases`.
pub fn cases_of(group: &GroupSpec, file: &mut TomlFile, cases: &[Case]) -> Vec<Case> {
    let name = folder_of(group);
    let is_manual = group.manual.as_ref().filter(|it| *it.get_ref());
    let kinds = [group.rerun.as_ref(), group.command.as_ref()].into_iter().flatten();
    let kinds: Vec<_> = kinds.map(|it| it.span()).chain(is_manual.map(|it| it.span())).collect();
    if let Some(under) = group.under.as_ref().filter(|_| group.rerun.is_none()) {
        let hint = "name the cases to run under it, as in: rerun = \"basic\"";
        file.fault(under, "this group reruns nothing", hint);
    }
    let mut checker = group.under.as_ref().map(|it| *it.get_ref()).unwrap_or_default();
    if let Some(key) = group.still_reachable.as_ref().filter(|it| *it.get_ref()) {
        if checker != MemoryChecker::Valgrind {
            file.fault(key, "only valgrind can tell this", "add: under = \"valgrind\"");
        }
        checker = MemoryChecker::StrictValgrind;
    }
    if let Some(second) = kinds.get(1) {
        file.fault_at(
            second.clone(),
            "a group has one of `rerun`, `command` and `manual`",
            "make two groups of it",
        );
    }
    if !kinds.is_empty() && cases.iter().any(|case| lies_in(case, name)) {
        let hint = "give the group another name, or move those cases";
        file.fault(&group.name, &format!("this group has cases in cases/{name}/ too"), hint);
    }
    if let Some(command) = &group.command {
        if command.get_ref().trim().is_empty() || command.get_ref().contains('\0') {
            file.fault(command, "this cannot be run", "write a command, such as \"make lint\"");
        }
        let mut test = Test::default();
        test.run.start = Start::Linter(command.get_ref().clone());
        let name = format!("{name}/command");
        return vec![Case { name, group: GroupId::ROOT, hidden: false, hint: None, test }];
    }
    let Some(rerun) = &group.rerun else { return Vec::new() };
    let folder = rerun.get_ref().trim_end_matches('/');
    if cases.iter().any(|case| case.test.expect.check.interactor().is_some()) {
        file.fault(rerun, "an interactive problem's cases cannot be rerun", "remove this group");
    }
    let again = |case: &Case| {
        let mut again = Case { name: format!("{name}/{}", case.name), ..case.clone() };
        again.test.run.under = Some(checker);
        again
    };
    let reruns: Vec<_> = cases.iter().filter(|case| lies_in(case, folder)).map(again).collect();
    if reruns.is_empty() && group.withheld.is_none() {
        let mut folders: Vec<_> =
            cases.iter().filter_map(|it| Some(it.name.rsplit_once('/')?.0)).collect();
        folders.dedup();
        file.fault(
            rerun,
            &format!("there are no cases in cases/{folder}/"),
            &suggest(folder, folders),
        );
    }
    reruns
}

/// The well-known programs that such cases start. The author lists any others under `[needs]`.
pub fn needs(cases: &[Case]) -> Needs {
    let mut programs = BTreeSet::new();
    for Case { test, .. } in cases {
        programs.extend(test.run.under.and_then(MemoryChecker::program));
        if let Start::Linter(command) = &test.run.start {
            programs.extend(programs_in(command).filter(|name| is_build_tool(name)));
            let of_cargo = ["cargo-clippy", "cargo-fmt"].into_iter();
            programs.extend(of_cargo.filter(|name| command.contains(&name.replace('-', " "))));
        }
    }
    Needs { programs: programs.into_iter().map(String::from).collect(), ..Needs::default() }
}

fn lies_in(case: &Case, folder: &str) -> bool {
    case.name.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}
