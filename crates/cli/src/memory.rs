//! Keeps runs on several threads from using up memory together. The engine's limits bound only one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError, RwLock};
use std::time::Duration;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// Address space that one thread has used is not given to another, so each needs room for the largest run.
const ADDRESS_BYTES_A_THREAD: u64 = 2_000_000_000;
/// A run grows by at most some ten megabytes in this time.
const BETWEEN_LOOKS: Duration = Duration::from_millis(10);

pub static TURNS: Turns = Turns::new();

/// Runs go side by side until memory is short. Those under way then start again, one at a time,
/// which changes no result.
pub struct Turns {
    alone: RwLock<()>,
    /// A start can take most of a gigabyte at once, before anyone has looked.
    starting: Mutex<()>,
    is_short: AtomicBool,
}

impl Turns {
    const fn new() -> Self {
        Self { alone: RwLock::new(()), starting: Mutex::new(()), is_short: AtomicBool::new(false) }
    }

    /// `advance` does a little work and says whether the run is over.
    pub fn run<Run, T>(
        &self,
        start: impl Fn() -> Run,
        mut advance: impl FnMut(&mut Run) -> bool,
        finish: impl FnOnce(Run) -> T,
    ) -> T {
        let has_room = || !self.is_short.load(Ordering::Relaxed);
        {
            let _beside_others = self.alone.read();
            let starting = self.starting.lock().unwrap_or_else(PoisonError::into_inner);
            let mut run = has_room().then(&start);
            drop(starting);
            while let Some(mut going) = run.take().filter(|_| has_room()) {
                if advance(&mut going) {
                    return finish(going);
                }
                run = Some(going);
            }
        }
        let _alone = self.alone.write();
        let mut run = start();
        while !advance(&mut run) {}
        finish(run)
    }
}

/// Sizes rayon's pool, and from then on tells [`TURNS`] whether memory is short.
pub fn watch() {
    static WATCHING: std::sync::Once = std::sync::Once::new();
    WATCHING.call_once(|| {
        let wanted = std::env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok());
        let wanted =
            wanted.filter(|count| *count > 0).or(std::thread::available_parallelism().ok().map(usize::from));
        let threads = (wanted.unwrap_or(1) as u64).min(address_limit() / ADDRESS_BYTES_A_THREAD).max(1);
        _ = rayon::ThreadPoolBuilder::new().num_threads(threads as usize).build_global();
        if threads > 1 {
            std::thread::spawn(keep_looking);
        }
    });
}

/// Memory is short once a third is used, since the next start or a doubling list can take as much again.
fn keep_looking() -> Option<()> {
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let mut installed = None;
    loop {
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, wanted);
        let process = system.process(own)?;
        let installed = *installed.get_or_insert_with(|| {
            let container = process.cgroup_limits().or(system.cgroup_limits());
            container.map_or(system.total_memory(), |limits| limits.total_memory)
        });
        TURNS.is_short.store(process.memory() > installed / 3, Ordering::Relaxed);
        std::thread::sleep(BETWEEN_LOOKS);
    }
}

/// What `ulimit -v` sets.
fn address_limit() -> u64 {
    #[cfg(target_os = "linux")]
    if let Some(bytes) = rustix::process::getrlimit(rustix::process::Resource::As).current {
        return bytes;
    }
    u64::MAX
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_run_starts_again_alone_only_once_memory_is_short() {
        for (short_at_step, expected) in [(None, (1, false)), (Some(2), (2, true))] {
            let (turns, starts) = (Turns::new(), Cell::new(0));
            let start = || {
                starts.update(|count| count + 1);
                0
            };
            let advance = |step: &mut u32| {
                *step += 1;
                turns.is_short.fetch_or(Some(*step) == short_at_step, Ordering::Relaxed);
                *step == 5
            };
            let (steps, is_alone) =
                turns.run(start, advance, |steps| (steps, turns.alone.try_read().is_err()));
            assert_eq!((steps, (starts.get(), is_alone)), (5, expected));
        }
    }
}
