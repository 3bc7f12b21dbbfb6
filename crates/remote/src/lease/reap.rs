//! Finishing the work of owners that died.

use serde_json::{Value, json};
use sunaba_backend::{Error, ErrorKind, Result};
use sunaba_protocol::{LeaseState, ReapOutcome, ReapReport, WireLease};

use super::{Lease, Ledger, Record, Stage};
use crate::options::Options;
use crate::runtime::now_ms;
use crate::service::{Found, Status};
use crate::{Provider, Sandbox};

/// How long a service may still act on a create request that it does not show yet.
const REQUEST_GRACE_MS: i64 = 10 * 60 * 1000;

/// The leases in the ledger, as JavaScript's `listLeases()` gives them. It asks no service.
pub fn list_leases(options: Value) -> Result<Vec<WireLease>> {
    let mut options = Options::new(options)?;
    let ledger = Ledger::take(&mut options)?;
    options.finish()?;
    let describe = |(name, record): (String, Result<Record>)| {
        Ok(match record {
            Err(error) => WireLease {
                lease: name,
                state: LeaseState::Unreadable,
                reason: Some(error.message),
                ..WireLease::default()
            },
            Ok(record) => WireLease {
                in_use: ledger.is_held(&name)?,
                lease: name,
                state: match record.stage {
                    Stage::Creating => LeaseState::Creating,
                    Stage::Live => LeaseState::Live,
                    Stage::Detached => LeaseState::Detached,
                    Stage::Releasing => LeaseState::Releasing,
                },
                backend: Some(record.backend),
                id: record.id,
                pid: Some(record.pid),
                created_at: Some(record.created_at),
                expires_at: record.expires_at,
                keep: record.keep,
                reason: None,
            },
        })
    };
    ledger.records()?.into_iter().map(describe).collect()
}

/// Does what `close()` would have done for each lease that no process holds, and reports on each.
pub fn reap_leases(options: Value) -> Result<Vec<ReapReport>> {
    let mut options = Options::new(options)?;
    let ledger = Ledger::take(&mut options)?;
    let providers: Vec<Value> = options.take("providers")?.unwrap_or_default();
    options.finish()?;
    providers.iter().try_for_each(|options| Provider::new(options.clone()).map(drop))?;

    let mut reports = Vec::new();
    for (name, listed) in ledger.records()? {
        let mut report = ReapReport { lease: name.clone(), ..ReapReport::default() };
        let outcome = listed.and_then(|_| {
            let Some(lease) = ledger.seize(&name)? else { return Ok(None) };
            let Some(record) = lease.record()? else { return Ok(None) };
            (report.backend, report.id) = (Some(record.backend.clone()), record.id.clone());
            let (provider, same_account) = provider_for(&record, &providers)?;
            let secrets = provider.secrets.clone();
            reap(provider, same_account, lease, record, &mut report).map_err(|error| secrets.redact_error(error))
        });
        match outcome {
            Ok(None) => continue,
            Ok(Some(outcome)) => report.outcome = outcome,
            Err(error) => (report.outcome, report.reason) = (ReapOutcome::Failed, Some(error.message)),
        }
        reports.push(report);
    }
    Ok(reports)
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
    report: &mut ReapReport,
) -> Result<Option<ReapOutcome>> {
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
            report.reason = Some(reason);
            return Ok(Some(ReapOutcome::Pending));
        }
        return lease.settle().map(|()| Some(ReapOutcome::Gone));
    };
    report.id = Some(id.clone());
    // Version 0.1.0 could take a machine that was there before the request for its own.
    if record.notes.get("before").and_then(Value::as_array).is_some_and(|before| before.contains(&json!(id))) {
        report.reason = Some("this lease did not create the machine, which was left alone".to_owned());
        return lease.settle().map(|()| Some(ReapOutcome::Gone));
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
            report.missing = record.keep.keys().cloned().collect();
        }
        return lease.settle().map(|()| Some(ReapOutcome::Gone));
    }
    if record.stage == Stage::Detached {
        return Ok(None);
    }
    let ending = Sandbox::adopt(provider, lease, &record, id).end_for_reaper()?;
    (report.kept, report.missing) = (ending.kept, ending.missing);
    if !ending.released {
        report.reason = Some("the service has not confirmed the release".to_owned());
    }
    Ok(Some(if ending.released { ReapOutcome::Released } else { ReapOutcome::Pending }))
}
