//! Finishing the work of owners that died.

use serde_json::{Value, json};
use sunaba_backend::{Error, ErrorKind, Result};

use super::{Lease, Ledger, Record, Stage};
use crate::options::Options;
use crate::runtime::now_ms;
use crate::service::{Found, Status};
use crate::{Provider, Sandbox};

/// How long a service may still act on a create request that it does not show yet.
const REQUEST_GRACE_MS: i64 = 10 * 60 * 1000;

/// The leases in the ledger, as JavaScript's `listLeases()` gives them. It asks no service.
pub fn list_leases(options: Value) -> Result<Value> {
    let mut options = Options::new(options)?;
    let ledger = Ledger::take(&mut options)?;
    options.finish()?;
    let mut leases = Vec::new();
    for (name, record) in ledger.records()? {
        leases.push(match record {
            Err(error) => {
                json!({ "lease": name, "state": "unreadable", "inUse": false, "keep": {}, "reason": error.message })
            }
            Ok(record) => json!({
                "lease": name, "state": record.stage, "inUse": ledger.is_held(&name)?, "backend": record.backend,
                "id": record.id, "pid": record.pid, "createdAt": record.created_at, "expiresAt": record.expires_at,
                "keep": record.keep,
            }),
        });
    }
    Ok(leases.into())
}

/// Does what `close()` would have done for each lease that no process holds, and reports on each.
pub fn reap_leases(options: Value) -> Result<Value> {
    let mut options = Options::new(options)?;
    let ledger = Ledger::take(&mut options)?;
    let providers: Vec<Value> = options.take("providers")?.unwrap_or_default();
    options.finish()?;
    providers.iter().try_for_each(|options| Provider::new(options.clone()).map(drop))?;

    let mut reports = Vec::new();
    for (name, listed) in ledger.records()? {
        let mut report = json!({ "lease": name });
        let outcome = listed.and_then(|_| {
            let Some(lease) = ledger.seize(&name)? else { return Ok(None) };
            let Some(record) = lease.record()? else { return Ok(None) };
            (report["backend"], report["id"]) = (json!(record.backend), json!(record.id));
            let (provider, same_account) = provider_for(&record, &providers)?;
            let secrets = provider.secrets.clone();
            reap(provider, same_account, lease, record, &mut report).map_err(|error| secrets.redact_error(error))
        });
        match outcome {
            Ok(None) => continue,
            Ok(Some(outcome)) => report["outcome"] = outcome.into(),
            Err(error) => (report["outcome"], report["reason"]) = ("failed".into(), error.message.into()),
        }
        reports.push(report);
    }
    Ok(reports.into())
}

/// The provider at the lease's address, and whether it has the key that made the lease. A key from the environment
/// goes to that address only if it is that key, or if the environment names the address too.
fn provider_for(record: &Record, given: &[Value]) -> Result<(Provider, bool)> {
    let usual = json!({ "backend": record.backend });
    let mut recorded = usual.clone();
    for (name, value) in record.address.as_object().into_iter().flatten() {
        recorded[name] = value.clone();
    }
    let at_address = |options: &Value| {
        Provider::new(options.clone())
            .ok()
            .filter(|found| found.backend == record.backend && found.service.address() == record.address)
    };
    let configured = || given.iter().chain([&usual]);
    let same_account = |provider: &Provider| provider.account().is_ok_and(|account| account == record.account);
    let found =
        configured().chain([&recorded]).filter_map(at_address).find(same_account).map(|provider| (provider, true));
    found.or_else(|| Some((configured().find_map(at_address)?, false))).ok_or_else(|| {
        Error::new(
            ErrorKind::Auth,
            format!("no credentials for {} at {}: pass them in `providers`", record.backend, record.address),
        )
    })
}

fn reap(
    provider: Provider,
    same_account: bool,
    lease: Lease,
    record: Record,
    report: &mut Value,
) -> Result<Option<&'static str>> {
    let (id, nothing_found) =
        match record.id.clone().map_or_else(|| provider.service.find(&lease), |id| Ok(Found::Machine(id)))? {
            Found::Machine(id) => (Some(id), None),
            Found::Nothing if same_account && now_ms() - record.created_at > REQUEST_GRACE_MS => (None, None),
            Found::Nothing => (None, Some("the service shows no machine for this request yet".to_owned())),
            Found::Unsure(reason) => (None, Some(reason)),
        };
    let Some(id) = id else {
        // Whatever was created has expired by now.
        let outlived = record.expires_at.is_some_and(|expiry| now_ms() - expiry > REQUEST_GRACE_MS);
        if let Some(reason) = nothing_found.filter(|_| !outlived) {
            report["reason"] = reason.into();
            return Ok(Some("pending"));
        }
        return lease.settle().map(|()| Some("gone"));
    };
    report["id"] = json!(id);
    // Version 0.1.0 could take a machine that was there before the request for its own.
    if record.notes.get("before").and_then(Value::as_array).is_some_and(|before| before.contains(&report["id"])) {
        report["reason"] = "this lease did not create the machine, which was left alone".into();
        return lease.settle().map(|()| Some("gone"));
    }
    if record.id.is_none() {
        // Its owner never had it, so it holds nothing.
        lease.update(|record| (record.id, record.stage) = (Some(id.clone()), Stage::Releasing))?;
    }
    if provider.service.info(&id)?.state == Status::Ended {
        if !same_account && !record.has_expired() {
            return Err(Error::new(
                ErrorKind::Auth,
                "the machine was rented with another key, and this one does not see it",
            ));
        }
        if record.stage != Stage::Releasing {
            report["missing"] = record.keep.keys().cloned().collect();
        }
        return lease.settle().map(|()| Some("gone"));
    }
    if record.stage == Stage::Detached {
        return Ok(None);
    }
    let ending = Sandbox::adopt(provider, lease, &record, id).end_for_reaper()?;
    (report["kept"], report["missing"]) = (json!(ending.kept), json!(ending.missing));
    if !ending.released {
        report["reason"] = "the service has not confirmed the release".into();
    }
    Ok(Some(if ending.released { "released" } else { "pending" }))
}
