//! What a browser's token reaches, and how a phone comes by one.

use super::Service;
use crate::handoff::{self, Handoff};
use crate::problem::{Code, Result};
use crate::session::Session;
use crate::store::{Credential, StoredSession, Tx};

fn live_session(
    tx: &Tx,
    text: &str,
    accepted: &[Credential],
) -> Result<(StoredSession, Credential)> {
    let found = match tx.session_by_credential(text, accepted)? {
        Some(found) if !tx.is_revoked(&found.0.session.opener.id)? => found,
        _ if accepted == [Credential::HandoffCode] => return Err(handoff::missing()),
        _ => return Err(Code::InvalidCredential.because("the token is not valid")),
    };
    Code::TokenExpired.unless(!found.0.session.has_expired(), "the session has expired")?;
    Ok(found)
}

impl Service {
    /// Takes the session's own token, or a confirmed phone's.
    pub fn session_to_capture(&self, token: &str) -> Result<StoredSession> {
        let accepted = [Credential::Token, Credential::PhoneToken];
        let (mut stored, credential) = self.store.read(|tx| live_session(tx, token, &accepted))?;
        if credential == Credential::PhoneToken {
            stored.session.handoff()?.require_confirmed()?;
        }
        Ok(stored)
    }

    /// Takes only the session's own token, also when it is spent.
    pub fn session_to_watch(&self, token: &str) -> Result<Session> {
        Ok(self.store.read(|tx| live_session(tx, token, &[Credential::Token]))?.0.session)
    }

    /// Returns the code. `origin` is the laptop's, if the server knows that site.
    pub fn hand_off(&self, token: &str, origin: Option<String>) -> Result<String> {
        let session = self.change_session(token, Credential::Token, |session| {
            let site = session.terms.site.as_deref().map(str::to_owned).or(origin);
            session.handoff = Some(Handoff::new(site));
            Ok(())
        })?;
        Ok(self.store.credential(&session, Credential::HandoffCode))
    }

    /// Returns the phone's token too.
    pub fn claim_handoff(&self, code: &str) -> Result<(Session, String)> {
        let session = self
            .change_session(code, Credential::HandoffCode, |session| session.handoff()?.claim())?;
        let token = self.store.credential(&session, Credential::PhoneToken);
        Ok((session, token))
    }

    pub fn confirm_handoff(&self, token: &str, digits: &str) -> Result<Session> {
        self.change_session(token, Credential::Token, |session| session.handoff()?.confirm(digits))
    }

    fn change_session(
        &self,
        text: &str,
        credential: Credential,
        change: impl FnOnce(&mut Session) -> Result<()>,
    ) -> Result<Session> {
        // Read first, so that a stranger's guess does not take the writers' turn.
        self.store.read(|tx| live_session(tx, text, &[credential]))?;
        self.store.write(|tx| {
            let (mut stored, _) = live_session(tx, text, &[credential])?;
            stored.session.require_unspent()?;
            change(&mut stored.session)?;
            tx.save_session(&stored).map(|()| stored.session)
        })
    }
}
