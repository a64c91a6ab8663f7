//! `hoverprint extract`

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::bail;
use hoverprint_extract::{ExtractError, Options, Trace};
use hoverprint_template::{Finger, FingerPosition, Kind, Template};
use image::RgbImage;
use serde::Serialize;

use crate::output::{self, Outcome};
use crate::parallel::map_images;
use crate::reader::{ReadArguments, Reader};

#[derive(clap::Args)]
#[command(after_help = "Example: hoverprint extract photos/*.jpg card.an2 -o templates")]
pub struct Arguments {
    /// Photos, scanner prints (PNG, JPEG, TIFF, BMP, WebP, WSQ), or ISO and ANSI records
    #[arg(required = true, value_name = "IMAGE")]
    images: Vec<PathBuf>,
    /// Write DIR/<stem>.hpt for each image
    #[arg(short, long, value_name = "DIR", default_value = ".")]
    output: PathBuf,
    /// Write a picture of each stage, also for refused images
    #[arg(long, value_name = "DIR")]
    stages: Option<PathBuf>,
    /// Keep fingers that are too poor to match reliably
    #[arg(long)]
    no_quality_gate: bool,
    /// Print a line of JSON for each image
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadArguments,
}

#[derive(Serialize)]
struct Line {
    path: String,
    template: Option<String>,
    kind: Option<Kind>,
    fingers: Vec<FingerLine>,
    refused: Option<&'static str>,
    message: Option<String>,
    #[serde(skip)]
    outcome: Outcome,
}

#[derive(Serialize)]
struct FingerLine {
    quality: u8,
    position: FingerPosition,
    minutiae: usize,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Outcome> {
    require_distinct_stems(&arguments.images)?;
    let reader = arguments.read.reader()?;
    let lines = map_images(
        &arguments.images,
        &output::progress("Extracting", arguments.images.len()),
        |path| Line::new(path, extract(&reader, path, arguments)),
    );
    for line in &lines {
        if let Some(message) = &line.message {
            eprintln!("{}: {message}", line.path);
        }
        if arguments.json {
            output::print(serde_json::to_string(line)?)?;
        } else if let Some(template) = &line.template {
            let qualities: Vec<_> =
                line.fingers.iter().map(|finger| finger.quality.to_string()).collect();
            output::print(format!(
                "{} -> {template} (quality {})",
                line.path,
                qualities.join(", ")
            ))?;
        }
    }
    Ok(lines.iter().map(|line| line.outcome).max().unwrap_or(Outcome::Done))
}

/// Stems that differ only in case are one file on macOS and Windows.
fn require_distinct_stems(images: &[PathBuf]) -> anyhow::Result<()> {
    let mut seen = HashMap::new();
    for image in images {
        let first = *seen.entry(stem(image).to_ascii_lowercase()).or_insert(image);
        if first != image {
            let (first, second) = (first.display(), image.display());
            bail!(
                "{first} and {second} would get the same template name; extract them to different folders"
            );
        }
    }
    Ok(())
}

fn stem(image: &Path) -> &OsStr {
    image.file_stem().unwrap_or_default()
}

fn named_after(image: &Path, folder: &Path, ending: &str) -> PathBuf {
    folder.join([stem(image), OsStr::new(ending)].join(OsStr::new("")))
}

fn extract(
    reader: &Reader,
    image: &Path,
    arguments: &Arguments,
) -> anyhow::Result<(Template, PathBuf)> {
    let options = Options { quality_gate: !arguments.no_quality_gate, ..arguments.read.options() };
    let mut stages = StagePictures { wanted: arguments.stages.is_some(), pictures: Vec::new() };
    let template = reader.template(image, &options, &mut stages);
    if let Some(folder) = &arguments.stages {
        for (number, (name, picture)) in (1..).zip(stages.pictures) {
            let path = named_after(image, folder, &format!("-{number:02}-{name}.png"));
            output::write(&path, output::png(picture)?)?;
        }
    }
    let (template, path) = (template?, named_after(image, &arguments.output, ".hpt"));
    output::write(&path, template.encode()?)?;
    Ok((template, path))
}

impl Line {
    fn new(image: &Path, result: anyhow::Result<(Template, PathBuf)>) -> Self {
        let (made, error) = (result.as_ref().ok(), result.as_ref().err());
        let fingers = made.iter().flat_map(|(template, _)| &template.fingers);
        let describe = |finger: &Finger| FingerLine {
            quality: finger.quality,
            position: finger.position,
            minutiae: finger.minutiae.len(),
        };
        Self {
            path: image.display().to_string(),
            template: made.map(|(_, path)| path.display().to_string()),
            kind: made.map(|(template, _)| template.kind),
            fingers: fingers.map(describe).collect(),
            refused: error.map(|error| error.downcast_ref().map_or("bad-file", ExtractError::code)),
            message: error.map(|error| format!("{error:#}")),
            outcome: error.map_or(Outcome::Done, Outcome::of_error),
        }
    }
}

/// Collects the picture of each stage, if they are wanted.
struct StagePictures {
    wanted: bool,
    pictures: Vec<(String, RgbImage)>,
}

impl Trace for StagePictures {
    fn wants_pictures(&self) -> bool {
        self.wanted
    }

    fn picture(&mut self, name: &str, picture: RgbImage) {
        self.pictures.push((name.to_owned(), picture));
    }
}
