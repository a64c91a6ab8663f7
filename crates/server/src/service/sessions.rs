//! The backend's side of a capture session.

use hoverprint_template::FingerPosition;
use serde::Deserialize;
use utoipa::ToSchema;

use super::enrol::require_leave_to_change;
use super::{Access, Service, SubjectRecord};
use crate::problem::{Code, Result};
use crate::session::{CaptureStatus, Purpose, Session, Terms};
use crate::store::{ApiKey, StoredSession, Tx};

/// What the backend believes the session to be about.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Redemption {
    purpose: Purpose,
    /// Left out to identify.
    subject: Option<String>,
    transaction_id: String,
}

impl Access<'_> {
    pub fn open_session(&self, terms: Terms) -> Result<Session> {
        terms.check()?;
        self.store().write(|tx| {
            if let Some(earlier) = tx.session_by_transaction(&self.key.id, &terms.transaction_id)? {
                let rule = "that transaction_id belongs to a different request";
                Code::TransactionReused.unless(earlier.session.terms == terms, rule)?;
                return Ok(earlier.session);
            }
            if let Some(subject) = &terms.subject {
                self.check_subject(tx, subject, &terms)?;
            }
            let session = Session::new(self.key.clone(), self.gallery.name.clone(), terms);
            tx.create_session(&session)?;
            self.audit_session(tx, "open-session", &session).map(|()| session)
        })
    }

    /// Refuses a session that could not succeed, before anyone holds up a finger.
    fn check_subject(&self, tx: &Tx, subject: &str, terms: &Terms) -> Result<()> {
        if terms.purpose == Purpose::Enrol {
            let existing = self.find_any(tx, subject)?;
            return existing.map_or(Ok(()), |_| require_leave_to_change(terms.if_exists));
        }
        let subject = self.find(tx, subject)?;
        let enrolled = SubjectRecord::new(subject.profile.clone(), &tx.captures(&subject)?).fingers;
        let has_all = enrolled.contains(&FingerPosition::Unknown)
            || terms.fingers.iter().all(|finger| enrolled.contains(finger));
        Code::FingerNotEnrolled.unless(has_all, "the subject has not enrolled all those fingers")
    }

    fn audit_session(&self, tx: &Tx, name: &str, session: &Session) -> Result<()> {
        let pseudonym = session.subject().map(|subject| self.pseudonym(subject));
        tx.audit(self.action(name, pseudonym.as_deref()), "done")
    }
}

impl Service {
    /// Only the key that opened a session finds it.
    pub fn session(&self, key: &ApiKey, id: &str) -> Result<StoredSession> {
        let stored = self.store.read(|tx| tx.session(id))?;
        stored
            .filter(|stored| stored.session.opener.id == key.id)
            .ok_or_else(|| Code::SessionNotFound.because("this key has no such session"))
    }

    pub fn redeem(&self, key: &ApiKey, id: &str, expected: &Redemption) -> Result<Session> {
        let _session = self.hold_session(id);
        let mut stored = self.session(key, id)?;
        let Session { terms, progress, redeemed, gallery, .. } = &stored.session;
        let is_expected = terms.purpose == expected.purpose
            && terms.subject.as_deref() == expected.subject.as_deref()
            && *terms.transaction_id == expected.transaction_id;
        let rule = "the session has another purpose, subject or transaction_id";
        Code::SessionMismatch.unless(is_expected, rule)?;
        let has_ended = progress.status != CaptureStatus::Retry || stored.session.has_expired();
        Code::SessionOpen.unless(has_ended, "the session has not ended yet")?;
        Code::AlreadyRedeemed.unless(!redeemed, "the session was redeemed before")?;
        let access = self.access(key, Some(gallery))?;
        stored.session.redeemed = true;
        self.store.write(|tx| {
            tx.save_session(&stored)?;
            access.audit_session(tx, "redeem", &stored.session)
        })?;
        Ok(stored.session)
    }
}
