//! Merv. Its server only manages the machine; commands and files go over our own SSH connection.

mod brain;
mod catalogue;
mod link;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use brain::{Brain, NAME, newer_generation};
use catalogue::{hardware_of, offer};
use russh::keys::PrivateKey;
use russh::keys::ssh_key::LineEnding;
use russh::keys::ssh_key::private::Ed25519Keypair;
use serde_json::{Value, json};
use sunaba_backend::jobs::{Receipt, State};
use sunaba_backend::{Cancel, Capabilities, Error, ErrorKind, Result};
use sunaba_protocol::{Details, MachineCall, ProjectDetails, ProviderCall, RunList};

use crate::http::{Endpoint, Failure, array, field, unreadable};
use crate::lease::{Hardware, Lease, write_private};
use crate::link::{Link, unsupported};
use crate::options::{Options, in_range};
use crate::runtime::{Patience, backoff, now_ms, parse_time};
use crate::service::{Extension, Found, Info, REMOTE, Released, Service, Status, has_ended, if_found, lacks, listing};
use crate::ssh::{self, Address, Client, Login, Trust};

const MAX_LIFETIME_SECONDS: u64 = 86_400;
const MAX_EXTENSION_SECONDS: u64 = 1800;
const PROVISIONING_TIME: Duration = Duration::from_secs(30 * 60);
/// A machine may be called running before it has its key, or even listens.
const KEY_TIME: Duration = Duration::from_secs(180);

pub(crate) struct Merv {
    brain: Arc<Brain>,
    api_key: String,
    /// Without the caller's key, each lease gets one of its own.
    ssh_key: Option<Arc<PrivateKey>>,
    /// The machine that was rented through this client.
    rented: OnceLock<String>,
    /// Whether the machine has turned out to be on Modal, which cannot extend a lifetime.
    is_modal: AtomicBool,
}

impl Merv {
    pub fn new(options: &mut Options) -> Result<Self> {
        let base = options.text_or_env("baseUrl", "MERV_CONTROL_URL")?.ok_or_else(|| {
            Error::validation("Merv needs the address of a server").with_hint(
                "Pass `baseUrl` or set MERV_CONTROL_URL. There is no default: the hosted service now runs a rewrite \
                 that sunaba cannot rent from.",
            )
        })?;
        let mut endpoint = Endpoint::new(NAME, &base)?;
        // A server that runs locally needs no key.
        let api_key = options.text_or_env("apiKey", "MERV_MCP_KEY")?.unwrap_or_default();
        if !api_key.is_empty() {
            endpoint = endpoint.with_header("authorization", &format!("Bearer {api_key}"))?;
        }
        let brain = Arc::new(Brain::new(endpoint, options.text("projectId")?, options.text("agentId")?));
        Ok(Self {
            brain,
            api_key,
            ssh_key: ssh::private_key(options)?,
            rented: OnceLock::new(),
            is_modal: AtomicBool::new(false),
        })
    }

    fn key_of(&self, lease: Option<&Lease>) -> Result<Arc<PrivateKey>> {
        let stored = lease.and_then(|lease| std::fs::read(lease.attachment().ok()?).ok());
        let stored = stored.and_then(|text| PrivateKey::from_openssh(text).ok()).map(Arc::new);
        stored.or_else(|| self.ssh_key.clone()).ok_or_else(|| {
            Error::new(ErrorKind::Auth, "the SSH key of this machine is not in the ledger")
                .with_hint("Pass the `privateKey` that it was requested with.")
        })
    }

    fn list(&self) -> Result<Vec<Value>> {
        array(NAME, self.brain.ask("sandbox.list", json!({}))?["sandboxes"].take())
    }

    fn options(&self, filter: Value) -> Result<Vec<Value>> {
        Ok(catalogue::options(self.brain.ask("sandbox.options", filter.clone())?, &filter))
    }

