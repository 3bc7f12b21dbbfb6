//! Delta. Its HTTP API is private and its vendor requires `delta-cli`, so this drives that program.

mod calls;
mod cli;
mod link;
mod plan;

use std::sync::Arc;

use cli::{Cli, NAME, Printed};
use link::Through;
use serde_json::{Value, json};
use sunaba_backend::{Cancel, Capabilities, Error, ErrorKind, Result};
use sunaba_protocol::{ExposedPort, Headers, MachineCall, ProviderCall};

use crate::http::{Failure, field};
use crate::lease::{Hardware, Lease, private};
use crate::link::Link;
use crate::options::{Options, in_range};
use crate::runtime::parse_time;
use crate::secrets::Secrets;
use crate::service::{Extension, Found, Info, REMOTE, Released, Service, Status, has_ended, if_found};

const KEY_FLAG: &str = "--idempotency-key";

pub(crate) struct Delta {
    cli: Cli,
    base_url: Option<String>,
    /// Empty if the tool's own configuration has it.
    credential: String,
}

impl Delta {
    pub fn new(options: &mut Options, secrets: &Secrets) -> Result<Self> {
        let program = options.text("cliPath")?.unwrap_or_else(|| NAME.to_owned());
        // A reaper will have another working directory.
        let program = if program.contains(std::path::is_separator) {
            std::path::absolute(program)?.to_string_lossy().into_owned()
        } else {
            program
        };
        let base_url = options.text_or_env("baseUrl", "DELTA_INFRA_BASE_URL")?;
        let (key, token) = match (options.text("apiKey")?, options.text("token")?) {
            (None, None) => (
                options.text_or_env("apiKey", "DELTA_INFRA_API_KEY")?,
                options.text_or_env("token", "DELTA_INFRA_TOKEN")?,
            ),
            chosen => chosen,
        };
        token.iter().for_each(|token| secrets.add(token));
        let credential = key.clone().or(token.clone()).unwrap_or_default();
        let env =
            [("DELTA_INFRA_BASE_URL", base_url.clone()), ("DELTA_INFRA_API_KEY", key), ("DELTA_INFRA_TOKEN", token)];
        let env = env.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        Ok(Self { cli: Cli { program, env }, base_url, credential })
    }

    /// `sandbox VERB ID FLAGS`.
    fn args(verb: &str, id: &str, flags: &[String]) -> Result<Vec<String>> {
        if id.is_empty() || id.starts_with('-') {
            return Err(Error::validation(format!("{id:?} is not the id of a sandbox")));
        }
        Ok(["sandbox", verb, id].into_iter().map(str::to_owned).chain(flags.iter().cloned()).collect())
    }

    fn through(&self, id: &str, directory: &str) -> Through {
        Through { cli: self.cli.clone(), id: id.to_owned(), directory: directory.to_owned() }
    }

    /// Runs `create` to its end. It writes to a file of the lease and outlives this process, so the id is never lost.
    fn run_create(&self, args: &[String], lease: &Lease) -> Result<String, Failure> {
        lease.set_note("create", args.into())?;
        let output = private().truncate(true).open(lease.attachment()?).map_err(Error::from)?;
        // The tool inherits the lock, which therefore tells a reaper that it is still at work.
        #[cfg(unix)]
        output.lock().map_err(Error::from)?;
        let mut child = self.cli.spawn(args, output.try_clone().map_err(Error::from)?.into(), output.into())?;
        child.wait().map_err(|error| Failure::maybe_done(error.into()))?;
        created(lease)
    }
}

/// What `create` printed.
fn created(lease: &Lease) -> Result<String, Failure> {
    let stdout = lease.attachment().ok().and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
    let data = Printed { stdout, stderr: Vec::new() }.data();
    data.and_then(|data| field(NAME, &data, "sandbox_id").map(str::to_owned)).map_err(|error| Failure {
        maybe_done: matches!(error.kind, ErrorKind::Network | ErrorKind::Timeout | ErrorKind::Api),
        ..error.into()
    })
}

impl Service for Delta {
    fn capabilities(&self) -> Capabilities {
        Capabilities { leased: true, extend: true, expose: true, ..REMOTE }
    }

    fn address(&self) -> Value {
        json!({ "baseUrl": self.base_url, "cliPath": self.cli.program })
    }

    fn credential(&self) -> &str {
        &self.credential
    }

    fn plan(&self, options: &mut Options, lifetime_seconds: u64) -> Result<Value> {
        plan::create(options, lifetime_seconds)
    }

    fn outlives_its_lifetime(&self, request: &Value) -> bool {
        request["immortal"] == true
    }

    fn hardware(&self, request: &Value) -> Result<Hardware> {
        Ok(Hardware {
            cpu: request["cpu"].as_f64(),
            memory_mb: request["memoryMb"].as_f64(),
            gpus: request["gpus"].as_f64(),
            ..Hardware::default()
        })
    }

