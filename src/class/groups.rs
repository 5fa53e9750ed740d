//! Work that a group handed in, and the rows of its members.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::identity::People;
use super::layout::common_start;
use super::pairing::{Pairing, all, pair, words};
use crate::results::Identity;

type Members = BTreeSet<usize>;

/// By their names without punctuation, as Canvas writes them, and then by their whole names.
type Groups = HashMap<String, BTreeMap<String, Members>>;

/// [`pair`] with the rows of `people`, who are `listed`, where work may also be a group's.
/// Students who are `idle` have no work of their own, so a group's comes first.
pub fn pair_with_groups(
    students: &[&Identity],
    idle: impl Fn(usize) -> bool,
    people: &People,
    listed: &[Identity],
) -> Pairing {
    let groups = groups(people, listed);
    let names = || students.iter().filter_map(|who| who.names.first()).map(String::as_str);
    // Folders such as `hw1-red` and `late/red`.
    let shared = common_start(names(), '-');
    let claim = |who: &&Identity| {
        let name = who.names.first()?;
        let forms = [Some(name.as_str()), name.strip_prefix(shared), name.rsplit('/').next()];
        forms.into_iter().flatten().find_map(|name| {
            let alike = groups.get(&key(name))?;
            let exact = alike.get(&name.to_lowercase());
            Some(exact.map_or_else(|| alike.values().collect(), |members| vec![members]))
        })
    };
    let claims: Vec<Vec<&Members>> =
        students.iter().map(|who| claim(who).unwrap_or_default()).collect();
    // A group's number in the LMS could be some person's as well.
    let nobody = Identity::default();
    let person = |at: usize| if claims[at].is_empty() { students[at] } else { &nobody };
    let mut pairing = pair(&(0..students.len()).map(person).collect::<Vec<_>>(), listed);

    let mut suitors = vec![0; listed.len()];
    claims.iter().flatten().copied().flatten().for_each(|&row| suitors[row] += 1);
    for (at, row) in pairing.rows.iter_mut().enumerate() {
        *row = row.filter(|&row| suitors[row] == 0 || !idle(at));
    }
    let is_free = pairing.free_rows();
    for claim in claims {
        let rows = claim.iter().copied().flatten().copied().filter(|&row| is_free[row]);
        let (sure, doubtful): (Vec<_>, _) =
            rows.partition(|&row| claim.len() == 1 && suitors[row] == 1);
        doubtful.into_iter().for_each(|row| pairing.doubtful[row] = true);
        pairing.members.push(sure);
    }
    pairing
}

fn key(name: &str) -> String {
    words(name).concat()
}

fn groups(people: &People, listed: &[Identity]) -> Groups {
    let mut groups = Groups::new();
    for column in people.group_columns() {
        for (at, row) in people.sheet.rows.iter().enumerate() {
            let name = row.get(column);
            groups.entry(key(name)).or_default().entry(name.to_lowercase()).or_default().insert(at);
        }
    }
    groups.retain(|name, _| name.contains(char::is_alphabetic));
    // Work under a person's name is theirs, unless they are in a larger group of that name.
    for (row, name) in
        listed.iter().enumerate().flat_map(|(row, who)| all(who).map(move |it| (row, key(it))))
    {
        let is_theirs = |members: &Members| members.len() > 1 && members.contains(&row);
        if groups.get(&name).is_some_and(|alike| !alike.values().any(is_theirs)) {
            groups.remove(&name);
        }
    }
    groups
}
