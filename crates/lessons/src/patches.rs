//! Correlations between patches of a latent and of its print, with the shift and turn between them.

use glam::{Affine2, IVec2, Vec2};
use hoverprint_extract::CpuInference;
use hoverprint_register::grid::{Grid, cell_under, middle_of};
use hoverprint_register::patch::{CORRELATION_SHAPE, SHIFT_UNIT_PX, TURN_UNIT_RAD, correlate};
use hoverprint_register::trunk::describe_tiles;
use hoverprint_simulate::Dice;

use crate::example::Array;
use crate::pool::Pool;
use crate::view::{Medium, Spot, View};

const SIDE_PX: usize = 176;
const PATCHES: usize = 48;
/// How far a matched cell lies from the true one, beyond the rounding to the grid.
const MISS_PX: f32 = 2.5;

pub fn example(
    pool: &Pool,
    inference: &CpuInference,
    dice: &mut Dice,
) -> anyhow::Result<Vec<Array>> {
    loop {
        let master = pool.draw(dice);
        let place = Affine2::from_angle_translation(dice.angle(), dice.normal_2d(30.0));
        let mark = if dice.chance(0.8) { Medium::Latent } else { Medium::Contact };
        let [latent, print] = [mark, Medium::Contact].map(|medium| {
            let view = View::render(master, medium, place, [SIDE_PX; 2], dice);
            describe_tiles(inference, &view.print, &view.mask).map(|(grid, _)| (grid, view))
        });
        let (latent, print) = (latent?, print?);
        let targets = spots(&print);
        let mates = spots(&latent).into_iter().filter_map(|(cell, spot)| {
            let (point, turn_rad) = locate(spot, &targets)?;
            let mate = cell_under(point + dice.normal_2d(MISS_PX));
            (print.0.weight(mate) > 0.0).then_some((cell, mate, point - middle_of(mate), turn_rad))
        });
        let mates: Vec<_> = mates.collect();
        if mates.len() < PATCHES {
            continue;
        }
        let (mut input, mut alignments) = (Vec::new(), Vec::new());
        for _ in 0..PATCHES {
            let &(cell, mate, shift, turn_rad) = dice.pick(&mates);
            input.extend(correlate((&latent.0, cell), (&print.0, mate)).values.as_flattened());
            alignments.extend((shift / SHIFT_UNIT_PX).extend(turn_rad / TURN_UNIT_RAD).to_array());
        }
        return Ok(vec![
            Array::new("input", &[&[PATCHES][..], &CORRELATION_SHAPE].concat(), input),
            Array::new("alignment", &[PATCHES, 3], alignments),
        ]);
    }
}

/// The described cells that lie on the finger.
fn spots((grid, view): &(Grid, View)) -> Vec<(IVec2, Spot)> {
    let spot = |cell: IVec2| Some((cell, view.spots[(cell.x as usize, cell.y as usize)]?));
    grid.cells().filter_map(spot).collect()
}

/// Where a spot of the latent lies on the print, and by how much it is turned there.
fn locate(spot: Spot, print: &[(IVec2, Spot)]) -> Option<(Vec2, f32)> {
    let gap = |other: &Spot| other.skin.distance(spot.skin);
    let (cell, near) = print.iter().min_by(|a, b| gap(&a.1).total_cmp(&gap(&b.1)))?;
    let print_from_skin = near.skin_from_pixels.inverse();
    let print_from_latent = print_from_skin * spot.skin_from_pixels;
    let turn = print_from_latent.x_axis - print_from_latent.y_axis.perp();
    let point = middle_of(*cell) + print_from_skin * (spot.skin - near.skin);
    (gap(near) < SHIFT_UNIT_PX).then_some((point, turn.to_angle()))
}
