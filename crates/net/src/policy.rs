//! What a sandbox may ask for, decided from the request alone.

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use url::{Host, Url};

use crate::address::is_public;
use crate::{Error, ErrorKind, Request};

/// The operator's settings, as `NetworkOptions` in `index.d.ts` describes them.
#[derive(Default)]
pub struct Options {
    /// URL prefixes, and perhaps `public`. Without it, all public addresses.
    pub allow: Option<Vec<String>>,
    /// The methods that are allowed. Without it, all.
    pub methods: Option<Vec<String>>,
    /// For each URL prefix or host name, the headers to add.
    pub headers: Vec<(String, Vec<(String, String)>)>,
    /// The URL of an HTTP proxy.
    pub proxy: Option<String>,
}

/// An origin, perhaps with `*.` before its host, and the start of a path.
struct Prefix {
    url: Url,
    wildcard: bool,
}

fn host_name(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_end_matches('.')
}

impl Prefix {
    /// Without a scheme, `text` means HTTPS.
    fn parse(text: &str) -> Result<Self, String> {
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("https", text.trim()));
        let plain = rest.strip_prefix("*.");
        let url = Url::parse(&format!("{scheme}://{}", plain.unwrap_or(rest))).map_err(|error| error.to_string())?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err("only http and https are possible".into());
        }
        if url.as_str().contains(['*', '?', '#']) || !url.username().is_empty() || url.password().is_some() {
            return Err("a prefix has no query, fragment or user, and `*.` only before its host".into());
        }
        Ok(Self { url, wildcard: plain.is_some() })
    }

    fn covers(&self, url: &Url) -> bool {
        self.covers_origin(url) && self.covers_path(url.path())
    }

    fn covers_origin(&self, url: &Url) -> bool {
        let same_host = match host_name(url).strip_suffix(host_name(&self.url)) {
            Some(subdomain) if self.wildcard => subdomain.ends_with('.'),
            subdomain => subdomain == Some(""),
        };
        same_host
            && url.scheme() == self.url.scheme()
            && url.port_or_known_default() == self.url.port_or_known_default()
    }

    fn covers_path(&self, path: &str) -> bool {
        let base = self.url.path();
        let Some(rest) = path.strip_prefix(base) else { return false };
        // Servers differ in what they decode before they resolve `..`.
        let decoded =
            rest.to_ascii_lowercase().replace("%25", "%").replace("%2e", ".").replace("%2f", "/").replace("%5c", "/");
        let may_climb = decoded.split('/').any(|segment| segment.starts_with(".."));
        base == "/" || (!may_climb && (base.ends_with('/') || rest.is_empty() || rest.starts_with('/')))
    }
}

pub(crate) struct Policy {
    public: bool,
    allowed: Vec<Prefix>,
    methods: Option<Vec<String>>,
    injected: Vec<(Prefix, HeaderMap)>,
}

/// How an allowed request may go out.
pub(crate) struct Permit {
    /// The operator listed this origin, so its address need not be public.
    pub listed: bool,
    pub injected: HeaderMap,
}

fn secret_headers(pairs: &[(String, String)]) -> Result<HeaderMap, String> {
    let header = |(name, value): &(String, String)| {
        let parsed = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
        let (name, mut value) = parsed.ok_or_else(|| format!("the header {name:?} has an invalid name or value"))?;
        value.set_sensitive(true);
        Ok((name, value))
    };
    pairs.iter().map(header).collect()
}

impl Policy {
    pub(crate) fn new(options: &Options) -> Result<Self, String> {
        let entries = options.allow.iter().flatten().enumerate().filter(|entry| entry.1 != "public");
        let prefix =
            |(index, text): (usize, &String)| Prefix::parse(text).map_err(|why| format!("allow[{index}]: {why}"));
        let injection = |(text, pairs): &(String, Vec<_>)| Ok((Prefix::parse(text)?, secret_headers(pairs)?));
        Ok(Self {
            public: options.allow.as_ref().is_none_or(|allow| allow.iter().any(|entry| entry == "public")),
            allowed: entries.map(prefix).collect::<Result<_, _>>()?,
            methods: options.methods.as_ref().map(|methods| methods.iter().map(|name| name.to_uppercase()).collect()),
            injected: (options.headers.iter().map(injection).collect::<Result<_, String>>())
                .map_err(|why| format!("headers: {why}"))?,
        })
    }

    pub(crate) fn lists_origin(&self, url: &Url) -> bool {
        self.allowed.iter().any(|prefix| prefix.covers_origin(url))
    }