    fn facts(&self, id: &str) -> Result<Value> {
        facts(&self.brain, id).inspect(|facts| self.is_modal.store(facts["provider"] == "modal", Relaxed))
    }

    /// Whether the machine that refused the lease's key has done so for too long to be ours.
    fn keeps_refusing(lease: &Lease, id: &str) -> Result<bool> {
        let mut since = lease.note("refusedSince")?;
        if since[id].is_null() {
            since[id] = now_ms().into();
            lease.set_note("refusedSince", since.clone())?;
        }
        Ok(since[id].as_i64().is_some_and(|since| now_ms() - since > KEY_TIME.as_millis() as i64))
    }

    /// Waits as long as the server asks between looks. The request itself is never repeated.
    fn wait_until_running(&self, id: &str, patience: &Patience) -> Result<Value> {
        loop {
            let facts = self.facts(id)?;
            match facts["status"].as_str() {
                Some("running") => return Ok(facts),
                Some("provisioning") => {
                    let seconds = facts["poll_after_seconds"].as_f64().unwrap_or(30.0).clamp(0.05, 120.0);
                    patience.pause(&format!("the machine {id} to start"), Duration::from_secs_f64(seconds))?;
                }
                Some("failed") => {
                    return Err(Error::new(ErrorKind::Api, format!("the machine {id} failed: {}", facts["error"])));
                }
                _ => return Err(has_ended(id)),
            }
        }
    }
}

impl Service for Merv {
    fn capabilities(&self) -> Capabilities {
        Capabilities { leased: true, extend: !self.is_modal.load(Relaxed), expose: true, ..REMOTE }
    }

    fn address(&self) -> Value {
        json!({ "baseUrl": self.brain.base(), "projectId": self.brain.project })
    }

    fn credential(&self) -> &str {
        &self.api_key
    }

    fn plan(&self, options: &mut Options, lifetime_seconds: u64) -> Result<Value> {
        let mut request =
            json!({ "time_limit": in_range("lifetimeSeconds", lifetime_seconds, 60..=MAX_LIFETIME_SECONDS)? });
        for (name, field) in [
            ("instanceType", "instance_type"),
            ("region", "region"),
            ("cloud", "provider"),
            ("gpu", "gpu"),
            ("experimentId", "experiment_id"),
        ] {
            if let Some(text) = options.text(name)? {
                request[field] = text.into();
            }
        }
        options.pass::<f64>("cpu", "cpu", &mut request)?;
        if let Some(memory) = options.take("memoryMb")? {
            request["memory"] = in_range("memoryMb", memory, 512..=u32::MAX.into())?.into();
        }
        options.pass::<bool>("additional", "additional", &mut request)?;
        Ok(request)
    }

    fn hardware(&self, request: &Value) -> Result<Hardware> {
        if request["instance_type"].is_null() {
            let gpus = Some(if request["gpu"].is_null() { 0.0 } else { 1.0 });
            return Ok(Hardware {
                cpu: request["cpu"].as_f64().or(Some(2.0)),
                memory_mb: request["memory"].as_f64().or(Some(8192.0)),
                gpus,
                ..Hardware::default()
            });
        }
        let same_cloud = |option: &Value| {
            request["provider"].is_null() || option["provider"].is_null() || option["provider"] == request["provider"]
        };
        // They come cheapest first, so the last is the most that it could be.
        let option = self
            .options(json!({}))?
            .into_iter()
            .rfind(|option| option["instance_type"] == request["instance_type"] && same_cloud(option));
        Ok(hardware_of(&option.unwrap_or_default()))
    }

