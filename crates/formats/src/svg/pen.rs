//! Text and rules on plotters' canvas, in CSS pixels and the palette's names.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use retry_storm_analysis::chart::PALETTE_JSON;
use serde_json::Value;
use unicode_linebreak::linebreaks;
use unicode_width::UnicodeWidthChar;

use crate::link::Theme;

/// plotters draws on whole units, so it is given four to the pixel.
pub(super) const UNITS: f64 = 4.0;
const FONTS: &str = "Inter, system-ui, Segoe UI, Roboto, Helvetica, Arial, sans-serif";

pub(super) type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

#[derive(Clone, Copy)]
pub(super) struct Type<'a> {
    pub size: f64,
    pub is_bold: bool,
    pub ink: &'a str,
}

impl<'a> Type<'a> {
    pub const SMALL: Self = Self { size: 11.0, is_bold: false, ink: "muted" };
    pub const BODY: Self = Self { size: 12.5, is_bold: false, ink: "muted" };
    pub const STRONG: Self = Self { size: 12.5, is_bold: true, ink: "ink" };

    pub fn inked(self, ink: &'a str) -> Self {
        Self { ink, ..self }
    }

    /// The reader's font is unknown, so this errs on the wide side.
    pub fn width(self, text: &str) -> f64 {
        let em = |letter: char| match letter {
            ' ' | '\u{a0}' | 'i' | 'j' | 'l' | '.' | ',' | ':' | ';' | '\'' | 'I' => 0.28,
            'f' | 'r' | 't' | '(' | ')' | '/' => 0.39,
            'm' | 'w' | 'M' | 'W' | '%' | '@' => 0.92,
            'A'..='Z' => 0.7,
            _ if letter.width() == Some(0) => 0.0,
            _ if letter.width_cjk() > Some(1) && letter >= '\u{1100}' => 1.05,
            _ => 0.6,
        };
        text.chars().map(em).sum::<f64>() * self.size * if self.is_bold { 1.05 } else { 1.0 }
    }

    pub fn get_line_height(self) -> f64 {
        (self.size * 1.3).round()
    }

    /// Lines no wider than `max_width`, broken by Unicode's rules (UAX #14), or inside a word that is wider.
    pub fn wrapped(self, text: &str, max_width: f64) -> Vec<String> {
        let text = xml_text(text).split_ascii_whitespace().collect::<Vec<_>>().join(" ");
        let (mut lines, mut start) = (Vec::<String>::new(), 0);
        for (end, _) in linebreaks(&text) {
            let word = &text[std::mem::replace(&mut start, end)..end];
            let is_too_wide = self.width(word.trim_end()) > max_width;
            for piece in word.split_inclusive(|_| is_too_wide) {
                let fits = |line: &&mut String| self.width(format!("{line}{piece}").trim_end()) <= max_width;
                match lines.last_mut().filter(fits) {
                    Some(line) => line.push_str(piece),
                    None => lines.push(piece.into()),
                }
            }
        }
        lines.iter().map(|line| line.trim_end().into()).collect()
    }

    /// The height that wrapping adds to one line of `text`.
    pub fn measure_extra_height(self, text: &str, max_width: f64) -> f64 {
        self.wrapped(text, max_width).len().saturating_sub(1) as f64 * self.get_line_height()
    }
}

pub(super) struct Pen<'a> {
    pub canvas: DrawingArea<SVGBackend<'a>, Shift>,
    palette: Value,
    scheme: &'static str,
}

pub(super) fn units(pixels: f64) -> i32 {
    (pixels * UNITS).round() as i32
}

/// Without the characters that XML forbids even when escaped.
pub(super) fn xml_text(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), " ")
}

impl<'a> Pen<'a> {
    pub fn new(out: &'a mut String, width: f64, height: f64, theme: Theme) -> Self {
        Self {
            canvas: SVGBackend::with_string(out, (units(width) as u32, units(height) as u32))
                .into_drawing_area(),
            palette: serde_json::from_str(PALETTE_JSON).expect("tests read the palette"),
            scheme: if theme == Theme::Dark { "dark" } else { "light" },
        }
    }

    pub fn colour(&self, name: &str) -> RGBColor {
        let hex = self.palette[name][self.scheme].as_str().and_then(|hex| hex.strip_prefix('#'));
        let [_, red, green, blue] =
            u32::from_str_radix(hex.unwrap_or("0"), 16).unwrap_or_default().to_be_bytes();
        RGBColor(red, green, blue)
    }

    pub fn stroke(&self, name: &str, pixels: f64) -> ShapeStyle {
        self.colour(name).stroke_width(units(pixels) as u32)
    }

    pub fn style(&self, kind: Type, align: HPos) -> TextStyle<'static> {
        let weight = if kind.is_bold { FontStyle::Bold } else { FontStyle::Normal };
        // plotters divides a size by 1.24.
        let font = FontDesc::new(FontFamily::Name(FONTS), kind.size * UNITS * 1.24, weight);
        font.color(&self.colour(kind.ink)).pos(Pos::new(align, VPos::Center))
    }

    /// `y` is the middle of the line.
    pub fn text(&self, text: &str, (x, y): (f64, f64), kind: Type, align: HPos) -> Drawn {
        self.canvas.draw_text(&xml_text(text), &self.style(kind, align), (units(x), units(y)))
    }

    /// Wraps `text` at `max_width`. `y` is the middle of the first line.
    pub fn draw_wrapped(
        &self,
        text: &str,
        max_width: f64,
        (x, y): (f64, f64),
        kind: Type,
        align: HPos,
    ) -> Drawn {
        kind.wrapped(text, max_width).iter().enumerate().try_for_each(|(index, line)| {
            self.text(line, (x, y + index as f64 * kind.get_line_height()), kind, align)
        })
    }

    pub fn fill(&self, (x, y): (f64, f64), (width, height): (f64, f64), ink: &str) -> Drawn {
        let corners = [(units(x), units(y)), (units(x + width), units(y + height))];
        self.canvas.draw(&Rectangle::new(corners, self.colour(ink).filled()))
    }
}
