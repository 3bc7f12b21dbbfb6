//! Sends requests that the policy admits, and only to addresses that it admits.

use std::future::poll_fn;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::CONTENT_LENGTH;
use reqwest::{Client, ClientBuilder, Proxy};
use url::Host;

use crate::address::is_public;
use crate::policy::{Policy, not_public};
use crate::{Error, ErrorKind, Options, Request, Response};

/// A sandbox's network policy, and its connections.
pub struct Network {
    policy: Policy,
    proxy: Option<Proxy>,
    /// By whether any address may be dialled and any certificate accepted. Each has its own pool of connections.
    clients: [[OnceLock<Result<Client, Error>>; 2]; 2],
}

impl Network {
    /// Checks the options. It starts nothing until the first request.
    pub fn new(options: &Options) -> Result<Self, String> {
        let is_http = |url: &&String| url.starts_with("http://") || url.starts_with("https://");
        let proxy = options.proxy.as_ref().map(|url| {
            Some(url).filter(is_http).and_then(|url| Proxy::all(url).ok()).ok_or("proxy: expected an http or https URL")
        });
        Ok(Self { policy: Policy::new(options)?, proxy: proxy.transpose()?, clients: Default::default() })
    }

    /// Sends one request, without following a redirect.
    pub async fn send(&self, request: &Request) -> Result<Response, Error> {
        let runtime = sunaba_http::runtime().map_err(|error| Error::new(ErrorKind::Connect, error))?;
        let mut exchange = pin!(self.exchange(request));
        poll_fn(|context| {
            let _inside = runtime.enter();
            exchange.as_mut().poll(context)
        })
        .await
    }

    /// Whether the operator allowed something at this URL's very origin.
    pub fn lists_origin(&self, url: &url::Url) -> bool {
        self.policy.lists_origin(url)
    }

    async fn exchange(&self, request: &Request) -> Result<Response, Error> {
        let permit = self.policy.admit(request)?;
        // A proxy does the dialling, so this look is the best that can be done.
        if let (Some(_), false, Some(Host::Domain(name))) = (&self.proxy, permit.listed, request.url.host()) {
            resolve(name, true).await?;
        }
        let method = request.parsed_method()?;
        let client = self.client(permit.listed || self.proxy.is_some(), request.insecure)?;
        let mut outgoing =
            client.request(method, request.url.clone()).headers(request.header_map()?).headers(permit.injected);
        if let Some(body) = &request.body {
            outgoing = outgoing.header(CONTENT_LENGTH, body.size()).body(reqwest::Body::wrap(body.clone()));
        }
        let response = outgoing.send().await.map_err(|error| Error::from_client(&error.without_url(), &request.url))?;
        Ok(Response::new(response, request.url.clone()))
    }

    fn client(&self, any_address: bool, insecure: bool) -> Result<&Client, Error> {
        let configure = |builder: ClientBuilder| {
            let builder = builder
                .no_proxy()
                .http1_title_case_headers()
                .pool_max_idle_per_host(2)
                .connect_timeout(Duration::from_secs(60))
                .dns_resolver(Arc::new(Resolver { public_only: !any_address }))
                .tls_danger_accept_invalid_certs(insecure);
            self.proxy.iter().cloned().fold(builder, ClientBuilder::proxy)
        };
        let build = || sunaba_http::client(configure).map_err(|message| Error::new(ErrorKind::Tls, message));
        self.clients[usize::from(any_address)][usize::from(insecure)].get_or_init(build).as_ref().map_err(Error::clone)
    }
}

pub(crate) fn too_many_redirects(limit: u32) -> Error {
    Error::new(ErrorKind::Redirects, format_args!("Maximum ({limit}) redirects followed"))
}

/// The client dials exactly what this returns, so a name cannot change its address after the check.
struct Resolver {
    public_only: bool,
}

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let public_only = self.public_only;
        Box::pin(async move { Ok(Box::new(resolve(name.as_str(), public_only).await?.into_iter()) as Addrs) })
    }
}

async fn resolve(name: &str, public_only: bool) -> Result<Vec<SocketAddr>, Error> {
    let found = tokio::net::lookup_host((name, 0)).await.map(Iterator::collect).unwrap_or_default();
    vet(name, found, public_only)
}

fn vet(name: &str, mut found: Vec<SocketAddr>, public_only: bool) -> Result<Vec<SocketAddr>, Error> {
    if found.is_empty() {
        return Err(Error::new(ErrorKind::Resolve, format_args!("Could not resolve host: {name}")));
    }
    if public_only && !found.iter().all(|address| is_public(address.ip())) {
        return Err(not_public(name));
    }
    found.dedup();
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_internal_answer_spoils_a_name() {
        let answer = |list: &[&str]| list.iter().map(|text| SocketAddr::new(text.parse().unwrap(), 0)).collect();
        let kind = |list, public_only| vet("host.test", answer(list), public_only).err().map(|error| error.kind);
        assert_eq!(kind(&["1.1.1.1", "2606:4700::1"], true), None);
        assert_eq!(kind(&["1.1.1.1", "::ffff:10.0.0.1"], true), Some(ErrorKind::Denied));
        assert_eq!(kind(&["10.0.0.1"], false), None);
        assert_eq!(kind(&[], false), Some(ErrorKind::Resolve));
    }
}
