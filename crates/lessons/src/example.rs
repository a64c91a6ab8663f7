use std::io::{self, ErrorKind, Write};
use std::sync::Once;

use anyhow::Result;
use hoverprint_raster::Plane;
use hoverprint_simulate::Dice;

pub struct Array {
    name: &'static str,
    shape: Vec<usize>,
    values: Vec<f32>,
}

impl Array {
    pub fn new(name: &'static str, shape: &[usize], values: Vec<f32>) -> Self {
        assert_eq!(shape.iter().product::<usize>(), values.len(), "{name}");
        Self { name, shape: shape.to_vec(), values }
    }

    /// `[view, channel, row, column]`, from one grid of cells for each view.
    pub fn of_cells<T: Copy, const N: usize>(
        name: &'static str,
        views: &[Plane<T>],
        channels: impl Fn(T) -> [f32; N],
    ) -> Self {
        let mut values = Vec::new();
        for view in views.iter().map(|view| view.map(&channels)) {
            (0..N).for_each(|channel| values.extend(view.values.iter().map(|cell| cell[channel])));
        }
        Self::new(name, &[views.len(), N, views[0].height, views[0].width], values)
    }
}

/// Writes one example whole, and returns whether the reader wants more.
pub fn send(example: Vec<Array>) -> io::Result<bool> {
    static HEADER: Once = Once::new();
    let (mut out, mut bytes) = (io::stdout().lock(), Vec::new());
    HEADER.call_once(|| {
        let layout: Vec<_> = example.iter().map(|array| (array.name, &array.shape)).collect();
        bytes.extend(format!("{}\n", serde_json::json!(layout)).bytes());
    });
    example.iter().for_each(|array| bytes.extend_from_slice(bytemuck::cast_slice(&array.values)));
    match out.write_all(&bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true),
    }
}

/// Sends examples from every core, for as long as they are read.
pub fn stream(seed: u64, example: impl Fn(&mut Dice) -> Result<Vec<Array>> + Sync) -> Result<()> {
    let results = rayon::broadcast(|thread| {
        let dice = &mut Dice::branch(seed, thread.index() as u64);
        while send(example(dice)?)? {}
        Ok(())
    });
    results.into_iter().collect()
}
