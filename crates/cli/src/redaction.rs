//! Keeps credentials out of clap's errors, which quote the argument that they reject.
//!
//! An unquoted `-H x-api-key: SECRET` is two arguments, and a URL may hold a key in its path or query.

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue, ErrorKind};

const REQUEST_OPTIONS: [&str; 4] = ["-H", "--header", "-d", "--data"];
const PLACEHOLDER: &str = "<redacted>";
const QUOTING_TIP: &str = "quote a value that contains spaces, as in -H 'Name: value'";

/// Replaces the rejected argument if it is a URL, or if `arguments` include a header or a request body.
pub fn redact_error(mut error: clap::Error, arguments: &[OsString]) -> clap::Error {
    let has_request_option = arguments
        .iter()
        .any(|argument| REQUEST_OPTIONS.iter().any(|option| argument.to_string_lossy().starts_with(option)));
    let context_kind = match error.kind() {
        ErrorKind::UnknownArgument => ContextKind::InvalidArg,
        ErrorKind::InvalidSubcommand | ErrorKind::ArgumentConflict => ContextKind::InvalidSubcommand,
        _ => ContextKind::InvalidValue,
    };
    let Some(ContextValue::String(rejected)) = error.get(context_kind) else { return error };
    // An empty value selects clap's message for a missing one.
    let is_public = rejected.is_empty() || REQUEST_OPTIONS.contains(&rejected.as_str());
    if !is_public && (has_request_option || rejected.contains("://")) {
        error.insert(context_kind, ContextValue::String(PLACEHOLDER.into()));
        // clap's own tips repeat the argument.
        let tips = has_request_option.then(|| QUOTING_TIP.into());
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(tips.into_iter().collect()));
    }
    error
}
