//! Who did what. It names subjects by pseudonym and holds no templates or scores.

use rusqlite::params;
use serde::Serialize;
use utoipa::ToSchema;

use super::Tx;
use crate::parameters::AUDIT_RETENTION_S;
use crate::problem::Result;
use crate::values::Time;

#[derive(Clone, Copy, Default)]
pub struct Action<'a> {
    pub actor: &'a str,
    pub name: &'a str,
    pub gallery: Option<&'a str>,
    pub pseudonym: Option<&'a str>,
}

pub enum About<'a> {
    Anything,
    Gallery(&'a str),
    /// By pseudonym.
    Subject(&'a str),
}

#[derive(Serialize, ToSchema)]
pub struct AuditEntry {
    pub id: i64,
    pub at: Time,
    /// A key's name and ID, `admin` or `retention`.
    pub actor: String,
    pub action: String,
    pub outcome: String,
    pub gallery: Option<String>,
    /// The same for all entries about one subject.
    pub pseudonym: Option<String>,
}

impl Tx<'_> {
    pub fn audit(&self, action: Action, outcome: &str) -> Result<()> {
        let Action { actor, name, gallery, pseudonym } = action;
        let sql = "INSERT INTO audit (at, actor, action, outcome, gallery, pseudonym)
                   VALUES ($1, $2, $3, $4, $5, $6)";
        self.execute(sql, params![Time::now(), actor, name, outcome, gallery, pseudonym]).map(drop)
    }

    pub fn audit_after(&self, about: About, id: i64, limit: u32) -> Result<Vec<AuditEntry>> {
        let (condition, value) = match about {
            About::Anything => ("$1 IS NULL", None),
            About::Gallery(name) => ("gallery = $1", Some(name)),
            About::Subject(pseudonym) => ("pseudonym = $1", Some(pseudonym)),
        };
        let sql = format!("SELECT * FROM audit WHERE {condition} AND id > $2 ORDER BY id LIMIT $3");
        self.rows(&sql, params![value, id, limit], |row| {
            Ok(AuditEntry {
                id: row.get("id")?,
                at: row.get("at")?,
                actor: row.get("actor")?,
                action: row.get("action")?,
                outcome: row.get("outcome")?,
                gallery: row.get("gallery")?,
                pseudonym: row.get("pseudonym")?,
            })
        })
    }

    pub fn delete_old_audit(&self) -> Result<()> {
        let oldest = Time::now().plus_s(-AUDIT_RETENTION_S);
        self.execute("DELETE FROM audit WHERE at < $1", [oldest]).map(drop)
    }
}
