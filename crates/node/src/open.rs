//! Making, describing and closing a sandbox.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use sunaba_backend::jobs::Jobs;
use sunaba_backend::{Backend, Error, ErrorKind, Result};
use sunaba_local::inprocess::{self, InProcess, LastingShell, Mount, Source, Switches};
use sunaba_local::native::{InheritEnv, Native, NativeOptions};
use sunaba_process::{Extension, HostProgram};
use sunaba_vfs::{Image, MountKind};

use crate::callbacks::Callbacks;
use crate::limit::Limit;
use crate::logging::Logger;
use crate::message::Message;
use crate::request::Request;

/// An open sandbox of any backend.
pub struct Sandbox {
    pub backend: Arc<dyn Backend>,
    pub jobs: Jobs,
    pub shells: Mutex<HashMap<u32, Arc<LastingShell>>>,
    pub logger: Option<Arc<Logger>>,
}

impl Sandbox {
    /// Keeps `backend` under the request's sandbox number.
    pub fn register(request: &Request, backend: Arc<dyn Backend>, logger: Option<Arc<Logger>>) {
        let sandbox = Arc::new(Self { jobs: Jobs::new(backend.clone()), shells: Mutex::default(), backend, logger });
        request.host.sandboxes.lock().insert(request.sandbox_id, sandbox);
    }

    pub fn in_process(&self) -> Option<&InProcess> {
        (&*self.backend as &dyn std::any::Any).downcast_ref()
    }

    /// The backend as its own type, for `what` only that type can do.
    pub fn backend_as<T: Backend>(&self, what: &str) -> Result<&T> {
        let backend: &dyn std::any::Any = &*self.backend;
        backend.downcast_ref().ok_or_else(|| Error::new(ErrorKind::Unsupported, format!("this backend has no {what}")))
    }
}

pub fn logger(request: &Request, wanted: bool) -> Option<Arc<Logger>> {
    wanted.then(|| Arc::new(Logger { host: request.host.clone(), sandbox: request.sandbox_id }))
}

pub fn serve(request: &Request) -> Result<Message> {
    match request.method.as_str() {
        "sandbox.openLocal" => return open_local(request).map(Message::from),
        "sandbox.openNative" => return open_native(request).map(Message::from),
        "sandbox.capabilities" => return Ok(json!(request.sandbox()?.backend.capabilities()).into()),
        "sandbox.commands" => return Ok(commands(request.sandbox()?.backend_as("list of commands")?).into()),
        "sandbox.mount" => {
            let mount = request.params::<MountParams>()?.into_mount(&callbacks(request));
            request.sandbox()?.backend_as::<InProcess>("mounts")?.mount(mount)?;
        }
        "sandbox.closeShell" => drop(request.sandbox()?.shells.lock().remove(&request.params()?)),
        "sandbox.close" => {
            let sandbox = request.sandbox()?;
            sandbox.jobs.close();
            sandbox.backend.close()?;
            request.host.sandboxes.lock().remove(&request.sandbox_id);
        }
        _ => return Err(request.unknown_method()),
    }
    Ok(Message::default())
}

