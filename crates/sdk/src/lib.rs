//! Write planvet policies in Rust.
