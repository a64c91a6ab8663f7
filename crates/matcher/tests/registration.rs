use fastrand::Rng;
use glam::Vec2;
use hoverprint_matcher::{DEFAULT_THRESHOLD, compare, threshold_for};
use hoverprint_template::*;

/// Random features, moved by whole cells.
fn template(seed: u64, shift: u8) -> Template {
    let mut rng = Rng::with_seed(seed);
    let cells = (0..26 * 20).map(|at: u16| Cell {
        column: (at % 20) as u8 + shift,
        row: (at / 20) as u8,
        weight: 12,
        descriptor: rng.u64(..),
    });
    let cells = cells.collect();
    let minutiae = (0..40).map(|_| Minutia {
        x_px: rng.u16(..160) + 8 * u16::from(shift),
        y_px: rng.u16(..208),
        direction: rng.u8(..),
        confidence: 12,
    });
    let minutiae = minutiae.collect();
    let descriptors =
        Some(Descriptors { embedding: Embedding([(); 8].map(|()| rng.u64(..))), cells });
    let finger = Finger {
        position: FingerPosition::Unknown,
        quality: 80,
        canvas_ppi: None,
        minutiae,
        descriptors,
    };
    Template { kind: Kind::Contact, space: DescriptorSpace(9), fingers: vec![finger] }
}

#[test]
fn a_shifted_copy_registers_with_or_without_a_shared_space() {
    for space in [DescriptorSpace(9), DescriptorSpace(10)] {
        let comparison = compare(&template(1, 0), &Template { space, ..template(1, 3) });
        let points = &comparison.fingers[0].points;
        assert!(comparison.score > DEFAULT_THRESHOLD);
        assert_eq!(points.len(), 40);
        assert!(points.iter().all(|[from, to]| *to - *from == Vec2::new(24.0, 0.0)));
        assert!(compare(&template(1, 0), &Template { space, ..template(2, 0) }).score < 20.0);
    }
}

#[test]
fn repeating_one_true_cell_or_minutia_gains_nothing() {
    let reference = template(1, 0);
    let mut crafted = template(2, 0);
    let (source, finger) = (&reference.fingers[0], &mut crafted.fingers[0]);
    let stolen = source.descriptors.as_ref().unwrap().cells[250].descriptor;
    finger.descriptors.as_mut().unwrap().cells.iter_mut().for_each(|cell| cell.descriptor = stolen);
    finger.minutiae = vec![source.minutiae[0]; limits::MAX_MINUTIAE];
    assert!(compare(&crafted, &reference).score < 20.0);
    assert!(compare(&Template { space: DescriptorSpace(10), ..crafted }, &reference).score < 20.0);
}

#[test]
fn a_carpet_of_faint_minutiae_gains_nothing() {
    let mut crafted = Template { space: DescriptorSpace(10), ..template(2, 0) };
    let mut reference = template(1, 0);
    reference.fingers[0].minutiae.iter_mut().for_each(|minutia| minutia.direction = 0);
    let carpet = (0..255).map(|at| Minutia {
        x_px: at % 15 * 11,
        y_px: at / 15 * 12,
        direction: 0,
        confidence: 1,
    });
    crafted.fingers[0].minutiae = carpet.collect();
    assert!(compare(&crafted, &reference).score < 30.0);
}

#[test]
fn the_threshold_rises_ten_points_for_ten_times_the_comparisons() {
    assert_eq!(threshold_for(1e-4, 1), DEFAULT_THRESHOLD);
    assert_eq!(threshold_for(1e-4, 1000), 70.0);
}
