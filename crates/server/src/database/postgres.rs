use std::collections::HashMap;
use std::error::Error;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use bytes::BytesMut;
use postgres::config::Host;
use postgres::error::SqlState;
use postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};
use postgres::{Client, Config, NoTls, Statement};
use postgres_rustls::MakeTlsConnector;

use super::{Connection, Mode, Value};
use crate::parameters::{LOCK_WAIT_S, REQUEST_TIMEOUT_S};
use crate::problem::{Code, Problem, Result};

/// The advisory lock that writers take turns by.
const WRITERS: i64 = i64::from_be_bytes(*b"hoverprt");

/// Trusts the system's authorities, or those in `SSL_CERT_FILE`.
static TLS: LazyLock<Arc<rustls::ClientConfig>> = LazyLock::new(|| {
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    let builder = rustls::ClientConfig::builder_with_provider(crate::tls_provider());
    let builder = builder.with_safe_default_protocol_versions().expect("the provider has them");
    let mut config = builder.with_root_certificates(roots).with_no_client_auth();
    postgres_rustls::set_postgresql_alpn(&mut config);
    config.into()
});

pub struct Postgres {
    url: String,
    client: Client,
    statements: HashMap<String, Statement>,
    is_in_transaction: bool,
}

impl Postgres {
    pub fn connect(url: &str) -> Result<Self> {
        let mut config: Config = url.parse()?;
        let patience = Duration::from_secs(LOCK_WAIT_S);
        config.application_name("hoverprint").connect_timeout(patience).tcp_user_timeout(patience);
        // The TLS connector refuses a Unix socket, which has no host name.
        let is_networked = !config.get_hostaddrs().is_empty()
            || config.get_hosts().iter().any(|host| matches!(host, Host::Tcp(_)));
        let client = if is_networked {
            config.connect(MakeTlsConnector::new(TLS.clone().into()))?
        } else {
            config.connect(NoTls)?
        };
        let statements = HashMap::new();
        Ok(Self { url: url.to_owned(), client, statements, is_in_transaction: false })
    }

    /// Outside a transaction nothing has been written, so a lost connection can be replaced.
    fn attempt<T>(&mut self, work: impl Fn(&mut Self) -> Result<T, postgres::Error>) -> Result<T> {
        match work(self) {
            Err(error) if !self.is_in_transaction && is_lost(&error) => {
                *self = Self::connect(&self.url)?;
                Ok(work(self)?)
            }
            outcome => Ok(outcome?),
        }
    }
}

impl Connection for Postgres {
    fn begin(&mut self, mode: Mode) -> Result<()> {
        // A process that hangs in its turn must not stop the others for good.
        let take_turn = |setting| {
            format!(
                "BEGIN ISOLATION LEVEL READ COMMITTED; {setting}
                 SET LOCAL lock_timeout = '{LOCK_WAIT_S}s';
                 SET LOCAL idle_in_transaction_session_timeout = '{REQUEST_TIMEOUT_S}s';
                 SELECT pg_advisory_xact_lock({WRITERS})"
            )
        };
        let script = match mode {
            Mode::Read => return Ok(()),
            Mode::Snapshot => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY".to_owned(),
            Mode::Write => take_turn(""),
            Mode::WriteUnsynced => take_turn("SET LOCAL synchronous_commit = off;"),
        };
        self.attempt(|this| this.client.batch_execute(&script))?;
        self.is_in_transaction = true;
        Ok(())
    }

    fn end(&mut self, commit: bool) -> Result<()> {
        if self.is_in_transaction {
            self.client.batch_execute(if commit { "COMMIT" } else { "ROLLBACK" })?;
            self.is_in_transaction = false;
        }
        Ok(())
    }

    fn define(&mut self, script: &str) -> Result<()> {
        let script = script.replace("INTEGER", "BIGINT").replace("BLOB", "BYTEA");
        Ok(self.client.batch_execute(&script)?)
    }

    fn query(&mut self, sql: &str, parameters: &[Value]) -> Result<Vec<Vec<Value>>> {
        let parameters: Vec<_> = parameters.iter().map(|one| one as &(dyn ToSql + Sync)).collect();
        self.attempt(|this| {
            if !this.statements.contains_key(sql) {
                this.statements.insert(sql.to_owned(), this.client.prepare(sql)?);
            }
            let rows = this.client.query(&this.statements[sql], &parameters)?;
            rows.iter().map(|row| (0..row.len()).map(|at| row.try_get(at)).collect()).collect()
        })
    }

    /// PostgreSQL drops old versions of rows by itself, and cannot be told to overwrite them.
    fn scrub(&mut self) -> Result<()> {
        Ok(())
    }
}

fn is_lost(error: &postgres::Error) -> bool {
    match error.code() {
        // The classes for a failed connection, and for a server that is stopping or starting.
        Some(state) => state.code().starts_with("08") || state.code().starts_with("57P"),
        None => error.is_closed() || error.source().is_some_and(<dyn Error>::is::<std::io::Error>),
    }
}

impl From<postgres::Error> for Problem {
    fn from(error: postgres::Error) -> Self {
        let is_busy = |state| {
            [&SqlState::LOCK_NOT_AVAILABLE, &SqlState::TOO_MANY_CONNECTIONS].contains(&state)
        };
        let code = match error.code() {
            Some(&SqlState::DISK_FULL) => Code::StorageFull,
            state if is_lost(&error) || state.is_some_and(is_busy) => Code::Busy,
            _ => Code::Internal,
        };
        let problem = code.because(format!("PostgreSQL: {:#}", anyhow::Error::new(error)));
        if code == Code::Busy { problem.retry_after(1) } else { problem }
    }
}

type Conversion<T> = Result<T, Box<dyn Error + Sync + Send>>;

impl ToSql for Value {
    fn to_sql(&self, column: &Type, out: &mut BytesMut) -> Conversion<IsNull> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Integer(number) => number.to_sql_checked(column, out),
            // PostgreSQL refuses a zero byte. No stored text has one, but a look-up may.
            Self::Text(text) => text.replace('\0', "\u{fffd}").to_sql_checked(column, out),
            Self::Bytes(bytes) => bytes.to_sql_checked(column, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl FromSql<'_> for Value {
    fn from_sql(column: &Type, raw: &[u8]) -> Conversion<Self> {
        Ok(match *column {
            Type::INT8 => Self::Integer(FromSql::from_sql(column, raw)?),
            Type::TEXT => Self::Text(FromSql::from_sql(column, raw)?),
            _ => Self::Bytes(raw.to_vec()),
        })
    }

    fn from_sql_null(_: &Type) -> Conversion<Self> {
        Ok(Self::Null)
    }

    fn accepts(column: &Type) -> bool {
        matches!(*column, Type::INT8 | Type::TEXT | Type::BYTEA)
    }
}
