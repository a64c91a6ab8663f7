//! The browser's side of a capture session.

use hoverprint_matcher::compare;
use hoverprint_template::Template;

use super::attempt::is_replay;
use super::{Access, EnrolOptions, Service};
use crate::decision::Reason;
use crate::problem::{Code, Problem, Result};
use crate::session::{Answer, Purpose};
use crate::sketch::{Sketch, copies_any};
use crate::store::{StoredSession, Tx};
use crate::values::Base64;

impl Service {
    pub fn submit(&self, token: &str, bytes: &[u8]) -> Result<Answer> {
        let _session = self.hold_session(&self.session_to_capture(token)?.session.id);
        loop {
            // Read again: another request may have held the session until now.
            let stored = self.session_to_capture(token)?;
            let (version, answer) = (stored.version, self.answer(stored, bytes));
            // If another process changed the session first, the capture meets it as it is now.
            if answer.is_ok() || self.session_to_capture(token)?.version == version {
                return answer;
            }
        }
    }

    fn answer(&self, stored: StoredSession, bytes: &[u8]) -> Result<Answer> {
        let (session, digest) = (&stored.session, blake3::hash(bytes).to_string());
        if let Some((_, answer)) = session.answers.iter().find(|(known, _)| *known == digest) {
            return Ok(*answer);
        }
        session.require_unspent()?;
        let capture = session.terms.admit(bytes, self.models.space())?;
        let opener = session.opener.clone();
        let access = self.access(&opener, Some(&session.gallery))?;
        let mut submission = Submission { access, stored, digest };
        let outcome = match submission.stored.session.terms.purpose {
            Purpose::Enrol => submission.enrol(capture),
            Purpose::Verify | Purpose::Identify => submission.recognise(capture),
        };
        if let Err(problem) = outcome {
            submission.fail_for(problem)?;
        }
        Ok(submission.stored.session.progress)
    }
}

struct Submission<'a> {
    access: Access<'a>,
    stored: StoredSession,
    digest: String,
}

/// Stores the session, with its progress as the answer to these bytes.
fn save(tx: &Tx, stored: &mut StoredSession, digest: &str) -> Result<()> {
    stored.session.answers.push((digest.to_owned(), stored.session.progress));
    tx.save_session(stored)
}

impl Submission<'_> {
    fn recognise(&mut self, capture: Template) -> Result<()> {
        let Self { access, stored, digest } = self;
        let terms = &stored.session.terms;
        let probes = std::slice::from_ref(&capture);
        let attempt =
            access.attempt(terms.subject.as_deref(), probes, &terms.fingers, terms.error_rate)?;
        let live = (!terms.allow_replay).then_some(&capture);
        access.store().write(|tx| {
            let (decision, _) = access.settle(tx, &attempt, live)?;
            match decision.reason {
                None => stored.session.succeed(),
                Some(reason) => stored.session.lose_try(reason),
            }
            stored.session.decision = Some(decision);
            save(tx, stored, digest)
        })
    }

    fn enrol(&mut self, capture: Template) -> Result<()> {
        let terms = self.stored.session.terms.clone();
        let (Some(subject), Some(consent)) = (&terms.subject, &terms.consent) else {
            return Err(Problem::internal("an enrolment lacks its subject or its consent"));
        };
        let pending = self.stored.session.pending.iter().map(|bytes| Template::decode(&bytes.0));
        let mut captures = pending.collect::<Result<Vec<_>, _>>()?;
        if !terms.allow_replay {
            let sketches: Vec<_> = captures.iter().flat_map(Sketch::of_each_finger).collect();
            if copies_any(&capture, &sketches) {
                // Not a further capture, but two frames of a very still hand are no offence.
                return Ok(());
            }
            if self.access.store().read(|tx| match self.access.find_any(tx, subject)? {
                Some(subject) => is_replay(tx, &subject, &capture),
                None => Ok(false),
            })? {
                return self.fail(Reason::Replay);
            }
        }

        let is_first = captures.is_empty();
        let threshold = terms.error_rate.threshold(captures.len());
        captures.retain(|earlier| compare(&capture, earlier).score >= threshold);
        let Self { access, stored, digest } = self;
        let captures_left = terms.captures().saturating_sub(captures.len() as u8 + 1);
        if captures_left > 0 {
            // A capture that disagrees is kept too: it may be the first one that was poor.
            let session = &mut stored.session;
            session.pending.push(Base64(capture.encode()?));
            if is_first || captures_left < session.progress.captures_left {
                session.progress.captures_left = captures_left;
            } else {
                session.lose_try(Reason::CapturesDisagree);
            }
            return access.store().write(|tx| save(tx, stored, digest));
        }

        captures.push(capture);
        let options = EnrolOptions {
            consent: consent.to_string(),
            display_name: terms.display_name.as_deref().map(str::to_owned),
            if_exists: terms.if_exists,
            duplicate_check: terms.duplicate_check.unwrap_or(true),
            expires_at: None,
        };
        let finish = |tx: &Tx| {
            stored.session.succeed();
            save(tx, stored, digest)
        };
        access.enrol(subject, captures, &options, finish).map(drop)
    }

    /// Keeps from the browser what a problem would tell it about the gallery.
    fn fail_for(&mut self, problem: Problem) -> Result<()> {
        self.fail(match problem.code {
            Code::Duplicate => Reason::Duplicate,
            Code::SubjectExists => Reason::SubjectExists,
            Code::TooManyCaptures => Reason::TooManyCaptures,
            Code::Throttled => Reason::Throttled,
            Code::SubjectNotFound => Reason::NoMatch,
            _ => return Err(problem),
        })
    }

    fn fail(&mut self, reason: Reason) -> Result<()> {
        self.stored.session.lose_try(reason);
        self.access.store().write(|tx| save(tx, &mut self.stored, &self.digest))
    }
}
