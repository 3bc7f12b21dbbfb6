//! Making, describing and closing a sandbox.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use sunaba_backend::jobs::Jobs;
use sunaba_backend::{Backend, Error, ErrorKind, Result};
use sunaba_local::inprocess::{self, InProcess, LastingShell, Mount, Source, Switches};
use sunaba_local::native::{InheritEnv, Native, NativeOptions};
use sunaba_process::{Extension, HostProgram};
use sunaba_protocol::{
    CommandInfo, Inherited, LocalParams, MountMode, MountParams, NativeFacts, NativeParams, NativeShell, PythonParams,
};
use sunaba_text::utf8::into_text;
use sunaba_vfs::{Image, MountKind};

use crate::callbacks::Callbacks;
use crate::logging::Logger;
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

pub fn callbacks(request: &Request) -> Callbacks {
    Callbacks { host: request.host.clone(), sandbox: request.sandbox_id }
}

pub fn close(request: &Request) -> Result<()> {
    let sandbox = request.sandbox()?;
    sandbox.jobs.close();
    sandbox.backend.close()?;
    request.host.sandboxes.lock().remove(&request.sandbox_id);
    Ok(())
}

pub fn mount(request: &Request, params: MountParams) -> Result<()> {
    request.sandbox()?.backend_as::<InProcess>("mounts")?.mount(mount_of(params, &callbacks(request)))
}

fn mount_of(MountParams { target, source, mode, max_bytes }: MountParams, callbacks: &Callbacks) -> Mount {
    let kind = match mode {
        MountMode::Rw => MountKind::ReadWrite,
        MountMode::Overlay => MountKind::Overlay,
        MountMode::Ro => MountKind::ReadOnly,
    };
    let source = match source {
        Some(folder) => Source::Host { folder, kind, max_bytes },
        None => Source::Provided(callbacks.provided(&target)),
    };
    Mount { target, source }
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
pub fn local(request: &Request, params: LocalParams) -> Result<String> {
    let (callbacks, logger) = (callbacks(request), logger(request, params.logs));
    let mut extensions = engine_settings(&params, &callbacks)?;
    extensions.extend(logger.clone().map(|logger| logger as Extension));
    let image = image(request, &params)?;
    let python_packages = params.python.as_ref().is_some_and(|options| options.packages.is_some());
    let saved_cwd = image.as_ref().map(|image| into_text(image.cwd.clone()));
    let cwd = params.cwd.or(saved_cwd).unwrap_or_else(|| "/home/workspace".to_owned());
    let commands = params.commands.into_iter().map(|name| (name.clone().into(), callbacks.program(name)));
    // The embedder's own come last, and so win.
    let programs = console_scripts(params.python.as_ref()).into_iter().chain(commands).collect();
    let backend = InProcess::new(inprocess::Options {
        cwd: cwd.clone(),
        image,
        env: params.env,
        mounts: params.mounts.into_iter().map(|mount| mount_of(mount, &callbacks)).collect(),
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
    Ok(cwd)
}

/// What each engine that is on finds with `Process::extension`.
fn engine_settings(params: &LocalParams, _callbacks: &Callbacks) -> Result<Vec<Extension>> {
    let mut extensions: Vec<Extension> = vec![Arc::new(sunaba_wasm::RuntimeFolder(params.runtime.clone()))];
    #[cfg(feature = "js")]
    if let Some(options) = params.javascript.clone() {
        extensions.push(Arc::new(crate::javascript::options(options, _callbacks)));
    }
    #[cfg(feature = "net")]
    if let Some(sunaba_protocol::NetworkParams { allow, methods, headers, proxy }) = params.network.clone() {
        let options = sunaba_net::Options { allow, methods, headers: headers.unwrap_or_default(), proxy };
        let network = sunaba_net::Network::new(&options);
        extensions.push(Arc::new(network.map_err(|why| Error::validation(format!("options.network.{why}")))?));
    }
    #[cfg(feature = "python")]
    if let Some(PythonParams { runtime, packages, index, scripts: _ }) = params.python.clone() {
        extensions.push(Arc::new(sunaba_python::Settings { runtime, packages, index }));
    }
    Ok(extensions)
}

/// The commands of the packages in `python.packages`.
fn console_scripts(_python: Option<&PythonParams>) -> Vec<(Vec<u8>, HostProgram)> {
    #[cfg(feature = "python")]
    if let Some(scripts) = _python.and_then(|options| options.scripts.as_ref()) {
        return scripts
            .iter()
            .map(|(name, entry)| (name.clone().into(), sunaba_python::console_script(entry)))
            .collect();
    }
    Vec::new()
}

pub fn native(
    request: &Request,
    NativeParams { shell, cwd, env, inherit_env, logs }: NativeParams,
) -> Result<NativeFacts> {
    let inherit_env = match inherit_env {
        Inherited::All => InheritEnv::All,
        Inherited::Also(names) => InheritEnv::Also(names),
    };
    let backend = Native::new(NativeOptions { shell, cwd, env, inherit_env })?;
    let shell =
        NativeShell { path: backend.shell_path().to_string_lossy().into(), kind: backend.shell_kind().as_str() };
    let facts = NativeFacts { cwd: backend.cwd().to_string_lossy().into(), shell };
    Sandbox::register(request, Arc::new(backend), logger(request, logs));
    Ok(facts)
}

pub fn commands(request: &Request) -> Result<Vec<CommandInfo>> {
    let registry = &request.sandbox()?.backend_as::<InProcess>("list of commands")?.system().registry;
    let built_in = registry.commands().map(|command| CommandInfo {
        name: command.name.to_owned(),
        hosted: false,
        summary: command.summary,
        help: command.help(),
        differences: command.differences.to_vec(),
    });
    let hosted =
        registry.hosted().map(|name| CommandInfo { name: into_text(name), hosted: true, ..CommandInfo::default() });
    Ok(built_in.chain(hosted).collect())
}
