//! The wasmtime settings of planvet, and its own policies precompiled with them.

mod config;

use wasmtime::Engine;
use wasmtime::component::Component;

/// The engine that every policy runs in.
pub fn engine() -> wasmtime::Result<Engine> {
    config::engine_for(env!("PLANVET_TARGET"))
}

/// The built-in rules.
pub fn builtin(engine: &Engine) -> wasmtime::Result<Component> {
    static CODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/builtin.cwasm"));
    // SAFETY: these bytes are the output of `precompile_component` in build.rs, unchanged.
    unsafe { Component::deserialize(engine, CODE) }
}

/// The Rego interpreter.
pub fn rego(engine: &Engine) -> wasmtime::Result<Component> {
    static CODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/rego.cwasm"));
    // SAFETY: these bytes are the output of `precompile_component` in build.rs, unchanged.
    unsafe { Component::deserialize(engine, CODE) }
}
