//! The matcher's features for pairs of pictures that went through the whole extractor.

use anyhow::Result;
use glam::{Affine2, Vec2};
use hoverprint_extract::{CpuInference, Options, Picture, extract};
use hoverprint_matcher::features::measure;
use hoverprint_simulate::photo::{self, Camera, PlacedFinger};
use hoverprint_simulate::{Dice, Master, Scene};
use hoverprint_template::{Finger, Kind};

use crate::example::{Array, Writer};
use crate::real::Capture;

/// A photo is rendered from every so-manyth print.
const PHOTO_EVERY: usize = 3;
/// For each number of photos in a pair.
const IMPOSTOR_PAIRS: usize = 50_000;

struct Sample<'a> {
    source: &'a Capture,
    /// A photo where the source is a print was rendered from it.
    kind: Kind,
    finger: Finger,
}

/// Every genuine pair, and a draw of impostors. A rendered photo never meets its own source.
pub fn send_pairs(
    captures: &[Capture],
    inference: &CpuInference,
    writer: &mut Writer,
    dice: &mut Dice,
) -> Result<()> {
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
    let (mut prints, mut photos, mut rendered) = (Vec::new(), Vec::new(), Vec::new());
    for (index, source) in captures.iter().enumerate() {
        let picture = source.open()?;
        let group = if source.kind == Kind::Photo { &mut photos } else { &mut prints };
        group.extend(sample(source, source.kind, &picture));
        if source.kind == Kind::Contact && index.is_multiple_of(PHOTO_EVERY) {
            let photo = photograph(&Master::trace(&picture.luma(), dice), dice);
            rendered.extend(sample(source, Kind::Photo, &Picture::new(photo)?));
        }
    }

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
