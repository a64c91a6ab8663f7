//! Listing, exporting and erasing subjects.

use std::collections::BTreeSet;

use hoverprint_template::{FingerPosition, Template};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Access, Service};
use crate::parameters::BATCH_ROWS;
use crate::problem::{Code, Result};
use crate::store::{About, Action, AuditEntry, Profile, Subject, Tx};

#[derive(Serialize, ToSchema)]
pub struct SubjectRecord {
    #[serde(flatten)]
    pub profile: Profile,
    /// The enrolled positions, such as `right-index` or `unknown`.
    #[schema(value_type = Vec<String>)]
    pub fingers: BTreeSet<FingerPosition>,
    /// Templates of different fingers are joined into one capture.
    pub captures: usize,
}

impl From<&Subject> for SubjectRecord {
    fn from(Subject { profile, captures, .. }: &Subject) -> Self {
        let fingers = captures.iter().flat_map(|capture| &capture.fingers);
        let fingers = fingers.map(|finger| finger.position).collect();
        Self { profile: profile.clone(), fingers, captures: captures.len() }
    }
}

impl Access<'_> {
    pub(super) fn find_any(&self, tx: &Tx, subject: &str) -> Result<Option<Subject>> {
        Ok(tx.subject(&self.pseudonym(subject))?.filter(|subject| !subject.has_expired()))
    }

    pub(super) fn find(&self, tx: &Tx, subject: &str) -> Result<Subject> {
        let found = self.find_any(tx, subject)?;
        found.ok_or_else(|| Code::SubjectNotFound.because("the subject is not enrolled"))
    }

    pub fn subject(&self, subject: &str) -> Result<SubjectRecord> {
        self.store().read(|tx| Ok((&self.find(tx, subject)?).into()))
    }

    /// One page, and the cursor of the next if there is one.
    pub fn subjects(&self, after: i64, limit: u32) -> Result<(Vec<SubjectRecord>, Option<i64>)> {
        self.store().read(|tx| {
            let mut subjects = tx.subjects_after(&self.gallery.name, after, limit + 1)?;
            let has_more = subjects.len() > limit as usize;
            subjects.truncate(limit as usize);
            let next = subjects.last().filter(|_| has_more).map(|subject| subject.id);
            Ok((subjects.iter().map(SubjectRecord::from).collect(), next))
        })
    }

    pub fn export(&self, subject: &str) -> Result<(SubjectRecord, Vec<Template>)> {
        self.store().write(|tx| {
            let subject = self.find(tx, subject)?;
            tx.audit(self.action("export", Some(&subject.pseudonym)), "done")?;
            Ok(((&subject).into(), subject.captures))
        })
    }

    pub fn lift_throttle(&self, subject: &str) -> Result<()> {
        self.store().write(|tx| {
            let pseudonym = self.find(tx, subject)?.pseudonym;
            tx.clear_failures(&pseudonym)?;
            tx.audit(self.action("lift-throttle", Some(&pseudonym)), "done")
        })
    }

    pub fn erase(&self, subject: &str) -> Result<()> {
        let pseudonym = self.pseudonym(subject);
        self.store().write(|tx| {
            // An unfinished enrolment holds captures too.
            tx.delete_sessions_about(&pseudonym)?;
            erase_in(tx, &self.actor, tx.subject(&pseudonym)?.as_slice())
        })?;
        self.service.forget_erased()
    }

    pub fn audit(&self, subject: Option<&str>, after: i64, limit: u32) -> Result<Vec<AuditEntry>> {
        let pseudonym = subject.map(|subject| self.pseudonym(subject));
        let about = pseudonym.as_deref().map_or(About::Gallery(&self.gallery.name), About::Subject);
        self.store().read(|tx| tx.audit_after(about, after, limit))
    }
}

impl Service {
    /// Returns whether there were any.
    pub(super) fn erase_some_expired(&self) -> Result<bool> {
        self.store.write(|tx| {
            let expired = tx.expired_subjects(BATCH_ROWS)?;
            erase_in(tx, "retention", &expired).map(|()| !expired.is_empty())
        })
    }
}

pub(super) fn erase_in(tx: &Tx, actor: &str, subjects: &[Subject]) -> Result<()> {
    for Subject { gallery, pseudonym, .. } in subjects {
        let (gallery, pseudonym) = (Some(gallery.as_str()), Some(pseudonym.as_str()));
        tx.audit(Action { actor, name: "erase", gallery, pseudonym }, "done")?;
    }
    if subjects.is_empty() { Ok(()) } else { tx.erase(subjects) }
}
