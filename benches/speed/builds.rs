//! A class of C++ submissions with nothing cached: what the precompiled header saves.

use crate::measure::{self, Measured, race};
use crate::rig::{Rig, cores, have};
use crate::table::{self, Target};

/// Ways to count the different numbers in `v`, each with its own templates to instantiate.
const BODIES: [&str; 5] = [
    "set<T> seen(v.begin(), v.end()); cout << seen.size();",
    "sort(v.begin(), v.end()); cout << unique(v.begin(), v.end()) - v.begin();",
    "map<T, int> seen; for (T x : v) seen[x]++; cout << seen.size();",
    "unordered_set<T> seen; for (T x : v) seen.insert(x); cout << seen.size();",
    "priority_queue<T> q(v.begin(), v.end()); int n = 0;
     while (!q.empty()) { T x = q.top(); n++; while (!q.empty() && q.top() == x) q.pop(); }
     cout << n;",
];
const TYPES: [&str; 4] = ["int", "long long", "unsigned", "double"];

pub fn run(rig: &Rig) {
    let count = rig.size(40);
    let work = format!("{count} C++ submissions, cold");
    if !have("g++", &work) {
        return;
    }
    rig.write("problems/distinct/problem.toml", "");
    rig.write("problems/distinct/cases/1.in", "3 1 4 1 5\n");
    rig.write("problems/distinct/cases/1.out", "4\n");
    let grade = |revision: usize| {
        for student in 0..count {
            let text = format!("{}// revision {revision}\n", source(student));
            rig.write(format!("submissions/s{student}/distinct.cpp"), text);
        }
        let measured = measure::command(rig, rig.judge("grade"), 0);
        let full_marks = rig.read("results/gradebook.csv").matches(",100,100,").count();
        assert_eq!(full_marks, count, "{}", rig.read("log"));
        // The largest process here is a compiler.
        Measured { memory: None, ..measured }
    };
    let cold = || {
        rig.remove("cache");
        grade(1)
    };
    let bare = |flags: &str| {
        measure::each(count, cores(), |student| {
            let words = format!("{flags} submissions/s{student}/distinct.cpp -o s{student}");
            assert!(rig.command("g++", &words).status().unwrap().success());
        })
    };
    let [cold, next, plain, cpp20] =
        race(rig.rounds(3), [&cold, &|| grade(2), &|| bare("-O2"), &|| bare("-O2 -std=gnu++20")]);
    table::ratio(rig, &work, cold, plain, Target::Faster(2.5));
    table::ratio(rig, "The same, against `g++` for C++20", cold, cpp20, Target::None);
    table::ratio(rig, &format!("The next {count}, against `g++ -O2`"), next, plain, Target::None);
}

fn source(student: usize) -> String {
    let (body, number) = (BODIES[student % BODIES.len()], TYPES[student % TYPES.len()]);
    format!(
        "#include <bits/stdc++.h>
using namespace std;
using T = {number};
int main() {{
    vector<T> v;
    v.reserve({student});
    for (T x; cin >> x;) v.push_back(x);
    {body}
}}
"
    )
}