    fn create(&self, request: &Value, lease: &Lease) -> Result<String, Failure> {
        let flags = request["flags"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let mut args: Vec<String> = ["sandbox", "create"].into_iter().chain(flags).map(str::to_owned).collect();
        args.push(format!("{KEY_FLAG}=sunaba-{}", lease.name));
        match self.run_create(&args, lease) {
            // Versions up to 1.1.21 do not know the flag, and refuse it before they send anything.
            Err(failure) if failure.error.message.contains(&format!("unknown flag: {KEY_FLAG}")) => {
                self.run_create(&args[..args.len() - 1], lease)
            }
            result => result,
        }
    }

    fn find(&self, lease: &Lease) -> Result<Found> {
        let Ok(args) = serde_json::from_value::<Vec<String>>(lease.note("create")?) else { return Ok(Found::Nothing) };
        if std::fs::File::open(lease.attachment()?).is_ok_and(|output| output.try_lock_shared().is_err()) {
            return Ok(Found::Unsure("delta-cli is still creating it".to_owned()));
        }
        let keyed = args.last().is_some_and(|flag| flag.starts_with(KEY_FLAG));
        // A repeat that is refused, say for its credential, tells nothing about the first request.
        let repeated = lease.note("repeated")? == true;
        let outcome = match created(lease) {
            Err(failure) if !failure.maybe_done && !repeated => return Ok(Found::Nothing),
            // With the same key, the service answers with the same sandbox.
            Err(_) if keyed => {
                lease.set_note("repeated", true.into())?;
                self.run_create(&args, lease)
            }
            outcome => outcome,
        };
        let unsure =
            |failure: Failure| Found::Unsure(format!("{}; look for it with `delta-cli sandbox list`", failure.error));
        Ok(outcome.map_or_else(unsure, Found::Machine))
    }

    fn link(&self, id: &str, _lease: Option<&Lease>, _cancel: &Cancel) -> Result<Arc<dyn Link>> {
        let directory =
            if_found(self.cli.ask(&Self::args("working-directory", id, &[])?))?.ok_or_else(|| has_ended(id))?;
        Ok(Arc::new(self.through(id, field(NAME, &directory, "path")?)))
    }

    fn info(&self, id: &str) -> Result<Info> {
        let status = if_found(self.cli.ask(&Self::args("status", id, &[])?))?;
        Ok(status.map_or_else(|| Info::new(id, Status::Ended), |status| Info { id: id.to_owned(), ..describe(status) }))
    }

    fn extend(&self, id: &str, extension: &Extension) -> Result<()> {
        // The flag takes the total, and a guess at it could shorten the life instead.
        let granted = extension.granted_seconds.ok_or_else(|| {
            Error::new(
                ErrorKind::Unsupported,
                format!("the lifetime of {id} is not in this ledger, so it cannot be added to"),
            )
            .with_hint("Use `delta-cli sandbox extend --max-life`.")
        })?;
        let minutes = in_range(
            "the lifetime in all, in minutes",
            (granted + extension.seconds).div_ceil(60),
            1..=plan::MAX_MINUTES,
        )?;
        self.cli.ask(&Self::args("extend", id, &[format!("--max-life={minutes}")])?).map(drop)
    }

    fn expose(&self, id: &str, port: u16) -> Result<Option<ExposedPort>> {
        let tunnel = self.cli.call(&Self::args("expose", id, &[format!("--port={port}")])?)?;
        Ok(Some(ExposedPort {
            url: field(NAME, &tunnel, "public_url")?.to_owned(),
            public: true,
            headers: Headers::new(),
        }))
    }

    fn release(&self, id: &str, results: Option<&Value>) -> Result<Released> {
        let args = match results {
            None => Self::args("kill", id, &[]),
            Some(Value::Null) => Self::args("finish", id, &[]),
            Some(results) => Self::args("finish", id, &[format!("--results={results}")]),
        };
        match if_found(self.cli.ask(&args?)) {
            Ok(Some(answer)) if answer["operation_status"] == "pending" => Ok(Released::Pending),
            // How it refuses a sandbox that has already ended is not documented.
            Err(error) if !self.info(id).is_ok_and(|info| info.state == Status::Ended) => Err(error),
            _ => Ok(Released::Done),
        }
    }

    fn call(&self, call: ProviderCall, _cancel: &Cancel) -> Result<Value> {
        self.about_account(call)
    }

    fn call_on(&self, id: &str, call: MachineCall) -> Result<Value> {
        self.about_machine(id, call)
    }
}

fn describe(status: Value) -> Info {
    let text = |name: &str| status[name].as_str().filter(|text| !text.is_empty());
    let state = match text("status") {
        Some("finished" | "done" | "killed" | "error") => Status::Ended,
        _ if text("terminated_at").is_some() => Status::Ended,
        Some("running") => Status::Running,
        _ => Status::Unknown,
    };
    let (id, template) = (text("sandbox_id").unwrap_or_default().to_owned(), text("image_name").map(str::to_owned));
    Info { id, state, expires_at: parse_time(&status["expires_at"]), template, details: status, ..Info::default() }
}
