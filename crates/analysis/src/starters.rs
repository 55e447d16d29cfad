//! A first scenario from a few plain answers. A problem names the answer, not a path that the user never saw.

use retry_storm_engine::{Document, Problem, Problems, limits, profiles};
use serde_json::{Value, json};

use crate::changes::plain;
use crate::verdict::VerdictQuestion;
use crate::words::{count, list, milliseconds, number, quoted, rate, round_up, rounded, seconds};

message! {
    #[derive(Copy, Default)]
    #[serde(rename_all = "snake_case")]
    pub enum OutageKind {
        /// It answered with errors.
        #[default]
        Errors,
        /// It hung.
        Stall,
        /// It was five times slower.
        Slow,
        /// Traffic tripled.
        Surge,
    }

    /// "My service had an outage."
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    #[cfg_attr(feature = "typescript", ts(optional_fields))]
    pub struct OutageAnswers {
        /// Usual requests a second. Default 200.
        pub rps: Option<f64>,
        /// The most that it can serve a second. Default: `rps` is 70% of it.
        pub capacity_rps: Option<f64>,
        /// How long a request usually takes. Default 50.
        pub latency_ms: Option<f64>,
        pub kind: Option<OutageKind>,
        /// Default 10.
        pub outage_s: Option<f64>,
        /// The profile of the callers' library.
        pub library: Option<String>,
        /// Default: the library's, or 3.
        pub max_attempts: Option<f64>,
        /// Default: the library's, or 20 times the latency and at least a second.
        pub timeout_ms: Option<f64>,
    }

    /// "My LLM calls get 429s."
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    #[cfg_attr(feature = "typescript", ts(optional_fields))]
    pub struct LlmAnswers {
        /// Default 1,000.
        pub prompts: Option<f64>,
        /// Default 50.
        pub concurrency: Option<f64>,
        /// For each prompt. Default 800.
        pub input_tokens: Option<f64>,
        /// Default 200.
        pub output_tokens: Option<f64>,
        /// Default 200,000, unless `requests_per_min` is the only limit given.
        pub tokens_per_min: Option<f64>,
        /// Default 500, unless `tokens_per_min` is the only limit given.
        pub requests_per_min: Option<f64>,
        /// Default: half a second, and 15 ms an output token.
        pub seconds_per_call: Option<f64>,
        /// A profile. Default `openai-python`.
        pub library: Option<String>,
        /// Dollars for a million tokens. Default: no price.
        pub input_per_mtok: Option<f64>,
        pub output_per_mtok: Option<f64>,
    }
}

const SLOW_FACTOR: u32 = 5;
const SURGE_FACTOR: u32 = 3;

#[derive(Default)]
struct Form(Vec<Problem>);

/// The scenario's `about`: the `model`, then the value of each of `defaults` whose answer was blank.
fn describe_assumptions(model: &str, defaults: &[(bool, String)]) -> String {
    let used: Vec<String> =
        defaults.iter().filter(|(is_blank, _)| *is_blank).map(|(_, text)| text.clone()).collect();
    let blanks =
        if used.is_empty() { String::new() } else { format!(" For blank answers it took {}.", list(&used)) };
    format!("Built from your answers. {model}{blanks}")
}

impl Form {
    fn number(&mut self, key: &str, answer: Option<f64>, [low, high]: [f64; 2]) -> Option<f64> {
        if answer.is_some_and(|answer| !(low..=high).contains(&answer)) {
            self.0.push(Problem {
                path: key.into(),
                message: format!("must be from {} to {}", number(low), number(high)),
            });
        }
        answer
    }

    fn library(&mut self, name: Option<&str>) {
        if let Some(name) = name.filter(|name| profiles::find(name).is_none()) {
            self.0.push(Problem {
                path: "library".into(),
                message: format!("there is no profile {}", quoted(name)),
            });
        }
    }

    /// `size_key` is the answer to blame if the scenario is too large for a verdict.
    fn finish(self, size_key: &str, scenario: Value) -> Result<Document, Problems> {
        if !self.0.is_empty() {
            return Err(Problems(self.0));
        }
        // Reading it back drops the answers that were left out.
        let document = Document::from(&Document(scenario).scenario()?);
        VerdictQuestion::new(&document, None).map_err(|_| {
            Problems::one(size_key, "is too high to simulate; scale the load and the capacity down together")
        })?;
        Ok(document)
    }
}

