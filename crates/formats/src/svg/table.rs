//! A figure's table. Headers and names wrap, so that nothing is cut short.

use plotters::style::text_anchor::HPos;
use retry_storm_analysis::chart::Table;

use super::pen::{Drawn, Pen, Type};
use super::{GAP, INNER, MARGIN, toned};

const ROW_HEIGHT: f64 = 26.0;
/// With less width than this beside the figures, a name gets a line of its own above them.
const MIN_NAME_WIDTH: f64 = 110.0;

pub(super) struct TableLayout<'a> {
    table: &'a Table,
    column_widths: Vec<f64>,
    /// The width that the columns leave for names.
    spare_width: f64,
    /// The width of the widest name on one line.
    name_width: f64,
}

/// With no-break spaces after an opening parenthesis, so that `Peak (1 s)` wraps only before it.
fn join_parentheses(label: &str) -> String {
    let (head, tail) = label.split_at(label.find('(').unwrap_or(label.len()));
    format!("{head}{}", tail.replace(' ', "\u{a0}"))
}

impl<'a> TableLayout<'a> {
    pub fn new(table: &'a Table) -> Self {
        let name_width = table.rows.iter().map(|row| Type::STRONG.width(&row.name)).fold(60.0, f64::max);
        let measure_columns = |wraps_headers: bool| -> Vec<f64> {
            let measure = |index: usize| {
                let header = join_parentheses(&table.columns[index].label);
                let header = header.split(|letter| wraps_headers && letter == ' ');
                let texts = table.rows.iter().map(|row| row.cells[index].text.as_str()).chain(header);
                texts.map(|text| Type::BODY.width(text)).fold(0.0, f64::max) + GAP
            };
            (0..table.columns.len()).map(measure).collect()
        };
        let column_widths = measure_columns(measure_columns(false).iter().sum::<f64>() + name_width > INNER);
        Self { table, spare_width: INNER - column_widths.iter().sum::<f64>(), column_widths, name_width }
    }

    fn has_names_above(&self) -> bool {
        self.spare_width < self.name_width.min(MIN_NAME_WIDTH)
    }

    fn get_max_name_width(&self) -> f64 {
        if self.has_names_above() { INNER } else { self.spare_width }
    }

    fn get_max_header_width(&self, index: usize) -> f64 {
        self.column_widths[index] - GAP / 2.0
    }

    fn measure_header_height(&self) -> f64 {
        let columns = self.table.columns.iter().enumerate();
        let extra = columns.map(|(index, column)| {
            Type::BODY
                .measure_extra_height(&join_parentheses(&column.label), self.get_max_header_width(index))
        });
        ROW_HEIGHT + extra.fold(0.0, f64::max)
    }

    fn measure_row_height(&self, name: &str) -> f64 {
        let figures_height = if self.has_names_above() { Type::BODY.get_line_height() } else { 0.0 };
        ROW_HEIGHT + Type::STRONG.measure_extra_height(name, self.get_max_name_width()) + figures_height
    }

    pub fn measure_height(&self) -> f64 {
        self.measure_header_height()
            + self.table.rows.iter().map(|row| self.measure_row_height(&row.name)).sum::<f64>()
    }

    /// The x of each column's right edge. The last is at the right margin.
    fn list_right_edges(&self) -> Vec<f64> {
        let used_width = if self.has_names_above() { 0.0 } else { self.name_width.min(self.spare_width) };
        let padding = (self.spare_width - used_width) / self.column_widths.len() as f64;
        let mut x = MARGIN + used_width;
        let advance = |width: &f64| {
            x += width + padding;
            x
        };
        self.column_widths.iter().map(advance).collect()
    }

    pub fn draw(&self, pen: &Pen, top: f64) -> Drawn {
        let (edges, header_y) = (self.list_right_edges(), top + ROW_HEIGHT / 2.0);
        if !self.has_names_above() {
            pen.text("Variant", (MARGIN, header_y), Type::BODY, HPos::Left)?;
        }
        for (index, column) in self.table.columns.iter().enumerate() {
            pen.draw_wrapped(
                &join_parentheses(&column.label),
                self.get_max_header_width(index),
                (edges[index], header_y),
                Type::BODY,
                HPos::Right,
            )?;
        }
        let mut y = top + self.measure_header_height();
        pen.fill((MARGIN, y), (INNER, 1.0), "rule")?;
        for row in &self.table.rows {
            let name_y = y + ROW_HEIGHT / 2.0;
            pen.draw_wrapped(
                &row.name,
                self.get_max_name_width(),
                (MARGIN, name_y),
                Type::STRONG,
                HPos::Left,
            )?;
            y += self.measure_row_height(&row.name);
            let figures_y = if self.has_names_above() { y - ROW_HEIGHT / 2.0 } else { name_y };
            for (cell, x) in row.cells.iter().zip(&edges) {
                pen.text(&cell.text, (*x, figures_y), toned(Type::BODY, cell), HPos::Right)?;
            }
            pen.fill((MARGIN, y), (INNER, 1.0), "grid")?;
        }
        Ok(())
    }
}
