//! Latents against a gallery: all by their dense points, then the best images by the full method.

use std::path::Path;

use hoverprint_extract::Options;
use hoverprint_register::Registrar;
use hoverprint_template::FingerPosition;

use super::files::{LatentFiles, Mate, Probe};
use crate::output;
use crate::parallel::map_images;

/// The best finger of one file, for one latent.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub position: FingerPosition,
    pub score: f32,
    /// The score of the dense points alone.
    pub dense_score: f32,
    /// Whether `score` comes from the images.
    pub reranked: bool,
    finger: usize,
    has_image: bool,
}

/// What is kept of one file.
pub struct Row {
    /// Of its best finger.
    pub quality: u8,
    /// One for each probe.
    pub candidates: Vec<Candidate>,
}

/// Files are read again to re-rank them, so memory does not grow with their images.
pub fn score_all(
    files: &LatentFiles,
    registrar: &Registrar,
    probes: &[Probe],
    gallery: &[(&Path, Options)],
    shortlist: usize,
) -> Vec<anyhow::Result<Row>> {
    let progress = output::progress("Comparing", gallery.len());
    let mut table = map_images(gallery, &progress, |(path, options)| {
        let mates = files.mates(path, options)?;
        let quality = mates.iter().map(|(_, mate)| mate.reference().quality()).max().unwrap_or(0);
        let candidates = probes.iter().map(|probe| best_finger(registrar, probe, &mates));
        anyhow::Ok(Row { quality, candidates: candidates.collect::<anyhow::Result<_>>()? })
    });
    drop(progress);

    let mut chosen = vec![Vec::new(); gallery.len()];
    for (index, probe) in probes.iter().enumerate() {
        let Probe::Image(latent) = probe else { continue };
        let column = table.iter().enumerate().filter_map(|(file, row)| {
            Some((file, row.as_ref().ok()?.candidates[index])).filter(|(_, found)| found.has_image)
        });
        let mut column: Vec<_> = column.collect();
        column.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
        for (file, found) in column.into_iter().take(shortlist) {
            chosen[file].push((index, latent, found.finger));
        }
    }
    let chosen: Vec<_> = chosen.iter().enumerate().filter(|(_, list)| !list.is_empty()).collect();
    let scores =
        map_images(&chosen, &output::progress("Re-ranking", chosen.len()), |(file, list)| {
            let mates = files.mates(gallery[*file].0, &gallery[*file].1)?;
            let scores = list.iter().map(|&(probe, latent, finger)| {
                let Some((_, Mate::Image(_, print))) = mates.get(finger) else {
                    anyhow::bail!("it changed during the search");
                };
                Ok((probe, registrar.register(latent, print)?.map_or(0.0, |found| found.score)))
            });
            scores.collect::<anyhow::Result<Vec<_>>>()
        });
    for (&(file, _), scores) in chosen.iter().zip(scores) {
        match (&mut table[file], scores) {
            (Ok(row), Ok(scores)) => scores.into_iter().for_each(|(probe, score)| {
                row.candidates[probe] =
                    Candidate { score, reranked: true, ..row.candidates[probe] };
            }),
            (row, Err(error)) => *row = Err(error),
            (Err(_), Ok(_)) => unreachable!("only files that were read are chosen"),
        }
    }
    table
}

fn best_finger(
    registrar: &Registrar,
    probe: &Probe,
    mates: &[(FingerPosition, Mate)],
) -> anyhow::Result<Candidate> {
    let candidates = mates.iter().enumerate().map(|(finger, &(position, ref mate))| {
        let score = registrar.compare(probe.template(), mate.reference())?;
        let has_image = matches!(mate, Mate::Image(..));
        anyhow::Ok(Candidate {
            position,
            score,
            dense_score: score,
            reranked: false,
            finger,
            has_image,
        })
    });
    let candidates = candidates.collect::<anyhow::Result<Vec<_>>>()?;
    Ok(candidates
        .into_iter()
        .max_by(|a, b| a.score.total_cmp(&b.score))
        .expect("a file has a mate"))
}
