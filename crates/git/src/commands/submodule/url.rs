//! URLs of submodules. One that starts with `./` or `../` is seen from the repository's own remote.

use crate::prelude::*;

pub fn is_relative(url: &str) -> bool {
    url.starts_with("./") || url.starts_with("../")
}

/// Whether it is neither an absolute path nor has a scheme or a host.
pub fn is_relative_path(url: &str) -> bool {
    url.split('/').next().is_some_and(|first| !first.is_empty() && !first.contains(':'))
}

/// Unlike `fetch`, `submodule` does not take a lone remote of another name for `origin`.
pub fn remote_of(repo: &Repo) -> Result<String> {
    let followed = repo.branch()?.and_then(|branch| repo.config().text(&format!("branch.{branch}.remote")));
    Ok(followed.unwrap_or_else(|| "origin".to_owned()))
}

fn base_key(repo: &Repo) -> Result<String> {
    Ok(format!("remote.{}.url", remote_of(repo)?))
}

pub fn warn_without_remote(repo: &Repo, url: &str) -> Result {
    let key = base_key(repo)?;
    if is_relative(url) && repo.config().get(&key).is_none() {
        let guess = "Assuming this repository is its own authoritative upstream.";
        tell!(repo, "warning: could not look up configuration '", key, "'. ", guess);
    }
    Ok(())
}

pub fn resolve(repo: &Repo, url: &str) -> Result<String> {
    if !is_relative(url) {
        return Ok(url.to_owned());
    }
    let own = repo.config().text(&base_key(repo)?).unwrap_or_else(|| string(&repo.work_path(b"")));
    let own = if is_relative_path(&own) && !is_relative(&own) { format!("./{own}") } else { own };
    let (mut base, mut rest, mut joint) = (own.trim_end_matches('/'), url, '/');
    while let Some((step @ ("." | ".."), after)) = rest.split_once('/') {
        rest = after;
        base = match (base.rsplit_once('/'), base.rsplit_once(':')) {
            _ if step == "." => base,
            (Some((above, _)), _) => above,
            (_, Some((host, _))) => {
                joint = ':';
                host
            }
            _ if base == "." || is_relative(&own) => die!("cannot strip one component off url '", base, "'"),
            _ => ".",
        };
    }
    let joined = format!("{base}{joint}{}", rest.strip_suffix('/').unwrap_or(rest));
    Ok(joined.strip_prefix("./").unwrap_or(&joined).to_owned())
}
