use std::io::Cursor;

use hayro_jpeg2000::{DecodeSettings, DecoderContext};
use image::{DynamicImage, GrayImage, ImageDecoder, ImageReader};

use crate::error::check_size;
use crate::{FormatError, Label, wsq};

const JPEG_2000_STARTS: [&[u8]; 2] = [b"\0\0\0\x0cjP  ", b"\xff\x4f\xff\x51"];
const UNDECODABLE: FormatError = FormatError::Damaged("an image inside it does not decode");

/// A grey print, dark ridges on a light ground.
#[derive(Clone, PartialEq)]
pub struct Print {
    pub label: Label,
    pub ppi: Option<f32>,
    pub image: GrayImage,
}

/// A print as its file holds it. Decoding waits until it is wanted, so that a file of many images
/// costs the memory of one.
#[derive(Clone, Copy)]
pub struct StoredPrint<'a> {
    pub label: Label,
    pub ppi: Option<f32>,
    pub(crate) coding: Coding,
    pub(crate) data: &'a [u8],
}

#[derive(Clone, Copy)]
pub(crate) enum Coding {
    Raw {
        width: u16,
        height: u16,
        bits: u8,
    },
    /// The data's own signature names the codec: the standards' codes for them disagree.
    Compressed,
}

impl StoredPrint<'_> {
    pub fn decode(&self) -> Result<Print, FormatError> {
        let image = match self.coding {
            Coding::Raw { width, height, bits } => raw(self.data, width, height, bits)?,
            Coding::Compressed => decompress(self.data)?,
        };
        Ok(Print { label: self.label, ppi: self.ppi, image })
    }
}

fn raw(data: &[u8], width: u16, height: u16, bits: u8) -> Result<GrayImage, FormatError> {
    if bits != 8 {
        return Err(FormatError::Unsupported(format!(
            "an uncompressed image of {bits} bits a pixel"
        )));
    }
    check_size(width.into(), height.into())?;
    let pixels = data.get(..usize::from(width) * usize::from(height));
    pixels
        .and_then(|pixels| GrayImage::from_raw(width.into(), height.into(), pixels.to_vec()))
        .ok_or(FormatError::Damaged("an image has fewer pixels than its header states"))
}

fn decompress(data: &[u8]) -> Result<GrayImage, FormatError> {
    if wsq::is_wsq(data) {
        return wsq::decode(data);
    }
    if JPEG_2000_STARTS.iter().any(|start| data.starts_with(start)) {
        return jpeg_2000(data);
    }
    let unreadable = |error| match error {
        image::ImageError::Unsupported(_) => FormatError::Unsupported(
            "an image that is not WSQ, PNG, JPEG 2000 or lossy JPEG".into(),
        ),
        _ => UNDECODABLE,
    };
    let format = image::guess_format(data).map_err(unreadable)?;
    let reader = ImageReader::with_format(Cursor::new(data), format);
    let decoder = reader.into_decoder().map_err(unreadable)?;
    let (width, height) = decoder.dimensions();
    check_size(width as usize, height as usize)?;
    Ok(DynamicImage::from_decoder(decoder).map_err(unreadable)?.into_luma8())
}

fn jpeg_2000(data: &[u8]) -> Result<GrayImage, FormatError> {
    let settings = DecodeSettings { strict: true, ..DecodeSettings::default() };
    let image = hayro_jpeg2000::Image::new(data, &settings).map_err(|_| UNDECODABLE)?;
    check_size(image.width() as usize, image.height() as usize)?;
    if image.color_space().num_channels() != 1 || image.has_alpha() {
        return Err(FormatError::Unsupported("JPEG 2000 in colour".into()));
    }
    let mut context = DecoderContext::default();
    let pixels = image.decode(&mut context).ok().and_then(|decoded| decoded.data_u8().ok());
    pixels
        .and_then(|pixels| GrayImage::from_raw(image.width(), image.height(), pixels))
        .ok_or(UNDECODABLE)
}