    fn create(&self, request: &Value, lease: &Lease) -> Result<String, Failure> {
        self.brain.check_generation()?;
        if self.ssh_key.is_none() {
            write_private(&lease.attachment()?, new_key()?.as_bytes())?;
        }
        let mut request = request.clone();
        request["public_key"] = self.key_of(Some(lease))?.public_key().to_openssh().map_err(key_error)?.into();
        let before = self.list()?;
        if request["experiment_id"].is_string() {
            let taken = before.iter().find(|sandbox| is_live_in(sandbox, &request["experiment_id"]));
            if let Some(sandbox) = taken.filter(|_| request["additional"] != true) {
                return Err(not_ours(field(NAME, sandbox, "sandbox_uid")?).into());
            }
            // Or the server would hand us a machine that someone else has just asked for, with no mark while it starts.
            request["additional"] = true.into();
        }
        lease.set_note("before", before.iter().map(|sandbox| sandbox["sandbox_uid"].clone()).collect())?;
        let answer = self.brain.sandbox_tool("sandbox.request", request, false, &Cancel::new())?;
        if answer["status"] == "needs_selection" {
            let offered =
                answer["options"].as_array().into_iter().flatten().filter(|option| option["available"] != false);
            let offered: Vec<&str> = offered.filter_map(|option| option["instance_type"].as_str()).take(8).collect();
            return Err(Error::validation(format!(
                "Merv needs 'instanceType'. The cheapest are: {}",
                offered.join(", ")
            ))
            .with_hint("provider().hardware() lists them all. Nothing was rented.")
            .into());
        }
        let id = field(NAME, &answer, "sandbox_uid").map_err(Failure::maybe_done)?;
        if answer["reused"] == true || before.iter().any(|sandbox| sandbox["sandbox_uid"] == id) {
            return Err(not_ours(id).into());
        }
        self.rented.get_or_init(|| id.to_owned());
        Ok(id.to_owned())
    }

    /// The list has the whole project's machines and no mark of ours. The one that takes the lease's key is ours.
    fn find(&self, lease: &Lease) -> Result<Found> {
        let Value::Array(before) = lease.note("before")? else { return Ok(Found::Nothing) };
        let mut unsure = Vec::new();
        for sandbox in self.list()?.iter().filter(|sandbox| !before.contains(&sandbox["sandbox_uid"])) {
            let id = field(NAME, sandbox, "sandbox_uid")?;
            match sandbox["status"].as_str() {
                // A caller's key may open other machines too, so it proves nothing.
                Some("running") if lease.attachment()?.exists() => {
                    let login = Login::Key(self.key_of(Some(lease))?);
                    let client = Client::new(
                        address(&facts(&self.brain, id)?)?,
                        login,
                        Arc::new(Trust::on_first_use(None)?),
                        None,
                    );
                    let accepted = client.log_in();
                    client.close();
                    match accepted {
                        Ok(()) => return Ok(Found::Machine(id.to_owned())),
                        Err(error) if error.kind == ErrorKind::Auth && Self::keeps_refusing(lease, id)? => {}
                        Err(_) => unsure.push(id.to_owned()),
                    }
                }
                Some("running" | "provisioning") => unsure.push(id.to_owned()),
                _ => {}
            }
        }
        Ok(if unsure.is_empty() {
            Found::Nothing
        } else {
            Found::Unsure(format!("it cannot be told yet whether it is one of {}", unsure.join(", ")))
        })
    }

    fn link(&self, id: &str, lease: Option<&Lease>, cancel: &Cancel) -> Result<Arc<dyn Link>> {
        let running = self.wait_until_running(id, &Patience::new(cancel, Some(PROVISIONING_TIME)))?;
        let (brain, machine) = (self.brain.clone(), id.to_owned());
        let locate = Box::new(move || address(&facts(&brain, &machine)?));
        let client = Client::new(
            address(&running)?,
            Login::Key(self.key_of(lease)?),
            Arc::new(Trust::on_first_use(lease)?),
            Some(locate),
        );
        if self.rented.get().is_some_and(|rented| rented == id) {
            await_key(&client, id, &Patience::new(cancel, Some(KEY_TIME)))?;
        }
        Ok(Arc::new(link::Relayed::new(client, self.brain.clone(), id, field(NAME, &running, "experiment_dir")?)))
    }

