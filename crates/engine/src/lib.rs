//! The wasmtime settings of planvet, and its own policies precompiled with them.
