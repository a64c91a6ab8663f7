//! The first stage of a search: one gallery's embeddings, which are all it keeps in memory.

use std::collections::{HashMap, HashSet};

use bytes::{Buf, BufMut};
use hoverprint_matcher::shortlist;
use hoverprint_template::{DescriptorSpace, Embedding, Template};
use rayon::prelude::*;

use crate::parameters::{MAX_UNLISTED_SUBJECTS, SCAN_CHUNK, SHORTLIST_LENGTH};
use crate::problem::{Code, Result};

/// What the index holds of one subject.
pub struct Codes {
    captures: u8,
    /// Zero for a finger of minutiae alone.
    embeddings: Vec<(DescriptorSpace, Embedding)>,
}

impl Codes {
    pub fn of(captures: &[Template]) -> Self {
        let embeddings = captures.iter().flat_map(|capture| {
            capture.fingers.iter().map(|finger| {
                let embedding = finger.descriptors.as_ref().map(|found| found.embedding);
                (capture.space, embedding.unwrap_or(Embedding([0; 8])))
            })
        });
        Self { captures: captures.len() as u8, embeddings: embeddings.collect() }
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = vec![self.captures];
        for (space, embedding) in &self.embeddings {
            bytes.put_u32_le(space.0);
            embedding.0.iter().for_each(|&word| bytes.put_u64_le(word));
        }
        bytes
    }

    /// Takes only what [`Self::encode`] made, as decryption guarantees.
    pub fn decode(mut bytes: &[u8]) -> Self {
        let mut codes = Self { captures: bytes.get_u8(), embeddings: Vec::new() };
        while !bytes.is_empty() {
            let space = DescriptorSpace(bytes.get_u32_le());
            codes.embeddings.push((space, Embedding(std::array::from_fn(|_| bytes.get_u64_le()))));
        }
        codes
    }
}

/// The fingers of one descriptor space.
#[derive(Default)]
struct Shelf {
    embeddings: Vec<Embedding>,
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
        for (space, embedding) in codes.embeddings {
            let shelf = self.shelves.entry(space).or_default();
            shelf.embeddings.push(embedding);
            shelf.subjects.push(subject);
        }
    }

    pub fn remove(&mut self, subject: i64) {
        let Some(captures) = self.captures_of_subject.remove(&subject) else { return };
        self.captures -= usize::from(captures);
        for shelf in self.shelves.values_mut() {
            for place in (0..shelf.subjects.len()).rev() {
                if shelf.subjects[place] == subject {
                    shelf.subjects.swap_remove(place);
                    shelf.embeddings.swap_remove(place);
                }
            }
        }
    }

    /// The subjects for the full matcher: the nearest by embedding, and every one that has a
    /// finger which some probe's embedding says nothing about.
    pub fn candidates(&self, probes: &[Template]) -> Result<Vec<i64>> {
        if self.subjects() <= SHORTLIST_LENGTH {
            return Ok(self.captures_of_subject.keys().copied().collect());
        }
        let fingers = Codes::of(probes).embeddings;
        let (mut unlisted, mut leads) = (HashSet::<i64>::new(), HashMap::<i64, u32>::new());
        for (&space, shelf) in &self.shelves {
            if space == DescriptorSpace::NONE || fingers.iter().any(|finger| finger.0 != space) {
                for &subject in &shelf.subjects {
                    unlisted.insert(subject);
                    Code::SearchTooLarge.unless(
                        unlisted.len() <= MAX_UNLISTED_SUBJECTS,
                        format_args!(
                            "over {MAX_UNLISTED_SUBJECTS} subjects share no descriptor space with \
                             the probe, and would each have to be matched by minutiae"
                        ),
                    )?;
                }
                continue;
            }
            for (subject, lead) in fingers.iter().flat_map(|finger| shelf.leads(&finger.1)) {
                *leads.entry(subject).or_default() += lead;
            }
        }
        let mut ranked: Vec<_> = leads.into_iter().collect();
        ranked.sort_unstable_by_key(|&(subject, lead)| (std::cmp::Reverse(lead), subject));
        unlisted.extend(ranked.iter().take(SHORTLIST_LENGTH).map(|(subject, _)| subject));
        Ok(unlisted.into_iter().collect())
    }
}

impl Shelf {
    /// The nearest subjects, each with the bits by which it beats the last. Summed over a probe's
    /// fingers, these favour a subject whom several fingers point to.
    fn leads(&self, probe: &Embedding) -> HashMap<i64, u32> {
        let chunks =
            self.embeddings.par_chunks(SCAN_CHUNK).zip(self.subjects.par_chunks(SCAN_CHUNK));
        let mut nearest: Vec<(u32, i64)> = chunks
            .flat_map_iter(|(embeddings, subjects)| {
                let places = shortlist(probe, embeddings, SHORTLIST_LENGTH).into_iter();
                places.map(|place| (probe.distance(&embeddings[place]), subjects[place]))
            })
            .collect();
        nearest.sort_unstable();
        nearest.truncate(SHORTLIST_LENGTH);
        let last = nearest.last().map_or(0, |&(distance, _)| distance);
        // In reverse, so that a subject's nearest finger is the one that stays.
        nearest.iter().rev().map(|&(distance, subject)| (subject, last - distance)).collect()
    }
}
