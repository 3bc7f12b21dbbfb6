//! Alibaba Cloud Bailian's sandboxes.

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde_json::{Value, json};
use sunaba_backend::{Cancel, Error, Result};
use sunaba_protocol::{BrowserAddresses, ExposedPort, HardwareOffer, Headers, ProviderCall};

use super::{Compatible, Dialect, Page, bailian_files, bailian_templates, host_part, port_host};
use crate::http::{Endpoint, array, field};
use crate::lease::Lease;
use crate::options::{Options, in_range};
use crate::secrets::Secrets;
use crate::service::{Service, if_found, lacks, listing, missing_key};

pub(super) const NAME: &str = "Bailian";
pub(super) const LIFETIMES: RangeInclusive<u64> = 300..=604_800;
const MAX_SANDBOXES: usize = 50;
const MAX_TEMPLATES: usize = 100;
/// Where the official browser image listens.
const BROWSER_PORT: u16 = 3000;

pub(super) struct Bailian {
    origin: String,
    key: String,
    pub api: Endpoint,
    pub files: Endpoint,
}

pub(crate) fn service(options: &mut Options, secrets: &Secrets) -> Result<Arc<dyn Service>> {
    let key =
        options.text_or_env("apiKey", "DASHSCOPE_API_KEY")?.ok_or_else(|| missing_key(NAME, "DASHSCOPE_API_KEY"))?;
    let base_url = options.text_or_env("baseUrl", "DASHSCOPE_BASE_URL")?;
    let origin = origin(base_url, options.text_or_env("workspaceId", "BAILIAN_WORKSPACE_ID")?)?;
    let endpoint = |path| {
        Endpoint::new(NAME, &format!("{origin}/api/v1/agentstudio/{path}"))?
            .with_header("authorization", &format!("Bearer {key}"))
    };
    Compatible::boxed(Bailian { api: endpoint("sandbox")?, files: endpoint("files")?, origin, key }, options, secrets)
}

fn origin(base_url: Option<String>, workspace: Option<String>) -> Result<String> {
    let url = match (base_url, workspace) {
        (Some(url), _) => url,
        (None, Some(workspace)) => format!("https://{}.cn-beijing.maas.aliyuncs.com", host_part(&workspace)?),
        (None, None) => {
            return Err(Error::validation("Bailian needs a workspace or an address")
                .with_hint("Pass `workspaceId` or `baseUrl`, or set BAILIAN_WORKSPACE_ID or DASHSCOPE_BASE_URL."));
        }
    };
    Ok(Endpoint::new(NAME, &url)?.base().origin().ascii_serialization())
}

impl Dialect for Bailian {
    const NAME: &'static str = NAME;

    fn api(&self) -> &Endpoint {
        &self.api
    }

    fn address(&self) -> Value {
        json!({ "baseUrl": self.origin })
    }

    fn key(&self) -> &str {
        &self.key
    }

    fn plan(&self, _options: &mut Options, request: &mut Value) -> Result<()> {
        in_range("lifetimeSeconds", request["timeout"].as_u64().unwrap_or(0), LIFETIMES)?;
        if let Some(network) = request.get_mut("network").and_then(Value::as_object_mut)
            && let Some(public) = network.remove("allowPublicTraffic")
        {
            network.insert("allow_public_traffic".to_owned(), public);
        }
        if request["templateID"].is_null() {
            return Err(Error::validation("Bailian needs 'template', the id of a template whose build is ready")
                .with_hint("provider().templates() lists them, and createTemplate() makes one."));
        }
        Ok(())
    }

    fn list(&self, state: Option<&str>, lease: Option<&Lease>) -> Result<Page> {
        let template = lease.map(|lease| lease.note("template")).transpose()?.unwrap_or_default();
        let mut request = self.api.get(&["v2", "sandboxes"]).query("limit", &MAX_SANDBOXES.to_string());
        for (name, value) in [("state", state), ("templateID", template.as_str())] {
            request = value.iter().fold(request, |request, value| request.query(name, value));
        }
        // There is no way to ask for a second page.
        let sandboxes = array(NAME, request.call()?)?;
        let complete = sandboxes.len() < MAX_SANDBOXES;
        Ok((sandboxes, complete))
    }

    /// The list takes a cursor, but no answer is documented to give one.
    fn templates(&self, cursor: Option<String>) -> Result<Page> {
        let request = self.api.get(&["v2", "templates"]).query("limit", &MAX_TEMPLATES.to_string());
        let templates =
            array(NAME, cursor.iter().fold(request, |request, cursor| request.query("cursor", cursor)).call()?)?;
        let complete = templates.len() < MAX_TEMPLATES;
        Ok((templates, complete))
    }

