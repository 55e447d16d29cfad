//! Every kind of study, as one request type and one answer type, so that hosts are written once.

use retry_storm_engine::{Document, Problems};

use super::Question;
use crate::check::{Check, CheckQuestion, VariantSelection};
use crate::comparison::Comparison;
use crate::estimate::{Estimate, EstimateQuestion};
use crate::llm::{LlmPlan, LlmQuestion};
use crate::map::{AxisRequest, MapQuestion, StabilityMap};
use crate::review::{Note, NoteWriter, ReviewQuestion};
use crate::seeds::{CompareQuestion, ManySeeds, SeedsQuestion};
use crate::tune::{TuneOptions, TuneQuestion, Tuning};
use crate::verdict::{Verdict, VerdictQuestion};

message! {
    #[serde(tag = "study", rename_all = "snake_case", deny_unknown_fields)]
    #[cfg_attr(feature = "typescript", ts(rename = "StudyRequest"))]
    pub enum Request {
        /// Each variant, side by side.
        Compare {
            #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
            document: Document,
            /// Default 1.
            #[cfg_attr(feature = "typescript", ts(optional))]
            seeds: Option<u32>,
            /// Charts for each row, such as `load` or `all`. Default: none.
            #[cfg_attr(feature = "typescript", ts(optional))]
            charts: Option<Vec<String>>,
        },
        /// The scenario over many seeds.
        Seeds {
            #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
            document: Document,
            seeds: u32,
        },
        /// What happened, why, and simulated remedies.
        Verdict {
            #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
            document: Document,
            /// Default 5, or 3 for a large run.
            #[cfg_attr(feature = "typescript", ts(optional))]
            seeds: Option<u32>,
        },
        /// The outcome over a grid of two numbers.
        Map {
            #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
            document: Document,
            /// Default: load.
            #[cfg_attr(feature = "typescript", ts(optional))]
            x: Option<AxisRequest>,
            /// Default: the length of the main fault.
            #[cfg_attr(feature = "typescript", ts(optional))]
            y: Option<AxisRequest>,
            /// Runs every cell, not only those along an edge.
            #[cfg_attr(feature = "typescript", ts(optional))]
            full: Option<bool>,
        },
        /// A retry config that gets through the scenario's faults and a standard set.
        Tune {
            #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
            document: Document,
            #[cfg_attr(feature = "typescript", ts(optional))]
            options: Option<TuneOptions>,
        },
        /// A design-review note in Markdown.
        Note {
            #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
            document: Document,
            /// The index of the compared variant that the note is about. Default: the scenario as written.
            #[cfg_attr(feature = "typescript", ts(optional))]
            variant: Option<u32>,
            /// The axes of its map, as for the `map` study.
            #[cfg_attr(feature = "typescript", ts(optional))]
            x: Option<AxisRequest>,
            #[cfg_attr(feature = "typescript", ts(optional))]
            y: Option<AxisRequest>,
            /// For the config that it recommends.
            #[cfg_attr(feature = "typescript", ts(optional))]
            options: Option<TuneOptions>,
            /// The lab's address, which the link starts with.
            #[cfg_attr(feature = "typescript", ts(optional))]
            site_url: Option<String>,
        },
        /// Whether conditions on the report hold for every seed.
        Check {
            #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
            document: Document,
            /// Default: the scenario's `expect`.
            #[cfg_attr(feature = "typescript", ts(optional))]
            expect: Option<Vec<String>>,
            /// Default 5.
            #[cfg_attr(feature = "typescript", ts(optional))]
            seeds: Option<u32>,
            /// The names of the variants to check, or true for all. Default: the scenario as written.
            #[cfg_attr(feature = "typescript", ts(optional))]
            variants: Option<VariantSelection>,
        },
        /// Which limit binds, the best possible finish and the safe concurrency.
        Llm {
            #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
            document: Document,
        },
        /// A quick comparison from a scaled-down copy, for a very large run.
        Estimate {
            #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
            document: Document,
            /// As for a comparison.
            #[cfg_attr(feature = "typescript", ts(optional))]
            charts: Option<Vec<String>>,
        },
    }
}

answer! {
    #[serde(tag = "study", rename_all = "snake_case")]
    #[cfg_attr(feature = "typescript", ts(rename = "StudyAnswer"))]
    pub enum Answer {
        Compare(Comparison),
        Seeds(Box<ManySeeds>),
        Verdict(Box<Verdict>),
        Map(Box<StabilityMap>),
        Tune(Box<Tuning>),
        Note(Note),
        Check(Check),
        Llm(Box<LlmPlan>),
        Estimate(Estimate),
    }
}

impl Request {
    pub(super) fn question(self, write_note: Option<NoteWriter>) -> Result<Box<dyn Question>, Problems> {
        Ok(match self {
            Self::Compare { document, seeds, charts } => {
                Box::new(CompareQuestion::new(&document, seeds.unwrap_or(1), charts.unwrap_or_default())?)
            }
            Self::Verdict { document, seeds } => Box::new(VerdictQuestion::new(&document, seeds)?),
            Self::Map { document, x, y, full } => Box::new(MapQuestion::new(
                document,
                x.unwrap_or_default(),
                y.unwrap_or_default(),
                full == Some(true),
            )?),
            Self::Check { document, expect, seeds, variants } => {
                Box::new(CheckQuestion::new(document, expect.unwrap_or_default(), seeds, variants)?)
            }
            Self::Tune { document, options } => {
                Box::new(TuneQuestion::new(&document, &options.unwrap_or_default())?)
            }
            Self::Note { document, variant, x, y, options, site_url } => {
                let write =
                    write_note.ok_or_else(|| Problems::one("study", "this host cannot write a note"))?;
                Box::new(ReviewQuestion::new(
                    document,
                    variant,
                    [x, y].map(Option::unwrap_or_default),
                    options.unwrap_or_default(),
                    site_url,
                    write,
                )?)
            }
            Self::Llm { document } => Box::new(LlmQuestion::new(&document)?),
            Self::Estimate { document, charts } => {
                Box::new(EstimateQuestion::new(&document, &charts.unwrap_or_default())?)
            }
            Self::Seeds { document, seeds } => Box::new(SeedsQuestion::new(document, seeds)?),
        })
    }
}
