//! Verification and identification: charge the attempt, match, settle.

use hoverprint_template::{FingerPosition, Template};
use rayon::prelude::*;

use super::Access;
use crate::decision::{Decision, Reason, Scores};
use crate::evidence::{at_positions, best_score, into_probes};
use crate::parameters::SUBJECT_FAILURES;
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
            return Ok(Attempt { claimed: None, scores: self.search(probes, positions, rate)? });
        };
        let (subject, captures) = self.store().write_unsynced(|tx| {
            let subject = self.find(tx, claimed)?;
            self.charge(tx, Some(&subject))?;
            tx.captures(&subject).map(|captures| (subject, captures))
        })?;
        let references = at_positions(captures, positions);
        let threshold = rate.threshold(probes.len() * references.len());
        let claimed = Some(subject.pseudonym.clone());
        let scores = Scores::new(threshold, [(subject, best_score(probes, &references))]);
        Ok(Attempt { claimed, scores })
    }

    /// The two-stage search. The threshold counts the whole gallery, not just the shortlist.
    pub fn search(
        &self,
        probes: &[Template],
        positions: &[FingerPosition],
        rate: ErrorRate,
    ) -> Result<Scores> {
        let (candidates, captures) = match self.service.indexes().get(&self.gallery.name) {
            Some(index) => (index.candidates(probes)?, index.captures()),
            None => (Vec::new(), 0),
        };
        let scored = candidates.into_par_iter().map(|id| {
            let loaded = self.store().read(|tx| {
                let subject = tx.subject_by_id(id)?.filter(|subject| !subject.has_expired());
                subject.map(|subject| Ok((tx.captures(&subject)?, subject))).transpose()
            })?;
            Ok(loaded.map(|(captures, subject)| {
                (subject, best_score(probes, &at_positions(captures, positions)))
            }))
        });
        let scored = scored.collect::<Result<Vec<_>>>()?.into_iter().flatten();
        Ok(Scores::new(rate.threshold(probes.len() * captures), scored))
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
            Ok(subject) => tx.subject_by_id(subject.id)?.ok_or(Reason::NoMatch),
            Err(reason) => Err(reason),
        };
        let matched = verdict.as_ref().ok().map(|subject| subject.pseudonym.clone());
        if let (Ok(subject), Some(capture)) = (&verdict, live) {
            if is_replay(tx, subject, capture)? {
                verdict = Err(Reason::Replay);
            } else {
                tx.remember(subject, capture)?;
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

pub(super) fn is_replay(tx: &Tx, subject: &Subject, capture: &Template) -> Result<bool> {
    let mut sketches = tx.sketches(subject)?;
    sketches.extend(tx.captures(subject)?.iter().flat_map(Sketch::of_each_finger));
    Ok(copies_any(capture, &sketches))
}