    /// The API reference has the times only in the list.
    fn detail(&self, id: &str) -> Result<Option<Value>> {
        let Some(mut detail) = if_found(self.api.get(&["sandboxes", id]).call())? else { return Ok(None) };
        if detail.is_object() && detail["endAt"].is_null() {
            let listed = array(NAME, self.api.get(&["v2", "sandboxes"]).query("sandboxID", id).call()?)?;
            for item in listed.iter().filter(|item| item["sandboxID"] == id) {
                (detail["startedAt"], detail["endAt"]) = (item["startedAt"].clone(), item["endAt"].clone());
            }
        }
        Ok(Some(detail))
    }

    fn set_timeout(&self, id: &str, seconds: u64) -> Result<Value> {
        let timeout = in_range("the time left after the extension", seconds.max(*LIFETIMES.start()), LIFETIMES)?;
        Ok(self.api.post(&["sandboxes", id, "connect"]).json(&json!({ "timeout": timeout })).repeatable(true).call()?)
    }

    fn resume(&self, id: &str, seconds: u64) -> Result<Value> {
        let timeout = in_range("lifetimeSeconds", seconds, LIFETIMES)?;
        match self.api.post(&["sandboxes", id, "resume"]).json(&json!({ "timeout": timeout })).repeatable(true).call() {
            // It is already running.
            Err(failure) if failure.status == Some(409) => self.set_timeout(id, timeout),
            result => Ok(result?),
        }
    }

    fn envd_url(&self, _id: &str, connection: &Value) -> Result<String> {
        field(NAME, connection, "envdUrl").map(str::to_owned)
    }

    fn port(&self, id: &str, port: u16, connection: &Value) -> Result<ExposedPort> {
        let url = format!("https://{}", port_host(id, port, field(NAME, connection, "domain")?)?);
        let headers = Headers::from([("X-Access-Token", field(NAME, connection, "envdAccessToken")?.to_owned())]);
        // The vendor does not say that a port is closed to those without the token.
        Ok(ExposedPort { url, public: true, headers })
    }

    fn call(&self, call: ProviderCall, cancel: &Cancel) -> Result<Value> {
        match call {
            ProviderCall::Images(call) => call.answer_value(|_| Ok(listing(bailian_templates::presets(), true))),
            ProviderCall::Hardware(call) => call.answer_value(|filter| {
                Options::new(filter.0)?.finish()?;
                let offer = |(cpu, memory): (u32, u32)| HardwareOffer {
                    cpu: Some(cpu.into()),
                    memory_mb: Some(memory.into()),
                    ..HardwareOffer::default()
                };
                Ok(listing(bailian_templates::SIZES.map(offer), true))
            }),
            ProviderCall::CreateTemplate(call) => {
                call.answer_value(|spec| bailian_templates::submit(self, None, spec, cancel))
            }
            ProviderCall::UpdateTemplate(call) => {
                call.answer_value(|update| bailian_templates::submit(self, Some(update.id), update.options, cancel))
            }
            ProviderCall::UploadFile(call) => call.answer_value(|params| bailian_files::upload(self, params, cancel)),
            ProviderCall::File(call) => call.answer_value(|id| bailian_files::status(self, &id)),
            call => Err(lacks(call.name())),
        }
    }

    fn browser(&self, id: &str, connection: &Value) -> Result<Option<BrowserAddresses>> {
        let host = port_host(id, BROWSER_PORT, field(NAME, connection, "domain")?)?;
        Ok(Some(BrowserAddresses {
            health_url: format!("https://{host}/health"),
            cdp_url: format!("wss://{host}/ws/automation"),
            vnc_url: format!("wss://{host}/ws/livestream"),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_wins_over_a_workspace_and_keeps_only_its_origin() {
        let of = |url: Option<&str>, workspace: Option<&str>| origin(url.map(Into::into), workspace.map(Into::into));
        assert_eq!(of(Some("https://a.test:8443/compatible-mode/v1?x#y"), Some("ws")).unwrap(), "https://a.test:8443");
        assert_eq!(of(None, Some("ws-1")).unwrap(), "https://ws-1.cn-beijing.maas.aliyuncs.com");
        assert!(of(None, Some("evil.test/")).is_err() && of(None, None).is_err());
    }
}
