//! The stated limits. Each is far above real use and keeps a run inside a browser tab's memory.

pub const CLIENTS: usize = 100;
pub const SERVICES: usize = 100;
pub const FAULTS: usize = 1_000;
pub const VARIANTS: usize = 32;
/// Variants times the scenario's length as JSON, since a comparison holds a copy for each.
pub const COMPARED_BYTES: usize = 32_000_000;
/// Entries in `controls`, in `expect`, and in one variant's `set`.
pub const LISTED: usize = 1_000;
/// Retry layers in one `retry` list.
pub const LAYERS: usize = 8;
/// Entries in `calls`, over all services.
pub const CALLS: usize = 2_000;
/// Calls that one request makes through all tiers, before any retry.
pub const CALLS_PER_REQUEST: u64 = 10_000;
pub const TRAFFIC_POINTS: usize = 100_000;
/// Per layer that keeps a budget, breaker, pacing or concurrency limit, summed over the scenario.
pub const GUARDED_INSTANCES: u64 = 2_000_000;
/// Such layers, each of which has a timeline of its own.
pub const GUARDED_LAYERS: u64 = 1_000;
/// Over all services.
pub const CACHE_ENTRIES: u64 = 20_000_000;
/// About three years.
pub const SECONDS: f64 = 1e8;
pub const MILLISECONDS: f64 = SECONDS * 1e3;
pub const RPS: f64 = 1e8;
/// Users in a fleet, and batch items sent at once.
pub const USERS: u32 = 2_000_000;
/// The same over all clients.
pub const ALL_USERS: u64 = 8_000_000;
pub const REQUESTS: u64 = 500_000_000;
pub const ATTEMPTS: u64 = 2_000_000_000;
/// Retry loops running plus attempts held by services, at one moment.
pub const UNDER_WAY: usize = 8_000_000;
/// Once a run has made the first number of attempts, it may make only the second for each request.
pub const AMPLIFICATION: [(u64, u64); 2] = [(20_000_000, 1_000_000), (100_000_000, 10_000)];
/// Times that an autoscaler looks during `duration_s`, and during `drain_s`.
pub const AUTOSCALER_LOOKS: f64 = 1e6;
/// What is kept of any name.
pub const NAME_BYTES: usize = 256;
/// Problems listed for one document.
pub const PROBLEMS: usize = 100;
