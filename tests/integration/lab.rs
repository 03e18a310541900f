//! Real `terraform` and `tofu` with the stand-in provider of `tests/lab`. Nothing leaves the machine.

use std::fs;
use std::ops::Deref;
use std::os::unix::fs::PermissionsExt;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{BINARY, Run, Scratch, needs, repository, skip};

const SOURCES: [&str; 6] =
    ["a10networks/thunder", "hashicorp/alicloud", "oracle/baremetal", "oracle/oci", "planvet/lab", "vultr/vultr"];

/// Turns each `fn name(lab: Lab)` into the tests `name::terraform` and `name::tofu`.
macro_rules! on_both_tools {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[test]
            fn terraform() {
                $crate::lab::Lab::new("terraform").map(super::$test);
            }

            #[test]
            fn tofu() {
                $crate::lab::Lab::new("tofu").map(super::$test);
            }
        }
    )+};
}
pub(crate) use on_both_tools;

/// A scratch folder for one root module, whose cloud is its `cloud.json`.
pub struct Lab {
    pub tool: &'static str,
    /// The folder to give to `init -plugin-dir`.
    pub plugins: TempDir,
    scratch: Scratch,
}

impl Deref for Lab {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.scratch
    }
}

impl Lab {
    /// None, with the test skipped aloud, if the tool or Python's `tf` package is missing.
    pub fn new(tool: &'static str) -> Option<Self> {
        if !needs(&[tool, "python3"]) {
            return None;
        }
        let probe = Command::new("python3").args(["-c", "import tf"]).output().unwrap();
        if !probe.status.success() && !skip("python3 lacks the `tf` package") {
            return None;
        }
        let lab = Self { tool, plugins: TempDir::new().unwrap(), scratch: Scratch::new() };
        SOURCES.into_iter().for_each(|source| lab.install(source));
        Some(lab)
    }

    fn install(&self, source: &str) {
        let os = std::env::consts::OS.replace("macos", "darwin");
        let arch = std::env::consts::ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
        let name = source.split_once('/').unwrap().1;
        let provider = repository("tests/lab/provider.py");
        let command = shlex::try_join(["python3", provider.to_str().unwrap(), name]).unwrap();
        // Here the hosts are only folder names.
        for host in ["registry.terraform.io", "registry.opentofu.org"] {
            let folder = self.plugins.path().join(format!("{host}/{source}/0.0.1/{os}_{arch}"));
            fs::create_dir_all(&folder).unwrap();
            let launcher = folder.join(format!("terraform-provider-{name}"));
            fs::write(&launcher, format!("#!/bin/sh\nexec {command}\n")).unwrap();
            fs::set_permissions(launcher, fs::Permissions::from_mode(0o755)).unwrap();
        }
    }

    /// Makes `tests/lab/stacks/NAME.tf` the root module, and initialises it.
    pub fn use_stack(&self, name: &str) {
        self.use_text(&stack(name));
    }

    pub fn use_text(&self, main: &str) {
        self.write("main.tf", main);
        self.init();
    }

    pub fn init(&self) {
        self.run(&["init", "-input=false", &format!("-plugin-dir={}", self.plugins.path().display())]);
    }

    #[track_caller]
    pub fn edit(&self, old: &str, new: &str) {
        let text = self.read("main.tf");
        assert!(text.contains(old), "main.tf lacks {old:?}");
        self.write("main.tf", text.replace(old, new));
    }

    /// Runs the tool itself, which must succeed.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Run {
        Run::from(self.command(self.tool).args(args).output().unwrap()).exits(0)
    }

    /// Runs a shell line, in which `$TOOL` and `$PLANVET` name the two programs.
    pub fn shell(&self, line: &str) -> Run {
        self.command("sh").args(["-ec", line]).env("TOOL", self.tool).env("PLANVET", BINARY).output().unwrap().into()
    }

    /// `planvet plan OPTIONS`, with a JSON report, saving the plan as `tfplan`.
    pub fn plan(&self, options: &[&str], for_tool: &[&str]) -> Run {
        self.planvet(
            &[&["plan", "--tool", self.tool, "--format", "json"], options, &["--", "-out=tfplan"], for_tool].concat(),
        )
    }

    /// `planvet apply tfplan OPTIONS`, with a JSON report.
    pub fn apply(&self, options: &[&str]) -> Run {
        self.planvet(&[&["apply", "tfplan", "--format", "json"], options].concat())
    }

    /// Plans with the tool and applies through planvet, so that history has it.
    pub fn deploy(&self) {
        self.run(&["plan", "-out=tfplan"]);
        self.apply(&[]).exits(0);
    }

    /// The ids of the objects of one type that really exist.
    pub fn existing(&self, resource_type: &str) -> Vec<String> {
        let cloud: Value = serde_json::from_str(&self.read("cloud.json")).unwrap();
        cloud[resource_type].as_object().into_iter().flat_map(|objects| objects.keys().cloned()).collect()
    }

    pub fn lose_state(&self) {
        fs::rename(self.path("terraform.tfstate"), self.path("lost.tfstate")).unwrap();
    }
}

/// The text of `tests/lab/stacks/NAME.tf`.
pub fn stack(name: &str) -> String {
    fs::read_to_string(repository(&format!("tests/lab/stacks/{name}.tf"))).unwrap()
}
