use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use retry_storm_analysis::audit::{Attempt, Ending};
use retry_storm_analysis::words;

use crate::destination::Destination;
use crate::input::Input;
use crate::live::address::Address;
use crate::live::log_file::LogFile;
use crate::live::outage::Outage;
use crate::live::proxy::{Proxy, Settings, locked};
use crate::live::staging::Staged;
use crate::live::{block_on, interruption};
use crate::terminal::{note, say};

#[derive(clap::Args)]
#[command(mut_arg("policy", |policy| policy.hide(true)))]
pub struct Args {
    /// The address and port, or only a port; 0 picks a free one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:0", value_parser = parse_listen)]
    listen: SocketAddr,
    /// Forwards what it does not refuse. Without this, the proxy answers as an LLM API would
    #[arg(long, value_name = "URL")]
    upstream: Option<String>,
    /// Adds a JSON line for each attempt to this file, in place of standard output
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    outage: Outage,
}

fn parse_listen(text: &str) -> Result<SocketAddr> {
    let port = text.trim_start_matches("localhost").trim_start_matches(':');
    let on_loopback = port.parse().map(|port: u16| SocketAddr::from(([127, 0, 0, 1], port)));
    on_loopback.or(text.parse()).ok().context("expected an address such as 127.0.0.1:8080")
}

pub fn run(args: Args) -> Result<ExitCode> {
    let destination = args.log.map(|path| Destination::resolve(&path, &args.input.file)).transpose()?;
    let scenario = args.outage.document(args.input)?.scenario()?;
    let staged = Staged::for_proxy(&scenario, args.outage.service.as_deref())?;
    let settings = Settings {
        listen: args.listen,
        upstream: args.upstream.as_deref().map(Address::parse).transpose().context("--upstream")?,
        writes_dates: args.outage.retry_after_date,
        ..Settings::default()
    };
    let file = destination.filter(|destination| !destination.is_stdout());
    let log = Arc::new(file.as_ref().map_or_else(|| Ok(LogFile::stdout()), LogFile::open)?);
    let tally = Arc::new(Mutex::new(Tally::default()));
    block_on(async {
        let (interrupted, writer, counter) = (interruption()?, log.clone(), tally.clone());
        let proxy = Proxy::start(&staged.scenario, settings, move |attempt| {
            writer.write(&attempt);
            locked(&counter).add(&attempt);
        })?;
        say(&proxy.url)?;
        staged.notes().iter().for_each(note);
        if !args.listen.ip().is_loopback() {
            note("warning: other machines can reach this proxy, and it has neither TLS nor a password");
        }
        interrupted.await;
        proxy.stop().await;
        let (written, summary) = (log.finish().await, locked(&tally).summary());
        match file {
            Some(_) => say(summary)?,
            // Standard output stays a log.
            None => note(summary),
        }
        written.map(|()| ExitCode::SUCCESS)
    })
}

/// Counts alone, so that memory does not grow however long the proxy runs.
#[derive(Default)]
struct Tally {
    counts: BTreeMap<(Ending, Option<u16>), u64>,
    last_s: f64,
}

impl Tally {
    fn add(&mut self, attempt: &Attempt) {
        *self.counts.entry((attempt.result, attempt.status)).or_default() += 1;
        self.last_s = self.last_s.max(attempt.at_s + attempt.latency_s);
    }

    fn summary(&self) -> String {
        let total = words::count(self.counts.values().sum(), "attempt");
        let lines = self.counts.iter().map(|((ending, status), count)| {
            let what = match ending {
                Ending::Answered => "answered",
                Ending::Forwarded => "forwarded",
                Ending::Refused => "refused",
                Ending::RateLimited => "rate-limited",
                Ending::FailedAfterForwarding => "failed after taking effect",
                Ending::UpstreamFailed => "got no reply from the upstream",
                Ending::ClientLeft => return format!("\n{count:>8} left by the client"),
                Ending::Interrupted => return format!("\n{count:>8} still in flight"),
            };
            format!("\n{count:>8} {what} ({})", status.map_or("reset".into(), |status| status.to_string()))
        });
        format!("Summary: {total} in {:.2} s{}", self.last_s, lines.collect::<String>())
    }
}
