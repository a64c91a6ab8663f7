//! Error rates at every threshold.

#[derive(Clone, Copy)]
pub struct Trial {
    pub score: f32,
    /// The identities of the probe and of the gallery image.
    pub identities: [u32; 2],
}

impl Trial {
    pub fn is_genuine(self) -> bool {
        self.identities[0] == self.identities[1]
    }
}

#[derive(Clone, Copy)]
pub struct Rates {
    pub false_match: f64,
    pub false_non_match: f64,
}

/// From accepting nothing to accepting everything. Equal scores are accepted together.
pub struct Curve(pub Vec<Rates>);

impl Curve {
    /// `trials` run from the highest score down, and each counts `weight` times. `None` unless
    /// there are both genuine and impostor trials.
    pub fn new(trials: &[Trial], weight: impl Fn(Trial) -> f64) -> Option<Self> {
        let (mut impostors, mut genuine) = (0.0, 0.0);
        let mut accepted = vec![(impostors, genuine)];
        for ties in trials.chunk_by(|a, b| a.score == b.score) {
            for &trial in ties {
                *if trial.is_genuine() { &mut genuine } else { &mut impostors } += weight(trial);
            }
            // A run of impostors is a straight line, which needs only its ends.
            if matches!(accepted[..], [.., (_, a), (_, b)] if a == genuine && b == genuine) {
                accepted.pop();
            }
            accepted.push((impostors, genuine));
        }
        let rates = accepted.into_iter().map(|(false_matches, matches)| Rates {
            false_match: false_matches / impostors,
            false_non_match: 1.0 - matches / genuine,
        });
        (impostors > 0.0 && genuine > 0.0).then(|| Self(rates.collect()))
    }

    /// Interpolated between the two thresholds around the crossing.
    pub fn equal_error_rate(&self) -> f64 {
        let gap = |rates: Rates| rates.false_non_match - rates.false_match;
        let crossing = self.0.partition_point(|&rates| gap(rates) > 0.0);
        let (before, after) = (self.0[crossing - 1], self.0[crossing]);
        let share = gap(before) / (gap(before) - gap(after));
        before.false_match + share * (after.false_match - before.false_match)
    }

    /// At the lowest threshold that keeps to `false_match_rate`.
    pub fn true_accept_rate(&self, false_match_rate: f64) -> f64 {
        let allowed = self.0.partition_point(|rates| rates.false_match <= false_match_rate);
        1.0 - self.0[allowed - 1].false_non_match
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn curve(genuine: &[f32], impostors: &[f32]) -> Option<Curve> {
        let trials = |scores: &[f32], identities| {
            scores.iter().map(|&score| Trial { score, identities }).collect::<Vec<_>>()
        };
        let mut trials = [trials(genuine, [0, 0]), trials(impostors, [0, 1])].concat();
        trials.sort_by(|a, b| b.score.total_cmp(&a.score));
        Curve::new(&trials, |_| 1.0)
    }

    #[test]
    fn rates_are_those_worked_by_hand() {
        let curve =
            curve(&[9.0, 8.0, 6.0, 2.0], &[7.0, 5.0, 4.0, 3.0, 2.5, 1.0, 0.5, 0.0]).unwrap();
        assert_eq!(curve.equal_error_rate(), 0.25);
        assert_eq!(
            [0.001, 0.125, 0.6, 0.625].map(|rate| curve.true_accept_rate(rate)),
            [0.5, 0.75, 0.75, 1.0]
        );
    }

    #[test]
    fn separated_scores_have_no_errors() {
        let curve = curve(&[3.0, 2.0], &[1.0, 0.0]).unwrap();
        assert_eq!((curve.equal_error_rate(), curve.true_accept_rate(0.001)), (0.0, 1.0));
    }

    #[test]
    fn equal_scores_are_no_better_than_chance() {
        let curve = curve(&[0.0; 3], &[0.0; 5]).unwrap();
        assert_eq!((curve.equal_error_rate(), curve.true_accept_rate(0.001)), (0.5, 0.0));
    }

    #[test]
    fn one_class_makes_no_curve() {
        assert!(curve(&[1.0], &[]).is_none());
    }
}
