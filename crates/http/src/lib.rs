//! What the sandbox's network and the cloud clients share: one async runtime, and how TLS is set up.

use std::io;
use std::sync::LazyLock;
use std::time::Duration;

use reqwest::{Certificate, Client, ClientBuilder, redirect};
use tokio::runtime::{Builder, Runtime};

/// The runtime that serves the network. Its threads start on first use.
pub fn runtime() -> Result<&'static Runtime, &'static io::Error> {
    static RUNTIME: LazyLock<io::Result<Runtime>> =
        LazyLock::new(|| Builder::new_multi_thread().worker_threads(2).thread_name("sunaba-net").enable_all().build());
    RUNTIME.as_ref()
}

/// A client that follows no redirect, since one could take a key, or a script, to an address that nobody allowed.
///
/// It trusts Mozilla's roots as well as the system's, which a slim container may lack.
pub fn client_builder() -> ClientBuilder {
    // It fails only if a provider is already installed.
    #[allow(
        deprecated,
        reason = "only for its lack of post-quantum algorithms; the other provider needs CMake and NASM"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let roots = webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().filter_map(|root| Certificate::from_der(root).ok());
    Client::builder()
        .tls_certs_merge(roots)
        .redirect(redirect::Policy::none())
        .pool_idle_timeout(Duration::from_secs(4))
}
