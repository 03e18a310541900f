//! Reads, indexes and redacts Terraform and OpenTofu plans.

mod address;
mod context;
pub mod finding;
mod model;
mod path;

pub use address::{Address, ModuleCall, Resource, ResourceMode};
pub use context::{Context, StoredObject, StoredState};
pub use model::*;
pub use path::{Path, Step, hcl_string, is_identifier, path_text};
