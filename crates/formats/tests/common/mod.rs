use hoverprint_formats::minutiae::{Point, View};
use hoverprint_formats::{Label, Print};
use image::{GrayImage, Luma};

/// Concentric ridges, nine pixels apart.
pub fn whorl(width: u32, height: u32) -> GrayImage {
    GrayImage::from_fn(width, height, |x, y| {
        let radius = (x as f32 - width as f32 / 2.0).hypot(y as f32 - height as f32 / 2.0);
        Luma([(128.0 + 100.0 * (radius * std::f32::consts::TAU / 9.0).sin()) as u8])
    })
}

pub fn print(position: u8, width: u32, height: u32) -> Print {
    Print {
        label: Label { position, impression: 1 },
        ppi: Some(1000.0),
        image: whorl(width, height),
    }
}

pub fn view(position: u8) -> View {
    let minutiae = (0..30_u8).map(|index| Point {
        x_px: f32::from(index) * 11.0,
        y_px: 400.0 - f32::from(index) * 7.0,
        angle_deg: f32::from(index) * 12.0,
        kind: index % 3,
        quality: Some(100 - index),
    });
    let label = Label { position, impression: 1 };
    View { label, size_px: [400.0, 500.0], quality: Some(80), minutiae: minutiae.collect() }
}

/// A 2005 image record of one left index at 197 pixels a centimetre.
pub fn iso_2005(compression: u8, data: &[u8]) -> Vec<u8> {
    let general =
        [0, 0, 0, 0, 0, 0, 0, 0, 0, 31, 1, 2, 0, 197, 0, 197, 0, 197, 0, 197, 8, compression, 0, 0];
    let length = (14 + data.len() as u32).to_be_bytes();
    [b"FIR\x00010\0", &general[..], &length, &[7, 1, 1, 50, 0, 0, 48, 0, 40, 0], data].concat()
}
