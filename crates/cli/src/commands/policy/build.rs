//! `planvet policy build`: drives a language's own tools to make policy.wasm.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::project::{COMPONENT, Language, Project};
use super::{kit, say};
use crate::failure::{Failure, advise, cannot, failure};
use crate::output;

const TARGET: &str = "wasm32-unknown-unknown";

#[derive(clap::Args)]
pub struct Args {
    /// The policy's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let project = Project::open(&args.dir)?;
    let foreign = || failure(format!("{} has no Cargo.toml, policy.py or policy.js to build", args.dir.display()));
    let language = project.language.ok_or_else(foreign)?;
    match language {
        Language::Rust => rust(&project.folder)?,
        Language::Python => python(&project.folder)?,
        Language::Javascript => javascript(&project.folder)?,
        Language::Rego => {}
    }
    // Loading finds a broken policy now, and leaves it compiled in the cache.
    let rules = project.rule_ids()?.join(", ");
    match language {
        Language::Rego => say(&format!("Rego needs no build, and has no errors. Rules: {rules}")),
        _ => say(&format!("Built {}. Rules: {rules}", project.policy().display())),
    }
}

fn rust(folder: &Path) -> Result<(), Failure> {
    let mut cargo = tool("cargo", folder, "install Rust from https://rustup.rs")?;
    require_target(folder)?;
    let manifest = folder.join("Cargo.toml");
    if fs::read_to_string(&manifest)
        .map_err(cannot("read", &manifest))?
        .contains(&format!("{}/planvet-sdk", kit::FOLDER))
    {
        kit::provide(Language::Rust, folder)?;
    }
    cargo.args(["build", "--release", "--lib", "--target", TARGET, "--message-format=json-render-diagnostics"]);
    let messages = finish("cargo", cargo.stderr(Stdio::inherit()))?;
    let messages = serde_json::Deserializer::from_slice(&messages).into_iter::<Value>().flatten();
    let files = messages.filter_map(|message| message["filenames"].as_array().cloned()).flatten();
    let module =
        files.filter_map(|file| file.as_str().filter(|file| file.ends_with(".wasm")).map(PathBuf::from)).last();
    let module =
        module.ok_or_else(|| advise("cargo built no .wasm file", "put `crate-type = [\"cdylib\"]` under `[lib]`"))?;
    let encoder = wit_component::ComponentEncoder::default().validate(true);
    let component =
        encoder.module(&fs::read(&module).map_err(cannot("read", &module))?).and_then(|mut encoder| encoder.encode());
    let component = component.map_err(|error| failure(format!("cannot make a component of the crate: {error:#}")))?;
    let path = folder.join(COMPONENT);
    fs::write(&path, component).map_err(cannot("write", &path))
}

/// Without the target, cargo would compile for a while and then say that `core` is missing.
fn require_target(folder: &Path) -> Result<(), Failure> {
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    let answer = rustc.args(["--print", "target-libdir", "--target", TARGET]).current_dir(folder).output();
    match answer {
        Ok(answer)
            if answer.status.success() && !Path::new(String::from_utf8_lossy(&answer.stdout).trim()).is_dir() =>
        {
            Err(advise(format!("Rust's {TARGET} target is not installed"), format!("rustup target add {TARGET}")))
        }
        _ => Ok(()),
    }
}

fn python(folder: &Path) -> Result<(), Failure> {
    let mut command = tool("componentize-py", folder, "pip install componentize-py")?;
    kit::provide(Language::Python, folder)?;
    command.args(["-d", &wit(), "-w", "policy", "componentize", "-p", ".", "-p", kit::FOLDER]);
    finish("componentize-py", command.args(["-o", COMPONENT, "policy"])).map(drop)
}

fn javascript(folder: &Path) -> Result<(), Failure> {
    let install = "npm install --global @bytecodealliance/jco @bytecodealliance/componentize-js";
    let mut command = tool("jco", folder, install)?;
    kit::provide(Language::Javascript, folder)?;
    command.args(["componentize", "policy.js", "--bundle", "--wit", &wit(), "--world-name", "policy"]);
    finish("jco", command.args(["--out", COMPONENT, "--disable", "http", "fetch-event"])).map(drop)
}

fn wit() -> String {
    format!("{}/wit", kit::FOLDER)
}

fn tool(name: &str, folder: &Path, install: &str) -> Result<Command, Failure> {
    let missing = |_| advise(format!("{name} is not on PATH"), install);
    let mut command = Command::new(which::which(name).map_err(missing)?);
    command.current_dir(folder).stdin(Stdio::null());
    Ok(command)
}

/// Runs a tool and returns its output. What it says on standard error matters only when it fails.
fn finish(name: &str, command: &mut Command) -> Result<Vec<u8>, Failure> {
    let output = command.output().map_err(|error| failure(format!("cannot run {name}: {error}")))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    anstream::adapter::strip_str(&String::from_utf8_lossy(&output.stderr)).to_string().lines().for_each(output::note);
    Err(failure(format!("{name} could not build the policy")))
}
