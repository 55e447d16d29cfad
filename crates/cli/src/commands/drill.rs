use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use retry_storm_analysis::audit::{AuditOptions, Log, audit};
use retry_storm_analysis::words;
use retry_storm_engine::scenario::{Either, Method};
use retry_storm_engine::{Document, Scenario};
use serde_json::json;

use crate::destination::Destination;
use crate::input::Input;
use crate::live::address::Address;
use crate::live::drill::environment::{self, Provider};
use crate::live::drill::figures::{Figures, Row, table};
use crate::live::drill::{Bounds, Drill, Stopped, program};
use crate::live::http::RequestArgs;
use crate::live::log_file::LogFile;
use crate::live::outage::Outage;
use crate::live::proxy::{Proxy, Settings, locked};
use crate::live::staging::{CLIENT, MOST_CALLS, Staged};
use crate::live::{between, block_on, interruption};
use crate::terminal::{note, say, say_json};

/// With more calls than this, their attempts would bury the table.
const MOST_CALLS_TOLD: u32 = 20;
/// What `timeout` and a shell give.
const CUT_SHORT: u8 = 124;
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
pub struct Args {
    /// Runs this many times as fast; times are printed as the scenario's
    #[arg(long, value_name = "N", default_value_t = 1.0, value_parser = between(1.0, 1000.0))]
    time_scale: f64,
    /// How many clients there are, with one call each
    #[arg(long, value_name = "N", conflicts_with = "command", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_CALLS)))]
    clients: Option<u32>,
    /// Calls this URL in place of a proxy of its own
    #[arg(long, value_name = "URL", conflicts_with_all = ["command", "upstream", "log"])]
    url: Option<String>,
    /// Where its proxy forwards what it does not refuse
    #[arg(long, value_name = "URL")]
    upstream: Option<String>,
    /// Whose API the upstream is, which lets the command's real key for it through
    #[arg(long, requires_all = ["upstream", "command"])]
    provider: Option<Provider>,
    /// Adds the proxy's JSON lines to this file
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Stops each policy, or the command, at this many [default: 50000, or 100 with --url or --upstream]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=500_000))]
    max_attempts: Option<u64>,
    /// Stops each policy, or the command, after this much real time
    #[arg(long, value_name = "SECONDS", default_value_t = 300.0, value_parser = between(0.01, 86_400.0))]
    max_seconds: f64,
    /// Prints only the result, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
    /// Your own program, run with the proxy's URL in the base-URL variables and in place of {url}
    #[arg(last = true, conflicts_with_all = ["policy", "method", "header", "data"])]
    command: Vec<OsString>,
    #[command(flatten)]
    outage: Outage,
    #[command(flatten)]
    request: RequestArgs,
}

/// The options, checked.
struct Session {
    args: Args,
    document: Document,
    bounds: Bounds,
    upstream: Option<Address>,
    log: Option<Arc<LogFile>>,
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    // An unquoted header or body leaves its second word, which may be a credential, as FILE.
    ensure!(
        !(args.request.has_private_values() && args.input.is_file_missing()),
        "FILE does not exist; quote a value that contains spaces, as in -H 'Name: value'"
    );
    let inputs = || args.input.file.as_deref().into_iter().chain(args.command.iter().map(Path::new));
    let destination = args.log.as_deref().map(|path| Destination::resolve(path, inputs())).transpose()?;
    ensure!(
        !(args.json && destination.as_ref().is_some_and(Destination::is_stdout)),
        "--log and --json cannot share one output; give --log a FILE"
    );
    let policy = args.input.policy.clone();
    let document = args.outage.document(std::mem::take(&mut args.input))?;
    let leaves_the_lab = args.url.is_some() || args.upstream.is_some();
    let mut session = Session {
        document,
        bounds: Bounds {
            attempts: args.max_attempts.unwrap_or(if leaves_the_lab { 100 } else { 50_000 }),
            time: Duration::from_secs_f64(args.max_seconds),
        },
        upstream: args.upstream.as_deref().map(Address::parse).transpose().context("--upstream")?,
        log: None,
        args,
    };
    // Validation comes first, so that invalid input creates no log file.
    let variants = if session.args.command.is_empty() { Some(session.variants(policy)?) } else { None };
    session.log = destination.as_ref().map(LogFile::open).transpose()?.map(Arc::new);
    block_on(async {
        let code = match variants {
            Some(variants) => session.drill_policies(variants).await?,
            None => session.drill_program().await?,
        };
        if let Some(log) = &session.log {
            log.finish().await?;
        }
        Ok(code)
    })
}

