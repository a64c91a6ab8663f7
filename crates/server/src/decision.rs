//! What scores come to.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::store::Subject;

/// Why a try failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    NoMatch,
    Ambiguous,
    Replay,
    CapturesDisagree,
    Duplicate,
    SubjectExists,
    TooManyCaptures,
    Throttled,
}

impl std::fmt::Display for Reason {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Decision {
    #[serde(rename = "match")]
    pub is_match: bool,
    /// Present only for a match.
    pub subject: Option<String>,
    pub display_name: Option<String>,
    /// The best score: −10·log₁₀ of the false-match rate of one comparison.
    pub score: f32,
    pub threshold: f32,
    /// Present only for no match.
    pub reason: Option<Reason>,
}

/// The subjects that a probe was compared with.
pub struct Scores {
    pub threshold: f32,
    pub best: f32,
    pub above_threshold: Vec<Subject>,
}

impl Scores {
    pub fn new(threshold: f32, scored: impl IntoIterator<Item = (Subject, f32)>) -> Self {
        let mut scores = Self { threshold, best: 0.0, above_threshold: Vec::new() };
        for (subject, score) in scored {
            scores.best = scores.best.max(score);
            if score >= threshold {
                scores.above_threshold.push(subject);
            }
        }
        scores
    }

    pub fn join(mut self, other: Self) -> Self {
        self.above_threshold.extend(other.above_threshold);
        Self { best: self.best.max(other.best), ..self }
    }

    pub fn sole_match(&self) -> Result<&Subject, Reason> {
        match &self.above_threshold[..] {
            [] => Err(Reason::NoMatch),
            [subject] => Ok(subject),
            _ => Err(Reason::Ambiguous),
        }
    }

    pub fn decision(&self, verdict: Result<&Subject, Reason>) -> Decision {
        let profile = verdict.ok().map(|subject| &subject.profile);
        Decision {
            is_match: verdict.is_ok(),
            subject: profile.map(|profile| profile.subject.clone()),
            display_name: profile.and_then(|profile| profile.display_name.clone()),
            score: self.best,
            threshold: self.threshold,
            reason: verdict.err(),
        }
    }
}
