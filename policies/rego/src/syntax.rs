//! Parsing, and reading regorus's syntax tree.

use std::num::{NonZeroU32, NonZeroUsize};

use anyhow::{Result, anyhow};
use regorus::unstable::{Expr, Literal, LiteralStmt, Module, Parser, Query, Rule, RuleHead, Span};
use regorus::{PolicyLengthConfig, Source};

/// regorus's defaults refuse long lines, which OPA takes. The sandbox bounds the cost.
pub const NO_LENGTH_LIMITS: PolicyLengthConfig = PolicyLengthConfig {
    max_col: NonZeroU32::MAX,
    max_file_bytes: NonZeroUsize::new(1 << 30).unwrap(),
    max_lines: NonZeroUsize::MAX,
};

/// Parses a file as Rego v1, else as v0.
pub fn parse(path: &str, text: &str) -> Result<Module> {
    let limits = NO_LENGTH_LIMITS;
    let source = Source::from_contents_with_limits(path.into(), text.into(), limits.max_file_bytes, limits.max_lines)?;
    let attempt = |v1: bool| {
        let mut parser = Parser::new(&source)?;
        parser.set_max_col(limits.max_col);
        if v1 {
            parser.enable_rego_v1()?;
        }
        parser.parse()
    };
    attempt(true).or_else(|new| {
        // The version that got further is the one that the author meant.
        let reached = |error: &anyhow::Error| position(&error.to_string());
        attempt(false).map_err(|old| if reached(&old) > reached(&new) { old } else { new })
    })
}

/// `file:line:column` in an error of regorus.
fn place(error: &str) -> Option<&str> {
    error.lines().find_map(|line| line.strip_prefix("--> "))
}

fn position(error: &str) -> Option<(u32, u32)> {
    let mut parts = place(error)?.rsplit(':').map(str::parse);
    let column = parts.next()?.ok()?;
    Some((parts.next()?.ok()?, column))
}

/// An error of regorus as `file:line: message`. Its column and its drawing may be of lowered text.
pub fn one_line(error: &str) -> String {
    let cause = error.lines().rev().filter_map(|line| line.strip_prefix("error: ")).find(|cause| !cause.is_empty());
    // After an unsafe variable it lists all the others, with their values.
    let cause = cause.and_then(|cause| cause.split(" (path [").next());
    match (place(error).and_then(|place| place.rsplit_once(':')), cause) {
        (Some((place, _)), Some(cause)) => format!("{place}: {cause}"),
        _ => error.trim().to_owned(),
    }
}

pub fn error_at(span: &Span, message: &str) -> anyhow::Error {
    anyhow!("{}:{}: {message}", span.source.file(), span.line)
}

/// The parts of `a.b["c"]`. None if any of them is not written out.
pub fn path(expr: &Expr) -> Option<Vec<&str>> {
    if let Expr::Var { span, .. } = expr {
        return Some(vec![span.text()]);
    }
    let (parent, key) = field(expr)?;
    let mut parts = path(parent)?;
    parts.push(key);
    Some(parts)
}

/// Splits `parent.key` or `parent["key"]`.
pub fn field(expr: &Expr) -> Option<(&Expr, &str)> {
    match expr {
        Expr::RefDot { refr, field, .. } => Some((refr, field.0.text())),
        Expr::RefBrack { refr, index, .. } => Some((refr, string(index)?)),
        _ => None,
    }
}

pub fn string(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::String { value, .. } | Expr::RawString { value, .. } => Some(value.as_string().ok()?),
        _ => None,
    }
}

/// What a rule defines.
pub fn head(rule: &Rule) -> &Expr {
    match rule {
        Rule::Default { refr, .. } => refr,
        Rule::Spec { head, .. } => {
            let (RuleHead::Compr { refr, .. } | RuleHead::Set { refr, .. } | RuleHead::Func { refr, .. }) = head;
            refr
        }
    }
}

/// The name that a reference starts with.
pub fn root(expr: &Expr) -> &str {
    match expr {
        Expr::RefDot { refr, .. } | Expr::RefBrack { refr, .. } => root(refr),
        _ => expr.span().text(),
    }
}

pub fn is_function(rule: &Rule) -> bool {
    match rule {
        Rule::Default { args, .. } => !args.is_empty(),
        Rule::Spec { head, .. } => matches!(head, RuleHead::Func { .. }),
    }
}