pub fn callbacks(request: &Request) -> Callbacks {
    Callbacks { host: request.host.clone(), sandbox: request.sandbox_id }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct MountParams {
    target: String,
    /// Missing for a mount that JavaScript provides.
    source: Option<PathBuf>,
    mode: Mode,
    /// Without it, the sandbox's limit holds.
    max_bytes: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Mode {
    Ro,
    Rw,
    Overlay,
}

impl MountParams {
    fn into_mount(self, callbacks: &Callbacks) -> Mount {
        let kind = match self.mode {
            Mode::Rw => MountKind::ReadWrite,
            Mode::Overlay => MountKind::Overlay,
            Mode::Ro => MountKind::ReadOnly,
        };
        let source = match self.source {
            Some(folder) => Source::Host { folder, kind, max_bytes: self.max_bytes },
            None => Source::Provided(callbacks.provided(&self.target)),
        };
        Mount { target: self.target, source }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct LocalParams {
    cwd: Option<String>,
    /// The number of the sandbox that this is a fork of.
    fork_of: Option<u32>,
    /// The request's bytes are a snapshot to restore.
    restores: bool,
    env: Vec<(String, String)>,
    mounts: Vec<MountParams>,
    commands: Vec<String>,
    approves: bool,
    logs: bool,
    /// The folder of the WebAssembly guests.
    runtime: PathBuf,
    max_memory_bytes: Limit<u64>,
    max_file_system_bytes: Limit<u64>,
    max_processes: Limit<usize>,
    /// The options of each engine that is on.
    network: Option<Value>,
    javascript: Option<Value>,
    python: Option<Value>,
}

fn image(request: &Request, params: &LocalParams) -> Result<Option<Image>> {
    if let Some(original) = params.fork_of {
        let original = request.host.sandboxes.lock().get(&original).cloned().ok_or_else(Error::closed)?;
        return Ok(Some(original.backend_as::<InProcess>("forks")?.capture()));
    }
    let image = params.restores.then(|| Image::decode(&request.payload.bytes)).transpose();
    image.map_err(|why| {
        Error::validation(format!("the snapshot cannot be restored: {why}"))
            .with_hint("Store and pass it as bytes, never as text.")
    })
}

/// Returns the working directory.
fn open_local(request: &Request) -> Result<Value> {
    let params: LocalParams = request.params()?;
    let (callbacks, logger) = (callbacks(request), logger(request, params.logs));
    let mut extensions = engine_settings(&params, &callbacks)?;
    extensions.extend(logger.clone().map(|logger| logger as Extension));
    let image = image(request, &params)?;
    let python_packages = params.python.as_ref().is_some_and(|options| options["packages"].is_string());
    let saved_cwd = image.as_ref().map(|image| String::from_utf8_lossy(&image.cwd).into_owned());
    let cwd = params.cwd.or(saved_cwd).unwrap_or_else(|| "/home/workspace".to_owned());
    let commands = params.commands.into_iter().map(|name| (name.clone().into(), callbacks.program(name)));
    // The embedder's own come last, and so win.
    let programs = console_scripts(params.python.as_ref()).into_iter().chain(commands).collect();
    let backend = InProcess::new(inprocess::Options {
        cwd: cwd.clone(),
        image,
        env: params.env,
        mounts: params.mounts.into_iter().map(|mount| mount.into_mount(&callbacks)).collect(),
        switches: Switches {
            javascript: params.javascript.is_some(),
            python: params.python.is_some(),
            python_packages,
        },
        programs,
        approver: params.approves.then(|| callbacks.approver()),
        extensions,
        max_memory_bytes: params.max_memory_bytes.or(u64::MAX),
        max_file_system_bytes: params.max_file_system_bytes.or(u64::MAX),
        max_processes: params.max_processes.or(usize::MAX),
    })?;
    Sandbox::register(request, Arc::new(backend), logger);
    Ok(cwd.into())
}

/// What each engine that is on finds with `Process::extension`.
fn engine_settings(params: &LocalParams, _callbacks: &Callbacks) -> Result<Vec<Extension>> {
    let mut extensions: Vec<Extension> = vec![Arc::new(sunaba_wasm::RuntimeFolder(params.runtime.clone()))];
    #[cfg(feature = "js")]
    if let Some(options) = &params.javascript {
        let options = crate::javascript::Params::deserialize(options);
        let options = options.map_err(|error| Error::validation(format!("options.javascript: {error}")))?;
        extensions.push(Arc::new(options.into_options(_callbacks)));
    }
    #[cfg(feature = "net")]
    if let Some(options) = &params.network {
        let options = sunaba_net::Options::deserialize(options).map_err(|error| error.to_string());
        let network = options.and_then(|options| sunaba_net::Network::new(&options));
        extensions.push(Arc::new(network.map_err(|why| Error::validation(format!("options.network.{why}")))?));
    }
    #[cfg(feature = "python")]
    if let Some(options) = &params.python {
        let text = |name: &str| options[name].as_str().map(str::to_owned);
        let (runtime, packages) = (text("runtime").unwrap_or_default().into(), text("packages").map(PathBuf::from));
        extensions.push(Arc::new(sunaba_python::Settings { runtime, packages, index: text("index") }));
    }
    Ok(extensions)
}

/// The commands of the packages in `python.packages`.
fn console_scripts(_python: Option<&Value>) -> Vec<(Vec<u8>, HostProgram)> {
    #[cfg(feature = "python")]
    if let Some(scripts) = _python.and_then(|options| options["scripts"].as_object()) {
        let entries = scripts.iter().filter_map(|(name, entry)| Some((name, entry.as_str()?)));
        return entries.map(|(name, entry)| (name.clone().into(), sunaba_python::console_script(entry))).collect();
    }
    Vec::new()
}

fn open_native(request: &Request) -> Result<Value> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase", deny_unknown_fields)]
    struct Params {
        shell: Option<String>,
        cwd: Option<PathBuf>,
        env: Vec<(String, String)>,
        inherit_env: Limit<Vec<String>>,
        logs: bool,
    }
    let Params { shell, cwd, env, inherit_env, logs } = request.params()?;
    let inherit_env = inherit_env.finite().map_or(InheritEnv::All, InheritEnv::Also);
    let backend = Native::new(NativeOptions { shell, cwd, env, inherit_env })?;
    let shell = json!({ "path": backend.shell_path().to_string_lossy(), "kind": backend.shell_kind().as_str() });
    let facts = json!({ "cwd": backend.cwd().to_string_lossy(), "shell": shell });
    Sandbox::register(request, Arc::new(backend), logger(request, logs));
    Ok(facts)
}

fn commands(backend: &InProcess) -> Value {
    let registry = &backend.system().registry;
    let built_in = registry.commands().map(|command| {
        json!({ "name": command.name, "summary": command.summary, "help": command.help(), "differences": command.differences })
    });
    let hosted = registry.hosted().map(|name| json!({ "name": String::from_utf8_lossy(name), "hosted": true }));
    built_in.chain(hosted).collect()
}
