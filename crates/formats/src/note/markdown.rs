//! Builds Markdown in which users' text stays text.

use retry_storm_analysis::words::printable;

#[derive(Default)]
pub(super) struct Markdown(pub String);

fn escaped(text: &str) -> String {
    let mut safe = String::new();
    let text = printable(text);
    let mut letters = text.trim_start().chars().peekable();
    while let Some(letter) = letters.next() {
        let starts_block = safe.is_empty() && "-+=".contains(letter);
        // An underscore between alphanumerics cannot mark emphasis, so a key such as `queue_size` stays searchable.
        let is_intraword = letter == '_'
            && safe.ends_with(char::is_alphanumeric)
            && letters.peek().is_some_and(|next| next.is_alphanumeric());
        if starts_block || (!is_intraword && r"\`*_[]<>|#~&$!@".contains(letter)) {
            safe.push('\\');
        }
        safe.push(letter);
    }
    safe
}

impl Markdown {
    fn block(&mut self, lines: impl IntoIterator<Item = String>) {
        let lines: Vec<String> = lines.into_iter().collect();
        if !lines.is_empty() {
            self.0 += &format!("{}{}\n", if self.0.is_empty() { "" } else { "\n" }, lines.join("\n"));
        }
    }

    pub fn heading(&mut self, level: usize, text: &str) {
        self.block([format!("{} {}", "#".repeat(level), escaped(text))]);
    }

    pub fn paragraph(&mut self, text: &str) {
        self.block((!text.is_empty()).then(|| escaped(text)));
    }

    pub fn bullets(&mut self, items: impl IntoIterator<Item = impl AsRef<str>>) {
        self.block(items.into_iter().map(|item| format!("- {}", escaped(item.as_ref()))));
    }

    /// The first row is the header.
    pub fn table(&mut self, rows: &[Vec<String>]) {
        let line = |row: &Vec<String>| {
            format!("| {} |", row.iter().map(|cell| escaped(cell)).collect::<Vec<_>>().join(" | "))
        };
        if let [header, body @ ..] = rows {
            self.block(
                [line(header), format!("|{}", " --- |".repeat(header.len()))]
                    .into_iter()
                    .chain(body.iter().map(line)),
            );
        }
    }

    /// The fence is longer than any run of backticks inside it.
    pub fn code(&mut self, language: &str, text: &str) {
        let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        self.block([format!("{fence}{language}"), text.trim_end().into(), fence]);
    }

    /// `url` must have no space, control character or angle bracket.
    pub fn link(&mut self, text: &str, url: &str) {
        self.block([format!("[{}](<{url}>)", escaped(text))]);
    }
}
