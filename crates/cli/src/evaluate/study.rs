//! The scores of all pairs, and the ways to order them.

use hoverprint_matcher::{Comparison, Evidence};
use rayon::prelude::*;

use super::curve::Trial;
use super::manifest::Entry;

/// The product's score, or one of the three kinds of evidence that it fuses.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Matcher {
    Fused,
    Embedding,
    Dense,
    Minutiae,
}

impl Matcher {
    pub const ALL: [Self; 4] = [Self::Fused, Self::Embedding, Self::Dense, Self::Minutiae];
}

pub struct Pair {
    pub probe: usize,
    pub gallery: usize,
    /// In the order of [`Matcher::ALL`].
    scores: [f32; 4],
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    if count > 0.0 { sum / count } else { f32::NEG_INFINITY }
}

impl Pair {
    /// Without a comparison the score is zero. Evidence is averaged over the paired fingers.
    pub fn new([probe, gallery]: [usize; 2], comparison: Option<Comparison>) -> Self {
        let (score, fingers) =
            comparison.map_or((0.0, Vec::new()), |found| (found.score, found.fingers));
        let all = || fingers.iter().map(|finger| finger.evidence);
        let registered = || all().filter(Evidence::is_registered);
        let scores = [
            score,
            mean(all().map(|evidence| evidence.embedding)),
            mean(registered().map(|evidence| evidence.dense)),
            mean(registered().map(|evidence| evidence.minutiae)),
        ];
        Self { probe, gallery, scores }
    }

    /// A latent has no embedding and no minutiae.
    pub fn of_latent([probe, gallery]: [usize; 2], score: f32, dense_score: f32) -> Self {
        Self { probe, gallery, scores: [score, f32::NEG_INFINITY, dense_score, f32::NEG_INFINITY] }
    }

    pub fn score(&self, matcher: Matcher) -> f32 {
        self.scores[matcher as usize]
    }
}

/// Where one probe's own identity came among the gallery's.
pub struct Rank {
    pub identity: usize,
    pub rank: usize,
}

pub struct Study {
    pub entries: Vec<Entry>,
    /// Of each entry's best finger; zero without a template.
    pub qualities: Vec<u8>,
    pub pairs: Vec<Pair>,
}

impl Study {
    pub fn identities(&self) -> usize {
        self.entries.iter().map(|entry| entry.identity + 1).max().unwrap_or(0)
    }

    pub fn is_genuine(&self, pair: &Pair) -> bool {
        self.entries[pair.probe].identity == self.entries[pair.gallery].identity
    }

    /// From the highest score down.
    pub fn trials(&self, matcher: Matcher) -> Vec<Trial> {
        let trials = self.pairs.iter().map(|pair| Trial {
            score: pair.score(matcher),
            identities: [pair.probe, pair.gallery].map(|entry| self.entries[entry].identity as u32),
        });
        let mut trials: Vec<_> = trials.collect();
        trials.par_sort_unstable_by(|a, b| b.score.total_cmp(&a.score));
        trials
    }

    /// For each probe that has a mate. A tie counts against it.
    pub fn ranks(&self, matcher: Matcher) -> Vec<Rank> {
        let mut candidates = vec![Vec::new(); self.entries.len()];
        for pair in &self.pairs {
            for (probe, other) in [(pair.probe, pair.gallery), (pair.gallery, pair.probe)] {
                if self.entries[probe].searches(&self.entries[other]) {
                    candidates[probe]
                        .push((self.entries[other].identity as u32, pair.score(matcher)));
                }
            }
        }
        let ranks = self.entries.iter().zip(candidates).filter_map(|(probe, mut candidates)| {
            let mates =
                candidates.iter().filter(|&&(identity, _)| identity as usize == probe.identity);
            let best_mate = mates.map(|&(_, score)| score).reduce(f32::max)?;
            candidates.retain(|&(_, score)| score >= best_mate);
            candidates.sort_unstable_by_key(|&(identity, _)| identity);
            candidates.dedup_by_key(|&mut (identity, _)| identity);
            Some(Rank { identity: probe.identity, rank: candidates.len() })
        });
        ranks.collect()
    }
}

/// The weighted share of probes whose mate is at `rank` or better.
pub fn share_within(ranks: &[Rank], rank: usize, weight: impl Fn(&Rank) -> f64) -> f64 {
    let found = ranks.iter().filter(|probe| probe.rank <= rank).map(&weight);
    found.fold(0.0, |sum, weight| sum + weight) / ranks.iter().map(&weight).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::super::manifest::{self, Role};
    use super::*;

    fn ranks(images: &[(usize, Role)], scores: &[f32]) -> Vec<usize> {
        let entries = images.iter().enumerate().map(|(index, &(identity, role))| Entry {
            name: index.to_string(),
            file: "".into(),
            identity,
            role,
            kind: None,
            ppi: None,
        });
        let entries: Vec<_> = entries.collect();
        let pairs = manifest::pairs(&entries).unwrap();
        assert_eq!(pairs.len(), scores.len());
        let pairs = pairs.iter().zip(scores).map(|(&[probe, gallery], &score)| Pair {
            probe,
            gallery,
            scores: [score; 4],
        });
        let study = Study { pairs: pairs.collect(), entries, qualities: Vec::new() };
        study.ranks(Matcher::Fused).iter().map(|probe| probe.rank).collect()
    }

    #[test]
    fn a_rank_counts_identities_and_ties_and_leaves_out_probes_without_a_mate() {
        use Role::{Gallery, Probe};
        let images = [
            (0, Probe),
            (9, Probe),
            (0, Gallery),
            (1, Gallery),
            (1, Gallery),
            (2, Gallery),
            (3, Gallery),
        ];
        assert_eq!(ranks(&images, &[5.0, 7.0, 6.0, 5.0, 4.0, 0.0, 0.0, 0.0, 0.0, 0.0]), [3]);
    }

    #[test]
    fn a_pair_of_images_that_are_both_is_compared_once_and_ranks_each() {
        assert_eq!(
            ranks(&[(0, Role::Both), (0, Role::Both), (1, Role::Both)], &[5.0, 1.0, 6.0]),
            [1, 2]
        );
    }
}
