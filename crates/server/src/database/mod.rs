//! One dialect of SQL, on SQLite or PostgreSQL.
//!
//! On both, writers take turns across all processes. A write transaction therefore sees no other
//! one's changes appear, and counters commit in the order of their values.

mod postgres;
mod row;
mod sqlite;

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

pub(crate) use row::params;
pub use row::{FromRow, Value};

use crate::problem::{Code, Problem, Result};

/// Append only: a database records how many of these it has had.
const MIGRATIONS: &[&str] = &[include_str!("schema.sql")];
/// Each comes after those that it refers to, and starts with its primary key.
const TABLES: &[(&str, &str)] = &[
    ("counters", "name"),
    ("data_keys", "slot"),
    ("free_slots", "slot"),
    ("galleries", "name"),
    ("api_keys", "id"),
    ("subjects", "id"),
    ("codes", "revision"),
    ("sketches", "id"),
    ("sessions", "id"),
    ("failures", "holder"),
    ("events", "id"),
    ("audit", "id"),
];

pub enum Location {
    Sqlite(PathBuf),
    /// By its URL.
    Postgres(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Each statement sees what was committed when it began.
    Read,
    /// All statements see the same moment.
    Snapshot,
    /// Is on the disk when it returns.
    Write,
    /// Survives a crash of this process, but not of the machine or of PostgreSQL.
    WriteUnsynced,
}

trait Connection: Send {
    fn begin(&mut self, mode: Mode) -> Result<()>;
    fn end(&mut self, commit: bool) -> Result<()>;
    /// Runs statements that are written with SQLite's types.
    fn define(&mut self, script: &str) -> Result<()>;
    fn query(&mut self, sql: &str, parameters: &[Value]) -> Result<Vec<Vec<Value>>>;
    /// Drops the old versions of erased rows, as far as the database can.
    fn scrub(&mut self) -> Result<()>;
}

pub struct Database {
    location: Location,
    /// As many as there have been threads at once.
    idle: Mutex<Vec<Box<dyn Connection>>>,
    /// This process's writers queue here, since SQLite's own wait is a poll.
    writing: Mutex<()>,
}

/// A connection, in a transaction unless the mode is [`Mode::Read`].
pub struct Sql(RefCell<Box<dyn Connection>>);

impl Database {
    /// Brings the schema up to date.
    pub fn open(location: Location) -> Result<Self> {
        let database = Self { location, idle: Mutex::default(), writing: Mutex::default() };
        database.run(Mode::Write, Sql::migrate)?;
        Ok(database)
    }

    pub fn run<T>(&self, mode: Mode, work: impl FnOnce(&Sql) -> Result<T>) -> Result<T> {
        let writes = matches!(mode, Mode::Write | Mode::WriteUnsynced);
        let _turn = writes.then(|| self.writing.lock().unwrap_or_else(PoisonError::into_inner));
        let mut connection = self.connection()?;
        connection.begin(mode)?;
        // A panic drops the connection, which rolls its transaction back.
        let sql = Sql(RefCell::new(connection));
        let outcome = work(&sql);
        let mut connection = sql.0.into_inner();
        let ended = connection.end(outcome.is_ok());
        if ended.is_ok() || connection.end(false).is_ok() {
            self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(connection);
        }
        outcome.and_then(|value| ended.map(|()| value))
    }

    pub fn scrub(&self) -> Result<()> {
        self.run(Mode::Read, |sql| sql.0.borrow_mut().scrub())
    }

    /// Copies one moment of everything, still encrypted, into an empty database.
    pub fn copy_to(&self, target: &Self) -> Result<()> {
        self.run(Mode::Snapshot, |from| {
            target.run(Mode::Write, |to| {
                Code::Internal.unless(to.is_empty()?, "the database already holds galleries")?;
                to.execute("DELETE FROM counters", params![])?;
                TABLES.iter().try_for_each(|(table, key)| from.copy_table(table, key, to))
            })
        })
    }

