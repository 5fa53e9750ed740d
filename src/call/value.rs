//! A function's value as plain data: how two are compared, and how one is written.

use std::cmp::Ordering;

/// A literal of Python or JavaScript. Sets and maps are sorted, since their order does not count.
#[derive(Debug, Clone)]
pub enum Value {
    /// Python's `None`, or JavaScript's `null`.
    Null,
    Undefined,
    Bool(bool),
    /// The decimal digits, with any minus sign, since an integer may be of any size.
    Integer(String),
    Float(f64),
    Text(String),
    /// Each byte is held as the character with its number.
    Bytes(String),
    List(Vec<Value>),
    Tuple(Vec<Value>),
    Set(Vec<Value>),
    Map(Vec<(Value, Value)>),
    /// Something that is no plain data, with the name of its type. It equals nothing.
    Opaque(String),
}

/// How one language writes literals.
#[derive(Debug)]
pub struct Notation {
    pub null: &'static str,
    /// False comes first.
    pub booleans: [&'static str; 2],
    pub infinity: &'static str,
    pub not_a_number: &'static str,
    /// Whether tuples are lists and every key is text, as in JavaScript.
    pub is_loose: bool,
}

impl Value {
    pub fn set(mut items: Vec<Self>) -> Self {
        items.sort_by(Self::order);
        Self::Set(items)
    }

    pub fn map(mut entries: Vec<(Self, Self)>) -> Self {
        entries.sort_by(|a, b| a.0.order(&b.0));
        Self::Map(entries)
    }

    fn number(&self) -> Option<f64> {
        match self {
            Self::Integer(digits) => digits.parse().ok(),
            Self::Float(number) => Some(*number),
            _ => None,
        }
    }

    /// Any order will do in which equal values lie together, as `1` and `1.0` must.
    fn order(&self, other: &Self) -> Ordering {
        match (self, other, self.number(), other.number()) {
            (Self::Integer(x), Self::Integer(y), Some(a), Some(b)) => {
                a.total_cmp(&b).then_with(|| x.cmp(y))
            }
            (.., Some(a), Some(b)) => a.total_cmp(&b),
            (Self::Text(a), Self::Text(b), ..) => a.cmp(b),
            (Self::Tuple(a), Self::Tuple(b), ..)
            | (Self::List(a), Self::List(b), ..)
            | (Self::Set(a), Self::Set(b), ..) => {
                let first = a.iter().zip(b).map(|(a, b)| a.order(b)).find(|it| it.is_ne());
                first.unwrap_or(a.len().cmp(&b.len()))
            }
            (.., None, None) => format!("{self:?}").cmp(&format!("{other:?}")),
            (.., a, b) => a.is_some().cmp(&b.is_some()),
        }
    }

    /// Whether `returned` is this expected value. The tolerance, absolute or relative, holds only
    /// where a float is expected.
    pub fn accepts(&self, returned: &Self, tolerance: f64) -> bool {
        let same = |a: &Self, b: &Self| a.accepts(b, tolerance);
        match (self, returned) {
            (Self::Null, Self::Null) | (Self::Undefined, Self::Undefined) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Integer(a), Self::Integer(b))
            | (Self::Text(a), Self::Text(b))
            | (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::Integer(digits), Self::Float(number)) => {
                number.fract() == 0.0 && *digits == format!("{:.0}", number + 0.0)
            }
            (&Self::Float(a), _) => returned.number().is_some_and(|b| {
                let is_near = a.is_finite() && (a - b).abs() <= tolerance * a.abs().max(1.0);
                a == b || is_near || (a.is_nan() && b.is_nan())
            }),
            (Self::List(a), Self::List(b))
            | (Self::Tuple(a), Self::Tuple(b))
            | (Self::Set(a), Self::Set(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
            }
            (Self::Map(a), Self::Map(b)) => {
                a.len() == b.len()
                    && a.iter().zip(b).all(|(a, b)| same(&a.0, &b.0) && same(&a.1, &b.1))
            }
            _ => false,
        }
    }

    /// The value without the distinctions that a language with this notation cannot make.
    pub fn within(&self, notation: &Notation) -> Self {
        let all = |items: &[Self]| items.iter().map(|item| item.within(notation)).collect();
        match self {
            Self::List(items) | Self::Tuple(items) if notation.is_loose => Self::List(all(items)),
            Self::Set(items) if notation.is_loose => Self::set(all(items)),
            Self::Map(entries) if notation.is_loose => {
                let entry = |(key, value): &(Self, Self)| match key {
                    Self::Text(_) => (key.clone(), value.within(notation)),
                    _ => (Self::Text(key.written(notation)), value.within(notation)),
                };
                Self::map(entries.iter().map(entry).collect())
            }
            _ => self.clone(),
        }
    }

    /// The literal, on one line.
    pub fn written(&self, notation: &Notation) -> String {
        let all = |items: &[Self]| {
            items.iter().map(|item| item.written(notation)).collect::<Vec<_>>().join(", ")
        };
        match self {
            Self::Null => notation.null.into(),
            Self::Undefined => "undefined".into(),
            Self::Bool(truth) => notation.booleans[usize::from(*truth)].into(),
            Self::Integer(digits) => digits.clone(),
            Self::Float(number) if number.is_nan() => notation.not_a_number.into(),
            Self::Float(number) if number.is_infinite() => {
                format!("{}{}", if *number < 0.0 { "-" } else { "" }, notation.infinity)
            }
            Self::Float(number) => format!("{number:?}"),
            Self::Text(text) => quoted(text, char::is_control),
            Self::Bytes(bytes) => format!("b{}", quoted(bytes, |c| !matches!(c, ' '..='~'))),
            Self::List(items) => format!("[{}]", all(items)),
            Self::Tuple(items) if items.len() == 1 => format!("({},)", all(items)),
            Self::Tuple(items) => format!("({})", all(items)),
            Self::Set(items) if notation.is_loose => format!("new Set([{}])", all(items)),
            Self::Set(items) if items.is_empty() => "set()".into(),
            Self::Set(items) => format!("{{{}}}", all(items)),
            Self::Map(entries) => {
                let entry = |(key, value): &(Self, Self)| {
                    format!("{}: {}", key.written(notation), value.written(notation))
                };
                format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
            }
            Self::Opaque(name) => format!("<{name} object>"),
        }
    }
}

fn quoted(text: &str, needs_escape: fn(char) -> bool) -> String {
    let mut written = String::from("'");
    for c in text.chars() {
        match c {
            '\'' | '\\' | '\n' | '\r' | '\t' => written.extend(c.escape_default()),
            _ if needs_escape(c) => written += &format!("\\x{:02x}", c as u32),
            _ => written.push(c),
        }
    }
    written + "'"
}
