//! The wasmtime settings of planvet, and its own policies precompiled with them.

mod config;
mod embedded;

use wasmtime::Engine;
use wasmtime::component::Component;

use crate::embedded::{Embedded, Paged};

// SAFETY: build.rs wrote this file with `precompile_component`, and it is included only here.
static BUILTIN: Embedded =
    unsafe { Embedded::new(const { &Paged(*include_bytes!(concat!(env!("OUT_DIR"), "/builtin.cwasm"))) }) };
// SAFETY: build.rs wrote this file with `precompile_component`, and it is included only here.
static REGO: Embedded =
    unsafe { Embedded::new(const { &Paged(*include_bytes!(concat!(env!("OUT_DIR"), "/rego.cwasm"))) }) };

/// The engine that every policy runs in.
pub fn engine() -> wasmtime::Result<Engine> {
    let mut config = config::for_target(env!("PLANVET_TARGET"))?;
    embedded::allow_in_place(&mut config);
    Engine::new(&config)
}

/// The built-in rules.
pub fn builtin(engine: &Engine) -> wasmtime::Result<Component> {
    BUILTIN.load(engine)
}

/// The Rego interpreter.
pub fn rego(engine: &Engine) -> wasmtime::Result<Component> {
    REGO.load(engine)
}
