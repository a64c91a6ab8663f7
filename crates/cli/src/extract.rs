//! `hoverprint extract`

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use hoverprint_extract::{ExtractError, Options, Trace};
use hoverprint_register::Against;
use hoverprint_template::{Finger, FingerPosition};
use image::RgbImage;
use serde::Serialize;

use crate::latent::{LatentArguments, LatentFiles};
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
    /// For one latent: an image of its size that is white on the region of interest
    #[arg(long, value_name = "IMAGE")]
    mask: Option<PathBuf>,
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
    kind: Option<String>,
    fingers: Vec<FingerLine>,
    refused: Option<&'static str>,
    message: Option<String>,
    #[serde(skip)]
    outcome: Outcome,
}

#[derive(Clone, Serialize)]
struct FingerLine {
    quality: u8,
    position: FingerPosition,
    minutiae: usize,
}

/// A template that was written.
struct Made {
    path: PathBuf,
    kind: String,
    fingers: Vec<FingerLine>,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Outcome> {
    require_distinct_stems(&arguments.images)?;
    let is_latent = arguments.read.is_latent();
    ensure!(
        arguments.mask.is_none() || is_latent && arguments.images.len() == 1,
        "--mask needs --kind latent, and one image"
    );
    ensure!(!is_latent || arguments.stages.is_none(), "a latent has no --stages");
    let reader = arguments.read.reader_with_latents()?;
    let extract = if is_latent { extract_latent } else { extract };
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

fn extract(reader: &Reader, image: &Path, arguments: &Arguments) -> anyhow::Result<Made> {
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
    let describe = |finger: &Finger| FingerLine {
        quality: finger.quality,
        position: finger.position,
        minutiae: finger.minutiae.len(),
    };
    let fingers = template.fingers.iter().map(describe).collect();
    Ok(Made { path, kind: output::name(template.kind), fingers })
}

fn extract_latent(reader: &Reader, image: &Path, arguments: &Arguments) -> anyhow::Result<Made> {
    let mark = LatentArguments { mask: arguments.mask.clone(), ..LatentArguments::default() };
    let ppi = arguments.read.options().ppi;
    let probe = LatentFiles(reader).probe(image, ppi, &mark, Against::ImagesAndTemplates)?;
    let (template, path) = (probe.template(), named_after(image, &arguments.output, ".hpt"));
    output::write(&path, template.encode())?;
    let finger =
        FingerLine { quality: template.quality(), position: FingerPosition::Unknown, minutiae: 0 };
    Ok(Made { path, kind: "latent".into(), fingers: vec![finger] })
}

impl Line {
    fn new(image: &Path, result: anyhow::Result<Made>) -> Self {
        let (made, error) = (result.as_ref().ok(), result.as_ref().err());
        Self {
            path: image.display().to_string(),
            template: made.map(|made| made.path.display().to_string()),
            kind: made.map(|made| made.kind.clone()),
            fingers: made.map_or(Vec::new(), |made| made.fingers.clone()),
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
