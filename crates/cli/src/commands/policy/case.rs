//! `planvet policy case`.

use std::fs;
use std::path::{Path, PathBuf};

use super::cases::{self, Case};
use super::project::Project;
use super::{say, stand_ins};
use crate::check::{CheckOptions, Checker};
use crate::failure::{Failure, advise, cannot, failure};

const PLAN: &str = "plan.json";

#[derive(clap::Args)]
pub struct Args {
    /// Plan JSON, a saved plan, or - for standard input
    plan: PathBuf,

    /// The name of the new folder in cases/
    name: PathBuf,

    /// The policy's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let project = Project::open(&args.dir)?;
    if args.name.file_name() != Some(args.name.as_os_str()) {
        return Err(failure(format!("the name {} is a path; give one word", args.name.display())));
    }
    let folder = project.folder.join("cases").join(&args.name);
    if folder.exists() {
        return Err(advise(format!("{} exists", folder.display()), "delete it, or choose another name"));
    }
    let rules = project.rule_ids()?;
    let subject = Checker::new(&CheckOptions::default())?.open(&args.plan)?;
    let (plan, secrets) = stand_ins::number_tokens(&subject.view.document());
    let plan = stand_ins::indent(&plan);

    let trial = tempfile::tempdir().map_err(cannot("make", &folder))?;
    write(trial.path(), PLAN, &plan)?;
    let mut case = Case { args: vec![PLAN.into()], ..Case::default() };
    let outcome = case.run(&project, trial.path(), false)?;
    case.pin(outcome, rules);

    write(&folder, PLAN, &plan)?;
    write(&folder, cases::FILE, &(serde_json::to_string_pretty(&case).map_err(failure)? + "\n"))?;
    say(&format!(
        "Wrote {}. Secrets replaced: {secrets}.\n\
         {} expects what the policy does today (findings: {}, exit {}); edit it to what it should do.\n\
         Read {PLAN} before you commit it: a secret that nothing marks, as in user_data, is still there.",
        folder.display(),
        cases::FILE,
        case.expect.len(),
        case.exit,
    ))
}

fn write(folder: &Path, name: &str, text: &str) -> Result<(), Failure> {
    let path = folder.join(name);
    fs::create_dir_all(folder).and_then(|()| fs::write(&path, text)).map_err(cannot("write", &path))
}
