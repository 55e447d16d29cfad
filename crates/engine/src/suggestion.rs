//! Suggestions for mistyped keys and names. An unrelated suggestion misleads, so there may be none.

use crate::problem::{excerpt, one_of};

/// An error lists the known names only if their total length is within this.
const MAX_LISTED_BYTES: usize = 120;
/// Unit suffixes, which are often omitted or wrong.
const UNIT_WORDS: [&str; 8] = ["s", "ms", "sec", "secs", "seconds", "millis", "milliseconds", "percent"];

/// The entry of `known` that `typed` most likely means, or `None` if no entry is similar to it.
///
/// ```
/// use retry_storm_engine::suggest_name;
///
/// assert_eq!(suggest_name("timeout", ["target", "timeout_ms"]), Some("timeout_ms"));
/// assert_eq!(suggest_name("optional", ["target", "method"]), None);
/// ```
pub fn suggest_name<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed_words = split_words(&crate::shortened(typed, 200));
    let scored = known.into_iter().filter_map(|name| {
        let (words, typed) = (split_words(name), typed_words.concat());
        let is_similar = is_misspelling(&typed, &words.concat())
            || contains_words(&words, &typed_words)
            || contains_words(&typed_words, &words);
        is_similar.then(|| (strsim::osa_distance(&typed, &words.concat()), name))
    });
    scored.min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
}

/// `unknown KIND "typed"`, followed by a suggestion, or else by the `known` names if they are few.
pub(crate) fn describe_unknown<'a>(
    kind: &str,
    typed: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let hint = match suggest_name(typed, known.iter().copied()) {
        Some(name) => format!("; did you mean \"{}\"?", excerpt(name)),
        None if (1..=MAX_LISTED_BYTES).contains(&known.iter().map(|name| name.len()).sum()) => {
            format!("; expected {}", crate::shortened(&one_of(&known), 2 * MAX_LISTED_BYTES))
        }
        None => String::new(),
    };
    format!("unknown {kind} \"{}\"{hint}", excerpt(typed))
}

fn split_words(name: &str) -> Vec<String> {
    let words = name.split([' ', '_', '-', '.', ',', '@']).filter(|word| !word.is_empty());
    words.map(str::to_ascii_lowercase).collect()
}

/// Allows one edit, or two in names of 8 characters or more, but never a replacement of every character.
fn is_misspelling(typed: &str, name: &str) -> bool {
    let length = typed.chars().count().min(name.chars().count());
    let distance = strsim::osa_distance(typed, name);
    distance < length && distance <= if length < 8 { 1 } else { 2 }
}

/// Whether each word of `subset` other than a unit is in `words`, misspelled, abbreviated or inflected.
fn contains_words(words: &[String], subset: &[String]) -> bool {
    let is_same_word = |left: &str, right: &str| {
        let prefix_length = left.bytes().zip(right.bytes()).take_while(|(a, b)| a == b).count();
        let length = left.len().min(right.len());
        left == right || (length >= 4 && (prefix_length >= 4.max(length - 1) || is_misspelling(left, right)))
    };
    let mut required = subset.iter().filter(|word| !UNIT_WORDS.contains(&word.as_str())).peekable();
    required.peek().is_some() && required.all(|word| words.iter().any(|other| is_same_word(word, other)))
}