impl Session {
    fn settings(&self) -> Settings {
        Settings {
            upstream: self.upstream.clone(),
            writes_dates: self.args.outage.retry_after_date,
            ..Settings::default()
        }
    }

    /// The one policy that was asked for, or else the scenario's variants.
    fn variants(&self, policy: Option<String>) -> Result<Vec<(String, Staged)>> {
        let variants = match policy {
            None if !self.document.scenario()?.variants.is_empty() => self.document.variants()?,
            _ => vec![(policy.unwrap_or("as written".into()), self.document.clone())],
        };
        let method = self.args.request.method()?;
        let stage = |(name, document): (String, Document)| {
            let mut staged = Staged::for_drill(
                &document.scenario()?,
                self.args.outage.service.as_deref(),
                self.args.clients,
            )?;
            if let (Some(method), Some(client)) = (&method, staged.scenario.clients.get_mut(CLIENT)) {
                client.method = Some(if method.is_idempotent() { Method::Get } else { Method::Post });
            }
            Ok((words::printable(&name), staged))
        };
        variants.into_iter().map(stage).collect()
    }

    async fn drill_policies(&self, variants: Vec<(String, Staged)>) -> Result<ExitCode> {
        let (args, speed) = (&self.args, self.args.time_scale);
        ensure!(
            speed == 1.0 || !args.outage.retry_after_date,
            "a date has whole seconds, so --retry-after-date cannot be sped up"
        );
        let url = args.url.as_deref().map(Address::parse).transpose().context("--url")?;
        let mut interrupted = std::pin::pin!(interruption()?);
        let (mut rows, mut notes) = (Vec::new(), Vec::new());
        for (name, staged) in variants {
            let scenario = &staged.scenario;
            let is_told = !args.json && scenario.clients[CLIENT].requests <= Some(MOST_CALLS_TOLD);
            let drill = Drill { request: &args.request, bounds: self.bounds, speed, is_told };
            if !args.json {
                say(format_args!("== {name}"))?;
            }
            let (measured, stopped) = match &url {
                Some(url) => drill.run(scenario, url, &mut interrupted).await?,
                None => {
                    let log = self.log.clone();
                    let record = move |attempt| log.iter().for_each(|log| log.write(&attempt));
                    let proxy = Proxy::start(scenario, Settings { speed, ..self.settings() }, record)?;
                    let result = drill.run(scenario, &Address::parse(&proxy.url)?, &mut interrupted).await;
                    proxy.stop().await;
                    result?
                }
            };
            if !args.json {
                let mode = name.replace(|letter: char| !letter.is_alphanumeric(), "_").replace("__", "_");
                let success = measured.succeeded == measured.calls;
                say(format_args!("mode={mode} success={success} total_time={:.2}s\n", measured.total_s))?;
            }
            notes.extend(staged.notes().into_iter().filter(|text| !notes.contains(text)).collect::<Vec<_>>());
            notes.extend(stopped.map(|stopped| format!("\"{name}\" was {}.", stopped.reason(self.bounds))));
            let predicted = Figures::predict(scenario, args.max_seconds * speed);
            rows.push(Row { name, measured, predicted, stopped });
            if stopped == Some(Stopped::Interrupted) {
                break;
            }
        }
        if let Some(url) = url {
            notes.push(format!(
                "The prediction is for the scenario's faults, starting afresh for each policy. \
                 It holds for {url} only if that behaves the same."
            ));
        } else if rows.iter().any(Row::differs) {
            let advice = if speed > 1.0 { " A lower --time-scale makes those smaller." } else { "" };
            notes.push(format!(
                "A run can differ from its prediction by chance, and by this machine's own delays.{advice}"
            ));
        }
        if args.json {
            say_json(&json!({"rows": rows, "notes": notes}))?;
        } else {
            say(table(&rows))?;
            notes.iter().try_for_each(|text| say(format_args!("Note: {text}")))?;
        }
        let was_interrupted = rows.iter().any(|row| row.stopped == Some(Stopped::Interrupted));
        Ok(if was_interrupted { INTERRUPTED.into() } else { ExitCode::SUCCESS })
    }

