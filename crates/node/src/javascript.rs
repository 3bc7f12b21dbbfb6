//! The `javascript` option.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;
use sunaba_js::{HostCall, HostFunctions, Options};

use crate::callbacks::Callbacks;

#[derive(Deserialize)]
pub struct Params {
    bootstrap: Option<String>,
    registry: Option<String>,
    functions: Vec<String>,
}

impl Params {
    pub fn into_options(self, callbacks: &Callbacks) -> Options {
        let functions = Functions { names: self.functions, callbacks: callbacks.clone() };
        Options { bootstrap: self.bootstrap, registry: self.registry, functions: Some(Arc::new(functions)) }
    }
}

struct Functions {
    names: Vec<String>,
    callbacks: Callbacks,
}

impl HostFunctions for Functions {
    fn names(&self) -> Vec<String> {
        self.names.clone()
    }

    fn call(&self, name: &str, arguments: String) -> HostCall {
        let question = self.callbacks.ask("function", json!({ "name": name, "json": arguments }), None);
        Box::pin(async {
            let answer = question.await.map_err(|thrown| thrown.message)?;
            Ok(answer.value.as_str().unwrap_or_default().to_owned())
        })
    }
}
