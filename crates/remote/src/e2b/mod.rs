//! E2B's control plane, and Bailian's, which is a dialect of it.

pub(crate) mod bailian;
mod bailian_files;
mod bailian_templates;
mod builds;
mod hosted;

use std::sync::Arc;

pub(crate) use hosted::service;
use parking_lot::Mutex;
use reqwest::Method;
use serde_json::{Map, Value, json};
use sunaba_backend::{Cancel, Capabilities, Error, ErrorKind, Result};
use sunaba_protocol::{
    BrowserAddresses, BuildParams, EnvdConnection, ExposedPort, Headers, Identified, MachineCall, ProviderCall,
    TemplateDetails,
};

use crate::envd::{self, Envd};
use crate::http::{Endpoint, Failure, field};
use crate::lease::{Hardware, Lease};
use crate::link::Link;
use crate::options::Options;
use crate::runtime::{now_ms, parse_time};
use crate::secrets::Secrets;
use crate::service::{
    Extension, Found, Info, REMOTE, Released, Service, Status, has_ended, if_found, is_paused, lacks, listing, text_of,
};

/// The metadata key that ties a sandbox to its lease.
const LEASE_KEY: &str = "sunabaLease";

/// Items, and whether they are all that there are.
type Page = (Vec<Value>, bool);

/// What differs between the services.
trait Dialect: Send + Sync {
    const NAME: &'static str;

    fn api(&self) -> &Endpoint;
    fn address(&self) -> Value;
    fn key(&self) -> &str;

    /// Adds to the common create request.
    fn plan(&self, options: &mut Options, request: &mut Value) -> Result<()>;

    /// Sends a create request.
    fn create(&self, request: &Value) -> Result<Value, Failure> {
        self.api().post(&["sandboxes"]).json(request).call()
    }

    /// Sandboxes in a state, or at least those of a lease.
    fn list(&self, state: Option<&str>, lease: Option<&Lease>) -> Result<Page>;

    /// From the start, or from `cursor`.
    fn templates(&self, cursor: Option<String>) -> Result<Page>;

    /// What the service has on one sandbox, or `None` if it is gone.
    fn detail(&self, id: &str) -> Result<Option<Value>> {
        if_found(self.api().get(&["sandboxes", id]).call())
    }

    /// Sets the lifetime, counted from now, of a running sandbox. Gives new connection details, or null.
    fn set_timeout(&self, id: &str, seconds: u64) -> Result<Value>;

    /// Wakes a sandbox and gives its connection details.
    fn resume(&self, id: &str, seconds: u64) -> Result<Value>;

    fn envd_url(&self, id: &str, connection: &Value) -> Result<String>;

    /// What `expose` gives.
    fn port(&self, id: &str, port: u16, connection: &Value) -> Result<ExposedPort>;

    /// The calls that the services do not share.
    fn call(&self, call: ProviderCall, cancel: &Cancel) -> Result<Value>;

    fn browser(&self, _id: &str, _connection: &Value) -> Result<Option<BrowserAddresses>> {
        Ok(None)
    }
}

/// The service of one sandbox.
struct Compatible<D> {
    dialect: D,
    user: Option<String>,
    secrets: Secrets,
    /// The newest addresses and tokens. Only create and connect give all of them.
    connection: Mutex<Map<String, Value>>,
}

impl<D: Dialect + 'static> Compatible<D> {
    fn boxed(dialect: D, options: &mut Options, secrets: &Secrets) -> Result<Arc<dyn Service>> {
        Ok(Arc::new(Self {
            dialect,
            user: options.text("user")?,
            secrets: secrets.clone(),
            connection: Mutex::default(),
        }))
    }

    fn learn(&self, answer: &Value) {
        let mut connection = self.connection.lock();
        for name in ["envdAccessToken", "trafficAccessToken", "envdVersion", "envdUrl", "domain"] {
            if let Some(text) = answer[name].as_str().filter(|text| !text.is_empty()) {
                connection.insert(name.to_owned(), text.into());
                if name.ends_with("Token") {
                    self.secrets.add(text);
                }
            }
        }
    }

    /// Fresh details of a running sandbox.
    fn connection(&self, id: &str) -> Result<Value> {
        let info = self.info(id)?;
        match info.state {
            Status::Ended => return Err(has_ended(id)),
            Status::Paused => return Err(is_paused(id)),
            _ => {}
        }
        let closed_ports = info.details["network"]["allowPublicTraffic"] == false;
        let lacks = |name| !self.connection.lock().contains_key(name);
        // Connecting is how the other tokens are had. Asking for the time that is left changes nothing.
        if let Some(expiry) =
            info.expires_at.filter(|_| lacks("envdAccessToken") || (closed_ports && lacks("trafficAccessToken")))
        {
            self.learn(&self.dialect.resume(id, ((expiry - now_ms()) / 1000).max(1) as u64)?);
        }
        Ok(self.connection.lock().clone().into())
    }
}

