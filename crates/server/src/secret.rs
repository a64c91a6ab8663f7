//! A 256-bit key, and what the service does with one.

use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::problem::{Problem, Result};

const SALT_BYTES: usize = 24;
const TAG_BYTES: usize = 16;
/// A salt, a key and a tag.
pub const SEALED_KEY_BYTES: usize = SALT_BYTES + 32 + TAG_BYTES;

#[derive(Clone)]
pub struct Secret(pub [u8; 32]);

pub fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system supplies randomness");
    bytes
}

/// 128 random bits, in hex.
pub fn random_id() -> String {
    format!("{:032x}", u128::from_le_bytes(random_bytes()))
}

impl Secret {
    pub fn random() -> Self {
        Self(random_bytes())
    }

    pub fn from_hex(text: &str) -> Option<Self> {
        blake3::Hash::from_hex(text).ok().map(|bytes| Self(bytes.into()))
    }

    pub fn to_hex(&self) -> String {
        blake3::Hash::from(self.0).to_string()
    }

    /// Names the key without revealing it.
    pub fn id(&self) -> String {
        Self(blake3::derive_key("hoverprint key id", &self.0)).to_hex()[..16].to_owned()
    }

    /// A keyed hash, in hex, in which the parts cannot run into each other.
    pub fn digest(&self, parts: &[&str]) -> String {
        let mut hasher = blake3::Hasher::new_keyed(&self.0);
        for part in parts {
            hasher.update(&(part.len() as u64).to_le_bytes()).update(part.as_bytes());
        }
        hasher.finalize().to_string()
    }

    /// Encrypts, such that only the same `purpose` opens the result.
    pub fn seal(&self, purpose: &str, plain: &[u8]) -> Vec<u8> {
        let mut sealed = [&random_bytes::<SALT_BYTES>()[..], plain, &[0; TAG_BYTES]].concat();
        let (salt, rest) = sealed.split_at_mut(SALT_BYTES);
        let ((text, place_of_tag), (cipher, nonce)) =
            (rest.split_at_mut(plain.len()), self.cipher(salt));
        let tag = cipher.seal_in_place_separate_tag(nonce, Aad::from(purpose), text);
        place_of_tag.copy_from_slice(tag.expect("a record is shorter than 256 GB").as_ref());
        sealed
    }

    pub fn open(&self, purpose: &str, sealed: &[u8]) -> Result<Vec<u8>> {
        let opened = sealed.split_at_checked(SALT_BYTES).and_then(|(salt, rest)| {
            let (mut text, (cipher, nonce)) = (rest.to_vec(), self.cipher(salt));
            let length = cipher.open_in_place(nonce, Aad::from(purpose), &mut text).ok()?.len();
            text.truncate(length);
            Some(text)
        });
        opened.ok_or_else(|| Problem::internal(format!("a stored record is damaged: {purpose}")))
    }

    pub fn seal_json(&self, purpose: &str, value: &impl Serialize) -> Result<Vec<u8>> {
        Ok(self.seal(purpose, &serde_json::to_vec(value)?))
    }

    pub fn open_json<T: DeserializeOwned>(&self, purpose: &str, sealed: &[u8]) -> Result<T> {
        Ok(serde_json::from_slice(&self.open(purpose, sealed)?)?)
    }

    /// Each record's random salt gives it a key of its own, so one nonce serves them all.
    fn cipher(&self, salt: &[u8]) -> (LessSafeKey, Nonce) {
        let key = blake3::keyed_hash(&self.0, salt);
        let key = UnboundKey::new(&CHACHA20_POLY1305, key.as_bytes()).expect("it has 256 bits");
        (LessSafeKey::new(key), Nonce::assume_unique_for_key([0; 12]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_opens_only_whole_with_its_key_and_for_its_purpose() {
        let key = Secret::random();
        let sealed = key.seal("profile", &[7; 32]);
        assert_eq!(sealed.len(), SEALED_KEY_BYTES);
        assert_eq!(key.open("profile", &sealed).unwrap(), [7; 32]);
        assert_ne!(sealed[SALT_BYTES..], key.seal("profile", &[7; 32])[SALT_BYTES..]);
        assert!(key.open("codes", &sealed).is_err());
        assert!(Secret::random().open("profile", &sealed).is_err());
        for place in 0..sealed.len() {
            let mut changed = sealed.clone();
            changed[place] ^= 1;
            assert!(key.open("profile", &changed).is_err());
            assert!(key.open("profile", &sealed[..place]).is_err());
        }
    }
}
