//! The first stage of a search: one gallery's codes, which are all it keeps in memory.

use std::collections::{HashMap, HashSet};

use bytes::{Buf, BufMut};
use hoverprint_matcher::shortlist;
use hoverprint_template::{DescriptorSpace, Embedding, Template};
use rayon::prelude::*;

use crate::parameters::{SCAN_CHUNK, SHORTLIST_LENGTH};
use crate::stars::{self, Finder, Star};

/// What the index holds of one subject.
pub struct Codes {
    captures: u8,
    /// The embedding is zero for a finger of minutiae alone.
    fingers: Vec<(DescriptorSpace, Embedding, Box<[Star]>)>,
}

impl Codes {
    pub fn of(captures: &[Template]) -> Self {
        let fingers = captures.iter().flat_map(|capture| {
            capture.fingers.iter().map(|finger| {
                let embedding = finger.descriptors.as_ref().map(|found| found.embedding);
                (capture.space, embedding.unwrap_or(Embedding([0; 8])), stars::of(&finger.minutiae))
            })
        });
        Self { captures: captures.len() as u8, fingers: fingers.collect() }
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut bytes = vec![self.captures];
        for (space, embedding, stars) in &self.fingers {
            bytes.put_u32_le(space.0);
            embedding.0.iter().for_each(|&word| bytes.put_u64_le(word));
            bytes.put_u8(stars.len() as u8);
            bytes.put_slice(stars.as_flattened());
        }
        bytes
    }

    /// Takes only what [`Self::encode`] made, as decryption guarantees.
    pub(crate) fn decode(mut bytes: &[u8]) -> Self {
        let mut codes = Self { captures: bytes.get_u8(), fingers: Vec::new() };
        while !bytes.is_empty() {
            let space = DescriptorSpace(bytes.get_u32_le());
            let embedding = Embedding(std::array::from_fn(|_| bytes.get_u64_le()));
            let count = usize::from(bytes.get_u8());
            codes.fingers.push((space, embedding, bytes.as_chunks().0[..count].into()));
            bytes.advance(count * size_of::<Star>());
        }
        codes
    }
}

/// The fingers of one descriptor space.
#[derive(Default)]
struct Shelf {
    embeddings: Vec<Embedding>,
    stars: Vec<Box<[Star]>>,
    subjects: Vec<i64>,
}

#[derive(Default)]
pub struct Index {
    shelves: HashMap<DescriptorSpace, Shelf>,
    captures_of_subject: HashMap<i64, u8>,
    captures: usize,
}

impl Index {
    pub fn subjects(&self) -> usize {
        self.captures_of_subject.len()
    }

    pub fn captures(&self) -> usize {
        self.captures
    }

    pub fn put(&mut self, subject: i64, codes: Codes) {
        self.remove(subject);
        self.captures_of_subject.insert(subject, codes.captures);
        self.captures += usize::from(codes.captures);
        for (space, embedding, stars) in codes.fingers {
            let shelf = self.shelves.entry(space).or_default();
            shelf.embeddings.push(embedding);
            shelf.stars.push(stars);
            shelf.subjects.push(subject);
        }
    }

    pub fn remove(&mut self, subject: i64) {
        let Some(captures) = self.captures_of_subject.remove(&subject) else { return };
        self.captures -= usize::from(captures);
        for shelf in self.shelves.values_mut() {
            while let Some(place) = shelf.subjects.iter().rposition(|&held| held == subject) {
                shelf.subjects.swap_remove(place);
                shelf.embeddings.swap_remove(place);
                shelf.stars.swap_remove(place);
            }
        }
    }

    /// The subjects for the full matcher: the nearest by embedding, and among the fingers that
    /// share no descriptor space with a probe, the nearest by minutiae.
    pub fn candidates(&self, probes: &[Template]) -> Vec<i64> {
        if self.subjects() <= SHORTLIST_LENGTH {
            return self.captures_of_subject.keys().copied().collect();
        }
        let (mut by_embedding, mut by_minutiae) = (Leads::default(), Leads::default());
        for (probe, finger) in
            probes.iter().flat_map(|probe| probe.fingers.iter().map(move |finger| (probe, finger)))
        {
            let mut by_stars = Vec::new();
            for (&space, shelf) in &self.shelves {
                match &finger.descriptors {
                    Some(found) if space == probe.space => {
                        by_embedding.add(shelf.near(&found.embedding))
                    }
                    _ => by_stars.extend(shelf.alike(&Finder::new(&finger.minutiae))),
                }
            }
            by_minutiae.add(by_stars);
        }
        let subjects: HashSet<_> = by_embedding.best().chain(by_minutiae.best()).collect();
        subjects.into_iter().collect()
    }
}

/// A finger's distance from the probe, and its subject.
type Neighbour = (u32, i64);

impl Shelf {
    fn near(&self, probe: &Embedding) -> Vec<Neighbour> {
        let chunks =
            self.embeddings.par_chunks(SCAN_CHUNK).zip(self.subjects.par_chunks(SCAN_CHUNK));
        let nearest = chunks.flat_map_iter(|(embeddings, subjects)| {
            let places = shortlist(probe, embeddings, SHORTLIST_LENGTH).into_iter();
            places.map(|place| (probe.distance(&embeddings[place]), subjects[place]))
        });
        nearest.collect()
    }

    fn alike(&self, finder: &Finder) -> Vec<Neighbour> {
        let fingers = self.stars.par_iter().zip(&self.subjects);
        fingers.map(|(stars, &subject)| (u32::MAX - finder.score(stars), subject)).collect()
    }
}

/// By how much each subject beats the last of a finger's shortlist, summed over the probe's
/// fingers. That favours a subject whom several fingers point to.
#[derive(Default)]
struct Leads(HashMap<i64, u32>);

impl Leads {
    fn add(&mut self, mut nearest: Vec<Neighbour>) {
        if nearest.len() > SHORTLIST_LENGTH {
            nearest.select_nth_unstable(SHORTLIST_LENGTH);
            nearest.truncate(SHORTLIST_LENGTH);
        }
        nearest.sort_unstable();
        let last = nearest.last().map_or(0, |&(distance, _)| distance);
        // In reverse, so that a subject's nearest finger is the one that stays.
        let leads: HashMap<_, _> =
            nearest.iter().rev().map(|&(distance, subject)| (subject, last - distance)).collect();
        for (subject, lead) in leads {
            *self.0.entry(subject).or_default() += lead;
        }
    }

    fn best(self) -> impl Iterator<Item = i64> {
        let mut ranked: Vec<_> = self.0.into_iter().collect();
        ranked.sort_unstable_by_key(|&(subject, lead)| (std::cmp::Reverse(lead), subject));
        ranked.into_iter().take(SHORTLIST_LENGTH).map(|(subject, _)| subject)
    }
}
