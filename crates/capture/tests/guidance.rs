use glam::{Vec2, vec2};
use hoverprint_capture::guidance::{Guide, Instruction, Outline, Sighting, Wanted};
use hoverprint_capture::plan::{LEFT_HAND, RIGHT_HAND};
use hoverprint_template::FingerPosition::Unknown;

fn fingers(count: usize, x: f32, width_px: f32) -> Sighting {
    let tip = |index| Outline {
        centre: vec2(x + index as f32 * width_px, 500.0),
        direction: Vec2::NEG_Y,
        width_px,
    };
    let fingertips = (0..count).map(tip).collect();
    Sighting { frame_px: vec2(1920.0, 1080.0), brightness: 0.5, fingertips }
}

#[test]
fn a_finger_is_extracted_only_once_it_has_come_to_rest() {
    let mut guide = Guide::new(Wanted::Any);
    for frame in 0..20 {
        let moving = fingers(1, 50.0 * frame as f32, 300.0);
        assert!(!guide.see(40.0 * f64::from(frame), &moving).extract);
    }
    assert!(!guide.see(800.0, &fingers(1, 1200.0, 300.0)).extract);
    assert!(guide.see(1000.0, &fingers(1, 1210.0, 300.0)).extract);
}

#[test]
fn a_finger_that_left_has_to_come_to_rest_again() {
    let mut guide = Guide::new(Wanted::Any);
    guide.see(0.0, &fingers(1, 900.0, 300.0));
    guide.see(500.0, &fingers(0, 0.0, 0.0));
    assert!(!guide.see(1000.0, &fingers(1, 900.0, 300.0)).extract);
}

#[test]
fn each_misplacement_has_its_instruction_and_is_never_extracted() {
    let dark = Sighting { brightness: 0.03, ..fingers(0, 0.0, 0.0) };
    for (wanted, sighting, expected) in [
        (Wanted::Any, fingers(0, 0.0, 0.0), Instruction::ShowFinger),
        (Wanted::Any, dark, Instruction::MoreLight),
        (Wanted::Any, fingers(1, 900.0, 60.0), Instruction::Closer),
        (Wanted::One, fingers(4, 300.0, 250.0), Instruction::OneFingerOnly),
        (Wanted::Hand(LEFT_HAND), fingers(3, 300.0, 250.0), Instruction::ShowAllFingers),
    ] {
        let mut guide = Guide::new(wanted);
        guide.see(0.0, &sighting);
        let advice = guide.see(1000.0, &sighting);
        assert_eq!((advice.instruction, advice.extract), (expected, false));
    }
}

#[test]
fn a_refusal_is_shown_for_a_while_and_extraction_goes_on() {
    let (mut guide, steady) = (Guide::new(Wanted::Any), fingers(1, 900.0, 300.0));
    guide.see(0.0, &steady);
    guide.refused(500.0, Instruction::for_refusal("glare").unwrap());
    let advice = guide.see(600.0, &steady);
    assert_eq!((advice.instruction, advice.extract), (Instruction::LessGlare, true));
    assert_eq!(guide.diagnosis().detail, "less-glare");
    assert_eq!(guide.see(9000.0, &steady).instruction, Instruction::HoldStill);
}

#[test]
fn a_steady_finger_that_stays_blurred_is_sent_back_and_then_the_camera_is_blamed() {
    let (mut guide, steady) = (Guide::new(Wanted::Any), fingers(1, 900.0, 500.0));
    let mut blur = |frames| {
        (0..frames).for_each(|_| guide.refused(0.0, Instruction::for_refusal("blurred").unwrap()));
        (guide.see(1.0, &steady).instruction, guide.diagnosis().code)
    };
    assert_eq!(blur(1), (Instruction::HoldStill, "timeout".into()));
    assert_eq!(blur(2), (Instruction::Further, "timeout".into()));
    assert_eq!(blur(10), (Instruction::Further, "camera-cannot-focus".into()));
}

#[test]
fn a_camera_can_be_fine_enough_for_a_finger_and_too_coarse_for_a_hand() {
    let sighting = Sighting { frame_px: vec2(640.0, 480.0), ..fingers(4, 100.0, 70.0) };
    for (wanted, code) in [(Wanted::One, "timeout"), (Wanted::Hand(LEFT_HAND), "camera-too-coarse")]
    {
        let mut guide = Guide::new(wanted);
        guide.see(0.0, &sighting);
        assert_eq!(guide.diagnosis().code, code);
    }
}

#[test]
fn a_hand_must_be_whole_and_the_one_asked_for() {
    let wanted = Wanted::Hand(LEFT_HAND);
    assert_eq!(wanted.objection(&LEFT_HAND), None);
    assert_eq!(wanted.objection(&RIGHT_HAND), Some(Instruction::OtherHand));
    assert_eq!(wanted.objection(&LEFT_HAND[1..]), Some(Instruction::ShowAllFingers));
    assert_eq!(wanted.objection(&[Unknown; 4]), Some(Instruction::ShowAllFingers));
}