/// The variables that a `some` statement declares.
pub fn declared_with_some(statement: &LiteralStmt) -> Vec<&str> {
    let (mut names, mut patterns) = (Vec::new(), Vec::new());
    match &statement.literal {
        Literal::SomeVars { vars, .. } => names.extend(vars.iter().map(Span::text)),
        Literal::SomeIn { key, value, .. } => patterns.extend(key.iter().chain([value])),
        _ => {}
    }
    while let Some(pattern) = patterns.pop() {
        match &**pattern {
            Expr::Var { span, .. } => names.push(span.text()),
            Expr::Array { items, .. } => patterns.extend(items),
            Expr::Object { fields, .. } => patterns.extend(fields.iter().map(|(_, _, value)| value)),
            _ => {}
        }
    }
    names.retain(|name| *name != "_");
    names
}

/// Shows `visit` every expression that a rule evaluates, outermost first. It answers whether to look inside.
pub fn walk<'a>(rule: &'a Rule, visit: &mut dyn FnMut(&'a Expr) -> bool) {
    let mut pending = vec![head(rule)];
    match rule {
        Rule::Default { value, .. } => pending.push(value),
        Rule::Spec { head, bodies, .. } => {
            match head {
                RuleHead::Set { key, .. } => pending.extend(key.as_deref()),
                RuleHead::Compr { assign, .. } => pending.extend(assign.iter().map(|assign| &*assign.value)),
                RuleHead::Func { args, assign, .. } => {
                    pending.extend(args.iter().chain(assign.iter().map(|assign| &assign.value)).map(AsRef::as_ref));
                }
            }
            for body in bodies {
                pending.extend(body.assign.iter().map(|assign| &*assign.value));
                push_query(&body.query, &mut pending);
            }
        }
    }
    while let Some(expr) = pending.pop() {
        if visit(expr) {
            push_children(expr, &mut pending);
        }
    }
}

fn push_query<'a>(query: &'a Query, pending: &mut Vec<&'a Expr>) {
    for statement in &query.stmts {
        pending.extend(statement.with_mods.iter().map(|with| &*with.r#as));
        match &statement.literal {
            Literal::SomeVars { .. } => {}
            Literal::Expr { expr, .. } | Literal::NotExpr { expr, .. } => pending.push(expr),
            Literal::SomeIn { key, value, collection, .. } => {
                pending.extend(key.iter().chain([value, collection]).map(AsRef::as_ref));
            }
            Literal::Every { domain, query, .. } => {
                pending.push(domain);
                push_query(query, pending);
            }
        }
    }
}

// No catch-all arm: a kind of expression that went unvisited could hide a use of `input`.
fn push_children<'a>(expr: &'a Expr, pending: &mut Vec<&'a Expr>) {
    match expr {
        Expr::String { .. }
        | Expr::RawString { .. }
        | Expr::Number { .. }
        | Expr::Bool { .. }
        | Expr::Null { .. }
        | Expr::Var { .. } => {}
        Expr::Array { items, .. } | Expr::Set { items, .. } | Expr::Call { params: items, .. } => {
            pending.extend(items.iter().map(AsRef::as_ref));
        }
        Expr::Object { fields, .. } => pending.extend(fields.iter().flat_map(|(_, key, value)| [&**key, &**value])),
        Expr::ArrayCompr { term, query, .. } | Expr::SetCompr { term, query, .. } => {
            pending.push(term);
            push_query(query, pending);
        }
        Expr::ObjectCompr { key, value, query, .. } => {
            pending.extend([&**key, &**value]);
            push_query(query, pending);
        }
        Expr::UnaryExpr { expr: inner, .. } | Expr::RefDot { refr: inner, .. } => pending.push(inner),
        Expr::RefBrack { refr: lhs, index: rhs, .. }
        | Expr::BinExpr { lhs, rhs, .. }
        | Expr::BoolExpr { lhs, rhs, .. }
        | Expr::ArithExpr { lhs, rhs, .. }
        | Expr::AssignExpr { lhs, rhs, .. } => pending.extend([&**lhs, &**rhs]),
        Expr::Membership { key, value, collection, .. } => {
            pending.extend(key.iter().chain([value, collection]).map(AsRef::as_ref));
        }
    }
}
