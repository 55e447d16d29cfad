//! Reads JSON into scenario types, and goes on past a mistake so that all are reported at once.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::limits;
use crate::problem::{Problem, Problems, excerpt};
use crate::suggest_name;

/// An entry as short as `{}` takes a kilobyte once read, so the length of the text is not limit enough.
/// Every layer and call that the stated limits allow, and a million traffic points, take less than this.
const MOST_ENTRY_BYTES: u64 = 64_000_000;

/// The lowest and highest value that a numeric key takes.
#[derive(Clone, Copy)]
pub(crate) struct Range(pub f64, pub f64);

pub(crate) trait Read: Sized {
    /// What would be right, to follow "must be".
    fn expected(range: Range) -> String;
    /// `None` when the value is of another kind altogether. Problems inside it go to the reader.
    fn parse(value: &Value, reader: &mut Reader, range: Range) -> Option<Self>;
    /// Ranges are checked apart from parsing because Rust callers build scenarios directly.
    fn check(&self, _reader: &mut Reader, _range: Range) {}
}

pub(crate) fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Collects problems, and knows the path of the value in hand.
#[derive(Default)]
pub(crate) struct Reader {
    path: String,
    problems: Vec<Problem>,
    /// Values that could not be read. Rules that involve them would only report an echo.
    unread: Vec<String>,
    entry_bytes: u64,
}

impl Reader {
    pub fn at<T>(&mut self, key: &str, visit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.enter(key);
        let result = visit(self);
        self.path.truncate(outer);
        result
    }

    fn enter(&mut self, key: &str) -> usize {
        let outer = self.path.len();
        if outer > 0 && !key.is_empty() {
            self.path.push('.');
        }
        self.path.push_str(key);
        outer
    }

    /// Reports a problem with `key` below the value in hand, or with the value itself if it is empty.
    pub fn refuse(&mut self, key: &str, message: &str) {
        let outer = self.enter(key);
        if self.problems.len() < limits::PROBLEMS && !self.unread.contains(&self.path) {
            self.problems.push(Problem { path: self.path.clone(), message: message.into() });
        }
        self.path.truncate(outer);
    }

    /// Whether one of these keys was given but mistyped, so that its absence is no news.
    pub fn is_unread(&mut self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.at(key, |reader| reader.unread.contains(&reader.path)))
    }

    fn mark_unread(&mut self) {
        if self.unread.len() < limits::PROBLEMS {
            self.unread.push(self.path.clone());
        }
    }

    fn refuse_value(&mut self, expected: &str, got: &str) {
        self.refuse("", &format!("must be {expected}, not {got}"));
        self.mark_unread();
    }

    pub fn refuse_unknown_keys(&mut self, object: &Map<String, Value>, known: &[&str]) {
        let room = limits::PROBLEMS - self.problems.len();
        for key in object.keys().filter(|key| !known.contains(&key.as_str())).take(room) {
            let Some(meant) = suggest_name(key, known.iter().copied()) else {
                self.refuse(&excerpt(key), "unknown key");
                continue;
            };
            self.refuse(&excerpt(key), &format!("unknown key; did you mean \"{meant}\"?"));
            if !object.contains_key(meant) {
                self.at(meant, Self::mark_unread);
            }
        }
    }

    pub fn value<T: Read>(&mut self, key: &str, value: &Value, range: Range) -> Option<T> {
        let outer = self.enter(key);
        let parsed = T::parse(value, self, range);
        if parsed.is_none() {
            self.refuse_value(&T::expected(range), &describe(value));
        }
        self.path.truncate(outer);
        parsed
    }

    #[inline(never)]
    pub fn key<T: Read + Default>(&mut self, object: &Map<String, Value>, key: &str, range: Range) -> T {
        let given = object.get(key).filter(|value| !value.is_null());
        given.and_then(|value| self.value(key, value, range)).unwrap_or_default()
    }

    #[inline(never)]
    pub fn check<T: Read>(&mut self, key: &str, value: &T, range: Range) {
        self.at(key, |reader| value.check(reader, range));
    }

    /// Refuses a list or map that is past its stated limit.
    pub fn count_fits(&mut self, key: &str, count: usize, most: usize) -> bool {
        if count > most {
            self.refuse(key, &format!("has {count} entries, and the limit is {most}"));
        }
        count <= most
    }

    /// Refuses a list or map before reading it, if the scenario would then be past any limit.
    #[inline(never)]
    fn make_room(&mut self, count: usize, bytes_each: usize) -> Option<()> {
        let bytes = self.entry_bytes + count as u64 * bytes_each as u64;
        if bytes > MOST_ENTRY_BYTES {
            self.refuse("", "has far more entries than a scenario may hold");
            self.mark_unread();
            return None;
        }
        self.entry_bytes = bytes;
        Some(())
    }

    pub fn is_clean(&self) -> bool {
        self.problems.is_empty()
    }

    pub fn finish(self) -> Result<(), Problems> {
        if self.problems.is_empty() { Ok(()) } else { Err(Problems(self.problems)) }
    }
}

