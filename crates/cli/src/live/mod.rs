//! Everything that opens a socket: the fault proxy, the drill's clients, and one-off requests.

pub mod address;
pub mod clock;
pub mod drill;
pub mod http;
pub mod log_file;
pub mod outage;
pub mod proxy;
pub mod reading;
pub mod staging;

use anyhow::{Result, ensure};

/// Runs `work` to its end, with room for thousands of connections.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        // The usual soft limits are 1,024 and 256. macOS refuses more than this.
        const WANTED: u64 = 10_240;
        let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
        let current = current.map(|current| current.max(WANTED.min(maximum.unwrap_or(WANTED))));
        _ = setrlimit(Resource::Nofile, Rlimit { current, maximum });
    }
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(work);
    // A name look-up that is still out must not hold up the exit.
    runtime.shutdown_background();
    result
}

/// Ends at Ctrl-C, or when the process is asked to end. It listens from this call on, not from the first poll.
pub fn interruption() -> Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let [mut one, mut other] = {
        use tokio::signal::unix::{SignalKind, signal};
        [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]
    };
    #[cfg(windows)]
    let (mut one, mut other) = (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_break()?);
    Ok(async move {
        tokio::select! {
            _ = one.recv() => {}
            _ = other.recv() => {}
        }
    })
}

/// Reads an option's number.
pub fn between(low: f64, high: f64) -> impl Fn(&str) -> Result<f64> + Clone {
    move |text| {
        let number = text.trim().parse().unwrap_or(f64::NAN);
        ensure!((low..=high).contains(&number), "expected a number from {low} to {high}");
        Ok(number)
    }
}
