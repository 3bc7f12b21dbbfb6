//! Cookies, kept in the Netscape file format that curl and wget use.

use bstr::ByteSlice;
use url::Url;

use crate::Response;

struct Cookie {
    domain: String,
    subdomains: bool,
    path: String,
    secure: bool,
    /// In seconds since 1970; 0 for a session cookie.
    expires: i64,
    name: String,
    value: String,
}

impl Cookie {
    fn is_for_host(&self, host: &str) -> bool {
        host.strip_suffix(&self.domain).is_some_and(|rest| rest.is_empty() || (self.subdomains && rest.ends_with('.')))
    }

    fn is_alive(&self) -> bool {
        self.expires == 0 || self.expires > jiff::Timestamp::now().as_second()
    }

    fn from_line(line: &str) -> Option<Self> {
        let fields: Vec<_> = line.trim_start_matches("#HttpOnly_").split('\t').collect();
        let [domain, subdomains, path, secure, expires, name, value] = fields[..] else { return None };
        Some(Self {
            domain: domain.trim_start_matches('.').into(),
            subdomains: subdomains == "TRUE",
            path: path.into(),
            secure: secure == "TRUE",
            expires: expires.parse().ok()?,
            name: name.into(),
            value: value.into(),
        })
    }

    fn from_header(header: &str, url: &Url) -> Option<Self> {
        let mut pairs = header
            .split(';')
            .map(|pair| pair.split_once('=').unwrap_or((pair, "")))
            .map(|(key, value)| (key.trim(), value.trim()));
        let (name, value) = pairs.next().filter(|pair| !pair.0.is_empty() && !header.contains('\t'))?;
        let attribute = |wanted| pairs.clone().find(|pair| pair.0.eq_ignore_ascii_case(wanted)).map(|pair| pair.1);
        let age = attribute("max-age").and_then(|age| age.parse::<i64>().ok());
        let date = attribute("expires").and_then(|date| jiff::fmt::rfc2822::parse(&date.replace('-', " ")).ok());
        let expires = age
            .map(|age| jiff::Timestamp::now().as_second().saturating_add(age))
            .or(date.map(|date| date.timestamp().as_second()));
        let domain = attribute("domain").map(|domain| domain.trim_start_matches('.').to_lowercase());
        let directory = url.path().rsplit_once('/').map_or("", |parts| parts.0);
        let cookie = Self {
            subdomains: domain.as_ref().is_some_and(|domain| domain.contains('.')),
            domain: domain.unwrap_or(url.host_str()?.into()),
            path: attribute("path").map_or_else(|| format!("{directory}/"), Into::into),
            secure: attribute("secure").is_some(),
            expires: expires.map_or(0, |expires| expires.max(1)),
            name: name.into(),
            value: value.into(),
        };
        cookie.is_for_host(url.host_str()?).then_some(cookie)
    }
}

#[derive(Default)]
pub(crate) struct Jar(Vec<Cookie>);

impl Jar {
    pub fn load(&mut self, file: &[u8]) {
        self.0.extend(file.to_str_lossy().lines().filter_map(Cookie::from_line));
    }

    pub fn learn(&mut self, response: &Response) {
        let headers = response.headers.iter().filter(|header| header.0 == "set-cookie");
        for new in headers.filter_map(|header| Cookie::from_header(&header.1.to_str_lossy(), &response.url)) {
            self.0.retain(|old| (&old.domain, &old.path, &old.name) != (&new.domain, &new.path, &new.name));
            self.0.push(new);
        }
    }

    /// Adds the cookies for its URL to `request`.
    pub fn apply(&self, request: &mut crate::Request) {
        let url = &request.url;
        let fits = |cookie: &&Cookie| {
            let below = url.path().strip_prefix(cookie.path.trim_end_matches('/'));
            cookie.is_alive()
                && cookie.is_for_host(url.host_str().unwrap_or_default())
                && below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
                && (!cookie.secure || url.scheme() == "https")
        };
        let pairs: Vec<_> =
            self.0.iter().filter(fits).map(|cookie| format!("{}={}", cookie.name, cookie.value)).collect();
        if !pairs.is_empty() {
            let given =
                request.headers.extract_if(.., |header| header.0.eq_ignore_ascii_case("cookie")).map(|header| header.1);
            let all: Vec<_> = pairs.into_iter().map(String::into_bytes).chain(given).collect();
            request.default_header("Cookie", all.join(&b"; "[..]));
        }
    }

    pub fn save(&self) -> String {
        let flag = |set| if set { "TRUE" } else { "FALSE" };
        let line = |Cookie { domain, subdomains, path, secure, expires, name, value }: &Cookie| {
            let dot = if *subdomains { "." } else { "" };
            format!("{dot}{domain}\t{}\t{path}\t{}\t{expires}\t{name}\t{value}\n", flag(*subdomains), flag(*secure))
        };
        format!(
            "# Netscape HTTP Cookie File\n\n{}",
            self.0.iter().filter(|cookie| cookie.is_alive()).map(line).collect::<String>()
        )
    }
}
