//! A whole class: what was handed in, and by whom.
