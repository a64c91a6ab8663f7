//! API keys, of which only a keyed hash is kept.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::{Store, Tx};
use crate::database::{Value, params};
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
    /// Until when a kiosk that has not paired can.
    pub pair_by: Option<Time>,
    /// A kiosk's last heartbeat, and what it said.
    pub seen_at: Option<Time>,
    pub status: Option<String>,
    pub revoked_at: Option<Time>,
}

impl ApiKey {
    pub fn new(name: &str, scope: Scope) -> Self {
        let failure_budget =
            if scope == Scope::Kiosk { KIOSK_FAILURE_BUDGET } else { BACKEND_FAILURE_BUDGET };
        let id = random_id()[..12].to_owned();
        Self { id, name: name.to_owned(), scope, gallery: None, failure_budget }
    }

    /// Stands for a command that someone with the data folder runs.
    pub fn local(name: &str) -> Self {
        Self { id: "local".to_owned(), ..Self::new(name, Scope::Backend) }
    }

    /// How the audit trail names the key.
    pub fn actor(&self) -> String {
        format!("{} ({})", self.name, self.id)
    }
}

/// A credential and its digest.
pub(super) fn new_credential(store: &Store) -> (String, String) {
    let credential = format!("hpk_{}", Secret::random().to_hex());
    let digest = store.digest(&["key", &credential]);
    (credential, digest)
}

impl Tx<'_> {
    /// Returns the credential, which cannot be recovered later.
    pub fn create_api_key(&self, key: &ApiKey) -> Result<String> {
        let (credential, digest) = new_credential(self.store);
        self.insert_api_key(key, digest, None).map(|()| credential)
    }

    pub(super) fn insert_api_key(
        &self,
        key: &ApiKey,
        digest: String,
        pair_by: Option<Time>,
    ) -> Result<()> {
        let ApiKey { id, name, scope, gallery, failure_budget } = key;
        let (scope, gallery) = (format!("{scope:?}"), gallery.as_ref());
        self.sql.execute(
            "INSERT INTO api_keys VALUES ($1, $2, $3, $4, $5, $6, $7, $8, NULL, NULL, NULL)",
            params![id, digest, name, scope, gallery, *failure_budget, Time::now(), pair_by],
        )
    }

    pub fn api_key(&self, credential: &str) -> Result<Option<ApiKey>> {
        let digest = self.store.digest(&["key", credential]);
        let found = self.keys_where("digest = $1 AND revoked_at IS NULL", params![digest])?.pop();
        Ok(found.map(|listing| listing.key))
    }

    pub fn api_keys(&self) -> Result<Vec<KeyListing>> {
        self.keys_where("TRUE ORDER BY created_at, name", params![])
    }

    pub fn is_revoked(&self, id: &str) -> Result<bool> {
        let sql = "SELECT id FROM api_keys WHERE id = $1 AND revoked_at IS NOT NULL";
        self.sql.finds(sql, params![id])
    }

    pub fn record_heartbeat(&self, id: &str, status: Option<&str>) -> Result<()> {
        let sql = "UPDATE api_keys SET seen_at = $1, status = $2 WHERE id = $3";
        self.sql.execute(sql, params![Time::now(), status, id])
    }

    /// Returns whether there is such a key.
    pub(super) fn mark_revoked(&self, id: &str) -> Result<bool> {
        let sql = "UPDATE api_keys SET revoked_at = coalesce(revoked_at, $1) WHERE id = $2
                   RETURNING id";
        self.sql.finds(sql, params![Time::now(), id])
    }

    fn keys_where(&self, condition: &str, values: &[Value]) -> Result<Vec<KeyListing>> {
        let sql = format!(
            "SELECT scope, id, name, gallery, failure_budget, created_at, pair_by, seen_at, status,
             revoked_at FROM api_keys WHERE {condition}"
        );
        let parse = |row: (String, _, _, _, _, _, _, _, _, _)| {
            let (
                scope,
                id,
                name,
                gallery,
                failure_budget,
                created_at,
                pair_by,
                seen_at,
                status,
                revoked_at,
            ) = row;
            let scope = Scope::from_str(&scope, true).map_err(Problem::internal)?;
            let key = ApiKey { id, name, scope, gallery, failure_budget };
            Ok(KeyListing { key, created_at, pair_by, seen_at, status, revoked_at })
        };
        self.sql.rows(&sql, values)?.into_iter().map(parse).collect()
    }
}
