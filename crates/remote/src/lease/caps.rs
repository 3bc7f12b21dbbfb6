//! The operator's limits on spending.

use std::ops::Deref;

use serde::Deserialize;
use sunaba_backend::{Error, ErrorKind, Result};

use crate::service::Info;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub(crate) struct Caps(sunaba_protocol::Caps);

impl Deref for Caps {
    type Target = sunaba_protocol::Caps;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// What a request would rent, as far as its service says.
#[derive(Debug, Default)]
pub(crate) struct Hardware {
    pub cpu: Option<f64>,
    pub memory_mb: Option<f64>,
    pub gpus: Option<f64>,
    pub price_per_hour: Option<f64>,
    /// The figures are at most lower bounds, and the service states the real ones once the machine exists.
    pub is_provisional: bool,
}

impl Hardware {
    /// What a machine has, at a service that rents no GPUs.
    pub fn of(machine: &Info) -> Self {
        Self { cpu: machine.cpu, memory_mb: machine.memory_mb, gpus: Some(0.0), ..Self::default() }
    }
}

impl Caps {
    pub fn check_count(&self, live: usize) -> Result<()> {
        match self.max_machines {
            Some(cap) if live >= cap as usize => {
                Err(refusal(format!("{live} machines are live, and caps.maxMachines is {cap}"))
                    .with_hint("Close or release one first. reapLeases() frees those whose owner died."))
            }
            _ => Ok(()),
        }
    }

    pub fn check_lifetime(&self, seconds: u64) -> Result<()> {
        match self.max_lifetime_seconds {
            Some(cap) if seconds > cap => {
                Err(refusal(format!("a lifetime of {seconds} s in all is over caps.maxLifetimeSeconds, {cap}")))
            }
            _ => Ok(()),
        }
    }

    /// `hardware` is asked only if a cap needs it. What the service does not state cannot be allowed. Returns
    /// false if the machine must be checked again once it exists.
    pub fn check_hardware(&self, hardware: impl FnOnce() -> Result<Hardware>) -> Result<bool> {
        let caps = [self.max_cpu, self.max_memory_mb, self.max_gpus, self.max_price_per_hour];
        if caps.iter().all(Option::is_none) {
            return Ok(true);
        }
        let Hardware { mut cpu, mut memory_mb, gpus, price_per_hour, is_provisional } = hardware()?;
        if is_provisional {
            (cpu, memory_mb) = (cpu.or(Some(0.0)), memory_mb.or(Some(0.0)));
        }
        let wanted =
            [("maxCpu", cpu), ("maxMemoryMb", memory_mb), ("maxGpus", gpus), ("maxPricePerHour", price_per_hour)];
        wanted.into_iter().zip(caps).try_for_each(|((name, wanted), cap)| match (wanted, cap) {
            (Some(wanted), Some(cap)) if wanted > cap => {
                Err(refusal(format!("this machine needs {wanted}, and caps.{name} is {cap}")))
            }
            (None, Some(_)) => {
                Err(refusal(format!("caps.{name} is set, and that figure is not known for this machine")))
            }
            _ => Ok(()),
        })?;
        Ok(!is_provisional)
    }
}

fn refusal(message: String) -> Error {
    Error::new(ErrorKind::Permission, message).with_hint("Ask for less, or have the operator change the cap.")
}
