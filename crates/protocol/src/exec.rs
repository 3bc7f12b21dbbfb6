//! Running a script.

use crate::{Attached, Bytes, Limit, Part};

incoming! {
    /// The request's bytes are the script's input.
    pub struct ExecParams {
        pub script: String,
        pub args: Option<Vec<String>>,
        pub cwd: Option<String>,
        pub env: Option<Vec<(String, String)>>,
        pub timeout_ms: Limit<f64>,
        /// How much of that time has gone in JavaScript's own queue.
        pub waited_ms: Option<f64>,
        /// Its wait in that queue was given up, so it is only to be reported.
        pub given_up: Option<bool>,
        /// With none, output is only streamed.
        pub max_output_bytes: Limit<usize>,
        pub streamed: Option<bool>,
        pub binary: Option<bool>,
        /// The number of the lasting shell to run in.
        pub shell: Option<u32>,
        /// Input comes from the topic `stdin`.
        pub stdin_on_demand: Option<bool>,
        /// If given, what the script leaves running becomes a job with this time limit.
        pub job_timeout_ms: Option<Limit<f64>>,
    }
}

words! {
    /// Why a script was ended from outside. `aborted` is by the caller, or by closing the sandbox.
    pub enum Stopped {
        Timeout,
        Aborted,
        Output,
        Memory,
    }

    pub enum Stream {
        Stdout,
        Stderr,
    }
}

impl Stopped {
    /// Its name in a log line.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Timeout => "timeout",
            Self::Aborted => "aborted",
            Self::Output => "output",
            Self::Memory => "memory",
        }
    }

    /// The exit code of a script that was stopped so.
    pub fn exit_code(self) -> i32 {
        match self {
            Self::Timeout => 124,
            Self::Aborted => 130,
            Self::Output | Self::Memory => 137,
        }
    }
}

outgoing! {
    pub struct FullEnding {
        pub exit_code: i32,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub stopped: Option<Stopped>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub shell: Option<ShellFacts>,
        /// The label of the job that it left running.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub job: Option<String>,
    }

    /// A lasting shell after a call.
    pub struct ShellFacts {
        /// Unknown before the first call, and after one that ran out of memory.
        #[cfg_attr(test, ts(optional = false))]
        pub cwd: Option<String>,
        pub exited: bool,
    }
}

/// Most calls have only an exit code to tell, and that spares JavaScript an object.
#[derive(serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum Ending {
    Code(i32),
    Full(FullEnding),
}

/// With stdout and stderr.
pub type ExecReply = Attached<Ending, [Part; 2]>;

/// Chunks of output, and the stream of each.
pub type OutputEvent = Attached<Vec<Stream>, Vec<Bytes>>;
