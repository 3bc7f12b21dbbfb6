//! What `util.inspect` and `util.types` need to see, and the language hides.

use rquickjs::promise::PromiseState;
use rquickjs::{Function, IntoJs, Object, Promise, Result, Value};

use super::raw;

pub(super) fn install(native: &Object<'_>) -> Result<()> {
    let ctx = native.ctx();
    native.set("classOf", Function::new(ctx.clone(), class_of)?)?;
    native.set("promiseState", Function::new(ctx.clone(), promise_state)?)?;
    native.set("proxyParts", Function::new(ctx.clone(), proxy_parts)?)
}

fn class_of(value: Value<'_>) -> Result<Option<Value<'_>>> {
    value.as_object().map(raw::class_name).transpose()
}

fn promise_state(promise: Promise<'_>) -> Result<Vec<Value<'_>>> {
    let state = match promise.state() {
        PromiseState::Pending => "pending",
        PromiseState::Resolved => "fulfilled",
        PromiseState::Rejected => "rejected",
    };
    Ok(vec![state.into_js(promise.ctx())?, raw::promise_result(&promise)?])
}

/// `[target, handler]`, which is empty for a revoked proxy.
fn proxy_parts(value: Value<'_>) -> Option<Vec<Object<'_>>> {
    let proxy = value.as_proxy()?;
    let parts = proxy.target().and_then(|target| Ok(vec![target, proxy.handler()?]));
    Some(parts.inspect_err(|_| drop(value.ctx().catch())).unwrap_or_default())
}
