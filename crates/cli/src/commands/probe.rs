use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use hyper::Method;

use crate::live::address::Address;
use crate::live::http::{self, RequestArgs};
use crate::live::reading::Reading;
use crate::live::{between, block_on};
use crate::terminal::{note, say, say_json};

#[derive(clap::Args)]
pub struct Args {
    /// Gets exactly one request. A redirect is shown, not followed
    url: String,
    /// How long to wait for the reply
    #[arg(long, value_name = "SECONDS", default_value_t = 30.0, value_parser = between(0.01, 3600.0))]
    timeout: f64,
    /// Prints the reading as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    request: RequestArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let address = Address::parse(&args.url)?;
    let request = args.request.request(&address, Method::GET)?;
    let (reply, latency) = block_on(async {
        let (client, sent) = (http::client(&address)?, Instant::now());
        let reply = match tokio::time::timeout(Duration::from_secs_f64(args.timeout), client.request(request))
            .await
        {
            Ok(reply) => reply.map(|reply| reply.into_parts().0).map_err(|error| http::cause(&error)),
            Err(_) => Err(format!("timed out after {} s", args.timeout)),
        };
        Ok((reply, sent.elapsed()))
    })?;
    let reply = match reply {
        Ok(reply) => reply,
        Err(cause) => {
            note(format_args!("error: no reply from {address}: {cause}"));
            return Ok(ExitCode::FAILURE);
        }
    };
    let hints = http::hints(&reply.headers);
    let reading = Reading::new(reply.status, &reply.headers, &hints, latency);
    if args.json {
        say_json(&reading)?;
    } else {
        say(format_args!("{address}: {} in {:.0} ms", reply.status, reading.latency_s * 1e3))?;
        reading.lines(&reply.headers, &hints).iter().try_for_each(say)?;
    }
    Ok(ExitCode::SUCCESS)
}
