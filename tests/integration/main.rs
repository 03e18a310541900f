//! Runs the real binary. One test binary, so that wasmtime is linked once.
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod cache;
mod config;
mod corpus;
mod determinism;
mod inputs;
mod sandbox;
mod sandbox_wasi;
mod secrets;
mod authoring;
mod frozen;
mod rego;
mod apply;
mod cures;
mod incidents;
mod lab;
mod record;
mod hooks;
mod recipes;
mod support;
mod team_repository;
mod tables;
mod waivers;
mod wat_guest;
