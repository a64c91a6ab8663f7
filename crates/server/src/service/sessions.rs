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
        let enrolled = SubjectRecord::from(&self.find(tx, subject)?).fingers;
        let has_all = enrolled.contains(&FingerPosition::Unknown)
            || terms.fingers.iter().all(|finger| enrolled.contains(finger));
        Code::FingerNotEnrolled.unless(has_all, "the subject has not enrolled all those fingers")
    }

    fn audit_session(&self, tx: &Tx, name: &str, session: &Session) -> Result<()> {
        let pseudonym = session.subject().map(|subject| self.pseudonym(subject));
        tx.audit(self.action(name, pseudonym.as_deref()), "done")
    }
}

/// Only the key that opened a session finds it.
fn find_session(tx: &Tx, key: &ApiKey, id: &str) -> Result<StoredSession> {
    let stored = tx.session(id)?.filter(|stored| stored.session.opener.id == key.id);
    stored.ok_or_else(|| Code::SessionNotFound.because("this key has no such session"))
}

impl Service {
    pub fn session(&self, key: &ApiKey, id: &str) -> Result<Session> {
        Ok(self.store.read(|tx| find_session(tx, key, id))?.session)
    }

    pub fn redeem(&self, key: &ApiKey, id: &str, expected: &Redemption) -> Result<Session> {
        let access = self.access(key, Some(&self.session(key, id)?.gallery))?;
        self.store.write(|tx| {
            let mut stored = find_session(tx, key, id)?;
            expected.check(&stored.session)?;
            stored.session.redeemed = true;
            tx.save_session(&stored)?;
            access.audit_session(tx, "redeem", &stored.session).map(|()| stored.session)
        })
    }
}

impl Redemption {
    fn check(&self, session: &Session) -> Result<()> {
        let Session { terms, progress, redeemed, .. } = session;
        let is_expected = terms.purpose == self.purpose
            && terms.subject.as_deref() == self.subject.as_deref()
            && *terms.transaction_id == self.transaction_id;
        let rule = "the session has another purpose, subject or transaction_id";
        Code::SessionMismatch.unless(is_expected, rule)?;
        let has_ended = progress.status != CaptureStatus::Retry || session.has_expired();
        Code::SessionOpen.unless(has_ended, "the session has not ended yet")?;
        Code::AlreadyRedeemed.unless(!redeemed, "the session was redeemed before")
    }
}