    pub(crate) fn admit(&self, request: &Request) -> Result<Permit, Error> {
        let (url, method) = (&request.url, request.method.as_str());
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Error::new(ErrorKind::Scheme, format_args!("Protocol \"{}\" not supported", url.scheme())));
        }
        // TRACE would echo injected headers, and CONNECT would open a tunnel.
        let is_unsafe = ["TRACE", "TRACK", "CONNECT"].iter().any(|name| name.eq_ignore_ascii_case(method));
        if is_unsafe || self.methods.as_ref().is_some_and(|methods| !methods.iter().any(|name| name == method)) {
            return Err(Error::denied(format_args!("the method {method} is not allowed")));
        }
        let covering = || self.allowed.iter().filter(|prefix| prefix.covers(url));
        if !self.public && covering().next().is_none() {
            let place = format!("{}{}", url.origin().ascii_serialization(), url.path());
            return Err(Error::denied(format_args!("{place} is not on the allow-list")));
        }
        let listed = covering().any(|prefix| !prefix.wildcard);
        let is_internal = match url.host() {
            Some(Host::Ipv4(address)) => !is_public(address.into()),
            Some(Host::Ipv6(address)) => !is_public(address.into()),
            _ => host_name(url).rsplit('.').next() == Some("localhost"),
        };
        if is_internal && !listed {
            return Err(not_public(host_name(url)));
        }

        let mut injected = HeaderMap::new();
        for (_, headers) in self.injected.iter().filter(|entry| entry.0.covers(url)) {
            injected.extend(headers.clone());
        }
        // Behind a shared address, another Host is another site.
        let authority = &url[url::Position::BeforeHost..url::Position::AfterPort];
        let other_host = request.headers.iter().any(|(name, value)| {
            name.eq_ignore_ascii_case("host") && !value.eq_ignore_ascii_case(authority.as_bytes())
        });
        if other_host && (listed || !self.public || !injected.is_empty()) {
            return Err(Error::denied("the Host header cannot be changed for this address"));
        }
        if request.insecure && !injected.is_empty() {
            return Err(Error::denied("certificates are always checked for this address"));
        }
        Ok(Permit { listed, injected })
    }
}

pub(crate) fn not_public(host: &str) -> Error {
    Error::denied(format_args!("{host} is a private, loopback or link-local address"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn policy(allow: Option<&[&str]>) -> Policy {
        let allow = allow.map(|list| list.iter().map(ToString::to_string).collect());
        let headers = vec![("api.example.com/v1".into(), vec![("Authorization".into(), "secret".into())])];
        Policy::new(&Options { allow, headers, ..Options::default() }).unwrap()
    }

    fn admit(policy: &Policy, url: &str) -> Option<Permit> {
        policy.admit(&Request::new("GET", url).unwrap()).ok()
    }

    #[test]
    fn internal_addresses_are_refused_in_every_spelling() {
        let policy = policy(None);
        let hosts = "127.1 2130706433 0x7f000001 0177.0.0.1 127.0.0.1. 0 %31%32%37.0.0.1 ①②⑦.0.0.1 [::1] [::ffff:7f00:1] \
            LOCALHOST a.localhost. example.com@10.0.0.1 10.0.0.1#@example.com 169.254.0.1";
        for host in hosts.split_whitespace() {
            assert!(admit(&policy, &format!("http://{host}/")).is_none(), "{host}");
        }
        assert!(!admit(&policy, "http://example.com/").unwrap().listed);
    }

    #[test]
    fn a_prefix_covers_whole_names_and_segments() {
        let policy = policy(Some(&["https://example.com/api", "*.example.org", "http://10.0.0.1:81"]));
        for url in [
            "https://EXAMPLE.com:443/api",
            "https://example.com/api/a%2Fb?x",
            "https://a.b.example.org/",
            "http://10.0.0.1:81/",
        ] {
            assert!(admit(&policy, url).is_some(), "{url}");
        }
        let refused = "https://example.com/apix https://example.com/api/../x https://example.com/api/..%2fx \
            https://example.com/api/%252e%252e/x https://example.com/api/..;/x http://example.com/api \
            https://example.com:444/api https://example.com.evil.test/api https://xexample.com/api https://example.org/ \
            https://xexample.org/ http://10.0.0.1/";
        for url in refused.split_whitespace() {
            assert!(admit(&policy, url).is_none(), "{url}");
        }
        assert!(!admit(&policy, "https://a.example.org/").unwrap().listed);
    }

    #[test]
    fn secrets_go_only_where_they_are_meant_to() {
        let policy = policy(None);
        assert_eq!(admit(&policy, "https://api.example.com/v1/x").unwrap().injected.len(), 1);
        for url in ["http://api.example.com/v1/x", "https://api.example.com/v2", "https://example.com/v1"] {
            assert!(admit(&policy, url).unwrap().injected.is_empty(), "{url}");
        }
        let request = Request::new("GET", "https://api.example.com/v1").unwrap();
        let fronted = Request { headers: vec![("Host".into(), b"other.test".to_vec())], ..request.clone() };
        for bent in
            [fronted, Request { insecure: true, ..request.clone() }, Request { method: "trace".into(), ..request }]
        {
            assert!(policy.admit(&bent).is_err());
        }
    }
}
