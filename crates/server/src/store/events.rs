//! The kiosks' recognitions. They go when their subject is erased.

use rusqlite::params;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Subject, Tx};
use crate::parameters::{EVENT_RETENTION_S, KIOSK_RESEND_S};
use crate::problem::Result;
use crate::values::Time;

#[derive(Serialize, ToSchema)]
pub struct Event {
    pub id: i64,
    pub at: Time,
    /// The name of the kiosk's key.
    pub kiosk: String,
    pub gallery: String,
    pub subject: String,
}

impl Tx<'_> {
    pub fn add_event(&self, kiosk: &str, subject: &Subject, capture_digest: &str) -> Result<()> {
        let sql = "INSERT INTO events (at, gallery, kiosk, subject_id, capture_digest)
                   VALUES ($1, $2, $3, $4, $5)";
        let parameters = params![Time::now(), subject.gallery, kiosk, subject.id, capture_digest];
        self.execute(sql, parameters).map(drop)
    }

    /// Whom this very capture was recognised as, moments ago.
    pub fn just_recognised(&self, capture_digest: &str) -> Result<Option<Subject>> {
        let condition =
            "id IN (SELECT subject_id FROM events WHERE at > $1 AND capture_digest = $2)";
        let since = Time::now().plus_s(-KIOSK_RESEND_S);
        Ok(self.subjects_where(condition, params![since, capture_digest])?.pop())
    }

    pub fn events_after(&self, gallery: &str, id: i64, limit: u32) -> Result<Vec<Event>> {
        let sql = "SELECT * FROM events WHERE gallery = $1 AND id > $2 ORDER BY id LIMIT $3";
        let events = self.rows(sql, params![gallery, id, limit], |row| {
            let (id, at, kiosk) = (row.get("id")?, row.get("at")?, row.get("kiosk")?);
            Ok(self.subject_by_id(row.get("subject_id")?)?.map(|subject| Event {
                id,
                at,
                kiosk,
                gallery: subject.gallery,
                subject: subject.profile.subject,
            }))
        })?;
        Ok(events.into_iter().flatten().collect())
    }

    pub fn delete_old_events(&self) -> Result<()> {
        let oldest = Time::now().plus_s(-EVENT_RETENTION_S);
        self.execute("DELETE FROM events WHERE at < $1", [oldest]).map(drop)
    }

    /// After a restore, followers hold cursors beyond the last event. IDs then go on from the
    /// time in milliseconds, which no earlier ID has reached.
    pub(super) fn skip_used_event_ids(&self) -> Result<()> {
        self.execute("DELETE FROM sqlite_sequence WHERE name = 'events'", [])?;
        let sql = "INSERT INTO sqlite_sequence (name, seq) VALUES ('events', $1)";
        self.execute(sql, [jiff::Timestamp::now().as_millisecond()]).map(drop)
    }
}
