//! JSON text to Rego values. regorus's own reader stops at 32 levels, which nested modules exceed.

use std::collections::HashSet;
use std::fmt;

use regorus::value::Object;
use regorus::{Rc, Value};
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

pub fn parse(text: &str) -> anyhow::Result<Value> {
    let mut reader = serde_json::Deserializer::from_str(text);
    let value = Reader { strings: &mut HashSet::new() }.deserialize(&mut reader)?;
    reader.end()?;
    Ok(value)
}

struct Reader<'a> {
    /// A plan repeats its keys and most of its strings, so each is stored once.
    strings: &'a mut HashSet<Rc<str>>,
}

impl Reader<'_> {
    fn child(&mut self) -> Reader<'_> {
        Reader { strings: self.strings }
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        if let Some(known) = self.strings.get(text) {
            return Ok(Value::String(known.clone()));
        }
        let text: Rc<str> = text.into();
        self.strings.insert(text.clone());
        Ok(Value::String(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element_seed(self.child())? {
            list.push(item);
        }
        Ok(list.into())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Value, A::Error> {
        let mut object = Object::new();
        while let Some(key) = entries.next_key_seed(self.child())? {
            object.insert(key, entries.next_value_seed(self.child())?);
        }
        Ok(object.into())
    }
}
