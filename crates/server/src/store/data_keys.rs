//! One key for each subject and each session, wrapped by the master key.
//!
//! SQLite can leave copies of a row behind when it rebalances pages, even with `secure_delete`.
//! Rows of this table are appended, overwritten at the same length and never deleted, so they
//! never move. Zeroing one makes every stray copy of its owner's records unreadable.

use super::{Store, Tx};
use crate::database::{Value, params};
use crate::parameters::BATCH_ROWS;
use crate::problem::{Problem, Result};
use crate::secret::{SEALED_KEY_BYTES, Secret};

const LOOKUP_SLOT: i64 = 1;
/// As long as a real ID.
const NO_MASTER: &str = "----------------";

pub struct DataKey {
    pub slot: i64,
    pub secret: Secret,
}

fn purpose(slot: i64) -> String {
    format!("data key {slot}")
}

impl Store {
    pub(super) fn unwrap(&self, slot: i64, master_id: &str, wrapped: &[u8]) -> Result<DataKey> {
        let Some((_, master)) = self.master_keys.iter().find(|(id, _)| id == master_id) else {
            return Err(Problem::internal(format!("wrong key: the data needs key {master_id}")));
        };
        let bytes = master.open(&purpose(slot), wrapped)?.try_into();
        Ok(DataKey { slot, secret: Secret(bytes.map_err(|_| Problem::internal("a short key"))?) })
    }
}

impl Tx<'_> {
    pub(super) fn lookup_key(&self) -> Result<Secret> {
        if self.sql.is_empty()? {
            self.wrap(&DataKey { slot: self.sql.next("data_keys")?, secret: Secret::random() })?;
        }
        let key = self.data_keys_where("slot = $1", params![LOOKUP_SLOT])?.pop();
        Ok(key.ok_or_else(|| Problem::internal("the lookup key is missing"))?.secret)
    }

    pub(super) fn create_data_key(&self) -> Result<DataKey> {
        // A rotation rewraps the lookup key first. From then on, a server on another machine that
        // has only the old master key must wrap nothing more with it.
        self.lookup_key()?;
        let take = "DELETE FROM free_slots WHERE slot = (SELECT min(slot) FROM free_slots)
                    RETURNING slot";
        let slot = match self.sql.row(take, params![])? {
            Some((slot,)) => slot,
            None => self.sql.next("data_keys")?,
        };
        let key = DataKey { slot, secret: Secret::random() };
        self.wrap(&key).map(|()| key)
    }

    pub(super) fn shred(&self, slot: i64) -> Result<()> {
        let sql = "UPDATE data_keys SET master_id = $1, wrapped = $2 WHERE slot = $3";
        self.sql.execute(sql, params![NO_MASTER, vec![0; SEALED_KEY_BYTES], slot])?;
        self.sql.execute("INSERT INTO free_slots VALUES ($1)", params![slot])
    }

    /// Moves a batch of keys to the current master key. Returns the last slot, if any was left.
    pub fn rewrap_after(&self, slot: i64) -> Result<Option<i64>> {
        let keys = self.data_keys_where(
            "slot > $1 AND master_id NOT IN ($2, $3) ORDER BY slot LIMIT $4",
            params![slot, NO_MASTER, &self.store.master_keys[0].0, BATCH_ROWS],
        )?;
        keys.iter().try_for_each(|key| self.wrap(key))?;
        Ok(keys.last().map(|key| key.slot))
    }

    fn data_keys_where(&self, condition: &str, values: &[Value]) -> Result<Vec<DataKey>> {
        let sql = format!("SELECT * FROM data_keys WHERE {condition}");
        let rows = self.sql.rows::<(i64, String, Vec<u8>)>(&sql, values)?;
        rows.iter()
            .map(|(slot, master, wrapped)| self.store.unwrap(*slot, master, wrapped))
            .collect()
    }

    fn wrap(&self, key: &DataKey) -> Result<()> {
        let (master_id, master) = &self.store.master_keys[0];
        let wrapped = master.seal(&purpose(key.slot), &key.secret.0);
        let sql = "INSERT INTO data_keys VALUES ($1, $2, $3)
                   ON CONFLICT (slot) DO UPDATE SET master_id = $2, wrapped = $3";
        self.sql.execute(sql, params![key.slot, master_id, wrapped])
    }
}
