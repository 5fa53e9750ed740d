//! Puts cases in their groups, and shares out the points.

use std::collections::HashMap;

use toml::Spanned;

use crate::error::Error;
use crate::load::spec::{Amount, GroupSpec, Scoring, Spec};
use crate::load::toml_file::{TomlFile, suggest};
use crate::model::{Aggregation, Case, Group, GroupId, GroupTree, Problem, is_sample_folder};
use crate::units::Points;

/// A group as the spec declares it.
struct Declared {
    group: Group,
    /// The indices of the groups that it requires, in the order in which they are written.
    requires: Vec<usize>,
    /// Its id in the tree, which is set once the groups are in order.
    id: GroupId,
}

/// Sets each case's group and whether it is hidden. Returns the tree, and the withheld points.
pub fn arrange(spec: &Spec, file: &mut TomlFile, cases: &mut [Case]) -> (GroupTree, f64) {
    // A rerun of a hidden case stays hidden, whatever its own group says.
    for case in cases.iter_mut() {
        case.hidden |= is_hidden(&case.name, &spec.group);
    }
    let withheld = spec.withheld.as_ref().map_or(0.0, |points| points.get_ref().0);
    if spec.group.is_empty() {
        let total =
            spec.points.as_ref().map_or(Problem::DEFAULT_POINTS, |points| points.get_ref().0);
        if let Some(written) = spec.withheld.as_ref().filter(|_| withheld > total) {
            too_much_withheld(file, written, total);
        }
        return (default_groups(total - withheld, cases), withheld);
    }
    let mut groups = declared_groups(&spec.group, file);
    let order = dependency_order(&groups).unwrap_or_else(|index| {
        let name = &groups[index].group.name;
        let message = format!("the group `{name}` requires itself, directly or through others");
        file.fault(&spec.group[index].name, &message, "remove one `requires`");
        (0..groups.len()).collect()
    });
    order.iter().zip(1..).for_each(|(&index, id)| groups[index].id = GroupId(id));
    place_cases(&spec.group, file, &groups, cases);
    let total: f64 = spec.group.iter().map(points_of).sum();
    if let Some(points) = &spec.points {
        let written = Points::round(points.get_ref().0);
        if ![total, total + withheld].map(Points::round).contains(&written) {
            let sum = Points::round(total);
            let message = format!("`points` is {written}, but the groups add up to {sum}");
            file.fault(points, &message, &format!("write {sum}, or leave the key out"));
        }
    }
    let assessed: f64 = groups.iter().map(|declared| declared.group.points).sum();
    let mut tree = GroupTree::flat(order.iter().map(|&index| groups[index].group.clone()));
    for declared in order.iter().map(|&index| &groups[index]) {
        let requires: Vec<_> = declared.requires.iter().map(|&other| groups[other].id).collect();
        let stage = requires.iter().map(|&required| tree[required].stage + 1).max().unwrap_or(0);
        let group = &mut tree.groups[declared.id.0];
        (group.requires, group.stage) = (requires, stage);
    }
    (tree, withheld + total - assessed)
}

/// Without declared groups, the cases outside `sample` share the points.
fn default_groups(points: f64, cases: &mut [Case]) -> GroupTree {
    let only_samples = cases.iter().all(Case::is_sample);
    for case in cases {
        case.group = GroupId(if case.is_sample() && !only_samples { 1 } else { 2 });
    }
    GroupTree::flat([Group::new("sample"), Group { points, ..Group::new("cases") }])
}

fn declare(name: &str, points: f64, scoring: Scoring) -> Declared {
    let mut group = Group { points, listed: true, ..Group::new(name) };
    match scoring {
        Scoring::Each => {}
        Scoring::All => {
            group.aggregation = Aggregation::AllOrNothing;
            group.stop_reason = Some("an earlier case of this all-or-nothing group failed");
        }
        Scoring::Min => group.aggregation = Aggregation::Min,
        Scoring::Deduct => (group.aggregation, group.max_score) = (Aggregation::Deductions, points),
    }
    Declared { group, requires: Vec::new(), id: GroupId::ROOT }
}

fn points_of(group: &GroupSpec) -> f64 {
    group.points.map_or(0.0, |points| points.0)
}

pub fn folder_of(group: &GroupSpec) -> &str {
    group.name.get_ref().trim_end_matches('/')
}

