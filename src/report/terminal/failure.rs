//! Failed cases: the first in full, and the others in a line or two each.

use std::collections::HashSet;

use super::page::untab;
use super::style::{self, ACCENT, BAD, BOLD, DIM, PLAIN};
use super::{Page, Styled, diff};
use crate::results::{CaseResult, Detail, Dialogue, HintKind, Said, SourceLine, Speaker};
use crate::text::{Excerpt, count, list, shell_words};
use crate::units::show_size;
use crate::verdict::Verdict;

/// How many further failures get a summary.
const BRIEF: usize = 5;

pub fn write(page: &mut Page, case: &CaseResult, repeat: Option<String>) {
    let words = format!("{} on ", capitalised(case.verdict.words()));
    page.heading(Styled::new(words + &case.name, style::verdict(case.verdict).bold()));
    if let Some(summary) = &case.summary {
        page.prose("  ", summary, BOLD);
    }
    if let Some(hint) = &case.hint {
        page.gap();
        page.prose(Styled::new("  Hint: ", ACCENT.bold()), &hint.text, PLAIN);
    }
    if let Some(detail) = &case.detail {
        evidence(page, detail);
    }
    if let Some(command) = repeat.filter(|command| !command.is_empty()) {
        title(page, "Run this case again", "");
        page.line(Styled::from("    ").and(command, ACCENT));
    }
}

fn evidence(page: &mut Page, detail: &Detail) {
    let input = if detail.dialogue.is_some() { "The judge's input" } else { "Input" };
    title(page, input, detail.input_path.as_deref().unwrap_or_default());
    beginning(page, &detail.input);
    if !detail.args.is_empty() {
        title(page, "Arguments", "");
        page.line(format!("    {}", shell_words(&detail.args)));
    }
    if let Some(diff) = &detail.diff {
        page.gap();
        diff::write(page, diff);
    } else if let Some(output) = &detail.output {
        title(page, "Your output", "");
        beginning(page, output);
    }
    if let Some(said) = &detail.dialogue {
        dialogue(page, said);
    }
    if let Some(source) = &detail.source {
        source_line(page, source);
    }
    for note in &detail.notes {
        page.gap();
        page.prose(Styled::new("  Note: ", ACCENT.bold()), note, PLAIN);
    }
    if let Some(stderr) = detail.stderr.as_ref().filter(|stderr| !stderr.lines.is_empty()) {
        let size = format!("the end of {}", show_size(stderr.bytes));
        title(page, "Error output (stderr)", if stderr.cut { &size } else { "" });
        let lines = stderr.lines.iter().skip_while(|line| line.trim().is_empty());
        for line in lines
            .flat_map(|line| Styled::from(untab(line)).wrap(page.width() - 8))
            .collect::<Vec<_>>()
        {
            page.line(Styled::new("      │ ", DIM).join(&line));
        }
    }
}

fn title(page: &mut Page, title: &str, remark: &str) {
    page.gap();
    page.line(Styled::new(format!("  {title}  "), BOLD).and(remark, DIM));
}

fn beginning(page: &mut Page, text: &Excerpt) {
    let digits = text.lines.len().to_string().len();
    for (line, number) in text.lines.iter().zip(1..) {
        let margin = Styled::new(format!("    {number:>digits$} │ "), DIM);
        page.line(margin.and(line.replace('\t', "→"), PLAIN).cut(page.width()));
    }
    if text.cut {
        page.line(Styled::new(
            format!("    {:>digits$}   {} in all", "⋮", show_size(text.bytes)),
            DIM,
        ));
    } else if text.lines.is_empty() {
        page.line(Styled::new("    (empty)", DIM));
    }
}

fn dialogue(page: &mut Page, dialogue: &Dialogue) {
    let write = |page: &mut Page, said: &Said| {
        let style = if said.by == Speaker::Program { ACCENT } else { PLAIN };
        let margin = Styled::new(format!("    {:>5} │ ", said.by.label()), DIM);
        page.line(margin.and(said.text.replace('\t', "→"), style).cut(page.width()));
    };
    title(page, "Dialogue", "");
    dialogue.start.iter().for_each(|said| write(page, said));
    if dialogue.omitted > 0 {
        let omitted = count(dialogue.omitted as usize, "more line");
        page.line(Styled::new(format!("    {:>5}   {omitted}", "⋮"), DIM));
    } else if dialogue.start.is_empty() {
        page.line(Styled::new("    (nothing was said)", DIM));
    }
    dialogue.end.iter().for_each(|said| write(page, said));
}

