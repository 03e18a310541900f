//! `planvet policy`.

use planvet_report::Verdict;

use crate::failure::{Failure, failure};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<Verdict, Failure> {
    Err(failure("this verb is not built yet"))
}
