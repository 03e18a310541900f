//! The built-in functions, with OPA's handling of errors.
//!
//! In OPA a built-in that is given the wrong type is undefined, and any other error ends the run.
//! regorus's lenient mode also swallows every error inside a user's function, which could turn a
//! failure into a pass. So the engine stays strict, and the built-ins alone are made lenient here.

pub mod guards;
mod net;
mod patterns;
mod sprintf;

use std::cell::RefCell;
use std::collections::BTreeSet;

use anyhow::Result;
use regorus::unstable::{BUILTINS, Expr, Ref, Span};
use regorus::{Engine, LimitError, Source, Value};

use crate::{json, log, syntax};

/// Lowering replaces it with its value.
pub const RULE_METADATA: &str = "rego.metadata.rule";

/// None means undefined. An error ends the run.
type Answer = Result<Option<Value>>;

type Function = fn(&[Value]) -> Answer;

/// What regorus lacks, builds only with `std` or with large tables, or answers differently from OPA.
const OURS: &[(&str, u8, Function)] = &[
    ("all", 1, |args| Ok(members(&args[0]).map(|all| all.iter().all(|item| **item == true.into()).into()))),
    ("any", 1, |args| Ok(members(&args[0]).map(|all| all.contains(&&true.into()).into()))),
    ("glob.match", 3, patterns::glob_match),
    ("json.is_valid", 1, |args| Ok(Some(unmarshal(&args[0]).is_some().into()))),
    ("json.marshal", 1, marshal),
    ("json.unmarshal", 1, |args| Ok(unmarshal(&args[0]))),
    ("net.cidr_contains", 2, |args| Ok(net::contains(args))),
    ("net.cidr_intersects", 2, |args| Ok(net::intersects(args))),
    ("net.cidr_is_valid", 1, |args| Ok(net::is_valid(args))),
    ("re_match", 2, patterns::is_match),
    ("regex.find_all_string_submatch_n", 3, patterns::find_groups),
    ("regex.find_n", 3, patterns::find),
    ("regex.is_valid", 1, patterns::is_valid),
    ("regex.match", 2, patterns::is_match),
    ("regex.replace", 3, patterns::replace),
    ("regex.split", 2, patterns::split),
    ("semver.compare", 2, compare_versions),
    ("sprintf", 2, sprintf::sprintf),
    ("to_number", 1, to_number),
];

/// The name of the function that `expr` calls.
pub fn called(expr: &Expr) -> Option<String> {
    let Expr::Call { fcn, .. } = expr else { return None };
    Some(syntax::path(fcn)?.join("."))
}

pub fn exists(name: &str) -> bool {
    ["print", RULE_METADATA].contains(&name) || is_ours(name) || BUILTINS.contains_key(name)
}

fn is_ours(name: &str) -> bool {
    OURS.iter().any(|(ours, ..)| *ours == name)
}

pub fn install(engine: &mut Engine) -> Result<()> {
    for &(name, arity, function) in OURS.iter().chain(guards::ALL) {
        let call = move |args: Vec<Value>| Ok(function(&args)?.unwrap_or(Value::Undefined));
        engine.add_extension(name.into(), arity, Box::new(call))?;
    }
    // The interpreter gives `trace` its result itself.
    for (&name, &(_, arity)) in BUILTINS.iter().filter(|(name, _)| !is_ours(name) && **name != "trace") {
        engine.add_extension(name.into(), arity, Box::new(move |args: Vec<Value>| lenient(name, &args)))?;
    }
    Ok(())
}

fn lenient(name: &'static str, args: &[Value]) -> Result<Value> {
    thread_local!(static LOGGED: RefCell<BTreeSet<&'static str>> = const { RefCell::new(BTreeSet::new()) });
    stock(name, args).or_else(|error| {
        // OPA has no such limits, so it would have an answer. The nesting error's type is private.
        if error.is::<LimitError>() || error.to_string().contains("nesting limit") {
            return Err(error);
        }
        if LOGGED.with_borrow_mut(|logged| logged.insert(name)) {
            log(&format!("`{name}` was given an argument that it does not take, so that call is undefined"));
        }
        Ok(Value::Undefined)
    })
}

/// Calls regorus's own built-in. It wants the call's syntax, but only to point its errors there.
fn stock(name: &str, args: &[Value]) -> Result<Value> {
    thread_local!(static NOWHERE: Option<Ref<Expr>> = nowhere());
    let (nowhere, (function, _)) = (NOWHERE.with(Clone::clone).zip(BUILTINS.get(name)))
        .ok_or_else(|| anyhow::anyhow!("`{name}` cannot be called"))?;
    function(nowhere.span(), &vec![nowhere.clone(); args.len()], args, false)
}

fn nowhere() -> Option<Ref<Expr>> {
    let source = Source::from_contents("built-in".into(), "null".into()).ok()?;
    let span = Span { source, line: 1, col: 1, start: 0, end: 4 };
    Some(Ref::new(Expr::Null { span, value: Value::Null, eidx: 0 }))
}

fn text(value: &Value) -> Option<&str> {
    match value {
        Value::String(text) => Some(text),
        _ => None,
    }
}

fn members(value: &Value) -> Option<Vec<&Value>> {
    match value {
        Value::Array(items) => Some(items.iter().collect()),
        Value::Set(items) => Some(items.iter().collect()),
        _ => None,
    }
}

/// Go escapes what is special in HTML.
fn marshal(args: &[Value]) -> Answer {
    let escape = |json: &str| json.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026").into();
    Ok(text(&stock("json.marshal", args)?).map(escape))
}

/// OPA takes a leading `v`.
fn compare_versions(args: &[Value]) -> Answer {
    let bare = |version: &Value| Some(text(version).map(|text| text.strip_prefix('v').unwrap_or(text))?.into());
    Ok(args.iter().map(bare).collect::<Option<Vec<_>>>().and_then(|args| stock("semver.compare", &args).ok()))
}

/// OPA takes more than JSON's numbers, such as an account id with a leading zero.
fn to_number(args: &[Value]) -> Answer {
    let whole = |text: &str| text.parse::<i64>().ok().map(Value::from);
    let fraction = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite()).map(Value::from);
    let strict = stock("to_number", args).ok().filter(|number| *number != Value::Undefined);
    Ok(strict.or_else(|| text(&args[0]).and_then(|text| whole(text).or_else(|| fraction(text)))))
}

fn unmarshal(value: &Value) -> Option<Value> {
    json::parse(text(value)?).ok()
}
