//! A latent's template as a file, as `docs/latents.md` describes it. Numbers are little-endian.

use bytes::{Buf, BufMut};
use glam::{IVec2, Vec2};
use hoverprint_template::{DescriptorSpace, TemplateError};

use crate::LatentTemplate;
use crate::latent::turn_of_view;
use crate::parameters::{TURNS, ZOOMS};
use crate::view::View;

/// Not an ordinary template's, so that every reader of those refuses it.
const MAGIC: &[u8] = b"HPL";
const VERSION: u8 = 1;
const FULL_WEIGHT: f32 = 255.0;

impl LatentTemplate {
    pub fn is_file(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut body = self.space.0.to_le_bytes().to_vec();
        body.put_u8(self.views.len() as u8);
        for View { grid, .. } in &self.views {
            body.put_u16_le(grid.cells().count() as u16);
            for cell in grid.cells() {
                let (descriptor, weight) = grid.get(cell);
                body.extend([cell.x as u8, cell.y as u8, (weight * FULL_WEIGHT).round() as u8]);
                body.put_u64_le(descriptor);
            }
        }
        [MAGIC, &[VERSION], &crc32fast::hash(&body).to_le_bytes(), &body].concat()
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, TemplateError> {
        let mut body = bytes.strip_prefix(MAGIC).ok_or(TemplateError::NotATemplate)?;
        match body.try_get_u8()? {
            VERSION => {}
            other => return Err(TemplateError::UnknownVersion(other)),
        }
        if body.try_get_u32_le()? != crc32fast::hash(body) {
            return Err(TemplateError::Damaged);
        }
        let (space, count) = (DescriptorSpace(body.try_get_u32_le()?), body.try_get_u8()?.into());
        if !(TURNS..=TURNS * ZOOMS.len()).contains(&count) {
            return Err(TemplateError::Invalid("a wrong number of views"));
        }
        let views = (0..count).map(|index| get_view(&mut body, turn_of_view(index)));
        Ok(Self { space, views: views.collect::<Result<_, _>>()? })
    }
}

/// Only a score comes of a template, so it does not matter where on the latent the views lay.
fn get_view(body: &mut &[u8], turn: Vec2) -> Result<View, TemplateError> {
    let mut view = View::empty(Vec2::ZERO, turn);
    for _ in 0..body.try_get_u16_le()? {
        let cell = IVec2::new(body.try_get_u8()?.into(), body.try_get_u8()?.into());
        let weight = f32::from(body.try_get_u8()?) / FULL_WEIGHT;
        if cell.cmpge(view.grid.size()).any() {
            return Err(TemplateError::Invalid("a cell lies outside the grid"));
        }
        view.grid.set(cell, body.try_get_u64_le()?, weight);
    }
    Ok(view)
}
