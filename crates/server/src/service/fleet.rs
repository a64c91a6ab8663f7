//! Adding, pairing, watching and removing kiosks.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Access, Service, require_reach};
use crate::parameters::DEFAULT_GALLERY;
use crate::problem::{Code, Result};
use crate::store::{Action, ApiKey, KeyListing, PairingCode, Scope};
use crate::values::Time;

#[derive(Serialize, ToSchema)]
pub struct KioskRecord {
    id: String,
    name: String,
    gallery: String,
    /// Null once it has paired.
    pair_by: Option<Time>,
    /// Its last heartbeat.
    seen_at: Option<Time>,
    /// What that heartbeat said.
    status: Option<String>,
}

impl Access<'_> {
    pub fn add_kiosk(&self, name: &str) -> Result<PairingCode> {
        let gallery = Some(self.gallery.name.clone());
        let kiosk = ApiKey { gallery, ..ApiKey::new(name, Scope::Kiosk) };
        self.store().write(|tx| {
            tx.audit(self.action("add-kiosk", None), &kiosk.actor())?;
            tx.create_unpaired_key(&kiosk)
        })
    }
}

impl Service {
    /// Returns the kiosk's key and its credential.
    pub fn pair_kiosk(&self, code: &str) -> Result<(ApiKey, String)> {
        self.store.write(|tx| {
            let refusal = || Code::InvalidCredential.because("the code is wrong, used or too old");
            let (key, credential) = tx.pair(code)?.ok_or_else(refusal)?;
            let (actor, gallery) = (&key.actor(), key.gallery.as_deref());
            tx.audit(Action { actor, name: "pair", gallery, pseudonym: None }, "done")?;
            Ok((key, credential))
        })
    }

    /// Those in the galleries that the key reaches.
    pub fn kiosks(&self, operator: &ApiKey) -> Result<Vec<KioskRecord>> {
        let record = |KeyListing { key, pair_by, seen_at, status, revoked_at, .. }| {
            let gallery = key.gallery.unwrap_or_else(|| DEFAULT_GALLERY.to_owned());
            let is_listed = key.scope == Scope::Kiosk
                && revoked_at.is_none()
                && require_reach(operator, &gallery).is_ok();
            is_listed.then_some(KioskRecord {
                id: key.id,
                name: key.name,
                gallery,
                pair_by,
                seen_at,
                status,
            })
        };
        Ok(self.store.read(|tx| tx.api_keys())?.into_iter().filter_map(record).collect())
    }

    pub fn remove_kiosk(&self, operator: &ApiKey, id: &str) -> Result<()> {
        let kiosks = self.kiosks(operator)?;
        let Some(kiosk) = kiosks.iter().find(|kiosk| kiosk.id == id) else { return Ok(()) };
        let (actor, gallery) = (&operator.actor(), Some(kiosk.gallery.as_str()));
        self.store.write(|tx| {
            tx.audit(Action { actor, name: "revoke-key", gallery, pseudonym: None }, id)?;
            tx.revoke_api_key(id).map(drop)
        })
    }
}
