//! From templates as they were sent to captures in which every finger counts once.

use std::borrow::Cow;
use std::collections::HashSet;

use hoverprint_matcher::compare;
use hoverprint_template::limits::MAX_FINGERS;
use hoverprint_template::{Finger, FingerPosition, Template};

use crate::parameters::SAME_FINGER_SCORE;
use crate::problem::{Code, Result};
use crate::sketch::is_copy;

/// Refuses what no extractor makes: one feature repeated to collect many correspondences.
pub fn check(template: &Template) -> Result<()> {
    template.validate()?;
    for finger in &template.fingers {
        let cells = finger.descriptors.iter().flat_map(|descriptors| &descriptors.cells);
        let is_varied = is_varied(cells.map(|cell| cell.descriptor).collect())
            && is_varied(finger.minutiae.iter().map(|point| (point.x_px, point.y_px)).collect());
        Code::InvalidTemplate.unless(is_varied, "the template repeats the same few features")?;
    }
    Ok(())
}

fn is_varied<T: Eq + std::hash::Hash>(features: Vec<T>) -> bool {
    features.iter().collect::<HashSet<_>>().len() * 2 >= features.len()
}

/// Drops fingers that were sent before, and joins templates of different fingers, so that the
/// matcher can fuse them.
pub fn combine(templates: impl IntoIterator<Item = Template>) -> Vec<Template> {
    let mut captures: Vec<Template> = Vec::new();
    for mut template in templates {
        template.fingers.retain(|finger| {
            let mut earlier = captures.iter().flat_map(|capture| &capture.fingers);
            !earlier.any(|other| other.position == finger.position && is_copy(finger, other))
        });
        if template.fingers.is_empty() {
            continue;
        }
        match captures.iter_mut().find(|capture| can_join(capture, &template)) {
            Some(capture) => capture.fingers.extend(template.fingers),
            None => captures.push(template),
        }
    }
    captures
}

fn can_join(first: &Template, second: &Template) -> bool {
    let count = first.fingers.len() + second.fingers.len();
    let positions = first.fingers.iter().chain(&second.fingers).map(|finger| finger.position);
    let known: HashSet<_> = positions.filter(|&one| one != FingerPosition::Unknown).collect();
    (first.kind, first.space) == (second.kind, second.space)
        && known.len() == count
        && count <= MAX_FINGERS
}

/// The capture without the fingers that are an earlier one over again.
pub fn without_repeats(capture: &Template) -> Template {
    let alone = |finger: &Finger| {
        let fingers = vec![Finger { position: FingerPosition::Unknown, ..finger.clone() }];
        Template { fingers, ..*capture }
    };
    let mut fingers: Vec<Finger> = Vec::new();
    for finger in &capture.fingers {
        let is_same = |earlier: &Finger| {
            is_copy(finger, earlier)
                || compare(&alone(finger), &alone(earlier)).score >= SAME_FINGER_SCORE
        };
        if !fingers.iter().any(is_same) {
            fingers.push(finger.clone());
        }
    }
    Template { fingers, ..*capture }
}

pub fn require_different_fingers(capture: &Template) -> Result<()> {
    let are_different = without_repeats(capture).fingers.len() == capture.fingers.len();
    Code::WrongFingers.unless(are_different, "one finger was given as two different fingers")
}

pub fn into_probes(templates: Vec<Template>) -> Vec<Template> {
    combine(templates).iter().map(without_repeats).collect()
}

/// The enrolled fingers that may be at one of these positions. No positions means any.
pub fn at_positions<'a>(
    captures: &'a [Template],
    positions: &[FingerPosition],
) -> Cow<'a, [Template]> {
    let mut captures = Cow::Borrowed(captures);
    if !positions.is_empty() {
        captures.to_mut().retain_mut(|capture| {
            capture.fingers.retain(|finger| {
                finger.position == FingerPosition::Unknown || positions.contains(&finger.position)
            });
            !capture.fingers.is_empty()
        });
    }
    captures
}

pub fn best_score(probes: &[Template], references: &[Template]) -> f32 {
    let scores = probes
        .iter()
        .flat_map(|probe| references.iter().map(move |reference| compare(probe, reference).score));
    scores.fold(0.0, f32::max)
}
