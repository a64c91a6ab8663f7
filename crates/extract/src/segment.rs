//! Finds distal phalanges with a U-Net. Each cell on one votes for its fingertip's middle,
//! direction and width, which parts fingers that touch.

use glam::{Vec2, Vec3};
use hoverprint_raster::Plane;

use crate::parameters::{MAX_FINGERTIPS, MIN_FINGERTIP_COVER, SEGMENT_STRIDE_PX, THUMBNAIL_PX};
use crate::{ExtractError, Inference, Maps, Network, Picture, cell_centre};

const PHALANX: usize = 0;
const PRINT: usize = 1;
const DIRECTION: usize = 2;
/// From the cell to the middle of the pad, in finger widths.
const OFFSET: usize = 4;
/// The logarithm of the finger's width over [`UNIT_WIDTH_PX`].
const LOG_WIDTH: usize = 6;
pub(crate) const CHANNELS: usize = 8;
pub const UNIT_WIDTH_PX: f32 = 32.0;

/// In the picture's pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fingertip {
    /// The middle of the pad.
    pub centre: Vec2,
    /// A unit vector towards the tip.
    pub direction: Vec2,
    pub width_px: f32,
    /// From 0 to 1.
    pub confidence: f32,
}

pub struct Segmentation {
    pub thumbnail: Plane<Vec3>,
    /// For each cell of the network's square input, the probability of a distal phalanx.
    pub phalanx: Plane,
    /// Whether the picture is a scanner print rather than a photo.
    pub is_print: bool,
    /// The most confident first.
    pub fingertips: Vec<Fingertip>,
}

pub async fn segment(
    inference: &impl Inference,
    picture: &Picture,
) -> Result<Segmentation, ExtractError> {
    let thumbnail = picture.thumbnail(THUMBNAIL_PX);
    let maps = Maps::infer(inference, Network::Segmenter, network_input(&thumbnail)).await?;
    let mut phalanx = maps.probabilities(PHALANX);
    let mut print = maps.probabilities(PRINT);
    let margin = margin(&thumbnail);
    let in_thumbnail = |cell| cell_centre(cell, SEGMENT_STRIDE_PX) - margin;
    let inside = Plane::from_fn(phalanx.width, phalanx.height, |cell| {
        thumbnail.contains(in_thumbnail(cell))
    });
    for plane in [&mut phalanx, &mut print] {
        *plane = plane.zip(
            &inside,
            |probability, inside| if inside && probability > 0.5 { probability } else { 0.0 },
        );
    }

    let votes = phalanx.pixels().enumerate().filter(|(_, (_, probability))| *probability > 0.0);
    let votes = votes.map(|(index, (cell, confidence))| {
        let width_px = UNIT_WIDTH_PX * maps.value(LOG_WIDTH, index).clamp(-2.0, 2.5).exp();
        let centre = in_thumbnail(cell) + maps.vector(OFFSET, index) * width_px;
        Fingertip { centre, direction: maps.vector(DIRECTION, index), width_px, confidence }
    });
    let scale = picture.size().max_element() / THUMBNAIL_PX as f32;
    let in_picture = |tip: Fingertip| Fingertip {
        centre: (tip.centre + 0.5) * scale - 0.5,
        width_px: tip.width_px * scale,
        ..tip
    };
    let fingertips = elect(votes.collect()).into_iter().map(in_picture).collect();
    Ok(Segmentation { is_print: print.mean() > phalanx.mean(), thumbnail, phalanx, fingertips })
}

/// Where a thumbnail's corner lies in the network's square input.
pub fn margin(thumbnail: &Plane<Vec3>) -> Vec2 {
    ((THUMBNAIL_PX as f32 - thumbnail.size()) / 2.0).floor()
}

/// `[3, 192, 192]`: the thumbnail in the middle of zeros, with its exposure evened out.
pub fn network_input(thumbnail: &Plane<Vec3>) -> Vec<f32> {
    let power = thumbnail.map(|colour| colour.length_squared() / 3.0).mean();
    let gain = 1.5 / (power.sqrt() + 8.0);
    let margin = margin(thumbnail).as_uvec2();
    let mut input = vec![0.0; 3 * THUMBNAIL_PX * THUMBNAIL_PX];
    for (channel, plane) in input.chunks_exact_mut(THUMBNAIL_PX * THUMBNAIL_PX).enumerate() {
        let rows = plane.chunks_exact_mut(THUMBNAIL_PX).skip(margin.y as usize);
        for (target, source) in rows.zip(thumbnail.values.chunks_exact(thumbnail.width)) {
            for (value, colour) in target[margin.x as usize..].iter_mut().zip(source) {
                *value = (colour[channel] * gain).min(4.0) - 1.0;
            }
        }
    }
    input
}

/// Mean shift: the surest vote gathers those that agree with it, and so on with the rest.
fn elect(mut votes: Vec<Fingertip>) -> Vec<Fingertip> {
    votes.sort_by(|a, b| a.confidence.total_cmp(&b.confidence));
    let mut candidates = Vec::new();
    while let Some(mut tip) = votes.pop() {
        let mut count = 0;
        for _ in 0..3 {
            let agreeing: Vec<_> = votes.iter().filter(|vote| agree(&tip, vote, 1.0)).collect();
            count = agreeing.len() + 1;
            tip = if agreeing.is_empty() { tip } else { mean(&agreeing) };
        }
        votes.retain(|vote| !agree(&tip, vote, 1.0));
        let cover = (count * SEGMENT_STRIDE_PX.pow(2)) as f32 / tip.width_px.powi(2);
        if cover >= MIN_FINGERTIP_COVER && count > 2 {
            candidates.push(Fingertip { confidence: tip.confidence * cover.min(1.0), ..tip });
        }
    }
    candidates.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    let mut elected: Vec<Fingertip> = Vec::new();
    for candidate in candidates {
        if elected.len() < MAX_FINGERTIPS && !elected.iter().any(|tip| agree(tip, &candidate, 1.5))
        {
            elected.push(candidate);
        }
    }
    elected
}

/// Votes scatter more along a finger than across it, and neighbours lie across.
fn agree(tip: &Fingertip, vote: &Fingertip, tolerance: f32) -> bool {
    let offset = (vote.centre - tip.centre) / (tip.width_px * tolerance);
    let axis = tip.direction.normalize_or(Vec2::NEG_Y);
    Vec2::new(offset.perp_dot(axis) / 0.42, offset.dot(axis) / 0.9).length_squared() < 1.0
}

fn mean(votes: &[&Fingertip]) -> Fingertip {
    let total: f32 = votes.iter().map(|vote| vote.confidence).sum();
    let weighted = |of: fn(&Fingertip) -> Vec2| {
        votes.iter().map(|vote| of(vote) * vote.confidence).sum::<Vec2>() / total
    };
    Fingertip {
        centre: weighted(|vote| vote.centre),
        direction: weighted(|vote| vote.direction).normalize_or(Vec2::NEG_Y),
        width_px: weighted(|vote| Vec2::splat(vote.width_px)).x,
        confidence: total / votes.len() as f32,
    }
}
