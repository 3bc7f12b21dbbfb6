//! Bailian's templates. What the service accepts and then ignores is refused here.

use std::collections::BTreeMap;
use std::net::IpAddr;

use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use sunaba_backend::{Cancel, Error, Result};
use sunaba_protocol::{MachineImage, TemplateBuild, Unchecked};

use super::bailian::{Bailian, LIFETIMES, NAME};
use super::bailian_files;
use super::builds::{Build, Wait};
use crate::options::{Options, in_range};

/// The pairs of CPUs and MiB on offer.
pub(super) const SIZES: [(u32, u32); 2] = [(1, 2048), (4, 8192)];
const MOUNT_ROOT: &str = "/home/user/workspace/uploads/";
const IMAGE_ROOT: &str = "fc-e2b-registry.cn-beijing.cr.aliyuncs.com/runtime/";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Mount {
    file_id: String,
    path: String,
    file_name: Option<String>,
}

/// The official images. No route lists them.
pub(super) fn presets() -> [MachineImage; 3] {
    [
        ("code-interpreter", "代码解释器", "code-interpreter-v1:v0.0.44", "Python, Node.js and data libraries"),
        ("browser", "浏览器", "browser:v0.0.44", "Chromium with a desktop"),
        ("all-in-one", "全能型", "all-in-one:v0.0.44", "The code interpreter and the browser"),
    ]
    .map(|(id, name, image, description)| MachineImage {
        id: id.to_owned(),
        name: name.to_owned(),
        image: Some(format!("{IMAGE_ROOT}{image}")),
        description: Some(description.to_owned()),
        details: None,
    })
}

/// Creates a template, or updates the one named.
pub(super) fn submit(bailian: &Bailian, id: Option<String>, spec: Unchecked, cancel: &Cancel) -> Result<TemplateBuild> {
    let (body, wait) = Options::read(spec, |all| Ok((fields(all, id.is_none())?, Wait::take(all, true, cancel)?)))?;
    if body == json!({}) {
        return Err(Error::validation("an update needs at least one field"));
    }
    for mount in body["mntConfig"].as_array().into_iter().flatten() {
        bailian_files::require_available(bailian, mount["originFileId"].as_str().unwrap_or_default())?;
    }
    let request = match &id {
        None => bailian.api.post(&["v3", "templates"]),
        // Each update starts a build.
        Some(id) => bailian.api.request(Method::PUT, &["templates", id]).repeatable(false),
    };
    let answer = request.json(&body).call()?;
    Build::of(NAME, &answer)?.submitted(&bailian.api, answer, wait)
}

fn fields(args: &mut Options, creating: bool) -> Result<Value> {
    let mut body = json!({});
    if let Some(preset) = args.text("image")? {
        let found =
            presets().into_iter().find(|known| known.id == preset || known.name == preset).ok_or_else(|| {
                Error::validation(format!("'{preset}' is not an image preset")).with_hint(
                    "They are code-interpreter, browser and all-in-one. Any other image goes in 'fromImage'.",
                )
            })?;
        body = json!({ "fromImage": found.image, "imageName": found.name });
    }
    for name in ["name", "description", "fromImage", "imageName"] {
        args.pass::<String>(name, name, &mut body)?;
    }
    if creating {
        args.pass::<Vec<String>>("tags", "tags", &mut body)?;
        args.pass::<String>("alias", "alias", &mut body)?;
        if body["name"].is_null() {
            return Err(Error::validation("the option 'name' is required"));
        }
    }
    match (args.take("cpu")?, args.take("memoryMb")?) {
        (None, None) if !creating => {}
        (Some(cpu), Some(memory)) if SIZES.contains(&(cpu, memory)) => {
            (body["cpuCount"], body["memoryMB"]) = (cpu.into(), memory.into())
        }
        _ => return Err(Error::validation("'cpu' and 'memoryMb' must be 1 and 2048, or 4 and 8192")),
    }
    if let Some(env) = args.take::<BTreeMap<String, String>>("env")? {
        body["envConfig"] = json!(env);
    }
    for (name, field) in [("autoPauseSeconds", "autoPauseTime"), ("maxRunningSeconds", "maxRunningTimeout")] {
        if let Some(seconds) = args.take(name)? {
            body[field] = in_range(name, seconds, LIFETIMES)?.into();
        }
    }
    if let Some(allowed) = args.take::<Vec<String>>("allowOut")? {
        body["networkConfig"]["allowOut"] = allowed.into();
    }
    if let Some(denied) = args.take::<Vec<String>>("denyOut")? {
        let is_address = |rule: &str| rule.split('/').next().is_some_and(|address| address.parse::<IpAddr>().is_ok());
        if let Some(rule) = denied.iter().find(|rule| !is_address(rule)) {
            return Err(Error::validation(format!("'denyOut' takes addresses and ranges, not '{rule}'")));
        }
        body["networkConfig"]["denyOut"] = denied.into();
    }
    if let Some(mounts) = args.take::<Vec<Mount>>("mounts")? {
        body["mntConfig"] = mounts.into_iter().map(mount).collect::<Result<_>>()?;
    }
    Ok(body)
}

fn mount(mount: Mount) -> Result<Value> {
    if !mount.path.starts_with(MOUNT_ROOT) || mount.path.split('/').any(|part| part == "..") {
        return Err(Error::validation(format!(
            "a mount's path must be under {MOUNT_ROOT}, which '{}' is not",
            mount.path
        ))
        .with_hint("Bailian accepts other paths, but the file never appears."));
    }
    let mut config = json!({ "originFileId": mount.file_id, "mountPath": mount.path });
    if let Some(name) = mount.file_name {
        config["originFileName"] = name.into();
    }
    Ok(config)
}
