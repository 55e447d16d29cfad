//! Tests that cross crates.

mod answers;
mod cases;
mod maps;
mod properties;
mod starters;
mod stopped_runs;
