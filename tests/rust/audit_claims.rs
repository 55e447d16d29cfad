//! The long audit of claims: `audit-claims FIRST_INDEX SCENARIO_COUNT`.

use std::process::ExitCode;

use retry_storm_tests::claim_audit::audit_claims;

fn main() -> ExitCode {
    let arguments: Result<Vec<u32>, _> = std::env::args().skip(1).map(|argument| argument.parse()).collect();
    let Ok(&[first_index, scenario_count]) = arguments.as_deref() else {
        eprintln!("usage: audit-claims FIRST_INDEX SCENARIO_COUNT");
        return ExitCode::from(2);
    };
    let result = audit_claims(first_index..first_index + scenario_count);
    println!("{result}");
    if result.has_passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
