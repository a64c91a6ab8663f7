//! Capture sessions, each sealed as a whole. Their rules are in `crate::session`.

use rusqlite::params;

use super::data_keys::DataKey;
use super::{Store, Tx};
use crate::problem::{Code, Result};
use crate::session::Session;
use crate::values::Time;

pub struct StoredSession {
    pub session: Session,
    key: DataKey,
}

impl Store {
    /// Derived rather than stored, so that a repeated request can be given the same token.
    pub fn session_token(&self, id: &str) -> String {
        format!("hpt_{}", self.digest(&["session", id]))
    }

    fn session_pseudonym(&self, session: &Session) -> Option<String> {
        session.subject().map(|subject| self.pseudonym(&session.gallery, subject))
    }
}

impl Tx<'_> {
    pub fn create_session(&self, session: &Session) -> Result<()> {
        let (store, key) = (self.store, self.create_data_key()?);
        let sql = "INSERT INTO sessions
                   (id, token_digest, transaction_digest, pseudonym, slot, expires_at, sealed)
                   VALUES ($1, $2, $3, $4, $5, $6, $7)";
        let parameters = params![
            session.id,
            store.digest(&["token", &store.session_token(&session.id)]),
            store.digest(&["transaction", &session.opener.id, &session.terms.transaction_id]),
            store.session_pseudonym(session),
            key.slot,
            session.expires_at,
            key.secret.seal_json("session", session)?,
        ];
        self.execute(sql, parameters).map(drop)
    }

    pub fn save_session(&self, StoredSession { session, key }: &StoredSession) -> Result<()> {
        let sealed = key.secret.seal_json("session", session)?;
        let sql = "UPDATE sessions SET pseudonym = $1, sealed = $2 WHERE id = $3";
        let pseudonym = self.store.session_pseudonym(session);
        let exists = self.execute(sql, params![pseudonym, sealed, session.id])? > 0;
        Code::InvalidCredential.unless(exists, "the session no longer exists")
    }

    pub fn session(&self, id: &str) -> Result<Option<StoredSession>> {
        self.session_by("id", id)
    }

    pub fn session_by_token(&self, token: &str) -> Result<Option<StoredSession>> {
        self.session_by("token_digest", &self.store.digest(&["token", token]))
    }

    pub fn session_by_transaction(&self, key_id: &str, id: &str) -> Result<Option<StoredSession>> {
        self.session_by("transaction_digest", &self.store.digest(&["transaction", key_id, id]))
    }

    fn session_by(&self, column: &str, value: &str) -> Result<Option<StoredSession>> {
        self.row(
            &format!("SELECT slot, sealed FROM sessions WHERE {column} = $1"),
            [value],
            |row| {
                let key = self.data_key(row.get(0)?)?;
                let session = key.secret.open_json("session", &row.get::<_, Vec<u8>>(1)?)?;
                Ok(StoredSession { session, key })
            },
        )
    }

    pub fn delete_sessions_expired_by(&self, time: Time) -> Result<()> {
        self.delete_sessions_where("expires_at <= $1", [time])
    }

    pub fn delete_sessions_about(&self, pseudonym: &str) -> Result<()> {
        self.delete_sessions_where("pseudonym = $1", [pseudonym])
    }

    pub(super) fn delete_sessions_where(
        &self,
        condition: &str,
        parameters: impl rusqlite::Params,
    ) -> Result<()> {
        let sql = format!("DELETE FROM sessions WHERE {condition} RETURNING slot");
        let slots = self.rows(&sql, parameters, |row| Ok(row.get(0)?))?;
        slots.into_iter().try_for_each(|slot| self.shred(slot))
    }
}
