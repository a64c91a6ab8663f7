//! A set whose probes are latents.

use anyhow::ensure;
use hoverprint_extract::Options;
use hoverprint_register::{Against, Registrar};
use hoverprint_template::Kind;

use super::Compared;
use super::manifest::{Entry, Role};
use super::study::Pair;
use crate::latent::ranking::score_all;
use crate::latent::{LatentArguments, LatentFiles};
use crate::output;
use crate::parallel::map_images;
use crate::reader::{ImageKind, ReadArguments, Reader};

/// Latents have scores of their own, so a set's probes are all latents or none is.
pub fn are_probes(entries: &[Entry], read: &ReadArguments) -> anyhow::Result<bool> {
    let is_latent = |entry: &Entry| match entry.kind {
        Some(kind) => matches!(kind, ImageKind::Latent),
        None => read.is_latent() && entry.role != Role::Gallery,
    };
    let has_latents = entries.iter().any(is_latent);
    for entry in entries.iter().filter(|_| has_latents) {
        let role = if is_latent(entry) { Role::Probe } else { Role::Gallery };
        ensure!(
            entry.role == role,
            "{}: in a set with latents, each latent has the role probe and all else the role gallery",
            entry.name
        );
    }
    Ok(has_latents)
}

pub fn compare(
    reader: &Reader,
    entries: &[Entry],
    pairs: &[[usize; 2]],
    given: &Options,
    shortlist: usize,
) -> Compared {
    let files = LatentFiles(reader);
    let (marks, prints): (Vec<usize>, Vec<usize>) =
        (0..entries.len()).partition(|&index| entries[index].role == Role::Probe);
    let probes = map_images(&marks, &output::progress("Extracting", marks.len()), |&index| {
        let Entry { file, ppi, .. } = &entries[index];
        files.probe(
            file,
            ppi.or(given.ppi),
            &LatentArguments::default(),
            Against::ImagesAndTemplates,
        )
    });
    let (mut qualities, mut usable) = (Vec::from_iter(entries.iter().map(|_| Ok(0))), Vec::new());
    // Each entry's row or column in the table of scores.
    let mut places = vec![None; entries.len()];
    for (&index, probe) in marks.iter().zip(probes) {
        qualities[index] = probe.map(|probe| {
            let quality = probe.template().quality();
            places[index] = Some(usable.len());
            usable.push(probe);
            quality
        });
    }

    let gallery = prints.iter().map(|&index| {
        let Entry { file, kind, ppi, .. } = &entries[index];
        let (kind, ppi) = (kind.map(Kind::from).or(given.kind), ppi.or(given.ppi));
        (file.as_path(), Options { kind, ppi, ..*given })
    });
    let registrar = Registrar::new(reader.inference());
    let rows = score_all(&files, &registrar, &usable, &gallery.collect::<Vec<_>>(), shortlist);
    let mut table = Vec::new();
    for (&index, row) in prints.iter().zip(rows) {
        qualities[index] = row.map(|row| {
            let quality = row.quality;
            places[index] = Some(table.len());
            table.push(row.candidates);
            quality
        });
    }

    let pairs = pairs.iter().map(|&[probe, gallery]| {
        let found = places[gallery].zip(places[probe]).map(|(row, column)| table[row][column]);
        let (score, dense_score) =
            found.map_or((0.0, 0.0), |found| (found.score, found.dense_score));
        Pair::of_latent([probe, gallery], score, dense_score)
    });
    (qualities, pairs.collect())
}
