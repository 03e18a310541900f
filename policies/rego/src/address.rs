//! Finds the resource that a message names, so that the finding gets a source location.

use std::collections::HashSet;

/// The instances of a plan, and the resources that they belong to.
pub struct Addresses(HashSet<String>);

impl Addresses {
    pub fn new(instances: impl Iterator<Item = String>) -> Self {
        let mut known = HashSet::new();
        for address in instances {
            if let [.., resource, _] = step_ends(&address)[..]
                && address.ends_with(']')
            {
                known.insert(address[..resource].to_owned());
            }
            known.insert(address);
        }
        Self(known)
    }

    /// The first address in `text`. An attribute may follow it, as in `aws_s3_bucket.logs.acl`.
    pub fn first_in(&self, text: &str) -> Option<String> {
        let mut rest = text;
        while let Some(start) = rest.find(in_name) {
            rest = &rest[start..];
            let ends = step_ends(rest);
            if let Some(found) = ends.iter().rev().map(|&end| &rest[..end]).find(|part| self.0.contains(*part)) {
                return Some(found.to_owned());
            }
            rest = &rest[*ends.last()?..];
        }
        None
    }
}

fn in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '-'
}

/// Where each name and each `[key]` ends, in the dotted path that starts `text`.
fn step_ends(text: &str) -> Vec<usize> {
    let name = |text: &str| text.find(|character| !in_name(character)).unwrap_or(text.len());
    let mut end = name(text);
    let mut ends = vec![end];
    loop {
        let rest = &text[end..];
        end += match rest.strip_prefix('.').map(name).or_else(|| key_length(rest)) {
            Some(0) | None => return ends,
            Some(length) => length + 1,
        };
        ends.push(end);
    }
}

/// The length of the `[0]` or `["key"]` that starts `text`, without its first bracket.
fn key_length(text: &str) -> Option<usize> {
    let key = text.strip_prefix('[')?;
    let length = if let Some(quoted) = key.strip_prefix('"') {
        let mut escaped = false;
        let close = quoted.find(|character| {
            let closes = character == '"' && !escaped;
            escaped = character == '\\' && !escaped;
            closes
        });
        close? + 2
    } else {
        key.find(|character: char| !character.is_ascii_digit()).filter(|&digits| digits > 0)?
    };
    key[length..].starts_with(']').then_some(length + 1)
}
