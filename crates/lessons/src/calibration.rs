//! The matcher's features for pairs of pictures that went through the whole extractor.

use anyhow::Result;
use glam::{Affine2, Vec2};
use hoverprint_extract::{CpuInference, Options, Picture, extract};
use hoverprint_matcher::features::measure;
use hoverprint_simulate::photo::{self, Camera, PlacedFinger};
use hoverprint_simulate::{Dice, Master, Scene};
use hoverprint_template::{Finger, Kind};
use rayon::prelude::*;

use crate::example::{Array, send};
use crate::real::Capture;

/// A photo is rendered from every so-manyth print that training saw.
const PHOTO_EVERY: usize = 4;
/// For each number of photos in a pair.
const IMPOSTOR_PAIRS: usize = 50_000;

struct Sample<'a> {
    source: &'a Capture,
    /// A photo where the source is a print was rendered from it.
    kind: Kind,
    finger: Finger,
}

/// Every genuine pair, and a draw of impostors. A rendered photo never meets its own source.
pub fn send_pairs(captures: &[Capture], inference: &CpuInference, seed: u64) -> Result<()> {
    anyhow::ensure!(!captures.is_empty(), "calibration needs real prints: pass --data or --pairs");
    let sample = |source, kind, picture: &Picture| {
        let options = Options { kind: Some(kind), quality_gate: false, ..Options::default() };
        let template = pollster::block_on(extract(inference, picture, &options, &mut ())).ok()?;
        Some(Sample {
            source,
            kind,
            finger: template.fingers.into_iter().max_by_key(|finger| finger.quality)?,
        })
    };
    let real = captures.par_iter().map(|source| Ok(sample(source, source.kind, &source.open()?)));
    let real = real.collect::<Result<Vec<_>>>()?.into_iter().flatten();
    let (photos, prints): (Vec<_>, Vec<_>) = real.partition(|sample| sample.kind == Kind::Photo);
    // Held-out fingers are few, and the curves rest on them.
    let sitters = prints
        .par_iter()
        .enumerate()
        .filter(|(index, print)| print.source.is_held_out() || index.is_multiple_of(PHOTO_EVERY));
    let rendered = sitters.map(|(index, Sample { source, .. })| {
        let dice = &mut Dice::branch(seed, index as u64);
        let photo = photograph(&Master::trace(&source.open()?.luma(), dice), dice);
        Ok(sample(source, Kind::Photo, &Picture::new(photo)?))
    });
    let rendered: Vec<_> = rendered.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();

    let dice = &mut Dice::new(seed);
    for (probes, references) in [
        (&prints, &prints),
        (&rendered, &prints),
        (&rendered, &rendered),
        (&photos, &prints),
        (&photos, &photos),
    ] {
        let all = probes
            .iter()
            .flat_map(|probe| references.iter().map(move |reference| (probe, reference)));
        let share = IMPOSTOR_PAIRS as f32 / (probes.len() * references.len()) as f32;
        for (probe, reference) in
            all.filter(|(probe, reference)| probe.source.path != reference.source.path)
        {
            let is_genuine = probe.source.is_mate_of(reference.source);
            let is_wanted =
                is_genuine || probe.source.finger != reference.source.finger && dice.chance(share);
            if is_wanted && !send(example(probe, reference, is_genuine))? {
                return Ok(());
            }
        }
    }
    Ok(())
}

fn example(probe: &Sample, reference: &Sample, is_genuine: bool) -> Vec<Array> {
    let fingers = [&probe.finger, &reference.finger];
    let (fused, alone) = (measure(fingers, true).features, measure(fingers, false).features);
    let row = |name, values: &[f32]| Array::new(name, &[1, values.len()], values.to_vec());
    let count =
        |holds: fn(&Sample) -> bool| [f32::from(holds(probe)) + f32::from(holds(reference))];
    vec![
        row("genuine", &[is_genuine.into()]),
        row("photos", &count(|sample| sample.kind == Kind::Photo)),
        row("rendered", &count(|sample| sample.kind != sample.source.kind)),
        row("held_out", &count(|sample| sample.source.is_held_out())),
        row("quality", &[probe.finger.quality.min(reference.finger.quality).into()]),
        row("fused.embedding", &fused.embedding),
        row("fused.dense", fused.dense.as_flattened()),
        row("fused.minutiae", &fused.minutiae),
        row("fused.warp", &fused.warp),
        row("minutiae_only.embedding", &alone.embedding),
        row("minutiae_only.dense", alone.dense.as_flattened()),
        row("minutiae_only.minutiae", &alone.minutiae),
        row("minutiae_only.warp", &alone.warp),
    ]
}

fn photograph(master: &Master, dice: &mut Dice) -> image::DynamicImage {
    let (scale, severity) = (dice.between(0.9, 1.25), dice.between(0.1, 0.9));
    let image_from_finger = Affine2::from_scale_angle_translation(
        Vec2::new(-scale, scale),
        dice.normal(0.15),
        Vec2::new(180.0, 240.0),
    );
    let finger = PlacedFinger::new(master, image_from_finger.inverse(), severity, dice);
    let scene = Scene { fingers: vec![finger], skin_tone: dice.between(0.0, 1.0), severity };
    let light = scene.paint(photo::backdrop(360, 480, dice), dice);
    Camera::random(severity, scale, dice).record_colour(&light, dice).into()
}
