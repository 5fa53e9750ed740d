//! Puts cases in their groups, and shares out the points.

use std::collections::HashMap;

use super::spec::{GroupSpec, Spec};
use super::toml_file::{TomlFile, suggest};
use super::{Case, Group, Problem, Scoring};
use crate::error::Error;
use crate::text;
use crate::units::Points;

/// The groups, each after those that it requires, and the points that are withheld.
pub fn arrange(
    spec: &Spec,
    file: &TomlFile,
    cases: &mut [Case],
    errors: &mut Vec<Error>,
) -> (Vec<Group>, f64) {
    for case in cases.iter_mut() {
        case.hidden = is_hidden(&case.name, &spec.group);
    }
    let withheld = spec.withheld.as_ref().map_or(0.0, |points| points.get_ref().0);
    if spec.group.is_empty() {
        let total =
            spec.points.as_ref().map_or(Problem::DEFAULT_POINTS, |points| points.get_ref().0);
        if let Some(written) = spec.withheld.as_ref().filter(|_| withheld > total) {
            errors.push(too_much_withheld(file, written.span(), total));
        }
        return (undeclared(total - withheld, cases), withheld);
    }
    let mut groups = declared(&spec.group, file, errors);
    place_cases(spec, file, &groups, cases, errors);
    let total: f64 = spec.group.iter().map(points_of).sum();
    if let Some(points) = &spec.points {
        let written = Points::round(points.get_ref().0);
        if ![total, total + withheld].map(Points::round).contains(&written) {
            let sum = Points::round(total);
            errors.push(
                file.error(
                    points.span(),
                    format!("`points` is {written}, but the groups add up to {sum}"),
                )
                .hint(format!("write {sum}, or leave the key out")),
            );
        }
    }
    let assessed: f64 = groups.iter().map(|group| group.points).sum();
    if errors.is_empty() {
        groups = in_dependency_order(groups, cases);
    }
    (groups, withheld + total - assessed)
}

/// Without declared groups, the cases outside `sample` share the points.
fn undeclared(points: f64, cases: &mut [Case]) -> Vec<Group> {
    let only_samples = cases.iter().all(Case::is_sample);
    for case in cases {
        case.group = usize::from(only_samples || !case.is_sample());
    }
    let group = |name, points| Group { listed: false, ..plain(name, points) };
    vec![group("sample", 0.0), group("cases", points)]
}

fn plain(name: &str, points: f64) -> Group {
    let (name, requires) = (name.to_owned(), Vec::new());
    Group { name, points, scoring: Scoring::Each, requires, listed: true }
}

fn points_of(group: &GroupSpec) -> f64 {
    group.points.map_or(0.0, |points| points.0)
}

fn folder_of(group: &GroupSpec) -> &str {
    group.name.get_ref().trim_end_matches('/')
}

/// The groups as written, and `sample` last unless it is among them.
fn declared(written: &[GroupSpec], file: &TomlFile, errors: &mut Vec<Error>) -> Vec<Group> {
    let mut names: Vec<&str> = written.iter().map(folder_of).collect();
    let implied = !names.iter().any(|name| name.eq_ignore_ascii_case("sample"));
    names.extend(implied.then_some("sample"));
    let places: HashMap<_, _> =
        names.iter().enumerate().rev().map(|(at, name)| (*name, at)).collect();
    let mut groups = Vec::new();
    for (at, spec) in written.iter().enumerate() {
        let mut group = Group { scoring: spec.scoring, ..plain(names[at], points_of(spec)) };
        if places[names[at]] != at {
            let message = format!("there are two groups `{}`", group.name);
            errors.push(file.error(spec.name.span(), message).hint("keep one of them"));
        }
        if spec.points.is_none() && !group.name.eq_ignore_ascii_case("sample") {
            let message = format!("the group `{}` has no `points`", group.name);
            errors.push(file.error(spec.name.span(), message).hint("add them; 0 is allowed"));
        }
        if let Some(withheld) = &spec.withheld {
            group.points -= withheld.get_ref().0;
            if group.points < 0.0 {
                errors.push(too_much_withheld(file, withheld.span(), points_of(spec)));
            }
        }
        for required in &spec.requires {
            match places.get(required.get_ref().trim_end_matches('/')) {
                Some(&place) => group.requires.push(place),
                None => errors.push(
                    file.error(
                        required.span(),
                        format!("there is no group `{}`", required.get_ref()),
                    )
                    .hint(suggest(required.get_ref(), names.iter().copied())),
                ),
            }
        }
        groups.push(group);
    }
    groups.extend(implied.then(|| plain("sample", 0.0)));
    if let Err(at) = dependency_order(&groups) {
        let message =
            format!("the group `{}` requires itself, directly or through others", names[at]);
        errors.push(file.error(written[at].name.span(), message).hint("remove one `requires`"));
    }
    groups
}

