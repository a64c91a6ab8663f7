//! How large a gallery a probe could be found in, by extrapolation from a smaller one.

use std::collections::BTreeMap;

use hoverprint_matcher::compare;
use hoverprint_server::{DEFAULT_ERROR_RATE, SHORTLIST_LENGTH};
use hoverprint_template::{Finger, FingerPosition, Template};

use crate::trial::Entry;

/// A probe, if its image gave a template, and the enrolled prints of the same finger.
pub struct Pair<'a> {
    pub identity: &'a str,
    pub probe: Option<&'a Template>,
    pub mates: Vec<&'a Template>,
}

impl Pair<'_> {
    /// The share of other people's prints whose embedding is as near as the nearest mate's.
    pub fn share_nearer(&self, prints: &[Entry]) -> f64 {
        let embedding =
            |print: &Template| Some(print.fingers.first()?.descriptors.as_ref()?.embedding);
        let distance =
            |print: &Template| Some(embedding(self.probe?)?.distance(&embedding(print)?));
        let Some(mate) = self.mates.iter().filter_map(|mate| distance(mate)).min() else {
            return 1.0;
        };
        let others = prints.iter().filter(|(owner, _)| *owner != Some(self.identity));
        let nearer = others.filter(|(_, print)| distance(print).is_some_and(|other| other <= mate));
        nearer.count() as f64 / prints.len().max(1) as f64
    }
}

/// The gallery size that each search with `count` fingers of one hand reaches, smallest first.
/// An identity such as `a-left-index` belongs to the hand `a-left`.
pub fn sizes(pairs: &[Pair], count: usize, crowds: [&[Entry]; 2]) -> Vec<f64> {
    let (mut takes, mut hands) = (BTreeMap::<_, usize>::new(), BTreeMap::<_, Vec<_>>::new());
    for pair in pairs {
        let take = takes.entry(pair.identity).and_modify(|take| *take += 1).or_default();
        let hand = pair.identity.rsplit_once('-').map_or(pair.identity, |(hand, _)| hand);
        hands.entry((hand, *take)).or_default().push(pair);
    }
    let groups = hands.values().flat_map(|hand| hand.chunks_exact(count));
    let mut sizes: Vec<_> = groups.map(|fingers| size(fingers, crowds)).collect();
    sizes.sort_by(f64::total_cmp);
    sizes
}

/// The score must clear that gallery's threshold, and some finger must make its shortlist, were
/// the gallery like the harder of the crowds.
fn size(fingers: &[&Pair], crowds: [&[Entry]; 2]) -> f64 {
    let Some(probe) = hand(fingers.iter().map(|pair| pair.probe)) else { return 0.0 };
    let Some(mate) = hand(fingers.iter().map(|pair| pair.mates.first().copied())) else {
        return 0.0;
    };
    let by_score = DEFAULT_ERROR_RATE * 10_f64.powf(f64::from(compare(&probe, &mate).score) / 10.0);
    let share =
        |pair: &&Pair| crowds.map(|crowd| pair.share_nearer(crowd)).into_iter().fold(0.0, f64::max);
    // A crowd cannot show a share below one of its prints.
    let least = fingers.iter().map(share).fold(1.0, f64::min).max(1.0 / crowds[0].len() as f64);
    by_score.min((SHORTLIST_LENGTH / fingers.len()) as f64 / least)
}

fn hand<'a>(prints: impl Iterator<Item = Option<&'a Template>>) -> Option<Template> {
    let named = prints.zip(&FingerPosition::ALL[2..]).filter_map(|(print, &position)| {
        let print = print?;
        Some(Template {
            fingers: vec![Finger { position, ..print.fingers.first()?.clone() }],
            ..*print
        })
    });
    named.reduce(|mut hand, print| {
        hand.fingers.extend(print.fingers);
        hand
    })
}
