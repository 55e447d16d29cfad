//! A whole scenario in a URL's fragment: `v1-`, then JSON, compressed by zlib, in base64url.
//! zlib's checksum tells a damaged link from a whole one.

use base64::Engine;
use base64::alphabet::URL_SAFE;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use retry_storm_engine::{Document, MODEL_VERSION, Problems};
use serde_json::{Value, json};

/// A link cut in mid-letter must get as far as zlib, which can say that it was cut.
const BASE64: GeneralPurpose = GeneralPurpose::new(&URL_SAFE, NO_PAD.with_decode_allow_trailing_bits(true));
/// Raised only when the wrapping changes. The scenario inside has a version of its own.
const LINK_VERSION: u32 = 1;
/// Half of the longest address that Firefox opens.
pub const MOST_CHARACTERS: usize = 500_000;
/// The JSON inside, which holds a day of traffic at one point a second.
pub const MOST_BYTES: usize = 4_000_000;

/// What an author chose to show. An absent key leaves the choice to the figure.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct FigureSettings {
    /// Names of variants, in the order shown. Default: all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variants: Option<Vec<String>>,
    /// Such as `load` or `queue.db`. Default `load`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub charts: Option<Vec<String>>,
    /// Dotted paths that get a slider. Default: the scenario's `controls`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub controls: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub theme: Option<Theme>,
    /// Whether the table of figures is shown. Default true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Theme {
    /// Follows the page around it, or the reader's system.
    #[default]
    Auto,
    Light,
    Dark,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Link {
    /// Not yet validated, so that the lab can open it and show what is wrong.
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, unknown>"))]
    pub scenario: Document,
    pub figure: FigureSettings,
    /// Of the build that made the link.
    pub model_version: u32,
    /// What to tell the reader when that differs from this build's.
    pub notice: Option<String>,
}

/// The fragment, without its `#`.
pub fn encode(document: &Document, figure: Option<&FigureSettings>) -> Result<String, Problems> {
    let mut payload = json!({ "model": MODEL_VERSION, "scenario": document.pinned().0 });
    if let Some(figure) = figure.filter(|figure| **figure != FigureSettings::default()) {
        payload["figure"] = json!(figure);
    }
    let json = payload.to_string();
    let too_large = || refuse("cannot hold a scenario this large; share it as a file");
    if json.len() > MOST_BYTES {
        return Err(too_large());
    }
    let mut bytes = zlib(json.as_bytes());
    // A spare byte keeps `-` and `_` from coming last, where chat and Markdown leave them out of a link.
    if bytes.len().is_multiple_of(3) {
        bytes.push(0);
    }
    let fragment = format!("v{LINK_VERSION}-{}", BASE64.encode(bytes));
    if fragment.len() > MOST_CHARACTERS { Err(too_large()) } else { Ok(fragment) }
}

#[cfg(feature = "files")]
fn zlib(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec_zlib(bytes, 6)
}

/// The embed has no room for a compressor, so its links hold zlib's stored blocks (RFC 1950, 1951).
#[cfg(not(feature = "files"))]
fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut stream = vec![0x78, 0x9c];
    let mut blocks = bytes.chunks(u16::MAX.into());
    while let Some(block) = blocks.next() {
        let length = block.len() as u16;
        stream.push(u8::from(blocks.len() == 0));
        stream.extend_from_slice(&length.to_le_bytes());
        stream.extend_from_slice(&(!length).to_le_bytes());
        stream.extend_from_slice(block);
    }
    stream.extend_from_slice(&miniz_oxide::mz_adler32_oxide(1, bytes).to_be_bytes());
    stream
}

/// Whether this is a fragment or an address with one, whole or not, rather than a file's name.
pub fn is_link(text: &str) -> bool {
    versioned(text).is_some_and(|(_, body)| text.contains('#') || body.starts_with("eJ"))
}

/// The link version and payload. Everything from the fragment's first `&` on is the page's view state.
fn versioned(text: &str) -> Option<(u32, &str)> {
    let fragment = text.rsplit('#').next()?.split('&').next()?;
    let (version, body) = fragment.trim().strip_prefix('v')?.split_once('-')?;
    Some((version.parse().ok()?, body))
}

/// Takes a fragment or a whole address.
pub fn decode(text: &str) -> Result<Link, Problems> {
    let Some((version, body)) = versioned(text) else {
        return Err(refuse("holds no scenario; the part after # should start with v1-"));
    };
    if version > LINK_VERSION {
        return Err(refuse("was made by a newer version of the lab; reload or update the lab to open it"));
    }
    if body.len() > MOST_CHARACTERS {
        return Err(refuse(&format!("is longer than the limit of {MOST_CHARACTERS} characters")));
    }
    let damaged = || refuse("is damaged; copy it again from where it was made");
    let cut_short = || refuse("is cut short; copy the whole of it, as some apps shorten long links");
    let bytes = BASE64.decode(letters(body));
    let json = decompress_to_vec_zlib_with_limit(&bytes.map_err(|_| damaged())?, MOST_BYTES);
    let json = json.map_err(|error| match error.status {
        TINFLStatus::HasMoreOutput => {
            refuse(&format!("unpacks to more than the limit of {MOST_BYTES} bytes"))
        }
        TINFLStatus::FailedCannotMakeProgress | TINFLStatus::NeedsMoreInput => cut_short(),
        _ => damaged(),
    })?;
    let json = String::from_utf8(json).map_err(|_| damaged())?;
    let payload = Document::from_json(&json).map_err(|_| damaged())?;
    opened(payload.0).ok_or_else(damaged)
}

/// Without the line breaks that mail puts in a long link, or the punctuation of a sentence around it.
fn letters(body: &str) -> Vec<u8> {
    let body = body.replace("%20", "").replace("%0A", "").replace("%0D", "");
    let body =
        body.trim_end_matches(|letter: char| !letter.is_ascii_alphanumeric() && !"-_".contains(letter));
    let mut letters: Vec<u8> = body.bytes().filter(|letter| !letter.is_ascii_whitespace()).collect();
    // A cut can leave one letter of a group of four, which is less than a byte.
    letters.truncate(letters.len() - usize::from(letters.len() % 4 == 1));
    letters
}

fn opened(mut payload: Value) -> Option<Link> {
    let model_version = u32::try_from(payload.get("model")?.as_u64()?).ok()?;
    let figure = match payload.get_mut("figure") {
        Some(figure) => serde_json::from_value(figure.take()).ok()?,
        None => FigureSettings::default(),
    };
    let scenario = Document(payload.get_mut("scenario").filter(|scenario| scenario.is_object())?.take());
    let notice = (model_version != MODEL_VERSION).then(|| {
        format!(
            "This link was made with model version {model_version} and is run here with version \
             {MODEL_VERSION}, so the figures may differ from those its author saw."
        )
    });
    Some(Link { scenario, figure, model_version, notice })
}

fn refuse(what: &str) -> Problems {
    Problems::one("", format!("This link {what}."))
}
