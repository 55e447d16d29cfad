//! A study lists jobs and folds their results; the host runs the jobs on whatever threads it has.
//!
//! Each kind is a pure function from the results so far to an answer. It asks [`Runs`] for what it
//! needs, and whatever is missing becomes the next round. So an answer can be had at any time, and
//! the last one depends on neither the number of threads nor the order in which jobs end.

mod adjustment;
pub mod confirmation;
pub mod effort;
mod job;
mod request;
mod runs;

pub use adjustment::Adjustment;
pub use job::{Job, JobResult, JobRun};
pub use request::{Answer, Request};
use retry_storm_engine::Problems;

pub(crate) use runs::{Runs, Trial, all_in};

use crate::review::NoteWriter;

pub(crate) trait Question: Send {
    fn answer(&self, runs: &mut Runs) -> Result<Answer, Problems>;

    /// A guess, for the progress bar.
    fn expected_runs(&self) -> usize;
}

pub struct Study {
    question: Box<dyn Question>,
    runs: Runs,
    progress: f64,
}

impl Study {
    /// Checks the request and lists the first round. Only a note needs `write_note`.
    pub fn new(request: Request, write_note: Option<NoteWriter>) -> Result<Self, Problems> {
        let mut study =
            Self { question: request.question(write_note)?, runs: Runs::default(), progress: 0.0 };
        study.list_round();
        Ok(study)
    }

    /// `None` when the study is done, or must first have the results of the jobs that are out.
    pub fn next_job(&mut self) -> Option<Job> {
        self.runs.next_job()
    }

    /// Takes results in any order.
    pub fn accept(&mut self, result: JobResult) {
        self.runs.accept(result);
        if self.is_done() {
            self.list_round();
        }

        self.progress = self.progress.max(self.runs.finished() as f64 / self.expected_jobs());
    }

    pub fn is_done(&self) -> bool {
        self.runs.are_all_in()
    }

    /// From 0 to 1, never falling.
    pub fn progress(&self) -> f64 {
        if self.is_done() { 1.0 } else { self.progress }
    }

    /// The same, counting `jobs` more: the summed progress of those under way. It can fall.
    pub fn progress_with(&self, jobs: f64) -> f64 {
        (self.progress() + jobs / self.expected_jobs()).min(1.0)
    }

    fn expected_jobs(&self) -> f64 {
        (self.question.expected_runs().max(self.runs.listed()) + 1) as f64
    }

    /// What is known so far, which is the whole answer once the study is done.
    pub fn answer(&mut self) -> Result<Answer, Problems> {
        self.question.answer(&mut self.runs)
    }

    /// Runs every job on this thread.
    pub fn finish(mut self) -> Result<Answer, Problems> {
        while let Some(job) = self.next_job() {
            self.accept(job.run());
        }
        self.answer()
    }

    fn list_round(&mut self) {
        self.runs.is_listing = true;
        // An error lists nothing more, and `answer` gives it again.
        self.answer().ok();
        self.runs.is_listing = false;
    }
}
