//! Turns what the camera sees into one instruction at a time.

use glam::Vec2;
use hoverprint_template::FingerPosition;
use serde::{Deserialize, Serialize};

use crate::Problem;
use crate::parameters::*;

/// A fingertip, in the frame's pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub centre: Vec2,
    /// A unit vector towards the tip.
    pub direction: Vec2,
    pub width_px: f32,
}

/// What segmentation found in one frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    pub frame_px: Vec2,
    /// The mean grey level, from 0 to 1.
    pub brightness: f32,
    pub fingertips: Vec<Outline>,
}

impl Sighting {
    /// Whether someone is holding a finger up to the camera.
    pub fn has_hand(&self) -> bool {
        self.fingertips.iter().any(|tip| tip.width_px >= MIN_PRESENT_WIDTH_PX)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    ShowFinger,
    ShowAllFingers,
    OneFingerOnly,
    OtherHand,
    ShowPad,
    Closer,
    Further,
    Centre,
    HoldStill,
    MoreLight,
    LessGlare,
    TakeAway,
}

impl Instruction {
    pub const fn code(self) -> &'static str {
        match self {
            Self::ShowFinger => "show-finger",
            Self::ShowAllFingers => "show-all-fingers",
            Self::OneFingerOnly => "one-finger-only",
            Self::OtherHand => "other-hand",
            Self::ShowPad => "show-pad",
            Self::Closer => "closer",
            Self::Further => "further",
            Self::Centre => "centre",
            Self::HoldStill => "hold-still",
            Self::MoreLight => "more-light",
            Self::LessGlare => "less-glare",
            Self::TakeAway => "take-away",
        }
    }

    /// What to do about one of the extractor's refusal codes. `None` for any other code.
    pub fn for_refusal(code: &str) -> Option<Self> {
        match code {
            "no-finger" => Some(Self::ShowFinger),
            "no-print" => Some(Self::ShowPad),
            "blurred" => Some(Self::HoldStill),
            "dark" => Some(Self::MoreLight),
            "glare" => Some(Self::LessGlare),
            "too-far" => Some(Self::Closer),
            "cut-off" => Some(Self::Centre),
            _ => None,
        }
    }
}

/// What a capture must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Any,
    One,
    /// The four fingers of one hand.
    Hand([FingerPosition; 4]),
}

impl Wanted {
    /// Takes the positions that the extractor gave to the fingers that it accepted.
    pub fn objection(self, found: &[FingerPosition]) -> Option<Instruction> {
        self.miscount(found.len()).or(match self {
            Self::Hand(_) if found.contains(&FingerPosition::Unknown) => {
                Some(Instruction::ShowAllFingers)
            }
            Self::Hand(hand) if !found.iter().all(|position| hand.contains(position)) => {
                Some(Instruction::OtherHand)
            }
            _ => None,
        })
    }

    fn miscount(self, found: usize) -> Option<Instruction> {
        match self {
            _ if found == 0 => Some(Instruction::ShowFinger),
            Self::One if found > 1 => Some(Instruction::OneFingerOnly),
            Self::Hand(hand) if found != hand.len() => Some(Instruction::ShowAllFingers),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Advice {
    pub instruction: Instruction,
    /// The fingers are in place and steady, so this frame is worth an extraction.
    pub extract: bool,
}

/// Follows one capture, from an empty frame to a good one or a time-out.
pub struct Guide {
    wanted: Wanted,
    frame_px: Vec2,
    rest: Option<(f64, Vec2)>,
    refusal: Option<(f64, Instruction)>,
    blurred_frames: u32,
    /// The last instruction given to a finger in view.
    obstacle: Option<Instruction>,
}

impl Guide {
    pub fn new(wanted: Wanted) -> Self {
        let frame_px = Vec2::ZERO;
        Self { wanted, frame_px, rest: None, refusal: None, blurred_frames: 0, obstacle: None }
    }

    pub fn see(&mut self, now_ms: f64, sighting: &Sighting) -> Advice {
        self.frame_px = sighting.frame_px;
        let advice = if let Some(instruction) = self.misplacement(sighting) {
            self.rest = None;
            Advice { instruction, extract: false }
        } else {
            let refusal = self.refusal.filter(|(at_ms, _)| now_ms - at_ms < REFUSAL_SHOWN_MS);
            Advice {
                instruction: refusal.map_or(Instruction::HoldStill, |(_, remedy)| remedy),
                extract: self.is_steady(now_ms, &sighting.fingertips),
            }
        };
        if advice.instruction != Instruction::ShowFinger {
            self.obstacle = Some(advice.instruction);
        }
        advice
    }

    /// Notes that the quality gate refused a steady frame, with [`Instruction::for_refusal`].
    pub fn refused(&mut self, now_ms: f64, remedy: Instruction) {
        let blurred = remedy == Instruction::HoldStill;
        self.blurred_frames = if blurred { self.blurred_frames + 1 } else { 0 };
        let remedy = if self.is_out_of_focus() { Instruction::Further } else { remedy };
        self.refusal = Some((now_ms, remedy));
    }

    /// Whether a steady finger stays blurred, as on a phone that cannot focus at close range.
    pub fn is_out_of_focus(&self) -> bool {
        self.blurred_frames >= OUT_OF_FOCUS_FRAMES
    }

    /// Why time ran out: the camera, or the way the finger was held.
    pub fn diagnosis(&self) -> Problem {
        let needed_px = match self.wanted {
            Wanted::Hand(_) => MIN_HAND_FRAME_PX,
            _ => MIN_FRAME_PX,
        };
        if self.frame_px.max_element() < needed_px {
            let Vec2 { x, y } = self.frame_px;
            Problem::new("camera-too-coarse", format!("the camera's frames are {x}×{y}"))
        } else if self.blurred_frames >= CANNOT_FOCUS_FRAMES {
            Problem::new("camera-cannot-focus", "a steady finger never came into focus")
        } else {
            Problem::new("timeout", self.obstacle.unwrap_or(Instruction::ShowFinger).code())
        }
    }

    fn misplacement(&self, sighting: &Sighting) -> Option<Instruction> {
        let tips = &sighting.fingertips;
        if tips.is_empty() && sighting.brightness < DARK_BRIGHTNESS {
            return Some(Instruction::MoreLight);
        }
        let too_far = tips.iter().all(|tip| tip.width_px < MIN_FINGER_WIDTH_PX);
        self.wanted.miscount(tips.len()).or(too_far.then_some(Instruction::Closer))
    }

    fn is_steady(&mut self, now_ms: f64, tips: &[Outline]) -> bool {
        let count = tips.len() as f32;
        let centre = tips.iter().map(|tip| tip.centre).sum::<Vec2>() / count;
        let radius_px = STEADY_RADIUS_WIDTHS * tips.iter().map(|t| t.width_px).sum::<f32>() / count;
        self.rest.take_if(|(_, rest)| rest.distance(centre) > radius_px);
        let (since_ms, _) = *self.rest.get_or_insert((now_ms, centre));
        now_ms - since_ms >= STEADY_MS
    }
}
