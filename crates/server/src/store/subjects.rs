//! Subjects and their templates.

use bytes::{Buf, BufMut};
use hoverprint_template::Template;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Tx;
use super::data_keys::DataKey;
use crate::database::{Value, params, placeholders};
use crate::problem::{Code, Problem, Result};
use crate::secret::random_id;
use crate::values::Time;

const SELECT: &str = "SELECT id, erasure_id, gallery, pseudonym, slot, master_id, wrapped,
                      sealed_profile, sealed_captures FROM subjects JOIN data_keys USING (slot)";
type Row = (i64, String, String, String, i64, String, Vec<u8>, Vec<u8>, Vec<u8>);

#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Consent {
    pub text: String,
    pub at: Time,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Profile {
    pub subject: String,
    pub display_name: Option<String>,
    /// Oldest first.
    pub consents: Vec<Consent>,
    pub enrolled_at: Time,
    /// When the subject is erased.
    pub expires_at: Time,
}

pub struct Subject {
    pub id: i64,
    pub gallery: String,
    pub pseudonym: String,
    pub profile: Profile,
    pub captures: Vec<Template>,
    pub(super) erasure_id: String,
    pub(super) key: DataKey,
}

impl Subject {
    pub fn has_expired(&self) -> bool {
        self.profile.expires_at <= Time::now()
    }
}

impl Tx<'_> {
    pub fn subject(&self, pseudonym: &str) -> Result<Option<Subject>> {
        Ok(self.subjects_where("pseudonym = $1", params![pseudonym])?.pop())
    }

    /// Leaves out those that have been erased.
    pub fn subjects_by_id(&self, ids: &[i64]) -> Result<Vec<Subject>> {
        let parameters: Vec<Value> = ids.iter().map(|&id| id.into()).collect();
        self.subjects_where(&format!("id IN ({})", placeholders(ids.len())), &parameters)
    }

    pub fn subjects_after(&self, gallery: &str, id: i64, limit: u32) -> Result<Vec<Subject>> {
        let condition = "gallery = $1 AND id > $2 AND expires_at > $3 ORDER BY id LIMIT $4";
        self.subjects_where(condition, params![gallery, id, Time::now(), limit])
    }

    pub fn expired_subjects(&self, limit: u32) -> Result<Vec<Subject>> {
        self.subjects_where("expires_at <= $1 LIMIT $2", params![Time::now(), limit])
    }

    pub(super) fn subjects_where(&self, condition: &str, values: &[Value]) -> Result<Vec<Subject>> {
        let rows = self.sql.rows(&format!("{SELECT} WHERE {condition}"), values)?;
        rows.into_iter().map(|row| self.open_subject(row)).collect()
    }

    fn open_subject(&self, row: Row) -> Result<Subject> {
        let (id, erasure_id, gallery, pseudonym, slot, master_id, wrapped, profile, captures) = row;
        let key = self.store.unwrap(slot, &master_id, &wrapped)?;
        let profile: Profile = key.secret.open_json("profile", &profile)?;
        let is_in_place = self.store.pseudonym(&gallery, &profile.subject) == pseudonym;
        Code::Internal.unless(is_in_place, "a subject's row holds someone else's records")?;
        let captures = split(&key.secret.open("captures", &captures)?)?;
        Ok(Subject { id, gallery, pseudonym, profile, captures, erasure_id, key })
    }

    /// Creates the subject, or overwrites the profile and all the captures of the `existing` one.
    pub fn put_subject(
        &self,
        existing: Option<Subject>,
        gallery: &str,
        profile: Profile,
        captures: Vec<Template>,
    ) -> Result<Subject> {
        let pseudonym = self.store.pseudonym(gallery, &profile.subject);
        let (id, erasure_id, key) = match existing {
            Some(subject) => (subject.id, subject.erasure_id, subject.key),
            None => (self.sql.next("subjects")?, random_id(), self.create_data_key()?),
        };
        self.sql.execute(
            "INSERT INTO subjects VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (id)
             DO UPDATE SET expires_at = $6, sealed_profile = $7, sealed_captures = $8",
            params![
                id,
                &erasure_id,
                gallery,
                &pseudonym,
                key.slot,
                profile.expires_at,
                key.secret.seal_json("profile", &profile)?,
                key.secret.seal("captures", &join(&captures)?),
            ],
        )?;
        let gallery = gallery.to_owned();
        let subject = Subject { id, gallery, pseudonym, profile, captures, erasure_id, key };
        self.publish_codes(&subject).map(|()| subject)
    }
}

fn join(captures: &[Template]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for capture in captures {
        let encoded = capture.encode()?;
        bytes.put_u32_le(encoded.len() as u32);
        bytes.extend(encoded);
    }
    Ok(bytes)
}

/// Takes only what [`join`] made, as decryption guarantees.
fn split(mut bytes: &[u8]) -> Result<Vec<Template>> {
    let mut captures = Vec::new();
    while !bytes.is_empty() {
        let length = bytes.get_u32_le() as usize;
        captures.push(Template::decode(&bytes[..length]).map_err(Problem::internal)?);
        bytes.advance(length);
    }
    Ok(captures)
}
