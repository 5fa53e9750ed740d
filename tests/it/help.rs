//! `--help`, the man page and shell completions.

use std::process::Command;

use crate::support::{Course, Output, have};

/// The words of every command, `judge` itself first, each with its help.
fn commands(course: &Course) -> Vec<(String, String)> {
    let (mut found, mut next) = (Vec::new(), vec!["judge".to_owned()]);
    while let Some(name) = next.pop() {
        let words: Vec<_> = name.split(' ').skip(1).chain(["--help"]).collect();
        let help = course.judge(&words).exits(0).stdout;
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let rows = listed.take_while(|line| !line.is_empty()).filter(|it| !it.starts_with("   "));
        let inner = rows.filter_map(|row| row.split_whitespace().next());
        next.extend(inner.filter(|it| *it != "help").map(|it| format!("{name} {it}")));
        found.push((name, help));
    }
    assert!(found.iter().any(|(name, _)| name == "judge export student"));
    found
}

#[test]
fn every_command_has_an_example_whose_flags_exist() {
    for (name, help) in commands(&Course::empty()) {
        let (reference, examples) = help.split_once("\nExample").expect(&name);
        let own: Vec<_> = examples.lines().filter_map(|line| line.split_once(&name)).collect();
        assert!(!own.is_empty(), "{help}");
        if reference.contains("\nCommands:") {
            continue;
        }
        for (_, example) in own {
            let words = example.split(' ').take_while(|word| !["--", "|"].contains(word));
            for flag in words.filter(|word| word.starts_with("--")) {
                assert!(reference.contains(flag.split('=').next().unwrap()), "{name}: {flag}");
            }
        }
    }
}

#[test]
fn the_man_page_has_a_section_for_every_command() {
    let course = Course::empty();
    let page = course.judge(&["man"]).exits(0).says(".TH judge 1").says("\\-\\-with\\-reference");
    for (name, _) in &commands(&course)[1..] {
        assert!(page.stdout.contains(&format!(".SH \"{}\"", name.to_uppercase())), "{name}");
    }
}

#[test]
fn bash_completes_commands_flags_and_values() {
    if !have("bash") {
        return;
    }
    let course = Course::empty();
    course.write("judge.bash", course.judge(&["completions", "bash"]).exits(0).stdout);
    let script = "source judge.bash; COMP_WORDS=(judge $1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _judge judge \"${COMP_WORDS[COMP_CWORD]}\" \"${COMP_WORDS[COMP_CWORD - 1]}\"
        echo \"${COMPREPLY[*]}\"";
    for (typed, whole) in [
        ("doc", "doctor\n"),
        ("export student --with", "--with-reference --with-binary\n"),
        ("run --sandbox la", "landlock\n"),
    ] {
        let mut bash = Command::new("bash");
        bash.current_dir(course.root()).args(["-c", script, "bash", typed]);
        assert_eq!(Output::of(&mut bash).stdout, whole);
    }
    course.judge(&["completions", "zsh"]).exits(0).says("#compdef judge");
    course.judge(&["completions", "fish"]).exits(0).says("complete -c judge");
}