pub fn outage_scenario(answers: &OutageAnswers) -> Result<Document, Problems> {
    let mut form = Form::default();
    let rps = form.number("rps", answers.rps, [0.01, 1e7]).unwrap_or(200.0);
    let capacity_rps =
        form.number("capacity_rps", answers.capacity_rps, [0.01, limits::RPS]).unwrap_or(rps / 0.7);
    let latency_ms = form.number("latency_ms", answers.latency_ms, [0.01, 600_000.0]).unwrap_or(50.0);
    let outage_s = form.number("outage_s", answers.outage_s, [0.01, 86_400.0]).unwrap_or(10.0);
    let attempts = form.number("max_attempts", answers.max_attempts, [1.0, 1000.0]).map(f64::round);
    let timeout_ms = form.number("timeout_ms", answers.timeout_ms, [0.01, 1e8]);
    form.library(answers.library.as_deref());
    // Workers come whole, so the work time gives a little to keep the capacity that was stated.
    let workers = (capacity_rps * latency_ms / 1e3).round().max(1.0);
    let mean_ms = rounded(1e3 * workers / capacity_rps, 4);
    let is_own = answers.library.is_none();
    let timeout_ms = timeout_ms.or(is_own.then_some(round_up(20.0 * mean_ms).max(1000.0)));
    let at_s = round_up(f64::max(100.0 / rps, latency_ms / 100.0)).max(20.0);
    let (target, effect, value) = match answers.kind.unwrap_or_default() {
        OutageKind::Errors => ("api", "fail_percent", json!(100)),
        OutageKind::Stall => ("api", "pause", json!(true)),
        OutageKind::Slow => ("api", "slow_factor", json!(SLOW_FACTOR)),
        OutageKind::Surge => ("app", "load_factor", json!(SURGE_FACTOR)),
    };
    let fault = match answers.kind.unwrap_or_default() {
        OutageKind::Errors => "every attempt fails".into(),
        OutageKind::Stall => "no work starts".into(),
        OutageKind::Slow => format!("work takes {SLOW_FACTOR}x as long"),
        OutageKind::Surge => format!("traffic is {SURGE_FACTOR}x the usual"),
    };
    let policy = answers
        .library
        .as_ref()
        .map_or("exponential backoff with full jitter".into(), |name| format!("the defaults of {name}"));
    let about = describe_assumptions(
        &format!(
            "It assumes that {fault} during the outage, and that callers retry with {policy}. Arrivals are random, work times vary widely, and the queue has no limit and serves the oldest first."
        ),
        &[
            (answers.rps.is_none(), format!("a load of {}", rate(rps))),
            (answers.capacity_rps.is_none(), format!("a capacity of {} (70% used)", rate(capacity_rps))),
            (answers.latency_ms.is_none(), format!("a latency of {}", milliseconds(latency_ms))),
            (answers.outage_s.is_none(), format!("an outage of {}", seconds(outage_s))),
            (is_own && attempts.is_none(), "3 attempts".into()),
            (
                is_own && answers.timeout_ms.is_none(),
                format!("a timeout of {}", milliseconds(timeout_ms.unwrap_or_default())),
            ),
        ],
    );
    form.finish("rps", json!({
        "name": "My outage",
        "about": about,
        "duration_s": (at_s + outage_s + f64::max(4.5 * at_s, 4.0 * outage_s)).ceil(),
        "clients": {"app": {"target": "api", "rps": rps, "retry": {
            "profile": answers.library,
            "max_attempts": attempts.or(is_own.then_some(3.0)).map(plain),
            "timeout_ms": timeout_ms,
        }}},
        "services": {"api": {"workers": plain(workers), "work": {"dist": "exponential", "mean_ms": mean_ms}}},
        "faults": {"outage": {"target": target, "at_s": at_s, "for_s": outage_s, effect: value}},
        "variants": [
            {"name": "as it is"},
            {"name": "no retries", "policy": "none"},
            {"name": "10% retry budget", "set": {"clients.app.retry.budget": {"kind": "ratio", "percent": 10}}},
            {"name": "newest first", "set": {"services.api.queue_order": "lifo"}},
        ],
    }))
}

