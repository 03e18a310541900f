//! Writes a module out again in the plain forms on which regorus and OPA agree.
//!
//! OPA's compiler makes much the same rewrites, and they are part of what a policy means:
//!
//! - A head's terms move into the body. In regorus, one undefined head empties the whole rule.
//! - The arguments of a negated call move out of the `not`, so that an undefined one fails the body.
//! - A variable that `some` declares gets a new name, so that it can shadow a rule or an outer variable.
//! - `walk(x)` as a value becomes `walk(x, out)`.
//! - Operands of the wrong type become undefined, and not errors.
//!
//! Each statement stays on its line, so that errors point at the author's file.

use std::mem;

use regorus::unstable::{ArithOp, AssignOp, BinOp, BoolOp, Expr, Literal, LiteralStmt, Ref, Rule, RuleHead};
use serde_json::json;

use crate::builtins::{self, guards};
use crate::sources::Parsed;
use crate::syntax;

pub fn lower(file: &Parsed<'_>) -> String {
    let mut writer =
        Writer { v1: file.module.rego_v1, names: 0, hoisted: Vec::new(), renamed: Vec::new(), metadata: None };
    let first_rule = file.module.policy.first().map_or(file.file.text.len(), |rule| rule.span().start as usize);
    let mut marked = file.file.text[..first_rule].to_owned();
    for rule in &file.module.policy {
        writer.metadata = file.annotation(rule);
        marked += &writer.rule(rule);
    }
    place_on_lines(&marked)
}

/// Surrounds the number of the line that the following text belongs on. Rego source cannot hold it.
const MARK: char = '\0';

fn on_line(line: u32) -> String {
    format!("{MARK}{line}{MARK}")
}

fn place_on_lines(marked: &str) -> String {
    let (mut text, mut line) = (String::new(), 1);
    for (position, part) in marked.split(MARK).enumerate() {
        let gap = || "\n".repeat(part.parse().unwrap_or(0_usize).saturating_sub(line));
        let part = if position % 2 == 1 { &gap() } else { part };
        line += part.matches('\n').count();
        text += part;
    }
    text
}

struct Writer<'a> {
    v1: bool,
    /// How many variables were made up.
    names: usize,
    /// Statements that must come before the one being written.
    hoisted: Vec<String>,
    /// The variables in scope that `some` declared, innermost last, with their new names.
    renamed: Vec<(String, String)>,
    metadata: Option<&'a serde_json::Value>,
}

