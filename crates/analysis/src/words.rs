//! Numbers and lists as a person would write them, rounded so that they stay true.

/// About three significant digits, with thousands separated: `0.25`, `12.5`, `1,250`.
pub fn number(value: f64) -> String {
    let decimals = [99.95, 9.995, 0.1, 0.01, 0.001].iter().position(|least| value.abs() >= *least);
    let text = format!("{:.*}", decimals.unwrap_or(6), value.abs());
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let mut written = String::from(if value < 0.0 { "-" } else { "" });
    for (index, digit) in whole.chars().enumerate() {
        if index > 0 && (whole.len() - index) % 3 == 0 {
            written.push(',');
        }
        written.push(digit);
    }
    match fraction.trim_end_matches('0') {
        "" => written,
        fraction => format!("{written}.{fraction}"),
    }
}

/// One decimal, and more where that would pass for all or nothing.
pub fn percent(value: f64) -> String {
    let from_edge = value.min(100.0 - value).abs();
    if from_edge > 0.0 && from_edge < 0.005 {
        return if value < 50.0 { "under 0.01%" } else { "over 99.99%" }.into();
    }
    let text = format!("{value:.*}", if from_edge < 0.05 { 2 } else { 1 });
    format!("{}%", text.trim_end_matches('0').trim_end_matches('.'))
}

pub fn seconds(value: f64) -> String {
    match value {
        0.0 => "0 s".into(),
        ..0.1 => format!("{} ms", number(value * 1e3)),
        ..180.0 => format!("{} s", number(value)),
        ..7200.0 => format!("{} min", number((value / 6.0).round() / 10.0)),
        _ => format!("{} h", number((value / 360.0).round() / 10.0)),
    }
}

pub fn milliseconds(value: f64) -> String {
    if value < 999.5 { format!("{} ms", number(value)) } else { seconds(value / 1e3) }
}

pub fn rate(per_second: f64) -> String {
    format!("{}/s", number(per_second))
}

pub fn times(factor: f64) -> String {
    format!("{}x", number((factor * 100.0).round() / 100.0))
}

pub fn dollars(amount: f64) -> String {
    if (0.1..100.0).contains(&amount) { format!("${amount:.2}") } else { format!("${}", number(amount)) }
}

/// `1 seed`, `5 seeds`.
pub fn count(how_many: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(how_many as f64), if how_many == 1 { "" } else { "s" })
}

/// `a, b and c`.
pub fn list(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} and {last}", most.join(", ")),
    }
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

/// Users' text without control characters, which could break a line or drive a terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}

pub fn quoted(name: &str) -> String {
    format!("\"{}\"", printable(name))
}

/// The nearest number with that many significant digits.
pub(crate) fn rounded(value: f64, digits: i32) -> f64 {
    if value == 0.0 || !value.is_finite() {
        return value;
    }
    let shift = f64::from(digits - 1) - libm::log10(value.abs()).floor();
    let scale = libm::pow(10.0, shift.abs());
    if shift >= 0.0 { (value * scale).round() / scale } else { (value / scale).round() * scale }
}

/// The smallest of 1, 2, 5, 10, 20 and so on that is at least `value`.
pub(crate) fn round_up(value: f64) -> f64 {
    round_up_to(&[1.0, 2.0, 5.0], value)
}

/// The smallest of `steps` times a power of ten that is at least `value`.
pub(crate) fn round_up_to(steps: &[f64], value: f64) -> f64 {
    let decade = libm::pow(10.0, libm::log10(value.max(1e-9)).floor());
    let step = steps.iter().find(|step| *step * decade >= value * (1.0 - 1e-9));
    rounded(step.unwrap_or(&10.0) * decade, 3)
}
