//! The short codes that a kiosk exchanges for its key.

use serde::Serialize;
use utoipa::ToSchema;

use super::api_keys::new_credential;
use super::{ApiKey, Store, Tx};
use crate::database::params;
use crate::parameters::PAIRING_S;
use crate::problem::Result;
use crate::secret::random_bytes;
use crate::values::Time;

/// Crockford's, which has no letter that looks like a digit.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

#[derive(Serialize, ToSchema)]
pub struct PairingCode {
    /// The kiosk's.
    pub id: String,
    pub code: String,
    pub pair_by: Time,
}

impl Store {
    fn pairing_digest(&self, typed: &str) -> String {
        let letters = typed.to_uppercase().replace('O', "0").replace(['I', 'L'], "1");
        self.digest(&["pairing", &letters.replace(|letter: char| !letter.is_alphanumeric(), "")])
    }
}

impl Tx<'_> {
    /// The code has 60 bits.
    pub fn create_unpaired_key(&self, key: &ApiKey) -> Result<PairingCode> {
        let letter = |byte: u8| char::from(ALPHABET[usize::from(byte) % ALPHABET.len()]);
        let code = [(); 3].map(|()| String::from_iter(random_bytes::<4>().map(letter))).join("-");
        let pair_by = Time::now().plus_s(PAIRING_S);
        self.insert_api_key(key, self.store.pairing_digest(&code), Some(pair_by))?;
        Ok(PairingCode { id: key.id.clone(), code, pair_by })
    }

    /// Spends the code. Returns the key and its credential.
    pub fn pair(&self, code: &str) -> Result<Option<(ApiKey, String)>> {
        let (credential, digest) = new_credential(self.store);
        let sql = "UPDATE api_keys SET digest = $1, pair_by = NULL
                   WHERE digest = $2 AND pair_by > $3 AND revoked_at IS NULL";
        self.sql.execute(sql, params![digest, self.store.pairing_digest(code), Time::now()])?;
        Ok(self.api_key(&credential)?.map(|key| (key, credential)))
    }

    /// A backup may hold codes that have been used since.
    pub(super) fn revoke_unpaired_keys(&self) -> Result<()> {
        let sql = "UPDATE api_keys SET revoked_at = $1 WHERE pair_by IS NOT NULL";
        self.sql.execute(sql, params![Time::now()])
    }
}
