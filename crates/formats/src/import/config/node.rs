//! A place in someone else's config. `numRetries`, `num_retries` and `num-retries` are one key, as
//! protobuf's JSON and Spring both have it.

use std::borrow::Cow;

use retry_storm_engine::Problems;
use serde_json::Value;

use crate::headers::duration_s;
use crate::text::excerpt;

#[derive(Clone, Copy)]
pub(super) struct Node<'a>(pub &'a Value);

pub(super) type Read<T> = Result<T, Problems>;

pub(super) fn is_same_key(one: &str, other: &str) -> bool {
    let letters =
        |key| str::bytes(key).filter(|byte| !b"_-".contains(byte)).map(|byte| byte.to_ascii_lowercase());
    letters(one).eq(letters(other))
}

impl<'a> Node<'a> {
    pub const ABSENT: Self = Self(&Value::Null);

    pub fn exists(self) -> bool {
        !self.0.is_null()
    }

    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    pub fn entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.0.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), Self(value)))
    }

    /// The value at a dotted path, or one that does not exist.
    pub fn at(self, path: &str) -> Self {
        path.split('.').fold(self, |node, wanted| {
            node.entries().find(|(key, _)| is_same_key(key, wanted)).map_or(Self::ABSENT, |(_, value)| value)
        })
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        self.0.as_array().into_iter().flatten().map(Self)
    }

    /// Calls `visit` on this and everything inside it.
    pub fn walk(self, visit: &mut impl FnMut(Self)) {
        visit(self);
        self.entries().map(|(_, value)| value).chain(self.items()).for_each(|inner| inner.walk(visit));
    }

    /// A single value as text. Of a placeholder such as `${RETRIES:3}`, its default.
    pub fn text(self) -> Option<Cow<'a, str>> {
        match self.0 {
            Value::String(text) => {
                let placeholder =
                    text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')?.split_once(':'));
                Some(placeholder.map_or(text.as_str(), |(_, default)| default).trim().into())
            }
            Value::Number(_) | Value::Bool(_) => Some(self.0.to_string().into()),
            _ => None,
        }
    }

    /// A list, or one text with commas.
    pub fn words(self) -> Vec<String> {
        let texts = self.items().chain([self]).filter_map(Self::text);
        let split = |text: Cow<str>| text.split(',').map(|word| word.trim().to_string()).collect::<Vec<_>>();
        texts.flat_map(split).filter(|word| !word.is_empty()).collect()
    }

    pub fn is_on(self, path: &str) -> bool {
        self.at(path).text().is_some_and(|text| ["true", "yes", "on"].contains(&&*text.to_lowercase()))
    }

    fn parsed<T>(self, path: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Read<Option<T>> {
        let node = self.at(path);
        let refusal =
            || Problems::one(path, format!("must be {expected}, not {}", excerpt(&node.0.to_string())));
        node.exists().then(|| node.text().and_then(|text| parse(&text)).ok_or_else(refusal)).transpose()
    }

    pub fn number(self, path: &str) -> Read<Option<f64>> {
        self.parsed(path, "a number, 0 or more", non_negative)
    }

    pub fn count(self, path: &str) -> Read<Option<u32>> {
        let whole = |text: &str| {
            non_negative(text).filter(|number| number.fract() == 0.0).map(|number| number as u32)
        };
        self.parsed(path, "a whole number, 0 or more", whole)
    }

    /// A protobuf duration in milliseconds: `0.5s`, or `{seconds, nanos}`.
    pub fn duration_ms(self, path: &str) -> Read<Option<f64>> {
        let node = self.at(path);
        if node.0.is_object() {
            return Ok(Some(
                node.number("seconds")?.unwrap_or(0.0) * 1e3 + node.number("nanos")?.unwrap_or(0.0) / 1e6,
            ));
        }
        self.parsed(path, "a duration with its unit, such as 0.5s", with_unit_ms)
    }

    /// A Spring duration in milliseconds, which is also the unit of a bare number.
    pub fn spring_duration_ms(self, path: &str) -> Read<Option<f64>> {
        self.parsed(path, "a duration such as 500ms", |text| non_negative(text).or(with_unit_ms(text)))
    }

    /// A sentence for each key that is not among those that were read.
    pub fn unread(self, place: &str, read: &[&str]) -> Vec<String> {
        let keys = self
            .entries()
            .map(|(key, _)| key)
            .filter(|key| !read.iter().any(|known| is_same_key(key, known)));
        keys.map(|key| format!("`{}` in {place}.", excerpt(key))).collect()
    }
}

fn non_negative(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0)
}

fn with_unit_ms(text: &str) -> Option<f64> {
    // gRPC's own examples write `.01s`.
    let seconds = if text.starts_with('.') { duration_s(&format!("0{text}")) } else { duration_s(text) }?;
    Some((seconds * 1e9).round() / 1e6)
}
