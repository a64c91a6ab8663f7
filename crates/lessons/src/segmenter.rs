//! Thumbnails of fingers, hands, prints and empty scenes, with each cell's vote.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine2, Vec2, Vec3};
use hoverprint_extract::parameters::{SEGMENT_STRIDE_PX, THUMBNAIL_PX};
use hoverprint_extract::segment::{UNIT_WIDTH_PX, margin, network_input};
use hoverprint_extract::{Network, cell_centre};
use hoverprint_raster::Plane;
use hoverprint_simulate::photo::{self, PlacedFinger, Shape};
use hoverprint_simulate::{Dice, Impression, Master, Scene};

use crate::example::Array;
use crate::pool::Pool;
use crate::real::{Photo, Photos};

#[derive(Clone, Copy, Default)]
struct Truth {
    phalanx: bool,
    print: bool,
    /// Left out of the loss.
    unsure: bool,
    /// Direction, offset and the logarithm of the width, as the network gives them.
    vote: Option<[f32; 5]>,
}

type Labelled = (Plane<Vec3>, Plane<Truth>);

pub fn example(pool: &Pool, photos: &Photos, dice: &mut Dice) -> Vec<Array> {
    let is_tight = dice.chance(0.35);
    let aspect = if is_tight {
        dice.between(1.15, 2.7)
    } else {
        *dice.pick(&[1.0, 1.33, 1.33, 1.5, 1.78, 1.78])
    };
    let short = (THUMBNAIL_PX as f32 / aspect) as usize;
    let size = if dice.chance(0.5) { [THUMBNAIL_PX, short] } else { [short, THUMBNAIL_PX] };
    let (picture, truth) = match dice.below(100) {
        0..8 => print(pool.draw(dice), size, dice),
        8..13 => surroundings(photos, size, dice),
        13..28 if !photos.fingertips.is_empty() => {
            real_fingertips(dice.pick(&photos.fingertips), size, dice)
        }
        _ => fingers(pool, surroundings(photos, size, dice), is_tight, dice),
    };
    let truth = [truth];
    vec![
        Array::new(
            "input",
            &Network::Segmenter.input_shape(),
            network_input(&develop(&picture, dice)),
        ),
        Array::of_cells("masks", &truth, |truth| [truth.phalanx, truth.print].map(f32::from)),
        Array::of_cells("sure", &truth, |truth| [f32::from(!truth.unsure)]),
        Array::of_cells("has_vote", &truth, |truth| [f32::from(truth.vote.is_some())]),
        Array::of_cells("vote", &truth, |truth| truth.vote.unwrap_or_default()),
    ]
}

/// A finger, alone or with the rest of a hand, and its index.
pub fn fingers_around<'a>(
    pool: &'a Pool,
    master: &'a Master,
    finger_from_image: Affine2,
    has_neighbours: bool,
    severity: f32,
    dice: &mut Dice,
) -> (Vec<PlacedFinger<'a>>, usize) {
    if !has_neighbours {
        return (vec![PlacedFinger::new(master, finger_from_image, severity, dice)], 0);
    }
    let focus = dice.below(4);
    let masters =
        std::array::from_fn(|index| if index == focus { master } else { pool.draw_extra(dice) });
    let mirror = Affine2::from_scale(Vec2::new(dice.sign(), 1.0));
    let mut fingers = photo::four_fingers(masters, mirror, severity, dice);
    fingers
        .iter_mut()
        .for_each(|finger| finger.finger_from_image = mirror * finger.finger_from_image);
    photo::add_palm(&mut fingers, mirror, dice);
    let layout_from_image = fingers[focus].finger_from_image.inverse() * finger_from_image;
    fingers.iter_mut().for_each(|finger| finger.finger_from_image *= layout_from_image);
    (fingers, focus)
}

/// Asks `truth_at` for the pixel in the middle of each cell that lies on the picture.
fn label(picture: &Plane<Vec3>, truth_at: impl Fn(Vec2, (usize, usize)) -> Truth) -> Plane<Truth> {
    let side = THUMBNAIL_PX / SEGMENT_STRIDE_PX;
    Plane::from_fn(side, side, |cell| {
        let pixel = cell_centre(cell, SEGMENT_STRIDE_PX) - margin(picture);
        if picture.contains(pixel) {
            truth_at(pixel, (cell.x as usize, cell.y as usize))
        } else {
            Truth { unsure: true, ..Truth::default() }
        }
    })
}

