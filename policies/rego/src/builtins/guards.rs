//! What lowering wraps around operands. Each is undefined for a value that the operator does not take.

use regorus::Value;

use super::Function;

pub const COLLECTION: &str = "__planvet_collection";
pub const DIVISOR: &str = "__planvet_divisor";
pub const NUMBER: &str = "__planvet_number";
pub const NUMBER_OR_SET: &str = "__planvet_number_or_set";
pub const SET: &str = "__planvet_set";

pub(super) const ALL: &[(&str, u8, Function)] = &[
    (COLLECTION, 1, |args| only(args, |value| matches!(value, Value::Array(_) | Value::Set(_) | Value::Object(_)))),
    (DIVISOR, 1, |args| only(args, |value| matches!(value, Value::Number(_)) && *value != Value::from(0_u64))),
    (NUMBER, 1, |args| only(args, |value| matches!(value, Value::Number(_)))),
    (NUMBER_OR_SET, 1, |args| only(args, |value| matches!(value, Value::Number(_) | Value::Set(_)))),
    (SET, 1, |args| only(args, |value| matches!(value, Value::Set(_)))),
];

fn only(args: &[Value], fits: fn(&Value) -> bool) -> super::Answer {
    Ok(args.first().filter(|value| fits(value)).cloned())
}
