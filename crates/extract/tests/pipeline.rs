//! The shipped networks on simulated fingers. Accuracy is measured elsewhere, on real ones.

use std::sync::LazyLock;

use hoverprint_extract::*;
use hoverprint_matcher::{DEFAULT_THRESHOLD, compare};
use hoverprint_simulate::{Hand, Person, empty_scene};
use hoverprint_template::FingerPosition::{LeftIndex, RightIndex};
use hoverprint_template::{DescriptorSpace, Kind, Template};
use image::DynamicImage;
use image::imageops::FilterType::Triangle;
use pollster::block_on;

static INFERENCE: LazyLock<CpuInference> = LazyLock::new(CpuInference::bundled);
static PERSON: LazyLock<Person> = LazyLock::new(|| Person::new(1));
static PHOTO: LazyLock<DynamicImage> = LazyLock::new(|| {
    let frame = DynamicImage::from(PERSON.photo(RightIndex, 1));
    frame.crop_imm(480, 60, 960, 960)
});

fn try_template(image: impl Into<DynamicImage>) -> Result<Template, ExtractError> {
    block_on(extract(&*INFERENCE, &Picture::new(image.into())?, &Options::default(), &mut ()))
}

fn template(image: impl Into<DynamicImage>) -> Template {
    try_template(image).unwrap()
}

fn matches(probe: &Template, reference: &Template) -> bool {
    compare(probe, reference).score >= DEFAULT_THRESHOLD
}

#[test]
fn the_cpu_gives_pytorchs_outputs_and_a_wrong_backend_is_caught() {
    struct SlightlyOff;
    impl Inference for SlightlyOff {
        async fn run(&self, network: Network, input: Vec<f32>) -> Result<Vec<f32>, InferenceError> {
            Ok(INFERENCE.run(network, input).await?.iter().map(|value| value * 1.02).collect())
        }
    }
    assert_eq!(block_on(check_known_answers(&*INFERENCE)), Ok(()));
    assert!(block_on(check_known_answers(&SlightlyOff)).is_err());
}

#[test]
fn rtens_own_executor_gives_pytorchs_outputs_too() {
    struct Rten;
    impl Inference for Rten {
        async fn run(&self, network: Network, input: Vec<f32>) -> Result<Vec<f32>, InferenceError> {
            let model =
                rten::Model::load_file(format!("../../models/{}.onnx", network.name())).unwrap();
            let input = rten::Value::from_shape(network.input_shape(), input).unwrap();
            Ok(model.run_one(input.into(), None).unwrap().into_shape_vec::<f32, 4>().unwrap().1)
        }
    }
    assert_eq!(block_on(check_known_answers(&Rten)), Ok(()));
}

#[test]
fn the_shipped_weights_have_the_declared_space_and_a_calibration() {
    let calibrated =
        hoverprint_matcher::add_calibration(include_bytes!("../../../models/calibration.json"));
    assert_eq!([INFERENCE.space(), calibrated.unwrap()], [DESCRIPTOR_SPACE; 2]);
}

#[test]
fn a_photo_at_any_rotation_matches_its_own_print_alone() {
    let (own, other) = (template(PERSON.scan(RightIndex, 1)), template(PERSON.scan(LeftIndex, 1)));
    assert_eq!(own.kind, Kind::Contact);
    for photo in [PHOTO.clone(), PHOTO.rotate90(), PHOTO.rotate180(), PHOTO.rotate270()] {
        let probe = template(photo);
        assert_eq!((probe.kind, probe.fingers.len()), (Kind::Photo, 1));
        assert!(matches(&probe, &own) && !matches(&probe, &other));
        assert!(probe.encode().unwrap().len() <= 6144);
    }
}

#[test]
fn a_print_of_unstated_resolution_or_upside_down_still_matches() {
    let reference = template(PERSON.scan(RightIndex, 1));
    let print = DynamicImage::from(PERSON.scan(RightIndex, 2));
    for changed in
        [print.resize(800, 1000, Triangle), print.resize(304, 380, Triangle), print.rotate180()]
    {
        assert!(matches(&template(changed), &reference));
    }
}

#[test]
fn templates_of_different_spaces_match_by_minutiae() {
    let foreign = |position, seed| Template {
        space: DescriptorSpace(1),
        ..template(PERSON.scan(position, seed))
    };
    let probe = template(PERSON.scan(RightIndex, 1));
    let genuine = compare(&probe, &foreign(RightIndex, 2));
    assert_eq!(genuine.fingers[0].evidence.dense, 0.0);
    assert!(genuine.score >= DEFAULT_THRESHOLD && !matches(&probe, &foreign(LeftIndex, 2)));
}

#[test]
fn four_fingers_are_found_named_and_matched() {
    for hand in [Hand::Left, Hand::Right] {
        let found = template(PERSON.hand_photo(hand, 1));
        let mut positions: Vec<_> = found.fingers.iter().map(|finger| finger.position).collect();
        positions.sort();
        assert_eq!(positions, hand.fingers());
        let index = compare(&found, &template(PERSON.scan(hand.fingers()[0], 1)));
        assert!(index.score >= DEFAULT_THRESHOLD);
        assert_eq!(found.fingers[index.fingers[0].probe_finger].position, hand.fingers()[0]);
    }
}

#[test]
fn what_would_not_match_is_refused_with_its_cause() {
    let cause = |image: DynamicImage| try_template(image).unwrap_err();
    assert_eq!(cause(empty_scene(1).into()), ExtractError::NoFinger);
    assert_eq!(cause(DynamicImage::new_rgb8(640, 480)), ExtractError::Blank);
    assert_eq!(cause(DynamicImage::new_rgb8(640, 8)), ExtractError::TooSmall(640, 8));
    assert_eq!(cause(PHOTO.thumbnail(120, 120).resize(960, 960, Triangle)), Flaw::Blurred.into());
    assert_eq!(cause(PHOTO.thumbnail(160, 160)), Flaw::TooFar.into());
}

#[test]
fn noise_of_any_shape_gives_a_refusal_and_never_a_panic() {
    let mut dice = hoverprint_simulate::Dice::new(1);
    for (width, height) in [(64, 64), (64, 9000), (9000, 64), (500, 500)] {
        let noise = image::GrayImage::from_fn(width, height, |_, _| [dice.below(256) as u8].into());
        let picture = Picture::new(noise.into()).unwrap();
        for (kind, ppi) in [
            (None, None),
            (Some(Kind::Photo), None),
            (Some(Kind::Contact), Some(4000.0)),
            (Some(Kind::Contact), None),
        ] {
            let result = block_on(extract(
                &*INFERENCE,
                &picture,
                &Options { kind, ppi, ..Options::default() },
                &mut (),
            ));
            assert!(result.unwrap_err().is_refusal(), "{width}×{height} as {kind:?}");
        }
    }
}
