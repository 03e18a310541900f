//! The cache of compiled policies: used when it is sound, and never in the way.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use crate::support::{BINARY, Run, Scratch, files_below};
use crate::wat_guest::Guest;

/// A plan and a policy in `work/`, and a cache home beside them.
struct Machine(Scratch);

impl Machine {
    fn new() -> Self {
        let machine = Self(Scratch::new());
        machine.0.copy(&crate::support::repository("tests/corpus/aws-first-apply"), "work");
        machine.install("first");
        machine
    }

    fn install(&self, message: &str) {
        self.0.write("work/guest.wasm", Guest::checking(&format!("(call $report (text \"{message}\"))")).build());
    }

    fn command(&self) -> assert_cmd::Command {
        let mut command = self.0.command(BINARY);
        command.current_dir(self.0.path("work")).env("XDG_CACHE_HOME", self.0.path("cache"));
        command.args(["check", "plan.json", "--policy", "guest.wasm", "--format", "json"]);
        command
    }

    #[track_caller]
    fn hears(&self, message: &str) {
        hears(&mut self.command(), message);
    }

    /// Runs once, and returns the one file that this leaves in the cache.
    fn fill(&self) -> PathBuf {
        self.hears("first");
        let [entry] = files_below(&self.0.path("cache")).try_into().unwrap();
        entry
    }
}

#[track_caller]
fn hears(command: &mut assert_cmd::Command, message: &str) {
    assert_eq!(Run::from(command.output().unwrap()).exits(1).found("probe")[0]["message"], message);
}

/// An entry is replaced by a rename, so a new inode means that the policy was compiled again.
fn inode(path: &Path) -> u64 {
    path.symlink_metadata().unwrap().ino()
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

#[test]
fn a_policy_is_compiled_once_and_kept_outside_the_checkout() {
    let machine = Machine::new();
    let checkout = files_below(&machine.0.path("work"));
    let entry = machine.fill();
    let written = inode(&entry);
    machine.hears("first");
    assert_eq!(inode(&entry), written);
    assert_eq!(entry.metadata().unwrap().mode() & 0o077, 0);
    assert_eq!(files_below(&machine.0.path("work")), checkout);
}

#[test]
fn builtin_rules_need_no_cache() {
    let scratch = Scratch::of_case("aws-first-apply");
    scratch
        .command(BINARY)
        .env("XDG_CACHE_HOME", scratch.path("cache"))
        .args(["check", "plan.json"])
        .assert()
        .success();
    assert!(!scratch.path("cache").exists());
}

#[test]
fn entries_are_keyed_by_content() {
    let machine = Machine::new();
    let first = machine.fill();
    machine.install("other");
    machine.hears("other");

    let other = files_below(&machine.0.path("cache")).into_iter().find(|entry| *entry != first).unwrap();
    fs::rename(first, other).unwrap();
    machine.hears("other");
}

#[test]
fn a_damaged_entry_is_replaced() {
    let machine = Machine::new();
    let entry = machine.fill();
    let sound = fs::read(&entry).unwrap();
    let mut altered = sound.clone();
    let message = sound.windows(5).position(|bytes| bytes == b"first").unwrap();
    altered[message] = b'w';
    for damaged in [&altered[..], &sound[..sound.len() / 2], b"junk", b""] {
        fs::write(&entry, damaged).unwrap();
        machine.hears("first");
        assert!(fs::read(&entry).unwrap() == sound);
    }
}

#[test]
fn parallel_runs_leave_one_sound_entry() {
    let machine = Machine::new();
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| machine.hears("first"));
        }
    });
    let [entry] = files_below(&machine.0.path("cache")).try_into().unwrap();
    let written = inode(&entry);
    machine.hears("first");
    assert_eq!(inode(&entry), written);
}

#[test]
fn a_missing_or_unwritable_home_is_no_error() {
    let machine = Machine::new();
    // Not even root can make a folder below a file.
    machine.0.write("file", "");
    hears(machine.command().env_remove("XDG_CACHE_HOME").env("HOME", machine.0.path("file/home")), "first");
    fs::create_dir(machine.0.path("cache")).unwrap();
    set_mode(&machine.0.path("cache"), 0o500);
    machine.hears("first");
}

#[test]
fn an_entry_that_others_could_have_written_is_not_loaded() {
    let machine = Machine::new();
    let entry = machine.fill();
    // 0644 is how a file arrives with a checkout.
    for mode in [0o666, 0o620, 0o644] {
        set_mode(&entry, mode);
        let written = inode(&entry);
        machine.hears("first");
        assert_ne!(inode(&entry), written, "{mode:o}");
    }
    fs::rename(&entry, machine.0.path("elsewhere")).unwrap();
    symlink(machine.0.path("elsewhere"), &entry).unwrap();
    machine.hears("first");
    assert!(!entry.is_symlink());
}

#[test]
fn a_folder_that_others_can_write_is_not_used() {
    let machine = Machine::new();
    let entry = machine.fill();
    let (folder, home) = (entry.parent().unwrap(), machine.0.path("cache"));
    fs::remove_file(&entry).unwrap();
    for (shared, mode) in [(folder, 0o777), (folder, 0o770), (&home, 0o777)] {
        set_mode(shared, mode);
        machine.hears("first");
        assert!(!entry.exists(), "{mode:o}");
        set_mode(shared, 0o700);
    }
}
