//! A 256-bit key, and what the service does with one.

use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::problem::{Problem, Result};

const NONCE_BYTES: usize = 24;
/// A nonce, a key and a tag.
pub const SEALED_KEY_BYTES: usize = NONCE_BYTES + 32 + 16;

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
        let nonce: [u8; NONCE_BYTES] = random_bytes();
        let payload = Payload { msg: plain, aad: purpose.as_bytes() };
        let sealed = self.cipher().encrypt(&nonce.into(), payload);
        [&nonce[..], &sealed.expect("a record is shorter than 256 GB")].concat()
    }

    pub fn open(&self, purpose: &str, sealed: &[u8]) -> Result<Vec<u8>> {
        let opened = sealed.split_at_checked(NONCE_BYTES).and_then(|(nonce, msg)| {
            let payload = Payload { msg, aad: purpose.as_bytes() };
            self.cipher().decrypt(XNonce::from_slice(nonce), payload).ok()
        });
        opened.ok_or_else(|| Problem::internal(format!("a stored record is damaged: {purpose}")))
    }

    pub fn seal_json(&self, purpose: &str, value: &impl Serialize) -> Result<Vec<u8>> {
        Ok(self.seal(purpose, &serde_json::to_vec(value)?))
    }

    pub fn open_json<T: DeserializeOwned>(&self, purpose: &str, sealed: &[u8]) -> Result<T> {
        Ok(serde_json::from_slice(&self.open(purpose, sealed)?)?)
    }

    fn cipher(&self) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new(&self.0.into())
    }
}
