//! Comparisons that look past how providers happen to write a value.

use planvet_sdk::Value;

/// The value with every way to say "not set" made one: null, `""`, `[]` and `{}` become absent and leave their map.
pub fn normalized(value: &Value) -> Value {
    rewrite(value, false)
}

/// As [`normalized`], with every list sorted too.
pub fn unordered(value: &Value) -> Value {
    rewrite(value, true)
}

fn rewrite(value: &Value, sort: bool) -> Value {
    let rewritten = match value {
        Value::List(items) => {
            let mut items: Vec<_> = items.iter().map(|item| rewrite(item, sort)).collect();
            if sort {
                items.sort_unstable();
            }
            Value::List(items)
        }
        Value::Map(entries) => {
            let entries = entries.iter().map(|(key, item)| (key.clone(), rewrite(item, sort)));
            Value::Map(entries.filter(|(_, item)| *item != Value::Absent).collect())
        }
        other => other.clone(),
    };
    if rewritten.is_empty() { Value::Absent } else { rewritten }
}

/// Whether both are known and equal, with null and empty alike.
pub fn same(a: &Value, b: &Value) -> bool {
    a.is_known() && (a == b || normalized(a) == normalized(b))
}

/// Whether both are known and equal, apart from null against empty and the order of lists at any depth.
pub fn same_members(a: &Value, b: &Value) -> bool {
    a.is_known() && b.is_known() && unordered(a) == unordered(b)
}

/// Whether the two differ in the order of some list and in nothing else.
pub fn reordered(a: &Value, b: &Value) -> bool {
    same_members(a, b) && !same(a, b)
}

/// The document in a string that holds a JSON object or array.
pub fn json_document(value: &Value) -> Option<Value> {
    value.as_text().filter(|text| text.trim_start().starts_with(['{', '['])).and_then(Value::parse)
}

/// Whether the two mean the same: they differ at most in order, null against empty, or the layout of JSON text.
pub fn equivalent(a: &Value, b: &Value) -> bool {
    same_members(&documents_laid_out(a), &documents_laid_out(b))
}

/// Inside a document only spacing and key order are layout: `[]` against null, or a command's order, can matter.
fn documents_laid_out(value: &Value) -> Value {
    match value {
        Value::List(items) => Value::List(items.iter().map(documents_laid_out).collect()),
        Value::Map(entries) => {
            Value::Map(entries.iter().map(|(key, item)| (key.clone(), documents_laid_out(item))).collect())
        }
        other => json_document(other).map_or_else(|| other.clone(), |document| Value::String(document.to_json())),
    }
}
