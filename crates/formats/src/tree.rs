//! JSON or YAML text to values. A repeated key is refused, since either reading of it may be wrong.

use std::cell::Cell;
use std::fmt;

use retry_storm_engine::Problems;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use crate::text::{excerpt, shortened};

/// Each value takes far more memory than its text, so the size of the file is not limit enough.
const MOST_VALUES: usize = 1_000_000;

/// One value for JSON, and one for each document of a YAML stream.
pub(crate) fn read(text: &str) -> Result<Vec<Value>, Problems> {
    if is_json(text) { read_json(text).map(|value| vec![value]) } else { read_yaml(text) }
}

/// YAML may open with a brace too, but then rarely quotes its first key.
pub(crate) fn is_json(text: &str) -> bool {
    let text = text.trim_start();
    if text.starts_with("//") || text.starts_with("/*") {
        return true;
    }
    let inside = text.strip_prefix(['{', '[']).map(str::trim_start);
    inside.is_some_and(|inside| inside.is_empty() || inside.starts_with(['"', '{', '[', '}', ']', '/', '“']))
}

/// Any JSON value.
pub fn read_json(text: &str) -> Result<Value, Problems> {
    let mut source = serde_json::Deserializer::from_str(text);
    let value = Strict { values: &Cell::new(0) }.deserialize(&mut source);
    value.and_then(|value| source.end().map(|()| value)).map_err(|error| {
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let advice = if line.contains(['“', '”']) {
            "; replace its curly quotes with straight ones"
        } else if error.is_syntax() && (line.contains("/*") || line.replace("://", "").contains("//")) {
            "; JSON has no comments, but YAML does"
        } else {
            ""
        };
        Problems::one("", format!("not valid JSON: {error}{advice}"))
    })
}

fn read_yaml(text: &str) -> Result<Vec<Value>, Problems> {
    let options = serde_saphyr::options! {
        // `mode: off` is a word, not false.
        strict_booleans: true,
        with_snippet: false,
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: 200_000 },
        // One anchor used by every route is ordinary; the limits on expansion stop a bomb.
        budget: serde_saphyr::budget! { enforce_alias_anchor_ratio: false },
    };
    serde_saphyr::from_str_multiple_with_options(text, options).map_err(|error| {
        let message = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        Problems::one("", format!("not valid YAML: {}", shortened(&message, 300)))
    })
}

/// Builds a value as serde_json does, except that serde_json keeps the last of two equal keys.
#[derive(Clone, Copy)]
struct Strict<'a> {
    values: &'a Cell<usize>,
}

impl<'de> DeserializeSeed<'de> for Strict<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<Value, D::Error> {
        self.values.update(|count| count + 1);
        if self.values.get() > MOST_VALUES {
            return Err(Error::custom("over the limit of 1,000,000 values"));
        }
        source.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Strict<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| source.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let mut entries = Map::new();
        while let Some(key) = source.next_key::<String>()? {
            if entries.contains_key(&key) {
                return Err(Error::custom(format!("duplicate key \"{}\"", excerpt(&key))));
            }
            entries.insert(key, source.next_value_seed(self)?);
        }
        Ok(entries.into())
    }
}
