//! What every command shows: results on stdout, progress on stderr, and an exit status.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use anyhow::Context;
use hoverprint_extract::ExtractError;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// The exit status. Of several, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Done = 0,
    /// No match, or a refusal on quality.
    Declined = 1,
    BadInput = 2,
}

impl Outcome {
    pub fn of_error(error: &anyhow::Error) -> Self {
        match error.downcast_ref::<ExtractError>() {
            Some(error) if error.is_refusal() => Self::Declined,
            _ => Self::BadInput,
        }
    }
}

/// Of two errors, bad input outranks a refusal.
pub fn both<A, B>(first: anyhow::Result<A>, second: anyhow::Result<B>) -> anyhow::Result<(A, B)> {
    match (first, second) {
        (Err(a), Err(b)) => Err(std::cmp::max_by_key(b, a, Outcome::of_error)),
        (first, second) => Ok((first?, second?)),
    }
}

/// Unlike `println!`, this does not panic when a reader such as `head` has had enough.
pub fn print(line: impl Display) -> io::Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Writes a file, and the folders above it.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> anyhow::Result<()> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    let written = folder.and_then(|()| std::fs::write(path, contents));
    written.with_context(|| format!("cannot write {}", path.display()))
}

pub fn png(image: impl Into<image::DynamicImage>) -> anyhow::Result<Vec<u8>> {
    let mut bytes = io::Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, image::ImageFormat::Png)?;
    Ok(bytes.into_inner())
}

/// Drawn only where stderr is a terminal.
pub fn progress(work: &'static str, count: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len}, {eta} left");
    ProgressBar::new(count as u64)
        .with_style(style.expect("the template is valid"))
        .with_message(work)
        .with_finish(ProgressFinish::AndClear)
}

/// A unit variant, spelled as in JSON.
pub fn name(value: impl serde::Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}
