//! Two views each of two fingers, with what lies under every cell.

use glam::{Affine2, Vec2};
use hoverprint_raster::{Plane, ramp};
use hoverprint_simulate::{Dice, Master};
use hoverprint_template::CELL_PX;

use crate::example::Array;
use crate::pairs::Pairs;
use crate::pool::Pool;
use crate::view::{Medium, Spot, View};

/// The trunk is convolutional, so it can learn on pieces.
const SIDE_PX: usize = 160;
/// How often the second finger is the first one's twin, seen at the same place.
const TWIN_SHARE: f32 = 0.6;
/// How often it is two real captures instead.
const REAL_PAIR_SHARE: f32 = 0.3;
const LATENT_SHARE: f32 = 0.18;

#[derive(Clone, Copy, Default)]
struct Truth {
    on_finger: bool,
    skin: Vec2,
    certainty: f32,
    /// 1 when a minutia lies in the cell, falling to 0 a little outside it.
    minutia: f32,
    minutia_offset: Vec2,
    minutia_direction: Vec2,
    doubled_flow: Vec2,
    /// The clean ridges, at every other pixel of the cell.
    ridges: [f32; 16],
}

pub fn example(pool: &Pool, pairs: &Pairs, dice: &mut Dice) -> Vec<Array> {
    let (first, other) = (pool.draw_index(dice), pool.draw_index(dice));
    let place = |dice: &mut Dice| {
        let middle = Vec2::new(dice.normal(22.0), dice.between(-85.0, 75.0));
        Affine2::from_scale_angle_translation(Vec2::new(dice.sign(), 1.0), dice.normal(0.2), middle)
    };
    let (first_place, first_finger) = (place(dice), pool.finger_of(first));
    let mut views = Vec::from(rendered(pool.master(first), first_place, dice));

    let real = dice.chance(REAL_PAIR_SHARE).then(|| pairs.draw(SIDE_PX, dice)).flatten();
    let second_finger = match real.filter(|(_, finger)| Pool::real_finger(*finger) != first_finger)
    {
        Some((pair, finger)) => {
            views.extend(pair.map(unlabelled));
            Pool::real_finger(finger) as f32
        }
        None if dice.chance(TWIN_SHARE) || pool.finger_of(other) == first_finger => {
            views.extend(rendered(pool.twin(first), first_place, dice));
            -1.0 - first as f32
        }
        None => {
            views.extend(rendered(pool.master(other), place(dice), dice));
            pool.finger_of(other) as f32
        }
    };

    let fingers = [first_finger as f32, second_finger].map(|finger| [finger; 2]).concat();
    let (prints, masks, truths): (Vec<_>, Vec<_>, Vec<_>) = views.into_iter().collect();
    let one = |value: f32| [value];
    vec![
        Array::of_cells("input", &prints, one),
        Array::of_cells("mask", &masks, one),
        Array::new("finger", &[fingers.len()], fingers),
        Array::of_cells("on_finger", &truths, |truth| [f32::from(truth.on_finger)]),
        Array::of_cells("skin", &truths, |truth| truth.skin.into()),
        Array::of_cells("certainty", &truths, |truth| [truth.certainty]),
        Array::of_cells("minutia", &truths, |truth| [truth.minutia]),
        Array::of_cells("minutia_offset", &truths, |truth| truth.minutia_offset.into()),
        Array::of_cells("minutia_direction", &truths, |truth| truth.minutia_direction.into()),
        Array::of_cells("flow", &truths, |truth| truth.doubled_flow.into()),
        Array::of_cells("ridges", &truths, |truth| truth.ridges),
    ]
}

/// The print, its mask, and the truth of each cell.
type Labelled = (Plane, Plane, Plane<Truth>);

fn rendered(master: &Master, place: Affine2, dice: &mut Dice) -> [Labelled; 2] {
    let media = if dice.chance(LATENT_SHARE) {
        [Medium::Latent, Medium::Contact]
    } else {
        Medium::pair(dice)
    };
    media.map(|medium| {
        let View { print, mask, spots } = View::render(master, medium, place, [SIDE_PX; 2], dice);
        (print, mask, spots.map(|spot| spot.map(|spot| truth(master, spot)).unwrap_or_default()))
    })
}

/// Of a real view only the places are known, and not that the rest is background.
fn unlabelled(View { print, mask, spots }: View) -> Labelled {
    let truth = |spot: Spot| Truth { on_finger: true, skin: spot.skin, ..Truth::default() };
    (print, mask.map(|_| 0.0), spots.map(|spot| spot.map(truth).unwrap_or_default()))
}

fn truth(master: &Master, Spot { skin, skin_from_pixels }: Spot) -> Truth {
    let pixels_from_skin = skin_from_pixels.inverse();
    let along = Vec2::from_angle(master.flow.doubled_at(skin).to_angle() / 2.0);
    let along = (pixels_from_skin * along).normalize_or_zero();
    let samples = Plane::from_fn(4, 4, |place| {
        master.ridge_at(skin + skin_from_pixels * (2.0 * place - 3.0))
    });
    let mut truth = Truth {
        on_finger: true,
        skin,
        certainty: master.certainty_at(skin),
        doubled_flow: along.rotate(along),
        ridges: std::array::from_fn(|index| samples.values[index]),
        ..Truth::default()
    };
    for minutia in
        master.minutiae.iter().filter(|minutia| minutia.skin.distance_squared(skin) < 150.0)
    {
        let offset = pixels_from_skin * (minutia.skin - skin) / CELL_PX as f32;
        let presence = ramp(offset.abs().max_element(), 0.8, 0.45);
        if presence > truth.minutia {
            truth.minutia = presence;
            truth.minutia_offset = offset;
            truth.minutia_direction = (pixels_from_skin * minutia.direction).normalize_or_zero();
        }
    }
    truth
}
