//! Template builds, and waiting for them.

use std::time::Duration;

use serde_json::Value;
use sunaba_backend::{Cancel, Error, ErrorKind, Result};
use sunaba_protocol::{Details, TemplateBuild};

use crate::http::{Endpoint, field};
use crate::options::Options;
use crate::runtime::Patience;
use crate::service::text_of;

pub(super) struct Wait {
    patience: Patience,
    interval: Duration,
}

impl Wait {
    /// `None` if the caller does not want to wait.
    pub fn take(args: &mut Options, by_default: bool, cancel: &Cancel) -> Result<Option<Self>> {
        let patience = Patience::new(cancel, Some(Duration::from_millis(args.take("timeoutMs")?.unwrap_or(1_800_000))));
        let interval = Duration::from_millis(args.take("pollMs")?.unwrap_or(5000).max(10));
        Ok(args.take("wait")?.unwrap_or(by_default).then_some(Self { patience, interval }))
    }

    pub fn pause(&self, what: &str) -> Result<()> {
        self.patience.pause(what, self.interval)
    }
}

pub(super) struct Build {
    pub template: String,
    pub id: String,
}

impl Build {
    /// The build that an answer to create or update names.
    pub fn of(service: &str, answer: &Value) -> Result<Self> {
        Ok(Self {
            template: field(service, answer, "templateID")?.to_owned(),
            id: field(service, answer, "buildID")?.to_owned(),
        })
    }

    /// The result for a build that was just submitted.
    pub fn submitted(&self, api: &Endpoint, answer: Value, wait: Option<Wait>) -> Result<TemplateBuild> {
        match wait {
            Some(_) => self.follow(api, wait),
            None => Ok(self.describe(answer["buildStatus"].as_str().unwrap_or("building"), &answer)),
        }
    }

    /// Its status now, or, with `wait`, once it is ready.
    pub fn follow(&self, api: &Endpoint, wait: Option<Wait>) -> Result<TemplateBuild> {
        let what = format!("build {} of template {}", self.id, self.template);
        let unsettled = |error: Error| {
            error.with_hint(format!(
                "The {what} may still succeed. Do not submit it again: ask buildStatus() with these ids."
            ))
        };
        loop {
            let answer = api.get(&["templates", &self.template, "builds", &self.id, "status"]).call();
            let answer =
                answer.map_err(|failure| if failure.maybe_done { unsettled(failure.error) } else { failure.error })?;
            match (answer["status"].as_str().unwrap_or("unknown"), &wait) {
                ("error", Some(_)) => {
                    let reason = answer["reason"]["message"].as_str().unwrap_or("no reason was given");
                    return Err(Error::new(ErrorKind::Api, format!("the {what} failed: {reason}")));
                }
                (status @ "ready", _) | (status, None) => return Ok(self.describe(status, &answer)),
                (_, Some(wait)) => wait.pause(&what).map_err(unsettled)?,
            }
        }
    }

    fn describe(&self, status: &str, answer: &Value) -> TemplateBuild {
        TemplateBuild {
            template_id: self.template.clone(),
            build_id: self.id.clone(),
            status: status.to_owned(),
            reason: text_of(&answer["reason"]["message"]),
            details: Details(answer.clone()),
        }
    }
}
