//! Capture sessions, each sealed as a whole. Their rules are in `crate::session`.

use super::data_keys::DataKey;
use super::{Store, Tx};
use crate::database::{Value, params};
use crate::problem::{Code, Result};
use crate::session::Session;
use crate::values::Time;

/// Where a credential holds its session's ID.
const ID_PLACE: std::ops::Range<usize> = 4..36;

pub struct StoredSession {
    pub session: Session,
    /// Rises with every change.
    pub version: i64,
    key: DataKey,
}

/// The secrets that lead to a session. The last two belong to its latest hand-off.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Credential {
    Token,
    HandoffCode,
    PhoneToken,
}

impl Store {
    /// Derived rather than stored, so that a repeated request can be given the same token.
    pub fn credential(&self, session: &Session, credential: Credential) -> String {
        let nonce = session.handoff.as_ref().map_or("", |handoff| &handoff.nonce);
        let (prefix, role, nonce) = match credential {
            Credential::Token => ("hpt_", "session", ""),
            Credential::HandoffCode => ("hph_", "hand-off", nonce),
            Credential::PhoneToken => ("hpt_", "phone", nonce),
        };
        format!("{prefix}{}{}", session.id, &self.digest(&[role, &session.id, nonce])[..32])
    }

    fn session_pseudonym(&self, session: &Session) -> Option<String> {
        session.subject().map(|subject| self.pseudonym(&session.gallery, subject))
    }
}

impl Tx<'_> {
    pub fn create_session(&self, session: &Session) -> Result<()> {
        let (store, key) = (self.store, self.create_data_key()?);
        self.sql.execute(
            "INSERT INTO sessions VALUES ($1, $2, $3, $4, $5, 0, $6)",
            params![
                &session.id,
                store.digest(&["transaction", &session.opener.id, &session.terms.transaction_id]),
                store.session_pseudonym(session),
                key.slot,
                session.expires_at,
                key.secret.seal_json("session", session)?,
            ],
        )
    }

    /// Fails if the session has changed or gone since it was read.
    pub fn save_session(&self, stored: &StoredSession) -> Result<()> {
        let StoredSession { session, version, key } = stored;
        let sealed = key.secret.seal_json("session", session)?;
        let sql = "UPDATE sessions SET pseudonym = $1, sealed = $2, version = version + 1
                   WHERE id = $3 AND version = $4 RETURNING id";
        let pseudonym = self.store.session_pseudonym(session);
        let is_saved = self.sql.finds(sql, params![pseudonym, sealed, &session.id, *version])?;
        Code::Busy.unless(is_saved, "the session changed meanwhile")
    }

    pub fn session(&self, id: &str) -> Result<Option<StoredSession>> {
        self.session_by("id", id)
    }

    /// The session that `text` leads to, and which of the `accepted` credentials it is.
    pub fn session_by_credential(
        &self,
        text: &str,
        accepted: &[Credential],
    ) -> Result<Option<(StoredSession, Credential)>> {
        let Some(stored) = self.session(text.get(ID_PLACE).unwrap_or(""))? else { return Ok(None) };
        // Digests are compared, so that the time taken tells nothing of the secret.
        let digest = |text: &str| self.store.digest(&["credential", text]);
        let fits = |&kind: &Credential| {
            digest(&self.store.credential(&stored.session, kind)) == digest(text)
        };
        Ok(accepted.iter().copied().find(fits).map(|credential| (stored, credential)))
    }

    pub fn session_by_transaction(&self, key_id: &str, id: &str) -> Result<Option<StoredSession>> {
        self.session_by("transaction_digest", &self.store.digest(&["transaction", key_id, id]))
    }

    fn session_by(&self, column: &str, value: &str) -> Result<Option<StoredSession>> {
        let sql = format!(
            "SELECT slot, master_id, wrapped, version, sealed
             FROM sessions JOIN data_keys USING (slot) WHERE {column} = $1"
        );
        let row = self.sql.row::<(_, String, Vec<u8>, _, Vec<u8>)>(&sql, params![value])?;
        let Some((slot, master_id, wrapped, version, sealed)) = row else { return Ok(None) };
        let key = self.store.unwrap(slot, &master_id, &wrapped)?;
        Ok(Some(StoredSession { session: key.secret.open_json("session", &sealed)?, version, key }))
    }

    pub fn delete_sessions_expired_by(&self, time: Time) -> Result<()> {
        self.delete_sessions_where("expires_at <= $1", params![time])
    }

    pub fn delete_sessions_about(&self, pseudonym: &str) -> Result<()> {
        self.delete_sessions_where("pseudonym = $1", params![pseudonym])
    }

    pub(super) fn delete_sessions_where(&self, condition: &str, values: &[Value]) -> Result<()> {
        let sql = format!("DELETE FROM sessions WHERE {condition} RETURNING slot");
        self.sql.rows(&sql, values)?.into_iter().try_for_each(|(slot,)| self.shred(slot))
    }
}