impl<D: Dialect + 'static> Service for Compatible<D> {
    fn capabilities(&self) -> Capabilities {
        Capabilities { leased: true, extend: true, pause: true, expose: true, terminal: true, ..REMOTE }
    }

    fn address(&self) -> Value {
        let mut address = self.dialect.address();
        if let Some(user) = &self.user {
            address["user"] = json!(user);
        }
        address
    }

    fn credential(&self) -> &str {
        self.dialect.key()
    }

    fn plan(&self, options: &mut Options, lifetime_seconds: u64) -> Result<Value> {
        let metadata: std::collections::BTreeMap<String, String> = options.take("metadata")?.unwrap_or_default();
        let mut request =
            json!({ "templateID": options.text("template")?, "timeout": lifetime_seconds, "metadata": metadata });
        options.pass::<bool>("internet", "allow_internet_access", &mut request)?;
        options.pass::<bool>("autoPause", "autoPause", &mut request)?;
        if options.flag("autoResume")? {
            request["autoResume"] = json!({ "enabled": true });
        }
        let mut network = json!({});
        options.pass::<Vec<String>>("allowOut", "allowOut", &mut network)?;
        options.pass::<Vec<String>>("denyOut", "denyOut", &mut network)?;
        options.pass::<String>("maskRequestHost", "maskRequestHost", &mut network)?;
        options.pass::<bool>("publicPorts", "allowPublicTraffic", &mut network)?;
        if network != json!({}) {
            request["network"] = network;
        }
        self.dialect.plan(options, &mut request)?;
        Ok(request)
    }

    fn outlives_its_lifetime(&self, request: &Value) -> bool {
        request["autoPause"] == true
    }

    fn hardware(&self, request: &Value) -> Result<Hardware> {
        let wanted = &request["templateID"];
        let named = |template: &Value| {
            ["aliases", "names"]
                .iter()
                .any(|list| template[list].as_array().is_some_and(|names| names.contains(wanted)))
        };
        let listed = self
            .dialect
            .templates(None)?
            .0
            .into_iter()
            .find(|template| template["templateID"] == *wanted || named(template));
        let template = match listed {
            Some(template) => template,
            None => match self.dialect.api().get(&["templates", wanted.as_str().unwrap_or_default()]).call() {
                // A public template, such as E2B's default, is shown only to the team that owns it.
                Err(failure) if matches!(failure.status, Some(400 | 403 | 404)) => Value::Null,
                answer => answer?,
            },
        };
        let least = |name: &str| {
            let builds = template["builds"].as_array().into_iter().flatten().filter(|build| build["status"] == "ready");
            template[name].as_f64().or_else(|| builds.filter_map(|build| build[name].as_f64()).reduce(f64::min))
        };
        Ok(Hardware {
            cpu: least("cpuCount"),
            memory_mb: least("memoryMB"),
            gpus: Some(0.0),
            price_per_hour: None,
            is_provisional: !template["cpuCount"].is_number(),
        })
    }

    fn create(&self, request: &Value, lease: &Lease) -> Result<String, Failure> {
        let mut request = request.clone();
        request["metadata"][LEASE_KEY] = json!(lease.name);
        lease.set_note("template", request["templateID"].clone())?;
        let answer = self.dialect.create(&request).map_err(|mut failure| {
            let no_room = matches!(
                failure.body["error_code"].as_str(),
                Some("sandbox_capacity_unavailable" | "sandbox_no_compatible_node")
            );
            failure.maybe_done &= !no_room;
            failure
        })?;
        self.learn(&answer);
        field(D::NAME, &answer, "sandboxID").map(str::to_owned).map_err(Failure::maybe_done)
    }

    fn find(&self, lease: &Lease) -> Result<Found> {
        // The filter is only a help: a server may ignore it.
        let (sandboxes, complete) = self.dialect.list(None, Some(lease))?;
        Ok(match sandboxes.iter().find(|sandbox| sandbox["metadata"][LEASE_KEY] == lease.name) {
            Some(sandbox) => Found::Machine(field(D::NAME, sandbox, "sandboxID")?.to_owned()),
            None if complete => Found::Nothing,
            None => Found::Unsure(format!("{} lists only some of the sandboxes", D::NAME)),
        })
    }

    fn link(&self, id: &str, _lease: Option<&Lease>, _cancel: &Cancel) -> Result<Arc<dyn Link>> {
        let connection = self.connection(id)?;
        Ok(Arc::new(Envd::new(&envd::Address {
            url: &self.dialect.envd_url(id, &connection)?,
            id,
            token: connection["envdAccessToken"].as_str(),
            version: connection["envdVersion"].as_str(),
            user: self.user.as_deref(),
        })?))
    }

    fn info(&self, id: &str) -> Result<Info> {
        let Some(detail) = self.dialect.detail(id)? else {
            return Ok(Info::new(id, Status::Ended));
        };
        self.learn(&detail);
        Ok(Info { id: id.to_owned(), ..describe(detail) })
    }

    fn extend(&self, id: &str, extension: &Extension) -> Result<()> {
        let unknown = || Error::new(ErrorKind::Unsupported, format!("{} does not say when {id} expires", D::NAME));
        let left = (extension.expires_at.ok_or_else(unknown)? - now_ms()).max(0) as u64;
        self.learn(&self.dialect.set_timeout(id, left.div_ceil(1000) + extension.seconds)?);
        Ok(())
    }

    fn pause(&self, id: &str) -> Result<()> {
        match self.dialect.api().post(&["sandboxes", id, "pause"]).repeatable(true).call() {
            Err(failure) if failure.status == Some(409) && self.info(id)?.state == Status::Paused => Ok(()),
            Err(failure) if failure.status == Some(404) => Err(has_ended(id)),
            result => Ok(result.map(drop)?),
        }
    }

    fn resume(&self, id: &str, lifetime_seconds: u64) -> Result<()> {
        self.learn(&if_found(self.dialect.resume(id, lifetime_seconds))?.ok_or_else(|| has_ended(id))?);
        Ok(())
    }

    fn expose(&self, id: &str, port: u16) -> Result<Option<ExposedPort>> {
        self.dialect.port(id, port, &self.connection(id)?).map(Some)
    }

    fn release(&self, id: &str, _results: Option<&Value>) -> Result<Released> {
        if_found(self.dialect.api().request(Method::DELETE, &["sandboxes", id]).call()).map(|_| Released::Done)
    }

    fn call(&self, call: ProviderCall, cancel: &Cancel) -> Result<Value> {
        let api = self.dialect.api();
        match call {
            ProviderCall::List(call) => call.answer_value(|given| {
                let state = Options::read(given, |all| all.text("state"))?;
                let (sandboxes, complete) = self.dialect.list(state.as_deref(), None)?;
                Ok(listing(sandboxes.into_iter().map(describe), complete))
            }),
            ProviderCall::Templates(call) => call.answer_value(|given| {
                let (templates, complete) = self.dialect.templates(Options::read(given, |all| all.text("cursor"))?)?;
                Ok(listing(templates.into_iter().map(TemplateDetails), complete))
            }),
            ProviderCall::Template(call) => {
                call.answer_value(|id| Ok(TemplateDetails(api.get(&["templates", &id]).call()?)))
            }
            ProviderCall::DeleteTemplate(call) => call.answer_value(|Identified { id, options }| {
                if !Options::read(options, |all| all.flag("confirm"))? {
                    let message = format!("deleting the template {id} cannot be undone");
                    return Err(
                        Error::new(ErrorKind::RequiresConfirmation, message).with_hint("Pass { confirm: true }.")
                    );
                }
                Ok(api.request(Method::DELETE, &["templates", &id]).call().map(drop)?)
            }),
            ProviderCall::BuildStatus(call) => call.answer_value(|BuildParams { template_id, build_id, options }| {
                let wait = Options::read(options, |all| builds::Wait::take(all, false, cancel))?;
                builds::Build { template: template_id, id: build_id }.follow(api, wait)
            }),
            call => self.dialect.call(call, cancel),
        }
    }

    fn call_on(&self, id: &str, call: MachineCall) -> Result<Value> {
        let MachineCall::Connection(call) = call else { return Err(lacks(call.name())) };
        call.answer_value(|_| {
            let connection = self.connection(id)?;
            let mut headers = Headers::from([("E2b-Sandbox-Id", id.to_owned())]);
            headers.extend(text_of(&connection["envdAccessToken"]).map(|token| ("X-Access-Token", token)));
            let (envd_url, browser) = (self.dialect.envd_url(id, &connection)?, self.dialect.browser(id, &connection)?);
            Ok(EnvdConnection { envd_url, headers, browser })
        })
    }
}

fn describe(sandbox: Value) -> Info {
    let state = match sandbox["state"].as_str() {
        Some("running") => Status::Running,
        Some("paused") => Status::Paused,
        _ => Status::Unknown,
    };
    Info {
        id: sandbox["sandboxID"].as_str().unwrap_or_default().to_owned(),
        state,
        started_at: parse_time(&sandbox["startedAt"]),
        expires_at: parse_time(&sandbox["endAt"]).filter(|_| state != Status::Paused),
        template: text_of(&sandbox["templateID"]),
        cpu: sandbox["cpuCount"].as_f64(),
        memory_mb: sandbox["memoryMB"].as_f64(),
        details: sandbox,
    }
}

/// `text`, if it can only be part of a host name.
fn host_part(text: &str) -> Result<&str> {
    if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:".contains(&byte)) {
        return Ok(text);
    }
    Err(Error::validation(format!("{text:?} cannot be part of a host name")))
}

/// The host at which a port of a sandbox is served.
fn port_host(id: &str, port: u16, domain: &str) -> Result<String> {
    Ok(format!("{port}-{}.{}", host_part(id)?, host_part(domain)?))
}
