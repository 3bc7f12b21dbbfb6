//! What Merv offers to rent.

use serde_json::{Value, json};
use sunaba_protocol::{Details, HardwareOffer};

use crate::lease::Hardware;
use crate::service::text_of;

/// Modal has no instance types: a request names one of these, or none, with any cores and memory.
const MODAL_GPUS: [&str; 8] = ["T4", "L4", "A10G", "L40S", "A100", "A100-80GB", "H100", "B200"];

/// The options in an answer of `sandbox.options`, with those that Modal's leaves out.
pub(super) fn options(mut answer: Value, filter: &Value) -> Vec<Value> {
    if let Value::Array(options) = answer["options"].take() {
        return options;
    }
    let is_modal = answer["provider"] == "modal" || answer["backend"] == "modal";
    let gpus: Vec<&str> = match answer["gpus"].as_array() {
        Some(gpus) => gpus.iter().filter_map(Value::as_str).collect(),
        None => MODAL_GPUS.into_iter().filter(|_| is_modal).collect(),
    };
    let wanted = |gpu: &&str| filter["gpu"].as_str().is_none_or(|wanted| wanted.eq_ignore_ascii_case(gpu));
    gpus.into_iter()
        .filter(wanted)
        .map(|gpu| json!({ "gpu": gpu, "gpu_count": 1, "provider": answer["provider"] }))
        .collect()
}

pub(super) fn hardware_of(option: &Value) -> Hardware {
    Hardware {
        cpu: option["vcpus"].as_f64(),
        memory_mb: option["memory_gib"].as_f64().map(|gib| gib * 1024.0),
        gpus: option["gpu_count"].as_f64(),
        price_per_hour: option["price_usd_per_hour"].as_f64(),
        is_provisional: false,
    }
}

pub(super) fn offer(option: Value) -> HardwareOffer {
    let Hardware { cpu, memory_mb, gpus, price_per_hour, .. } = hardware_of(&option);
    HardwareOffer {
        instance_type: text_of(&option["instance_type"]),
        cloud: text_of(&option["provider"]),
        regions: option["regions"].as_array().map(|regions| regions.iter().filter_map(text_of).collect()),
        gpu: text_of(&option["gpu"]),
        gpus,
        cpu,
        memory_mb,
        price_per_hour,
        available: option["available"].as_bool(),
        details: Some(Details(option)),
    }
}