fn source_line(page: &mut Page, source: &SourceLine) {
    let column = source.column.map(|column| format!(":{column}")).unwrap_or_default();
    title(page, "Your code", &format!("{}:{}{column}", source.file, source.line));
    let digits = source.context.last().map_or(0, |(number, _)| number.to_string().len());
    for (number, code) in &source.context {
        let here = *number == source.line;
        let (sign, style) = if here { (">", BAD.bold()) } else { (" ", DIM) };
        let margin = Styled::new(format!("  {sign} {number:>digits$}"), style).and(" │ ", DIM);
        page.line(margin.and(untab(code), if here { BOLD } else { PLAIN }).cut(page.width()));
        if let Some(column) = source.column.filter(|_| here) {
            let before: String = code.chars().take(column.saturating_sub(1) as usize).collect();
            let margin = Styled::new(format!("    {:digits$} │ ", ""), DIM);
            let place = margin.width() + Styled::from(untab(&before)).width();
            if place < page.width() {
                page.line(margin.pad(place).and("^", BAD.bold()));
            }
        }
    }
}

/// The failures other than `shown`, as far as anything may be said of them.
pub fn write_others(page: &mut Page, cases: &[CaseResult], shown: Option<&CaseResult>) {
    let others = cases.iter().filter(|case| case.verdict.is_failure() && case.summary.is_some());
    let others = others.filter(|case| shown.is_none_or(|shown| shown.name != case.name));
    let (same, others): (Vec<_>, Vec<_>) = others.partition(|case| {
        shown.is_some_and(|shown| (shown.verdict, &shown.summary) == (case.verdict, &case.summary))
    });
    if same.is_empty() && others.is_empty() {
        return;
    }
    page.heading(Styled::new(if shown.is_some() { "Other failures" } else { "Failures" }, BOLD));
    if let Some(first) = same.first() {
        let names = list(same.iter().map(|case| &case.name));
        page.hang(code(first), format!("the same on {names}"));
    }
    let hint = shown.and_then(|case| case.hint.as_ref());
    briefly(page, &others[..others.len().min(BRIEF)], hint.map(|hint| hint.kind));
    if others.len() > BRIEF {
        page.prose("  ", &format!("and {}", count(others.len() - BRIEF, "more failure")), DIM);
    }
}

fn briefly(page: &mut Page, cases: &[&CaseResult], hinted: Option<HintKind>) {
    let name = |case: &&CaseResult| Styled::from(&case.name).cut_middle(page.width() / 4);
    let names: Vec<_> = cases.iter().map(name).collect();
    let widest = names.iter().map(Styled::width).max().unwrap_or(0);
    let mut hinted = HashSet::<HintKind>::from_iter(hinted);
    for (case, name) in cases.iter().zip(names) {
        let label = code(case).join(&name.pad(widest + 2));
        let indent = Styled::default().pad(label.width());
        let summary = case.summary.as_deref().and_then(|summary| summary.lines().next());
        page.hang(label, summary.unwrap_or(case.verdict.words()));
        // The same mistake tends to recur, and one hint for it is enough.
        if let Some(hint) = case.hint.as_ref().filter(|hint| hinted.insert(hint.kind)) {
            page.prose(indent.and("Hint: ", ACCENT), &hint.text, PLAIN);
        }
    }
}

fn code(case: &CaseResult) -> Styled {
    Styled::new(format!("  {:4}", case.verdict), style::verdict(case.verdict))
}

/// For a program that fails only where nothing may be shown.
pub fn write_hidden(page: &mut Page, first: &CaseResult) {
    page.heading(Styled::new("Only hidden cases fail", style::verdict(first.verdict).bold()));
    page.hang("  ", "A hidden case shows its name and its verdict, and nothing else.");
    page.hang("  ", hidden_advice(first.verdict));
}

pub fn hidden_advice(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Tle => "Time your program on the largest input that the statement allows.",
        Verdict::Mle => "Try your program on the largest input that the statement allows.",
        Verdict::Ole => "Look for a loop that prints and may never end, or for debugging output.",
        Verdict::Re => {
            "Try the largest and the smallest inputs that the statement allows: look for an index \
             out of range, a division by zero, or recursion that goes too deep."
        }
        _ => {
            "Read the statement again for what the visible cases leave out: the smallest and the \
             largest inputs, ties and repeats, and numbers too large for their type."
        }
    }
}

pub fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
