//! `planvet check`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use planvet_report::Verdict;

use crate::check::{CheckOptions, Checker, find_inputs, report_of};
use crate::failure::{Failure, failure};
use crate::output::ReportOptions;
use crate::project;

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders or globs; `-` or nothing reads standard input
    #[arg(value_name = "PLAN")]
    plans: Vec<PathBuf>,

    #[command(flatten)]
    options: CheckOptions,

    #[command(flatten)]
    report: ReportOptions,
}

pub fn run(args: Args) -> Result<Verdict, Failure> {
    let (inputs, errors) = find_inputs(&args.plans);
    let is_input = |file: &PathBuf| {
        inputs.iter().flat_map(|input| &input.path).any(|plan| project::resolve(plan) == project::resolve(file))
    };
    if let Some((_, file)) = args.report.output.iter().find(|(_, file)| file.exists() && is_input(file)) {
        let refusal = failure(format!("--output would overwrite {}, which is read as a plan", file.display()));
        return ReportOptions { output: Vec::new(), ..args.report.clone() }.publish(report_of(refusal));
    }
    // The process ends with the report, so unloading the policies would be wasted time.
    let checker = Checker::new(&args.options).map(ManuallyDrop::new);
    let mut report = checker.map_or_else(report_of, |checker| checker.check_all(&inputs));
    report.errors.splice(..0, errors);
    args.report.publish(report)
}
