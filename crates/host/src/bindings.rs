//! Rust types and traits for `wit/policy.wit`.

wasmtime::component::bindgen!({ world: "policy", imports: { default: trappable } });

pub(crate) use planvet::policy::{metadata, plan, report, types};
