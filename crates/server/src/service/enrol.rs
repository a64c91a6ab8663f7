use hoverprint_template::Template;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Access, SubjectRecord, hold};
use crate::evidence::{combine, require_different_fingers};
use crate::index::Codes;
use crate::parameters::{MAX_CAPTURES_PER_SUBJECT, days_in_s};
use crate::problem::{Code, Result};
use crate::store::{Consent, Profile, Tx};
use crate::values::{ErrorRate, Time};

/// What to do with the fingers of a subject who is already enrolled.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum IfExists {
    #[default]
    Refuse,
    Add,
    Replace,
}

#[derive(Clone)]
pub struct EnrolOptions {
    /// What the person agreed to, or where that is recorded.
    pub consent: String,
    pub display_name: Option<String>,
    pub if_exists: IfExists,
    /// Refuses fingers that match another subject.
    pub duplicate_check: bool,
    /// Erases the subject sooner than the gallery's retention would.
    pub expires_at: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Enrolled {
    Created,
    Updated,
    /// The request repeated an earlier one.
    Unchanged,
}

impl EnrolOptions {
    fn are_recorded_in(&self, profile: &Profile) -> bool {
        profile.consents.last().is_some_and(|consent| consent.text == self.consent)
            && (self.display_name.is_none() || self.display_name == profile.display_name)
            && self.expires_at.is_none_or(|time| time >= profile.expires_at)
    }
}

impl Access<'_> {
    /// `also` commits with the enrolment, or neither does.
    pub fn enrol(
        &self,
        subject_id: &str,
        templates: Vec<Template>,
        options: &EnrolOptions,
        also: impl FnOnce(&Tx) -> Result<()>,
    ) -> Result<(Enrolled, SubjectRecord)> {
        let is_ahead = options.expires_at.is_none_or(|time| time > Time::now());
        Code::InvalidRequest.unless(is_ahead, "expires_at is in the past")?;
        let sent = combine(templates);
        Code::InvalidRequest.unless(!sent.is_empty(), "there is no template to enrol")?;

        let _changes = hold(&self.service.changes);
        let pseudonym = self.pseudonym(subject_id);
        let mut existing = self.store().read(|tx| tx.subject(&pseudonym))?;
        if let Some(expired) = existing.take_if(|subject| subject.has_expired()) {
            self.service.erase_subjects("retention", &[expired])?;
        }
        let old = match &existing {
            Some(subject) => self.store().read(|tx| tx.captures(subject))?,
            None => Vec::new(),
        };
        let kept = if options.if_exists == IfExists::Replace { &[][..] } else { &old };
        let captures = combine(kept.iter().chain(&sent).cloned());
        if let Some(subject) = &existing {
            if captures == old && options.are_recorded_in(&subject.profile) {
                self.store().write(also)?;
                return Ok((
                    Enrolled::Unchanged,
                    SubjectRecord::new(subject.profile.clone(), &old),
                ));
            }
            require_leave_to_change(options.if_exists)?;
        }
        let rule = format!("a subject holds at most {MAX_CAPTURES_PER_SUBJECT} captures");
        Code::TooManyCaptures.unless(captures.len() <= MAX_CAPTURES_PER_SUBJECT, rule)?;
        captures.iter().try_for_each(require_different_fingers)?;
        if options.duplicate_check {
            self.refuse_duplicate(&pseudonym, &sent)?;
        }

        let enrolled = if existing.is_some() { Enrolled::Updated } else { Enrolled::Created };
        let profile = self.renewed(subject_id, existing.map(|subject| subject.profile), options);
        let subject = self.store().write(|tx| {
            let subject = tx.put_subject(&self.gallery.name, profile, &captures)?;
            if options.if_exists == IfExists::Replace {
                old.iter().try_for_each(|capture| tx.remember(&subject, capture))?;
            }
            let outcome = format!("{enrolled:?}").to_lowercase();
            tx.audit(self.action("enrol", Some(&pseudonym)), &outcome)?;
            also(tx).map(|()| subject)
        })?;
        let mut indexes = self.service.indexes_mut();
        indexes.entry(subject.gallery).or_default().put(subject.id, Codes::of(&captures));
        Ok((enrolled, SubjectRecord::new(subject.profile, &captures)))
    }

    fn refuse_duplicate(&self, pseudonym: &str, captures: &[Template]) -> Result<()> {
        let matches = self.search(captures, &[], ErrorRate::default())?.above_threshold;
        let Some(other) = matches.iter().find(|subject| subject.pseudonym != pseudonym) else {
            return Ok(());
        };
        self.store().write(|tx| tx.audit(self.action("enrol", Some(pseudonym)), "duplicate"))?;
        Err(Code::Duplicate.because(format!("these fingers match {}", other.profile.subject)))
    }

    fn renewed(&self, subject: &str, old: Option<Profile>, options: &EnrolOptions) -> Profile {
        let now = Time::now();
        let latest = now.plus_s(days_in_s(self.gallery.retention_days));
        let (display_name, mut consents, enrolled_at) = old
            .map_or((None, Vec::new(), now), |old| {
                (old.display_name, old.consents, old.enrolled_at)
            });
        consents.push(Consent { text: options.consent.clone(), at: now });
        Profile {
            subject: subject.to_owned(),
            display_name: options.display_name.clone().or(display_name),
            consents,
            enrolled_at,
            expires_at: options.expires_at.map_or(latest, |time| time.min(latest)),
        }
    }
}

pub(super) fn require_leave_to_change(if_exists: IfExists) -> Result<()> {
    let rule = "the subject is already enrolled; ask to add to or replace the fingers";
    Code::SubjectExists.unless(if_exists != IfExists::Refuse, rule)
}
