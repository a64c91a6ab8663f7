//! The stages, in order.

use glam::Vec3;
use hoverprint_template::{Descriptors, Finger, FingerPosition, Kind, Template};

use crate::align::{Pose, align};
use crate::describe::describe;
use crate::embed::embed;
use crate::enhance::{enhance, unenhanced};
use crate::hand::name_fingers;
use crate::parameters::{DEFAULT_PPI, MIN_QUALITY, PPI_RANGE};
use crate::quality::{diagnose, quality};
use crate::segment::segment;
use crate::trace::{draw_enhanced, draw_features, draw_segmentation, show};
use crate::unwarp::unwarp;
use crate::{ExtractError, Fingertip, Inference, Picture, Stage, Trace};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// By default the pixels decide.
    pub kind: Option<Kind>,
    /// A scanner print's resolution. It is a first guess: the ridges decide the scale.
    pub ppi: Option<f32>,
    /// Refuse fingers that would not match.
    pub quality_gate: bool,
    /// These three switch a stage off, to measure what it gains.
    pub enhance: bool,
    pub rescale: bool,
    pub unwarp: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            kind: None,
            ppi: None,
            quality_gate: true,
            enhance: true,
            rescale: true,
            unwarp: true,
        }
    }
}

/// Makes a template of every usable finger in the picture. When there is none, the error tells why.
pub async fn extract(
    inference: &impl Inference,
    picture: &Picture,
    options: &Options,
    trace: &mut impl Trace,
) -> Result<Template, ExtractError> {
    extract_share(inference, picture, options, [0, 1], trace).await
}

/// [`extract`] for one of several workers, which each take their share of the fingers, in order.
pub async fn extract_share(
    inference: &impl Inference,
    picture: &Picture,
    options: &Options,
    [worker, workers]: [usize; 2],
    trace: &mut impl Trace,
) -> Result<Template, ExtractError> {
    let (mut fingers, mut refusal) = (Vec::new(), None);
    let found = locate(inference, picture, options, trace).await?;
    let is_print = found.first().is_some_and(|(pose, _)| pose.kind == Kind::Contact);
    let positive = is_print.then(|| picture.positive()).flatten();
    let picture = positive.as_ref().unwrap_or(picture);
    let share = found.iter().enumerate().filter(|(at, _)| at * workers / found.len() == worker);
    for (index, &(pose, position)) in share {
        match extract_finger(inference, picture, pose, options, index + 1, trace).await {
            Ok(finger) => fingers.push(Finger { position, ..finger }),
            Err(error) if error.is_refusal() => refusal = refusal.or(Some(error)),
            Err(error) => return Err(error),
        }
    }
    if fingers.is_empty() {
        return Err(refusal.unwrap_or(ExtractError::NoFinger));
    }
    Ok(Template { kind: found[0].0.kind, space: inference.space(), fingers })
}

/// Segmentation alone, which is quick enough to guide a capture.
pub async fn find_fingertips(
    inference: &impl Inference,
    picture: &Picture,
) -> Result<Vec<Fingertip>, ExtractError> {
    Ok(segment(inference, picture).await?.fingertips)
}

async fn locate(
    inference: &impl Inference,
    picture: &Picture,
    options: &Options,
    trace: &mut impl Trace,
) -> Result<Vec<(Pose, FingerPosition)>, ExtractError> {
    let ppi = options.ppi.unwrap_or(DEFAULT_PPI);
    if !PPI_RANGE.contains(&ppi) {
        return Err(ExtractError::Resolution(ppi));
    }
    let glance = picture.thumbnail(32).values;
    if glance.iter().all(|colour| colour.abs_diff_eq(glance[0], 1.0)) {
        return Err(ExtractError::Blank);
    }
    if options.kind != Some(Kind::Contact) {
        let segmentation = segment(inference, picture).await?;
        trace.stage_done(Stage::Segment);
        show(trace, format_args!("segmented"), || draw_segmentation(&segmentation, picture.size()));
        if options.kind == Some(Kind::Photo) || !segmentation.is_print {
            let named = name_fingers(segmentation.fingertips).into_iter();
            return Ok(named.map(|(tip, position)| (Pose::of_fingertip(&tip), position)).collect());
        }
    }
    Ok(vec![(Pose::of_print(picture, ppi), FingerPosition::Unknown)])
}

async fn extract_finger(
    inference: &impl Inference,
    picture: &Picture,
    guess: Pose,
    options: &Options,
    number: usize,
    trace: &mut impl Trace,
) -> Result<Finger, ExtractError> {
    let mut alignment = align(inference, picture, guess).await?;
    if !options.rescale {
        alignment.pose.scale = guess.scale;
    }
    if !options.unwarp {
        alignment.spline = Default::default();
    }
    let pose = alignment.pose;
    trace.stage_done(Stage::Align);

    let canvas = unwarp(picture, &alignment);
    let enhanced = if options.enhance {
        enhance(&canvas.levels, pose.kind)
    } else {
        unenhanced(&canvas.levels)
    };
    let print = canvas.masked(&enhanced);
    trace.stage_done(Stage::Unwarp);

    let description = describe(inference, &print, &canvas.mask).await?;
    let (cells, minutiae) = (description.cells(), description.minutiae());
    let quality = quality(&description.reliability, &pose);
    trace.stage_done(Stage::Describe);

    show(trace, format_args!("finger-{number}-crop"), || alignment.crop.map(Vec3::splat));
    show(trace, format_args!("finger-{number}-unwarped"), || canvas.levels.map(Vec3::splat));
    show(trace, format_args!("finger-{number}-enhanced"), || draw_enhanced(&print));
    show(trace, format_args!("finger-{number}-features"), || {
        draw_features(&print, &description.reliability, &minutiae)
    });
    if cells.is_empty() || options.quality_gate && quality < MIN_QUALITY {
        return Err(diagnose(&pose, &canvas));
    }

    let embedding = embed(inference, &description).await?;
    trace.stage_done(Stage::Embed);
    let known_ppi = options.ppi.filter(|_| pose.kind == Kind::Contact);
    let canvas_ppi = known_ppi.and_then(|ppi| ((ppi / pose.scale).round() as u16).try_into().ok());
    let descriptors = Some(Descriptors { embedding, cells });
    Ok(Finger { position: FingerPosition::Unknown, quality, canvas_ppi, minutiae, descriptors })
}
