//! Two real captures of one finger, registered by the exported networks. They teach what no
//! rendering can: how one skin really differs between two days, two pressures or two sensors.

use glam::{Affine2, Vec2};
use hoverprint_extract::{CpuInference, Options, Trace, cell_at, extract};
use hoverprint_matcher::{compare, features};
use hoverprint_raster::Plane;
use hoverprint_simulate::Dice;
use hoverprint_simulate::photo::Camera;
use hoverprint_template::{CELL_PX, Descriptors, Kind, Template};
use image::{DynamicImage, RgbImage};
use rayon::prelude::*;

use crate::real::Capture;
use crate::view::{Medium, View, misaligned};

/// Below this score a registration may be wrong.
const MIN_SCORE: f32 = 30.0;
/// How often the first of two prints is turned into a latent.
const LATENT_SHARE: f32 = 0.4;

struct Extracted<'a> {
    source: &'a Capture,
    levels: Plane<u8>,
    /// How far each cell of the canvas is from the template's cells: 1 among them, 0 far away.
    cover: Plane,
    template: Template,
}

pub struct Pairs<'a> {
    captures: Vec<Extracted<'a>>,
    /// Indices of mates: first two prints, then those with a photo.
    mates: [Vec<[usize; 2]>; 2],
}

impl<'a> Pairs<'a> {
    pub fn new(captures: &'a [Capture], inference: &CpuInference) -> anyhow::Result<Self> {
        let mut pairs = Self { captures: Vec::new(), mates: Default::default() };
        let usable = captures.par_iter().filter(|capture| !capture.is_held_out());
        let extracted = usable.map(|source| Extracted::of(source, inference));
        for new in extracted.collect::<anyhow::Result<Vec<_>>>()?.into_iter().flatten() {
            let source = new.source;
            for (index, old) in pairs.captures.iter().enumerate() {
                if source.is_mate_of(old.source)
                    && compare(&new.template, &old.template).score >= MIN_SCORE
                {
                    let has_photo = source.kind == Kind::Photo || old.source.kind == Kind::Photo;
                    pairs.mates[usize::from(has_photo)].push([pairs.captures.len(), index]);
                }
            }
            pairs.captures.push(new);
        }
        Ok(pairs)
    }

    /// Two views of one place, whose skin coordinates are the second capture's canvas, and the
    /// finger's number. Pairs with a photo, which are scarce and matter most, get half the draws.
    pub fn draw(&self, side_px: usize, dice: &mut Dice) -> Option<([View; 2], usize)> {
        let first = dice.below(2);
        let mates = [first, 1 - first]
            .map(|group| &self.mates[group])
            .into_iter()
            .find(|mates| !mates.is_empty())?;
        let [probe, reference] = dice.pick(mates).map(|index| &self.captures[index]);
        let warp = features::register(probe.descriptors()?, reference.descriptors()?)?;
        let middle = probe.cover.centroid() * CELL_PX as f32 + dice.normal_2d(25.0);
        let turn = Affine2::from_scale_angle_translation(
            Vec2::new(dice.sign(), 1.0),
            dice.normal(0.2),
            Vec2::ZERO,
        );
        let is_latent = probe.source.kind == Kind::Contact && dice.chance(LATENT_SHARE);
        let medium = if is_latent { Medium::Latent } else { probe.source.kind.into() };
        let [here, there] =
            [middle, warp.apply(middle)].map(|at| Affine2::from_translation(at) * turn);
        let views = [
            probe.view(medium, here, side_px, |point| warp.apply(point), dice),
            reference.view(reference.source.kind.into(), there, side_px, |point| point, dice),
        ];
        Some((views, probe.source.finger))
    }
}

impl<'a> Extracted<'a> {
    /// None unless the capture shows exactly one usable finger.
    fn of(source: &'a Capture, inference: &CpuInference) -> anyhow::Result<Option<Self>> {
        let options = Options { kind: Some(source.kind), ..Options::default() };
        let mut canvases = Canvases::default();
        let extracted =
            pollster::block_on(extract(inference, &source.open()?, &options, &mut canvases));
        let (Ok(template), Ok([levels])) = (extracted, <[_; 1]>::try_from(canvases.0)) else {
            return Ok(None);
        };
        let mut cover = Plane::filled(levels.width / CELL_PX, levels.height / CELL_PX, 0.0);
        for cell in
            template.fingers[0].descriptors.iter().flat_map(|descriptors| &descriptors.cells)
        {
            cover[(cell.column.into(), cell.row.into())] = 1.0;
        }
        Ok(Some(Self { source, levels, cover: cover.blurred(1.0), template }))
    }

    fn descriptors(&self) -> Option<&Descriptors> {
        self.template.fingers[0].descriptors.as_ref()
    }

    fn view(
        &self,
        medium: Medium,
        canvas_from_view: Affine2,
        side_px: usize,
        skin_of: impl Fn(Vec2) -> Vec2,
        dice: &mut Dice,
    ) -> View {
        // The canvas has its own alignment errors already.
        let canvas_from_image =
            misaligned(canvas_from_view, [side_px; 2], medium.misalignment() - 0.4, dice);
        let levels = Plane::from_fn(side_px, side_px, |pixel| {
            self.levels.sample(canvas_from_image.transform_point2(pixel))
        });
        let levels = Camera::random(dice.between(0.0, 0.6), 0.7, dice).record(&levels, dice);
        let skin_at = |pixel| {
            let point = canvas_from_image.transform_point2(pixel);
            (self.levels.contains(point) && self.cover.sample(cell_at(point, CELL_PX)) > 0.25)
                .then(|| skin_of(point))
        };
        View::of(&levels, medium, skin_at, dice)
    }
}

#[derive(Default)]
struct Canvases(Vec<Plane<u8>>);

impl Trace for Canvases {
    fn wants_pictures(&self) -> bool {
        true
    }

    fn picture(&mut self, name: &str, picture: RgbImage) {
        if name.ends_with("-unwarped") {
            let gray = DynamicImage::from(picture).into_luma8();
            self.0.push(Plane::from_gray(&gray).map(|level| level as u8));
        }
    }
}
