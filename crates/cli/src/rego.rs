//! Turns `.rego` files into the settings of the Rego guest.

use std::path::PathBuf;

use crate::failure::{Failure, failure};

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {}

pub fn settings(_: &[PathBuf], _: &Options) -> Result<String, Failure> {
    Err(failure("Rego is not built yet"))
}
