//! The figures of a study. Rates are fractions.

use std::fmt;

use rayon::prelude::*;
use serde::Serialize;

use super::curve::{Curve, Trial};
use super::study::{Matcher, Rank, Study, share_within};
use crate::output;

const FALSE_ACCEPT_RATE: f64 = 0.001;
const THRESHOLDS: [f32; 3] = [20.0, 30.0, 40.0];
pub const RESAMPLES: u64 = 400;

#[derive(Serialize)]
pub struct Summary {
    pub images: usize,
    pub identities: usize,
    pub genuine_pairs: usize,
    pub impostor_pairs: usize,
    #[serde(flatten)]
    pub fused: Figures,
    pub intervals: Intervals,
    pub thresholds: [Threshold; 3],
    /// Each kind of evidence alone.
    pub matchers: Vec<Figures>,
    pub failed: Vec<Failure>,
}

/// An image that gave no template.
#[derive(Serialize)]
pub struct Failure {
    pub path: String,
    pub reason: String,
}

#[derive(Serialize)]
pub struct Figures {
    pub matcher: Matcher,
    pub eer: f64,
    /// At a false-accept rate of 0.1%.
    pub tar: f64,
    pub rank_1: f64,
    pub rank_5: f64,
    pub rank_10: f64,
    #[serde(skip)]
    pub curve: Curve,
    #[serde(skip)]
    pub ranks: Vec<Rank>,
}

/// 95% intervals of the fused score's figures.
#[derive(Serialize)]
pub struct Intervals {
    pub eer: [f64; 2],
    pub tar: [f64; 2],
    pub rank_1: [f64; 2],
}

#[derive(Serialize)]
pub struct Threshold {
    pub score: f32,
    pub genuine_accepted: usize,
    pub genuine_rate: f64,
    pub impostors_accepted: usize,
    pub impostor_rate: f64,
    /// What the score's definition allows.
    pub nominal_rate: f64,
}

impl Summary {
    pub fn new(study: &Study, failed: Vec<Failure>) -> Self {
        let trials = study.trials(Matcher::Fused);
        let count = |genuine: bool, least: f32| {
            trials
                .iter()
                .filter(|trial| trial.is_genuine() == genuine && trial.score >= least)
                .count()
        };
        let (genuine_pairs, impostor_pairs) = (count(true, f32::MIN), count(false, f32::MIN));
        let fused = Figures::new(study, Matcher::Fused);
        let took_part =
            |matcher: &&Matcher| study.pairs.iter().any(|pair| pair.score(**matcher).is_finite());
        let matchers = Matcher::ALL[1..].iter().filter(took_part);
        Self {
            images: study.entries.len(),
            identities: study.identities(),
            genuine_pairs,
            impostor_pairs,
            intervals: Intervals::new(&trials, &fused.ranks, study.identities()),
            fused,
            thresholds: THRESHOLDS.map(|score| Threshold {
                score,
                genuine_accepted: count(true, score),
                genuine_rate: count(true, score) as f64 / genuine_pairs as f64,
                impostors_accepted: count(false, score),
                impostor_rate: count(false, score) as f64 / impostor_pairs as f64,
                nominal_rate: 10_f64.powf(f64::from(-score) / 10.0),
            }),
            matchers: matchers.map(|&matcher| Figures::new(study, matcher)).collect(),
            failed,
        }
    }

    pub fn figures(&self) -> impl Iterator<Item = &Figures> {
        std::iter::once(&self.fused).chain(&self.matchers)
    }

    pub fn counts(&self) -> String {
        format!(
            "{} images of {} identities, {} without a template; {} genuine and {} impostor pairs",
            self.images,
            self.identities,
            self.failed.len(),
            self.genuine_pairs,
            self.impostor_pairs
        )
    }

