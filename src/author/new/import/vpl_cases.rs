//! The syntax of `vpl_evaluate.cases`.

use std::collections::BTreeSet;

/// One case as it is written.
#[derive(Clone, Default)]
pub struct Written {
    pub name: String,
    pub input: String,
    /// Any one of these will do.
    pub outputs: Vec<String>,
    pub reduction: String,
    pub message: String,
    pub program: String,
    pub args: String,
    pub exit: Option<i64>,
    pub variation: String,
}

/// The cases, and the keys that mean nothing to us.
pub fn parse(text: &str) -> (Vec<Written>, BTreeSet<String>) {
    let text = if text.contains('\n') { text.replace('\r', "") } else { text.replace('\r', "\n") };
    let statement = |line: &'_ str| {
        let (key, value) = line.split_once('=')?;
        Some((
            String::from_iter(key.chars().filter(char::is_ascii_alphabetic)).to_lowercase(),
            value.to_owned(),
        ))
    };
    // What stands before the first case holds for all of them.
    let (mut cases, mut unknown, mut lines) =
        (vec![Written::default()], BTreeSet::new(), text.lines().peekable());
    let (mut input_end, mut output_end) = (String::new(), String::new());
    while let Some(line) = lines.next() {
        let Some((key, mut value)) = statement(line).filter(|_| !line.starts_with('#')) else {
            continue;
        };
        if key == "input" || key == "output" {
            let end = if key == "input" { &input_end } else { &output_end };
            let is_closed = |value: &str| !end.is_empty() && value.contains(end);
            let begins_other = |line: &str| {
                statement(line).is_some_and(|(next, _)| {
                    ["output", "gradereduction", "case"].contains(&&*next)
                        || (next == "input" && key == "output")
                })
            };
            while let Some(line) =
                lines.next_if(|line| !is_closed(&value) && (!end.is_empty() || !begins_other(line)))
            {
                value = value + "\n" + line;
            }
            match value.find(end).filter(|_| !end.is_empty()) {
                Some(at) => value.truncate(at),
                None if key == "input" => value.push('\n'),
                None => {}
            }
        }
        if key == "case" || (cases.len() == 1 && (key == "input" || key == "output")) {
            cases.push(cases[0].clone());
        }
        let (last, trimmed) = (cases.len() - 1, value.trim().to_owned());
        let case = &mut cases[last];
        match &*key {
            "case" => case.name = trimmed,
            "input" => case.input += &value,
            "output" => case.outputs.push(value),
            "gradereduction" => case.reduction = trimmed,
            "failmessage" => case.message = trimmed,
            "programtorun" => case.program = trimmed,
            "programarguments" | "programargs" => case.args = trimmed,
            "expectedexitcode" => case.exit = trimmed.parse().ok(),
            "variation" => case.variation = trimmed.to_lowercase(),
            "inputend" => input_end = trimmed,
            "outputend" => output_end = trimmed,
            _ => drop(unknown.insert(line.split('=').next().unwrap_or_default().trim().to_owned())),
        }
    }
    cases.remove(0);
    (cases, unknown)
}
