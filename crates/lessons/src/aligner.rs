//! A crop from a wrong guess of the pose, with the correction.

use std::f32::consts::PI;
use std::sync::LazyLock;

use glam::{Affine2, Vec2};
use hoverprint_extract::align::{LOG_SCALE_UNIT, OFFSET_UNIT_PX, SPLINE_UNIT_PX, network_input};
use hoverprint_extract::enhance::enhance;
use hoverprint_extract::parameters::{ALIGN_STRIDE_PX, CROP_PX, CROP_ZOOM, FINGER_WIDTH_PX};
use hoverprint_extract::spline::{CONTROL_POINTS, Spline};
use hoverprint_extract::unwarp::apply_mask;
use hoverprint_extract::{Network, cell_centre};
use hoverprint_raster::Plane;
use hoverprint_simulate::photo::{Camera, Shape, backdrop, luma};
use hoverprint_simulate::{Dice, Impression, Master, Scene};
use hoverprint_template::{CELL_PX, Kind};

use crate::example::Array;
use crate::pool::Pool;
use crate::segmenter::fingers_around;

const WIDTH: usize = CROP_PX[0];
const HEIGHT: usize = CROP_PX[1];
const MATE_PX: usize = 176;

/// Each control point's share in the displacement, on a mesh from corner to corner of the mate.
/// With it, training needs no spline of its own.
static SPLINE_BASIS: LazyLock<Plane<[f32; CONTROL_POINTS]>> = LazyLock::new(|| {
    let alone =
        |control| Spline(std::array::from_fn(|index| Vec2::X * f32::from(index == control)));
    Plane::from_fn(9, 9, |node| {
        let upright = (node / 8.0 - 0.5) * (MATE_PX - 1) as f32;
        std::array::from_fn(|control| alone(control).field()(upright).x)
    })
});

pub fn example(pool: &Pool, dice: &mut Dice) -> Vec<Array> {
    let master = pool.draw(dice);
    let kind = if dice.chance(0.66) { Kind::Photo } else { Kind::Contact };
    let log_scale = match (dice.chance(0.15), kind) {
        (true, _) => dice.between(-0.45, 0.7),
        (false, Kind::Contact) => dice.normal(0.11),
        (false, Kind::Photo) => {
            dice.normal(0.13)
                + 0.3 * (FINGER_WIDTH_PX / 2.0 / Shape::of(master.anatomy_seed).half_width_px).ln()
        }
    };
    // Without the tip in view, the segmenter knows a finger's axis but not which way it points.
    let lacks_tip = kind == Kind::Photo && dice.chance(0.22);
    let is_reversed = dice.chance(if lacks_tip { 0.4 } else { 0.06 });
    let angle = if dice.chance(0.12) {
        dice.angle()
    } else {
        dice.normal(0.22) + PI * f32::from(is_reversed)
    };
    let size = Vec2::new(WIDTH as f32, HEIGHT as f32);
    let middle = size / 2.0
        + Vec2::new(dice.normal(11.0), dice.normal(21.0))
        + Vec2::from_angle(angle).perp() * -dice.sometimes(f32::from(lacks_tip), 110.0);
    let crop_from_upright = Affine2::from_scale_angle_translation(
        Vec2::splat(CROP_ZOOM * log_scale.exp()),
        angle,
        middle,
    );
    let severity = dice.between(0.0, 1.0).powf(0.7);

    let (mut crop, mask, spline, centre) = match kind {
        Kind::Photo => {
            let (crop, mask, spline) =
                photo(pool, master, crop_from_upright.inverse(), severity, dice);
            (crop, mask, Some(spline), middle)
        }
        Kind::Contact => {
            let crop_from_glass =
                crop_from_upright * Affine2::from_scale(Vec2::new(dice.sign(), 1.0));
            let impression = Impression::new(master, crop_from_glass.inverse(), severity, dice);
            let mask =
                cells(|pixel| (2.0 * impression.touch_at(impression.skin_at(pixel))).min(1.0));
            (
                impression.render(WIDTH, HEIGHT, dice),
                mask,
                None,
                crop_from_glass.transform_point2(impression.touch_centre),
            )
        }
    };
    let frame = cut_to_frame(&mut crop, centre, angle, lacks_tip, dice);
    let mask = mask.zip(
        &cells(|pixel| f32::from(frame[(pixel.x as usize, pixel.y as usize)])),
        |mask, seen| mask * seen,
    );

    let (mate, mate_mask) = mate(master, dice);
    let displacements =
        spline.unwrap_or_default().0.map(|shift| (shift / SPLINE_UNIT_PX).to_array());
    vec![
        Array::new("input", &Network::Aligner.input_shape(), network_input(&crop, kind)),
        Array::of_cells("mask", &[mask], |mask| [mask]),
        Array::of_cells("offset", &[cells(|pixel| (centre - pixel) / OFFSET_UNIT_PX)], Vec2::into),
        Array::new("log_scale", &[1, 1], vec![log_scale / LOG_SCALE_UNIT]),
        Array::new("rotation", &[1, 2], Vec2::from_angle(angle).to_array().into()),
        Array::new("has_spline", &[1, 1], vec![f32::from(spline.is_some())]),
        Array::new("spline", &[1, 2 * displacements.len()], displacements.concat()),
        Array::of_cells("spline_basis", std::slice::from_ref(&*SPLINE_BASIS), |shares| shares),
        Array::of_cells("mate", &[mate], |level| [level]),
        Array::of_cells("mate_mask", &[mate_mask], |mask| [mask]),
    ]
}