    fn info(&self, id: &str) -> Result<Info> {
        Ok(if_found(self.facts(id))?.map_or_else(|| Info::new(id, Status::Ended), describe))
    }

    fn detach_warning(&self) -> Option<&'static str> {
        Some("Merv ends a machine that has been idle for an hour, whatever its expiry, and its files are then lost")
    }

    fn extend(&self, id: &str, extension: &Extension) -> Result<()> {
        if self.is_modal.load(Relaxed) {
            return Err(unsupported("extending the lifetime of a machine on Modal"));
        }
        in_range(
            "the lifetime in all",
            extension.granted_seconds.unwrap_or(0) + extension.seconds,
            1..=MAX_LIFETIME_SECONDS,
        )?;
        // Each call adds to the expiry, so none is repeated.
        (0..extension.seconds).step_by(MAX_EXTENSION_SECONDS as usize).try_for_each(|done| {
            let arguments =
                json!({ "sandbox_uid": id, "seconds": (extension.seconds - done).min(MAX_EXTENSION_SECONDS) });
            self.brain.sandbox_tool("sandbox.extend", arguments, false, &Cancel::new()).map(drop).map_err(|failure| {
                let partly = failure.maybe_done || done > 0;
                if partly {
                    failure.error.with_hint("Time may have been added: look at info() before you extend again.")
                } else {
                    failure.error
                }
            })
        })
    }

    fn release(&self, id: &str, _results: Option<&Value>) -> Result<Released> {
        let release = |arguments| if_found(self.brain.ask("sandbox.release", arguments));
        if release(json!({ "sandbox_uid": id }))?.is_none() {
            return Ok(Released::Done);
        }
        let Some(answer) = release(json!({ "sandbox_uid": id, "confirm_retained": true }))? else {
            return Ok(Released::Done);
        };
        Ok(if matches!(answer["status"].as_str(), Some("terminated" | "failed")) {
            Released::Done
        } else {
            Released::Pending
        })
    }

    fn receipts(&self, id: &str) -> Result<Option<Vec<Receipt>>> {
        let runs = if_found(link::runs(&self.brain, id, 0, &Cancel::new()))?.unwrap_or_default();
        Ok(Some(runs.iter().filter_map(receipt).collect()))
    }

    fn call(&self, call: ProviderCall, _cancel: &Cancel) -> Result<Value> {
        match call {
            ProviderCall::List(call) => call.answer_value(|filter| {
                let state = Options::read(filter, |all| all.text("state"))?;
                let all = self.list()?.into_iter().map(describe);
                Ok(listing(all.filter(|info| state.as_ref().is_none_or(|state| json!(info.state) == *state)), true))
            }),
            ProviderCall::Hardware(call) => call.answer_value(|given| {
                let mut filter = json!({});
                Options::read(given, |all| {
                    ["gpu", "region"].into_iter().try_for_each(|name| all.pass::<String>(name, name, &mut filter))
                })?;
                Ok(listing(self.options(filter)?.into_iter().map(offer), true))
            }),
            ProviderCall::Projects(call) => {
                call.answer_value(|_| Ok(listing(self.brain.projects()?.into_iter().map(ProjectDetails), true)))
            }
            call => Err(lacks(call.name())),
        }
    }

    fn call_on(&self, id: &str, call: MachineCall) -> Result<Value> {
        let mut arguments = json!({ "sandbox_uid": id });
        match call {
            MachineCall::Attach(call) => call.answer_value(|experiment| {
                arguments["experiment_id"] = experiment.into();
                self.brain.ask("sandbox.attach", arguments).map(Details)
            }),
            MachineCall::Runs(call) => call.answer_value(|_| self.brain.ask("sandbox.runs", arguments).map(RunList)),
            MachineCall::Transcript(call) => call.answer_value(|given| {
                Options::read(given, |all| {
                    ["tail", "since"].into_iter().try_for_each(|name| all.pass::<u64>(name, name, &mut arguments))
                })?;
                self.brain.ask("sandbox.terminal", arguments).map(Details)
            }),
            call => Err(lacks(call.name())),
        }
    }
}

