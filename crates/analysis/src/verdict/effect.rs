//! What a simulated change gains and costs. A difference counts only if it is both large and beyond noise.

use retry_storm_engine::Outcome;

use super::remedies::Idea;
use crate::changes::Set;
use crate::figures::Figures;
use crate::spread::{Spread, differs, mean};
use crate::story;
use crate::study::confirmation::Confirmation;
use crate::words::{capitalised, dollars, list, milliseconds, number, percent, seconds, times};

answer! {
    /// Best first.
    #[derive(Copy, Eq, PartialOrd, Ord)]
    #[serde(rename_all = "snake_case")]
    pub enum RemedyEffect {
        /// The run ended badly in some seed, and now ends well in all, fresh ones included.
        Cures,
        /// Something improves, and nothing of like weight gets worse.
        Helps,
        /// Something improves, and something else gets worse.
        TradeOff,
        NoHelp,
        /// The outcome or success is worse, for no gain that makes up for it.
        Worse,
    }

    pub struct Remedy {
        /// Stays the same between releases, such as `newest_first`.
        pub id: String,
        pub name: String,
        /// Paths and values that apply it, in order.
        #[cfg_attr(feature = "typescript", ts(type = "Record<string, unknown>"))]
        pub set: Set,
        pub effect: RemedyEffect,
        /// What it did, in figures from the scenario's own seed.
        pub sentence: String,
        /// Its drawbacks; empty for one that does not help.
        pub price: String,
        /// With the scenario's own seed.
        pub figures: Figures,
        pub spread: Spread,
        /// The test on fresh seeds that every cure and every remedy among the best gets; otherwise null.
        pub confirmation: Option<Confirmation>,
    }
}

struct Measure {
    name: &'static str,
    read: fn(&Figures) -> Option<f64>,
    write: fn(f64) -> String,
    /// Whether the step from the lower value to the higher is worth a word.
    is_large: fn(f64, f64) -> bool,
}

const SUCCESS: Measure = Measure {
    name: "success",
    read: |run| Some(run.success_percent),
    write: percent,
    is_large: |low, high| high - low >= (0.1 * (100.0 - low)).clamp(0.05, 1.0),
};

const LATENCY: Measure = Measure {
    name: "the p99 latency of successes",
    read: |run| run.get_representative_p99_ms().filter(|_| !run.is_batch()),
    write: milliseconds,
    is_large: |low, high| high > 1.5 * low + 5.0,
};

/// For each of these, less is better.
const COSTS: [Measure; 8] = [
    Measure {
        name: "the count of writes applied twice",
        read: |run| Some(run.duplicate_writes as f64),
        write: |count| number(count.round()),
        is_large: |low, high| high > 1.5 * low + 0.5,
    },
    Measure {
        name: "wasted spend",
        read: |run| Some(run.wasted_cost_usd),
        write: dollars,
        is_large: |low, high| high > 1.2 * low + 0.005,
    },
    Measure {
        name: "the worst client's share of failures",
        read: |run| run.worst_client.as_ref().map(|(_, success)| 100.0 - success),
        write: percent,
        is_large: |low, high| high > 1.1 * low + 1.0,
    },
    Measure {
        name: "recovery time",
        read: |run| run.recovery_seconds,
        write: seconds,
        is_large: |low, high| high > 1.25 * low + 1.0,
    },
    Measure {
        name: "the time to finish",
        read: |run| {
            (run.is_batch() && run.succeeded > 0 && run.unfinished == 0).then_some(run.finish_seconds)
        },
        write: seconds,
        is_large: |low, high| high > 1.15 * low,
    },
    Measure {
        name: "peak amplification",
        read: |run| (!run.is_batch()).then_some(run.peak_amplification),
        write: times,
        is_large: |low, high| high > 1.15 * low,
    },
    Measure {
        name: "amplification",
        read: |run| run.is_batch().then_some(run.amplification_factor),
        write: times,
        is_large: |low, high| high > 1.15 * low,
    },
    LATENCY,
];

/// A gain in success this large outweighs more load or a slower recovery.
const DECISIVE_POINTS: f64 = 10.0;

struct Shift {
    rose: bool,
    /// It is beyond noise.
    is_sure: bool,
    is_latency: bool,
    words: String,
}

