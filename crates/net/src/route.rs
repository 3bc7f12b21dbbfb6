//! Chooses where a request goes: to a listener in the sandbox, or out under the policy.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use sunaba_process::{Process, System, is_local_name};
use url::{Host, Url};

use crate::client::too_many_redirects;
use crate::{Error, ErrorKind, Network, Request, Response, loopback};

/// A sandbox's HTTP client. It exists with the network off too, and then reaches only the sandbox's own servers.
#[derive(Clone)]
pub struct Client(Arc<System>);

impl Client {
    /// The client of this process's sandbox.
    pub fn of(process: &Process) -> Self {
        Self(process.system().clone())
    }

    /// Sends one request, without following a redirect.
    pub async fn send(&self, request: &Request) -> Result<Response, Error> {
        let local = local_address(&request.url);
        if let Some(socket) = local.and_then(|address| self.0.dial(address).ok()) {
            return loopback::exchange(socket, request).await;
        }
        // Scripts wait for their own server by trying it, so a port with no listener must look as it does on Linux.
        let refused = |reason: &str| {
            let (host, port) = (request.url.host_str().unwrap_or_default(), local.map_or(0, |address| address.port()));
            Error::new(
                ErrorKind::Connect,
                format_args!("Failed to connect to {host} port {port}: Connection refused{reason}"),
            )
        };
        match self.0.extension::<Network>() {
            None if local.is_some() => Err(refused("")),
            None => Err(Error::new(ErrorKind::Denied, "the network is switched off in this sandbox")),
            Some(network) if local.is_some() && !network.lists_origin(&request.url) => Err(refused(
                " (nothing listens there in the sandbox, and the host's ports are refused by the sandbox's network policy)",
            )),
            Some(network) => network.send(request).await,
        }
    }

    /// Sends a request and follows up to `limit` redirects, each of which is routed anew.
    pub async fn send_following(&self, mut request: Request, limit: u32) -> Result<Response, Error> {
        for _ in 0..=limit {
            let response = self.send(&request).await?;
            match request.redirected(&response)? {
                Some(next) => request = next,
                None => return Ok(response),
            }
        }
        Err(too_many_redirects(limit))
    }
}

/// The sandbox's own port that `url` names, if it names one.
fn local_address(url: &Url) -> Option<SocketAddr> {
    let is_local = matches!(url.scheme(), "http" | "https") && is_local_name(url.host_str()?);
    let port = url.port_or_known_default().filter(|_| is_local)?;
    Some(match url.host()? {
        Host::Ipv6(_) => (Ipv6Addr::LOCALHOST, port).into(),
        _ => (Ipv4Addr::LOCALHOST, port).into(),
    })
}
