//! Loads the policies that the command line and a configuration name.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use etcetera::BaseStrategy;
use indicatif::ProgressBar;
use planvet_host::{Host, Policy};
use sha2::{Digest, Sha256};

use super::options::PolicyOptions;
use crate::config::Config;
use crate::failure::{Failure, advise, cannot, failure};
use crate::files::{expand, files_below, read_found_file};
use crate::project;
use crate::rego::{self, is_rego};

/// A policy that is ready to run.
pub struct Loaded {
    pub policy: Policy,
    pub kind: Kind,
    /// The command line lets it see secrets.
    pub revealed: bool,
}

pub enum Kind {
    Builtin,
    Component,
    /// The settings that carry the `.rego` files.
    Rego(String),
}

struct PolicyFile {
    path: PathBuf,
    /// Each entry that names the file may pin it.
    pins: Vec<String>,
    on_command_line: bool,
}

/// The sandbox, with the compile cache in the user's cache folder.
pub fn host() -> Result<Host, Failure> {
    let cache = etcetera::choose_base_strategy().ok().map(|folders| folders.cache_dir().join("planvet"));
    Host::new(cache.filter(|folder| folder.is_absolute())).map_err(failure)
}

/// Loads a component, with a spinner on a terminal while it compiles.
pub fn load_component(host: &Host, name: &str, bytes: &[u8]) -> Result<Policy, Failure> {
    let spinner = ProgressBar::new_spinner();
    let start = || {
        spinner.set_message(format!("compiling {}", planvet_report::terminal_safe(name)));
        spinner.enable_steady_tick(Duration::from_millis(100));
    };
    let policy = host.load(name, bytes, &start);
    spinner.finish_and_clear();
    policy.map_err(failure)
}

/// Loads all that can be loaded, the built-in policy first, and tells `errors` of the rest.
pub fn load(host: &Host, options: &PolicyOptions, config: &Config, errors: &mut Vec<Failure>) -> Vec<Loaded> {
    let files = find_files(options, config, errors);
    let is_revealed = |file: &PolicyFile| options.reveal_sensitive.iter().any(|grant| grants(grant, file));
    for grant in options.reveal_sensitive.iter().filter(|grant| !files.iter().any(|file| grants(grant, file))) {
        errors.push(advise(
            format!("--reveal-sensitive {} names no loaded policy", grant.display()),
            "give the path of a policy's file or folder",
        ));
    }

    let mut loaded =
        vec![host.builtin().map(|policy| Loaded { policy, kind: Kind::Builtin, revealed: false }).map_err(failure)];
    let (rego_files, components): (Vec<_>, Vec<_>) = files.iter().partition(|file| is_rego(&file.path));
    loaded.extend(components.into_iter().map(|file| {
        let name = project::for_people(&file.path);
        let policy = load_component(host, &name, &read_pinned(file)?)?;
        Ok(Loaded { policy, kind: Kind::Component, revealed: is_revealed(file) })
    }));
    let rego::Options { namespace, all_namespaces, data } = &options.rego;
    if rego_files.is_empty() && errors.is_empty() && (*all_namespaces || !namespace.is_empty() || !data.is_empty()) {
        errors.push(advise(
            "--namespace, --all-namespaces and --data are for Rego, but no Rego policy is loaded",
            "name one with --policy",
        ));
    }
    if !rego_files.is_empty() {
        // All Rego files share one interpreter, so one that has no grant could read the others' input.
        let revealed = rego_files.iter().all(|file| is_revealed(file));
        if !revealed && rego_files.iter().any(|file| is_revealed(file)) {
            errors.push(advise(
                "--reveal-sensitive covers only some of the Rego files",
                "they run as one policy: grant all or none",
            ));
        }
        loaded.push(load_rego(host, &rego_files, &options.rego).map(|(policy, kind)| Loaded {
            policy,
            kind,
            revealed,
        }));
    }
    loaded.into_iter().filter_map(|policy| policy.map_err(|error| errors.push(error)).ok()).collect()
}

fn load_rego(host: &Host, files: &[&PolicyFile], options: &rego::Options) -> Result<(Policy, Kind), Failure> {
    files.iter().try_for_each(|file| read_pinned(file).map(drop))?;
    let paths: Vec<_> = files.iter().map(|file| file.path.clone()).collect();
    Ok((host.rego().map_err(failure)?, Kind::Rego(rego::settings(&paths, options)?)))
}

/// A short name counts only for `--policy`: a configuration could give any file that name.
fn grants(grant: &Path, file: &PolicyFile) -> bool {
    let short_names =
        [file.path.file_name(), file.path.file_stem(), file.path.extension().filter(|_| is_rego(&file.path))];
    let is_below = !grant.as_os_str().is_empty() && project::resolve(&file.path).starts_with(project::resolve(grant));
    is_below || (file.on_command_line && short_names.contains(&Some(grant.as_os_str())))
}

fn find_files(options: &PolicyOptions, config: &Config, errors: &mut Vec<Failure>) -> Vec<PolicyFile> {
    let given = options.policy.iter().map(|path| (Path::new(""), path.as_path(), None, true));
    let configured =
        config.file.policies.iter().map(|entry| (config.folder(), Path::new(&entry.path), entry.sha256.clone(), false));
    let mut files: Vec<PolicyFile> = Vec::new();
    let mut positions = HashMap::new();
    for (base, pattern, pin, on_command_line) in given.chain(configured) {
        match policies_named(base, pattern) {
            Ok(paths) if pin.is_some() && paths.len() > 1 => {
                errors.push(advise(
                    format!("one sha256 cannot pin the {} files of {}", paths.len(), pattern.display()),
                    "list each file with its own sha256",
                ));
            }
            Ok(paths) => {
                for path in paths {
                    let at = *positions.entry(project::resolve(&path)).or_insert(files.len());
                    match files.get_mut(at) {
                        Some(file) => file.pins.extend(pin.clone()),
                        None => files.push(PolicyFile { path, pins: Vec::from_iter(pin.clone()), on_command_line }),
                    }
                }
            }
            Err(error) => errors.push(Failure { message: format!("cannot load a policy: {}", error.message), ..error }),
        }
    }
    files
}

fn policies_named(base: &Path, pattern: &Path) -> Result<Vec<PathBuf>, Failure> {
    let is_policy = |path: &PathBuf| {
        is_rego(path) || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wasm"))
    };
    let mut paths = Vec::new();
    for path in expand(base, pattern)? {
        paths.extend(if path.is_dir() {
            files_below(&path)?.into_iter().filter(is_policy).collect()
        } else {
            vec![path]
        });
    }
    if paths.is_empty() {
        Err(failure(format!("there is no .wasm or .rego file in {}", pattern.display())))
    } else {
        Ok(paths)
    }
}

fn read_pinned(file: &PolicyFile) -> Result<Vec<u8>, Failure> {
    let bytes = read_found_file(&file.path).map_err(cannot("load the policy", &file.path))?;
    let actual = LazyCell::new(|| format!("{:x}", Sha256::digest(&bytes)));
    let Some(pin) = file.pins.iter().find(|pin| !pin.eq_ignore_ascii_case(&actual)) else { return Ok(bytes) };
    let message = format!("the policy {} has sha256 {}, but is pinned to {pin}", file.path.display(), *actual);
    Err(advise(message, "if you trust the new file, put its sha256 in planvet.toml"))
}
