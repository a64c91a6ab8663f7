use std::io::{self, ErrorKind, Write};

use hoverprint_raster::Plane;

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

#[derive(Default)]
pub struct Writer {
    has_header: bool,
}

impl Writer {
    /// Returns whether the reader wants more.
    pub fn send(&mut self, example: Vec<Array>) -> io::Result<bool> {
        let mut bytes = Vec::new();
        if !std::mem::replace(&mut self.has_header, true) {
            let layout: Vec<_> = example.iter().map(|array| (array.name, &array.shape)).collect();
            writeln!(bytes, "{}", serde_json::to_string(&layout)?)?;
        }
        example
            .iter()
            .for_each(|array| bytes.extend_from_slice(bytemuck::cast_slice(&array.values)));
        let mut out = io::stdout();
        match out.write_all(&bytes).and_then(|()| out.flush()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
            written => written.map(|()| true),
        }
    }
}
