//! One key for each subject and each session, wrapped by the master key.
//!
//! SQLite can leave copies of a row behind when it rebalances pages, even with `secure_delete`.
//! Rows of this table are appended, overwritten at the same length and never deleted, so they
//! never move. Zeroing one makes every stray copy of its owner's records unreadable.

use rusqlite::params;

use super::Tx;
use crate::parameters::BATCH_ROWS;
use crate::problem::{Problem, Result};
use crate::secret::Secret;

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

impl Tx<'_> {
    pub(super) fn lookup_key(&self) -> Result<Secret> {
        if self.last_slot()? == 0 {
            self.create_data_key()?;
        }
        Ok(self.data_key(LOOKUP_SLOT)?.secret)
    }

    pub(super) fn create_data_key(&self) -> Result<DataKey> {
        let take = "DELETE FROM free_slots WHERE slot = (SELECT min(slot) FROM free_slots)
                    RETURNING slot";
        let free_slot = self.row(take, [], |row| Ok(row.get(0)?))?;
        let slot = free_slot.unwrap_or(self.last_slot()? + 1);
        let key = DataKey { slot, secret: Secret::random() };
        self.wrap(&key)?;
        Ok(key)
    }

    pub(super) fn data_key(&self, slot: i64) -> Result<DataKey> {
        let sql = "SELECT master_id, wrapped FROM data_keys WHERE slot = $1";
        let key = self.row(sql, [slot], |row| self.unwrap(slot, row.get(0)?, row.get(1)?))?;
        key.ok_or_else(|| Problem::internal("a data key is missing"))
    }

    pub(super) fn unwrap(&self, slot: i64, master_id: String, wrapped: Vec<u8>) -> Result<DataKey> {
        let Some((_, master)) = self.store.master_keys.iter().find(|(id, _)| *id == master_id)
        else {
            return Err(Problem::internal(format!("wrong key: the data needs key {master_id}")));
        };
        let bytes = master.open(&purpose(slot), &wrapped)?.try_into();
        Ok(DataKey { slot, secret: Secret(bytes.map_err(|_| Problem::internal("a short key"))?) })
    }

    pub(super) fn shred(&self, slot: i64) -> Result<()> {
        let sql = "UPDATE data_keys SET master_id = $1, wrapped = zeroblob(length(wrapped))
                   WHERE slot = $2";
        self.execute(sql, params![NO_MASTER, slot])?;
        self.execute("INSERT INTO free_slots (slot) VALUES ($1)", [slot]).map(drop)
    }

    /// Moves a batch of keys to the current master key. Returns the last slot, if any was left.
    pub fn rewrap_after(&self, slot: i64) -> Result<Option<i64>> {
        let sql = "SELECT slot, master_id, wrapped FROM data_keys
                   WHERE slot > $1 AND master_id NOT IN ($2, $3) ORDER BY slot LIMIT $4";
        let parameters = params![slot, NO_MASTER, self.store.master_keys[0].0, BATCH_ROWS];
        let keys =
            self.rows(sql, parameters, |row| self.unwrap(row.get(0)?, row.get(1)?, row.get(2)?))?;
        keys.iter().try_for_each(|key| self.wrap(key))?;
        Ok(keys.last().map(|key| key.slot))
    }

    fn wrap(&self, key: &DataKey) -> Result<()> {
        let (master_id, master) = &self.store.master_keys[0];
        let wrapped = master.seal(&purpose(key.slot), &key.secret.0);
        let sql = "INSERT INTO data_keys (slot, master_id, wrapped) VALUES ($1, $2, $3)
                   ON CONFLICT (slot) DO UPDATE SET master_id = $2, wrapped = $3";
        self.execute(sql, params![key.slot, master_id, wrapped]).map(drop)
    }

    fn last_slot(&self) -> Result<i64> {
        self.value("SELECT coalesce(max(slot), 0) FROM data_keys", [])
    }
}