fn too_much_withheld(file: &TomlFile, span: std::ops::Range<usize>, total: f64) -> Error {
    file.error(span, "more points are withheld than there are")
        .hint(format!("write at most {}", Points::round(total)))
}

/// The folders that a case lies in, innermost first: `a/b`, then `a`.
fn folders(case: &str) -> impl Iterator<Item = &str> {
    case.rmatch_indices('/').map(|(end, _)| &case[..end])
}

/// The innermost folder that says either way decides.
fn is_hidden(case: &str, groups: &[GroupSpec]) -> bool {
    let decided = folders(case).find_map(|folder| {
        let written = groups.iter().find(|group| folder_of(group) == folder);
        let secret =
            folder.rsplit('/').next().is_some_and(|last| last.eq_ignore_ascii_case("secret"));
        written.and_then(|group| group.hidden).or(secret.then_some(true))
    });
    decided.unwrap_or(false)
}

fn place_cases(
    spec: &Spec,
    file: &TomlFile,
    groups: &[Group],
    cases: &mut [Case],
    errors: &mut Vec<Error>,
) {
    let places: HashMap<_, _> =
        groups.iter().enumerate().map(|(at, group)| (&*group.name, at)).collect();
    let sample = groups.iter().position(|group| group.name.eq_ignore_ascii_case("sample"));
    let mut used = vec![false; groups.len()];
    let mut strays: Vec<&str> = Vec::new();
    for case in cases {
        let place = folders(&case.name).find_map(|folder| places.get(folder).copied());
        if let Some(place) = place.or(sample.filter(|_| case.is_sample())) {
            (case.group, used[place]) = (place, true);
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
            errors
                .push(Error::new(format!("{} is in no group", text::path(&case.input))).hint(hint));
        }
    }
    for ((written, group), used) in spec.group.iter().zip(groups).zip(used) {
        let all_withheld = written.withheld.is_some() && group.points < 0.005;
        if !used && !all_withheld {
            errors.push(
                file.error(written.name.span(), format!("the group `{}` has no cases", group.name))
                    .hint(format!("put them in cases/{}/, or remove the group", group.name)),
            );
        }
    }
}

/// `sample` first, then as written, but each after what it requires. Fails with a group on a cycle.
fn dependency_order(groups: &[Group]) -> Result<Vec<usize>, usize> {
    let (mut order, mut placed) = (Vec::new(), vec![false; groups.len()]);
    let mut starts: Vec<_> = (0..groups.len()).collect();
    starts.sort_by_key(|&at| !groups[at].name.eq_ignore_ascii_case("sample"));
    for start in starts {
        let mut path = vec![start];
        while let Some(&at) = path.last() {
            match groups[at].requires.iter().find(|&&required| !placed[required]) {
                Some(&required) if path.contains(&required) => return Err(required),
                Some(&required) => path.push(required),
                None => {
                    order.extend((!std::mem::replace(&mut placed[at], true)).then_some(at));
                    path.pop();
                }
            }
        }
    }
    Ok(order)
}

fn in_dependency_order(groups: Vec<Group>, cases: &mut [Case]) -> Vec<Group> {
    let Ok(order) = dependency_order(&groups) else { return groups };
    let mut new_place = vec![0; groups.len()];
    order.iter().enumerate().for_each(|(new, &old)| new_place[old] = new);
    cases.iter_mut().for_each(|case| case.group = new_place[case.group]);
    let moved = |&old: &usize| {
        let requires = groups[old].requires.iter().map(|&required| new_place[required]).collect();
        Group { requires, ..groups[old].clone() }
    };
    order.iter().map(moved).collect()
}
