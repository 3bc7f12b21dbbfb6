//! Requests that belong to no sandbox.

use serde::{Deserialize, Serialize};
use serde_json::json;
use sunaba_backend::Result;
use sunaba_process::admission::{self, Caps};

use crate::limit::Limit;
use crate::message::Message;
use crate::request::Request;

/// One that is missing stays as it is.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ProcessLimits {
    max_threads: Option<Limit<usize>>,
    max_running_calls: Option<Limit<usize>>,
    max_memory_bytes: Option<Limit<u64>>,
}

/// Returns those that were in force.
fn set_limits(limits: ProcessLimits) -> ProcessLimits {
    let (Caps { threads, calls }, memory) = (admission::caps(), sunaba_meter::total_limit());
    let chosen = |limit: Option<Limit<usize>>, old| limit.map_or(old, |limit| limit.or(usize::MAX));
    admission::set_caps(Caps {
        threads: chosen(limits.max_threads, threads),
        calls: chosen(limits.max_running_calls, calls),
    });
    if let Some(limit) = limits.max_memory_bytes {
        sunaba_meter::set_total_limit(limit.or(u64::MAX));
    }
    let shown = |count| Some(if count == usize::MAX { Limit::None } else { Limit::At(count) });
    ProcessLimits {
        max_threads: shown(threads),
        max_running_calls: shown(calls),
        max_memory_bytes: Some(memory.map_or(Limit::None, Limit::At)),
    }
}

pub fn serve(request: &Request) -> Result<Message> {
    match request.method.as_str() {
        "engine.setLimits" => Ok(json!(set_limits(request.params()?)).into()),
        "engine.usage" => Ok(json!({ "memoryBytes": sunaba_meter::total_used() }).into()),
        "engine.builtins" => Ok(json!(sunaba_shell::builtin_names().collect::<Vec<_>>()).into()),
        "engine.isIncomplete" => Ok(json!(sunaba_shell::is_incomplete(request.params::<String>()?.as_bytes())).into()),
        _ => Err(request.unknown_method()),
    }
}
