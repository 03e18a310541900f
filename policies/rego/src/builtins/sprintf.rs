//! `sprintf`, as forgiving as Go's.
//!
//! Where verbs and arguments do not fit, Go writes `%!d(string=a)` and regorus gives up, which would
//! drop the message and with it the failure. Only directives that fit are passed on to regorus.

use anyhow::{Result, anyhow, bail};
use regorus::Value;

use super::{Answer, stock, text};

pub fn sprintf(args: &[Value]) -> Answer {
    let (Some(mut rest), Value::Array(values)) = (text(&args[0]), &args[1]) else { return Ok(None) };
    let values: Vec<_> = values.iter().collect();
    let (mut out, mut next, mut reordered) = (String::new(), 0, false);
    while let Some((literal, directive)) = rest.split_once('%') {
        out += literal;
        let (options, tail) = directive.split_at(directive.len() - directive.trim_start_matches(is_option).len());
        let mut tail = tail.chars();
        let verb = tail.next();
        rest = tail.as_str();
        let options = match options.split_once('[') {
            Some((before, position)) => {
                let (position, after) = position.split_once(']').unwrap_or_default();
                next = position.parse::<usize>().map_or(usize::MAX, |position| position.wrapping_sub(1));
                reordered = true;
                format!("{before}{after}")
            }
            None => options.to_owned(),
        };
        out += &match (verb, values.get(next)) {
            (None, _) => "%!(NOVERB)".into(),
            (Some('%'), _) => "%".into(),
            (Some('*'), _) => bail!("`sprintf` does not support `*` as a width"),
            (Some(verb), None) => format!("%!{verb}({})", if reordered { "BADINDEX" } else { "MISSING" }),
            (Some(verb), Some(value)) => {
                next += 1;
                Operand::new(value)?.format(&options, verb)?
            }
        };
    }
    out += rest;
    if next < values.len() && !reordered {
        let extra = values[next..].iter().map(|value| Operand::new(value)?.with_type());
        out += &format!("%!(EXTRA {})", extra.collect::<Result<Vec<_>>>()?.join(", "));
    }
    Ok(Some(out.into()))
}

fn is_option(character: char) -> bool {
    character.is_ascii_digit() || "+-# .[]".contains(character)
}

/// An argument as OPA hands it to Go: a number, or else its text.
struct Operand {
    value: Value,
    go_type: &'static str,
    verbs: &'static str,
}

impl Operand {
    fn new(value: &Value) -> Result<Self> {
        let (value, go_type, verbs) = match value {
            Value::Number(number) if number.is_integer() => (value.clone(), "int", "vdbcoOqxXU"),
            Value::Number(_) => (value.clone(), "float64", "veEfFgG"),
            Value::String(_) => (value.clone(), "string", "vsqxX"),
            _ => (term(value)?.into(), "string", "vsqxX"),
        };
        Ok(Self { value, go_type, verbs })
    }

    fn format(&self, options: &str, verb: char) -> Result<String> {
        match (verb, text(&self.value)) {
            ('v' | 's', Some(text)) => Ok(pad(options, text)),
            (_, Some(_)) if self.verbs.contains(verb) => directive(options, verb, &self.value),
            _ if self.verbs.contains(verb) => self.number(options, verb),
            _ => Ok(format!("%!{verb}({})", self.with_type()?)),
        }
    }

    /// regorus writes the digits; it knows no flags for numbers, doubles a minus and rounds ties up.
    fn number(&self, options: &str, verb: char) -> Result<String> {
        let (width, precision) = options.split_at(options.find('.').unwrap_or(options.len()));
        let text = match verb {
            'f' | 'F' => format!("{:.*}", precision.trim_start_matches('.').parse().unwrap_or(6), self.value.as_f64()?),
            _ => directive(precision, verb, &self.value)?,
        };
        let plus = if width.contains('+') && verb != 'v' { "+" } else { "" };
        let (sign, digits) =
            text.strip_prefix('-').map_or((plus, &*text), |digits| ("-", digits.trim_start_matches('-')));
        match width.trim_start_matches('+').strip_prefix('0').and_then(|width| width.parse::<usize>().ok()) {
            Some(width) => Ok(format!("{sign}{digits:0>0$}", width.saturating_sub(sign.len()))),
            None => Ok(pad(width, &format!("{sign}{digits}"))),
        }
    }

    fn with_type(&self) -> Result<String> {
        Ok(format!("{}={}", self.go_type, self.format("", 'v')?))
    }
}

/// A value as Rego source.
fn term(value: &Value) -> Result<String> {
    let join =
        |parts: &mut dyn Iterator<Item = Result<String>>| parts.collect::<Result<Vec<_>>>().map(|all| all.join(", "));
    let entry = |(key, value)| Ok(format!("{}: {}", term(key)?, term(value)?));
    Ok(match value {
        Value::Array(items) => format!("[{}]", join(&mut items.iter().map(term))?),
        Value::Set(items) if items.is_empty() => "set()".into(),
        Value::Set(items) => format!("{{{}}}", join(&mut items.iter().map(term))?),
        Value::Object(entries) => format!("{{{}}}", join(&mut entries.iter_sorted().map(entry))?),
        Value::String(_) => directive("", 'q', value)?,
        _ => directive("", 'v', value)?,
    })
}

fn pad(options: &str, text: &str) -> String {
    let (width, precision) = options.split_once('.').map_or((options, None), |(width, rest)| (width, Some(rest)));
    let length = precision.map_or(usize::MAX, |digits| digits.parse().unwrap_or(0));
    let text: String = text.chars().take(length).collect();
    let digits = width.trim_start_matches(['+', '-', '#', ' ']);
    let gap = digits.parse::<usize>().unwrap_or(0).saturating_sub(text.chars().count());
    match (width.contains('-'), digits.starts_with('0')) {
        (true, _) => text + &" ".repeat(gap),
        (false, true) => "0".repeat(gap) + &text,
        (false, false) => " ".repeat(gap) + &text,
    }
}

fn directive(options: &str, verb: char, value: &Value) -> Result<String> {
    let format = format!("%{options}{verb}");
    let written = stock("sprintf", &[format.as_str().into(), vec![value.clone()].into()]).ok();
    let written = written.as_ref().and_then(text).map(String::from);
    written.ok_or_else(|| anyhow!("`sprintf` does not support `{format}` for this value"))
}
