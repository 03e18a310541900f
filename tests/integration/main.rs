//! Runs the real binary. One test binary, so that wasmtime is linked once.
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod corpus;
mod support;