fn describe(value: &Value) -> String {
    match value {
        Value::Array(_) => "a list".into(),
        Value::Object(_) => "an object".into(),
        other => excerpt(&other.to_string()),
    }
}

fn check_number<T: Read>(number: f64, reader: &mut Reader, range: Range) {
    if !(range.0..=range.1).contains(&number) {
        let got =
            serde_json::Number::from_f64(number).map_or(number.to_string(), |finite| finite.to_string());
        reader.refuse_value(&T::expected(range), got.trim_end_matches(".0"));
    }
}

impl Read for f64 {
    fn expected(Range(low, high): Range) -> String {
        if high == f64::MAX {
            "a finite number, 0 or more".into()
        } else {
            format!("a number from {low} to {high}")
        }
    }

    fn parse(value: &Value, _: &mut Reader, _: Range) -> Option<Self> {
        value.as_f64()
    }

    fn check(&self, reader: &mut Reader, range: Range) {
        check_number::<Self>(*self, reader, range);
    }
}

impl Read for u32 {
    fn expected(Range(low, high): Range) -> String {
        format!("a whole number from {low} to {}", high.min(u32::MAX.into()))
    }

    fn parse(value: &Value, _: &mut Reader, _: Range) -> Option<Self> {
        let number = value.as_f64()?;
        (f64::from(number as u32) == number).then_some(number as u32)
    }

    fn check(&self, reader: &mut Reader, range: Range) {
        check_number::<Self>(f64::from(*self), reader, range);
    }
}

impl Read for bool {
    fn expected(_: Range) -> String {
        "true or false".into()
    }

    fn parse(value: &Value, _: &mut Reader, _: Range) -> Option<Self> {
        value.as_bool()
    }
}

impl Read for String {
    fn expected(_: Range) -> String {
        "text".into()
    }

    fn parse(value: &Value, _: &mut Reader, _: Range) -> Option<Self> {
        value.as_str().map(Self::from)
    }
}

impl Read for Map<String, Value> {
    fn expected(_: Range) -> String {
        "an object of paths and their values".into()
    }

    fn parse(value: &Value, _: &mut Reader, _: Range) -> Option<Self> {
        value.as_object().cloned()
    }

    fn check(&self, reader: &mut Reader, _: Range) {
        reader.count_fits("", self.len(), limits::LISTED);
    }
}

impl<T: Read> Read for Option<T> {
    fn expected(range: Range) -> String {
        T::expected(range)
    }

    fn parse(value: &Value, reader: &mut Reader, range: Range) -> Option<Self> {
        T::parse(value, reader, range).map(Some)
    }

    fn check(&self, reader: &mut Reader, range: Range) {
        if let Some(value) = self {
            value.check(reader, range);
        }
    }
}

/// An unreadable item keeps its place, so that the paths of later ones stay right.
impl<T: Read + Default> Read for Vec<T> {
    fn expected(_: Range) -> String {
        "a list".into()
    }

    fn parse(value: &Value, reader: &mut Reader, range: Range) -> Option<Self> {
        let items = value.as_array()?.iter().enumerate();
        reader.make_room(items.len(), size_of::<T>())?;
        Some(
            items
                .map(|(index, item)| reader.value(&index.to_string(), item, range).unwrap_or_default())
                .collect(),
        )
    }

    fn check(&self, reader: &mut Reader, range: Range) {
        for (index, item) in self.iter().enumerate() {
            reader.check(&index.to_string(), item, range);
        }
    }
}

impl<T: Read> Read for BTreeMap<String, T> {
    fn expected(_: Range) -> String {
        "an object with one entry for each name".into()
    }

    fn parse(value: &Value, reader: &mut Reader, range: Range) -> Option<Self> {
        let (entries, mut named) = (value.as_object()?, Self::new());
        reader.make_room(entries.len(), size_of::<T>())?;
        for (name, entry) in entries {
            if let Some(entry) = reader.value(&excerpt(name), entry, range) {
                // Validation copies a name into every path below it. Cut this short, it is still refused.
                named.insert(name[..name.floor_char_boundary(limits::NAME_BYTES)].into(), entry);
            }
        }
        Some(named)
    }

    fn check(&self, reader: &mut Reader, range: Range) {
        for (name, entry) in self {
            let shown = excerpt(name);
            if name.is_empty() || name.contains('.') || shown != *name {
                reader.refuse(&shown, "a name needs 1 to 60 characters, with no dot and no line break");
            }
            reader.check(&shown, entry, range);
        }
    }
}
