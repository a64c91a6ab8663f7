//! The numbered changes by which every process keeps its search index current.

use rayon::prelude::*;

use super::{Subject, Tx};
use crate::database::params;
use crate::index::Codes;
use crate::parameters::{ERASURE_NOTICE_S, PARALLEL_DECRYPTIONS};
use crate::problem::Result;
use crate::values::Time;

type Row = (i64, i64, String, Option<i64>, Option<String>, Option<Vec<u8>>, Option<Vec<u8>>);

pub struct Change {
    pub revision: i64,
    pub subject_id: i64,
    pub gallery: String,
    /// None for an erasure.
    pub codes: Option<Codes>,
}

impl Tx<'_> {
    pub fn changes_after(&self, revision: i64, limit: u32) -> Result<Vec<Change>> {
        let sql = "SELECT revision, subject_id, gallery, codes.slot, master_id, wrapped, sealed
                   FROM codes LEFT JOIN data_keys ON data_keys.slot = codes.slot
                   WHERE revision > $1 ORDER BY revision LIMIT $2";
        let (store, rows) = (self.store, self.sql.rows::<Row>(sql, params![revision, limit])?);
        let open = |(revision, subject_id, gallery, slot, master_id, wrapped, sealed): Row| {
            let codes = match (slot, master_id, wrapped, sealed) {
                (Some(slot), Some(master_id), Some(wrapped), Some(sealed)) => {
                    let key = store.unwrap(slot, &master_id, &wrapped)?;
                    Some(Codes::decode(&key.secret.open("codes", &sealed)?))
                }
                _ => None,
            };
            Ok(Change { revision, subject_id, gallery, codes })
        };
        rows.into_par_iter().with_min_len(PARALLEL_DECRYPTIONS).map(open).collect()
    }

    pub fn subjects_changed_after(&self, gallery: &str, revision: i64) -> Result<Vec<Subject>> {
        let condition = "id IN (SELECT subject_id FROM codes WHERE gallery = $1 AND revision > $2)";
        self.subjects_where(condition, params![gallery, revision])
    }

    pub(super) fn publish_codes(&self, subject: &Subject) -> Result<()> {
        let sealed = subject.key.secret.seal("codes", &Codes::of(&subject.captures).encode());
        self.publish(subject, Some(sealed))
    }

    pub(super) fn publish_erasure(&self, subject: &Subject) -> Result<()> {
        self.publish(subject, None)
    }

    pub fn delete_old_erasure_notices(&self) -> Result<()> {
        let oldest = Time::now().plus_s(-ERASURE_NOTICE_S);
        self.sql.execute("DELETE FROM codes WHERE erased_at < $1", params![oldest])
    }

    fn publish(&self, subject: &Subject, sealed: Option<Vec<u8>>) -> Result<()> {
        let (slot, erased_at) =
            (sealed.is_some().then_some(subject.key.slot), sealed.is_none().then(Time::now));
        let revision = self.sql.next("codes")?;
        self.sql.execute("DELETE FROM codes WHERE subject_id = $1", params![subject.id])?;
        self.sql.execute(
            "INSERT INTO codes VALUES ($1, $2, $3, $4, $5, $6)",
            params![revision, subject.id, &subject.gallery, slot, erased_at, sealed],
        )
    }
}
