//! Image files to pictures. The content decides the format, not the name.

use std::io::{Cursor, ErrorKind};

use hoverprint_formats::{FormatError, wsq};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use crate::palette_tiff::PaletteTiff;
use crate::picture::check_size;
use crate::{ExtractError, Picture};

impl Picture {
    /// Reads PNG, JPEG, TIFF, BMP, WebP or WSQ, and applies the EXIF orientation.
    pub fn decode(file: &[u8]) -> Result<Self, ExtractError> {
        if wsq::is_wsq(file) {
            return Self::new(wsq::decode(file)?.into());
        }
        if file.get(4..8) == Some(b"ftyp") {
            return Err(ExtractError::Heif);
        }
        let format = image::guess_format(file).ok().filter(ImageFormat::reading_enabled);
        let format = format.ok_or(ExtractError::UnknownFormat)?;
        let palette = (format == ImageFormat::Tiff).then(|| PaletteTiff::read(file)).flatten();
        let file = palette.as_ref().map_or(file, |palette| &palette.as_grey);
        let mut decoder = ImageReader::with_format(Cursor::new(file), format).into_decoder()?;
        let (width, height) = decoder.dimensions();
        check_size(width, height)?;
        if format == ImageFormat::Jpeg && !is_whole_jpeg(file) {
            return Err(ExtractError::Truncated);
        }
        let orientation = decoder.orientation()?;
        let mut image = DynamicImage::from_decoder(decoder)?;
        if let Some(palette) = &palette {
            image = palette.colour(&image.into_luma8()).into();
        }
        Ok(Self::new(image)?.oriented(orientation))
    }
}

/// The JPEG decoder fills a missing end with grey and reports nothing. Segments are skipped by
/// their lengths, because a thumbnail inside one has an end marker of its own.
fn is_whole_jpeg(file: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    let mut rest = &file[2..];
    while let [0xff, marker, high, low, ..] = *rest {
        let length = match marker {
            START_OF_SCAN => break,
            0xff => 1,
            _ => 2 + usize::from(u16::from_be_bytes([high, low])),
        };
        rest = rest.get(length..).unwrap_or_default();
    }
    rest.windows(2).rev().any(|pair| pair == END_OF_IMAGE)
}

impl From<ImageError> for ExtractError {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
                Self::Truncated
            }
            error => Self::Unreadable(error.to_string()),
        }
    }
}

impl From<FormatError> for ExtractError {
    fn from(error: FormatError) -> Self {
        match error {
            FormatError::Truncated => Self::Truncated,
            error => Self::Unreadable(error.to_string()),
        }
    }
}
