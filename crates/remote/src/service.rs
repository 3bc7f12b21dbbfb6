//! A control plane: what rents, describes and releases machines.

use std::sync::Arc;

use serde_json::Value;
use sunaba_backend::jobs::Receipt;
use sunaba_backend::{Cancel, Capabilities, Error, ErrorKind, Result};
use sunaba_protocol::{ExposedPort, Listing, MachineCall, ProviderCall};
pub(crate) use sunaba_protocol::{MachineState as Status, WireInfo as Info};

use crate::http::Failure;
use crate::lease::{Hardware, Lease};
use crate::link::{Link, unsupported};
use crate::options::Options;

/// What all remote backends can do.
pub(crate) const REMOTE: Capabilities = Capabilities {
    isolated: true,
    remote: true,
    durable_jobs: true,
    leased: false,
    extend: false,
    pause: false,
    expose: false,
    terminal: false,
};

/// What became of a create request whose answer was lost.
pub(crate) enum Found {
    Machine(String),
    /// The service has no such machine now, though it may still be working on the request.
    Nothing,
    /// It cannot be told, for this reason.
    Unsure(String),
}

/// How far a release came.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Released {
    Done,
    /// The service has not confirmed it.
    Pending,
}

/// How much longer a machine should live.
pub(crate) struct Extension {
    pub seconds: u64,
    pub expires_at: Option<i64>,
    /// What it was granted before, if the ledger knows.
    pub granted_seconds: Option<u64>,
}

/// One account at one service. The defaults are those of a machine that is not rented.
pub(crate) trait Service: Send + Sync {
    fn capabilities(&self) -> Capabilities;

    /// The options, none of them secret, that lead to this same service.
    fn address(&self) -> Value;

    /// The key in use, which tells one account from another.
    fn credential(&self) -> &str {
        ""
    }

    /// The id of the only machine, if nothing is rented.
    fn fixed_id(&self) -> Option<String> {
        None
    }

    /// Checks the options of a new machine without using the network, and gives the request for it.
    fn plan(&self, _options: &mut Options, _lifetime_seconds: u64) -> Result<Value> {
        Ok(Value::Null)
    }

    /// Whether the machine of `request` may still run, or wake by itself, after its expiry.
    fn outlives_its_lifetime(&self, _request: &Value) -> bool {
        false
    }

    /// What `request` would rent.
    fn hardware(&self, _request: &Value) -> Result<Hardware> {
        Ok(Hardware::default())
    }

    /// Sends `request` once and gives the new machine's id. It first notes in `lease` what `find` will need.
    fn create(&self, _request: &Value, _lease: &Lease) -> Result<String, Failure> {
        Err(unsupported("renting machines").into())
    }

    /// Looks for the machine of a lease that has no id.
    fn find(&self, _lease: &Lease) -> Result<Found> {
        Ok(Found::Nothing)
    }

    /// Reaches a machine, waiting for one that is starting. It never wakes or replaces one.
    fn link(&self, id: &str, lease: Option<&Lease>, cancel: &Cancel) -> Result<Arc<dyn Link>>;

    /// A machine that the service does not know is [`Status::Ended`].
    fn info(&self, id: &str) -> Result<Info> {
        Ok(Info::new(id, Status::Running))
    }

    /// Why a machine that is left alone may end before its expiry.
    fn detach_warning(&self) -> Option<&'static str> {
        None
    }

    fn extend(&self, _id: &str, _extension: &Extension) -> Result<()> {
        Err(unsupported("extending a lifetime"))
    }

    fn pause(&self, _id: &str) -> Result<()> {
        Err(unsupported("pausing"))
    }

    fn resume(&self, _id: &str, _lifetime_seconds: u64) -> Result<()> {
        Err(unsupported("resuming"))
    }

    /// The address of a port, or `None` if it is to be forwarded over the link.
    fn expose(&self, _id: &str, _port: u16) -> Result<Option<ExposedPort>> {
        Ok(None)
    }

    /// Destroys a machine; one that is gone is no error. `results` is for a service that stores them.
    fn release(&self, _id: &str, _results: Option<&Value>) -> Result<Released> {
        Err(unsupported("releasing a machine"))
    }

    /// What the service knows of the jobs of a machine that has ended, if it keeps anything.
    fn receipts(&self, _id: &str) -> Result<Option<Vec<Receipt>>> {
        Ok(None)
    }

    /// A call about the account that only some services have.
    fn call(&self, call: ProviderCall, _cancel: &Cancel) -> Result<Value> {
        Err(lacks(call.name()))
    }

    /// A call about one machine that only some services have. Its caller asked for the answer, secrets and all.
    fn call_on(&self, _id: &str, call: MachineCall) -> Result<Value> {
        Err(lacks(call.name()))
    }
}

/// For a method, such as `provider.images`, that this service does not have.
pub(crate) fn lacks(method: &str) -> Error {
    unsupported(&format!("{}()", method.split_once('.').map_or(method, |(_, name)| name)))
}

/// A list, and whether it is known to have everything.
pub(crate) fn listing<T>(items: impl IntoIterator<Item = T>, complete: bool) -> Listing<T> {
    Listing { items: items.into_iter().collect(), complete }
}

/// A field of a service's answer, if it is text.
pub(crate) fn text_of(field: &Value) -> Option<String> {
    field.as_str().map(str::to_owned)
}

pub(crate) fn has_ended(id: &str) -> Error {
    Error::new(ErrorKind::NotFound, format!("the machine {id} has expired, was released or never existed"))
        .with_hint("Its files are gone. Create a new sandbox.")
}

pub(crate) fn is_paused(id: &str) -> Error {
    Error::validation(format!("the machine {id} is paused")).with_hint("Call resume() first.")
}

pub(crate) fn missing_key(service: &str, variable: &str) -> Error {
    Error::new(ErrorKind::Auth, format!("no API key for {service}"))
        .with_hint(format!("Pass `apiKey` or set {variable}."))
}

/// Treats "no such thing" as `None`.
pub(crate) fn if_found<T>(result: Result<T, impl Into<Error>>) -> Result<Option<T>> {
    match result.map_err(Into::into) {
        Err(error) if error.kind == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
