use std::path::Path;
use std::time::Duration;

use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{ErrorCode, ToSql, params_from_iter};

use super::{Connection, Mode, Value};
use crate::parameters::LOCK_WAIT_S;
use crate::problem::{Code, Problem, Result};

const LOCK_WAIT: Duration = Duration::from_secs(LOCK_WAIT_S);
/// Longer than any read but a backup's. Writers wait meanwhile.
const SCRUB_WAIT: Duration = Duration::from_millis(500);

pub fn connect(path: &Path) -> Result<rusqlite::Connection> {
    let connection = rusqlite::Connection::open(path)?;
    connection.busy_timeout(LOCK_WAIT)?;
    connection.set_prepared_statement_cache_capacity(64);
    // The codes lie scattered among the templates, and a cold start waits for each of their pages.
    connection.pragma_update(None, "page_size", 16_384)?;
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON;",
    )?;
    // A checkpoint stalls the writers. At the default of 1,000 pages, one verification in 25 waits.
    connection.pragma_update(None, "wal_autocheckpoint", 8_000)?;
    Ok(connection)
}

impl Connection for rusqlite::Connection {
    fn begin(&mut self, mode: Mode) -> Result<()> {
        Ok(self.execute_batch(match mode {
            Mode::Read => return Ok(()),
            Mode::Snapshot => "BEGIN",
            Mode::Write => "PRAGMA synchronous = FULL; BEGIN IMMEDIATE",
            Mode::WriteUnsynced => "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE",
        })?)
    }

    fn end(&mut self, commit: bool) -> Result<()> {
        if self.is_autocommit() {
            return Ok(());
        }
        Ok(self.execute_batch(if commit { "COMMIT" } else { "ROLLBACK" })?)
    }

    fn define(&mut self, script: &str) -> Result<()> {
        Ok(self.execute_batch(script)?)
    }

    fn query(&mut self, sql: &str, parameters: &[Value]) -> Result<Vec<Vec<Value>>> {
        // To SQLite, `$2` is a name, and is numbered by where it first appears.
        let mut statement = self.prepare_cached(&sql.replace('$', "?"))?;
        let columns = statement.column_count();
        let rows = statement.query_and_then(params_from_iter(parameters), |row| {
            (0..columns).map(|column| value_of(row.get_ref(column)?)).collect()
        })?;
        rows.collect()
    }

    /// Empties the write-ahead log. While a backup is reading, this does nothing, and the next
    /// housekeeping makes up for it.
    fn scrub(&mut self) -> Result<()> {
        self.busy_timeout(SCRUB_WAIT)?;
        let outcome = self.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()));
        self.busy_timeout(LOCK_WAIT)?;
        Ok(outcome?)
    }
}

fn value_of(value: ValueRef) -> Result<Value> {
    Ok(match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Blob(bytes) => Value::Bytes(bytes.to_vec()),
        other => other.as_str().map_err(Problem::internal)?.into(),
    })
}

impl ToSql for Value {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        match self {
            Self::Null => rusqlite::types::Null.to_sql(),
            Self::Integer(number) => number.to_sql(),
            Self::Text(text) => text.to_sql(),
            Self::Bytes(bytes) => bytes.to_sql(),
        }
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