fn fingers(
    pool: &Pool,
    (behind, behind_truth): Labelled,
    is_tight: bool,
    dice: &mut Dice,
) -> Labelled {
    let (master, size) = (pool.draw_extra(dice), behind.size());
    let has_neighbours = dice.chance(if is_tight { 0.5 } else { 0.72 });
    let (width_px, angle, centre) = if is_tight {
        let lengthwise = if size.x > size.y { FRAC_PI_2 } else { 0.0 } + *dice.pick(&[0.0, PI]);
        let slide = Vec2::from_angle(lengthwise).perp() * dice.normal(36.0);
        (
            size.min_element() * dice.between(0.5, 1.05),
            lengthwise + dice.normal(0.24),
            size / 2.0 + slide + dice.normal_2d(5.0),
        )
    } else {
        let angle = if dice.chance(0.5) {
            dice.angle()
        } else {
            dice.below(4) as f32 * FRAC_PI_2 + dice.normal(0.2)
        };
        let widest = if has_neighbours { 44.0 } else { 100.0 };
        let narrowest = *dice.pick(&[8.0, 14.0]);
        (dice.log_between(narrowest, widest), angle, size * 0.25 + dice.within(size * 0.5))
    };
    let scale = width_px / 2.0 / Shape::of(master.anatomy_seed).half_width_px;
    let image_from_finger = Affine2::from_scale_angle_translation(
        Vec2::new(scale, scale * dice.between(0.88, 1.12)),
        angle,
        centre,
    );
    let severity = dice.between(0.0, 1.0);
    let (fingers, _) =
        fingers_around(pool, master, image_from_finger.inverse(), has_neighbours, severity, dice);
    let scene = Scene { fingers, skin_tone: dice.between(0.0, 1.0), severity };
    let picture = scene.paint(behind, dice);
    let truth = label(&picture, |pixel, cell| {
        let Some((index, hit)) = scene.hit(pixel) else { return behind_truth[cell] };
        let finger = &scene.fingers[index];
        if finger.is_palm || hit.point.y > finger.shape.joint_y_px {
            return Truth::default();
        }
        let image_from_finger = finger.finger_from_image.inverse();
        let width_px = 2.0 * finger.shape.half_width_px * image_from_finger.x_axis.length();
        let (direction, offset) = (
            -image_from_finger.y_axis.normalize(),
            (image_from_finger.translation - pixel) / width_px,
        );
        let vote = [direction.x, direction.y, offset.x, offset.y, (width_px / UNIT_WIDTH_PX).ln()];
        Truth { phalanx: true, vote: Some(vote), ..Truth::default() }
    });
    (picture, truth)
}

fn surroundings(photos: &Photos, [width, height]: [usize; 2], dice: &mut Dice) -> Labelled {
    if photos.scenes.is_empty() || dice.chance(0.65) {
        let picture = photo::backdrop(width, height, dice);
        let truth = label(&picture, |_, _| Truth::default());
        return (picture, truth);
    }
    let scene = dice.pick(&photos.scenes);
    let zoom = dice.log_between(0.15, 1.2);
    let photo_from_image = random_framing(scene, [width, height], zoom, dice);
    let picture = Plane::from_fn(width, height, |pixel| {
        colour_at(scene, photo_from_image.transform_point2(pixel))
    });
    // These scenes hold unlabelled hands. Calling them background would teach that real skin is.
    let truth = label(&picture, |pixel, _| {
        let colour = picture[(pixel.x as usize, pixel.y as usize)];
        Truth {
            unsure: colour.x > 140.0 && colour.x > colour.y + 8.0 && colour.z > 0.55 * colour.x,
            ..Truth::default()
        }
    });
    (picture, truth)
}

