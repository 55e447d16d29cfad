//! The rows of a CSV file, as series.

use std::collections::BTreeMap;

use csv::StringRecord;
use retry_storm_analysis::words::count;

use super::layout::{self, Layout, cell};
use super::number::{Amount, amount, is_blank};
use super::series::usual_step_s;
use super::time::{Moment, Times};
use super::{Export, MOST_CELLS, MOST_READINGS, MOST_SERIES, Series, check_separators, too_large};
use crate::import::finding::{Finding, Selector, Stop};
use crate::text::{excerpt, shortened};

/// Of a heading or a label, which many series may share. A heading can be a whole query.
const LONGEST_NAME: usize = 2_000;

#[derive(Default)]
struct Rows {
    times: Vec<Moment>,
    /// Each row's index into `label_names`.
    labels: Vec<u32>,
    label_names: BTreeMap<String, u32>,
    columns: BTreeMap<usize, Column>,
    readings: usize,
    skipped: u64,
}

#[derive(Default)]
struct Column {
    cells: Vec<(u32, Amount)>,
    /// The first cell that is no number, which matters only if this column is chosen.
    slip: Option<String>,
}

pub(super) fn read(text: &str, selector: &mut Selector) -> Result<Option<Export>, Stop> {
    let Some(layout) = Layout::find(text) else { return Ok(None) };
    check_separators(text, layout.delimiter, MOST_CELLS)?;
    let mut finding = Finding::new("a traffic export");
    let rows = Rows::read(text, &layout)?;
    finding.note(format!(
        "It has {}, whose times were read as {}.",
        count(rows.times.len() as u64, "row"),
        layout.form.words()
    ));
    if rows.skipped > 0 {
        finding.note(format!("{} with no time, such as a total, went unread.", count(rows.skipped, "row")));
    }
    if rows.columns.values().any(|column| column.cells.len() < rows.times.len()) {
        finding.note("Some cells have no value. A series runs from its first value to its last.");
    }
    let order = date_order(&rows.times, selector)?;
    let mark = decimal_mark(&rows, layout.delimiter, selector)?;
    // One row for each series and time, as some tools write it.
    let mut times: Vec<f64> = rows.times.iter().map(|moment| moment[order]).collect();
    times.sort_by(f64::total_cmp);
    let is_long = (2..=MOST_SERIES).contains(&rows.label_names.len())
        && times.windows(2).any(|pair| pair[0] == pair[1]);
    let row_step_s = usual_step_s(times.into_iter()).filter(|_| !is_long);
    let labels: BTreeMap<u32, &str> =
        rows.label_names.iter().map(|(name, index)| (*index, name.as_str())).collect();
    let mut series: BTreeMap<(usize, u32), Series> = BTreeMap::new();
    for (index, column) in rows.columns {
        let heading = layout.headings.get(index).filter(|heading| !heading.is_empty());
        let heading =
            heading.map_or(format!("column {}", index + 1), |heading| shortened(heading, LONGEST_NAME));
        for (row, amount) in column.cells {
            let label = if is_long { rows.labels[row as usize] } else { 0 };
            let one = series.entry((index, label)).or_insert_with(|| Series {
                name: if is_long {
                    format!("{} {heading}", shortened(labels[&label], LONGEST_NAME))
                } else {
                    heading.clone()
                },
                unit: None,
                points: Vec::new(),
                slip: column.slip.clone(),
            });
            if amount.unit.is_some_and(|unit| *one.unit.get_or_insert(unit) != unit) {
                one.slip.get_or_insert("its cells have different units".into());
            }
            one.points.push((rows.times[row as usize][order], amount.readings[mark]));
        }
        if series.len() > MOST_SERIES {
            return Err(too_large());
        }
    }
    Ok(Some(Export { finding, series: series.into_values().collect(), row_step_s }))
}

