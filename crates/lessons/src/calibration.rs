//! The matcher's features for pairs of pictures that went through the whole extractor.

use std::path::Path;

use anyhow::Result;
use glam::{Affine2, Vec2};
use hoverprint_extract::{CpuInference, Options, Picture, extract};
use hoverprint_matcher::features::measure;
use hoverprint_simulate::photo::{self, Camera, PlacedFinger};
use hoverprint_simulate::{Dice, Master, Scene};
use hoverprint_template::{Finger, Kind};

use crate::example::{Array, Writer};
use crate::real::RealPrint;

/// A photo is rendered from every so-manyth print.
const PHOTO_EVERY: usize = 3;
/// For each number of photos in a pair.
const IMPOSTOR_PAIRS: usize = 50_000;

struct Sample<'a> {
    source: &'a RealPrint,
    kind: Kind,
    finger: Finger,
}

impl Sample<'_> {
    fn folder(&self) -> Option<&Path> {
        self.source.path.parent()
    }
}

/// Every genuine pair, and a draw of impostors. Photos are renderings of real ridges; a photo
/// never meets the print that it was traced from.
pub fn send_pairs(
    prints: &[RealPrint],
    inference: &CpuInference,
    writer: &mut Writer,
    dice: &mut Dice,
) -> Result<()> {
    anyhow::ensure!(!prints.is_empty(), "calibration needs real prints: pass --data");
    let mut samples = [Vec::new(), Vec::new()];
    for (index, source) in prints.iter().enumerate() {
        let print = image::open(&source.path)?.into_luma8();
        let photo = index
            .is_multiple_of(PHOTO_EVERY)
            .then(|| photograph(&Master::trace(&print, dice), dice));
        for (slot, kind, image) in [(0, Kind::Contact, Some(print.into())), (1, Kind::Photo, photo)]
        {
            let Some(image) = image else { continue };
            let options = Options { kind: Some(kind), quality_gate: false, ..Options::default() };
            if let Ok(mut template) =
                pollster::block_on(extract(inference, &Picture::new(image)?, &options, &mut ()))
            {
                samples[slot].push(Sample {
                    source,
                    kind,
                    finger: template.fingers.swap_remove(0),
                });
            }
        }
    }

    let [contacts, photos] = &samples;
    for (probes, references) in [(contacts, contacts), (photos, contacts), (photos, photos)] {
        let all = probes
            .iter()
            .flat_map(|probe| references.iter().map(move |reference| (probe, reference)));
        let share = IMPOSTOR_PAIRS as f32 / (probes.len() * references.len()) as f32;
        for (probe, reference) in
            all.filter(|(probe, reference)| probe.source.path != reference.source.path)
        {
            // One identity in two folders may or may not be one finger.
            let is_genuine = probe.source.finger == reference.source.finger;
            let is_wanted =
                if is_genuine { probe.folder() == reference.folder() } else { dice.chance(share) };
            if is_wanted && !writer.send(example(probe, reference, is_genuine))? {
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