fn real_fingertips(source: &Photo, [width, height]: [usize; 2], dice: &mut Dice) -> Labelled {
    let zoom = dice.log_between(0.55, 2.2);
    let photo_from_image = random_framing(source, [width, height], zoom, dice);
    let in_photo = |pixel| {
        Some(photo_from_image.transform_point2(pixel))
            .filter(|point| source.channels[0].contains(*point))
    };
    let picture = Plane::from_fn(width, height, |pixel| {
        in_photo(pixel).map_or(Vec3::splat(110.0), |point| colour_at(source, point))
    });
    let truth = label(&picture, |pixel, _| match in_photo(pixel) {
        Some(point) => Truth {
            phalanx: source.outlines.iter().any(|outline| encloses(outline, point)),
            ..Truth::default()
        },
        None => Truth { unsure: true, ..Truth::default() },
    });
    (picture, truth)
}

fn print(master: &Master, [width, height]: [usize; 2], dice: &mut Dice) -> Labelled {
    let centre = Vec2::new(width as f32, height as f32) / 2.0 + dice.normal_2d(14.0);
    let (scale, angle) =
        (Vec2::splat(dice.log_between(0.3, 1.1)), dice.normal(0.3) + dice.sometimes(0.2, 6.0));
    let image_from_glass = Affine2::from_scale_angle_translation(scale, angle, centre);
    let impression =
        Impression::new(master, image_from_glass.inverse(), dice.between(0.0, 1.0), dice);
    let (is_inverted, tint) =
        (dice.chance(0.05), Vec3::ONE - Vec3::new(0.0, 0.4, 1.0) * dice.sometimes(0.15, 0.3));
    let picture = impression
        .render(width, height, dice)
        .map(|level| tint * if is_inverted { 255.0 - level } else { level });
    let truth = label(&picture, |pixel, _| Truth {
        print: impression.touch_at(impression.skin_at(pixel)) > 0.3,
        ..Truth::default()
    });
    (picture, truth)
}

fn random_framing(
    source: &Photo,
    [width, height]: [usize; 2],
    zoom: f32,
    dice: &mut Dice,
) -> Affine2 {
    let size = source.channels[0].size();
    let angle = dice.below(4) as f32 * FRAC_PI_2 + dice.normal(0.25);
    Affine2::from_scale_angle_translation(
        Vec2::new(dice.sign(), 1.0) * zoom,
        angle,
        size * 0.3 + dice.within(size * 0.4),
    ) * Affine2::from_translation(Vec2::new(width as f32, height as f32) / -2.0)
}

fn colour_at(source: &Photo, point: Vec2) -> Vec3 {
    source.channels.each_ref().map(|channel| channel.sample(point)).into()
}

fn encloses(outline: &[Vec2], point: Vec2) -> bool {
    let edges = outline.iter().zip(outline.iter().cycle().skip(1));
    let crossings = edges.filter(|(a, b)| {
        (a.y > point.y) != (b.y > point.y)
            && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)
    });
    crossings.count() % 2 == 1
}

/// Focus, white balance, saturation, exposure and noise.
fn develop(picture: &Plane<Vec3>, dice: &mut Dice) -> Plane<Vec3> {
    let blur_px = dice.between(0.0, 0.7) + dice.sometimes(0.12, 2.5);
    let [red, green, blue] = photo::channels(picture).map(|channel| channel.blurred(blur_px));
    let warmth = dice.normal(0.05) + dice.sign() * dice.sometimes(0.12, 0.4);
    let gain = Vec3::new(1.0 + warmth, 1.0, 1.0 - warmth)
        * dice.log_between(0.7, 1.25)
        * (1.0 - dice.sometimes(0.12, 0.75) + dice.sometimes(0.2, 0.8));
    let saturation = if dice.chance(0.06) { 0.0 } else { dice.between(0.6, 1.35) };
    let (contrast, noise) = (dice.between(-0.3, 0.7), dice.sometimes(0.5, 3.0));
    let rgb = red.zip(&green, Vec2::new).zip(&blue, Vec2::extend);
    rgb.map(|colour| {
        let colour = (colour * gain / 255.0).clamp(Vec3::ZERO, Vec3::ONE);
        let toned = colour.lerp(colour * colour * (3.0 - 2.0 * colour), contrast) * 255.0;
        Vec3::splat(toned.element_sum() / 3.0).lerp(toned, saturation) + dice.normal(noise)
    })
}
