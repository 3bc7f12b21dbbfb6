//! Requests that belong to no sandbox.

use serde::Deserialize;
use serde_json::json;
use sunaba_backend::Result;
use sunaba_process::pool;

use crate::host::Message;
use crate::request::Request;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ProcessLimits {
    max_threads: Option<usize>,
    max_memory_bytes: Option<u64>,
}

pub fn serve(request: &Request) -> Result<Message> {
    match request.method.as_str() {
        "engine.setLimits" => {
            let ProcessLimits { max_threads, max_memory_bytes } = request.params()?;
            max_threads.into_iter().for_each(pool::set_thread_limit);
            max_memory_bytes.into_iter().for_each(sunaba_meter::set_total_limit);
            Ok(Message::default())
        }
        "engine.builtins" => Ok(json!(sunaba_shell::builtin_names().collect::<Vec<_>>()).into()),
        "engine.isIncomplete" => Ok(json!(sunaba_shell::is_incomplete(request.params::<String>()?.as_bytes())).into()),
        _ => Err(request.unknown_method()),
    }
}
