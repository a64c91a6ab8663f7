//! Verification and identification: charge the attempt, match, settle.

use hoverprint_template::{FingerPosition, Template};
use rayon::prelude::*;

use super::Access;
use crate::decision::{Decision, Reason, Scores};
use crate::evidence::{at_positions, best_score, into_probes};
use crate::parameters::{FETCHED_AT_ONCE, SUBJECT_FAILURES};
use crate::problem::{Code, Result};
use crate::sketch::{Sketch, copies_any};
use crate::store::{Subject, Tx};
use crate::values::ErrorRate;

/// A match that has been charged as a failure, and is waiting to be settled.
pub(super) struct Attempt {
    /// The pseudonym of the subject to verify.
    claimed: Option<String>,
    scores: Scores,
}

impl Access<'_> {
    /// Verifies if a subject is claimed, and identifies otherwise.
    pub fn decide(
        &self,
        claimed: Option<&str>,
        templates: Vec<Template>,
        rate: ErrorRate,
    ) -> Result<Decision> {
        let attempt = self.attempt(claimed, &into_probes(templates), &[], rate)?;
        self.store().write_unsynced(|tx| Ok(self.settle(tx, &attempt, None)?.0))
    }

    pub(super) fn attempt(
        &self,
        claimed: Option<&str>,
        probes: &[Template],
        positions: &[FingerPosition],
        rate: ErrorRate,
    ) -> Result<Attempt> {
        let Some(claimed) = claimed else {
            self.store().write_unsynced(|tx| self.charge(tx, None))?;
            return Ok(Attempt { claimed: None, scores: self.search(probes, positions, rate)?.0 });
        };
        let subject = self.store().write_unsynced(|tx| {
            let subject = self.find(tx, claimed)?;
            self.charge(tx, Some(&subject)).map(|()| subject)
        })?;
        let references = at_positions(&subject.captures, positions);
        let threshold = rate.threshold(probes.len() * references.len());
        let (claimed, score) = (Some(subject.pseudonym.clone()), best_score(probes, &references));
        Ok(Attempt { claimed, scores: Scores::new(threshold, [(subject, score)]) })
    }

    /// The two-stage search, and the revision that it saw. The threshold counts the whole gallery,
    /// not just the shortlist.
    pub(super) fn search(
        &self,
        probes: &[Template],
        positions: &[FingerPosition],
        rate: ErrorRate,
    ) -> Result<(Scores, i64)> {
        let indexes = self.service.indexes()?;
        let (revision, index) = (indexes.revision, indexes.by_gallery.get(&self.gallery.name));
        let (candidates, captures) =
            index.map(|index| (index.candidates(probes), index.captures())).unwrap_or_default();
        drop(indexes);
        let threshold = rate.threshold(probes.len() * captures);
        // A short list is still shared out evenly.
        let part =
            (candidates.len() / (4 * rayon::current_num_threads())).clamp(1, FETCHED_AT_ONCE);
        let parts = candidates.par_chunks(part).map(|ids| {
            let subjects = self.store().read(|tx| tx.subjects_by_id(ids))?;
            Ok(Scores::new(threshold, score_each(subjects, probes, positions)))
        });
        let none = || Scores::new(threshold, []);
        let scores: Result<_> = parts.try_reduce(none, |one, other| Ok(one.join(other)));
        Ok((scores?, revision))
    }

    fn charge(&self, tx: &Tx, subject: Option<&Subject>) -> Result<()> {
        if let Some(subject) = subject
            && let Some(wait_s) = tx.charge(&subject.pseudonym, SUBJECT_FAILURES)?
        {
            let detail = format!("too many failed attempts; try again in {wait_s} s");
            return Err(Code::Throttled.because(detail).retry_after(wait_s));
        }
        if let Some(wait_s) = tx.charge(&self.key.id, self.key.failure_budget)? {
            let detail = format!("too many failed attempts with this key; try again in {wait_s} s");
            return Err(Code::FailureBudgetSpent.because(detail).retry_after(wait_s));
        }
        Ok(())
    }

    /// Decides, and returns whom it accepted. A `live` capture must not be a replay.
    pub(super) fn settle(
        &self,
        tx: &Tx,
        attempt: &Attempt,
        live: Option<&Template>,
    ) -> Result<(Decision, Option<Subject>)> {
        let mut verdict = match attempt.scores.sole_match() {
            // The subject may have been erased during the match.
            Ok(subject) => tx.subjects_by_id(&[subject.id])?.pop().ok_or(Reason::NoMatch),
            Err(reason) => Err(reason),
        };
        let matched = verdict.as_ref().ok().map(|subject| subject.pseudonym.clone());
        if let (Ok(subject), Some(capture)) = (&verdict, live) {
            if is_replay(tx, subject, capture)? {
                verdict = Err(Reason::Replay);
            } else {
                tx.remember(subject, &Sketch::of_each_finger(capture))?;
            }
        }
        if verdict.is_ok() {
            tx.refund(&self.key.id)?;
            attempt.claimed.iter().try_for_each(|pseudonym| tx.clear_failures(pseudonym))?;
        }
        let decision = attempt.scores.decision(verdict.as_ref().map_err(|&reason| reason));
        let name = if attempt.claimed.is_some() { "verify" } else { "identify" };
        let outcome = decision.reason.map_or("match".to_owned(), |reason| reason.to_string());
        tx.audit(self.action(name, attempt.claimed.as_deref().or(matched.as_deref())), &outcome)?;
        self.service.metrics.count_decision(name, outcome);
        Ok((decision, verdict.ok()))
    }
}

pub(super) fn score_each(
    subjects: Vec<Subject>,
    probes: &[Template],
    positions: &[FingerPosition],
) -> impl Iterator<Item = (Subject, f32)> {
    subjects.into_iter().filter(|subject| !subject.has_expired()).map(|subject| {
        let score = best_score(probes, &at_positions(&subject.captures, positions));
        (subject, score)
    })
}

pub(super) fn is_replay(tx: &Tx, subject: &Subject, capture: &Template) -> Result<bool> {
    let mut sketches = tx.sketches(subject)?.concat();
    sketches.extend(subject.captures.iter().flat_map(Sketch::of_each_finger));
    Ok(copies_any(capture, &sketches))
}
