//! An account at a service, with the ledger and the caps that apply to it.

use std::sync::Arc;

use serde_json::Value;
use sunaba_backend::{Cancel, Error, Result, Sha256};
use sunaba_protocol::ProviderCall;

use crate::lease::{Caps, Ledger};
use crate::options::Options;
use crate::secrets::Secrets;
use crate::service::Service;
use crate::{delta, e2b, merv, ssh};

/// What a service has, apart from any one machine.
#[derive(Clone)]
pub struct Provider {
    pub(crate) backend: String,
    pub(crate) service: Arc<dyn Service>,
    pub(crate) secrets: Secrets,
    pub(crate) ledger: Ledger,
    pub(crate) caps: Caps,
}

impl Provider {
    /// Checks the options of `provider()`, without using the network.
    pub fn new(options: Value) -> Result<Self> {
        let mut options = Options::new(options)?;
        let provider = Self::take(&mut options)?;
        options.finish()?;
        Ok(provider)
    }

    pub(crate) fn take(options: &mut Options) -> Result<Self> {
        let backend: String = options.require("backend")?;
        let secrets = Secrets::default();
        let service: Arc<dyn Service> = match backend.as_str() {
            "e2b" => e2b::service(options, &secrets)?,
            "bailian" => e2b::bailian::service(options, &secrets)?,
            "delta" => Arc::new(delta::Delta::new(options, &secrets)?),
            "merv" => Arc::new(merv::Merv::new(options)?),
            "ssh" => Arc::new(ssh::Host::new(options, &secrets)?),
            _ => {
                return Err(Error::validation(format!("'{backend}' is not a remote backend"))
                    .with_hint("They are ssh, e2b, bailian, delta and merv."));
            }
        };
        secrets.add(service.credential());
        Ok(Self {
            backend,
            service,
            secrets,
            ledger: Ledger::take(options)?,
            caps: options.take("caps")?.unwrap_or_default(),
        })
    }

    /// Gives the reply that belongs to `call`, with its secrets hidden.
    pub fn call(&self, call: ProviderCall, cancel: &Cancel) -> Result<Value> {
        self.redacted(self.service.call(call, cancel))
    }

    pub(crate) fn redacted(&self, result: Result<Value>) -> Result<Value> {
        let mut value = result.map_err(|error| self.secrets.redact_error(error))?;
        self.secrets.redact_value(&mut value);
        Ok(value)
    }

    /// Tells accounts apart in the ledger, and is too short to give the key away.
    pub(crate) fn account(&self) -> Result<String> {
        let digest = Sha256::of(format!("sunaba account {}", self.service.credential()).as_bytes())?;
        Ok(digest.to_string()[..8].to_owned())
    }
}
