//! All queries, and all encryption at rest. The rest of the crate sees a [`Store`] and its [`Tx`].

mod api_keys;
mod audit;
mod codes;
mod data_keys;
mod erasure;
mod events;
mod failures;
mod galleries;
mod pairing;
mod sessions;
mod sketches;
mod subjects;

use std::path::PathBuf;

pub use api_keys::{ApiKey, KeyListing, Scope};
pub use audit::{About, Action, AuditEntry};
pub use events::Event;
pub use galleries::Gallery;
pub use pairing::PairingCode;
pub use sessions::{Credential, StoredSession};
pub use subjects::{Consent, Profile, Subject};

use crate::database::{Database, Mode, Sql};
use crate::problem::Result;
use crate::secret::Secret;

pub struct Store {
    pub database: Database,
    master_keys: Vec<(String, Secret)>,
    /// Keys the hashes that rows are looked up by. It outlives every master key.
    lookup_key: Secret,
    erasure_log: PathBuf,
}

/// One transaction.
pub struct Tx<'a> {
    sql: &'a Sql,
    store: &'a Store,
}

impl Store {
    pub fn new(database: Database, master_keys: Vec<Secret>, erasure_log: PathBuf) -> Result<Self> {
        let master_keys = master_keys.into_iter().map(|key| (key.id(), key)).collect();
        let mut store = Self { database, master_keys, lookup_key: Secret::random(), erasure_log };
        store.lookup_key = store.write(|tx| tx.lookup_key())?;
        store.write(|tx| tx.open_erasure_log())?;
        Ok(store)
    }

    pub fn read<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.run(Mode::Read, work)
    }

    pub fn write<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.run(Mode::Write, work)
    }

    /// For counters and the like.
    pub fn write_unsynced<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.run(Mode::WriteUnsynced, work)
    }

    pub fn digest(&self, parts: &[&str]) -> String {
        self.lookup_key.digest(parts)
    }

    pub fn pseudonym(&self, gallery: &str, subject: &str) -> String {
        self.digest(&["subject", gallery, subject])
    }

    fn run<T>(&self, mode: Mode, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.database.run(mode, |sql| work(&Tx { sql, store: self }))
    }
}
