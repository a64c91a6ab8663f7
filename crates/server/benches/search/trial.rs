//! Searches of one gallery, as the server makes them.

use hoverprint_matcher::{compare, threshold_for};
use hoverprint_server::{Codes, DEFAULT_ERROR_RATE, Index};
use hoverprint_template::Template;
use rayon::prelude::*;

/// A print and whose it is. Strangers are nobody's.
pub type Entry<'a> = (Option<&'a str>, &'a Template);

pub struct Gallery<'a> {
    entries: &'a [Entry<'a>],
    index: Index,
}

/// What became of one search. The default is a probe that gave no template.
#[derive(Default)]
pub struct Outcome {
    pub is_shortlisted: bool,
    pub is_first: bool,
    /// The mate reached the threshold, and nobody else did.
    pub is_accepted: bool,
    /// Somebody else did.
    pub is_false_positive: bool,
}

impl<'a> Gallery<'a> {
    pub fn new(entries: &'a [Entry<'a>]) -> Self {
        let codes = entries.par_iter().map(|(_, print)| Codes::of(std::slice::from_ref(print)));
        let mut index = Index::default();
        (0..).zip(codes.collect::<Vec<_>>()).for_each(|(place, codes)| index.put(place, codes));
        Self { entries, index }
    }

    pub fn shortlist(&self, probe: &Template) -> Vec<Entry<'a>> {
        let places = self.index.candidates(std::slice::from_ref(probe));
        places.into_iter().map(|place| self.entries[place as usize]).collect()
    }

    pub fn search(&self, identity: &str, probe: &Template) -> Outcome {
        self.match_in_full(identity, probe, &self.shortlist(probe))
    }

    pub fn search_exhaustively(&self, identity: &str, probe: &Template) -> Outcome {
        self.match_in_full(identity, probe, self.entries)
    }

    fn match_in_full(&self, identity: &str, probe: &Template, entries: &[Entry]) -> Outcome {
        let best = |is_mate: bool| {
            let entries =
                entries.par_iter().filter(|(owner, _)| (*owner == Some(identity)) == is_mate);
            entries.map(|(_, print)| compare(probe, print).score).max_by(f32::total_cmp)
        };
        let (mate, other) = (best(true), best(false));
        let threshold = Some(threshold_for(DEFAULT_ERROR_RATE, self.entries.len()));
        Outcome {
            is_shortlisted: mate.is_some(),
            is_first: mate > other,
            is_accepted: mate >= threshold && other < threshold,
            is_false_positive: other >= threshold,
        }
    }
}