    /// The two tables that the terminal and the report show, each with its header row first.
    pub fn tables(&self) -> [Vec<Vec<String>>; 2] {
        let percent = |rate: f64| format!("{:.2}%", rate * 100.0);
        let header =
            |names: &[&str]| vec![names.iter().map(ToString::to_string).collect::<Vec<_>>()];
        let mut accuracy =
            header(&["Matcher", "EER", "TAR at 0.1% FAR", "Rank 1", "Rank 5", "Rank 10"]);
        accuracy.extend(self.figures().map(|figures| {
            let rates = [figures.eer, figures.tar, figures.rank_1, figures.rank_5, figures.rank_10];
            [output::name(figures.matcher)].into_iter().chain(rates.map(percent)).collect()
        }));
        let Intervals { eer, tar, rank_1 } = self.intervals;
        let spans = [eer, tar, rank_1]
            .map(|[low, high]| format!("{:.1}-{:.1}%", low * 100.0, high * 100.0));
        accuracy.insert(2, ["(95% interval)".to_owned()].into_iter().chain(spans).collect());

        let mut decisions =
            header(&["Threshold", "Genuine accepted", "Impostors accepted", "Nominal"]);
        decisions.extend(self.thresholds.iter().map(|at| {
            vec![
                at.score.to_string(),
                format!("{} ({})", percent(at.genuine_rate), at.genuine_accepted),
                format!("{:.3}% ({})", at.impostor_rate * 100.0, at.impostors_accepted),
                percent(at.nominal_rate),
            ]
        }));
        [accuracy, decisions]
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.counts())?;
        for table in self.tables() {
            writeln!(formatter)?;
            let width =
                |column| table.iter().filter_map(|row| row.get(column)).map(String::len).max();
            for row in &table {
                write!(formatter, "\n{:<1$}", row[0], width(0).unwrap_or(0))?;
                for (column, cell) in row.iter().enumerate().skip(1) {
                    write!(formatter, "   {cell:>0$}", width(column).unwrap_or(0))?;
                }
            }
        }
        Ok(())
    }
}

impl Figures {
    fn new(study: &Study, matcher: Matcher) -> Self {
        let curve =
            Curve::new(&study.trials(matcher), |_| 1.0).expect("there are pairs of both kinds");
        let ranks = study.ranks(matcher);
        let [rank_1, rank_5, rank_10] = [1, 5, 10].map(|rank| share_within(&ranks, rank, |_| 1.0));
        let (eer, tar) = (curve.equal_error_rate(), curve.true_accept_rate(FALSE_ACCEPT_RATE));
        Self { matcher, eer, tar, rank_1, rank_5, rank_10, curve, ranks }
    }
}

impl Intervals {
    /// A bootstrap over identities, because the pairs of one finger are not independent.
    fn new(trials: &[Trial], ranks: &[Rank], identities: usize) -> Self {
        let resample = |seed| {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut draws = vec![0.0; identities];
            (0..identities).for_each(|_| draws[random.usize(..identities)] += 1.0);
            let curve = Curve::new(trials, |trial| {
                let [a, b] = trial.identities.map(|identity| draws[identity as usize]);
                if trial.is_genuine() { a } else { a * b }
            })?;
            let rank_1 = share_within(ranks, 1, |probe| draws[probe.identity]);
            Some([curve.equal_error_rate(), curve.true_accept_rate(FALSE_ACCEPT_RATE), rank_1])
        };
        let resamples: Vec<[f64; 3]> =
            (0..RESAMPLES).into_par_iter().filter_map(resample).collect();
        let [eer, tar, rank_1] = [0, 1, 2].map(|figure| {
            let mut values: Vec<_> = resamples.iter().map(|figures| figures[figure]).collect();
            values.sort_by(f64::total_cmp);
            let tail = values.len() / 40;
            [
                values.get(tail).map_or(0.0, |&low| low),
                values.iter().nth_back(tail).map_or(1.0, |&high| high),
            ]
        });
        Self { eer, tar, rank_1 }
    }
}
