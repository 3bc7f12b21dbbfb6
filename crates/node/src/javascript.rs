//! The `javascript` option.

use std::sync::Arc;

use sunaba_js::{HostCall, HostFunctions, Options};
use sunaba_protocol::{CallFunction, FunctionCall, JavaScriptParams};

use crate::callbacks::Callbacks;

pub fn options(
    JavaScriptParams { bootstrap, registry, functions }: JavaScriptParams,
    callbacks: &Callbacks,
) -> Options {
    let functions = Functions { names: functions, callbacks: callbacks.clone() };
    Options { bootstrap, registry, functions: Some(Arc::new(functions)) }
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
        let question =
            self.callbacks.ask::<CallFunction>(FunctionCall { name: name.to_owned(), json: arguments }, None);
        Box::pin(async { question.await.map(|answer| answer.value).map_err(|thrown| thrown.message) })
    }
}
