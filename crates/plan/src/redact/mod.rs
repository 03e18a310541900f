//! Finds secrets and replaces them with tokens.

mod flow;
mod keys;
mod marks;
mod secrets;
mod token;
mod url;

pub(crate) use flow::Origins;
pub(crate) use keys::{in_embedded_json, under_secret_key};
pub use keys::{looks_secret, storable};
pub(crate) use marks::{Visit, in_document, in_module_call, in_providers, in_variables, mask_of, under_mask};
pub(crate) use secrets::{Found, Hide, Secrets};
pub use token::{has_token, hide_tokens};
