//! Paragraphs and tables for a terminal.

use std::io;

use crate::terminal::{say, say_columns};

const COLUMNS: usize = 100;

/// Wraps at spaces. `lead` starts the first line, and the others are indented to match.
pub fn say_wrapped(lead: &str, text: &str) -> io::Result<()> {
    let indent = " ".repeat(lead.len());
    let options = textwrap::Options::new(COLUMNS).initial_indent(lead).subsequent_indent(&indent);
    say(textwrap::fill(text, options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation)))
}

pub fn say_paragraph(text: &str) -> io::Result<()> {
    say("")?;
    say_wrapped("", text)
}

pub fn say_bullets<'a>(items: impl IntoIterator<Item = &'a String>) -> io::Result<()> {
    items.into_iter().try_for_each(|item| say_wrapped("- ", item))
}

/// Columns, set apart from the paragraph above.
pub fn say_table(rows: &[Vec<String>]) -> io::Result<()> {
    say("")?;
    say_columns(rows)
}
