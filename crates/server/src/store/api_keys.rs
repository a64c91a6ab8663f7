//! API keys, of which only a keyed hash is kept.

use clap::ValueEnum;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::Tx;
use crate::parameters::{BACKEND_FAILURE_BUDGET, KIOSK_FAILURE_BUDGET};
use crate::problem::{Problem, Result};
use crate::secret::{Secret, random_id};
use crate::values::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Opens sessions and manages subjects
    Backend,
    /// Identifies, and learns only a display name
    Kiosk,
    /// Follows the kiosks' recognitions
    Events,
    /// Reads /metrics
    Metrics,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ApiKey {
    pub id: String,
    pub name: String,
    pub scope: Scope,
    /// The only gallery that the key reaches.
    pub gallery: Option<String>,
    pub failure_budget: u32,
}

#[derive(Serialize)]
pub struct KeyListing {
    #[serde(flatten)]
    pub key: ApiKey,
    pub created_at: Time,
    /// A kiosk's last heartbeat.
    pub seen_at: Option<Time>,
    pub revoked_at: Option<Time>,
}

impl ApiKey {
    pub fn new(name: &str, scope: Scope) -> Self {
        let failure_budget =
            if scope == Scope::Kiosk { KIOSK_FAILURE_BUDGET } else { BACKEND_FAILURE_BUDGET };
        let id = random_id()[..12].to_owned();
        Self { id, name: name.to_owned(), scope, gallery: None, failure_budget }
    }

    /// How the audit trail names the key.
    pub fn actor(&self) -> String {
        format!("{} ({})", self.name, self.id)
    }
}

fn parse(row: &Row) -> Result<ApiKey> {
    let scope = Scope::from_str(&row.get::<_, String>("scope")?, true);
    Ok(ApiKey {
        id: row.get("id")?,
        name: row.get("name")?,
        scope: scope.map_err(Problem::internal)?,
        gallery: row.get("gallery")?,
        failure_budget: row.get("failure_budget")?,
    })
}

impl Tx<'_> {
    /// Returns the credential, which cannot be recovered later.
    pub fn create_api_key(&self, key: &ApiKey) -> Result<String> {
        let credential = format!("hpk_{}", Secret::random().to_hex());
        let digest = self.store.digest(&["key", &credential]);
        let scope = format!("{:?}", key.scope);
        self.execute(
            "INSERT INTO api_keys (id, digest, name, scope, gallery, failure_budget, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            params![key.id, digest, key.name, scope, key.gallery, key.failure_budget, Time::now()],
        )?;
        Ok(credential)
    }

    pub fn api_key(&self, credential: &str) -> Result<Option<ApiKey>> {
        let sql = "SELECT * FROM api_keys WHERE digest = $1 AND revoked_at IS NULL";
        self.row(sql, [self.store.digest(&["key", credential])], parse)
    }

    pub fn api_keys(&self) -> Result<Vec<KeyListing>> {
        self.rows("SELECT * FROM api_keys ORDER BY created_at, name", [], |row| {
            Ok(KeyListing {
                key: parse(row)?,
                created_at: row.get("created_at")?,
                seen_at: row.get("seen_at")?,
                revoked_at: row.get("revoked_at")?,
            })
        })
    }

    pub fn is_revoked(&self, id: &str) -> Result<bool> {
        let sql = "SELECT count(*) FROM api_keys WHERE id = $1 AND revoked_at IS NOT NULL";
        self.value(sql, [id])
    }

    pub fn record_heartbeat(&self, id: &str) -> Result<()> {
        let sql = "UPDATE api_keys SET seen_at = $1 WHERE id = $2";
        self.execute(sql, params![Time::now(), id]).map(drop)
    }

    /// Returns whether there is such a key.
    pub(super) fn mark_revoked(&self, id: &str) -> Result<bool> {
        let sql = "UPDATE api_keys SET revoked_at = coalesce(revoked_at, $1) WHERE id = $2";
        Ok(self.execute(sql, params![Time::now(), id])? > 0)
    }
}
