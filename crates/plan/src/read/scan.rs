//! One pass over a whole document, for its depth and for the values of secret-looking keys.

use foldhash::HashSet;

use super::error::PlanError;
use crate::lexer::{Lexer, Token, between_quotes, unquote};
use crate::redact::{Found, in_embedded_json, looks_secret, under_secret_key};
use crate::value::{MAX_DEPTH, Value};

/// Scans the JSON value at the start of `text`, which need not have been validated yet.
pub fn scan(text: &str) -> Result<Found, PlanError> {
    let mut found = Found::default();
    let mut documents = HashSet::default();
    let mut lexer = Lexer::new(text);
    let mut depth = 0_usize;
    while let Some(token) = lexer.next() {
        match token {
            Token::OpenObject | Token::OpenArray if depth == MAX_DEPTH => return Err(PlanError::TooDeep),
            Token::OpenObject | Token::OpenArray => depth += 1,
            Token::Close if depth <= 1 => break,
            Token::Close => depth -= 1,
            Token::Quoted(quoted) => {
                let key = between_quotes(quoted);
                let Some(value) = lexer.value_of_key() else {
                    if key.starts_with(['{', '[']) && documents.insert(quoted) {
                        in_embedded_json(&mut Value::parse(&unquote(quoted)), &mut found);
                    }
                    continue;
                };
                if !may_hold_text(value) {
                    continue;
                }
                if looks_secret(key) {
                    under_secret_key(key, &mut Value::parse(value), &mut found);
                }
            }
            Token::Bare(_) => {}
        }
    }
    Ok(found)
}

#[inline]
fn may_hold_text(value: &str) -> bool {
    matches!(value.as_bytes(), [b'"' | b'[' | b'{' | b'0'..=b'9', second, ..] if !matches!(second, b']' | b'}'))
}
