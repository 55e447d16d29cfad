//! Thins a timeline of up to 6,000 buckets to a few hundred steps. Steps are wide enough for chance to
//! average out, and are cut again around any burst or gap that chance cannot explain. Each is a mean,
//! so the area under a rate is still the true count.

use std::ops::Range;

use retry_storm_engine::report::Timeline;

use super::ChartShade;

const EVEN_STEPS: usize = 200;
const FEWEST_STEPS: usize = 20;
const MOST_STEPS: usize = 480;
/// Chance then moves a step by about a tenth.
const EVENTS_PER_STEP: u64 = 100;
/// Below this there is no rate to speak of, and each event is worth seeing where it fell.
const FEW_EVENTS: u64 = 30;
/// The width of the step around each of those events, in buckets.
const EVENT_STEP_BUCKETS: usize = 5;
/// Chance passes it less than once in a million stretches.
const SURPRISE: f64 = 15.0;

pub(super) struct Steps {
    bucket_ms: u64,
    end_s: f64,
    buckets: usize,
    /// Ascending bucket indices, from 0 to `buckets`.
    cuts: Vec<usize>,
}

/// A stretch whose count is far from its step's mean.
struct Outlier {
    buckets: Range<usize>,
    surprise: f64,
}

/// The log of how much likelier a Poisson count is at its own rate than at the expected one.
fn surprise(count: f64, expected: f64) -> f64 {
    expected - count + if count > 0.0 { count * libm::log(count / expected) } else { 0.0 }
}

impl Steps {
    /// Cut only where faults start and end, which keeps those edges sharp.
    pub fn new(timeline: &Timeline, shading: &[ChartShade]) -> Self {
        let (bucket_ms, buckets) = (timeline.bucket_ms, timeline.requests.len());
        let mut steps = Self { bucket_ms, end_s: timeline.end_s, buckets, cuts: vec![0] };
        steps.cut(buckets);
        for shade in shading.iter().take(FEWEST_STEPS) {
            for time_s in [shade.from_s, shade.to_s] {
                steps.cut(libm::round(time_s * 1e3 / bucket_ms as f64) as usize);
            }
        }
        steps
    }

    fn cut(&mut self, bucket: usize) {
        let bucket = bucket.min(self.buckets);
        if let Err(place) = self.cuts.binary_search(&bucket) {
            self.cuts.insert(place, bucket);
        }
    }

    /// For readings, which have no counting noise.
    pub fn even(self) -> Self {
        self.at_least(1)
    }

    fn at_least(mut self, buckets_wide: usize) -> Self {
        let least = buckets_wide.max(self.buckets.div_ceil(EVEN_STEPS));
        let round = [1, 2, 5, 10, 20, 30, 50, 100, 200].into_iter().find(|width| *width >= least);
        let width = round.unwrap_or(least);
        // A sliver beside a fault's edge or the end would be all noise.
        for stretch in self.ranges().collect::<Vec<_>>() {
            for bucket in (stretch.start..stretch.end.saturating_sub(width / 2)).step_by(width) {
                self.cut(bucket);
            }
        }
        self
    }

    /// For the sum of these counts.
    pub fn fitted(self, parts: &[&[u64]]) -> Self {
        let mut totals = vec![0; self.buckets + 1];
        for bucket in 0..self.buckets {
            totals[bucket + 1] = totals[bucket] + parts.iter().map(|part| part[bucket]).sum::<u64>();
        }
        let wide = (EVENTS_PER_STEP * self.buckets as u64).div_ceil(totals[self.buckets].max(1));
        if totals[self.buckets] < FEW_EVENTS {
            return self.isolate_events(&totals);
        }
        let widest = self.buckets / FEWEST_STEPS;
        let mut steps = self.at_least(widest.min(wide as usize));
        let mut outliers: Vec<Outlier> =
            steps.ranges().filter_map(|step| steps.outlier(&totals, step)).collect();
        while steps.cuts.len() < MOST_STEPS && !outliers.is_empty() {
            let worst = (0..outliers.len())
                .fold(0, |best, at| if outliers[at].surprise > outliers[best].surprise { at } else { best });
            let Range { start, end } = outliers.swap_remove(worst).buckets;
            let after = steps.cuts.partition_point(|cut| *cut <= start);
            let parts = [steps.cuts[after - 1]..start, start..end, end..steps.cuts[after]];
            steps.cut(start);
            steps.cut(end);
            outliers.extend(parts.into_iter().filter_map(|part| steps.outlier(&totals, part)));
        }
        steps
    }

