use glam::{Affine2, Vec2};
use hoverprint_raster::Plane;
use hoverprint_template::CELL_PX;

/// From the probe's canvas to the reference's: an affine transform, and the skin's stretch.
pub struct Warp {
    pub affine: Affine2,
    /// x and y in pixels, at each of the probe's grid positions.
    pub stretch: [Plane; 2],
}

impl Warp {
    pub fn new(affine: Affine2, columns: usize, rows: usize) -> Self {
        Self { affine, stretch: [(); 2].map(|()| Plane::filled(columns, rows, 0.0)) }
    }

    pub fn apply(&self, point: Vec2) -> Vec2 {
        let stretch = self.stretch.each_ref().map(|plane| plane.sample(grid_of(point)));
        self.affine.transform_point2(point) + Vec2::from(stretch)
    }

    /// The same as [`Self::apply`] at a cell's middle, without interpolating.
    #[inline]
    pub fn apply_at(&self, place: (usize, usize)) -> Vec2 {
        let point = canvas_of(Vec2::new(place.0 as f32, place.1 as f32));
        self.affine.transform_point2(point) + self.stretch_at(place)
    }

    #[inline]
    pub fn stretch_at(&self, place: (usize, usize)) -> Vec2 {
        Vec2::new(self.stretch[0][place], self.stretch[1][place])
    }

    /// The unit vector that `direction` at `point` turns into.
    pub fn turn(&self, point: Vec2, direction: Vec2) -> Vec2 {
        let step = direction * CELL_PX as f32;
        (self.apply(point + step) - self.apply(point - step)).normalize_or_zero()
    }
}

#[inline]
pub(crate) fn canvas_of(grid: Vec2) -> Vec2 {
    (grid + 0.5) * CELL_PX as f32 - 0.5
}

#[inline]
pub(crate) fn grid_of(canvas: Vec2) -> Vec2 {
    (canvas + 0.5) / CELL_PX as f32 - 0.5
}
