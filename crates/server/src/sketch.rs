//! Telling a copy of a capture from a new capture of the same finger.
//!
//! A new capture changes several bits of nearly every descriptor. A copy keeps them, also when it
//! is shifted, cropped, relabelled or lightly disturbed.

use hoverprint_template::{Finger, Template};
use serde::{Deserialize, Serialize};

use crate::parameters::{COPIED_BITS, COPY_MISSES, SKETCH_DESCRIPTORS};

/// An even sample of a finger's dense descriptors.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sketch(Vec<u64>);

impl Sketch {
    pub fn of(finger: &Finger) -> Option<Self> {
        let cells = &finger.descriptors.as_ref()?.cells;
        let sample = |index: usize| cells[index * cells.len() / SKETCH_DESCRIPTORS].descriptor;
        Some(Self((0..SKETCH_DESCRIPTORS).map(sample).collect()))
    }

    pub fn of_each_finger(template: &Template) -> Vec<Self> {
        template.fingers.iter().filter_map(Self::of).collect()
    }

    pub fn is_copied_by(&self, finger: &Finger) -> bool {
        finger.descriptors.as_ref().is_some_and(|descriptors| {
            let is_missing = |sketched: &&u64| {
                let mut cells = descriptors.cells.iter();
                cells.all(|cell| (cell.descriptor ^ **sketched).count_ones() > COPIED_BITS)
            };
            self.0.iter().filter(is_missing).nth(COPY_MISSES).is_none()
        })
    }
}

pub fn is_copy(finger: &Finger, original: &Finger) -> bool {
    finger == original || Sketch::of(original).is_some_and(|sketch| sketch.is_copied_by(finger))
}

pub fn copies_any(template: &Template, sketches: &[Sketch]) -> bool {
    sketches.iter().any(|sketch| template.fingers.iter().any(|finger| sketch.is_copied_by(finger)))
}
