//! The list of labelled images, and the pairs that it asks for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use hoverprint_files::table;

use crate::names::Names;
use crate::reader::{ImageKind, parse_ppi};

/// About 6,300 images compared all against all, in 1.5 GB.
const MAX_PAIRS: usize = 20_000_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Role {
    Probe,
    Gallery,
    Both,
}

pub struct Entry {
    /// The path as the manifest spells it.
    pub name: String,
    pub file: PathBuf,
    /// Numbered from zero, in order of appearance.
    pub identity: usize,
    pub role: Role,
    pub kind: Option<ImageKind>,
    pub ppi: Option<f32>,
}

impl Entry {
    pub fn searches(&self, other: &Self) -> bool {
        self.role != Role::Gallery && other.role != Role::Probe && self.name != other.name
    }
}

pub fn read(path: &Path) -> anyhow::Result<Vec<Entry>> {
    let mut identities = Names::default();
    let mut listed = HashSet::new();
    table::read(path, &["path", "identity"], |row| {
        let file = row.file()?;
        ensure!(file.is_file(), "there is no file {}", file.display());
        let role = row.choice("role")?.unwrap_or(Role::Both);
        ensure!(listed.insert((file.clone(), role)), "{} is listed twice", file.display());
        Ok(Entry {
            name: row.require("path")?.to_owned(),
            file,
            identity: identities.number(row.require("identity")?)?,
            role,
            kind: row.choice("kind")?,
            ppi: row.get("ppi").map(parse_ppi).transpose()?,
        })
    })
}

/// Each probe with each gallery image, by index; two images that are both are paired once.
pub fn pairs(entries: &[Entry]) -> anyhow::Result<Vec<[usize; 2]>> {
    let probes = (0..entries.len()).filter(|&probe| entries[probe].role != Role::Gallery);
    let all = probes.flat_map(|probe| (0..entries.len()).map(move |gallery| [probe, gallery]));
    let wanted = all.filter(|&[probe, gallery]| {
        let mirrored = gallery < probe && entries[gallery].searches(&entries[probe]);
        entries[probe].searches(&entries[gallery]) && !mirrored
    });
    let pairs: Vec<_> = wanted.take(MAX_PAIRS + 1).collect();
    ensure!(
        pairs.len() <= MAX_PAIRS,
        "the manifest asks for over {MAX_PAIRS} comparisons; split it"
    );
    let genuine =
        pairs.iter().filter(|&&[a, b]| entries[a].identity == entries[b].identity).count();
    ensure!(genuine > 0, "no probe has a gallery image of its own identity");
    ensure!(genuine < pairs.len(), "no probe has a gallery image of another identity");
    Ok(pairs)
}
