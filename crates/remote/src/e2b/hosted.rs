//! E2B itself, servers that copy its API, and a lone envd with no control plane.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::{Value, json};
use sunaba_backend::{Cancel, Capabilities, Error, Result};
use sunaba_protocol::{ExposedPort, Headers, ProviderCall, TemplateBuild};

use super::builds::{Build, Wait};
use super::{Compatible, Dialect, LEASE_KEY, Page, host_part, port_host};
use crate::envd::{self, Envd};
use crate::http::{Endpoint, Failure, Request, array, percent_encode};
use crate::lease::Lease;
use crate::link::Link;
use crate::options::Options;
use crate::secrets::Secrets;
use crate::service::{REMOTE, Service, lacks, missing_key, text_of};

/// Stops a server that repeats its cursor.
const MAX_PAGES: usize = 200;

struct E2b {
    api: Endpoint,
    key: String,
    domain: String,
    /// One address for all envds, or a pattern with `{id}` and `{port}`.
    sandbox_url: Option<String>,
    /// Whether the server has turned out to lack the `/v2` routes, as self-hosted and compatible ones may.
    is_unversioned: AtomicBool,
}

pub(crate) fn service(options: &mut Options, secrets: &Secrets) -> Result<Arc<dyn Service>> {
    let sandbox_url = options.text_or_env("sandboxUrl", "E2B_SANDBOX_URL")?;
    if options.flag("envdOnly")? {
        return Ok(Arc::new(LoneEnvd::new(sandbox_url, options)?));
    }
    let key = options.text_or_env("apiKey", "E2B_API_KEY")?.ok_or_else(|| missing_key("E2B", "E2B_API_KEY"))?;
    let domain = options.text_or_env("domain", "E2B_DOMAIN")?.unwrap_or_else(|| "e2b.app".to_owned());
    let usual_url = format!("https://api.{}", host_part(&domain)?);
    let api = Endpoint::new("E2B", &options.text_or_env("apiUrl", "E2B_API_URL")?.unwrap_or(usual_url))?;
    if let Some(pattern) = &sandbox_url {
        Endpoint::new("envd", &fill(pattern, "id", envd::PORT)?)?;
    }
    let api = api.with_header("x-api-key", &key)?;
    Compatible::boxed(E2b { api, key, domain, sandbox_url, is_unversioned: AtomicBool::new(false) }, options, secrets)
}

fn fill(pattern: &str, id: &str, port: u16) -> Result<String> {
    Ok(pattern.replace("{id}", host_part(id)?).replace("{port}", &port.to_string()))
}

fn may_lack_route(failure: &Failure) -> bool {
    // E2B's own server has its validator refuse a route that its specification lacks.
    let says = |words| failure.error.message.contains(words);
    matches!(failure.status, Some(404 | 405 | 501))
        || (failure.status == Some(400) && (says("no matching operation") || says("method not allowed")))
}

impl E2b {
    /// Posts to `/v2`, or else to the older route. A request that found no route did nothing, so it can be sent again.
    fn post_versioned(&self, route: &[&str], send: impl Fn(Request, bool) -> Request) -> Result<Value, Failure> {
        let old = || send(self.api.post(route), false).call();
        if self.is_unversioned.load(Relaxed) {
            return old();
        }
        let refusal = match send(self.api.post(&[&["v2"], route].concat()), true).call() {
            Err(failure) if may_lack_route(&failure) => failure,
            answer => return answer,
        };
        match old() {
            // Then the first 404 was about the template or the sandbox, and says so.
            Err(failure)
                if refusal.status == Some(404) && (may_lack_route(&failure) || failure.status == Some(410)) =>
            {
                Err(if failure.status == Some(404) && refusal.body["message"].is_null() { failure } else { refusal })
            }
            answer => answer.inspect(|_| self.is_unversioned.store(true, Relaxed)),
        }
    }

    fn pages(&self, mut cursor: Option<String>, request: impl Fn() -> Request) -> Result<Page> {
        let mut items = Vec::new();
        for _ in 0..MAX_PAGES {
            let request = cursor.iter().fold(request(), |request, cursor| request.query("nextToken", cursor));
            let (next, page) = request.attempts(|answer| Ok((answer.header("x-next-token"), answer.json()?)))?;
            items.extend(array(Self::NAME, page)?);
            cursor = next.filter(|next| !next.is_empty());
            if cursor.is_none() {
                return Ok((items, true));
            }
        }
        Ok((items, false))
    }

    fn url(&self, id: &str, port: u16, connection: &Value) -> Result<String> {
        match &self.sandbox_url {
            Some(pattern) => fill(pattern, id, port),
            None => {
                Ok(format!("https://{}", port_host(id, port, connection["domain"].as_str().unwrap_or(&self.domain))?))
            }
        }
    }

