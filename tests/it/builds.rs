//! What a problem says of its submissions and their builds.
