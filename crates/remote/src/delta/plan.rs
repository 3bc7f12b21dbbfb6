//! The options of a new Delta sandbox, checked before anything is spent.

use serde::Deserialize;
use serde_json::{Value, json};
use sunaba_backend::{Error, Result};

use crate::options::{Options, in_range};

pub(super) const MAX_MINUTES: u64 = 10_080;
const MAX_MIB: u64 = 1 << 20;

/// MiB, or text with a unit as the vendor's manuals write it.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a number of MiB, or a size such as \"4Gi\"")]
enum Size {
    Mib(u64),
    Text(String),
}

fn size(options: &mut Options, name: &'static str) -> Result<Option<u64>> {
    let mib = match options.take(name)? {
        None => return Ok(None),
        Some(Size::Mib(mib)) => Some(mib),
        Some(Size::Text(text)) => parse_size(&text),
    };
    let mib = mib.ok_or_else(|| {
        Error::validation(format!("'{name}' must be a number of MiB, or a size such as \"512Mi\" or \"4Gi\""))
    })?;
    in_range(name, mib, 1..=MAX_MIB).map(Some)
}

fn parse_size(text: &str) -> Option<u64> {
    let text = text.trim().to_ascii_lowercase();
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let scale = match unit {
        "m" | "mi" => 1,
        "g" | "gi" => 1024,
        _ => return None,
    };
    digits.parse::<u64>().ok()?.checked_mul(scale)
}

fn with_unit(mib: u64) -> String {
    if mib.is_multiple_of(1024) { format!("{}Gi", mib / 1024) } else { format!("{mib}Mi") }
}

/// The flags that `create` and `recommend` share, and the figures that caps apply to.
pub(super) fn hardware(options: &mut Options) -> Result<(Vec<String>, Value)> {
    let cpu = options.take("cpu")?.map(|cpu| in_range("cpu", cpu, 1..=512)).transpose()?;
    let gpus = options.take("gpus")?.map(|gpus| in_range("gpus", gpus, 0..=64)).transpose()?;
    let (memory, gpu_memory) = (size(options, "memoryMb")?, size(options, "gpuMemoryMb")?);
    let flags = [
        cpu.map(|cpu| format!("--cpu={cpu}")),
        memory.map(|mib| format!("--memory={}", with_unit(mib))),
        gpus.map(|gpus| format!("--gpu={gpus}")),
        gpu_memory.map(|mib| format!("--gpu-mem={mib}")),
    ];
    // Asking for GPU memory alone leaves the number of cards to the service.
    let gpus = gpus.or(gpu_memory.is_none().then_some(0));
    Ok((flags.into_iter().flatten().collect(), json!({ "cpu": cpu, "memoryMb": memory.unwrap_or(1024), "gpus": gpus })))
}

pub(super) fn create(options: &mut Options, lifetime_seconds: u64) -> Result<Value> {
    let (mut flags, mut request) = hardware(options)?;
    flags.push(format!(
        "--max-life={}",
        in_range("lifetimeSeconds", lifetime_seconds, 1..=MAX_MINUTES * 60)?.div_ceil(60)
    ));
    flags.extend(options.text("image")?.map(|image| format!("--image-name={image}")));
    if let Some(model) = options.text("gpu")? {
        flags.push(format!("--gpu-type={model}"));
        if flags.iter().all(|flag| !flag.starts_with("--gpu=")) {
            flags.push("--gpu=1".to_owned());
            request["gpus"] = 1.into();
        }
    }
    if let Some(shared) = size(options, "sharedMemoryMb")? {
        if Some(shared) > request["memoryMb"].as_u64() {
            return Err(Error::validation("'sharedMemoryMb' cannot be more than 'memoryMb', which is 1024 by default"));
        }
        flags.push(format!("--shm-size={}", with_unit(shared)));
    }
    if let Some(devices) = options.take::<Vec<String>>("devices")?.filter(|devices| !devices.is_empty()) {
        if devices.iter().any(|device| device.is_empty() || device.contains(',')) {
            return Err(Error::validation("each of 'devices' must be one name, such as \"kvm\""));
        }
        flags.push(format!("--devices={}", devices.join(",")));
    }
    // Delta's own default lets every sandbox of the account read the others' files and logs.
    flags.push(format!("--shared-workspace={}", options.flag("sharedWorkspace")?));
    if let Some(seconds) = options.take("readyTimeoutSeconds")? {
        flags.push(format!("--ready-timeout={}", in_range("readyTimeoutSeconds", seconds, 10..=1800)?));
    }
    if options.take("autoCleanup")? == Some(false) {
        flags.push("--no-auto-cleanup".to_owned());
        request["immortal"] = true.into();
    }
    request["flags"] = flags.into();
    Ok(request)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_take_the_vendors_spellings() {
        assert_eq!(["1G", "512m", "4Gi", " 64Mi "].map(parse_size), [Some(1024), Some(512), Some(4096), Some(64)]);
        assert_eq!(["4", "Gi", "1.5Gi", "4TB", "99999999999999999g"].map(parse_size), [None; 5]);
    }
}
