//! `hoverprint simulate`: a seeded set of synthetic photos and scanner prints, with its manifest.

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hoverprint_simulate::{Dice, Person};
use hoverprint_template::FingerPosition;
use image::codecs::jpeg::JpegEncoder;
use rayon::prelude::*;

const JPEG_QUALITY: u8 = 92;

#[derive(clap::Args)]
pub struct Arguments {
    /// Folder for the images and manifest.csv
    folder: PathBuf,
    /// How many different fingers
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    fingers: u64,
    /// Camera frames of each finger, 1920×1080
    #[arg(long, default_value_t = 2)]
    photos: u16,
    /// Scanner prints of each finger, at 500 ppi
    #[arg(long, default_value_t = 1)]
    prints: u16,
    /// The same seed gives the same images
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// From 0 for careful captures to 100 for blurred, dark and worn ones
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u8).range(..=100))]
    severity: u8,
    /// Also write each photo's true fingertip mask, as NAME.mask.png
    #[arg(long)]
    masks: bool,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let folder = &arguments.folder;
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let bar = indicatif::ProgressBar::new(arguments.fingers);
    let fingers = (1..=arguments.fingers)
        .into_par_iter()
        .map(|number| write_finger(&arguments, number).inspect(|_| bar.inc(1)));
    let rows = fingers.collect::<Result<Vec<_>>>()?;
    bar.finish_and_clear();

    let path = folder.join("manifest.csv");
    let mut manifest = csv::Writer::from_path(&path)?;
    manifest.write_record(["path", "identity", "role", "kind", "ppi"])?;
    rows.iter().flatten().try_for_each(|row| manifest.write_record(row))?;
    manifest.flush()?;
    println!("{}", path.display());
    Ok(())
}

/// Returns the manifest's rows.
fn write_finger(arguments: &Arguments, number: u64) -> Result<Vec<[String; 5]>> {
    let mut person = Person::new(Dice::branch(arguments.seed, number).seed());
    person.severity = f32::from(arguments.severity) / 100.0;
    let (identity, position) = (format!("finger-{number:03}"), FingerPosition::RightIndex);
    let role = |role| if arguments.photos == 0 || arguments.prints == 0 { "both" } else { role };
    let mut rows = Vec::new();
    for take in 1..=arguments.photos {
        let name = format!("{identity}-photo-{take}.jpg");
        let path = arguments.folder.join(&name);
        let (photo, mask) = person.photo_with_mask(position, take.into());
        JpegEncoder::new_with_quality(create(&path)?, JPEG_QUALITY).encode_image(&photo)?;
        if arguments.masks {
            mask.write_to(&mut create(&path.with_extension("mask.png"))?, image::ImageFormat::Png)?;
        }
        rows.push([&name, &identity, role("probe"), "photo", ""].map(str::to_owned));
    }
    for take in 1..=arguments.prints {
        let name = format!("{identity}-contact-{take}.png");
        let print = person.scan(position, take.into());
        print.write_to(&mut create(&arguments.folder.join(&name))?, image::ImageFormat::Png)?;
        rows.push([&name, &identity, role("gallery"), "contact", "500"].map(str::to_owned));
    }
    Ok(rows)
}

fn create(path: &Path) -> Result<BufWriter<File>> {
    Ok(BufWriter::new(
        File::create(path).with_context(|| format!("cannot write {}", path.display()))?,
    ))
}