/// The groups as written, and `sample` last unless it is among them.
fn declared_groups(written: &[GroupSpec], file: &mut TomlFile) -> Vec<Declared> {
    let mut names: Vec<&str> = written.iter().map(folder_of).collect();
    let implied = !names.iter().any(|name| is_sample_folder(name));
    names.extend(implied.then_some("sample"));
    let first_with_name: HashMap<_, _> =
        names.iter().enumerate().rev().map(|(index, name)| (*name, index)).collect();
    let mut groups = Vec::new();
    for (index, (spec, name)) in written.iter().zip(&names).enumerate() {
        let mut declared = declare(name, points_of(spec), spec.scoring);
        if first_with_name[name] != index {
            file.fault(&spec.name, &format!("there are two groups `{name}`"), "keep one of them");
        }
        if spec.points.is_none() && !is_sample_folder(name) {
            let message = format!("the group `{name}` has no `points`");
            file.fault(&spec.name, &message, "add them; 0 is allowed");
        }
        if let Some(withheld) = &spec.withheld {
            declared.group.points -= withheld.get_ref().0;
            if declared.group.points < 0.0 {
                too_much_withheld(file, withheld, points_of(spec));
            }
        }
        if spec.is_manual() {
            declared.group.manual_points = std::mem::take(&mut declared.group.points);
        }
        for required in &spec.requires {
            let name = required.get_ref();
            if let Some(&other) = first_with_name.get(name.trim_end_matches('/')) {
                if spec.is_manual() || written.get(other).is_some_and(GroupSpec::is_manual) {
                    let message = "a manual group has no cases to pass or to skip";
                    file.fault(required, message, "remove it from `requires`");
                }
                declared.requires.push(other);
            } else {
                let hint = suggest(name, names.iter().copied());
                file.fault(required, &format!("there is no group `{name}`"), &hint);
            }
        }
        groups.push(declared);
    }
    groups.extend(implied.then(|| declare("sample", 0.0, Scoring::Each)));
    groups
}

fn too_much_withheld(file: &mut TomlFile, withheld: &Spanned<Amount>, total: f64) {
    let hint = format!("write at most {}", Points::round(total));
    file.fault(withheld, "more points are withheld than there are", &hint);
}

/// The folders that a case lies in, innermost first: `a/b`, then `a`.
fn folders(case: &str) -> impl Iterator<Item = &str> {
    case.rmatch_indices('/').map(|(end, _)| &case[..end])
}

/// The innermost folder that is named `secret`, or whose group sets `hidden`, decides.
pub fn is_hidden(case: &str, groups: &[GroupSpec]) -> bool {
    let decided = folders(case).find_map(|folder| {
        let written = groups.iter().find(|group| folder_of(group) == folder);
        let secret =
            folder.rsplit('/').next().is_some_and(|last| last.eq_ignore_ascii_case("secret"));
        written.and_then(|group| group.hidden).or(secret.then_some(true))
    });
    decided.unwrap_or(false)
}

fn place_cases(specs: &[GroupSpec], file: &mut TomlFile, groups: &[Declared], cases: &mut [Case]) {
    let by_name: HashMap<_, _> = groups.iter().map(|it| it.group.name.as_str()).zip(0..).collect();
    let sample = groups.iter().position(|declared| is_sample_folder(&declared.group.name));
    let mut used = vec![false; groups.len()];
    let mut strays: Vec<&str> = Vec::new();
    for case in cases {
        let innermost = folders(&case.name).find_map(|folder| by_name.get(folder).copied());
        if let Some(index) = innermost.or(sample.filter(|_| case.is_sample())) {
            (case.group, used[index]) = (groups[index].id, true);
            continue;
        }
        let folder = folders(&case.name).last().unwrap_or_default();
        if !strays.contains(&folder) {
            strays.push(folder);
            let hint = match folder {
                "" => "move it into a group's folder".to_owned(),
                _ => format!(
                    "add a [[group]] with name = \"{folder}\" and its points, or move the case"
                ),
            };
            file.errors.push(Error::new(format!("{} is in no group", case.label())).hint(hint));
        }
    }
    for ((written, Declared { group, .. }), used) in specs.iter().zip(groups).zip(used) {
        // Less than 0.005 rounds to no points at all.
        let all_withheld = written.withheld.is_some() && group.points < 0.005;
        if !used && !all_withheld && !written.is_manual() && written.rerun.is_none() {
            let hint =
                format!("put them in cases/{0}/ or tests/{0}/, or remove the group", group.name);
            file.fault(&written.name, &format!("the group `{}` has no cases", group.name), &hint);
        }
    }
}

/// The indices of the groups: `sample` first, then as written, but each after what it requires.
/// The error is the index of a group that requires itself.
fn dependency_order(groups: &[Declared]) -> Result<Vec<usize>, usize> {
    let (mut order, mut placed) = (Vec::new(), vec![false; groups.len()]);
    let mut starts: Vec<_> = (0..groups.len()).collect();
    starts.sort_by_key(|&index| !is_sample_folder(&groups[index].group.name));
    for start in starts {
        let mut path = if placed[start] { Vec::new() } else { vec![start] };
        while let Some(&index) = path.last() {
            match groups[index].requires.iter().find(|&&required| !placed[required]) {
                Some(&required) if path.contains(&required) => return Err(required),
                Some(&required) => path.push(required),
                None => {
                    placed[index] = true;
                    order.extend(path.pop());
                }
            }
        }
    }
    Ok(order)
}
