//! The describer's maps of two whole views of one finger.

use glam::{Affine2, Vec2};
use hoverprint_extract::parameters::CANVAS_PX;
use hoverprint_extract::{CpuInference, Network, describe, embed};
use hoverprint_simulate::Dice;

use crate::example::Array;
use crate::pool::Pool;
use crate::view::{Medium, View};

pub fn example(
    pool: &Pool,
    inference: &CpuInference,
    dice: &mut Dice,
) -> anyhow::Result<Vec<Array>> {
    // The real fingers are few, and would be learnt by heart.
    let index =
        if dice.chance(0.5) { pool.draw_index(dice) } else { Pool::draw_synthetic_index(dice) };
    // A twin and a mirror image are fingers of their own.
    let (is_twin, mirror) = (dice.chance(0.35), dice.sign());
    let (master, finger) = if is_twin {
        (pool.twin(index), index)
    } else {
        (pool.master(index), pool.finger_of(index))
    };
    let identity = 4 * finger + 2 * usize::from(is_twin) + usize::from(mirror > 0.0);
    let (mut input, media) = (Vec::new(), Medium::pair(dice));
    for medium in media {
        let offset = dice.normal_2d(1.0) * Vec2::new(8.0, 18.0);
        let place = Affine2::from_scale_angle_translation(Vec2::new(mirror, 1.0), 0.0, offset);
        let view = View::render(master, medium, place, CANVAS_PX, dice);
        input.extend(embed::network_input(&pollster::block_on(describe::describe(
            inference,
            &view.print,
            &view.mask,
        ))?));
    }
    let [_, channels, rows, columns] = Network::Embedder.input_shape();
    Ok(vec![
        Array::new("input", &[2, channels, rows, columns], input),
        Array::new("is_photo", &[2], media.map(|medium| f32::from(medium == Medium::Photo)).into()),
        Array::new("identity", &[2], vec![identity as f32; 2]),
    ])
}
