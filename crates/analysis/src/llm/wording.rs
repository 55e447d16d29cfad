//! A plan for LLM work, in words.

use super::{LimitUse, LlmOption, LlmPlan, LlmQuestion};
use crate::figures::Figures;
use crate::words::{count, dollars, number, rate, seconds};
use crate::{shape, story};

pub(super) fn as_it_stands(
    question: &LlmQuestion,
    plan: &LlmPlan,
    run: &Figures,
    tightest: Option<&LimitUse>,
    tokens: f64,
) -> Vec<String> {
    let mut sentences = vec![story::what_happened(&question.scenario, run)];
    let refused = format!("the limits refused {}", count(run.rate_limited, "attempt"));
    sentences.push(match tightest {
        None if plan.limits.is_empty() => "The service has no rate limit, so none binds.".into(),
        None => "The batch fits within the daily quota.".into(),
        Some(LimitUse { name, least_seconds: None, .. }) => format!(
            "A request of {} tokens, the mean here, can never pass the limit of {name}, however long it waits. Shorten it or raise the limit.",
            number(tokens.round())
        ),
        Some(LimitUse { name, sustained_rps, .. }) => {
            let allows = format!("which allows {} requests a minute", number(60.0 * sustained_rps));
            match run.rate_limited {
                0 if run.get_exceeded_limit().is_some() => {
                    format!("The limit that binds is {name}, {allows}; it refuses nothing until its initial allowance is spent.")
                }
                0 => format!("The tightest limit is {name}, {allows}; it refused nothing."),
                _ => format!("The limit that binds is {name}, {allows}; {refused}."),
            }
        }
    });
    if let Some(best_s) = plan.best_possible_seconds {
        sentences.push(match tightest.and_then(|part| part.least_seconds) == Some(best_s) {
            true => format!(
                "Within that limit, no way of sending the whole batch ends sooner than {}.",
                seconds(best_s)
            ),
            false => format!(
                "At best the batch would take about {}, the time of its slowest call.",
                seconds(best_s)
            ),
        });
    }
    if run.cost_usd > 0.0 {
        let wasted = if run.wasted_cost_usd > 0.0 { dollars(run.wasted_cost_usd) } else { "none".into() };
        sentences.push(format!(
            "Of the {} billed, {wasted} went on replies that nobody used.",
            dollars(run.cost_usd)
        ));
    }
    if question.scenario.clients.len() > 1 {
        sentences.push(
            "The limit is shared with other clients, whose traffic the safe setting allows for.".into(),
        );
    }
    sentences
}

pub(super) fn options(question: &LlmQuestion, plan: &LlmPlan) -> Vec<String> {
    let calm = if shape::disturbance(&question.scenario).is_some() { "with no fault, " } else { "" };
    let result = |option: &LlmOption| {
        let run = &option.figures;
        let seed_count = question.seeds.len() as u64 + u64::from(option.confirmation.seed_count);
        let clean = format!("{calm}no 429 in {}", count(seed_count, "seed"));
        match run.failed() {
            _ if !question.is_batch() => format!("the limit sustains it, and {clean}"),
            0 => format!("{clean}, and every item is done in {}", seconds(run.finish_seconds)),
            failed => format!(
                "{clean}; it ends in {} with {} failing for other reasons",
                seconds(run.finish_seconds),
                count(failed, if question.scenario.has_only_batches() { "item" } else { "request" })
            ),
        }
    };
    let (key, _) = shape::load_key(&question.client);
    let safe = match &plan.safe_concurrency {
        None if key == "concurrency" => {
            "Even one at a time draws 429s, so concurrency alone cannot keep to this limit.".into()
        }
        None => "Even the lowest load that was tried draws 429s.".into(),
        Some(safe) => {
            let advice = match key {
                "concurrency" => format!("Up to {} at a time is safe", number(safe.value)),
                "users" => format!("Up to {} is safe", count(safe.value as u64, "user")),
                "rps" => format!("Up to {} is safe", rate(safe.value)),
                _ => format!("Up to {} times the recorded traffic is safe", number(safe.value)),
            };
            format!("{advice}: {}.", result(safe))
        }
    };
    let paced =
        plan.paced.as_ref().map(|paced| format!("Pacing the client to the limit works: {}.", result(paced)));
    [safe].into_iter().chain(paced).collect()
}
