//! Writes a command's outputs so that a failure leaves every existing file unchanged.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::TempPath;

use crate::destination::{Destination, Kind};
use crate::terminal::say;

/// Writes each regular file's text to a temporary file beside it, and renames them once all are complete.
pub fn write_outputs(outputs: &[(&Destination, &str)]) -> Result<()> {
    // By default SIGXFSZ (`ulimit -f`) kills the process and leaves the temporary file. Handled, it is a write error.
    #[cfg(unix)]
    signal_hook::flag::register(
        signal_hook::consts::SIGXFSZ,
        std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false)),
    )?;

    let describe = |destination: &Destination| format!("cannot write {}", destination.path.display());
    let mut renames = Vec::new();
    for (destination, text) in outputs {
        if let Kind::File(path) = &destination.kind {
            let temporary = write_temporary_file(path, text).with_context(|| describe(destination))?;
            renames.push((temporary, path, destination));
        }
    }
    // A reader that closes its pipe early is not a failure, so the files are still renamed.
    for (destination, text) in outputs {
        match destination.kind {
            Kind::Stdout => say(text.trim_end()),
            Kind::Stream => fs::write(&destination.path, text),
            Kind::File(_) => Ok(()),
        }
        .or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
        .with_context(|| describe(destination))?;
    }
    renames.into_iter().try_for_each(|(temporary, path, destination)| {
        temporary.persist(path).with_context(|| describe(destination))
    })
}

/// The file has the permissions of `path`, or the default ones if `path` is new.
fn write_temporary_file(path: &Path, text: &str) -> io::Result<TempPath> {
    let directory = path.parent().unwrap_or(path);
    let mut file = tempfile::Builder::new().make_in(directory, |name| File::create_new(name))?;
    if let Ok(metadata) = path.metadata() {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.as_file_mut().write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}
