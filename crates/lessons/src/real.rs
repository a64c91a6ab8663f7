//! Reads the real training data.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use glam::Vec2;
use hoverprint_extract::Picture;
use hoverprint_files::table;
use hoverprint_raster::Plane;
use hoverprint_simulate::photo::channels;
use hoverprint_template::Kind;

/// One finger in five is kept out of training, to calibrate on.
const HELD_OUT_EVERY: usize = 5;

/// A real photo or scanner print of a known finger.
pub struct Capture {
    pub path: PathBuf,
    pub kind: Kind,
    /// The same for the same identity, in whichever manifest.
    pub finger: usize,
    pub manifest: usize,
}

impl Capture {
    pub fn is_held_out(&self) -> bool {
        self.finger.is_multiple_of(HELD_OUT_EVERY)
    }

    /// One identity in two manifests may or may not be one finger: neither mate nor impostor.
    pub fn is_mate_of(&self, other: &Self) -> bool {
        (self.finger, self.manifest) == (other.finger, other.manifest)
    }

    pub fn open(&self) -> Result<Picture> {
        let read = || anyhow::Ok(Picture::decode(&fs::read(&self.path)?)?);
        read().with_context(|| format!("cannot read {}", self.path.display()))
    }
}

/// Every `manifest.csv` one level below `data`.
pub fn manifests(data: &Path) -> Result<Vec<PathBuf>> {
    let paths = entries(data)?.into_iter().map(|folder| folder.join("manifest.csv"));
    Ok(paths.filter(|path| path.exists()).collect())
}

pub fn captures(manifests: &[PathBuf]) -> Result<Vec<Capture>> {
    let (mut captures, mut fingers) = (Vec::new(), HashMap::new());
    for (manifest, file) in manifests.iter().enumerate() {
        captures.extend(table::read(file, &["path", "identity", "kind"], |row| {
            let kind = match row.require("kind")?.to_lowercase().as_str() {
                "photo" => Kind::Photo,
                "contact" => Kind::Contact,
                other => bail!("the kind {other:?} is not photo or contact"),
            };
            let next = fingers.len();
            let finger = *fingers.entry(row.require("identity")?.to_lowercase()).or_insert(next);
            Ok(Capture { path: row.file()?, kind, finger, manifest })
        })?);
    }
    Ok(captures)
}

pub struct Photo {
    pub channels: [Plane; 3],
    /// Around each distal phalanx, in pixels.
    pub outlines: Vec<Vec<Vec2>>,
}

#[derive(Default)]
pub struct Photos {
    pub fingertips: Vec<Photo>,
    pub scenes: Vec<Photo>,
}

impl Photos {
    pub fn load(data: &Path) -> Result<Self> {
        Ok(Self {
            fingertips: photos(&data.join("fingertips"), 200)?,
            scenes: photos(&data.join("hands"), 320)?,
        })
    }
}

fn photos(folder: &Path, side_px: usize) -> Result<Vec<Photo>> {
    let load = |path: &PathBuf| {
        let picture = Picture::decode(&fs::read(path)?)?.thumbnail(side_px);
        // YOLO polygons: a class, then x and y as shares of the sides.
        let outline = |line: &str| -> Result<Vec<Vec2>> {
            let numbers =
                line.split_whitespace().skip(1).map(str::parse).collect::<Result<Vec<f32>, _>>()?;
            Ok(numbers
                .chunks_exact(2)
                .map(|pair| Vec2::from_slice(pair) * picture.size())
                .collect())
        };
        let labels = path.with_extension("txt");
        let labels = if labels.exists() { fs::read_to_string(labels)? } else { String::new() };
        Ok(Photo {
            channels: channels(&picture),
            outlines: labels.lines().map(outline).collect::<Result<_>>()?,
        })
    };
    entries(folder)?
        .iter()
        .filter(|path| path.extension().is_some_and(|end| end == "jpg"))
        .map(load)
        .collect()
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing =
        fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = listing.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
