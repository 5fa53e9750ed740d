//! A problem's statement in a terminal.

use anstyle::Style;
use pulldown_cmark::{Alignment, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::page::untab;
use super::style::{ACCENT, BOLD, DIM, PLAIN};
use super::{Align, Page, Screen, Styled, Table};

/// Nesting beyond this changes nothing on the screen.
const DEEPEST: usize = 12;

impl Screen {
    pub fn markdown(&self, text: &str) -> String {
        let mut writer = Writer {
            page: self.page(),
            text: Styled::default(),
            open: Vec::new(),
            bullet: None,
            table: None,
            cells: Vec::new(),
        };
        // With maths on, a formula keeps its `*` and `_`.
        for event in Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_MATH) {
            writer.event(event);
        }
        writer.flush();
        writer.page.finish()
    }
}

struct Writer<'a> {
    page: Page,
    /// The paragraph or table cell being read.
    text: Styled,
    /// The elements around it, outermost first. A list holds its next number.
    open: Vec<Tag<'a>>,
    /// The mark of a list item whose first line is yet to come.
    bullet: Option<String>,
    table: Option<Table>,
    cells: Vec<Styled>,
}

impl<'a> Writer<'a> {
    fn event(&mut self, event: Event<'a>) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(end) => self.end(end),
            Event::Text(code) if matches!(self.open.last(), Some(Tag::CodeBlock(_))) => {
                for line in code.lines() {
                    let margin = self.margin();
                    self.page.line(margin.and(format!("    {}", untab(line)), ACCENT));
                }
            }
            Event::Text(text) | Event::InlineHtml(text) => {
                self.text.push(&untab(&text), self.style())
            }
            Event::Html(html) => {
                self.text.push(html.trim_end(), DIM);
                self.flush();
            }
            Event::Code(code) => self.text.push(&format!("`{code}`"), ACCENT),
            Event::InlineMath(math) | Event::DisplayMath(math) => {
                self.text.push(&format!("${}$", math.replace('\n', " ")), self.style());
            }
            Event::SoftBreak => self.text.push(" ", PLAIN),
            Event::HardBreak => self.flush(),
            Event::Rule => {
                self.page.gap();
                self.page.line(Styled::new("─".repeat(self.page.prose_width()), DIM));
            }
            Event::FootnoteReference(_) | Event::TaskListMarker(_) => {}
        }
    }

    fn start(&mut self, tag: Tag<'a>) {
        match &tag {
            Tag::Item => {
                self.flush();
                self.bullet = Some(match self.open.last_mut() {
                    Some(Tag::List(Some(next))) => {
                        format!("{}.", std::mem::replace(next, *next + 1))
                    }
                    _ => "•".into(),
                });
            }
            Tag::List(_) if self.open.contains(&Tag::Item) => self.flush(),
            Tag::Table(columns) => {
                let align =
                    |column| if column == &Alignment::Right { Align::Right } else { Align::Left };
                self.table = Some(Table::new(columns.iter().map(align)));
                self.flush();
                self.page.gap();
            }
            Tag::Paragraph
            | Tag::Heading { .. }
            | Tag::CodeBlock(_)
            | Tag::HtmlBlock
            | Tag::List(_) => {
                self.flush();
                self.page.gap();
            }
            Tag::Image { .. } => self.text.push("Image: ", DIM),
            _ => {}
        }
        self.open.push(tag);
    }

    fn end(&mut self, end: TagEnd) {
        match end {
            TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item => self.flush(),
            TagEnd::TableCell => self.cells.push(std::mem::take(&mut self.text)),
            TagEnd::TableHead | TagEnd::TableRow => {
                self.table.iter_mut().for_each(|table| table.row(self.cells.drain(..)));
            }
            TagEnd::Table => {
                if let Some(table) = self.table.take() {
                    table.write_wrapped(&mut self.page, 2);
                }
            }
            _ => {}
        }
        if let Some(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = self.open.pop() {
            self.text.push(&format!(" ({dest_url})"), DIM);
        }
    }

    fn style(&self) -> Style {
        self.open.iter().rev().take(DEEPEST).fold(PLAIN, |style, tag| match tag {
            Tag::Heading { level: HeadingLevel::H1, .. } => BOLD.underline(),
            Tag::Heading { .. } | Tag::Strong | Tag::TableHead => style.bold(),
            Tag::Emphasis => style.italic(),
            _ => style,
        })
    }

    /// What stands before a line: the bars of quotations, and the indent or mark of list items.
    fn margin(&mut self) -> Styled {
        let mut margin = String::new();
        for tag in self.open.iter().take(DEEPEST) {
            match tag {
                Tag::BlockQuote(_) => margin.push_str("  │ "),
                Tag::Item => margin.push_str("    "),
                _ => {}
            }
        }
        if let Some(bullet) = self.bullet.take() {
            margin = format!("{}{bullet:>3} ", margin.strip_suffix("    ").unwrap_or(&margin));
        }
        Styled::new(margin, DIM)
    }

    fn flush(&mut self) {
        if !self.text.is_empty() {
            let margin = self.margin();
            self.page.hang(margin, std::mem::take(&mut self.text));
        }
    }
}
