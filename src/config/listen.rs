//! The port, and who may use it.

use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::path::PathBuf;

/// Where the server listens, and for whom.
#[derive(Clone, clap::Args)]
pub struct ListenSettings {
    /// Address to listen on
    #[arg(long, env = "INGESTD_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:9200")]
    pub listen: SocketAddr,
    #[command(flatten)]
    pub access: AccessSettings,
    #[command(flatten)]
    pub tls: ServerTlsSettings,
    /// Connections that are served at once; further ones wait, and idle ones make way
    #[arg(long, env = "INGESTD_MAX_CONNECTIONS", value_name = "N", default_value = "2048")]
    pub max_connections: NonZeroU32,
}

/// Who may come in.
#[derive(Clone, clap::Args)]
pub struct AccessSettings {
    /// Who may come in, as in '{user: a, password: b, role: write}' or '{api_key: "id:key", role: manage}'; repeatable
    // Plain text to clap, whose errors quote the value.
    #[arg(long, env = "INGESTD_CREDENTIALS", hide_env_values = true, value_name = "ENTRY")]
    pub credentials: Vec<String>,
    /// Listen beyond loopback without credentials, for anybody who can reach the port
    #[arg(long, env = "INGESTD_NO_AUTH")]
    pub no_auth: bool,
    /// Public DNS names that a server without credentials answers to; * stands for any text
    #[arg(long, env = "INGESTD_ALLOWED_HOSTS", value_name = "NAMES", value_delimiter = ',')]
    pub allowed_hosts: Vec<String>,
}

/// TLS on the listener.
#[derive(Clone, clap::Args)]
pub struct ServerTlsSettings {
    /// Serve HTTPS with this PEM certificate chain, read at start and on SIGHUP
    #[arg(long, env = "INGESTD_TLS_CERT", value_name = "FILE")]
    pub tls_cert: Option<PathBuf>,
    /// The PEM private key of that certificate
    #[arg(long, env = "INGESTD_TLS_KEY", value_name = "FILE")]
    pub tls_key: Option<PathBuf>,
    /// Require of clients a certificate from one of these PEM authorities
    #[arg(long, env = "INGESTD_TLS_CLIENT_CA", value_name = "FILE")]
    pub tls_client_ca: Option<PathBuf>,
}
