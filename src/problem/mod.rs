//! Loads problems and courses.