pub fn llm_scenario(answers: &LlmAnswers) -> Result<Document, Problems> {
    let mut form = Form::default();
    let prompts = form.number("prompts", answers.prompts, [1.0, 1e7]).unwrap_or(1000.0).round();
    let concurrency = form.number("concurrency", answers.concurrency, [1.0, 1e6]).unwrap_or(50.0).round();
    let input = form.number("input_tokens", answers.input_tokens, [0.0, 1e8]).unwrap_or(800.0).round();
    let output = form.number("output_tokens", answers.output_tokens, [0.0, 1e8]).unwrap_or(200.0).round();
    let tokens_per_min = form.number("tokens_per_min", answers.tokens_per_min, [1.0, 1e12]);
    let requests_per_min = form.number("requests_per_min", answers.requests_per_min, [1.0, 1e9]);
    let (tokens_per_min, requests_per_min) = if tokens_per_min.or(requests_per_min).is_none() {
        (Some(200_000.0), Some(500.0))
    } else {
        (tokens_per_min, requests_per_min)
    };
    let call_s = form
        .number("seconds_per_call", answers.seconds_per_call, [0.001, 3600.0])
        .unwrap_or(0.5 + 0.015 * output);
    let prices = [("input_per_mtok", answers.input_per_mtok), ("output_per_mtok", answers.output_per_mtok)];
    let [input_price, output_price] = prices.map(|(key, price)| form.number(key, price, [0.0, 1e6]));
    form.library(answers.library.as_deref());
    let allowed_rps = [tokens_per_min.map(|tokens| tokens / (input + output)), requests_per_min];
    let allowed_rps = allowed_rps.into_iter().flatten().fold(1e9, f64::min) / 60.0;
    let fitting = (allowed_rps * call_s).floor().clamp(1.0, 1e6);
    let slowest_s = prompts * f64::max(1.0 / allowed_rps, call_s / fitting.min(concurrency));
    let pacing = json!({"tokens_per_min": tokens_per_min, "rps": requests_per_min.map(|limit| rounded(limit / 60.0, 6))});
    let library = answers.library.as_deref().unwrap_or("openai-python");
    let has_no_limit = answers.tokens_per_min.or(answers.requests_per_min).is_none();
    let about = describe_assumptions(
        "It assumes prompts of equal size, call times with a p99 of twice the usual, limits that refill smoothly and start unused, and a Retry-After on each 429.",
        &[
            (answers.prompts.is_none(), count(prompts as u64, "prompt")),
            (answers.concurrency.is_none(), format!("{} at a time", number(concurrency))),
            (answers.input_tokens.is_none(), count(input as u64, "input token")),
            (answers.output_tokens.is_none(), count(output as u64, "output token")),
            (has_no_limit, "a limit of 200,000 tokens and 500 requests a minute".into()),
            (answers.seconds_per_call.is_none(), format!("{} a call", seconds(call_s))),
            (answers.library.is_none(), format!("the defaults of {library}")),
        ],
    );
    // A prompt above the token limit never succeeds, so unlimited attempts would never end.
    let (retry_name, max_attempts) = match input + output > tokens_per_min.unwrap_or(f64::MAX) {
        true => ("10 attempts", json!(10)),
        false => ("retry until done", json!("unlimited")),
    };
    let paces = [(tokens_per_min, "tokens"), (requests_per_min, "requests")];
    let paces: Vec<String> =
        paces.iter().filter_map(|(limit, unit)| Some(format!("{} {unit}", number((*limit)?)))).collect();
    form.finish("prompts", json!({
        "name": "My LLM batch",
        "about": about,
        "duration_s": round_up(2.0 * slowest_s).clamp(600.0, limits::SECONDS),
        "clients": {"app": {
            "target": "api", "requests": plain(prompts), "concurrency": plain(concurrency),
            "tokens": {"input": plain(input), "output": plain(output)},
            "retry": {"profile": library},
        }},
        "services": {"api": {
            "work": {"dist": "lognormal", "median_ms": rounded(950.0 * call_s, 3), "p99_ms": rounded(2000.0 * call_s, 3)},
            "rate_limit": {"tokens_per_min": tokens_per_min, "requests_per_min": requests_per_min, "retry_after": true},
            "price": input_price.or(output_price).map(|_| json!({"input_per_mtok": input_price, "output_per_mtok": output_price})),
        }},
        "variants": [
            {"name": "as it is"},
            {"name": retry_name, "set": {"clients.app.retry.max_attempts": max_attempts}},
            {"name": format!("{} at a time", number(fitting)), "set": {"clients.app.concurrency": plain(fitting)}},
            {"name": format!("paced to {}/min", list(&paces)), "set": {"clients.app.retry.pacing": pacing}},
        ],
    }))
}
