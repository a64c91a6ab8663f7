use std::sync::Arc;

use rustls::crypto::CryptoProvider;

/// The cryptography of every TLS connection.
#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but aws-lc takes minutes to build"
)]
pub fn tls_provider() -> Arc<CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}