impl Rows {
    fn read(text: &str, layout: &Layout) -> Result<Self, Stop> {
        let (mut rows, mut times, mut row) = (Self::default(), Times::default(), StringRecord::new());
        let mut reader = layout::reader(text.as_bytes(), layout.delimiter);
        let mut to_skip = layout.first_row;
        while reader.read_record(&mut row).map_err(|error| Stop::refuse(error.to_string()))? {
            if to_skip > 0 {
                to_skip -= 1;
                continue;
            }
            // The reader's own count of lines is one short after a CRLF.
            let line = || {
                let start = row.position().map_or(0, |position| position.byte() as usize);
                let before = &text[..text.len() - text[start..].trim_start_matches(['\r', '\n']).len()];
                1 + before.matches('\n').count().max(before.matches('\r').count())
            };
            let joined = layout
                .clock_column
                .map(|clock| format!("{} {}", cell(&row, layout.time_column), cell(&row, clock)));
            let time = joined.as_deref().unwrap_or(cell(&row, layout.time_column));
            match times.read(layout.form, time) {
                Some(moment) => rows.add(moment, &row, layout, line)?,
                None if time.starts_with(char::is_numeric) && row.len() > 1 => {
                    let form = layout.form.words();
                    return Err(Stop::refuse(format!(
                        "line {}: \"{}\" is not like the other rows' {form}",
                        line(),
                        excerpt(time)
                    )));
                }
                None => {
                    rows.skipped += u64::from((0..row.len()).any(|column| !cell(&row, column).is_empty()))
                }
            }
        }
        Ok(rows)
    }

    fn add(
        &mut self,
        moment: Moment,
        row: &StringRecord,
        layout: &Layout,
        line: impl Fn() -> usize,
    ) -> Result<(), Stop> {
        if self.readings.max(self.times.len()) >= MOST_READINGS || row.len() > MOST_SERIES {
            return Err(too_large());
        }
        let is_time = |column: usize| column == layout.time_column || Some(column) == layout.clock_column;
        for index in (0..row.len())
            .filter(|index| !is_time(*index) && layout.label_columns.binary_search(index).is_err())
        {
            let text = cell(row, index);
            if is_blank(text) {
                continue;
            }
            if index >= layout.headings.len() && !layout.headings.is_empty() {
                let advice = "it has more cells than there are headings; put quotes around a number that holds a comma";
                return Err(Stop::refuse(format!("line {}: {advice}", line())));
            }
            let column = self.columns.entry(index).or_default();
            match amount(text).filter(|amount| !amount.readings.iter().any(|reading| *reading < 0.0)) {
                Some(amount) => column.cells.push((self.times.len() as u32, amount)),
                None => {
                    column.slip.get_or_insert_with(|| {
                        format!("line {}: \"{}\" is not a number of requests", line(), excerpt(text))
                    });
                }
            }
            self.readings += 1;
        }
        if !layout.label_columns.is_empty() && self.label_names.len() <= MOST_SERIES {
            let name =
                layout.label_columns.iter().map(|column| cell(row, *column)).collect::<Vec<_>>().join(" ");
            let next = self.label_names.len() as u32;
            self.labels.push(*self.label_names.entry(name).or_insert(next));
        }
        self.times.push(moment);
        Ok(())
    }
}

/// Which of two readings holds for every value: `None` if both do, and they differ.
fn settled(pairs: impl Iterator<Item = [f64; 2]> + Clone, what: &str) -> Result<Option<usize>, Stop> {
    match [0, 1].map(|reading| pairs.clone().all(|pair| pair[reading].is_finite())) {
        [true, true] => Ok(pairs.into_iter().all(|[one, other]| one == other).then_some(0)),
        [false, false] => Err(Stop::refuse(format!("its rows do not agree on {what}"))),
        [is_first, _] => Ok(Some(usize::from(!is_first))),
    }
}

fn date_order(times: &[Moment], selector: &mut Selector) -> Result<usize, Stop> {
    let choices = ["day-first", "month-first"].map(String::from);
    let since_first = times.iter().map(|moment| [0, 1].map(|order| moment[order] - times[0][order]));
    match settled(since_first, "whether the day or the month comes first")? {
        Some(order) => Ok(order),
        None => {
            selector.choose("Its dates, like 01/02/2026, can be read in two ways. Which is meant?", &choices)
        }
    }
}

fn decimal_mark(rows: &Rows, delimiter: u8, selector: &mut Selector) -> Result<usize, Stop> {
    let choices = ["decimal-point", "decimal-comma"].map(String::from);
    let readings = rows.columns.values().flat_map(|column| &column.cells).map(|(_, amount)| amount.readings);
    match settled(readings, "whether the decimal mark is a point or a comma")? {
        Some(mark) => Ok(mark),
        // Where the decimal mark is a comma, files are not delimited by one.
        None if delimiter == b',' => Ok(selector.preferred(&choices).unwrap_or(0)),
        None => selector
            .choose("Its numbers, like 1,234 or 1.234, can be read in two ways. Which is meant?", &choices),
    }
}
