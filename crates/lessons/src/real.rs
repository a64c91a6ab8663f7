//! Reads the real training data.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use glam::Vec2;
use hoverprint_extract::Picture;
use hoverprint_raster::Plane;
use hoverprint_simulate::photo::channels;

/// One finger in five is kept out of training, to calibrate on.
const HELD_OUT_EVERY: usize = 5;

pub struct RealPrint {
    pub path: PathBuf,
    /// The same for the same identity, in whichever folder.
    pub finger: usize,
}

impl RealPrint {
    pub fn is_held_out(&self) -> bool {
        self.finger.is_multiple_of(HELD_OUT_EVERY)
    }
}

/// The scanner prints of every `manifest.csv` one level below `data`.
pub fn prints(data: &Path) -> Result<Vec<RealPrint>> {
    #[derive(serde::Deserialize)]
    struct Row {
        path: PathBuf,
        identity: String,
    }
    let (mut prints, mut identities) = (Vec::new(), Vec::new());
    for folder in entries(data)?.iter().filter(|folder| folder.join("manifest.csv").exists()) {
        for row in csv::Reader::from_path(folder.join("manifest.csv"))?.deserialize() {
            let Row { path, identity } = row?;
            let finger =
                identities.iter().position(|known| *known == identity).unwrap_or(identities.len());
            if finger == identities.len() {
                identities.push(identity);
            }
            prints.push(RealPrint { path: folder.join(path), finger });
        }
    }
    Ok(prints)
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
