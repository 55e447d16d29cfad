//! Printing. `println!` panics on a closed pipe, and a scenario's text could carry escape codes.

use std::fmt::Display;
use std::io::{self, Write};

use retry_storm_analysis::words::printable;
use serde::Serialize;
use tabwriter::TabWriter;

/// Control characters other than line ends and tabs become spaces, so that users' text stays text.
fn harmless(text: impl Display) -> String {
    text.to_string().replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), " ")
}

/// Prints a line on stdout.
pub fn say(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{}", harmless(text))
}

/// Prints a line on stderr. There is nowhere to report a failure to.
pub fn note(text: impl Display) {
    _ = writeln!(io::stderr().lock(), "{}", harmless(text));
}

/// Prints rows with their columns lined up.
pub fn say_columns(rows: &[impl AsRef<[String]>]) -> io::Result<()> {
    let mut table = TabWriter::new(Vec::new()).minwidth(0);
    for row in rows {
        let cells: Vec<String> = row.as_ref().iter().map(|cell| printable(cell)).collect();
        writeln!(table, "{}", cells.join("\t"))?;
    }
    let table = table.into_inner().map_err(io::Error::other)?;
    String::from_utf8_lossy(&table).lines().try_for_each(|line| say(line.trim_end()))
}

/// Prints JSON on one line, for programs.
pub fn say_json(value: &impl Serialize) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{}", serde_json::to_string(value)?)
}

/// Prints indented JSON, for people to edit.
pub fn say_pretty_json(value: &impl Serialize) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{}", serde_json::to_string_pretty(value)?)
}

/// The reader has gone, as `head` does, which is no error.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
