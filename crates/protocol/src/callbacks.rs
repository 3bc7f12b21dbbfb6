//! The questions that the engine asks the embedder's JavaScript.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// One kind of question. Bytes may go with it, and come back with its answer.
pub trait Topic {
    const NAME: &'static str;
    type Input: Serialize;
    type Answer: DeserializeOwned;
}

topics! {
    /// Runs a command of the embedder. The bytes are its input, and then its stdout followed by its stderr.
    "command" => RunCommand(CommandCall) -> CommandEnding;
    /// Gives the reason to refuse a command, or none.
    "approve" => Approve(ApprovalCall) -> Option<String>;
    /// Calls a function for a script in JavaScript. Gives its result as JSON, or an empty text for `undefined`.
    "function" => CallFunction(FunctionCall) -> String;
    /// Gives the next bytes of input, and none at the end.
    "stdin" => ReadStdin(()) -> ();
    "provider.stat" => StatProvided(ProvidedPath) -> ProvidedStats;
    "provider.readdir" => ListProvided(ProvidedPath) -> Vec<ProvidedEntry>;
    /// Gives the bytes of a file.
    "provider.readFile" => ReadProvided(ProvidedPath) -> ();
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Question<Input> {
    pub sandbox: u32,
    #[cfg_attr(test, ts(type = "keyof Topics"))]
    pub topic: &'static str,
    pub input: Input,
}

outgoing! {
    pub struct CommandCall {
        pub name: String,
        pub args: Vec<String>,
        pub cwd: String,
        pub env: BTreeMap<String, String>,
    }

    pub struct ApprovalCall {
        /// The name, then the arguments.
        pub args: Vec<String>,
        pub cwd: String,
    }

    pub struct FunctionCall {
        pub name: String,
        /// The array of arguments.
        pub json: String,
    }

    pub struct ProvidedPath {
        /// Names the mount.
        pub target: String,
        /// It starts with `/` at the mount.
        pub path: String,
    }
}

incoming! {
    /// What a handler threw.
    pub struct Thrown {
        pub message: String,
        pub code: Option<String>,
    }

    pub struct CommandEnding {
        pub exit_code: u8,
        pub stdout_length: usize,
        /// Input that it did not look at is left for the next command.
        pub read_stdin: bool,
    }

    pub struct ProvidedStats {
        pub directory: bool,
        pub size: Option<u64>,
        pub mtime_ms: Option<f64>,
    }

    pub struct ProvidedEntry {
        pub name: String,
        pub directory: bool,
    }
}

#[derive(serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Answer<T> {
    Value(T),
    Error(Thrown),
}
