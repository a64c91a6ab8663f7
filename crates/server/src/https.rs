//! A second listener, with TLS, so that a phone on the local network may open its camera.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::serve::Listener;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

use crate::data::write_private;
use crate::parameters::HANDSHAKE_S;

#[derive(clap::Args)]
pub struct HttpsArguments {
    /// Also listen here with HTTPS, to try a phone on the local network
    #[arg(long, value_name = "IP:PORT", env = "HOVERPRINT_HTTPS")]
    https: Option<SocketAddr>,
    /// Its certificate chain and private key, as one PEM file [default: self-signed, in DIR]
    #[arg(long, value_name = "FILE", requires = "https", env = "HOVERPRINT_CERTIFICATE")]
    certificate: Option<PathBuf>,
}

pub struct TlsListener {
    tcp: TcpListener,
    acceptor: TlsAcceptor,
    /// Apart from each other, so that a slow client holds nobody up.
    handshakes: JoinSet<Option<(TlsStream<TcpStream>, SocketAddr)>>,
}

impl HttpsArguments {
    pub async fn listen(&self, data_folder: &Path) -> Result<Option<TlsListener>> {
        let Some(address) = self.https else { return Ok(None) };
        let ip = address.ip();
        ensure!(!ip.is_unspecified(), "--https needs the address that phones will open, not {ip}");
        let tcp = TcpListener::bind(address).await;
        let tcp = tcp.with_context(|| format!("cannot listen on {address}; check --https"))?;
        // It is kept, so that a phone's exception for it lasts.
        let own = data_folder.join(format!("https-{ip}.pem").replace(':', "-"));
        if self.certificate.is_none() && !own.exists() {
            let made = rcgen::generate_simple_self_signed([ip.to_string()])?;
            write_private(&own, &(made.cert.pem() + &made.signing_key.serialize_pem()))?;
        }
        let path = self.certificate.as_ref().unwrap_or(&own);
        let acceptor = acceptor(path).with_context(|| format!("cannot use {}", path.display()))?;
        Ok(Some(TlsListener { tcp, acceptor, handshakes: JoinSet::new() }))
    }
}

fn acceptor(path: &Path) -> Result<TlsAcceptor> {
    let chain = CertificateDer::pem_file_iter(path)?.collect::<Result<_, _>>()?;
    let key = PrivateKeyDer::from_pem_file(path).context("it holds no private key")?;
    let builder = ServerConfig::builder_with_provider(crate::tls_provider());
    let builder = builder.with_safe_default_protocol_versions()?;
    Ok(Arc::new(builder.with_no_client_auth().with_single_cert(chain, key)?).into())
}

impl Listener for TlsListener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            tokio::select! {
                (stream, peer) = Listener::accept(&mut self.tcp) => {
                    let patience = Duration::from_secs(HANDSHAKE_S);
                    let handshake = tokio::time::timeout(patience, self.acceptor.accept(stream));
                    self.handshakes.spawn(async move { Some((handshake.await.ok()?.ok()?, peer)) });
                }
                Some(ended) = self.handshakes.join_next() => {
                    if let Ok(Some(connection)) = ended {
                        return connection;
                    }
                }
            }
        }
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        self.tcp.local_addr()
    }
}
