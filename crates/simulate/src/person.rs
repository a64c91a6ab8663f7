//! Finished pictures of simulated people, for tests, demos and `hoverprint simulate`.

use std::f32::consts::FRAC_PI_2;
use std::sync::OnceLock;

use glam::{Affine2, Vec2};
use hoverprint_template::{FingerPosition, NOMINAL_CANVAS_PPI};
use image::{GrayImage, RgbImage};

use crate::photo::{self, Camera, PlacedFinger, Scene};
use crate::{Dice, Impression, Master};

const FRAME: Vec2 = Vec2::new(1920.0, 1080.0);
const PLATEN: Vec2 = Vec2::new(400.0, 500.0);
const SCANNER_PPI: f32 = 500.0;
/// A cooperative person in ordinary light.
const USUAL_SEVERITY: f32 = 0.15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hand {
    Left,
    Right,
}

impl Hand {
    /// Index to little finger.
    pub fn fingers(self) -> [FingerPosition; 4] {
        let index = if self == Self::Right {
            FingerPosition::RightIndex
        } else {
            FingerPosition::LeftIndex
        };
        std::array::from_fn(|offset| FingerPosition::ALL[usize::from(index.code()) + offset])
    }
}

/// Ten fingers and a skin tone. The same seeds always give the same pictures.
pub struct Person {
    seed: u64,
    masters: [OnceLock<Master>; FingerPosition::ALL.len()],
    /// From 0 for the lightest skin to 1 for the darkest.
    pub skin_tone: f32,
    pub severity: f32,
}

impl Person {
    pub fn new(seed: u64) -> Self {
        let skin_tone = Dice::new(seed).between(0.0, 1.0);
        Self { seed, masters: Default::default(), skin_tone, severity: USUAL_SEVERITY }
    }

    pub fn master(&self, position: FingerPosition) -> &Master {
        let grow = || Master::random(&mut Dice::branch(self.seed, position.code().into()));
        self.masters[usize::from(position.code())].get_or_init(grow)
    }

    /// A flat impression at 500 ppi.
    pub fn scan(&self, position: FingerPosition, seed: u64) -> GrayImage {
        let dice = &mut self.dice(position, seed);
        let scale = Vec2::splat(SCANNER_PPI / NOMINAL_CANVAS_PPI);
        let centre = PLATEN / 2.0 + dice.normal_2d(12.0);
        let image_from_glass =
            Affine2::from_scale_angle_translation(scale, dice.normal(0.12), centre);
        let impression =
            Impression::new(self.master(position), image_from_glass.inverse(), self.severity, dice);
        impression.render(PLATEN.x as usize, PLATEN.y as usize, dice).to_gray()
    }

    /// A 1920×1080 frame of one finger, pointing roughly up.
    pub fn photo(&self, position: FingerPosition, seed: u64) -> RgbImage {
        self.photo_with_mask(position, seed).0
    }

    /// [`Self::photo`], and a mask that is white on the distal phalanx.
    pub fn photo_with_mask(&self, position: FingerPosition, seed: u64) -> (RgbImage, GrayImage) {
        let dice = &mut self.dice(position, !seed);
        let scale = dice.between(1.4, 1.9);
        let centre = FRAME / 2.0 + dice.normal_2d(35.0);
        let image_from_finger = Affine2::from_scale_angle_translation(
            Vec2::new(-scale, scale),
            dice.normal(0.2),
            centre,
        );
        let finger = PlacedFinger::new(
            self.master(position),
            image_from_finger.inverse(),
            self.severity,
            dice,
        );
        let mask = GrayImage::from_fn(FRAME.x as u32, FRAME.y as u32, |x, y| {
            let hit = finger.hit(Vec2::new(x as f32, y as f32));
            [255 * u8::from(hit.is_some_and(|hit| hit.point.y < finger.shape.joint_y_px))].into()
        });
        (self.photograph(vec![finger], scale, dice), mask)
    }

    /// A 1920×1080 frame of four fingers, reaching in from the side.
    pub fn hand_photo(&self, hand: Hand, seed: u64) -> RgbImage {
        let dice = &mut self.dice(hand.fingers()[0], seed.rotate_left(32));
        let side = if hand == Hand::Right { 1.0 } else { -1.0 };
        let scale = dice.between(0.98, 1.05);
        let centre = FRAME / 2.0 + Vec2::new(-side * 380.0, -105.0);
        let angle = -side * FRAC_PI_2 + dice.normal(0.02);
        let hand_from_image =
            Affine2::from_scale_angle_translation(Vec2::new(-side * scale, scale), angle, centre)
                .inverse();
        let masters = hand.fingers().map(|position| self.master(position));
        let mut fingers = photo::four_fingers(masters, hand_from_image, self.severity, dice);
        // A left hand is laid out as a right hand's mirror image, but its prints are its own.
        for finger in &mut fingers {
            finger.finger_from_image =
                Affine2::from_scale(Vec2::new(side, 1.0)) * finger.finger_from_image;
        }
        photo::add_palm(&mut fingers, hand_from_image, dice);
        self.photograph(fingers, scale, dice)
    }

    fn dice(&self, position: FingerPosition, seed: u64) -> Dice {
        Dice::branch(self.master(position).anatomy_seed, seed ^ 0x5eed_0000)
    }

    fn photograph(&self, fingers: Vec<PlacedFinger>, scale: f32, dice: &mut Dice) -> RgbImage {
        let scene = Scene { fingers, skin_tone: self.skin_tone, severity: self.severity };
        let light = scene.paint(photo::backdrop(FRAME.x as usize, FRAME.y as usize, dice), dice);
        Camera::random(self.severity, scale, dice).record_colour(&light, dice)
    }
}

/// A 1920×1080 frame with no hand in it.
pub fn empty_scene(seed: u64) -> RgbImage {
    Person::new(seed).photograph(Vec::new(), 1.0, &mut Dice::new(seed))
}
