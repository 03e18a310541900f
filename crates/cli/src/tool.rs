//! Finds and runs Terraform or OpenTofu. Only the command line and the environment choose the
//! program, and it is one of two names on PATH: no file in a checkout has a say.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use clap::ValueEnum;
use planvet_evidence::SavedPlan;
use planvet_report::{Failure, terminal_safe};
use tempfile::TempDir;

/// The program that makes and applies plans.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Tool {
    /// Terraform
    Terraform,
    /// OpenTofu
    Tofu,
}

impl Tool {
    /// The program's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Terraform => "terraform",
            Self::Tofu => "tofu",
        }
    }

    /// The tool that `folder` was initialised with or is written for, else the one that is installed.
    pub fn of_folder(folder: &Path) -> Self {
        let lock = folder.join(".terraform.lock.hcl");
        let lock = if lock.is_file() { fs::read_to_string(lock).unwrap_or_default() } else { String::new() };
        let mut names = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let tofu = lock.contains("\"tofu init\"")
            || names
                .any(|name| name.to_str().is_some_and(|name| name.ends_with(".tofu") || name.ends_with(".tofu.json")));
        if tofu { Self::Tofu } else { Self::Terraform }.or_installed()
    }

    /// The tool that made a saved plan, as far as can be told.
    pub fn of_plan(saved: &SavedPlan, folder: &Path) -> Self {
        match saved.by_tofu {
            Some(true) => Self::Tofu,
            Some(false) => Self::Terraform,
            None => Self::of_folder(folder),
        }
    }

    fn or_installed(self) -> Self {
        [self, Self::Terraform, Self::Tofu].into_iter().find(|tool| tool.program().is_some()).unwrap_or(self)
    }

    /// Relative entries of PATH are passed over, since they would find a program in the checkout.
    fn program(self) -> Option<PathBuf> {
        let path = env::var_os("PATH")?;
        let folders = env::join_paths(env::split_paths(&path).filter(|folder| folder.is_absolute())).ok()?;
        which::which_in_global(self.name(), Some(folders)).ok()?.next()
    }

    /// The tool, set to run in `folder`.
    pub fn command(self, folder: &Path) -> Result<Command, Failure> {
        let program = self.program().ok_or_else(|| Failure {
            message: format!("`{}` is not on PATH", self.name()),
            help: Some("install it, choose the other tool with --tool, or check the output of `show -json`".into()),
            plan: None,
        })?;
        let mut command = Command::new(program);
        command.current_dir(Path::new(".").join(folder));
        Ok(command)
    }

    /// Runs the tool for what it prints. `args` starts with the subcommand.
    pub fn output(self, folder: &Path, args: &[&OsStr]) -> Result<Vec<u8>, Failure> {
        let mut command = self.command(folder)?;
        // Flags meant for the user's own commands could change what is printed here.
        command.args(args).env_remove("TF_CLI_ARGS").env_remove("TF_CLI_ARGS_show").stdin(Stdio::null());
        let failed = |cause: &str| Failure {
            message: format!(
                "`{} {}` failed: {cause}",
                self.name(),
                args.first().copied().unwrap_or_default().display()
            ),
            help: Some(format!(
                "run it in {} to see why; it needs `init` and the tool's version that made the plan",
                folder.display()
            )),
            plan: None,
        };
        let output = command.output().map_err(|error| failed(&error.to_string()))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        // The headline alone, since the rest of a diagnostic quotes sources and values.
        let stderr = anstream::adapter::strip_str(&String::from_utf8_lossy(&output.stderr)).to_string();
        let headline = stderr.lines().find_map(|line| Some(line.split_once("Error: ")?.1));
        Err(failed(&headline.map_or_else(|| output.status.to_string(), |line| terminal_safe(&format!("{line:.200}")))))
    }
}

/// A plan file in a folder that only this user can enter. Dropping it removes both.
pub struct PrivatePlan {
    folder: TempDir,
}

impl PrivatePlan {
    /// A place for the tool to write a plan.
    pub fn new() -> Result<Self, Failure> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        Ok(Self { folder: builder.prefix("planvet-").tempdir().map_err(no_room)? })
    }

    /// A copy of a plan, which nobody can swap between the check and the apply.
    pub fn holding(bytes: &[u8]) -> Result<Self, Failure> {
        let plan = Self::new()?;
        let mut options = fs::OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options
            .write(true)
            .create_new(true)
            .open(plan.path())
            .and_then(|mut file| file.write_all(bytes))
            .map_err(no_room)?;
        Ok(plan)
    }

    /// The plan's absolute path.
    pub fn path(&self) -> PathBuf {
        self.folder.path().join("tfplan")
    }
}

fn no_room(error: std::io::Error) -> Failure {
    Failure {
        message: format!("cannot write a temporary plan file: {error}"),
        help: Some("set TMPDIR to a folder that you can write to".into()),
        plan: None,
    }
}

/// The JSON of the saved plan `bytes`, from the tool run in `folder`.
pub fn show_json(
    choice: Option<Tool>,
    saved: &SavedPlan,
    bytes: &[u8],
    folder: &Path,
) -> Result<(Tool, Vec<u8>), Failure> {
    let tool = choice.unwrap_or_else(|| Tool::of_plan(saved, folder));
    let plan = PrivatePlan::holding(bytes)?;
    Ok((tool, tool.output(folder, &["show".as_ref(), "-json".as_ref(), plan.path().as_ref()])?))
}
