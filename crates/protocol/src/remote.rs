//! Machines elsewhere, the services that rent them, and the ledger of leases.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;

opaque! {
    /// A caller's options. Each service has its own, and refuses those that it does not know.
    Unchecked = "Record<string, unknown>";
    /// A service's own answer, passed on as it came.
    Details = "Record<string, unknown>";
    TemplateDetails = "Details & { templateID: string }";
    ProjectDetails = "Details & { id: string; name: string }";
    ExecutionDetails = "Details & { execution_id: string }";
    ExecutionList = "Details[]";
    RunList = "{ runs: Details[] }";
    /// An answer whose layout the service does not document.
    Undocumented = "unknown";
}

/// What a time becomes for users. On the way it is milliseconds since 1970.
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "Date"))]
pub struct JsDate;

words! {
    pub enum RemoteBackend {
        Ssh,
        #[serde(rename = "e2b")]
        E2b,
        Bailian,
        Delta,
        Merv,
    }

    /// `cleanup_pending` means that its deletion is not confirmed, and it may still be billed.
    #[derive(Default)]
    pub enum MachineState {
        Starting,
        Running,
        Paused,
        CleanupPending,
        Ended,
        #[default]
        Unknown,
    }

    #[derive(Default)]
    pub enum LeaseState {
        Creating,
        Live,
        Detached,
        Releasing,
        #[default]
        Unreadable,
    }

    /// `gone`: there was no machine any more. After `pending` and `failed` the lease stays, for the next reaping.
    #[derive(Default)]
    pub enum ReapOutcome {
        Released,
        Gone,
        Pending,
        #[default]
        Failed,
    }
}

incoming! {
    pub struct RemoteParams {
        pub options: Unchecked,
        pub logs: bool,
    }

    /// A call about the template, file or execution that has this id.
    pub struct Identified {
        pub id: String,
        pub options: Unchecked,
    }

    pub struct BuildParams {
        pub template_id: String,
        pub build_id: String,
        pub options: Unchecked,
    }

    pub struct UploadParams {
        pub path: PathBuf,
        pub options: Unchecked,
    }

    pub struct BackgroundParams {
        pub command: String,
        pub options: Unchecked,
    }

    pub struct FinishParams {
        pub results: Option<Details>,
    }

    /// In characters.
    #[derive(Copy, Debug)]
    pub struct TerminalSize {
        pub columns: u16,
        pub rows: u16,
    }

    pub struct ResizeParams {
        pub terminal: u32,
        pub size: TerminalSize,
    }

    /// The operator's limits. A breach is a `permission` error, and so is a figure that the service does not state.
    #[derive(Debug, Default)]
    pub struct Caps {
        /// Counted over the whole ledger, and so across processes and services.
        pub max_machines: Option<u32>,
        /// The running time of one machine, extensions included.
        pub max_lifetime_seconds: Option<u64>,
        /// A machine with no call, terminal or running job for this long has its `keep` pulled and is released.
        pub idle_seconds: Option<f64>,
        pub max_cpu: Option<f64>,
        pub max_memory_mb: Option<f64>,
        pub max_gpus: Option<f64>,
        /// In US dollars. Only Merv states prices.
        pub max_price_per_hour: Option<f64>,
    }
}

outgoing! {
    /// Each is missing until the machine has been reached.
    pub struct RemoteFacts {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub id: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub cwd: Option<String>,
    }

    /// A machine as every service describes it.
    #[derive(Default)]
    pub struct MachineInfo<Time = JsDate> {
        pub id: String,
        pub state: MachineState,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub started_at: Option<Time>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub expires_at: Option<Time>,
        /// Its template, image or instance type.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub template: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub cpu: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub memory_mb: Option<f64>,
        /// With tokens and the values of variables hidden.
        #[cfg_attr(test, ts(as = "Details"))]
        pub details: Value,
    }

    pub struct Extended {
        pub info: WireInfo,
        pub extended_seconds: u64,
    }

    pub struct Detached {
        /// Why the machine may end before its expiry. Merv ends one that has been idle for an hour.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub warning: Option<&'static str>,
    }

    pub struct ExposedPort {
        pub url: String,
        /// Whether anyone who knows the address can use it.
        pub public: bool,
        /// To send with each request. They may hold a token.
        pub headers: Headers,
    }

    pub struct EnvdConnection {
        pub envd_url: String,
        pub headers: Headers,
        /// On Bailian; only its browser images listen there.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub browser: Option<BrowserAddresses>,
    }

    pub struct BrowserAddresses {
        pub health_url: String,
        pub cdp_url: String,
        pub vnc_url: String,
    }

    #[derive(Default)]
    pub struct ReleaseResult {
        pub released: bool,
        pub state: MachineState,
        /// Without `confirm`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub would_lose: Option<Losses>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub hint: Option<&'static str>,
    }

    /// A list is `null` if the machine could not be asked.
    pub struct Losses {
        #[cfg_attr(test, ts(optional = false))]
        pub files: Option<Vec<String>>,
        #[cfg_attr(test, ts(optional = false))]
        pub running_jobs: Option<Vec<String>>,
        pub keep: Vec<String>,
    }

    pub struct Listing<T> {
        pub items: Vec<T>,
        /// `false` if the service may have more than it showed.
        pub complete: bool,
    }

    #[derive(Default)]
    pub struct MachineImage {
        pub id: String,
        pub name: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub description: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub image: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub details: Option<Details>,
    }

    #[derive(Default)]
    pub struct HardwareOffer {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub instance_type: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub cloud: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub regions: Option<Vec<String>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub gpu: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub gpus: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub cpu: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub memory_mb: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub price_per_hour: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub available: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub details: Option<Details>,
    }

    pub struct TemplateBuild {
        pub template_id: String,
        pub build_id: String,
        /// `waiting`, `building`, `ready` or `error`.
        pub status: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub reason: Option<String>,
        pub details: Details,
    }

    pub struct StoredFile {
        pub id: String,
        /// Only an `available` file can be mounted.
        pub status: String,
        pub details: Details,
    }

    #[derive(Default)]
    pub struct Lease<Time = JsDate> {
        pub lease: String,
        pub state: LeaseState,
        /// Whether a living process holds it.
        pub in_use: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(as = "Option<RemoteBackend>"))]
        pub backend: Option<String>,
        /// Missing until the service has answered.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub id: Option<String>,
        /// The process that rented it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub pid: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub created_at: Option<Time>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub expires_at: Option<Time>,
        pub keep: BTreeMap<String, PathBuf>,
        /// Why it is unreadable.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub reason: Option<String>,
    }

    #[derive(Default)]
    pub struct ReapReport {
        pub lease: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(as = "Option<RemoteBackend>"))]
        pub backend: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub id: Option<String>,
        pub outcome: ReapOutcome,
        /// The paths of `keep` that were pulled.
        pub kept: Vec<String>,
        /// Those that were not there.
        pub missing: Vec<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub reason: Option<String>,
    }
}

pub type Headers = BTreeMap<&'static str, String>;
pub type WireInfo = MachineInfo<i64>;
pub type WireLease = Lease<i64>;

impl WireInfo {
    pub fn new(id: &str, state: MachineState) -> Self {
        Self { id: id.to_owned(), state, details: Value::Object(serde_json::Map::new()), ..Self::default() }
    }
}