fn is_live_in(sandbox: &Value, experiment: &Value) -> bool {
    let attached = sandbox["active_experiment_ids"].as_array().is_some_and(|ids| ids.contains(experiment));
    (attached || sandbox["experiment_id"] == *experiment)
        && matches!(sandbox["status"].as_str(), Some("provisioning" | "running"))
}

fn not_ours(id: &str) -> Error {
    Error::validation(format!("the experiment already has the machine {id}, which does not know this key"))
        .with_hint("Use connectSandbox() with its own key, or pass `additional: true` to rent a second one.")
}

/// Keeps trying to log in to a new machine. The last failure is the one to report.
fn await_key(client: &Client, id: &str, patience: &Patience) -> Result<()> {
    let mut failures = 0;
    loop {
        let Err(error) = client.log_in() else { return Ok(()) };
        failures += 1;
        let may_pass = matches!(error.kind, ErrorKind::Auth | ErrorKind::Network | ErrorKind::Timeout);
        if !may_pass || patience.left().is_zero() {
            return Err(error);
        }
        patience.pause(&format!("the machine {id} to take its key"), backoff(failures.min(5)))?;
    }
}

fn facts(brain: &Brain, id: &str) -> Result<Value> {
    brain.ask("sandbox.get", json!({ "sandbox_uid": id }))
}

fn address(facts: &Value) -> Result<Address> {
    let ssh = &facts["ssh"];
    if ssh["certificate"].as_str().is_some_and(|certificate| !certificate.is_empty()) {
        return Err(newer_generation());
    }
    if facts["status"] != "running" {
        return Err(has_ended(field(NAME, facts, "sandbox_uid")?));
    }
    let port =
        ssh["port"].as_u64().and_then(|port| port.try_into().ok()).ok_or_else(|| unreadable(NAME, "no SSH port"))?;
    Ok(Address { host: field(NAME, ssh, "host")?.to_owned(), port, user: field(NAME, ssh, "user")?.to_owned() })
}

fn describe(facts: Value) -> Info {
    Info {
        id: facts["sandbox_uid"].as_str().unwrap_or_default().to_owned(),
        state: match facts["status"].as_str() {
            Some("provisioning") => Status::Starting,
            Some("running") => Status::Running,
            Some("cleanup_pending") => Status::CleanupPending,
            Some("terminated" | "failed" | "none") => Status::Ended,
            _ => Status::Unknown,
        },
        started_at: None,
        expires_at: parse_time(&facts["expires_at"]),
        template: facts["instance_type"].as_str().filter(|name| !name.is_empty()).map(str::to_owned),
        cpu: facts["cpu"].as_f64(),
        memory_mb: facts["memory"].as_f64(),
        details: facts,
    }
}

fn receipt(run: &Value) -> Option<Receipt> {
    let exit_code = run["exit_code"].as_i64().map(|code| code as i32);
    let state = match run["status"].as_str()? {
        "finished" if exit_code.is_some() => State::Finished,
        "lost" => State::Lost,
        _ => State::Unknown,
    };
    let time = |name| parse_time(&run[name]).map(|time| time as u64);
    Some(Receipt {
        exit_code,
        started_ms: time("started_at"),
        finished_ms: time("finished_at"),
        ..Receipt::new(run["label"].as_str()?, state)
    })
}

fn new_key() -> Result<String> {
    let mut seed = [0; 32];
    getrandom::fill(&mut seed).map_err(key_error)?;
    Ok(PrivateKey::from(Ed25519Keypair::from_seed(&seed)).to_openssh(LineEnding::LF).map_err(key_error)?.to_string())
}

fn key_error(error: impl std::fmt::Display) -> Error {
    Error::internal(format!("cannot make an SSH key: {error}"))
}