    /// Gives every step that holds an event the same width, so that equal counts are drawn equally high. No fault's
    /// edge cuts such a step, and the last one can reach past the end of the timeline.
    fn isolate_events(self, totals: &[u64]) -> Self {
        let mut steps = self.at_least(EVENT_STEP_BUCKETS);
        for start in (0..steps.buckets).step_by(EVENT_STEP_BUCKETS) {
            let end = (start + EVENT_STEP_BUCKETS).min(steps.buckets);
            if totals[end] > totals[start] {
                steps.cuts.retain(|cut| *cut <= start || *cut >= end);
                steps.cut(start);
                steps.cut(end);
                let full_end_s = ((start + EVENT_STEP_BUCKETS) as u64 * steps.bucket_ms) as f64 / 1e3;
                steps.end_s = steps.end_s.max(full_end_s);
            }
        }
        steps
    }

    fn outlier(&self, totals: &[u64], step: Range<usize>) -> Option<Outlier> {
        let count = |buckets: &Range<usize>| (totals[buckets.end] - totals[buckets.start]) as f64;
        let rate = count(&step) / self.seconds(&step);
        let mut worst: Option<Outlier> = None;
        let mut length = 1;
        while length < step.len() {
            for start in step.start..=step.end - length {
                let buckets = start..start + length;
                let surprise = surprise(count(&buckets), rate * self.seconds(&buckets));
                if surprise > worst.as_ref().map_or(SURPRISE, |worst| worst.surprise) {
                    worst = Some(Outlier { buckets, surprise });
                }
            }
            length *= 2;
        }
        worst
    }

    fn time_s(&self, bucket: usize) -> f64 {
        if bucket == self.buckets { self.end_s } else { (bucket as u64 * self.bucket_ms) as f64 / 1e3 }
    }

    fn seconds(&self, buckets: &Range<usize>) -> f64 {
        self.time_s(buckets.end) - self.time_s(buckets.start)
    }

    fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.cuts.windows(2).map(|pair| pair[0]..pair[1])
    }

    pub fn edges_s(&self) -> Vec<f64> {
        self.cuts.iter().map(|cut| self.time_s(*cut)).collect()
    }

    /// One value a step, to the thousandth or to six figures, which keeps the JSON short.
    pub fn each(&self, value: &dyn Fn(Range<usize>) -> Option<f64>) -> Vec<Option<f64>> {
        let shorten = |value: f64| {
            let scale = if value < 1.0 { 1e6 } else { 1e3 };
            libm::round(value * scale) / scale
        };
        self.ranges().map(|step| value(step).filter(|value| value.is_finite()).map(shorten)).collect()
    }

    pub fn per_second(&self, counts: &[u64]) -> Vec<Option<f64>> {
        self.each(&|step| Some(counts[step.clone()].iter().sum::<u64>() as f64 / self.seconds(&step)))
    }

    pub fn mean(&self, reading: &dyn Fn(usize) -> Option<f64>) -> Vec<Option<f64>> {
        self.each(&|step| Some(step.clone().map(reading).sum::<Option<f64>>()? / step.len() as f64))
    }

    pub fn most(&self, reading: &dyn Fn(usize) -> Option<f64>) -> Vec<Option<f64>> {
        self.each(&|step| step.filter_map(reading).reduce(f64::max))
    }
}