/// A clean scanner print of the pad's middle, as a rightly unwarped crop would lie, and its mask.
fn mate(master: &Master, dice: &mut Dice) -> (Plane, Plane) {
    let glass_from_image = Affine2::from_translation(Vec2::splat(1.0 - MATE_PX as f32) / 2.0);
    let impression = Impression::new(master, glass_from_image, 0.0, dice);
    let mask = Plane::from_fn(MATE_PX / CELL_PX, MATE_PX / CELL_PX, |cell| {
        impression.touch_at(impression.skin_at(cell_centre(cell, CELL_PX)))
    });
    (apply_mask(&enhance(&impression.render(MATE_PX, MATE_PX, dice), Kind::Contact), &mask), mask)
}

fn cells<T: Copy>(at: impl Fn(Vec2) -> T) -> Plane<T> {
    Plane::from_fn(WIDTH / ALIGN_STRIDE_PX, HEIGHT / ALIGN_STRIDE_PX, |cell| {
        at(cell_centre(cell, ALIGN_STRIDE_PX))
    })
}

fn photo(
    pool: &Pool,
    master: &Master,
    upright_from_crop: Affine2,
    severity: f32,
    dice: &mut Dice,
) -> (Plane, Plane, Spline) {
    let has_neighbours = dice.chance(0.45);
    let (fingers, focus) =
        fingers_around(pool, master, upright_from_crop, has_neighbours, severity, dice);
    let scene = Scene { fingers, skin_tone: dice.between(0.0, 1.0), severity };
    let finger = &scene.fingers[focus];
    let light = luma(&scene.paint(backdrop(WIDTH, HEIGHT, dice), dice));
    let crop = Camera::random(severity, 1.0 / finger.coarseness(), dice).record(&light, dice);
    let mask = cells(|pixel| f32::from(scene.hit(pixel).is_some_and(|(index, _)| index == focus)));

    // The whole pad, whether or not the crop shows it.
    let crop_from_finger = finger.finger_from_image.inverse();
    let grid = Plane::from_fn(13, 17, |node| {
        crop_from_finger.transform_point2((node - Vec2::new(6.0, 8.0)) * 20.0)
    });
    let hits =
        grid.values.iter().filter_map(|pixel| finger.hit(*pixel)).filter(|hit| hit.radius < 0.93);
    let samples: Vec<_> = hits.map(|hit| [hit.unrolled, hit.point - hit.unrolled]).collect();
    (crop, mask, Spline::fit(&samples))
}

/// Blanks what lies beyond the edges of an imagined picture, and returns what is left.
fn cut_to_frame(
    crop: &mut Plane,
    centre: Vec2,
    angle: f32,
    lacks_tip: bool,
    dice: &mut Dice,
) -> Plane<bool> {
    let right = Vec2::from_angle(dice.normal(0.2) - angle);
    let limit = |dice: &mut Dice, near: f32| {
        if dice.chance(0.17) { dice.between(near, 135.0) } else { f32::MAX }
    };
    let above = if lacks_tip { dice.between(-15.0, 95.0) } else { limit(dice, 60.0) };
    let (low, high) =
        (Vec2::new(limit(dice, 55.0), above), Vec2::new(limit(dice, 55.0), limit(dice, 45.0)));
    let frame = Plane::from_fn(WIDTH, HEIGHT, |pixel| {
        let place = right.rotate(pixel - centre);
        place.cmpgt(-low).all() && place.cmplt(high).all()
    });
    let outside = crop.mean();
    *crop = crop.zip(&frame, |level, inside| if inside { level } else { outside });
    frame
}
