//! The text of a JSON value. serde_json's `RawValue` reads each one twice, which is a sixth of a run.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

/// The name by which `RawValue` asks serde_json for a value's text.
const RAW_VALUE: &str = "$serde_json::private::RawValue";

/// Valid JSON, borrowed from the input.
#[derive(Clone, Copy)]
pub struct Unparsed<'a>(&'a str);

impl<'a> Unparsed<'a> {
    pub fn get(self) -> &'a str {
        self.0
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Unparsed<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(RAW_VALUE, Borrow).map(Self)
    }
}

struct Borrow;

impl<'de> Visitor<'de> for Borrow {
    type Value = &'de str;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("any JSON value")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<&'de str, M::Error> {
        let entry = map.next_entry::<IgnoredAny, &str>()?;
        entry.map(|(_, text)| text).ok_or_else(|| M::Error::custom("no value"))
    }

    /// A serde_json that no longer knows the name gets here, and is only slower.
    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<&'de str, D::Error> {
        <&RawValue>::deserialize(deserializer).map(RawValue::get)
    }
}
