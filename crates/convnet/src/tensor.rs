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
    pub values: Vec<f32>,
}

impl Tensor {
    pub fn zeros(shape: Shape) -> Self {
        Self { shape, values: vec![0.0; shape.len()] }
    }

    pub fn from_planes(shape: Shape, planes: &[f32]) -> Self {
        let mut tensor = Self::zeros(shape);
        for (channel, plane) in planes.chunks_exact(shape.height * shape.width).enumerate() {
            for (pixel, value) in tensor.values.chunks_exact_mut(shape.channels).zip(plane) {
                pixel[channel] = *value;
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

    /// `margin` zeros above and to the left, and as many as fill the size below and to the right.
    pub fn padded(&self, margin: usize, height: usize, width: usize) -> Self {
        let shape = Shape { height, width, ..self.shape };
        let mut values = Vec::with_capacity(shape.len());
        for (y, row) in self.values.chunks_exact(self.shape.row_len()).enumerate() {
            values.resize(((y + margin) * width + margin) * shape.channels, 0.0);
            values.extend_from_slice(row);
        }
        values.resize(shape.len(), 0.0);
        Self { shape, values }
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self {
            shape: self.shape,
            values: self.values.iter().zip(&other.values).map(|(a, b)| a + b).collect(),
        }
    }

    /// Each pixel becomes four.
    pub fn doubled(&self) -> Self {
        let mut values = Vec::with_capacity(4 * self.values.len());
        for row in self.values.chunks_exact(self.shape.row_len()) {
            let start = values.len();
            for pixel in row.chunks_exact(self.shape.channels) {
                values.extend_from_slice(pixel);
                values.extend_from_slice(pixel);
            }
            values.extend_from_within(start..);
        }
        Self { shape: self.shape.doubled(), values }
    }

    pub fn averaged(&self) -> Self {
        let mut mean = Self::zeros(self.shape.averaged());
        let share = 1.0 / self.pixels().len() as f32;
        for pixel in self.pixels() {
            mean.values.iter_mut().zip(pixel).for_each(|(sum, value)| *sum += share * value);
        }
        mean
    }
}
