//! Scratch folders, the binary and its JSON report.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Output;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

/// Stands for a secret in the corpus. It must appear in nothing that planvet prints or writes.
pub const CANARY: &str = "SECRET-CANARY-7f3a";

pub const BINARY: &str = env!("CARGO_BIN_EXE_planvet");

/// A path inside the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Whether all these programs are on PATH. If not, the test is skipped aloud; in CI it fails.
pub fn needs(programs: &[&str]) -> bool {
    let missing: Vec<_> = programs.iter().filter(|program| which::which(program).is_err()).collect();
    missing.is_empty() || skip(&format!("{missing:?} not on PATH"))
}

/// Says that the test is skipped, and returns false. In CI it fails.
pub fn skip(reason: &str) -> bool {
    assert!(std::env::var_os("CI").is_none(), "CI may not skip a test: {reason}");
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    say_skipped(&test, reason);
    false
}

/// Writes past the harness's capture, which would hide it.
pub fn say_skipped(what: &str, reason: &str) {
    std::io::stderr().write_all(format!("SKIPPED {what}: {reason}\n").as_bytes()).unwrap();
}

/// A folder to work in, with a compile cache of its own outside it.
pub struct Scratch {
    folder: TempDir,
    cache: TempDir,
}

impl Scratch {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), cache: TempDir::new().unwrap() }
    }

    /// A copy of a corpus case.
    pub fn of_case(name: &str) -> Self {
        let scratch = Self::new();
        scratch.copy(&repository("tests/corpus").join(name), "");
        scratch
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    /// Copies the files below `source` into the subfolder `target`.
    pub fn copy(&self, source: &Path, target: &str) {
        for file in files_below(source) {
            let name = Path::new(target).join(file.strip_prefix(source).unwrap());
            self.write(name.to_str().unwrap(), fs::read(&file).unwrap());
        }
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Any program, set to run here.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.root()).env("XDG_CACHE_HOME", self.cache.path()).env("CHECKPOINT_DISABLE", "1");
        command.env_remove("GITHUB_STEP_SUMMARY").env_remove("CLICOLOR_FORCE").env_remove("TF_WORKSPACE");
        command
    }

    pub fn planvet(&self, args: &[&str]) -> Run {
        self.command(BINARY).args(args).output().unwrap().into()
    }

    /// `planvet check ARGS --format json`.
    pub fn check(&self, args: &[&str]) -> Run {
        self.planvet(&[&["check"], args, &["--format", "json"]].concat())
    }
}

pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

/// A finished process.
#[derive(Debug)]
pub struct Run {
    /// -1 if a signal ended it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}", self.text());
        self
    }

    /// Asserts that the output holds `words`, however its lines are wrapped.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        let flat = |text: &str| text.split_whitespace().filter(|word| !["│", "|"].contains(word)).collect::<String>();
        assert!(flat(&self.text()).contains(&flat(words)), "no {words:?} in:\n{}", self.text());
        self
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON report:\n{}", self.text()))
    }

    /// The findings of all plans in a JSON report.
    #[track_caller]
    pub fn findings(&self) -> Vec<Value> {
        let report = self.json();
        report["plans"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|plan| plan["findings"].as_array().unwrap().clone())
            .collect()
    }

    /// The findings of one rule in a JSON report.
    #[track_caller]
    pub fn found(&self, rule: &str) -> Vec<Value> {
        self.findings().into_iter().filter(|finding| finding["rule"] == rule).collect()
    }
}
