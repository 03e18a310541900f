//! One pass over a whole document, for its depth, its repeats and the values of secret-looking keys.

use foldhash::{HashMap, HashSet};

use super::error::PlanError;
use crate::lexer::{Lexer, Token, between_quotes, unquote};
use crate::redact::{Found, in_embedded_json, looks_secret, under_secret_key};
use crate::value::{MAX_DEPTH, Value};

/// The depth of a change's sides. Above it, `values` and `before` name other things.
const RESOURCE_DEPTH: usize = 4;

#[derive(Default)]
pub struct Scanned<'a> {
    pub found: Found,
    /// Each copy of a set of attribute values, with its original. None lies inside another, or inside an original.
    pub repeats: Vec<(&'a str, &'a str)>,
}

#[derive(Default)]
struct Scanner<'a> {
    scanned: Scanned<'a>,
    documents: HashSet<&'a str>,
    /// The last that was seen outside attribute values.
    address: &'a str,
    /// By address: the values that were last scanned there, and how deep they nest.
    known: HashMap<&'a str, (&'a str, usize)>,
}

/// Scans the JSON value at the start of `text`, which need not have been validated yet.
pub fn scan(text: &str) -> Result<Scanned<'_>, PlanError> {
    let mut scanner = Scanner::default();
    scanner.value(&mut Lexer::new(text), 0)?;
    Ok(scanner.scanned)
}

impl<'a> Scanner<'a> {
    /// Scans a map or list that lies `outer` levels down, and gives the deepest level that it reaches.
    fn value(&mut self, lexer: &mut Lexer<'a>, outer: usize) -> Result<usize, PlanError> {
        let (mut depth, mut deepest) = (outer, outer);
        while let Some(token) = lexer.next() {
            match token {
                Token::OpenObject | Token::OpenArray if depth == MAX_DEPTH => return Err(PlanError::TooDeep),
                Token::OpenObject | Token::OpenArray => (depth, deepest) = (depth + 1, deepest.max(depth + 1)),
                Token::Close if depth <= outer + 1 => break,
                Token::Close => depth -= 1,
                Token::Quoted(quoted) => match (between_quotes(quoted), lexer.value_of_key()) {
                    (text, None) if text.starts_with(['{', '[']) && self.documents.insert(quoted) => {
                        in_embedded_json(&mut Value::parse(&unquote(quoted)), &mut self.scanned.found);
                    }
                    (_, Some(value)) if !may_hold_text(value) => {}
                    ("address", Some(value)) if outer == 0 => {
                        if let Some(Token::Quoted(address)) = Lexer::new(value).next() {
                            self.address = address;
                        }
                    }
                    ("values" | "before" | "after", Some(value))
                        if outer == 0 && depth >= RESOURCE_DEPTH && value.starts_with('{') =>
                    {
                        *lexer = Lexer::new(self.attributes(value, depth)?);
                    }
                    (key, Some(value)) if looks_secret(key) => {
                        under_secret_key(key, &mut Value::parse(value), &mut self.scanned.found);
                    }
                    _ => {}
                },
                Token::Bare(_) => {}
            }
        }
        Ok(deepest)
    }

    /// Scans the attribute values at the start of `text`, unless the same address had them. Gives what follows.
    fn attributes(&mut self, text: &'a str, depth: usize) -> Result<&'a str, PlanError> {
        if let Some(&(original, levels)) = self.known.get(self.address)
            && let Some(rest) = text.strip_prefix(original)
        {
            self.scanned.repeats.push((&text[..original.len()], original));
            return if depth + levels > MAX_DEPTH { Err(PlanError::TooDeep) } else { Ok(rest) };
        }
        let mut lexer = Lexer::new(text);
        let levels = self.value(&mut lexer, depth)? - depth;
        let rest = lexer.rest();
        self.known.insert(self.address, (&text[..text.len() - rest.len()], levels));
        Ok(rest)
    }
}

#[inline]
fn may_hold_text(value: &str) -> bool {
    matches!(value.as_bytes(), [b'"' | b'[' | b'{' | b'0'..=b'9', second, ..] if !matches!(second, b']' | b'}'))
}
