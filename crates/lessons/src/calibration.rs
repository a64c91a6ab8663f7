//! The matcher's features for pairs of pictures that went through the whole extractor.

use anyhow::Result;
use glam::{Affine2, Vec2};
use hoverprint_extract::{CpuInference, Options, Picture, cell_centre, extract};
use hoverprint_matcher::features::measure;
use hoverprint_simulate::photo::{self, Camera, PlacedFinger};
use hoverprint_simulate::{Dice, Master, Scene};
use hoverprint_template::{CELL_PX, Cell, Finger, Kind};
use rayon::prelude::*;

use crate::example::{Array, send};
use crate::real::Capture;

/// A photo is rendered from every so-manyth print that training saw.
const PHOTO_EVERY: usize = 4;
/// For each number of photos in a pair.
const IMPOSTOR_PAIRS: usize = 60_000;
/// In pictures.
const SMALL_SET: usize = 150;

struct Sample<'a> {
    source: &'a Capture,
    /// A photo where the source is a print was rendered from it.
    kind: Kind,
    finger: Finger,
    is_piece: bool,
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
            is_piece: false,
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
    let pieces: Vec<_> = prints.iter().filter_map(|print| piece(print, dice)).collect();
    let mut sizes = vec![0; captures.iter().map(|capture| capture.manifest + 1).max().unwrap_or(0)];
    captures.iter().for_each(|capture| sizes[capture.manifest] += 1);
    for (probes, references) in [
        (&prints, &prints),
        (&pieces, &prints),
        (&rendered, &prints),
        (&rendered, &rendered),
        (&photos, &prints),
        (&photos, &photos),
    ] {
        let all = probes
            .iter()
            .flat_map(|probe| references.iter().map(move |reference| (probe, reference)));
        let share = IMPOSTOR_PAIRS as f32 / (probes.len() * references.len()) as f32;
        let wanted = all.filter(|(probe, reference)| {
            let (from, to) = (probe.source, reference.source);
            // Impostors from one sensor are the most alike, and a small set needs all of its pairs.
            let is_rare =
                !probe.is_piece && from.manifest == to.manifest && sizes[from.manifest] < SMALL_SET;
            let is_once = !std::ptr::eq(probes, references) || from.path < to.path;
            let is_impostor = from.finger != to.finger && (is_rare || dice.chance(share));
            from.path != to.path && is_once && (from.is_mate_of(to) || is_impostor)
        });
        let wanted: Vec<_> = wanted.collect();
        wanted.into_par_iter().enumerate().try_for_each(|(index, (probe, reference))| {
            send(example(probe, reference, &mut Dice::branch(seed, index as u64))).map(drop)
        })?;
    }
    Ok(())
}

fn example(probe: &Sample, reference: &Sample, dice: &mut Dice) -> Vec<Array> {
    let (from, to) = (probe.source, reference.source);
    let source = match (probe.is_piece, from.manifest == to.manifest) {
        (true, _) => -2.0,
        (false, false) => -1.0,
        (false, true) => from.manifest as f32,
    };
    let fused = measure([&probe.finger, &reference.finger], true).features;
    let alone = measure([&probe.finger, &as_record(&reference.finger, dice)], false).features;
    let row = |name, values: &[f32]| Array::new(name, &[1, values.len()], values.to_vec());
    let count =
        |holds: fn(&Sample) -> bool| [f32::from(holds(probe)) + f32::from(holds(reference))];
    vec![
        row("genuine", &[from.is_mate_of(to).into()]),
        row("photos", &count(|sample| sample.kind == Kind::Photo)),
        row("source", &[source]),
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

/// A small disc of a print. It has little in it to contradict a stranger, so scores must hold for it too.
fn piece<'a>(print: &Sample<'a>, dice: &mut Dice) -> Option<Sample<'a>> {
    let mut finger = print.finger.clone();
    let cells = &mut finger.descriptors.as_mut()?.cells;
    let place = |cell: &Cell| cell_centre(Vec2::new(cell.column.into(), cell.row.into()), CELL_PX);
    let (centre, radius_px) = (place(dice.pick(cells)), dice.between(36.0, 76.0));
    cells.retain(|cell| place(cell).distance(centre) < radius_px);
    finger.minutiae.retain(|minutia| {
        Vec2::new(minutia.x_px.into(), minutia.y_px.into()).distance(centre) < radius_px
    });
    Some(Sample { finger, is_piece: true, ..*print })
}

/// Another vendor's record is at true scale, and one from another space at the canvas's.
fn as_record(finger: &Finger, dice: &mut Dice) -> Finger {
    let scale = if dice.chance(0.5) { dice.log_between(0.85, 1.2) } else { 1.0 };
    let mut record = finger.clone();
    for minutia in &mut record.minutiae {
        [minutia.x_px, minutia.y_px] =
            [minutia.x_px, minutia.y_px].map(|px| (f32::from(px) * scale).round() as u16);
    }
    record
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
