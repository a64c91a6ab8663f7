use glam::Vec2;
use hoverprint_extract::cell_at;
use hoverprint_raster::Plane;
use hoverprint_template::CELL_PX;

/// A picture whose cells have their middles at `places` of a source. Between them the map is linear.
#[inline]
pub(crate) fn render<T>(places: &Plane<Vec2>, value_at: impl Fn(Vec2) -> T) -> Plane<T> {
    let between = |pixel: usize, cells: usize| {
        let place = cell_at(Vec2::splat(pixel as f32), CELL_PX).x;
        let first = (place as usize).min(cells - 2);
        (first, place - first as f32)
    };
    let (width, height) = (places.width * CELL_PX, places.height * CELL_PX);
    let across: Vec<_> = (0..width).map(|x| between(x, places.width)).collect();
    let mut values = Vec::with_capacity(width * height);
    for (above, down) in (0..height).map(|y| between(y, places.height)) {
        let node = |x| places[(x, above)].lerp(places[(x, above + 1)], down);
        let nodes: Vec<Vec2> = (0..places.width).map(node).collect();
        for &(left, share) in &across {
            values.push(value_at(nodes[left].lerp(nodes[left + 1], share)));
        }
    }
    Plane { width, height, values }
}
