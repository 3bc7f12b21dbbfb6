//! Work that outlives a call.

use crate::{Details, ExecParams, JsDate, Limit};

words! {
    /// `finished` has an exit code, 124 if it ran out of time. `lost`: its machine ended, with no exit code. `unknown`: it
    /// cannot be observed.
    pub enum JobState {
        Running,
        Finished,
        Cancelled,
        Lost,
        Unknown,
    }
}

incoming! {
    pub struct StartParams {
        pub label: Option<String>,
        pub exec: ExecParams,
    }

    pub struct Labelled {
        pub label: String,
    }

    pub struct WaitParams {
        pub label: String,
        pub timeout_ms: Limit<f64>,
    }

    pub struct LogsParams {
        pub label: String,
        pub since: Option<String>,
        pub tail: Option<usize>,
    }
}

outgoing! {
    /// Only `finished` with exit code 0 is success.
    pub struct JobReceipt<Time = JsDate, Summary = Details> {
        pub label: String,
        pub state: JobState,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub exit_code: Option<i32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub started_at: Option<Time>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub finished_at: Option<Time>,
        /// The last one-line JSON object in the final 50 lines of stdout.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub summary: Option<Summary>,
    }

    pub struct LogPosition {
        /// Pass it as `since` to get what follows.
        pub cursor: String,
        /// Some of the start is missing: it is no longer kept, or was too long.
        pub truncated: bool,
        /// More has been written after `cursor`.
        pub more: bool,
    }
}

/// With times in milliseconds since 1970, and the summary as the JSON text that the job printed.
pub type WireReceipt = JobReceipt<u64, String>;
