//! Latencies in bins whose width is at most 1/128 of their value, so a percentile is within 0.4%.

use crate::report::Latency;
use crate::time::Time;

const FINE_BITS: u32 = 7;

#[derive(Clone)]
pub(crate) struct Histogram {
    bins: Vec<u32>,
    sum_ns: f64,
    shortest: Time,
    longest: Time,
}

impl Default for Histogram {
    fn default() -> Self {
        Self { bins: Vec::new(), sum_ns: 0.0, shortest: Time::NEVER, longest: Time::ZERO }
    }
}

impl Histogram {
    #[inline(always)]
    pub fn record(&mut self, latency: Time) {
        let shift = (latency.0 | 1 << FINE_BITS).ilog2() - FINE_BITS;
        let bin = ((shift << FINE_BITS) + (latency.0 >> shift) as u32) as usize;
        match self.bins.get_mut(bin) {
            Some(count) => *count += 1,
            None => self.start_bin(bin),
        }
        self.sum_ns += latency.ns();
        (self.shortest, self.longest) = (self.shortest.min(latency), self.longest.max(latency));
    }

    #[cold]
    fn start_bin(&mut self, bin: usize) {
        self.bins.resize(bin, 0);
        self.bins.push(1);
    }

    pub fn merge(&mut self, other: &Self) {
        self.bins.resize(self.bins.len().max(other.bins.len()), 0);
        self.bins.iter_mut().zip(&other.bins).for_each(|(count, more)| *count += more);
        self.sum_ns += other.sum_ns;
        (self.shortest, self.longest) = (self.shortest.min(other.shortest), self.longest.max(other.longest));
    }

    pub fn summary(&self) -> Option<Latency> {
        let count: u64 = self.bins.iter().copied().map(u64::from).sum();
        (count > 0).then(|| Latency {
            mean: self.sum_ns / count as f64 / 1e6,
            p50: self.value_at((count * 50).div_ceil(100)),
            p95: self.value_at((count * 95).div_ceil(100)),
            p99: self.value_at((count * 99).div_ceil(100)),
            max: self.longest.ms(),
        })
    }

    /// The `rank`th shortest, from 1, in milliseconds.
    fn value_at(&self, rank: u64) -> f64 {
        let mut seen = 0;
        let bin = self.bins.iter().take_while(|count| {
            seen += u64::from(**count);
            seen < rank
        });
        let bin = bin.count() as u64;
        let shift = (bin >> FINE_BITS).saturating_sub(1);
        let low = (bin - (shift << FINE_BITS)) << shift;
        Time(low + (1 << shift) / 2).clamp(self.shortest, self.longest).ms()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_within_half_a_percent_at_every_scale() {
        for unit in [1, 37, 1_000, 999_983, 1_000_000_007] {
            let mut histogram = Histogram::default();
            (1..=1000).for_each(|step| histogram.record(Time(step * unit)));
            let latency = histogram.summary().unwrap();
            for (got, step) in
                [(latency.p50, 500), (latency.p95, 950), (latency.p99, 990), (latency.max, 1000)]
            {
                assert!((got / Time(step * unit).ms() - 1.0).abs() < 0.005, "{got} at unit {unit}");
            }
        }
    }
}