    fn connection(&self) -> Result<Box<dyn Connection>> {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        Ok(match (idle, &self.location) {
            (Some(connection), _) => connection,
            (None, Location::Sqlite(path)) => Box::new(sqlite::connect(path)?),
            (None, Location::Postgres(url)) => Box::new(postgres::Postgres::connect(url)?),
        })
    }
}

impl Sql {
    pub fn execute(&self, sql: &str, parameters: &[Value]) -> Result<()> {
        self.0.borrow_mut().query(sql, parameters).map(drop)
    }

    pub fn rows<T: FromRow>(&self, sql: &str, parameters: &[Value]) -> Result<Vec<T>> {
        self.0.borrow_mut().query(sql, parameters)?.into_iter().map(T::from_row).collect()
    }

    pub fn row<T: FromRow>(&self, sql: &str, parameters: &[Value]) -> Result<Option<T>> {
        Ok(self.rows(sql, parameters)?.pop())
    }

    pub fn finds(&self, sql: &str, parameters: &[Value]) -> Result<bool> {
        Ok(self.row::<Vec<Value>>(sql, parameters)?.is_some())
    }

    /// Counts from 1. No value is given twice, so no cursor ever meets a reused ID.
    pub fn next(&self, counter: &str) -> Result<i64> {
        let sql = "INSERT INTO counters VALUES ($1, 1)
                   ON CONFLICT (name) DO UPDATE SET value = counters.value + 1 RETURNING value";
        let value = self.row(sql, params![counter])?;
        value.map(|(value,)| value).ok_or_else(|| Problem::internal("a counter gave no value"))
    }

    pub fn set_counter(&self, counter: &str, value: i64) -> Result<()> {
        let sql =
            "INSERT INTO counters VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2";
        self.execute(sql, params![counter, value])
    }

    /// Whether no master key has been used on it yet.
    pub fn is_empty(&self) -> Result<bool> {
        Ok(!self.finds("SELECT slot FROM data_keys LIMIT 1", params![])?)
    }

    fn migrate(&self) -> Result<()> {
        let define = |script| self.0.borrow_mut().define(script);
        define(
            "CREATE TABLE IF NOT EXISTS counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL)",
        )?;
        let done = self.row("SELECT value FROM counters WHERE name = 'migrations'", params![])?;
        let (done,): (u32,) = done.unwrap_or_default();
        let left = MIGRATIONS.get(done as usize..);
        for script in left.ok_or_else(|| Problem::internal("a newer release has written to it"))? {
            define(script)?;
            self.next("migrations")?;
        }
        Ok(())
    }

    fn copy_table(&self, table: &str, key: &str, to: &Self) -> Result<()> {
        let page =
            |condition| format!("SELECT * FROM {table} {condition} ORDER BY {key} LIMIT 500");
        let mut rows: Vec<Vec<Value>> = self.rows(&page(String::new()), params![])?;
        while let Some(last) = rows.last() {
            let insert = format!("INSERT INTO {table} VALUES ({})", placeholders(last.len()));
            rows.iter().try_for_each(|row| to.execute(&insert, row))?;
            rows = self.rows(&page(format!("WHERE {key} > $1")), &last[..1])?;
        }
        Ok(())
    }
}

/// `$1, $2, …`
pub fn placeholders(count: usize) -> String {
    (1..=count).map(|number| format!("${number}")).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_knows_every_table() {
        let database = Database::open(Location::Sqlite(":memory:".into())).unwrap();
        let query = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c
                     WHERE t.type = 'table' AND c.pk = 1 AND c.cid = 0 ORDER BY t.rowid";
        let tables: Vec<(String, String)> =
            database.run(Mode::Read, |sql| sql.rows(query, params![])).unwrap();
        assert!(tables.iter().map(|(table, key)| (&**table, &**key)).eq(TABLES.iter().copied()));
    }
}
