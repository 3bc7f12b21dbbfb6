//! What the sandbox's network and the cloud clients share: one async runtime, and how TLS is set up.

#![forbid(unsafe_code)]

use std::error::Error;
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
pub fn client(configure: impl Fn(ClientBuilder) -> ClientBuilder) -> Result<Client, String> {
    // It fails only if a provider is already installed.
    #[allow(
        deprecated,
        reason = "only for its lack of post-quantum algorithms; the other provider needs CMake and NASM"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let roots = webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().filter_map(|root| Certificate::from_der(root).ok());
    let builder =
        || configure(Client::builder().redirect(redirect::Policy::none()).pool_idle_timeout(Duration::from_secs(4)));
    // A system's verifier may take no roots but its own.
    let built = builder().tls_certs_merge(roots).build().or_else(|_| builder().build());
    built.map_err(|error| format!("cannot set up HTTPS: {}", root_cause(&error)))
}

/// The HTTP client's own messages say only which stage failed.
pub fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, root_cause)
}
