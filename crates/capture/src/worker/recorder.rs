use hoverprint_extract::{Stage, Trace};

use super::pixels;
use crate::js::now_ms;
use crate::protocol::Drawing;

/// Times the stages of one extraction, and keeps their pictures for the stage viewer.
pub struct Recorder {
    pub timings: Vec<(String, f64)>,
    pub pictures: Vec<Drawing>,
    wants_pictures: bool,
    lap_started_ms: f64,
}

impl Recorder {
    pub fn new(wants_pictures: bool) -> Self {
        Self { timings: Vec::new(), pictures: Vec::new(), wants_pictures, lap_started_ms: now_ms() }
    }

    /// A stage that runs once for each finger is summed.
    pub fn lap(&mut self, name: &str) {
        let now_ms = now_ms();
        let elapsed_ms = now_ms - std::mem::replace(&mut self.lap_started_ms, now_ms);
        match self.timings.iter_mut().find(|(stage, _)| stage == name) {
            Some((_, total_ms)) => *total_ms += elapsed_ms,
            None => self.timings.push((name.to_owned(), elapsed_ms)),
        }
    }
}

impl Trace for Recorder {
    fn stage_done(&mut self, stage: Stage) {
        self.lap(stage.name());
    }

    fn wants_pictures(&self) -> bool {
        self.wants_pictures
    }

    fn picture(&mut self, name: &str, picture: image::RgbImage) {
        self.pictures.extend(pixels::drawing(name, &picture));
    }
}
