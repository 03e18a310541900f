//! Why an input is not a plan. No message quotes the input, which may hold secrets.

use crate::value::MAX_DEPTH;

/// Why text could not be read as a plan. Each message completes "cannot check FILE: ".
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum PlanError {
    #[error("it is empty")]
    Empty,
    #[error("the JSON is truncated")]
    Truncated,
    #[error("the JSON is invalid at line {line}, column {column}")]
    Syntax { line: usize, column: usize },
    #[error("a key is missing, repeated or of the wrong type at line {line}, column {column}")]
    Shape { line: usize, column: usize },
    #[error("a resource has neither an address nor a type and a name")]
    Nameless,
    #[error("it is nested deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
    #[error("it is a state, not a plan")]
    State,
    #[error("it is the log of `plan -json`, not a plan")]
    Log,
    #[error("it is a plan's human-readable text, not its JSON")]
    HumanText,
    #[error("it is encrypted by OpenTofu")]
    Encrypted,
    #[error("it is JSON, but not a plan: it has neither planned_values nor resource_changes")]
    Unrelated,
    #[error("it plans resources, but its resource_changes were cut out")]
    NoChanges,
    #[error("it holds an error message of the tool, so a plan may be missing")]
    ToolError,
    #[error("it holds no JSON plan")]
    NotJson,
    #[error("its format version {0}.x is newer than this planvet knows (0.1 to 1.x)")]
    FutureFormat(u32),
    #[error("its format_version is not a version")]
    BadVersion,
    #[error("it holds several plans, and one is expected")]
    Several,
}

impl PlanError {
    /// What to run instead.
    pub fn help(&self) -> &'static str {
        match self {
            Self::Encrypted => "with the encryption settings in place, run `tofu show -json tfplan > plan.json`",
            Self::FutureFormat(_) => "upgrade planvet, then run `planvet check` again",
            Self::Several => "write each plan to its own file with `terraform show -json tfplan > plan.json`",
            Self::State => {
                "run `terraform plan -out=tfplan`, then `terraform show -json tfplan > plan.json`; \
                 a state goes after --state"
            }
            _ => "run `terraform plan -out=tfplan`, then `terraform show -json tfplan > plan.json`",
        }
    }

    /// `lines_before` is how many lines of the input come before the document.
    pub(super) fn from_json(error: &serde_json::Error, lines_before: usize) -> Self {
        let (line, column) = (error.line() + lines_before, error.column());
        match error.classify() {
            serde_json::error::Category::Eof => Self::Truncated,
            serde_json::error::Category::Data => Self::Shape { line, column },
            _ => Self::Syntax { line, column },
        }
    }
}
