//! Opening a sandbox, and what is known of it and of the engine.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::Limit;

/// Names with their values, in order.
type Pairs = Vec<(String, String)>;

words! {
    /// `ro` refuses writes, `rw` makes them on the host, and `overlay` keeps them in memory.
    pub enum MountMode {
        Ro,
        Rw,
        Overlay,
    }
}

incoming! {
    pub struct LocalParams {
        pub cwd: Option<String>,
        /// The number of the sandbox that this is a fork of.
        pub fork_of: Option<u32>,
        /// The request's bytes are a snapshot to restore.
        pub restores: bool,
        pub env: Pairs,
        pub mounts: Vec<MountParams>,
        /// The names that the topic `command` serves.
        pub commands: Vec<String>,
        /// Whether the topic `approve` is served.
        pub approves: bool,
        pub logs: bool,
        /// The folder of the WebAssembly guests.
        pub runtime: PathBuf,
        pub max_memory_bytes: Limit<u64>,
        pub max_file_system_bytes: Limit<u64>,
        pub max_processes: Limit<usize>,
        /// An engine is on if it has its options.
        pub network: Option<NetworkParams>,
        pub javascript: Option<JavaScriptParams>,
        pub python: Option<PythonParams>,
    }

    pub struct MountParams {
        pub target: String,
        /// Missing for a mount that JavaScript provides.
        pub source: Option<PathBuf>,
        pub mode: MountMode,
        /// Without it, the sandbox's limit holds.
        pub max_bytes: Option<u64>,
    }

    pub struct NetworkParams {
        pub allow: Option<Vec<String>>,
        pub methods: Option<Vec<String>>,
        /// For each URL prefix or host name, the headers to add.
        pub headers: Option<Vec<(String, Pairs)>>,
        pub proxy: Option<String>,
    }

    pub struct JavaScriptParams {
        pub bootstrap: Option<String>,
        pub registry: Option<String>,
        /// The names that the topic `function` serves.
        pub functions: Vec<String>,
    }

    pub struct PythonParams {
        pub runtime: PathBuf,
        /// The runtime of `sunaba-python-packages`.
        pub packages: Option<PathBuf>,
        pub index: Option<String>,
        /// The commands that the embedder's packages declare, each as `module:function`.
        pub scripts: Option<BTreeMap<String, String>>,
    }

    pub struct NativeParams {
        pub shell: Option<String>,
        pub cwd: Option<PathBuf>,
        pub env: Pairs,
        pub inherit_env: Inherited,
        pub logs: bool,
    }

    /// The host's variables that scripts get, beside those that programs need to start.
    pub enum Inherited {
        All,
        Also(Vec<String>),
    }

    /// One that is missing stays as it is.
    pub struct NewLimits {
        pub max_threads: Option<Limit<usize>>,
        pub max_running_calls: Option<Limit<usize>>,
        pub max_memory_bytes: Option<Limit<u64>>,
    }
}

outgoing! {
    /// What a backend can do. A call that needs something that is `false` here rejects as `unsupported`.
    #[derive(Copy, Default, PartialEq, Eq)]
    pub struct Capabilities {
        /// Scripts cannot reach the computer that runs sunaba, except as configured.
        pub isolated: bool,
        /// Scripts run on another machine.
        pub remote: bool,
        /// The machine is rented: it has a lifetime and must be released.
        pub leased: bool,
        /// Jobs outlive this process, and another one can find them by label.
        pub durable_jobs: bool,
        /// The lifetime can be lengthened.
        pub extend: bool,
        /// The machine can be paused and resumed.
        pub pause: bool,
        /// A port can be given an address.
        pub expose: bool,
        /// An interactive terminal can be opened.
        pub terminal: bool,
    }

    pub struct NativeFacts {
        pub cwd: String,
        pub shell: NativeShell,
    }

    pub struct NativeShell {
        pub path: String,
        /// `posix`, `powershell` or `cmd`.
        pub kind: &'static str,
    }

    /// A command of the registry. One of the embedder's has only its name.
    #[derive(Default)]
    pub struct CommandInfo {
        pub name: String,
        pub hosted: bool,
        pub summary: &'static str,
        pub help: String,
        pub differences: Vec<&'static str>,
    }

    pub struct LimitsInForce {
        pub max_threads: Limit<usize>,
        pub max_running_calls: Limit<usize>,
        pub max_memory_bytes: Limit<u64>,
    }

    pub struct ProcessUsage {
        /// What counts against the `maxMemoryBytes` of `setProcessLimits` now.
        pub memory_bytes: u64,
    }
}
