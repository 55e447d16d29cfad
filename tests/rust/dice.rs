//! Random choices for the scenario generators.

use retry_storm_engine::random::Random;
use serde_json::{Map, Value};

pub(crate) struct Dice(pub Random);

impl Dice {
    pub fn chance(&mut self, share: f64) -> bool {
        self.0.unit() < share
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.0.unit() * count as f64) as usize
    }

    /// Values come from short lists so that ties and zeros, where bugs live, are common.
    pub fn pick(&mut self, choices: Value) -> Value {
        choices[self.below(choices.as_array().map_or(0, Vec::len))].clone()
    }

    /// An object with one of the listed values for each key of `always`, and for some of `sometimes`.
    pub fn object(&mut self, always: Value, share: f64, sometimes: Value) -> Value {
        let mut object = Map::new();
        for (keys, share) in [(always, 1.0), (sometimes, share)] {
            for (key, choices) in keys.as_object().into_iter().flatten() {
                if self.chance(share) {
                    object.insert(key.clone(), self.pick(choices.clone()));
                }
            }
        }
        object.into()
    }

    /// One of the listed numbers.
    pub fn pick_number(&mut self, choices: &[f64]) -> f64 {
        choices[self.below(choices.len())]
    }

    pub fn draw_between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.unit()
    }
}