    async fn drill_program(&self) -> Result<ExitCode> {
        let args = &self.args;
        let mut staged = Staged::for_proxy(&self.document.scenario()?, args.outage.service.as_deref())?;
        staged.notes().iter().for_each(note);
        if args.time_scale > 1.0 {
            shorten_faults(&mut staged.scenario, args.time_scale);
            note(
                "--time-scale shortens the faults and Retry-After. It cannot shorten the program's own waits.",
            );
        }
        let attempts = Arc::new(Mutex::new(Vec::new()));
        let (log, kept) = (self.log.clone(), attempts.clone());
        let settings = Settings { most_attempts: self.bounds.attempts, ..self.settings() };
        let proxy = Proxy::start(&staged.scenario, settings, move |attempt| {
            log.iter().for_each(|log| log.write(&attempt));
            let mut kept = locked(&kept);
            if kept.len() < 10 * MOST_CALLS_TOLD as usize {
                let result = attempt
                    .status
                    .map(|status| status.to_string())
                    .or(attempt.failure().map(|failure| failure.to_string()));
                note(format_args!(
                    "proxy: attempt {} at {:.2} s: {}",
                    kept.len() + 1,
                    attempt.at_s,
                    result.unwrap_or_default()
                ));
            }
            kept.push(attempt);
        })?;
        let (changes, about_keys) =
            environment::pointing_at(&proxy.url, self.upstream.as_ref(), args.provider);
        note(format_args!("proxy: {}. {about_keys}", proxy.url));
        let ended = program::run(&args.command, changes, &proxy, self.bounds, interruption()?).await;
        proxy.stop().await;
        let (code, ending) = match ended? {
            Ok(status) => (status.code().map_or(1, |code| code as u8), format!("ended with {status}")),
            Err(stopped @ Stopped::Interrupted) => {
                (INTERRUPTED, format!("was {}", stopped.reason(self.bounds)))
            }
            Err(stopped) => (CUT_SHORT, format!("was {}", stopped.reason(self.bounds))),
        };
        note(format_args!("The program {ending}."));
        let log = Log { attempts: std::mem::take(&mut locked(&attempts)), notes: Vec::new() };
        if log.attempts.is_empty() {
            note(
                "It sent nothing to the proxy. Have it read RETRY_STORM_URL, or give it {url} as an argument.",
            );
            return Ok(code.max(1).into());
        }
        let audit = audit(&log, AuditOptions::default())?;
        if args.json { say_json(&audit) } else { say(format_args!("\n{}", super::audit::in_words(&audit))) }?;
        Ok(code.into())
    }
}

fn shorten_faults(scenario: &mut Scenario, speed: f64) {
    for fault in scenario.faults.values_mut() {
        (fault.at_s, fault.for_s) =
            (fault.at_s.map(|at_s| at_s / speed), fault.for_s.map(|for_s| for_s / speed));
        if let Some(Either::Usual(wait_s)) = &mut fault.retry_after_s {
            // Some libraries fail on a fraction.
            *wait_s = (*wait_s / speed).ceil();
        }
    }
}
