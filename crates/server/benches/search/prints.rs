//! The labelled images and the strangers' templates that the search is measured on.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hoverprint::{Extractor, Options};
use hoverprint_formats::minutiae::View;
use hoverprint_template::{DescriptorSpace, Kind, Template};
use rayon::prelude::*;
use serde::Deserialize;

#[derive(Deserialize)]
struct Row {
    path: PathBuf,
    identity: String,
    role: String,
    kind: Kind,
    ppi: Option<f32>,
}

pub struct Sample {
    pub identity: String,
    pub is_probe: bool,
    /// None if the image gave none, which counts as a miss.
    pub template: Option<Template>,
}

/// Where the role is `both`, an identity's first image is enrolled and the others are probes.
pub fn read_manifest(extractor: &Extractor, path: &Path) -> Result<Vec<Sample>> {
    let reader = csv::Reader::from_path(path).with_context(|| path.display().to_string())?;
    let rows: Vec<Row> = reader.into_deserialize().collect::<Result<_, _>>()?;
    let mut seen = HashSet::new();
    let is_probe =
        |row: &Row| row.role == "probe" || row.role == "both" && !seen.insert(row.identity.clone());
    let are_probes: Vec<_> = rows.iter().map(is_probe).collect();
    let sample = |(row, is_probe): (Row, bool)| {
        let bytes = std::fs::read(path.with_file_name("").join(&row.path))?;
        let options = Options {
            kind: Some(row.kind),
            ppi: row.ppi,
            quality_gate: false,
            ..Options::default()
        };
        let template = extractor.template_with(&bytes, &options, &mut ()).ok();
        Ok(Sample { identity: row.identity, is_probe, template })
    };
    rows.into_par_iter().zip(are_probes).map(sample).collect()
}

pub fn read_templates(folder: &Path) -> Result<Vec<Template>> {
    let entries = std::fs::read_dir(folder).with_context(|| folder.display().to_string())?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    paths.par_iter().map(|path| Ok(Template::decode(&std::fs::read(path)?)?)).collect()
}

/// What an ISO record of the print would hold, at its true scale.
pub fn as_record(template: &Template) -> Template {
    let fingers =
        template.fingers.iter().filter_map(|finger| View::from_finger(finger, 0).to_finger());
    Template { kind: template.kind, space: DescriptorSpace::NONE, fingers: fingers.collect() }
}
