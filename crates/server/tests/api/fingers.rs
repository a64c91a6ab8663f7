//! Templates made by hand, which need no networks.

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use hoverprint_template::{
    CELL_PX, Cell, Descriptors, Embedding, FULL_WEIGHT, Finger, FingerPosition, Kind, Minutia,
    Template,
};
use serde_json::{Value, json};

const COLUMNS: u8 = 16;
const ROWS: u8 = 20;

fn flip(rng: &mut Rng, word: u64, bits: usize) -> u64 {
    (0..bits).fold(word, |word, _| word ^ 1 << rng.u32(..64))
}

/// One capture of a finger. Any two takes differ in about ten bits of each descriptor.
pub fn capture(finger: u64, take: u64) -> Template {
    let (mut skin, mut noise) = (Rng::with_seed(finger), Rng::with_seed(!(finger * 1000 + take)));
    let (left, top) = (noise.u8(8..10), noise.u8(8..10));
    let cells = (0..ROWS).flat_map(|row| (0..COLUMNS).map(move |column| (column, row)));
    let cells = cells.map(|(column, row)| Cell {
        column: left + column,
        row: top + row,
        weight: FULL_WEIGHT,
        descriptor: flip(&mut noise, skin.u64(..), 6),
    });
    let cells = cells.collect();
    let px = |cells: u8| u16::from(cells) * CELL_PX as u16;
    let minutiae = (0..36).map(|_| Minutia {
        x_px: px(left) + skin.u16(..px(COLUMNS)) + noise.u16(..2),
        y_px: px(top) + skin.u16(..px(ROWS)) + noise.u16(..2),
        direction: skin.u8(..),
        confidence: FULL_WEIGHT,
    });
    let minutiae = minutiae.collect();
    let embedding = Embedding(std::array::from_fn(|_| flip(&mut noise, skin.u64(..), 4)));
    let finger = Finger {
        position: FingerPosition::Unknown,
        quality: 90,
        canvas_ppi: None,
        minutiae,
        descriptors: Some(Descriptors { embedding, cells }),
    };
    Template {
        kind: Kind::Photo,
        space: hoverprint_extract::DESCRIPTOR_SPACE,
        fingers: vec![finger],
    }
}

pub fn at(position: FingerPosition, mut template: Template) -> Template {
    template.fingers[0].position = position;
    template
}

pub fn joined(mut first: Template, second: Template) -> Template {
    first.fingers.extend(second.fingers);
    first
}

pub fn descriptors(template: &mut Template) -> &mut Descriptors {
    template.fingers[0].descriptors.as_mut().unwrap()
}

/// The same capture, shifted and with a bit of every descriptor changed.
pub fn disguised(mut template: Template) -> Template {
    let mut rng = Rng::with_seed(7);
    for cell in &mut descriptors(&mut template).cells {
        cell.column += 1;
        cell.descriptor = flip(&mut rng, cell.descriptor, 1);
    }
    template.fingers[0].minutiae.iter_mut().for_each(|minutia| minutia.x_px += CELL_PX as u16);
    template
}

pub fn base64(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

pub fn probe(templates: &[Template]) -> Value {
    let encoded = templates.iter().map(|template| base64(&template.encode().unwrap()));
    json!({"templates": encoded.collect::<Vec<_>>()})
}

pub fn enrolment(templates: &[Template]) -> Value {
    with(probe(templates), json!({"consent": "I agree"}))
}

pub fn with(mut body: Value, more: Value) -> Value {
    body.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    body
}
