//! The path that an output goes to, validated before any work so that no input or scenario is overwritten.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use file_id::{FileId, get_file_id};
use retry_storm_formats::scenario_file;

use crate::input::read_bytes;

/// Linux's limit on symbolic links in one path.
const MAX_SYMLINK_DEPTH: usize = 40;

#[derive(Clone)]
pub struct Destination {
    /// As the user wrote it.
    pub path: PathBuf,
    pub kind: Kind,
    /// `None` if the file does not exist yet, or is the null device, which any number of outputs may share.
    file_id: Option<FileId>,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    /// `-`, or any path to the file that standard output is open on.
    Stdout,
    /// A device or FIFO, which cannot be replaced by a rename.
    Stream,
    /// A regular file, existing or new, by its absolute path without symbolic links.
    File(PathBuf),
}

impl Destination {
    /// Fails if `path` cannot be written, holds a scenario, or is the same file as standard input or one of `inputs`.
    pub fn resolve(path: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let destination = Self::classify(path).with_context(|| format!("cannot write {}", path.display()))?;
        if path != "-" && path.is_file() {
            let input_ids = inputs.into_iter().map(get_file_id).chain([get_file_id("/dev/stdin")]);
            ensure!(
                input_ids.flatten().all(|input_id| Some(input_id) != destination.file_id),
                "cannot write {}: it is an input of this command; give the output another path",
                path.display()
            );
            ensure!(
                !scenario_file::contains_scenario(&read_bytes(path, scenario_file::LARGEST_BYTES)?),
                "cannot write {}: it holds a scenario; give the output another path",
                path.display()
            );
        }
        Ok(destination)
    }

    pub fn is_stdout(&self) -> bool {
        self.kind == Kind::Stdout
    }

    pub fn is_same_file(&self, other: &Self) -> bool {
        (self.kind == other.kind && self.kind != Kind::Stream)
            || (self.file_id.is_some() && self.file_id == other.file_id)
    }

    fn classify(path: &Path) -> Result<Self> {
        if path == "-" {
            return Ok(Self { path: path.into(), kind: Kind::Stdout, file_id: None });
        }
        let file_id = get_file_id(path).ok().filter(|id| get_file_id("/dev/null").ok() != Some(*id));
        let kind = match fs::metadata(path) {
            Ok(_) if file_id.is_some() && file_id == get_file_id("/dev/stdout").ok() => Kind::Stdout,
            Ok(metadata) if metadata.is_dir() => bail!("it is a directory"),
            Ok(metadata) if metadata.is_file() => {
                // A rename ignores the permissions of the file that it replaces.
                File::options().append(true).open(path)?;
                Kind::File(path.canonicalize()?)
            }
            Ok(_) => Kind::Stream,
            Err(error) if error.kind() == io::ErrorKind::NotFound => Kind::File(resolve_new_file(path)?),
            Err(error) => return Err(error.into()),
        };
        Ok(Self { path: path.into(), kind, file_id })
    }
}

/// `canonicalize` for a file that does not exist yet, which may be the target of a dangling symbolic link.
fn resolve_new_file(path: &Path) -> Result<PathBuf> {
    let follow_link = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let links = std::iter::successors(Some(std::path::absolute(path)?), follow_link);
    let target = links.take(MAX_SYMLINK_DEPTH + 1).last().unwrap_or_default();
    let is_directory = target.to_string_lossy().ends_with(std::path::is_separator);
    let (directory, name) =
        target.parent().zip(target.file_name()).filter(|_| !is_directory).context("it is not a file name")?;
    Ok(directory.canonicalize()?.join(name))
}
