//! `regex.*` and `glob.match` on regex-lite, which is small and, like Go, keeps `\d` and `\w` to ASCII.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Result, anyhow, bail};
use regex_lite::{Regex, escape};
use regorus::Value;

use super::{Answer, members, text};

/// Patterns that are made from plan values must not fill the memory.
const MAX_CACHED: usize = 256;

/// A pattern that does not compile here may be valid in Go, so it is an error and not undefined.
fn compile(pattern: &str) -> Result<Rc<Regex>> {
    thread_local!(static CACHE: RefCell<BTreeMap<String, Rc<Regex>>> = const { RefCell::new(BTreeMap::new()) });
    CACHE.with_borrow_mut(|cache| {
        if let Some(regex) = cache.get(pattern) {
            return Ok(regex.clone());
        }
        let regex = Rc::new(Regex::new(&from_go(pattern)).map_err(|error| anyhow!("unsupported pattern: {error}"))?);
        if cache.len() == MAX_CACHED {
            cache.clear();
        }
        cache.insert(pattern.to_owned(), regex.clone());
        Ok(regex)
    })
}

/// Escapes what Go takes literally and regex-lite does not: a lone `{`, and some characters in a class.
fn from_go(pattern: &str) -> String {
    let (mut out, mut rest, mut in_class) = (String::new(), pattern, false);
    while let Some(character) = rest.chars().next() {
        let through = |end: &str| rest.find(end).map_or(1, |at| at + end.len());
        let after_perl_class = || [r"\d", r"\s", r"\w"].iter().any(|class| out.ends_with(class));
        let (length, literal) = match character {
            '\\' if rest.starts_with(r"\x{") => (through("}"), false),
            '\\' if rest[1..].starts_with(['<', '>']) => {
                rest = &rest[1..];
                (1, false)
            }
            '\\' => (1 + rest[1..].chars().next().map_or(0, char::len_utf8), false),
            '[' if in_class && rest.starts_with("[:") => (through(":]"), false),
            '[' | '&' | '~' if in_class => (1, true),
            '-' if in_class => (1, after_perl_class()),
            '[' => {
                in_class = true;
                (["[^]", "[]"].iter().find(|start| rest.starts_with(**start)).map_or(1, |start| start.len()), false)
            }
            ']' => {
                in_class = false;
                (1, false)
            }
            '{' => (1, !starts_repetition(rest)),
            _ => (character.len_utf8(), false),
        };
        out.extend([if literal { "\\" } else { "" }, &rest[..length]]);
        rest = &rest[length..];
    }
    out
}

fn starts_repetition(pattern: &str) -> bool {
    let after = pattern[1..].trim_start_matches(|character: char| character.is_ascii_digit() || character == ',');
    after.starts_with('}') && pattern[1..].starts_with(|character: char| character.is_ascii_digit())
}

fn apply(pattern: &Value, subject: &Value, function: impl FnOnce(&Regex, &str) -> Option<Value>) -> Answer {
    let Some((pattern, subject)) = text(pattern).zip(text(subject)) else { return Ok(None) };
    Ok(function(&*compile(pattern)?, subject))
}

/// A negative number means no limit.
fn limit(value: &Value) -> Option<usize> {
    Some(usize::try_from(value.as_i64().ok()?).unwrap_or(usize::MAX))
}

fn list(items: impl Iterator<Item = impl Into<Value>>) -> Value {
    items.map(Into::into).collect::<Vec<Value>>().into()
}

pub fn is_valid(args: &[Value]) -> Answer {
    Ok(Some(text(&args[0]).is_some_and(|pattern| compile(pattern).is_ok()).into()))
}

pub fn is_match(args: &[Value]) -> Answer {
    apply(&args[0], &args[1], |regex, subject| Some(regex.is_match(subject).into()))
}

pub fn find(args: &[Value]) -> Answer {
    apply(&args[0], &args[1], |regex, subject| {
        Some(list(regex.find_iter(subject).take(limit(&args[2])?).map(|found| found.as_str())))
    })
}

pub fn find_groups(args: &[Value]) -> Answer {
    apply(&args[0], &args[1], |regex, subject| {
        let matches = regex.captures_iter(subject).take(limit(&args[2])?);
        Some(list(matches.map(|groups| list(groups.iter().map(|group| group.map_or("", |group| group.as_str()))))))
    })
}

pub fn replace(args: &[Value]) -> Answer {
    apply(&args[1], &args[0], |regex, subject| Some((*regex.replace_all(subject, text(&args[2])?)).into()))
}

pub fn split(args: &[Value]) -> Answer {
    apply(&args[0], &args[1], |regex, subject| {
        // Go does not split at an empty match on either end.
        let inside = |position| position > 0 && position < subject.len();
        let (mut parts, mut start) = (Vec::new(), 0);
        for found in regex.find_iter(subject).filter(|found| !found.is_empty() || inside(found.start())) {
            parts.push(&subject[start..found.start()]);
            start = found.end();
        }
        Some(list(parts.into_iter().chain([&subject[start..]])))
    })
}

pub fn glob_match(args: &[Value]) -> Answer {
    let delimiters: Option<String> = match members(&args[1]) {
        Some(listed) if listed.is_empty() => Some(".".into()),
        Some(listed) => listed.into_iter().map(text).collect(),
        None => (args[1] == Value::Null).then(String::new),
    };
    let Some((glob, delimiters)) = text(&args[0]).zip(delimiters) else { return Ok(None) };
    is_match(&[glob_to_regex(glob, &delimiters)?.into(), args[2].clone()])
}

fn glob_to_regex(glob: &str, delimiters: &str) -> Result<String> {
    let one = if delimiters.is_empty() { ".".into() } else { format!("[^{}]", escape(delimiters)) };
    let literal = |character: char| escape(character.encode_utf8(&mut [0; 4]));
    let mut regex = String::from("(?s)^");
    let mut characters = glob.chars().peekable();
    let (mut choices, mut in_class) = (0, false);
    while let Some(character) = characters.next() {
        regex += &match character {
            '\\' => characters.next().map(literal).unwrap_or_default(),
            ']' | '-' if in_class => {
                in_class = character == '-';
                character.into()
            }
            _ if in_class => literal(character),
            '[' => {
                in_class = true;
                if characters.next_if_eq(&'!').is_some() { "[^" } else { "[" }.into()
            }
            '*' if characters.next_if_eq(&'*').is_some() => ".*".into(),
            '*' => format!("{one}*"),
            '?' => one.clone(),
            '{' => {
                choices += 1;
                "(?:".into()
            }
            ',' if choices > 0 => "|".into(),
            '}' if choices > 0 => {
                choices -= 1;
                ")".into()
            }
            _ => literal(character),
        };
    }
    if in_class || choices > 0 {
        bail!("a glob has a bracket that is not closed");
    }
    Ok(regex + "$")
}
