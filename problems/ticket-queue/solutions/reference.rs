//! A queue keeps the waiting requests in order, and a hash map keeps what each person holds.
//! A request joins and leaves the queue at most once, so the work grows in step with the events.

use std::collections::{HashMap, VecDeque};
use std::error::Error;
use std::io::{self, BufWriter, Write};

/// The names are borrowed from the input, so none is ever copied.
#[derive(Default)]
struct BoxOffice<'a> {
    left: u64,
    held: HashMap<&'a str, u64>,
    waiting: VecDeque<(&'a str, u64)>,
}

impl<'a> BoxOffice<'a> {
    fn book(&mut self, name: &'a str, count: u64, out: &mut impl Write) -> io::Result<()> {
        if self.waiting.is_empty() && count <= self.left {
            self.hand_over(name, count, out)
        } else {
            self.waiting.push_back((name, count));
            writeln!(out, "{name} waits")
        }
    }

    fn take_back(&mut self, name: &'a str, count: u64, out: &mut impl Write) -> io::Result<()> {
        let held = self.held.entry(name).or_default();
        if *held < count {
            return writeln!(out, "{name} cannot return {count}");
        }
        *held -= count;
        self.left += count;
        writeln!(out, "{name} returns {count}")?;

        while let Some(&(name, count)) = self.waiting.front() {
            if count > self.left {
                break; // Nobody overtakes the front, however little they ask for.
            }
            self.waiting.pop_front();
            self.hand_over(name, count, out)?;
        }
        Ok(())
    }

    fn hand_over(&mut self, name: &'a str, count: u64, out: &mut impl Write) -> io::Result<()> {
        self.left -= count;
        *self.held.entry(name).or_default() += count;
        writeln!(out, "{name} gets {count}")
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let input = io::read_to_string(io::stdin())?;
    let mut words = input.split_ascii_whitespace();
    let mut word = || words.next().ok_or("the input ends too soon");
    let mut out = BufWriter::new(io::stdout().lock());

    let mut office = BoxOffice { left: word()?.parse()?, ..BoxOffice::default() };
    let events: usize = word()?.parse()?;
    for _ in 0..events {
        let (action, name, count) = (word()?, word()?, word()?.parse()?);
        if action == "BOOK" {
            office.book(name, count, &mut out)?;
        } else {
            office.take_back(name, count, &mut out)?;
        }
    }
    writeln!(out, "left {} waiting {}", office.left, office.waiting.len())?;
    Ok(out.flush()?)
}
