//! A deterministic discrete-event simulator of retries. It has no I/O, clock, threads or entropy.
//!
//! ```
//! use retry_storm_engine::{BackoffPolicy, Outcome, SimulationConfig, simulate};
//!
//! let report = simulate(SimulationConfig {
//!     baseline_rps: 400.0,
//!     policy: BackoffPolicy::FullJitter,
//!     ..Default::default()
//! })?;
//! assert_eq!(report.outcome, Outcome::Recovered);
//! # Ok::<(), retry_storm_engine::Problems>(())
//! ```

#[macro_use]
mod macros;

mod ahead;
mod document;
mod extension;
mod floats;
mod front;
mod judge;
pub mod limits;
mod metrics;
mod overrides;
mod plan;
pub mod policy;
pub mod presets;
mod problem;
pub mod profiles;
pub mod random;
pub mod report;
mod roles;
mod run;
pub mod scenario;
mod sim;
mod stop;
mod suggestion;
pub mod time;
mod variants;

pub use document::{Document, drop_needless_decimals};
pub use front::{Arrival, Front};
pub use problem::{Problem, Problems, excerpt, shortened};
pub use report::{Outcome, Report};
pub use roles::FaultRole;
pub use run::{Input, Run, simulate};
pub use scenario::{BackoffPolicy, Scenario, SimulationConfig};
pub use sim::limiter::{RateLimiter, Refusal};
pub use stop::{PartialRun, RunLimit, Stop};
pub use suggestion::suggest_name;
pub use variants::DEFAULT_VARIANTS;

/// Raised whenever the same scenario and seed give a different report.
pub const MODEL_VERSION: u32 = 2;
/// The newest `version` of the scenario format that this build reads.
pub const SCENARIO_VERSION: u32 = 1;
