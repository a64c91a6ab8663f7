//! What a template may hold. Each limit lies above what an extractor produces.

pub const MAX_FINGERS: usize = 10;
/// The most that an ISO 19794-2 record can hold.
pub const MAX_MINUTIAE: usize = 255;
/// Minutiae lie below this in x and y: 78 mm at the nominal resolution.
pub const MAX_CANVAS_PX: u16 = 1024;
/// Columns or rows of dense cells.
pub const MAX_GRID_SIDE: u8 = 64;
pub const MAX_CELLS: usize = 1280;
/// Ten fingers at every other limit come to 134 KB.
pub const MAX_BYTES: usize = 140_000;
