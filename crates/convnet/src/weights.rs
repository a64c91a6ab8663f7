//! A convolution's weights, and their layout for the kernel.

/// Output channels are computed this many at a time, and padded to a multiple of it.
pub(crate) const PANEL: usize = 16;

/// Two inputs' weights for each output channel of a panel, on a cache line of their own.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Line(pub [i16; 2 * PANEL]);

/// A convolution as ONNX stores it, with its ReLU.
pub(crate) struct Weights {
    /// `[output, input, row, column]`.
    pub taps: Vec<i8>,
    /// What one step of each output's taps is worth.
    pub scales: Vec<f32>,
    pub bias: Vec<f32>,
    pub inputs: usize,
    pub side: usize,
    pub stride: usize,
    pub has_relu: bool,
}

impl Weights {
    pub fn panels(&self) -> usize {
        self.bias.len().div_ceil(PANEL)
    }

    /// The taps of a pair of `(input, place)`. They are zero in padded channels.
    pub fn line(&self, panel: usize, pair: [(usize, usize); 2]) -> Line {
        Line(std::array::from_fn(|lane| {
            let (output, (input, place)) = (panel * PANEL + lane / 2, pair[lane % 2]);
            if output < self.bias.len() && input < self.inputs {
                self.taps[(output * self.inputs + input) * self.side * self.side + place].into()
            } else {
                0
            }
        }))
    }

    pub fn finish(&self) -> Finish {
        let padded = |values: &[f32]| {
            let mut values = values.to_vec();
            values.resize(self.panels() * PANEL, 0.0);
            values
        };
        let floor = if self.has_relu { 0 } else { i32::MIN };
        Finish { scales: padded(&self.scales), bias: padded(&self.bias), floor }
    }
}

/// From each padded output channel's sum to its value.
pub(crate) struct Finish {
    pub scales: Vec<f32>,
    pub bias: Vec<f32>,
    /// The least value, by its bits. WebAssembly's maximum of floats is several times slower.
    pub floor: i32,
}

/// The largest size of input for which no sum over these lines can overflow.
pub(crate) fn headroom(lines: &[Line]) -> f32 {
    let mut sums = [0_u32; 2 * PANEL];
    for line in lines {
        sums.iter_mut().zip(line.0).for_each(|(sum, tap)| *sum += u32::from(tap.unsigned_abs()));
    }
    let largest = sums.as_chunks().0.iter().map(|[even, odd]| even + odd).fold(1, u32::max);
    (i32::MAX as u32 / largest) as f32
}
