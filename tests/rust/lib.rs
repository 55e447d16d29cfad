//! What the tests that cross crates share.

pub mod claim_audit;
mod dice;
mod random_scenario;
mod realistic_scenario;

pub use random_scenario::random_scenario;
pub use realistic_scenario::generate_realistic_scenario;
