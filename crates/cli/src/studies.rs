//! Runs a study's jobs on every core. `RAYON_NUM_THREADS` sets how many; the answer is the same.

use std::collections::BTreeMap;
use std::sync::mpsc;

use anyhow::Result;
use retry_storm_analysis::{Answer, JobResult, JobRun, Request};
use retry_storm_formats::start_study;

use crate::memory;
use crate::progress::{EVENTS_A_STEP, Progress};

enum News {
    Advanced { id: u32, share: f64 },
    Ended(Box<JobResult>),
}

/// Gives the answer of the kind that was asked for: `ask!(Map { document, x, y, full })`.
macro_rules! ask {
    ($kind:ident $fields:tt) => {
        match crate::studies::run(retry_storm_analysis::Request::$kind $fields)? {
            retry_storm_analysis::Answer::$kind(answer) => answer,
            _ => unreachable!("a study answers in its own kind"),
        }
    };
}
pub(crate) use ask;

pub fn run(request: Request) -> Result<Answer> {
    let (mut study, progress) = (start_study(request)?, Progress::new());
    memory::watch();
    let (sender, news) = mpsc::channel();
    let mut under_way = BTreeMap::new();
    while !study.is_done() {
        while let Some(job) = study.next_job() {
            let sender = sender.clone();
            rayon::spawn_fifo(move || {
                let advance = |run: &mut JobRun| {
                    let is_over = run.advance(EVENTS_A_STEP);
                    if !is_over {
                        _ = sender.send(News::Advanced { id: job.id, share: run.progress() });
                    }
                    is_over
                };
                let result = memory::TURNS.run(|| JobRun::start(job.clone()), advance, JobRun::finish);
                _ = sender.send(News::Ended(Box::new(result)));
            });
        }
        match news.recv()? {
            News::Advanced { id, share } => drop(under_way.insert(id, share)),
            News::Ended(result) => {
                under_way.remove(&result.id);
                study.accept(*result);
            }
        }
        progress.show(study.progress_with(under_way.values().sum()));
    }
    Ok(study.answer()?)
}