impl Measure {
    fn shift(&self, before: &[Figures], after: &[Figures]) -> Option<Shift> {
        // Figures that end at a stop cannot be compared with those of a whole run.
        before
            .iter()
            .chain(after)
            .try_for_each(|run| (self.read)(run).filter(|_| run.stop.is_none()).map(drop))?;
        let value = |run: &Figures| (self.read)(run).unwrap_or(0.0);
        // The figures are those of the scenario's own seed, which applying the change reproduces.
        let (from, to) = (value(&before[0]), value(&after[0]));
        let verb = if to > from { "rises" } else { "falls" };
        let is_typical = (mean(after, value) > mean(before, value)) == (to > from);
        let is_sure = is_typical && differs(before, after, value);
        let doubt = match (is_sure, before.len()) {
            (true, _) => "",
            (_, 1) => " (in one seed)",
            _ => " (within noise)",
        };
        let words =
            format!("{} {verb} from {} to {}{doubt}", self.name, (self.write)(from), (self.write)(to));
        (self.is_large)(from.min(to), from.max(to)).then_some(Shift {
            rose: to > from,
            is_sure,
            is_latency: self.name == LATENCY.name,
            words,
        })
    }
}

/// A run that ends badly has no p99 to compare with, and a cure can still make callers wait far longer.
fn describe_new_latency(before: &Figures, after: &Figures) -> Option<String> {
    let p99_ms = (LATENCY.read)(after).filter(|_| (LATENCY.read)(before).is_none())?;
    (LATENCY.is_large)(before.p99_ms?, p99_ms)
        .then(|| format!("{} is {}", LATENCY.name, milliseconds(p99_ms)))
}

/// Whether retries earn their load, from the same seeds without them.
pub(super) fn worth_of_retries(with: &[Figures], without: &[Figures]) -> Option<String> {
    let attempts = |runs| mean(runs, |run| run.amplification_factor);
    if attempts(with) <= attempts(without) || with.iter().chain(without).any(|run| run.stop.is_some()) {
        return None;
    }
    let both = format!(
        "{} succeed with them and {} without",
        percent(with[0].success_percent),
        percent(without[0].success_percent)
    );
    let quicker = LATENCY.shift(without, with).filter(|shift| shift.is_sure && !shift.rose);
    Some(match (SUCCESS.shift(without, with), quicker) {
        _ if with.len() == 1 => format!("One seed cannot show what retries do to success: {both}."),
        (Some(Shift { is_sure: false, .. }), _) => {
            format!("These seeds vary too much to say what retries do to success: {both}.")
        }
        (Some(Shift { rose: true, .. }), _) => format!("Retries help here: {both}."),
        (Some(_), _) => format!("Retries do harm here: {both}."),
        (None, Some(quicker))
            if mean(with, |run| run.success_percent) >= mean(without, |run| run.success_percent) - 0.05 =>
        {
            format!("Retries help here: with them, {}.", quicker.words)
        }
        (None, _) => format!("Retries make little difference to success here: {both}."),
    })
}

/// How the scenario's own seed ends: `recovers in 3 s`, or with the count of seeds where they disagree.
pub(super) fn fate(runs: &[Figures], spread: &Spread) -> String {
    if spread.is_seed_dependent() {
        return format!("depends on the seed ({})", spread.tally());
    }
    story::fate(&runs[0])
}

/// How badly runs end, on average. A batch that is partly done is told apart by its success.
fn badness(runs: &[Figures]) -> f64 {
    mean(runs, |run| match run.outcome {
        _ if run.survives() => 0.0,
        _ if run.has_collapsed() => 2.0,
        Outcome::Stuck | Outcome::Overloaded | Outcome::Failed => 2.0,
        _ => 1.0,
    })
}

