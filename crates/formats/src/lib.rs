//! Reads and writes everything but the engine's own JSON. It takes bytes and gives text, with no I/O.
//!
//! The embed is built without `files`, and has only links and figures.

pub mod figure;
pub mod link;

#[cfg(feature = "files")]
pub mod export;
#[cfg(feature = "files")]
pub mod headers;
#[cfg(feature = "files")]
pub mod import;
#[cfg(feature = "files")]
pub mod log;
#[cfg(feature = "files")]
pub mod note;
#[cfg(feature = "files")]
pub mod scenario_file;
#[cfg(feature = "files")]
mod study;
#[cfg(feature = "files")]
pub mod svg;
#[cfg(feature = "files")]
mod text;
#[cfg(feature = "files")]
pub mod text_chart;
#[cfg(feature = "files")]
pub mod text_map;
#[cfg(feature = "files")]
pub mod timeline_csv;
#[cfg(feature = "files")]
mod tree;
#[cfg(feature = "files")]
pub mod usage;

#[cfg(feature = "files")]
pub use study::start_study;
