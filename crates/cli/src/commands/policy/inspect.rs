//! `planvet policy inspect`.

use std::path::{Path, PathBuf};

use planvet_host::{Description, Limits, Policy};
use sha2::{Digest, Sha256};

use super::say;
use crate::check::{host, load_component};
use crate::failure::{Failure, cannot, failure};
use crate::files::read_found_file;
use crate::rego;

#[derive(clap::Args)]
pub struct Args {
    /// A .wasm or .rego file, or a folder of .rego files
    file: PathBuf,

    #[command(flatten)]
    rego: rego::Options,
}

/// A policy as it is with no configuration.
pub struct Inspection {
    pub description: Description,
    /// None for Rego.
    component: Option<Policy>,
    files: Vec<PathBuf>,
}

impl Inspection {
    pub fn of(path: &Path, options: &rego::Options) -> Result<Self, Failure> {
        let host = host()?;
        let is_rego = path.is_dir() || rego::is_rego(path);
        let files = if path.is_dir() { rego::files_in(path)? } else { vec![path.to_owned()] };
        if files.is_empty() {
            return Err(failure(format!("there is no .rego file in {}; name a .wasm file itself", path.display())));
        }
        let (policy, settings) = if is_rego {
            (host.rego().map_err(failure)?, rego::settings(&files, options)?)
        } else {
            (load_component(&host, &path.to_string_lossy(), &read(path)?)?, "{}".to_owned())
        };
        let description = policy.describe(&settings, Limits::for_plan(settings.len())).map_err(failure)?;
        Ok(Self { description, component: (!is_rego).then_some(policy), files })
    }
}

fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    read_found_file(path).map_err(cannot("read", path))
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let Inspection { description, component, files } = Inspection::of(&args.file, &args.rego)?;
    let mut rows = vec![("name", description.name)];
    for file in files {
        let bytes = read(&file)?;
        rows.push(("file", format!("{}, {} bytes", file.display(), bytes.len())));
        rows.push(("  sha256", format!("{:x}", Sha256::digest(&bytes))));
    }
    if let Some(policy) = component {
        rows.extend(policy.wit_version().map(|version| ("wit", format!("planvet:policy@{version}"))));
        rows.extend(policy.imports().into_iter().map(|import| ("import", import)));
    }
    for rule in description.rules {
        rows.push(("rule", format!("{} ({}): {}", rule.id, rule.level, rule.summary)));
        rows.extend(rule.settings.map(|defaults| ("  settings", defaults)));
    }
    rows.iter().try_for_each(|(key, value)| say(&format!("{key:11}{}", value.replace('\n', " "))))
}
