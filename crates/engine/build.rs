//! Precompiles planvet's own policies, so that a first run on a read-only machine compiles nothing.

use std::path::PathBuf;
use std::{env, fs};

use wasmtime::error::Context;

#[path = "src/config.rs"]
mod config;

fn main() -> wasmtime::Result<()> {
    let target = env::var("TARGET")?;
    let out = PathBuf::from(env::var_os("OUT_DIR").context("cargo set no OUT_DIR")?);
    println!("cargo::rustc-env=PLANVET_TARGET={target}");

    let engine = wasmtime::Engine::new(&config::for_target(&target)?)?;
    for name in ["builtin", "rego"] {
        let source = format!("components/{name}.wasm");
        println!("cargo::rerun-if-changed={source}");
        let component = fs::read(&source).with_context(|| format!("cannot read {source}"))?;
        let code = engine.precompile_component(&component).with_context(|| format!("cannot compile {source}"))?;
        fs::write(out.join(format!("{name}.cwasm")), code)?;
    }
    Ok(())
}
