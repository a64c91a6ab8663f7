use hoverprint_template::Template;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::attempt::score_each;
use super::subjects::erase_in;
use super::{Access, SubjectRecord};
use crate::decision::Scores;
use crate::evidence::{combine, require_different_fingers};
use crate::parameters::{MAX_CAPTURES_PER_SUBJECT, days_in_s};
use crate::problem::{Code, Result};
use crate::sketch::Sketch;
use crate::store::{Consent, Profile, Subject, Tx};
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
        let (sent, pseudonym) = (combine(templates), self.pseudonym(subject_id));

        // The search runs before the writers' turn. In the turn, only those subjects remain to be
        // compared who have enrolled since.
        let mut search = None;
        if options.duplicate_check {
            let existing = self.store().read(|tx| self.find_any(tx, subject_id))?;
            if new_captures(existing.as_ref(), &sent, options)?.is_some() {
                search = Some(self.search(&sent, &[], ErrorRate::default())?);
            }
        }
        let outcome = self.store().write(|tx| {
            let (enrolled, record) = self.enrol_in(tx, subject_id, &sent, options)?;
            if options.duplicate_check && enrolled != Enrolled::Unchanged {
                let changed = || Code::Busy.because("the subject changed meanwhile").retry_after(1);
                self.refuse_duplicate(tx, &pseudonym, &sent, search.ok_or_else(changed)?)?;
            }
            also(tx).map(|()| (enrolled, record))
        });
        if outcome.as_ref().is_err_and(|problem| problem.code == Code::Duplicate) {
            self.store()
                .write(|tx| tx.audit(self.action("enrol", Some(&pseudonym)), "duplicate"))?;
        }
        outcome
    }

    /// Makes no duplicate check.
    pub fn enrol_in(
        &self,
        tx: &Tx,
        subject_id: &str,
        sent: &[Template],
        options: &EnrolOptions,
    ) -> Result<(Enrolled, SubjectRecord)> {
        let mut existing = tx.subject(&self.pseudonym(subject_id))?;
        if let Some(expired) = existing.take_if(|subject| subject.has_expired()) {
            erase_in(tx, "retention", &[expired])?;
        }
        let (captures, enrolled) =
            match (new_captures(existing.as_ref(), sent, options)?, &existing) {
                (None, Some(subject)) => return Ok((Enrolled::Unchanged, subject.into())),
                (captures, Some(_)) => (captures, Enrolled::Updated),
                (captures, None) => (captures, Enrolled::Created),
            };
        if let Some(subject) = existing.as_ref().filter(|_| options.if_exists == IfExists::Replace)
        {
            let mut replaced = subject.captures.iter().map(Sketch::of_each_finger);
            replaced.try_for_each(|sketches| tx.remember(subject, &sketches))?;
        }
        let old_profile = existing.as_ref().map(|subject| subject.profile.clone());
        let profile = self.renewed(subject_id, old_profile, options);
        let subject =
            tx.put_subject(existing, &self.gallery.name, profile, captures.unwrap_or_default())?;
        let outcome = format!("{enrolled:?}").to_lowercase();
        tx.audit(self.action("enrol", Some(&subject.pseudonym)), &outcome)?;
        Ok((enrolled, (&subject).into()))
    }

    fn refuse_duplicate(
        &self,
        tx: &Tx,
        pseudonym: &str,
        sent: &[Template],
        (searched, revision): (Scores, i64),
    ) -> Result<()> {
        let is_other = |subject: &Subject| subject.pseudonym != pseudonym;
        let mut newcomers = tx.subjects_changed_after(&self.gallery.name, revision)?;
        newcomers.retain(is_other);
        let scores =
            Scores::new(searched.threshold, score_each(newcomers, sent, &[])).join(searched);
        match scores.above_threshold.into_iter().find(is_other) {
            Some(other) => {
                Err(Code::Duplicate
                    .because(format!("these fingers match {}", other.profile.subject)))
            }
            None => Ok(()),
        }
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

/// All that the subject will hold, or `None` if the request repeats an earlier one.
fn new_captures(
    existing: Option<&Subject>,
    sent: &[Template],
    options: &EnrolOptions,
) -> Result<Option<Vec<Template>>> {
    Code::InvalidRequest.unless(!sent.is_empty(), "there is no template to enrol")?;
    let kept = existing.filter(|_| options.if_exists != IfExists::Replace);
    let captures = combine(kept.iter().flat_map(|subject| &subject.captures).chain(sent).cloned());
    if let Some(subject) = existing {
        if captures == subject.captures && options.are_recorded_in(&subject.profile) {
            return Ok(None);
        }
        require_leave_to_change(options.if_exists)?;
    }
    let rule = format_args!("a subject holds at most {MAX_CAPTURES_PER_SUBJECT} captures");
    Code::TooManyCaptures.unless(captures.len() <= MAX_CAPTURES_PER_SUBJECT, rule)?;
    captures.iter().try_for_each(require_different_fingers)?;
    Ok(Some(captures))
}

pub(super) fn require_leave_to_change(if_exists: IfExists) -> Result<()> {
    let rule = "the subject is already enrolled; ask to add to or replace the fingers";
    Code::SubjectExists.unless(if_exists != IfExists::Refuse, rule)
}
