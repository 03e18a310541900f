//! `planvet policy new`: copies one of policies/examples, which crates/cli/templates links to.

use std::fs;
use std::path::PathBuf;

use clap::ValueEnum;
use include_dir::{Dir, include_dir};

use super::project::Language;
use super::{kit, say};
use crate::failure::{Failure, failure};

static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/crates/cli/templates");

#[derive(clap::Args)]
pub struct Args {
    /// The folder to make
    dir: PathBuf,

    /// The policy's language
    #[arg(long, value_enum)]
    lang: Language,
}

pub fn run(Args { dir, lang }: &Args) -> Result<(), Failure> {
    if fs::read_dir(dir).is_ok_and(|mut entries| entries.any(|entry| !entry.is_ok_and(|it| it.file_name() == ".git"))) {
        return Err(failure(format!("{} is not empty", dir.display())));
    }
    let template = lang.to_possible_value().and_then(|lang| TEMPLATES.get_entry(lang.get_name()));
    let template = template.ok_or_else(|| failure("this planvet was built without its templates"))?;
    kit::extract(template, template.path(), dir)?;
    kit::provide(*lang, dir)?;
    let dir = dir.to_string_lossy();
    let quoted = shlex::try_quote(&dir).unwrap_or(dir.clone());
    say(&format!("Made a policy in {dir}. Next:\n  planvet policy build {quoted}\n  planvet policy test {quoted}"))
}
