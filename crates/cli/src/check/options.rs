//! The flags of every verb that checks a plan.

use std::path::PathBuf;

use crate::config::schema::FailOn;
use crate::rego;
use crate::tool::Tool;

/// How plans are checked.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct CheckOptions {
    #[command(flatten)]
    pub evidence: EvidenceOptions,

    #[command(flatten)]
    pub policies: PolicyOptions,

    /// The lowest level that blocks [default: error]
    #[arg(long, value_name = "LEVEL", help_heading = "Report")]
    pub fail_on: Option<FailOn>,

    /// Show each policy's log lines, time and memory on standard error
    #[arg(short, long, help_heading = "Report")]
    pub verbose: bool,
}

impl CheckOptions {
    /// The files that the flags name.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let EvidenceOptions { state, inventory, history, .. } = &self.evidence;
        [state, inventory, history, &self.policies.config].into_iter().flatten().chain(&self.policies.policy)
    }
}

/// What is known beside the plan.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Evidence")]
pub struct EvidenceOptions {
    /// The state that this stack is believed to have
    #[arg(long, value_name = "FILE")]
    pub state: Option<PathBuf>,

    /// A list of what really exists
    #[arg(long, value_name = "FILE")]
    pub inventory: Option<PathBuf>,

    /// This plan is meant to tear the stack down
    #[arg(long)]
    pub destroy: bool,

    /// The history of applies [default: .planvet/history.jsonl beside the sources]
    #[arg(long, value_name = "FILE")]
    pub history: Option<PathBuf>,

    /// The stack's name in history and waivers [default: its source folder]
    #[arg(long, value_name = "NAME")]
    pub stack: Option<String>,

    /// Where the sources are, when the plan lies elsewhere
    #[arg(long, value_name = "DIR")]
    pub source: Option<PathBuf>,

    /// The program that reads saved plans [default: the one that made them]
    #[arg(long)]
    pub tool: Option<Tool>,
}

/// Which policies run.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Policies")]
pub struct PolicyOptions {
    /// A .wasm or .rego file, a folder of them or a glob; repeatable
    #[arg(short, long, value_name = "PATH|GLOB")]
    pub policy: Vec<PathBuf>,

    /// Leave out the built-in rules
    #[arg(long)]
    pub no_builtin: bool,

    /// The configuration [default: the nearest planvet.toml]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// Show secrets to the policy at this path; repeatable
    #[arg(long, value_name = "POLICY")]
    pub reveal_sensitive: Vec<PathBuf>,

    #[command(flatten)]
    pub rego: rego::Options,
}
