//! The one wasmtime configuration. `build.rs` includes this file, so that what it precompiles always loads.

use wasmtime::{Config, WasmBacktraceDetails};

/// Guests run on the caller's stack: 2 MiB in a Rust thread, but 1 MiB in the main thread on Windows.
const GUEST_STACK_BYTES: usize = if cfg!(windows) { 512 << 10 } else { 1 << 20 };

/// The settings for this target triple.
pub(crate) fn for_target(target: &str) -> wasmtime::Result<Config> {
    let mut config = Config::new();
    // Without a named target, the builder's CPU features would be baked into the binary.
    config.target(target)?;
    config.epoch_interruption(true).max_wasm_stack(GUEST_STACK_BYTES).wasm_memory64(false);
    // Setting up a copy-on-write image costs more than copying the data of the one or two instances of a run.
    config.memory_init_cow(false);
    // The same plan gives the same findings on every CPU.
    config.cranelift_nan_canonicalization(true).relaxed_simd_deterministic(true);
    // No backtrace is ever shown, and its tables would have to be loaded at each start.
    config.wasm_backtrace_max_frames(None).wasm_backtrace_details(WasmBacktraceDetails::Disable);
    config.generate_address_map(false).debug_symbols(false);
    if !target.contains("windows") {
        config.native_unwind_info(false);
    }
    Ok(config)
}
