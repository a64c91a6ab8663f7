//! A convolution's input: padded, and rounded to 16-bit steps of a unit that suits its range.

use crate::buffer::Buffer;
use crate::tensor::{Shape, Tensor};

/// Leaves room for the sum of a tile's rounding errors.
pub(crate) const MAX_STEPS: f32 = 32_700.0;

pub(crate) struct Rounded {
    pub shape: Shape,
    /// With one more at the end, to complete the pair of a patch of odd length.
    pub steps: Buffer<i16>,
}

impl Rounded {
    /// `margin` zeros above and to the left, and as many as fill the size below and to the right.
    #[inline(always)]
    pub fn new(tensor: &Tensor, unit: f32, margin: usize, [height, width]: [usize; 2]) -> Self {
        /// In a float of this size, the last bits are the nearest whole number.
        const SHIFT: f32 = (3 << 22) as f32;
        let shape = Shape { height, width, ..tensor.shape };
        let (mut steps, gain) = (Buffer::stale(shape.len() + 1), 1.0 / unit.max(f32::MIN_POSITIVE));
        let mut end = 0;
        for (y, row) in tensor.values.chunks_exact(tensor.shape.row_len()).enumerate() {
            let start = ((y + margin) * width + margin) * shape.channels;
            steps[end..start].fill(0);
            for (step, value) in steps[start..].iter_mut().zip(row) {
                *step = (value * gain + SHIFT).to_bits() as i16;
            }
            end = start + row.len();
        }
        steps[end..].fill(0);
        Self { shape, steps }
    }
}

/// How far the values reach from zero: on their wider side, and on the other.
#[inline(always)]
pub(crate) fn reach(values: &[f32]) -> [f32; 2] {
    // Among floats of one sign the bits order as the sizes do, and integer maxima vectorise.
    let (mut positive, mut negative) = (0_i32, (-0.0_f32).to_bits());
    for value in values {
        positive = positive.max(value.to_bits() as i32);
        negative = negative.max(value.to_bits());
    }
    let (above, below) = (f32::from_bits(positive as u32), -f32::from_bits(negative));
    [above.max(below), above.min(below)]
}
