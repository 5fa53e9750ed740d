//! The comparisons that look at a part of the output.
