//! Answers from many runs: comparisons, verdicts, maps, tuning and checks. It has no I/O, clock or threads.

#[macro_use]
mod macros;

pub mod audit;
pub mod backlog;
pub mod changes;
pub mod chart;
pub mod check;
pub mod comparison;
pub mod estimate;
pub mod explain;
pub mod figures;
pub mod llm;
pub mod map;
pub mod review;
pub mod seeds;
pub mod shape;
pub mod sliders;
pub mod spread;
pub mod starters;
pub mod story;
pub mod study;
pub mod support;
pub mod tiers;
pub mod tune;
pub mod verdict;
pub mod words;

pub use comparison::{Comparison, Row};
pub use figures::Figures;
pub use sliders::{Slider, check_controls, sliders};
pub use study::{Answer, Job, JobResult, JobRun, Request, Study};
