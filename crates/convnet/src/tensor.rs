use crate::buffer::Buffer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub height: usize,
    pub width: usize,
    pub channels: usize,
}

impl Shape {
    pub fn len(self) -> usize {
        self.height * self.width * self.channels
    }

    pub fn row_len(self) -> usize {
        self.width * self.channels
    }

    pub fn doubled(self) -> Self {
        Self { height: 2 * self.height, width: 2 * self.width, ..self }
    }

    pub fn averaged(self) -> Self {
        Self { height: 1, width: 1, ..self }
    }
}

/// `[row, column, channel]`.
pub(crate) struct Tensor {
    pub shape: Shape,
    pub values: Buffer<f32>,
}

impl Tensor {
    /// Every value is still to be written.
    pub fn stale(shape: Shape) -> Self {
        Self { shape, values: Buffer::stale(shape.len()) }
    }

    pub fn from_planes(shape: Shape, planes: &[f32]) -> Self {
        let mut tensor = Self::stale(shape);
        // A row at a time, which stays in the cache while its channels are filled.
        for (y, row) in tensor.values.chunks_exact_mut(shape.row_len()).enumerate() {
            for (channel, plane) in planes.chunks_exact(shape.height * shape.width).enumerate() {
                let values = &plane[y * shape.width..];
                for (pixel, value) in row.chunks_exact_mut(shape.channels).zip(values) {
                    pixel[channel] = *value;
                }
            }
        }
        tensor
    }

    /// The first `channels`; any others are padding.
    pub fn to_planes(&self, channels: usize) -> Vec<f32> {
        let mut planes = Vec::with_capacity(self.values.len());
        for channel in 0..channels {
            planes.extend(self.pixels().map(|pixel| pixel[channel]));
        }
        planes
    }

    fn pixels(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.shape.channels)
    }

    pub fn plus(&self, other: &Self) -> Self {
        let mut sum = Self::stale(self.shape);
        for ((sum, a), b) in sum.values.iter_mut().zip(&*self.values).zip(&*other.values) {
            *sum = a + b;
        }
        sum
    }

    /// Each pixel becomes four.
    pub fn doubled(&self) -> Self {
        let (mut result, length) = (Self::stale(self.shape.doubled()), self.shape.row_len());
        let rows = self.values.chunks_exact(length).flat_map(|row| [row; 2]);
        let sources = rows.flat_map(|row| row.chunks_exact(self.shape.channels));
        for (pair, source) in result.values.chunks_exact_mut(2 * self.shape.channels).zip(sources) {
            pair.chunks_exact_mut(source.len()).for_each(|pixel| pixel.copy_from_slice(source));
        }
        result
    }

    pub fn averaged(&self) -> Self {
        let mut mean = Self::stale(self.shape.averaged());
        mean.values.fill(0.0);
        let share = 1.0 / self.pixels().len() as f32;
        for pixel in self.pixels() {
            mean.values.iter_mut().zip(pixel).for_each(|(sum, value)| *sum += share * value);
        }
        mean
    }
}
