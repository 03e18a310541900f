//! The ways in which an object is open to everyone, from `data/exposure.tsv` and `data/access-policies.tsv`.

use std::fmt;

use planvet_sdk::{Value, Values};

use crate::compare::json_document;
use crate::pattern;
use crate::selector::{Attributes, Verdict, amount, holds, path_of, plain, root};
use crate::table::{ACCESS_POLICIES, EXPOSURE};

const ALL_PORTS: (u32, u32) = (0, 65535);

/// One thing that anyone may do.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Opening {
    pub allows: &'static str,
    /// The protocol, role or action, in which `*` is any text.
    pub scope: String,
    pub ports: (u32, u32),
    /// The argument that opens it.
    pub attribute: &'static str,
    /// What a separate rule or policy is attached to.
    pub subject: Value,
    /// Never `No`.
    pub verdict: Verdict,
}

impl Opening {
    /// Whether this one already allows all that the other does.
    pub fn includes(&self, other: &Self) -> bool {
        self.allows == other.allows
            && self.ports.0 <= other.ports.0
            && other.ports.1 <= self.ports.1
            && pattern::matches(&self.scope, &other.scope)
    }
}

impl fmt::Display for Opening {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ports = match self.ports {
            ALL_PORTS => String::new(),
            (low, high) if low == high => format!("port {low}"),
            (low, high) => format!("ports {low}-{high}"),
        };
        let detail = format!("{} {ports}", if self.scope == "*" { "" } else { &self.scope });
        match detail.trim() {
            "" => out.write_str(self.allows),
            detail => write!(out, "{} ({detail})", self.allows),
        }
    }
}

/// A block of an object. What it lacks is looked up in the object, as a firewall's `allow` shares its sources.
struct Block<'a> {
    block: Value,
    object: &'a Values,
}

impl Attributes for Block<'_> {
    fn attribute(&self, name: &str) -> Value {
        match &self.block[name] {
            Value::Absent => self.object.attribute(name),
            own => own.clone(),
        }
    }
}

/// The openings of an object, less those in rows for which no attribute is `relevant`.
pub fn of(resource_type: &str, object: &Values, relevant: &dyn Fn(&str) -> bool) -> Vec<Opening> {
    let mut rows: Vec<_> = EXPOSURE.rows(resource_type).collect();
    if rows.is_empty() {
        rows = EXPOSURE.provider_rows(resource_type);
    }
    let mut openings = Vec::new();
    for [_, blocks, condition, scope, ports, subject, allows] in rows {
        let tested = condition.split(" & ").map(path_of);
        let mut used =
            tested.clone().chain([blocks, scope, subject]).chain(ports.split(' ').flat_map(|pair| pair.split("..")));
        if !used.any(|path| !path.is_empty() && relevant(root(path))) {
            continue;
        }
        let attribute = root(if blocks.is_empty() { tested.last().unwrap_or_default() } else { blocks });
        for block in if blocks.is_empty() { vec![Value::Absent] } else { object.select(blocks) } {
            let block = Block { block, object };
            let verdict = holds(condition, &block);
            if verdict != Verdict::No {
                let (scope, subject) =
                    (scope_of(&block.select(scope)), object.select(subject).pop().unwrap_or_default());
                let ranges = if scope == "*" && ports.contains("from_port") {
                    vec![ALL_PORTS]
                } else {
                    port_ranges(ports, &block)
                };
                let opening = |ports| Opening {
                    allows,
                    scope: scope.clone(),
                    ports,
                    attribute,
                    subject: subject.clone(),
                    verdict,
                };
                openings.extend(ranges.into_iter().map(opening));
            }
        }
    }
    for [_, attribute] in ACCESS_POLICIES.rows(resource_type).filter(|[_, attribute]| relevant(attribute)) {
        let (policy, allows) = (object.attribute(attribute), "any principal");
        let opening =
            |scope, verdict| Opening { allows, scope, ports: ALL_PORTS, attribute, subject: Value::Absent, verdict };
        match (json_document(&policy), &policy) {
            (Some(document), _) => {
                openings.extend(public_actions(&document).map(|action| opening(action, Verdict::Yes)))
            }
            (None, Value::Sensitive(token)) => openings.push(opening(token.clone(), Verdict::Hidden)),
            (None, Value::Unknown) => openings.push(opening("*".to_owned(), Verdict::Unknown)),
            _ => {}
        }
    }
    openings
}

fn scope_of(values: &[Value]) -> String {
    let text = values.first().and_then(plain).unwrap_or_default().to_lowercase();
    match text.as_str() {
        "" | "-1" | "all" | "any" => "*",
        "1" => "icmp",
        "6" => "tcp",
        "17" => "udp",
        other => other,
    }
    .to_owned()
}

/// Each path holds ranges such as `80`, `80-90`, `80/90` or `80:90`; `low..high` names two paths.
fn port_ranges(paths: &str, block: &Block) -> Vec<(u32, u32)> {
    let mut ranges = Vec::new();
    for path in paths.split_whitespace() {
        if let Some((low, high)) = path.split_once("..") {
            let port =
                |path| block.select(path).first().and_then(amount).filter(|&port| port >= 0.0).map(|port| port as u32);
            ranges.extend(port(low).zip(port(high)));
        } else {
            let range = |value: &Value| {
                let text = plain(value)?;
                let (low, high) = text.split_once(['-', '/', ':']).unwrap_or((&text, &text));
                low.parse().ok().zip(high.parse().ok())
            };
            ranges.extend(block.select(path).iter().map(|value| range(value).unwrap_or(ALL_PORTS)));
        }
    }
    if ranges.is_empty() { vec![ALL_PORTS] } else { ranges }
}

/// A policy writes one thing or a list of them alike.
fn one_or_many(value: &Value) -> &[Value] {
    if matches!(value, Value::List(_)) { value.items() } else { std::slice::from_ref(value) }
}

/// What a policy allows to a `*` principal with no condition on who that is.
fn public_actions(document: &Value) -> impl Iterator<Item = String> {
    let is_anyone = |principal: &Value| one_or_many(principal).iter().any(|name| *name == "*");
    let says_nothing_of_who =
        |key: &str| key.eq_ignore_ascii_case("aws:SecureTransport") || key.eq_ignore_ascii_case("s3:TlsVersion");
    let is_public = move |statement: &&Value| {
        statement["Effect"] == "Allow"
            && (is_anyone(&statement["Principal"])
                || is_anyone(&statement["Principal"]["AWS"])
                || !statement["NotPrincipal"].is_empty())
            && statement["Condition"]
                .entries()
                .all(|(_, tests)| tests.entries().all(|(key, _)| says_nothing_of_who(key)))
    };
    let actions = one_or_many(&document["Statement"])
        .iter()
        .filter(is_public)
        .flat_map(|statement| one_or_many(&statement["Action"]));
    actions.map(|action| action.as_str().unwrap_or("*").to_lowercase())
}
