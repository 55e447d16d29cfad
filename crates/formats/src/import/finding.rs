//! What a reader gives back: what it found, or why it stopped.

use retry_storm_engine::scenario::Policy;
use retry_storm_engine::{Document, Problems};

use super::rate_limit::Limits;
use crate::text::shortened;

/// Of a choice in a question.
pub(super) const LONGEST_LABEL: usize = 200;

/// What one file says. Each kind of file fills its own parts.
#[derive(Default)]
pub(super) struct Finding {
    pub kind: &'static str,
    pub notes: Vec<String>,
    pub untranslated: Vec<String>,
    pub scenario: Option<Document>,
    /// Outermost first.
    pub layers: Vec<Policy>,
    pub load: Option<Load>,
    pub refusal: Option<Refusal>,
    pub limits: Option<Limits>,
}

pub(super) struct Load {
    /// Times and rates; each rate holds until the next time.
    pub steps: Vec<(f64, f64)>,
    pub duration_s: f64,
}

pub(super) struct Refusal {
    pub status: u32,
    pub retry_after_s: Option<f64>,
}

impl Finding {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, ..Self::default() }
    }

    pub fn note(&mut self, sentence: impl Into<String>) {
        self.notes.push(sentence.into());
    }

    pub fn leave_out(&mut self, sentence: impl Into<String>) {
        self.untranslated.push(sentence.into());
    }
}

pub(super) enum Stop {
    /// The file can be read in more than one way.
    Ask {
        message: String,
        choices: Vec<String>,
    },
    Refuse(Problems),
}

impl Stop {
    pub fn refuse(message: impl Into<String>) -> Self {
        Self::Refuse(Problems::one("", message))
    }
}

impl From<Problems> for Stop {
    fn from(problems: Problems) -> Self {
        Self::Refuse(problems)
    }
}

/// The user's answers, and which of them a question has taken.
pub(super) struct Selector<'a> {
    answers: Vec<(&'a str, bool)>,
}

impl<'a> Selector<'a> {
    pub fn new(answers: &'a [String]) -> Self {
        Self { answers: answers.iter().map(|answer| (answer.as_str(), false)).collect() }
    }

    /// The index of the only choice, or of the one that an answer names in whole or in part.
    pub fn choose(&mut self, message: impl Into<String>, choices: &[String]) -> Result<usize, Stop> {
        let labels = labels(choices);
        let chosen = self.answered(&labels).or((choices.len() == 1).then_some(0));
        chosen.ok_or_else(|| Stop::Ask { message: message.into(), choices: labels })
    }

    /// The same, for a question that has a default.
    pub fn preferred(&mut self, choices: &[String]) -> Option<usize> {
        self.answered(&labels(choices))
    }

    fn answered(&mut self, labels: &[String]) -> Option<usize> {
        // A whole label first, then one of its words, then any part of it.
        let tests: [fn(&str, &str) -> bool; 3] = [
            |label, answer| label == answer,
            |label, answer| label.split([' ', '/']).any(|word| word == answer),
            |label, answer| answer.len() > 2 && label.to_lowercase().contains(&answer.to_lowercase()),
        ];
        // An answer to one file's question should not also settle another's, unless nothing else does.
        self.answers.sort_by_key(|(_, is_used)| *is_used);
        tests.into_iter().find_map(|test| {
            self.answers.iter_mut().find_map(|(answer, is_used)| {
                let mut found = (0..labels.len()).filter(|index| test(&labels[*index], answer));
                let only = found.next().filter(|_| found.next().is_none());
                *is_used |= only.is_some();
                only
            })
        })
    }

    pub fn unused(&self) -> Option<&'a str> {
        self.answers.iter().find(|(_, is_used)| !is_used).map(|(answer, _)| *answer)
    }
}

/// Printable, and numbered if any two are the same.
fn labels(choices: &[String]) -> Vec<String> {
    let labels: Vec<String> = choices.iter().map(|choice| shortened(choice, LONGEST_LABEL)).collect();
    if labels.iter().collect::<std::collections::BTreeSet<_>>().len() == labels.len() {
        return labels;
    }
    labels.iter().enumerate().map(|(index, label)| format!("{label} #{}", index + 1)).collect()
}
