//! One run of a study, in a form that can travel to another thread and back.

use std::sync::Arc;

use retry_storm_engine::{Document, PartialRun, Problems, Report, Run, Scenario};
use serde_json::{Value, json};

use super::adjustment::{Adjustment, BatchCompletion};
use crate::chart::{self, Chart};
use crate::figures::Figures;
use crate::shape;

message! {
    pub struct Job {
        pub id: u32,
        #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
        pub document: Arc<Document>,
        /// Paths and values to apply to it, in order.
        #[cfg_attr(feature = "typescript", ts(type = "Array<[string, unknown]>"))]
        pub changes: Vec<(String, Value)>,
        /// Applied after the changes.
        pub adjustment: Adjustment,
        /// Dotted paths into the report, but not its series, whose values are wanted too.
        pub read: Vec<String>,
        /// The charts to describe, named as `chart::charts` takes them.
        pub charts: Vec<String>,
    }

    #[derive(Default)]
    pub struct JobResult {
        pub id: u32,
        /// Null if the run was refused or stopped, which `problems` explains.
        pub figures: Option<Figures>,
        pub problems: Option<Problems>,
        /// For a run that was stopped: its figures until then.
        pub partial_figures: Option<Figures>,
        /// The value at each path of the job's `read`; null where there is none.
        #[cfg_attr(feature = "typescript", ts(type = "Array<unknown>"))]
        pub values: Vec<Value>,
        pub charts: Vec<Chart>,
        /// The clients that sent nothing.
        pub idle_clients: Vec<String>,
        /// The faults that met no traffic.
        pub idle_faults: Vec<String>,
    }
}

/// A job in progress. It never fails: problems travel in its result, for the study to judge.
pub struct JobRun {
    job: Job,
    state: JobState,
    completion: BatchCompletion,
    /// The highest progress of any earlier run of this job.
    earlier_progress: f64,
}

enum JobState {
    Running(Box<(Scenario, Run)>),
    Finished(Box<JobResult>),
}

impl Job {
    pub fn run(self) -> JobResult {
        JobRun::start(self).finish()
    }

    fn build_scenario(&self) -> Result<Scenario, Problems> {
        let mut document = Document::clone(&self.document);
        for (path, value) in &self.changes {
            document.set(path, value.clone())?;
        }
        let mut scenario = document.scenario()?;
        self.adjustment.apply(&mut scenario);
        Ok(scenario)
    }

    fn summarize(&self, scenario: &Scenario, run: PartialRun) -> JobResult {
        if let Some(stop) = &run.stop {
            return JobResult {
                id: self.id,
                problems: Some(stop.to_problems()),
                partial_figures: Some(Figures::from_partial(scenario, &run)),
                charts: chart::charts(scenario, &run.report, &self.charts),
                ..JobResult::default()
            };
        }
        let report = run.report;
        let idle_clients = report.clients.iter().filter(|(_, client)| client.attempts == 0);
        JobResult {
            id: self.id,
            figures: Some(Figures::new(scenario, &report)),
            problems: None,
            partial_figures: None,
            charts: chart::charts(scenario, &report, &self.charts),
            idle_clients: idle_clients.map(|(name, _)| name.clone()).collect(),
            idle_faults: shape::find_idle_faults(scenario, &report),
            values: values_at(report, &self.read),
        }
    }
}

impl JobState {
    fn start(scenario: Scenario, adjustment: Adjustment) -> Result<Self, Problems> {
        let mut run = Run::start(&scenario)?;
        if let Some(max_in_flight) = adjustment.max_in_flight {
            run.limit_in_flight(max_in_flight as usize);
        }
        Ok(Self::Running(Box::new((scenario, run))))
    }

    fn fail(id: u32, problems: Problems) -> Self {
        Self::Finished(Box::new(JobResult { id, problems: Some(problems), ..JobResult::default() }))
    }
}

impl JobRun {
    pub fn start(job: Job) -> Self {
        let state = job.build_scenario().and_then(|scenario| JobState::start(scenario, job.adjustment));
        let state = state.unwrap_or_else(|problems| JobState::fail(job.id, problems));
        Self { job, state, completion: BatchCompletion::default(), earlier_progress: 0.0 }
    }

    /// Does about `events` events' work and says whether the job is over.
    pub fn advance(&mut self, events: u64) -> bool {
        let JobState::Running(running) = &mut self.state else { return true };
        if !running.1.advance_partial(events) {
            return false;
        }
        self.earlier_progress = self.progress();
        let JobState::Running(running) =
            std::mem::replace(&mut self.state, JobState::Finished(Box::default()))
        else {
            unreachable!("the state was matched above")
        };
        let (scenario, run) = *running;
        let (run, mut extended) = (run.finish_partial(), scenario.clone());
        let can_extend = self.job.adjustment.completes_batches && run.stop.is_none();
        // A longer run that is past a limit of the engine leaves this one as the answer.
        let rerun = (can_extend && self.completion.extend(&mut extended, &run.report))
            .then(|| JobState::start(extended, self.job.adjustment).ok())
            .flatten();
        self.state =
            rerun.unwrap_or_else(|| JobState::Finished(Box::new(self.job.summarize(&scenario, run))));
        matches!(self.state, JobState::Finished(_))
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        match &self.state {
            JobState::Running(running) => running.1.progress().max(self.earlier_progress),
            JobState::Finished(_) => 1.0,
        }
    }

    /// Runs whatever is left.
    pub fn finish(mut self) -> JobResult {
        loop {
            if let JobState::Finished(result) = self.state {
                return *result;
            }
            self.advance(u64::MAX);
        }
    }
}

fn values_at(mut report: Report, paths: &[String]) -> Vec<Value> {
    if paths.is_empty() {
        return Vec::new();
    }
    // No path leads into these, and as JSON values they can take a gigabyte.
    report.timeline.services.clear();
    report.timeline.clients.clear();
    report.trace.clear();
    let report = Document(json!(report));
    paths.iter().map(|path| report.get(path).cloned().unwrap_or_default()).collect()
}
