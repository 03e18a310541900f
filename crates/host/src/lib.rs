//! Runs planvet policies in a WebAssembly sandbox.
