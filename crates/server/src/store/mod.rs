//! All SQL, and all encryption at rest. The rest of the crate sees a [`Store`] and its [`Tx`].

mod api_keys;
mod audit;
mod data_keys;
mod erasure;
mod events;
mod failures;
mod galleries;
mod sessions;
mod subjects;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rusqlite::types::{FromSql, FromSqlResult, ToSqlOutput, ValueRef};
use rusqlite::{Connection, ErrorCode, Params, Row, ToSql, TransactionBehavior};
use rusqlite_migration::{M, Migrations};

pub use api_keys::{ApiKey, Scope};
pub use audit::{About, Action, AuditEntry};
pub use events::Event;
pub use galleries::Gallery;
pub use sessions::StoredSession;
pub use subjects::{Consent, Profile, Subject};

use crate::problem::{Code, Problem, Result};
use crate::secret::Secret;
use crate::values::Time;

/// Append only: a database records how many of these it has had.
const MIGRATIONS: &[M<'_>] = &[M::up(include_str!("schema.sql"))];
/// How long to wait for an `admin` command in another process.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Store {
    connection: Mutex<Connection>,
    master_keys: Vec<(String, Secret)>,
    /// Keys the hashes that rows are looked up by. It outlives every master key.
    lookup_key: Secret,
    erasure_log: PathBuf,
}

/// One transaction.
pub struct Tx<'a> {
    sql: &'a Connection,
    store: &'a Store,
}

impl Store {
    pub fn open(path: &Path, master_keys: Vec<Secret>, erasure_log: PathBuf) -> Result<Self> {
        let mut connection = Connection::open(path)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.set_prepared_statement_cache_capacity(64);
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON;",
        )?;
        Migrations::from_slice(MIGRATIONS).to_latest(&mut connection).map_err(Problem::internal)?;
        let mut store = Self {
            connection: Mutex::new(connection),
            master_keys: master_keys.into_iter().map(|key| (key.id(), key)).collect(),
            lookup_key: Secret::random(),
            erasure_log,
        };
        store.lookup_key = store.write(|tx| tx.lookup_key())?;
        store.open_erasure_log()?;
        Ok(store)
    }

    pub fn read<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.transact(&mut self.connection(), TransactionBehavior::Deferred, work)
    }

    /// Is on the disk when it returns.
    pub fn write<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.write_with("PRAGMA synchronous = FULL", work)
    }

    /// Survives a crash of the process, but a power cut may undo it. For counters and the like.
    pub fn write_unsynced<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.write_with("PRAGMA synchronous = NORMAL", work)
    }

    pub fn digest(&self, parts: &[&str]) -> String {
        self.lookup_key.digest(parts)
    }

    pub fn pseudonym(&self, gallery: &str, subject: &str) -> String {
        self.digest(&["subject", gallery, subject])
    }

    /// Empties the write-ahead log, which holds old versions of erased rows. While a backup is
    /// reading, this does nothing, and the next housekeeping makes up for it.
    pub fn scrub_log(&self) -> Result<()> {
        let connection = self.connection();
        connection.busy_timeout(Duration::from_millis(100))?;
        let outcome = connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()));
        connection.busy_timeout(BUSY_TIMEOUT)?;
        Ok(outcome?)
    }

    /// Writes one consistent snapshot, while other processes go on writing.
    pub fn back_up(&self, destination: &Path) -> Result<()> {
        self.connection().execute("VACUUM INTO $1", [destination.to_string_lossy()])?;
        Ok(())
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        // A panic rolls its transaction back, so the connection is still sound.
        self.connection.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write_with<T>(&self, pragma: &str, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        let mut connection = self.connection();
        connection.execute_batch(pragma)?;
        self.transact(&mut connection, TransactionBehavior::Immediate, work)
    }

    fn transact<T>(
        &self,
        connection: &mut Connection,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Tx) -> Result<T>,
    ) -> Result<T> {
        let transaction = connection.transaction_with_behavior(behavior)?;
        let value = work(&Tx { sql: &transaction, store: self })?;
        transaction.commit()?;
        Ok(value)
    }
}

impl Tx<'_> {
    fn execute(&self, sql: &str, parameters: impl Params) -> Result<usize> {
        Ok(self.sql.prepare_cached(sql)?.execute(parameters)?)
    }

    fn rows<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        parse: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.sql.prepare_cached(sql)?.query_and_then(parameters, parse)?.collect()
    }

    fn row<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        parse: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.rows(sql, parameters, parse)?.pop())
    }

    fn value<T: FromSql>(&self, sql: &str, parameters: impl Params) -> Result<T> {
        Ok(self.sql.prepare_cached(sql)?.query_row(parameters, |row| row.get(0))?)
    }
}

impl From<rusqlite::Error> for Problem {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Code::StorageFull.because(error),
            Some(ErrorCode::DatabaseBusy) => Code::Busy.because(error).retry_after(1),
            _ => Self::internal(error),
        }
    }
}

impl ToSql for Time {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(self.unix_s().into())
    }
}

impl FromSql for Time {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_i64().map(Self::from_unix_s)
    }
}
