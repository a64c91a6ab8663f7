//! Splits the fingers that a session asks for into what a person shows at one time.

use hoverprint_template::FingerPosition::{self, *};
use hoverprint_template::Template;

use crate::Problem;
use crate::guidance::Wanted;

pub const RIGHT_HAND: [FingerPosition; 4] = [RightIndex, RightMiddle, RightRing, RightLittle];
pub const LEFT_HAND: [FingerPosition; 4] = [LeftIndex, LeftMiddle, LeftRing, LeftLittle];

/// The fingers of a plan that a page asks for by name.
pub fn named(name: &str) -> Result<Vec<FingerPosition>, Problem> {
    Ok(match name {
        "any" => Vec::new(),
        "finger" => vec![Unknown],
        "right-hand" => RIGHT_HAND.into(),
        "left-hand" => LEFT_HAND.into(),
        "thumbs" => vec![RightThumb, LeftThumb],
        "ten" => FingerPosition::ALL[1..].into(),
        _ => {
            let known = "any, finger, right-hand, left-hand, thumbs or ten";
            return Err(Problem::new("invalid-argument", format!("a plan is {known}, not {name}")));
        }
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// One finger or a whole hand, as the person likes.
    Anything,
    Finger(FingerPosition),
    Hand([FingerPosition; 4]),
}

impl Step {
    pub fn wanted(self) -> Wanted {
        match self {
            Self::Anything => Wanted::Any,
            Self::Finger(_) => Wanted::One,
            Self::Hand(hand) => Wanted::Hand(hand),
        }
    }
}

/// One capture in the making.
#[derive(Clone)]
pub struct Plan {
    steps: Vec<Step>,
    next: usize,
    skips_left: usize,
    template: Option<Template>,
    /// As it was before the last step was accepted.
    before: Option<Box<Self>>,
}

impl Plan {
    pub fn new(fingers: &[FingerPosition], min_fingers: usize) -> Self {
        let is_whole = |hand: &[FingerPosition; 4]| hand.iter().all(|p| fingers.contains(p));
        let hands: Vec<_> = [RIGHT_HAND, LEFT_HAND].into_iter().filter(is_whole).collect();
        let others = fingers.iter().copied().filter(|p| !hands.as_flattened().contains(p));
        let mut steps: Vec<_> =
            hands.iter().copied().map(Step::Hand).chain(others.map(Step::Finger)).collect();
        if steps.is_empty() {
            steps.push(Step::Anything);
        }
        let skips_left = fingers.len().saturating_sub(min_fingers.max(1));
        Self { steps, next: 0, skips_left, template: None, before: None }
    }

    pub fn step(&self) -> Option<Step> {
        self.steps.get(self.next).copied()
    }

    /// The steps done or skipped, and all steps.
    pub fn progress(&self) -> (usize, usize) {
        (self.next, self.steps.len())
    }

    pub fn can_skip(&self) -> bool {
        self.skips_left > 0 || matches!(self.step(), Some(Step::Hand(_)))
    }

    /// A hand is not left out, but asked for again finger by finger.
    pub fn skip(&mut self) {
        if let Some(Step::Hand(hand)) = self.step() {
            self.steps.splice(self.next..=self.next, hand.map(Step::Finger));
        } else if self.can_skip() {
            self.skips_left -= 1;
            self.next += 1;
        }
    }

    /// Takes the current step's fingers, and gives them its position.
    pub fn accept(&mut self, mut shown: Template) {
        self.before = Some(Box::new(self.clone()));
        if let Some(Step::Finger(position)) = self.step() {
            shown.fingers.iter_mut().for_each(|finger| finger.position = position);
        }
        match &mut self.template {
            Some(template) => template.fingers.append(&mut shown.fingers),
            None => self.template = Some(shown),
        }
        self.next += 1;
    }

    pub fn can_retake(&self) -> bool {
        self.before.is_some()
    }

    /// Goes back to the last step that was accepted.
    pub fn retake(&mut self) {
        if let Some(before) = self.before.take() {
            *self = *before;
        }
    }

    /// The fingers accepted so far.
    pub fn template(&self) -> Option<&Template> {
        self.template.as_ref()
    }
}

#[cfg(test)]
mod tests {
    use hoverprint_template::{DescriptorSpace, Finger, Kind};

    use super::*;

    fn shown() -> Template {
        let (minutiae, descriptors) = (Vec::new(), None);
        let finger =
            Finger { position: Unknown, quality: 50, canvas_ppi: None, minutiae, descriptors };
        Template { kind: Kind::Photo, space: DescriptorSpace::NONE, fingers: vec![finger] }
    }

    #[test]
    fn fingers_are_labelled_and_only_as_many_skipped_as_the_session_allows() {
        let mut plan = Plan::new(&[RightIndex, LeftIndex, LeftThumb], 2);
        plan.accept(shown());
        plan.skip();
        plan.skip();
        assert_eq!(plan.step(), Some(Step::Finger(LeftThumb)));
        plan.accept(shown());
        let positions: Vec<_> =
            plan.template().unwrap().fingers.iter().map(|f| f.position).collect();
        assert_eq!((plan.step(), positions), (None, vec![RightIndex, LeftThumb]));
    }

    #[test]
    fn ten_fingers_are_two_hands_and_two_thumbs_and_a_hand_can_be_split() {
        let mut plan = Plan::new(&FingerPosition::ALL[1..], 10);
        assert_eq!((plan.step(), plan.progress()), (Some(Step::Hand(RIGHT_HAND)), (0, 4)));
        plan.skip();
        assert_eq!((plan.step(), plan.progress()), (Some(Step::Finger(RightIndex)), (0, 7)));
        assert!(!plan.can_skip());
    }

    #[test]
    fn a_retake_forgets_the_last_finger_and_the_skips_since() {
        let mut plan = Plan::new(&[RightIndex, LeftIndex, LeftThumb, RightThumb], 3);
        assert!(!plan.can_retake());
        plan.accept(shown());
        plan.accept(shown());
        plan.skip();
        plan.retake();
        assert_eq!((plan.step(), plan.can_skip()), (Some(Step::Finger(LeftIndex)), true));
        assert_eq!(plan.template().unwrap().fingers.len(), 1);
    }

    #[test]
    fn named_plans_have_their_steps() {
        let steps = |name| Plan::new(&named(name).unwrap(), 1).steps;
        assert_eq!(steps("any"), [Step::Anything]);
        assert_eq!(steps("left-hand"), [Step::Hand(LEFT_HAND)]);
        assert_eq!(steps("thumbs"), [RightThumb, LeftThumb].map(Step::Finger));
        assert_eq!(named("toes").unwrap_err().code, "invalid-argument");
    }

    #[test]
    fn a_capture_cannot_be_skipped_whole() {
        assert!(!Plan::new(&[], 0).can_skip());
        assert!(!Plan::new(&[RightIndex], 0).can_skip());
    }
}
