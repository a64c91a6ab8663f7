//! `hoverprint simulate`: a seeded set of synthetic photos, prints and latents, with its manifest.

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hoverprint_extract::parameters::DEFAULT_PPI;
use hoverprint_raster::Plane;
use hoverprint_simulate::{Dice, Latent, Person};
use hoverprint_template::{FingerPosition, NOMINAL_CANVAS_PPI};
use image::GrayImage;
use image::codecs::jpeg::JpegEncoder;
use rayon::prelude::*;

use crate::output;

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
    /// Latents of each finger, at 500 ppi. They are listed, with the prints, in latents.csv
    #[arg(long, default_value_t = 0)]
    latents: u16,
    /// The same seed gives the same images
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// From 0 for careful captures to 100 for blurred, dark and worn ones
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u8).range(..=100))]
    severity: u8,
    /// From 0 for the lightest skin to 100 for the darkest [default: each finger's own, at random]
    #[arg(long, value_parser = clap::value_parser!(u8).range(..=100))]
    skin_tone: Option<u8>,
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

    let rows = || rows.iter().flatten();
    write_manifest(
        &folder.join("manifest.csv"),
        rows().filter(|[.., kind, _]| kind != "latent").cloned(),
    )?;
    if arguments.latents > 0 {
        let searched = rows().filter(|[.., kind, _]| kind != "photo").cloned();
        let searched = searched.map(|[path, identity, _, kind, ppi]| {
            let role = if kind == "latent" { "probe" } else { "gallery" };
            [path, identity, role.to_owned(), kind, ppi]
        });
        write_manifest(&folder.join("latents.csv"), searched)?;
    }
    Ok(())
}

fn write_manifest(path: &Path, mut rows: impl Iterator<Item = [String; 5]>) -> Result<()> {
    let mut manifest = csv::Writer::from_path(path)?;
    manifest.write_record(["path", "identity", "role", "kind", "ppi"])?;
    rows.try_for_each(|row| manifest.write_record(row))?;
    manifest.flush()?;
    Ok(output::print(path.display())?)
}

/// Returns the manifest's rows.
fn write_finger(arguments: &Arguments, number: u64) -> Result<Vec<[String; 5]>> {
    let mut person = Person::new(Dice::branch(arguments.seed, number).seed());
    person.severity = f32::from(arguments.severity) / 100.0;
    person.skin_tone = arguments.skin_tone.map_or(person.skin_tone, |tone| f32::from(tone) / 100.0);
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
    for take in 1..=arguments.latents {
        let name = format!("{identity}-latent-{take}.png");
        let mark = latent(&person, position, take.into());
        mark.write_to(&mut create(&arguments.folder.join(&name))?, image::ImageFormat::Png)?;
        rows.push([&name, &identity, "probe", "latent", "500"].map(str::to_owned));
    }
    Ok(rows)
}

/// From an impression of its own, turned by a number of quarters.
fn latent(person: &Person, position: FingerPosition, take: u64) -> GrayImage {
    let dice = &mut Dice::branch(person.master(position).anatomy_seed, !take);
    let print = Plane::from_gray(&person.scan(position, dice.seed()));
    let (centre, zoom) = (print.centre() + dice.normal_2d(30.0), DEFAULT_PPI / NOMINAL_CANVAS_PPI);
    let mark = Latent::new(centre, zoom, person.severity, dice).render(&print, dice).to_gray();
    (0..dice.below(4)).fold(mark, |mark, _| image::imageops::rotate90(&mark))
}

fn create(path: &Path) -> Result<BufWriter<File>> {
    Ok(BufWriter::new(
        File::create(path).with_context(|| format!("cannot write {}", path.display()))?,
    ))
}
