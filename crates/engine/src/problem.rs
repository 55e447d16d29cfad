//! What is wrong with a scenario, worded once for Rust, JavaScript and the command line.

use std::fmt;

output! {
    /// One thing to fix.
    pub struct Problem {
        /// The dotted path of the value; empty for the document as a whole.
        pub path: String,
        pub message: String,
    }

    /// Everything that stops a scenario from running. Never empty.
    pub struct Problems(pub Vec<Problem>);
}

impl Problems {
    pub fn one(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self(vec![Problem { path: path.into(), message: message.into() }])
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.as_str() {
            "" => out.write_str(&self.message),
            path => write!(out, "{path}: {}", self.message),
        }
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Problems {}

pub(crate) fn one_of(words: &[&str]) -> String {
    let lead = if words.len() > 1 { "one of " } else { "" };
    format!("{lead}\"{}\"", words.join("\", \""))
}

/// Users' text, short and without control characters, so that a message stays one readable line.
pub fn excerpt(text: &str) -> String {
    shortened(text, 60)
}

/// The same, with room for `longest` characters.
pub fn shortened(text: &str, longest: usize) -> String {
    let mut letters = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let mut short: String = letters.by_ref().take(longest).collect();
    short.extend(letters.next().map(|_| '…'));
    short
}
