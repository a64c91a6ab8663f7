//! Subjects, their templates, and the sketches that reveal a replay.

use hoverprint_template::Template;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Tx;
use super::data_keys::DataKey;
use crate::index::Codes;
use crate::parameters::REMEMBERED_CAPTURES;
use crate::problem::{Code, Problem, Result};
use crate::secret::random_id;
use crate::sketch::Sketch;
use crate::values::Time;

const SELECT: &str = "SELECT * FROM subjects JOIN profiles ON subject_id = id";

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Consent {
    pub text: String,
    pub at: Time,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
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
        Ok(self.subjects_where("pseudonym = $1", [pseudonym])?.pop())
    }

    pub fn subject_by_id(&self, id: i64) -> Result<Option<Subject>> {
        Ok(self.subjects_where("id = $1", [id])?.pop())
    }

    pub fn subjects_after(&self, gallery: &str, id: i64, limit: u32) -> Result<Vec<Subject>> {
        let condition = "gallery = $1 AND id > $2 AND expires_at > $3 ORDER BY id LIMIT $4";
        self.subjects_where(condition, params![gallery, id, Time::now(), limit])
    }

    pub fn expired_subjects(&self, limit: u32) -> Result<Vec<Subject>> {
        self.subjects_where("expires_at <= $1 LIMIT $2", params![Time::now(), limit])
    }

    pub(super) fn subjects_where(
        &self,
        condition: &str,
        parameters: impl rusqlite::Params,
    ) -> Result<Vec<Subject>> {
        self.rows(&format!("{SELECT} WHERE {condition}"), parameters, |row| self.parse_subject(row))
    }

    fn parse_subject(&self, row: &Row) -> Result<Subject> {
        let key = self.data_key(row.get("slot")?)?;
        let profile: Profile =
            key.secret.open_json("profile", &row.get::<_, Vec<u8>>("sealed")?)?;
        let (gallery, pseudonym): (String, String) = (row.get("gallery")?, row.get("pseudonym")?);
        let is_in_place = self.store.pseudonym(&gallery, &profile.subject) == pseudonym;
        Code::Internal.unless(is_in_place, "a subject's row holds someone else's records")?;
        let (id, erasure_id) = (row.get("id")?, row.get("erasure_id")?);
        Ok(Subject { id, gallery, pseudonym, profile, erasure_id, key })
    }

    /// Creates the subject, or overwrites its profile and all its captures.
    pub fn put_subject(
        &self,
        gallery: &str,
        profile: Profile,
        captures: &[Template],
    ) -> Result<Subject> {
        let pseudonym = self.store.pseudonym(gallery, &profile.subject);
        let (erasure_id, key) = match self.subject(&pseudonym)? {
            Some(subject) => (subject.erasure_id, subject.key),
            None => (random_id(), self.create_data_key()?),
        };
        let codes = key.secret.seal("codes", &Codes::of(captures).encode());
        let id = self.value(
            "INSERT INTO subjects (erasure_id, gallery, pseudonym, slot, expires_at, sealed_codes)
             VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (pseudonym) DO UPDATE SET expires_at = $5, sealed_codes = $6 RETURNING id",
            params![erasure_id, gallery, pseudonym, key.slot, profile.expires_at, codes],
        )?;
        self.execute(
            "INSERT INTO profiles (subject_id, sealed) VALUES ($1, $2)
             ON CONFLICT (subject_id) DO UPDATE SET sealed = $2",
            params![id, key.secret.seal_json("profile", &profile)?],
        )?;
        self.execute("DELETE FROM captures WHERE subject_id = $1", [id])?;
        for capture in captures {
            let sealed = key.secret.seal("capture", &capture.encode()?);
            let sql = "INSERT INTO captures (subject_id, sealed) VALUES ($1, $2)";
            self.execute(sql, params![id, sealed])?;
        }
        Ok(Subject { id, gallery: gallery.to_owned(), pseudonym, profile, erasure_id, key })
    }

    pub fn captures(&self, subject: &Subject) -> Result<Vec<Template>> {
        let sql = "SELECT sealed FROM captures WHERE subject_id = $1 ORDER BY id";
        self.rows(sql, [subject.id], |row| {
            let bytes = subject.key.secret.open("capture", &row.get::<_, Vec<u8>>(0)?)?;
            Template::decode(&bytes).map_err(Problem::internal)
        })
    }

    /// Streams every subject's gallery, ID and codes.
    pub fn for_each_codes(&self, mut visit: impl FnMut(String, i64, Codes)) -> Result<()> {
        let sql = "SELECT slot, master_id, wrapped, sealed_codes, gallery, id
                   FROM subjects JOIN data_keys USING (slot)";
        let visits = self.rows(sql, [], |row| {
            let key = self.unwrap(row.get(0)?, row.get(1)?, row.get(2)?)?;
            let codes = Codes::decode(&key.secret.open("codes", &row.get::<_, Vec<u8>>(3)?)?);
            visit(row.get(4)?, row.get(5)?, codes);
            Ok(())
        });
        visits.map(drop)
    }

    pub fn sketches(&self, subject: &Subject) -> Result<Vec<Sketch>> {
        let sql = "SELECT sealed FROM sketches WHERE subject_id = $1";
        let captures: Vec<Vec<Sketch>> = self.rows(sql, [subject.id], |row| {
            subject.key.secret.open_json("sketch", &row.get::<_, Vec<u8>>(0)?)
        })?;
        Ok(captures.concat())
    }

    /// Adds the capture's sketches and forgets the oldest.
    pub fn remember(&self, subject: &Subject, capture: &Template) -> Result<()> {
        let sealed = subject.key.secret.seal_json("sketch", &Sketch::of_each_finger(capture))?;
        let sql = "INSERT INTO sketches (subject_id, sealed) VALUES ($1, $2)";
        self.execute(sql, params![subject.id, sealed])?;
        let sql = "DELETE FROM sketches WHERE subject_id = $1 AND id NOT IN
                   (SELECT id FROM sketches WHERE subject_id = $1 ORDER BY id DESC LIMIT $2)";
        self.execute(sql, params![subject.id, REMEMBERED_CAPTURES]).map(drop)
    }
}
