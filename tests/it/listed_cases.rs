//! Cases that are written in a `cases.toml`.
