//! Who did what. It names subjects by pseudonym and holds no templates or scores.

use serde::Serialize;
use utoipa::ToSchema;

use super::Tx;
use crate::database::params;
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
        let id = self.sql.next("audit")?;
        let sql = "INSERT INTO audit VALUES ($1, $2, $3, $4, $5, $6, $7)";
        self.sql.execute(sql, params![id, Time::now(), actor, name, outcome, gallery, pseudonym])
    }

    pub fn audit_after(&self, about: About, id: i64, limit: u32) -> Result<Vec<AuditEntry>> {
        let (condition, value) = match about {
            About::Anything => ("$1 = ''", ""),
            About::Gallery(name) => ("gallery = $1", name),
            About::Subject(pseudonym) => ("pseudonym = $1", pseudonym),
        };
        let sql = format!("SELECT * FROM audit WHERE {condition} AND id > $2 ORDER BY id LIMIT $3");
        let parse = |(id, at, actor, action, outcome, gallery, pseudonym)| AuditEntry {
            id,
            at,
            actor,
            action,
            outcome,
            gallery,
            pseudonym,
        };
        Ok(self.sql.rows(&sql, params![value, id, limit])?.into_iter().map(parse).collect())
    }

    pub fn delete_old_audit(&self) -> Result<()> {
        let oldest = Time::now().plus_s(-AUDIT_RETENTION_S);
        self.sql.execute("DELETE FROM audit WHERE at < $1", params![oldest])
    }
}
