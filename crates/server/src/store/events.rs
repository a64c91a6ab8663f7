//! The kiosks' recognitions. They go when their subject is erased.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Subject, Tx};
use crate::database::params;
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
        let (id, now) = (self.sql.next("events")?, Time::now());
        let sql = "INSERT INTO events VALUES ($1, $2, $3, $4, $5, $6)";
        self.sql.execute(sql, params![id, now, &subject.gallery, kiosk, subject.id, capture_digest])
    }

    /// Whom this very capture was recognised as, moments ago.
    pub fn just_recognised(&self, capture_digest: &str) -> Result<Option<Subject>> {
        let condition =
            "id IN (SELECT subject_id FROM events WHERE at > $1 AND capture_digest = $2)";
        let since = Time::now().plus_s(-KIOSK_RESEND_S);
        Ok(self.subjects_where(condition, params![since, capture_digest])?.pop())
    }

    pub fn events_after(&self, gallery: &str, id: i64, limit: u32) -> Result<Vec<Event>> {
        let sql = "SELECT id, at, kiosk, subject_id FROM events
                   WHERE gallery = $1 AND id > $2 ORDER BY id LIMIT $3";
        let mut events = Vec::new();
        for (id, at, kiosk, subject_id) in self.sql.rows(sql, params![gallery, id, limit])? {
            if let Some(Subject { gallery, profile, .. }) =
                self.subjects_by_id(&[subject_id])?.pop()
            {
                events.push(Event { id, at, kiosk, gallery, subject: profile.subject });
            }
        }
        Ok(events)
    }

    pub fn delete_old_events(&self) -> Result<()> {
        let oldest = Time::now().plus_s(-EVENT_RETENTION_S);
        self.sql.execute("DELETE FROM events WHERE at < $1", params![oldest])
    }

    /// After a restore, followers hold cursors beyond the last event. IDs then go on from the
    /// time in milliseconds, which no earlier ID has reached.
    pub(super) fn skip_used_event_ids(&self) -> Result<()> {
        self.sql.set_counter("events", jiff::Timestamp::now().as_millisecond())
    }
}
