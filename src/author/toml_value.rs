//! Values as a person would write them in TOML.

use toml_edit::{InlineTable, Value};

/// A whole number below this is exact both as a float and as an integer.
const MAX_EXACT: f64 = 1e15;

/// One line is spelt on one line, with `\n` for its end. Several lines stay several.
pub fn string(text: &str) -> Value {
    let is_one_line = text.ends_with('\n') && !text.trim_end().contains('\n');
    let quoted = (is_one_line || text.contains('\r')).then(|| serde_json::Value::from(text));
    quoted.and_then(|it| it.to_string().parse().ok()).unwrap_or_else(|| text.into())
}

/// A whole number is written without a fraction.
pub fn number(amount: f64) -> Value {
    if amount.fract() == 0.0 && amount.abs() < MAX_EXACT {
        (amount as i64).into()
    } else {
        amount.into()
    }
}

/// A table of one key, such as `{ contains = "text" }`.
pub fn table(key: &str, value: Value) -> Value {
    InlineTable::from_iter([(key, value)]).into()
}
