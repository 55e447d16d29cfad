//! Where the proxy's JSON lines go.

use std::fs::File;
use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use retry_storm_analysis::audit::Attempt;

use crate::destination::Destination;
use crate::terminal::note;

/// Lines that wait for a slow reader of standard output. Past this they are dropped, so that replies never wait.
const BACKLOG: usize = 10_000;
/// How long an exit waits for a reader that takes nothing.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct LogFile {
    sink: Sink,
    lost: AtomicU64,
}

enum Sink {
    File(File),
    Stdout { queue: mpsc::SyncSender<Vec<u8>>, unwritten: Arc<AtomicU64> },
}

impl LogFile {
    /// Adds to the file, so that an earlier run is not lost.
    pub fn open(destination: &Destination) -> Result<Self> {
        if destination.is_stdout() {
            return Ok(Self::stdout());
        }
        let path = &destination.path;
        let file = File::options().create(true).append(true).open(path);
        let file = file.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { sink: Sink::File(file), lost: 0.into() })
    }

    pub fn stdout() -> Self {
        let (queue, lines) = mpsc::sync_channel::<Vec<u8>>(BACKLOG);
        let unwritten = Arc::new(AtomicU64::new(0));
        let left = unwritten.clone();
        std::thread::spawn(move || {
            for line in lines {
                // A reader that took only the URL and left still wants the proxy.
                _ = io::stdout().write_all(&line);
                left.fetch_sub(1, Relaxed);
            }
        });
        Self { sink: Sink::Stdout { queue, unwritten }, lost: 0.into() }
    }

    /// A file has the line when this returns: there is no buffer to lose.
    pub fn write(&self, attempt: &Attempt) {
        let mut line = serde_json::to_vec(attempt).unwrap_or_default();
        line.push(b'\n');
        let result = match &self.sink {
            Sink::File(file) => (&*file).write_all(&line),
            Sink::Stdout { queue, unwritten } => {
                unwritten.fetch_add(1, Relaxed);
                queue.try_send(line).map_err(|_| {
                    unwritten.fetch_sub(1, Relaxed);
                    io::Error::other("nothing is reading standard output; use --log FILE")
                })
            }
        };
        if let Err(error) = result
            && self.lost.fetch_add(1, Relaxed) == 0
        {
            note(format_args!("warning: log lines are being lost: {error}"));
        }
    }

    /// Waits for lines on their way, and fails if any was lost.
    pub async fn finish(&self) -> Result<()> {
        let mut left = 0;
        if let Sink::Stdout { unwritten, .. } = &self.sink {
            let mut last_progress = tokio::time::Instant::now();
            while unwritten.load(Relaxed) > 0 && last_progress.elapsed() < PATIENCE {
                left = unwritten.load(Relaxed);
                tokio::time::sleep(Duration::from_millis(5)).await;
                if unwritten.load(Relaxed) < left {
                    last_progress = tokio::time::Instant::now();
                }
            }
            left = unwritten.load(Relaxed);
        }
        match left + self.lost.load(Relaxed) {
            0 => Ok(()),
            lost => bail!("{lost} log lines could not be written"),
        }
    }
}
