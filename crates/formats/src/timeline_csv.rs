//! A run's timeline as CSV: one row a bucket, one column a series, and a last row for the drain.

use std::collections::{BTreeMap, BTreeSet};

use retry_storm_engine::Report;
use retry_storm_engine::report::GuardTimeline;

/// A header, and its cell in each bucket. Cells are made as they are written, since there can be millions.
type Column<'a> = (String, Cells<'a>);
type Cells<'a> = Box<dyn Fn(usize) -> String + 'a>;

/// Counts are per bucket. A header starts with a fixed word and never with a user's name, so a
/// spreadsheet cannot take it for a formula.
pub fn write(report: &Report) -> String {
    written(vec![(count_rows(report), columns(report))])
}

/// Several runs, one below another, with the name of each in the first column.
pub fn write_variants(variants: &[(&str, &Report)]) -> String {
    let blocks = variants.iter().map(|(name, report)| {
        let (name, mut columns) = (as_text(name), columns(report));
        columns.insert(0, ("variant".into(), Box::new(move |_| name.clone())));
        (count_rows(report), columns)
    });
    written(blocks.collect())
}

/// How many cells a run takes.
pub fn cells(report: &Report) -> usize {
    count_rows(report) * columns(report).len()
}

/// One for each bucket, and one for the drain if a counted request or attempt ended after the last bucket.
fn count_rows(report: &Report) -> usize {
    let timeline = &report.timeline;
    let has_late_requests = [
        (&timeline.requests, report.requests),
        (&timeline.attempts, report.attempts),
        (&timeline.succeeded, report.succeeded),
        (&timeline.abandoned, report.abandoned),
    ]
    .into_iter()
    .any(|(counts, total)| get_remainder(counts, total) > 0);
    let has_late_work = timeline.services.values().zip(report.services.values()).any(|(series, totals)| {
        get_remainder(&series.wasted, totals.wasted) + get_remainder(&series.dropped, totals.dropped) > 0
    });
    timeline.requests.len() + usize::from(has_late_requests || has_late_work)
}

fn get_remainder(counts: &[u64], total: u64) -> u64 {
    total.saturating_sub(counts.iter().sum())
}

/// An apostrophe stops a spreadsheet from running a cell as a formula.
fn as_text(name: &str) -> String {
    let name = retry_storm_analysis::words::printable(name);
    if name.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{name}") } else { name }
}

/// Each block is a number of rows and their columns. Its cells are empty under the headers of the others.
fn written(blocks: Vec<(usize, Vec<Column>)>) -> String {
    let mut seen = BTreeSet::new();
    let headers = blocks.iter().flat_map(|(_, columns)| columns).map(|(header, _)| header);
    let headers: Vec<&String> = headers.filter(|header| seen.insert(*header)).collect();
    let write = || -> Result<String, Box<dyn std::error::Error>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(&headers)?;
        for (rows, columns) in &blocks {
            let own: BTreeMap<_, _> = columns.iter().map(|(header, cells)| (header, cells)).collect();
            let placed: Vec<_> = headers.iter().map(|header| own.get(header)).collect();
            for row in 0..*rows {
                writer.write_record(
                    placed.iter().map(|cells| cells.map_or(String::new(), |cells| cells(row))),
                )?;
            }
        }
        Ok(String::from_utf8(writer.into_inner()?)?)
    };
    write().expect("equal rows of text are written to memory")
}

/// Empty in the drain's row.
fn counts(counts: &[u64]) -> Cells<'_> {
    Box::new(|bucket| counts.get(bucket).map_or(String::new(), u64::to_string))
}

/// The drain's row has the rest of `total`.
fn sum_to(counts: &[u64], total: u64) -> Cells<'_> {
    Box::new(move |bucket| {
        counts.get(bucket).copied().unwrap_or_else(|| get_remainder(counts, total)).to_string()
    })
}

fn readings<T: Copy + Into<Option<f64>>>(readings: &[T]) -> Cells<'_> {
    Box::new(|bucket| {
        readings.get(bucket).and_then(|reading| (*reading).into()).map_or(String::new(), decimal)
    })
}

fn decimal(reading: f64) -> String {
    ((reading * 1e6).round() / 1e6).to_string()
}

fn guard_columns(guards: &[GuardTimeline]) -> impl Iterator<Item = Column<'_>> {
    guards.iter().flat_map(|guard| {
        let series = [
            ("budget_percent", &guard.budget_percent),
            ("breaker_open_percent", &guard.breaker_open_percent),
        ];
        series
            .into_iter()
            .filter_map(|(key, values)| Some((format!("{}.{key}", guard.path), readings(values.as_ref()?))))
    })
}

fn columns(report: &Report) -> Vec<Column<'_>> {
    let timeline = &report.timeline;
    let edge_s = |bucket: usize| ((bucket as u64 * timeline.bucket_ms) as f64 / 1e3).min(timeline.end_s);
    let format_end = move |bucket: usize| match bucket < timeline.requests.len() {
        true => decimal(edge_s(bucket + 1)),
        false if report.finish_seconds > timeline.end_s => decimal(report.finish_seconds),
        false => String::new(),
    };
    let mut columns: Vec<Column> = vec![
        ("from_s".into(), Box::new(move |bucket| decimal(edge_s(bucket)))),
        ("to_s".into(), Box::new(format_end)),
        ("requests".into(), sum_to(&timeline.requests, report.requests)),
        ("attempts".into(), sum_to(&timeline.attempts, report.attempts)),
        ("succeeded".into(), sum_to(&timeline.succeeded, report.succeeded)),
        ("abandoned".into(), sum_to(&timeline.abandoned, report.abandoned)),
    ];
    for (name, service) in &timeline.services {
        let totals = &report.services[name];
        let series = [
            ("first_attempts", counts(&service.first_attempts)),
            ("retries", counts(&service.retries)),
            ("cache_hits", sum_to(&service.cache_hits, totals.cache_hits)),
            ("rejected", sum_to(&service.rejected, totals.rejected)),
            ("useful", sum_to(&service.useful, totals.completed - totals.wasted - totals.failed)),
            ("failed", sum_to(&service.failed, totals.failed)),
            ("wasted", sum_to(&service.wasted, totals.wasted)),
            ("dropped", sum_to(&service.dropped, totals.dropped)),
            ("queue", counts(&service.queue)),
            ("queue_wait_ms", readings(&service.queue_wait_ms)),
            ("busy", counts(&service.busy)),
            ("replicas", counts(&service.replicas)),
            ("capacity_rps", readings(&service.capacity_rps)),
        ];
        columns.extend(series.map(|(key, cells)| (format!("services.{name}.{key}"), cells)));
        columns.extend(guard_columns(&service.guards));
    }
    for (name, client) in &timeline.clients {
        let totals = &report.clients[name];
        let series = [
            ("requests", sum_to(&client.requests, totals.requests)),
            ("attempts", sum_to(&client.attempts, totals.attempts)),
            ("retries", counts(&client.retries)),
            ("succeeded", sum_to(&client.succeeded, totals.succeeded)),
            ("abandoned", sum_to(&client.abandoned, totals.abandoned)),
            ("under_way", counts(&client.under_way)),
            ("latency_mean_ms", readings(&client.latency_mean_ms)),
            ("latency_max_ms", readings(&client.latency_max_ms)),
        ];
        columns.extend(series.map(|(key, cells)| (format!("clients.{name}.{key}"), cells)));
        columns.extend(guard_columns(&client.guards));
    }
    columns
}
