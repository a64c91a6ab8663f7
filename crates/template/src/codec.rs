//! The byte layout, as `docs/template.md` describes it. Numbers are little-endian.

use std::num::NonZeroU16;

use bytes::{Buf, BufMut};

use crate::TemplateError::{self, Invalid};
use crate::{
    Cell, DescriptorSpace, Descriptors, Embedding, FULL_WEIGHT, Finger, FingerPosition, Kind,
    Minutia, Template, limits,
};

pub const MAGIC: &[u8; 3] = b"HPT";
pub const FORMAT_VERSION: u8 = 1;

impl Template {
    pub fn encode(&self) -> Result<Vec<u8>, TemplateError> {
        self.validate()?;
        let mut body = vec![self.kind as u8];
        body.put_u32_le(self.space.0);
        body.put_u8(self.fingers.len() as u8);
        self.fingers.iter().for_each(|finger| put_finger(&mut body, finger));

        let mut bytes = MAGIC.to_vec();
        bytes.put_u8(FORMAT_VERSION);
        bytes.put_u32_le(body.len() as u32);
        bytes.put_u32_le(crc32fast::hash(&body));
        bytes.extend(body);
        Ok(bytes)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, TemplateError> {
        let body = &mut open_envelope(bytes)?;
        let kind = match body.try_get_u8()? {
            0 => Kind::Photo,
            1 => Kind::Contact,
            _ => return Err(Invalid("unknown kind of image")),
        };
        let space = DescriptorSpace(body.try_get_u32_le()?);
        let fingers = (0..body.try_get_u8()?).map(|_| get_finger(body, space));
        let template = Self { kind, space, fingers: fingers.collect::<Result<_, _>>()? };
        require(body.is_empty(), "bytes follow the last finger")?;
        template.validate()?;
        Ok(template)
    }

    /// Checks the [`limits`] and the invariants that the fields' docs state.
    pub fn validate(&self) -> Result<(), TemplateError> {
        require(!self.fingers.is_empty(), "it holds no finger")?;
        require(self.fingers.len() <= limits::MAX_FINGERS, "too many fingers")?;
        for finger in &self.fingers {
            require(finger.quality <= 100, "a quality above 100")?;
            require(finger.minutiae.len() <= limits::MAX_MINUTIAE, "too many minutiae")?;
            for minutia in &finger.minutiae {
                let inside = minutia.x_px.max(minutia.y_px) < limits::MAX_CANVAS_PX;
                require(inside, "a minutia lies outside the canvas")?;
                require(is_weight(minutia.confidence), "a minutia's confidence is out of range")?;
            }
            let has_space = self.space != DescriptorSpace::NONE;
            require(finger.descriptors.is_some() == has_space, "descriptors and space disagree")?;
            match &finger.descriptors {
                Some(descriptors) => validate_cells(&descriptors.cells)?,
                None => require(!finger.minutiae.is_empty(), "a finger has no features")?,
            }
        }
        Ok(())
    }
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), TemplateError> {
    if holds { Ok(()) } else { Err(Invalid(otherwise)) }
}

fn is_weight(value: u8) -> bool {
    (1..=FULL_WEIGHT).contains(&value)
}

fn validate_cells(cells: &[Cell]) -> Result<(), TemplateError> {
    require(!cells.is_empty(), "a finger has no features")?;
    require(cells.len() <= limits::MAX_CELLS, "too many cells")?;
    let in_order = cells.is_sorted_by(|a, b| (a.row, a.column) < (b.row, b.column));
    require(in_order, "cells are out of order")?;
    let in_grid = cells.iter().all(|cell| cell.row.max(cell.column) < limits::MAX_GRID_SIDE);
    require(in_grid, "a cell lies outside the grid")?;
    require(cells.iter().all(|cell| is_weight(cell.weight)), "a cell's weight is out of range")
}

fn open_envelope(bytes: &[u8]) -> Result<&[u8], TemplateError> {
    let mut rest = bytes.strip_prefix(MAGIC).ok_or(TemplateError::NotATemplate)?;
    if bytes.len() > limits::MAX_BYTES {
        return Err(TemplateError::TooLarge(bytes.len()));
    }
    let version = rest.try_get_u8()?;
    if version != FORMAT_VERSION {
        return Err(TemplateError::UnknownVersion(version));
    }
    let (length, checksum) = (rest.try_get_u32_le()? as usize, rest.try_get_u32_le()?);
    if rest.len() < length {
        return Err(TemplateError::Truncated);
    }
    if rest.len() > length || crc32fast::hash(rest) != checksum {
        return Err(TemplateError::Damaged);
    }
    Ok(rest)
}

fn put_finger(body: &mut Vec<u8>, finger: &Finger) {
    body.put_u8(finger.position.code());
    body.put_u8(finger.quality);
    body.put_u16_le(finger.canvas_ppi.map_or(0, NonZeroU16::get));
    body.put_u8(finger.minutiae.len() as u8);
    for minutia in &finger.minutiae {
        let place = u32::from(minutia.x_px) | u32::from(minutia.y_px) << 10;
        let rest = u32::from(minutia.direction) << 20 | u32::from(minutia.confidence) << 28;
        body.put_u32_le(place | rest);
    }
    if let Some(Descriptors { embedding, cells }) = &finger.descriptors {
        embedding.0.iter().for_each(|&word| body.put_u64_le(word));
        put_cells(body, cells);
    }
}

fn get_finger(body: &mut &[u8], space: DescriptorSpace) -> Result<Finger, TemplateError> {
    let position = FingerPosition::from_code(body.try_get_u8()?);
    let position = position.ok_or(Invalid("unknown finger position"))?;
    let quality = body.try_get_u8()?;
    let canvas_ppi = NonZeroU16::new(body.try_get_u16_le()?);
    let minutiae = (0..body.try_get_u8()?).map(|_| {
        body.try_get_u32_le().map(|word| Minutia {
            x_px: (word & 0x3ff) as u16,
            y_px: (word >> 10 & 0x3ff) as u16,
            direction: (word >> 20) as u8,
            confidence: (word >> 28) as u8,
        })
    });
    let minutiae = minutiae.collect::<Result<_, _>>()?;
    let mut descriptors = None;
    if space != DescriptorSpace::NONE {
        let mut embedding = Embedding([0; 8]);
        for word in &mut embedding.0 {
            *word = body.try_get_u64_le()?;
        }
        descriptors = Some(Descriptors { embedding, cells: get_cells(body)? });
    }
    Ok(Finger { position, quality, canvas_ppi, minutiae, descriptors })
}

/// A four-bit weight for every grid position, zero where there is no cell, then the descriptors.
fn put_cells(body: &mut Vec<u8>, cells: &[Cell]) {
    let extent = |of: fn(&Cell) -> u8| usize::from(cells.iter().map(of).max().unwrap_or(0)) + 1;
    let (columns, rows) = (extent(|cell| cell.column), extent(|cell| cell.row));
    let mut weights = vec![0; (columns * rows).div_ceil(2)];
    for cell in cells {
        let index = usize::from(cell.row) * columns + usize::from(cell.column);
        weights[index / 2] |= cell.weight << (index % 2 * 4);
    }
    body.extend([columns as u8, rows as u8]);
    body.extend(weights);
    cells.iter().for_each(|cell| body.put_u64_le(cell.descriptor));
}

fn get_cells(body: &mut &[u8]) -> Result<Vec<Cell>, TemplateError> {
    let (columns, rows) = (usize::from(body.try_get_u8()?), usize::from(body.try_get_u8()?));
    let weights = body.split_off(..(columns * rows).div_ceil(2)).ok_or(TemplateError::Truncated)?;
    let mut cells = Vec::with_capacity((body.len() / 8).min(columns * rows));
    for index in 0..columns * rows {
        let weight = weights[index / 2] >> (index % 2 * 4) & 0xf;
        if weight > 0 {
            let (column, row) = ((index % columns) as u8, (index / columns) as u8);
            cells.push(Cell { column, row, weight, descriptor: body.try_get_u64_le()? });
        }
    }
    Ok(cells)
}
