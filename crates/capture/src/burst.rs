//! Keeps the best of the few good frames that follow the first.

use crate::parameters::{AMPLE_QUALITY, BURST_FRAMES, BURST_MS};

pub struct Burst<T> {
    best: Option<(u8, T)>,
    frames: usize,
    started_ms: f64,
}

impl<T> Default for Burst<T> {
    fn default() -> Self {
        Self { best: None, frames: 0, started_ms: 0.0 }
    }
}

impl<T> Burst<T> {
    /// `taken_ms` is when the frame was taken, so a slow device makes a shorter burst.
    pub fn offer(&mut self, taken_ms: f64, quality: u8, frame: T) {
        if self.best.is_none() {
            self.started_ms = taken_ms;
        }
        self.frames += 1;
        if self.best.as_ref().is_none_or(|(best, _)| quality > *best) {
            self.best = Some((quality, frame));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.best.is_none()
    }

    /// The best frame, once the burst is over.
    pub fn finish(&mut self, now_ms: f64) -> Option<T> {
        let over = self.frames >= BURST_FRAMES || now_ms - self.started_ms >= BURST_MS;
        self.best.take_if(|(quality, _)| over || *quality >= AMPLE_QUALITY).map(|(_, frame)| frame)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_of_a_full_burst_wins() {
        let mut burst = Burst::default();
        burst.offer(0.0, 40, "first");
        burst.offer(1.0, 55, "second");
        assert_eq!(burst.finish(2.0), None);
        burst.offer(2.0, 50, "third");
        assert_eq!(burst.finish(3.0), Some("second"));
    }

    #[test]
    fn an_ample_frame_ends_the_burst() {
        let mut burst = Burst::default();
        burst.offer(0.0, AMPLE_QUALITY, "ample");
        assert_eq!(burst.finish(0.0), Some("ample"));
    }

    #[test]
    fn one_good_frame_is_kept_when_no_other_follows() {
        let mut burst = Burst::default();
        assert_eq!(burst.finish(5000.0), None);
        burst.offer(5000.0, 40, "only");
        assert_eq!(burst.finish(5001.0), None);
        assert_eq!(burst.finish(5000.0 + BURST_MS), Some("only"));
    }
}
