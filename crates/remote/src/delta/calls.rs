//! The calls that only Delta has: its catalogue, its own background commands and its tunnels.

use serde_json::Value;
use sunaba_backend::{Result, jobs};
use sunaba_protocol::{
    BackgroundParams, Details, ExecutionDetails, ExecutionList, HardwareOffer, Identified, MachineCall, MachineImage,
    ProviderCall, Undocumented,
};

use super::cli::NAME;
use super::{Delta, describe, plan};
use crate::http::unreadable;
use crate::options::Options;
use crate::service::{lacks, listing, text_of};

impl Delta {
    pub(super) fn about_account(&self, call: ProviderCall) -> Result<Value> {
        let ask =
            |verb: &str, flags: &[String]| self.cli.ask(&[&["sandbox".to_owned(), verb.to_owned()], flags].concat());
        match call {
            ProviderCall::List(call) => call.answer_value(|filter| {
                let (state, days) = Options::read(filter, |all| Ok((all.text("state")?, all.take::<u32>("days")?)))?;
                let flags = [state.map(|state| format!("--status={state}")), days.map(|days| format!("--days={days}"))];
                let machines = items(ask("list", &flags.into_iter().flatten().collect::<Vec<_>>())?)?;
                // It reaches back only some days, and says nothing of paging.
                Ok(listing(machines.into_iter().map(describe), false))
            }),
            ProviderCall::Images(call) => {
                call.answer_value(|_| Ok(listing(items(ask("images", &[])?)?.into_iter().map(image), true)))
            }
            ProviderCall::Hardware(call) => call.answer_value(|filter| {
                Options::new(filter.0)?.finish()?;
                Ok(listing(gpu_types(&ask("resources", &[])?), true))
            }),
            ProviderCall::Recommend(call) => {
                call.answer_value(|needs| ask("recommend", &Options::read(needs, plan::hardware)?.0).map(Details))
            }
            ProviderCall::Usage(call) => call.answer_value(|_| self.cli.ask(&["usage"]).map(Details)),
            call => Err(lacks(call.name())),
        }
    }

    pub(super) fn about_machine(&self, id: &str, call: MachineCall) -> Result<Value> {
        let run = |verb: &str, flags: &[String]| self.cli.call(&Self::args(verb, id, flags)?);
        match call {
            MachineCall::Execution(call) => call.answer_value(|execution| self.execution(id, execution)),
            MachineCall::Executions(call) => call.answer_value(|_| run("logs", &[]).map(ExecutionList)),
            MachineCall::RunBackground(call) => call.answer_value(|BackgroundParams { command, options }| {
                let timeout = Options::read(options, |all| all.take::<u64>("timeoutSeconds"))?;
                let mut flags = Vec::from_iter(timeout.map(|seconds| format!("--timeout={seconds}")));
                flags.push(format!("--command={command}"));
                run("run-bg", &flags).map(ExecutionDetails)
            }),
            MachineCall::CancelExecution(call) => {
                call.answer_value(|execution| run("cancel", &[format!("--execution-id={execution}")]).map(drop))
            }
            MachineCall::Tunnels(call) => call.answer_value(|_| run("exposes", &[]).map(Undocumented)),
            MachineCall::Unexpose(call) => {
                call.answer_value(|port| run("dispose", &[format!("--port={port}")]).map(drop))
            }
            call => Err(lacks(call.name())),
        }
    }

    fn execution(&self, id: &str, execution: Identified) -> Result<Details> {
        let mut flags = vec![format!("--execution-id={}", execution.id)];
        let mut args = Options::new(execution.options.0)?;
        for (name, flag) in [("tail", "--tail"), ("context", "--context"), ("maxBytes", "--max-bytes")] {
            flags.extend(args.take::<u64>(name)?.map(|number| format!("{flag}={number}")));
        }
        flags.extend(args.take::<String>("grep")?.map(|pattern| format!("--grep={pattern}")));
        args.finish()?;
        let mut snapshot = self.cli.ask(&Self::args("logs", id, &flags)?)?;
        if let Some(path) = snapshot["log_file"].as_str().filter(|_| snapshot["result_summary"].is_null()) {
            let log = self.through(id, "").read_log(path)?;
            let summary = jobs::summary(log["stdout"].as_str().unwrap_or_default().as_bytes());
            snapshot["result_summary"] = summary.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        }
        Ok(Details(snapshot))
    }
}

/// The list in an answer whose layout is not documented: the answer itself, or its one array.
fn items(data: Value) -> Result<Vec<Value>> {
    let mut arrays =
        data.as_object().into_iter().flat_map(|fields| fields.values()).chain([&data]).filter_map(Value::as_array);
    match (arrays.next(), arrays.next()) {
        (Some(items), None) => Ok(items.clone()),
        _ if data.is_null() => Ok(Vec::new()),
        _ => Err(unreadable(NAME, &format!("a list in a layout that sunaba does not know: {data}"))),
    }
}

fn image(listed: Value) -> MachineImage {
    let (name, description) = (text_of(&listed["image_name"]).unwrap_or_default(), text_of(&listed["description"]));
    MachineImage { id: name.clone(), name, description, image: None, details: Some(Details(listed)) }
}

fn gpu_types(resources: &Value) -> Vec<HardwareOffer> {
    let mut offers = Vec::new();
    for source in resources["compute_sources"].as_array().into_iter().flatten() {
        let types: Vec<(Option<String>, &Value)> = match &source["gpu_types"] {
            Value::Object(named) => named.iter().map(|(name, entry)| (Some(name.clone()), entry)).collect(),
            listed => {
                listed.as_array().into_iter().flatten().map(|entry| (text_of(&entry["gpu_name"]), entry)).collect()
            }
        };
        offers.extend(types.into_iter().map(|(gpu, entry)| HardwareOffer {
            gpu,
            cloud: text_of(&source["source"]),
            available: entry["idle_gpu_num"].as_f64().or(entry["vgpu"]["available"].as_f64()).map(|idle| idle > 0.0),
            details: Some(Details(entry.clone())),
            ..HardwareOffer::default()
        }));
    }
    offers
}