impl Remedy {
    /// `is_fragile` says that the scenario as it stands failed on a fresh seed or in a longer run.
    pub(super) fn judge(
        idea: &Idea,
        before: &[Figures],
        after: &[Figures],
        is_fragile: bool,
        confirmation: Option<Confirmation>,
    ) -> Option<Self> {
        let (was, spread) = (Spread::of(before)?, Spread::of(after)?);
        let success = SUCCESS.shift(before, after);
        // A gain must be beyond noise to be claimed; a large loss is owned up to even if it may be chance.
        let success_rose = success.as_ref().filter(|shift| shift.is_sure).map(|shift| shift.rose);
        let (mut gains, mut losses) = (Vec::new(), Vec::new());
        let mut doubted = Vec::new();
        let costs =
            COSTS.iter().filter_map(|cost| cost.shift(before, after)).map(|shift| (!shift.rose, shift));
        // Failing sooner lowers the latency of what is left, and is no gain.
        let has_lost_requests = after[0].success_percent < before[0].success_percent - 1.0;
        let costs = costs.filter(|(is_gain, shift)| !(*is_gain && has_lost_requests && shift.is_latency));
        for (is_gain, shift) in success.map(|shift| (shift.rose, shift)).into_iter().chain(costs) {
            match (is_gain, shift.is_sure) {
                (true, true) => gains.push(shift.words),
                (true, false) => doubted.push(shift.words),
                (false, _) => losses.push(shift.words),
            }
        }
        let failure = confirmation.as_ref().and_then(|confirmation| confirmation.failure);
        let (bad_before, bad_after) =
            (badness(before).max(if is_fragile { 0.1 } else { 0.0 }), badness(after));
        let is_batch = was.outcome >= Outcome::Completed;
        let is_bought = bad_before == 0.0 && !losses.is_empty();
        let points_gained = after[0].success_percent - before[0].success_percent;
        let effect = match success_rose {
            _ if bad_before > 0.0 && bad_after == 0.0 && failure.is_none() => RemedyEffect::Cures,
            _ if bad_before == 0.0 && failure.is_some_and(|failure| !failure.is_at_margin) => {
                RemedyEffect::Worse
            }
            _ if bad_after > bad_before + 0.5 || (bad_before == 0.0 && bad_after > 0.0) => {
                RemedyEffect::Worse
            }
            _ if after[0].has_collapsed() && before[0].stop.is_none() => RemedyEffect::Worse,
            // A batch that gives up early is quicker and lighter, and no better for it.
            Some(false) if gains.is_empty() || is_batch || bad_after >= 2.0 => RemedyEffect::Worse,
            Some(false) => RemedyEffect::TradeOff,
            Some(true) if is_bought && points_gained < DECISIVE_POINTS => RemedyEffect::TradeOff,
            Some(true) => RemedyEffect::Helps,
            None if bad_after < bad_before - 0.5 => RemedyEffect::Helps,
            None if gains.is_empty() || bad_after >= 2.0 => RemedyEffect::NoHelp,
            None if is_bought => RemedyEffect::TradeOff,
            None => RemedyEffect::Helps,
        };
        let name = capitalised(&idea.name);
        let subject = if is_batch { "the batch" } else { "the service" };
        let is_same_fate = was.is_unanimous() && spread.is_unanimous() && was.outcome == spread.outcome;
        let ending = match spread.outcome {
            _ if bad_before + bad_after == 0.0 => None,
            _ if before[0].has_collapsed() && after[0].has_collapsed() => {
                after[0].stop.as_ref().map(story::describe_stop_cause)
            }
            _ if after[0].stop.is_some() => Some(format!("{subject} {}", story::fate(&after[0]))),
            _ if before[0].stop.is_some() && !spread.is_seed_dependent() => Some(format!(
                "{subject} {}, and {} of requests succeed",
                story::fate(&after[0]),
                percent(after[0].success_percent)
            )),
            Outcome::Stuck if is_same_fate => Some(format!("{subject} is still stuck")),
            Outcome::Overloaded if is_same_fate => Some(format!("{subject} is still overloaded")),
            Outcome::FaultActive if is_same_fate => None,
            _ if !spread.is_unanimous() && bad_after > 0.0 => {
                Some(format!("the outcome {}", fate(after, &spread)))
            }
            _ => Some(format!("{subject} {}", fate(after, &spread))),
        };
        let is_unmoved = ending.is_some() && bad_after >= bad_before;
        let is_useful = effect <= RemedyEffect::TradeOff;
        let is_unproven = effect == RemedyEffect::NoHelp && !doubted.is_empty() && bad_after < 2.0;
        let evidence = if is_useful {
            &gains
        } else if is_unproven {
            &doubted
        } else {
            &losses
        };
        let warning = failure.map(|failure| format!(" But {}.", failure.describe()));
        let clauses: Vec<String> = ending.into_iter().chain(evidence.iter().take(2).cloned()).collect();
        let verb = match effect {
            RemedyEffect::Cures => "works",
            RemedyEffect::Helps if failure.is_some() => "helps, but not reliably",
            RemedyEffect::Helps if bad_after > 0.0 && was.outcome != Outcome::FaultActive => {
                "helps, but not enough"
            }
            RemedyEffect::Helps => "helps",
            RemedyEffect::TradeOff => "is a trade-off",
            RemedyEffect::NoHelp if is_unproven => "is not shown to help",
            RemedyEffect::NoHelp => "does not help",
            RemedyEffect::Worse => "makes it worse",
        };
        let sentence = match clauses.as_slice() {
            [] => format!("{name} {verb}."),
            [ending, rest @ ..] if is_useful && is_unmoved && !rest.is_empty() => {
                format!("{name} {verb}: {ending}, though {}.", list(rest))
            }
            _ => format!("{name} {verb}: {}.", list(&clauses)),
        };
        let sentence = sentence + &warning.unwrap_or_default();
        losses.extend(describe_new_latency(&before[0], &after[0]));
        losses.extend(Some(idea.standing_drawback.to_string()).filter(|price| !price.is_empty()));
        let price = match losses.as_slice() {
            _ if !is_useful => String::new(),
            [] => "No large one in this scenario.".into(),
            _ => format!("{}.", capitalised(&losses.join("; "))),
        };
        Some(Self {
            id: idea.id.into(),
            name,
            set: idea.set.clone(),
            confirmation,
            effect,
            sentence,
            price,
            figures: after[0].clone(),
            spread,
        })
    }
}