impl Writer<'_> {
    fn rule(&mut self, rule: &Rule) -> String {
        let line = on_line(rule.span().line);
        match rule {
            Rule::Default { refr, args, value, .. } => {
                let args = if args.is_empty() { String::new() } else { format!("({})", self.list(args)) };
                format!("{line} default {}{args} = {}", self.expr(refr), self.expr(value))
            }
            Rule::Spec { head, bodies, .. } if bodies.is_empty() => {
                line + &self.definition(&[], |writer| writer.head(head))
            }
            Rule::Spec { head, bodies, .. } => bodies.iter().fold(line, |text, body| {
                let value = body.assign.as_ref().map(|assign| &*assign.value);
                text + &self.definition(&body.query.stmts, |writer| {
                    if body.is_else { format!(" else = {}", writer.value(value)) } else { writer.head(head) }
                })
            }),
        }
    }

    fn definition(&mut self, body: &[LiteralStmt], head: impl FnOnce(&mut Self) -> String) -> String {
        let (head, body) = self.scope(body, head);
        format!("{head}{} {{ {body} }}", if self.v1 { " if" } else { "" })
    }

    fn head(&mut self, head: &RuleHead) -> String {
        match head {
            RuleHead::Set { refr, key: None, .. } => format!(" {}", self.expr(refr)),
            RuleHead::Set { refr, key: Some(key), .. } if !self.v1 && matches!(**refr, Expr::Var { .. }) => {
                format!(" {}[{}]", self.expr(refr), self.hoist(key))
            }
            RuleHead::Set { refr, key: Some(key), .. } => format!(" {} contains {}", self.flat(refr), self.hoist(key)),
            RuleHead::Compr { refr, assign, .. } => {
                format!(" {} = {}", self.flat(refr), self.value(assign.as_ref().map(|assign| &*assign.value)))
            }
            RuleHead::Func { refr, args, assign, .. } => {
                let value = self.value(assign.as_ref().map(|assign| &*assign.value));
                format!(" {}({}) = {value}", self.flat(refr), self.parameters(args))
            }
        }
    }

    fn value(&mut self, value: Option<&Expr>) -> String {
        value.map_or("true".into(), |value| self.hoist(value))
    }

    /// A head and its body, which ends with whatever is hoisted from the head.
    fn scope(&mut self, body: &[LiteralStmt], head: impl FnOnce(&mut Self) -> String) -> (String, String) {
        let outer = (mem::take(&mut self.hoisted), self.renamed.len());
        for name in body.iter().flat_map(syntax::declared_with_some) {
            let unique = format!("{name}{}", self.new_name());
            self.renamed.push((name.to_owned(), unique));
        }
        let head = head(self);
        let last = mem::take(&mut self.hoisted);
        let statements: Vec<_> = body.iter().map(|statement| self.statement(statement)).chain(last).collect();
        self.hoisted = outer.0;
        self.renamed.truncate(outer.1);
        (head, if statements.is_empty() { "true".into() } else { statements.join("; ") })
    }

    fn variable(&self, name: &str) -> String {
        self.renamed.iter().rfind(|(old, _)| old == name).map_or(name, |(_, new)| new).to_owned()
    }

    /// A literal or repeated parameter becomes a comparison in the body.
    fn parameters(&mut self, args: &[Ref<Expr>]) -> String {
        let mut written = Vec::new();
        for arg in args {
            let mut text = self.expr(arg);
            if is_scalar(arg) || (text != "_" && written.contains(&text)) {
                let first = mem::replace(&mut text, self.new_name());
                self.hoisted.push(format!("{first} == {text}"));
            }
            written.push(text);
        }
        written.join(", ")
    }

    fn statement(&mut self, statement: &LiteralStmt) -> String {
        let own = match &statement.literal {
            Literal::SomeVars { vars, .. } => {
                format!("some {}", vars.iter().map(|name| self.variable(name.text())).collect::<Vec<_>>().join(", "))
            }
            Literal::SomeIn { key, value, collection, .. } => {
                let key = key.as_ref().map_or(String::new(), |key| self.expr(key) + ", ");
                format!("some {key}{} in {}", self.expr(value), self.guarded(guards::COLLECTION, collection))
            }
            Literal::Expr { expr, .. } => self.operation(expr, Self::expr),
            Literal::NotExpr { expr, .. } => format!("not {}", self.negated(expr)),
            Literal::Every { key, value, domain, query, .. } => {
                let key = key.as_ref().map_or(String::new(), |key| format!("{}, ", self.variable(key.text())));
                let (domain, (_, body)) = (self.hoist(domain), self.scope(&query.stmts, |_| String::new()));
                format!("every {key}{} in {domain} {{ {body} }}", self.variable(value.text()))
            }
        };
        let with = statement
            .with_mods
            .iter()
            .map(|with| format!(" with {} as {}", self.expr(&with.refr), self.expr(&with.r#as)));
        let with: String = with.collect();
        let all: Vec<_> = self.hoisted.drain(..).chain([own]).map(|text| text + &with).collect();
        on_line(statement.span.line) + &all.join("; ")
    }

    fn negated(&mut self, expr: &Expr) -> String {
        match expr {
            Expr::BoolExpr { op: BoolOp::Eq, .. } | Expr::AssignExpr { .. } => self.operation(expr, Self::flat),
            Expr::BoolExpr { .. } | Expr::Membership { .. } | Expr::Call { .. } => self.operation(expr, Self::hoist),
            _ => self.flat(expr),
        }
    }

    /// A reference with all else hoisted out of it.
    fn flat(&mut self, expr: &Expr) -> String {
        match expr {
            Expr::Var { .. } => self.expr(expr),
            Expr::RefDot { refr, field, .. } => format!("{}.{}", self.flat(refr), field.0.text()),
            Expr::RefBrack { refr, index, .. } => {
                let index = if matches!(**index, Expr::Var { .. }) { self.expr(index) } else { self.hoist(index) };
                format!("{}[{index}]", self.flat(refr))
            }
            _ => self.hoist(expr),
        }
    }

    /// A new variable that holds the value. A literal stays as it is.
    fn hoist(&mut self, expr: &Expr) -> String {
        let text = self.expr(expr);
        if is_scalar(expr) {
            return text;
        }
        let name = self.new_name();
        self.hoisted.push(format!("{name} := {text}"));
        name
    }

    fn new_name(&mut self) -> String {
        self.names += 1;
        format!("__planvet{}", self.names)
    }

    fn guarded(&mut self, guard: &str, expr: &Expr) -> String {
        format!("{guard}({})", self.expr(expr))
    }

    fn list(&mut self, items: &[Ref<Expr>]) -> String {
        items.iter().map(|item| self.expr(item)).collect::<Vec<_>>().join(", ")
    }

    /// A comparison, assignment or call without brackets around it, and its operands as `operand` writes them.
    fn operation(&mut self, expr: &Expr, operand: fn(&mut Self, &Expr) -> String) -> String {
        let (lhs, sign, rhs) = match expr {
            Expr::BoolExpr { op, lhs, rhs, .. } => (lhs, comparison(op), rhs),
            Expr::AssignExpr { op, lhs, rhs, .. } => (lhs, if *op == AssignOp::Eq { "=" } else { ":=" }, rhs),
            Expr::Membership { key, value, collection, .. } => {
                let key = key.as_ref().map_or(String::new(), |key| operand(self, key) + ", ");
                return format!("{key}{} in {}", operand(self, value), operand(self, collection));
            }
            Expr::Call { fcn, params, .. } => {
                let params: Vec<_> = params.iter().map(|param| operand(self, param)).collect();
                return self.call(fcn.span().text(), builtins::called(expr), &params);
            }
            _ => return self.expr(expr),
        };
        format!("{} {sign} {}", operand(self, lhs), operand(self, rhs))
    }

    fn call(&mut self, written: &str, name: Option<String>, params: &[String]) -> String {
        match (name.as_deref().unwrap_or(written), params) {
            ("walk", [root]) => {
                let out = self.new_name();
                self.hoisted.push(format!("walk({root}, {out})"));
                out
            }
            (builtins::RULE_METADATA, []) => {
                let mut metadata = self.metadata.cloned().unwrap_or_else(|| json!({}));
                if let Some(fields) = metadata.as_object_mut().filter(|fields| !fields.is_empty()) {
                    fields.entry("scope").or_insert("rule".into());
                }
                format!("json.unmarshal({})", json!(metadata.to_string()))
            }
            (name, _) => format!("{name}({})", params.join(", ")),
        }
    }

    fn expr(&mut self, expr: &Expr) -> String {
        match expr {
            Expr::String { value, .. } | Expr::RawString { value, .. } => {
                json!(value.as_string().map_or("", |text| text)).to_string()
            }
            Expr::Number { span, .. } | Expr::Bool { span, .. } | Expr::Null { span, .. } => span.text().to_owned(),
            Expr::Var { span, .. } => self.variable(span.text()),
            Expr::Array { items, .. } => format!("[{}]", self.list(items)),
            Expr::Set { items, .. } if items.is_empty() => "set()".into(),
            Expr::Set { items, .. } => format!("{{{}}}", self.list(items)),
            Expr::Object { fields, .. } => {
                let fields = fields.iter().map(|(_, key, value)| format!("{}: {}", self.expr(key), self.expr(value)));
                format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
            }
            Expr::ArrayCompr { term, query, .. } => {
                let (term, body) = self.scope(&query.stmts, |writer| writer.hoist(term));
                format!("[{term} | {body}]")
            }
            Expr::SetCompr { term, query, .. } => {
                let (term, body) = self.scope(&query.stmts, |writer| writer.hoist(term));
                format!("{{{term} | {body}}}")
            }
            Expr::ObjectCompr { key, value, query, .. } => {
                let (entry, body) =
                    self.scope(&query.stmts, |writer| format!("{}: {}", writer.hoist(key), writer.hoist(value)));
                format!("{{{entry} | {body}}}")
            }
            Expr::UnaryExpr { expr, .. } => format!("(0 - {})", self.guarded(guards::NUMBER, expr)),
            Expr::RefDot { refr, field, .. } => format!("{}.{}", self.expr(refr), field.0.text()),
            Expr::RefBrack { refr, index, .. } => format!("{}[{}]", self.expr(refr), self.expr(index)),
            Expr::BinExpr { op, lhs, rhs, .. } => {
                let sign = if *op == BinOp::Union { '|' } else { '&' };
                format!("({} {sign} {})", self.guarded(guards::SET, lhs), self.guarded(guards::SET, rhs))
            }
            Expr::ArithExpr { op, lhs, rhs, .. } => {
                let (left, sign, right) = match op {
                    ArithOp::Add => (guards::NUMBER, '+', guards::NUMBER),
                    ArithOp::Sub => (guards::NUMBER_OR_SET, '-', guards::NUMBER_OR_SET),
                    ArithOp::Mul => (guards::NUMBER, '*', guards::NUMBER),
                    ArithOp::Div => (guards::NUMBER, '/', guards::DIVISOR),
                    ArithOp::Mod => (guards::NUMBER, '%', guards::DIVISOR),
                };
                format!("({} {sign} {})", self.guarded(left, lhs), self.guarded(right, rhs))
            }
            Expr::Call { .. } => self.operation(expr, Self::expr),
            Expr::BoolExpr { .. } | Expr::AssignExpr { .. } | Expr::Membership { .. } => {
                format!("({})", self.operation(expr, Self::expr))
            }
        }
    }
}

fn is_scalar(expr: &Expr) -> bool {
    use Expr::{Bool, Null, Number, RawString, String};
    matches!(expr, String { .. } | RawString { .. } | Number { .. } | Bool { .. } | Null { .. })
}

fn comparison(op: &BoolOp) -> &'static str {
    match op {
        BoolOp::Lt => "<",
        BoolOp::Le => "<=",
        BoolOp::Eq => "==",
        BoolOp::Ge => ">=",
        BoolOp::Gt => ">",
        BoolOp::Ne => "!=",
    }
}
