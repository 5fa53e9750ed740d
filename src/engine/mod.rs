//! Builds, runs, decides and scores.