    fn create_template(&self, args: &mut Options, cancel: &Cancel) -> Result<TemplateBuild> {
        let mut template = json!({ "name": args.require::<String>("name")? });
        args.pass::<u32>("cpu", "cpuCount", &mut template)?;
        args.pass::<u32>("memoryMb", "memoryMB", &mut template)?;
        args.pass::<Vec<String>>("tags", "tags", &mut template)?;
        let mut recipe = json!({ "steps": args.take::<Vec<Value>>("steps")?.unwrap_or_default() });
        for (name, field) in [
            ("fromImage", "fromImage"),
            ("fromTemplate", "fromTemplate"),
            ("startCommand", "startCmd"),
            ("readyCommand", "readyCmd"),
        ] {
            args.pass::<String>(name, field, &mut recipe)?;
        }
        args.pass::<bool>("force", "force", &mut recipe)?;
        let wait = Wait::take(args, true, cancel)?;
        args.finish()?;
        if recipe["fromImage"].is_null() == recipe["fromTemplate"].is_null() {
            return Err(Error::validation("a template needs either 'fromImage' or 'fromTemplate'"));
        }
        let answer = self.api.post(&["v3", "templates"]).json(&template).call()?;
        let build = Build::of(Self::NAME, &answer)?;
        self.api.post(&["v2", "templates", &build.template, "builds", &build.id]).json(&recipe).call().map_err(
            |failure| {
                failure.error.with_hint(format!(
                    "The template {} was declared; ask buildStatus() about build {}.",
                    build.template, build.id
                ))
            },
        )?;
        build.submitted(&self.api, answer, wait)
    }
}

impl Dialect for E2b {
    const NAME: &'static str = "E2B";

    fn api(&self) -> &Endpoint {
        &self.api
    }

    fn address(&self) -> Value {
        json!({ "apiUrl": self.api.base().as_str().trim_end_matches('/'), "domain": self.domain, "sandboxUrl": self.sandbox_url })
    }

    fn key(&self) -> &str {
        &self.key
    }

    fn plan(&self, _options: &mut Options, request: &mut Value) -> Result<()> {
        if request["templateID"].is_null() {
            request["templateID"] = "base".into();
        }
        Ok(())
    }

    fn create(&self, request: &Value) -> Result<Value, Failure> {
        self.post_versioned(&["sandboxes"], |post, is_v2| {
            let mut request = request.clone();
            // Without it, anyone who knows the address can run commands. `/v2` always secures.
            if !is_v2 {
                request["secure"] = true.into();
            }
            post.json(&request)
        })
    }

    fn list(&self, state: Option<&str>, lease: Option<&Lease>) -> Result<Page> {
        // The server decodes this filter three times.
        let filter = lease.map(|lease| format!("{LEASE_KEY}={}", percent_encode(&percent_encode(&lease.name))));
        self.pages(None, || {
            let request = self.api.get(&["v2", "sandboxes"]).query("state", state.unwrap_or("running,paused"));
            filter.iter().fold(request, |request, filter| request.query("metadata", filter))
        })
    }

    fn templates(&self, cursor: Option<String>) -> Result<Page> {
        self.pages(cursor, || self.api.get(&["v2", "templates"]))
    }

    fn set_timeout(&self, id: &str, seconds: u64) -> Result<Value> {
        Ok(self.api.post(&["sandboxes", id, "timeout"]).json(&json!({ "timeout": seconds })).repeatable(true).call()?)
    }

    fn resume(&self, id: &str, seconds: u64) -> Result<Value> {
        let body = json!({ "timeout": seconds });
        Ok(self.post_versioned(&["sandboxes", id, "connect"], |post, _| post.json(&body).repeatable(true))?)
    }

    fn envd_url(&self, id: &str, connection: &Value) -> Result<String> {
        self.url(id, envd::PORT, connection)
    }

    fn port(&self, id: &str, port: u16, connection: &Value) -> Result<ExposedPort> {
        let mut headers = Headers::new();
        if self.sandbox_url.as_ref().is_some_and(|pattern| !pattern.contains("{port}")) {
            headers.extend([("E2b-Sandbox-Id", id.to_owned()), ("E2b-Sandbox-Port", port.to_string())]);
        }
        let token = text_of(&connection["trafficAccessToken"]);
        let public = token.is_none();
        headers.extend(token.map(|token| ("e2b-traffic-access-token", token)));
        Ok(ExposedPort { url: self.url(id, port, connection)?, public, headers })
    }

    fn call(&self, call: ProviderCall, cancel: &Cancel) -> Result<Value> {
        let ProviderCall::CreateTemplate(call) = call else { return Err(lacks(call.name())) };
        call.answer_value(|spec| self.create_template(&mut Options::new(spec.0)?, cancel))
    }
}

/// An envd that somebody else started, as in a Kubernetes pod.
struct LoneEnvd {
    url: String,
    id: String,
    token: Option<String>,
    envd: Envd,
}

impl LoneEnvd {
    fn new(pattern: Option<String>, options: &mut Options) -> Result<Self> {
        let pattern = pattern.ok_or_else(|| Error::validation("'envdOnly' needs 'sandboxUrl', the address of envd"))?;
        let id = options.text("id")?.unwrap_or_else(|| "envd".to_owned());
        let (url, token) = (fill(&pattern, &id, envd::PORT)?, options.text("accessToken")?);
        let (version, user) = (options.text("envdVersion")?, options.text("user")?);
        let envd = Envd::new(&envd::Address {
            url: &url,
            id: &id,
            token: token.as_deref(),
            version: version.as_deref(),
            user: user.as_deref(),
        })?;
        Ok(Self { url, id, token, envd })
    }
}

impl Service for LoneEnvd {
    fn capabilities(&self) -> Capabilities {
        Capabilities { terminal: true, ..REMOTE }
    }

    fn address(&self) -> Value {
        json!({ "envdOnly": true, "sandboxUrl": self.url })
    }

    fn credential(&self) -> &str {
        self.token.as_deref().unwrap_or_default()
    }

    fn fixed_id(&self) -> Option<String> {
        Some(self.id.clone())
    }

    fn link(&self, _id: &str, _lease: Option<&Lease>, _cancel: &Cancel) -> Result<Arc<dyn Link>> {
        Ok(Arc::new(self.envd.clone()))
    }
}
