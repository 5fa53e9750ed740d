//! Programs that ask for their input.
