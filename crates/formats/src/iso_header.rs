//! The start of a representation, which the 2011 editions of ISO 19794-2 and -4 share.

use bytes::Buf;

use crate::FormatError;
use crate::error::take;

/// Capture time (9 bytes), then the device's technology (1), vendor (2) and type (2).
const CAPTURE_BYTES: usize = 14;

/// Splits off one representation. Returns its first quality score and all that follows the
/// certification blocks.
pub fn open_representation<'a>(
    rest: &mut &'a [u8],
    certified: bool,
) -> Result<(Option<u8>, &'a [u8]), FormatError> {
    let mut body = take_sized(rest)?;
    take(&mut body, CAPTURE_BYTES)?;
    let quality_blocks = usize::from(body.try_get_u8()?);
    let quality = take(&mut body, 5 * quality_blocks)?.first().copied();
    if certified {
        let blocks = usize::from(body.try_get_u8()?);
        take(&mut body, 3 * blocks)?;
    }
    Ok((quality, body))
}

/// Splits off a block that starts with its own length, those four bytes included.
pub fn take_sized<'a>(rest: &mut &'a [u8]) -> Result<&'a [u8], FormatError> {
    let length = (rest.try_get_u32()? as usize).checked_sub(4);
    take(rest, length.ok_or(FormatError::Damaged("a record has no length"))?)
}

/// An unknown capture time and device, and no quality block.
pub fn unknown_capture() -> Vec<u8> {
    let mut bytes = vec![0xff; 9];
    bytes.resize(CAPTURE_BYTES + 1, 0);
    bytes
}
