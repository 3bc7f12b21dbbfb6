//! What the index, `.gitmodules` and the configuration say of each submodule.

use super::url;
use crate::config::{Config, File};
use crate::prelude::*;

#[derive(Default)]
pub struct Module {
    pub name: String,
    pub path: Vec<u8>,
    /// As `.gitmodules` has it.
    pub url: String,
    /// How `.gitmodules` wants it updated.
    pub method: Option<String>,
    /// What `update --remote` follows.
    pub branch: Option<String>,
    pub commit: Id,
    pub is_in_conflict: bool,
}

fn declarations(repo: &Repo) -> Result<Config> {
    let text = repo.read_control_file(&repo.work_path(b".gitmodules"))?.unwrap_or_default();
    Ok(Config { settings: File::parse(text, b".gitmodules", "local")?.settings })
}

fn name_in<'a>(declared: &'a Config, path: &[u8]) -> Option<&'a str> {
    let mut settings = declared.settings.iter().filter(|setting| setting.bytes() == path);
    settings.find_map(|setting| setting.key.strip_prefix("submodule.")?.strip_suffix(".path"))
}

/// The name that `.gitmodules` gives to the submodule at `path`.
pub fn name_of(repo: &Repo, path: &[u8]) -> Result<Option<String>> {
    Ok(name_in(&declarations(repo)?, path).map(str::to_owned))
}

pub fn modules(repo: &Repo, paths: &Pathspec) -> Result<Vec<Module>> {
    let (declared, index) = (declarations(repo)?, repo.index()?);
    let describe = |entry: &Entry| {
        let Some(name) = name_in(&declared, &entry.path) else {
            die!("no submodule mapping found in .gitmodules for path '", entry.path, "'")
        };
        let key = format!("submodule.{name}.update");
        let method = declared.text(&key);
        if method.as_deref().is_some_and(|method| !matches!(method, "checkout" | "merge" | "rebase" | "none")) {
            die!("invalid value for '", key, "'");
        }
        Ok(Module {
            method,
            branch: declared.text(&format!("submodule.{name}.branch")),
            name: name.to_owned(),
            path: entry.path.clone(),
            url: declared.text(&format!("submodule.{name}.url")).unwrap_or_default(),
            commit: entry.version.id,
            is_in_conflict: entry.stage > 0,
        })
    };
    let mut chosen: Vec<_> = index
        .entries
        .iter()
        .filter(|entry| entry.version.mode == Mode::Submodule && paths.matches(&entry.path))
        .collect();
    chosen.dedup_by(|one, other| one.path == other.path);
    chosen.into_iter().map(describe).collect()
}

/// Whether the user wants this submodule checked out.
pub fn is_active(repo: &Repo, name: &str, path: &[u8]) -> Result<bool> {
    let config = repo.config();
    if let Some(is_active) = config.flag(&format!("submodule.{name}.active")) {
        return Ok(is_active);
    }
    let patterns = config.all("submodule.active");
    if patterns.is_empty() {
        return Ok(config.get(&format!("submodule.{name}.url")).is_some());
    }
    Ok(repo.pathspec_at_top(&patterns.iter().map(String::as_bytes).collect::<Vec<_>>())?.matches(path))
}

impl Module {
    /// The full name of one of its settings.
    pub fn key(&self, name: &str) -> String {
        format!("submodule.{}.{name}", self.name)
    }

    pub fn is_active(&self, repo: &Repo) -> Result<bool> {
        is_active(repo, &self.name, &self.path)
    }

    /// Sets one of its keys in `.gitmodules`.
    pub fn declare(&self, repo: &Repo, key: &str, value: Option<&[u8]>) -> Result {
        let key = self.key(key);
        repo.edit_config_file(&repo.work_path(b".gitmodules"), |file| file.replace(&key, value, &|_| true).map(drop))
    }

    /// The URL of `.gitmodules`, to clone from.
    pub fn declared_url(&self, repo: &Repo, shown: &[u8]) -> Result<String> {
        if self.url.is_empty() {
            die!("No url found for submodule path '", shown, "' in .gitmodules");
        }
        url::warn_without_remote(repo, &self.url)?;
        url::resolve(repo, &self.url)
    }

    /// For `init`. What the configuration already says is kept.
    pub fn register(&self, repo: &Repo, args: &Args, shown: &[u8]) -> Result {
        if !self.is_active(repo)? {
            repo.set_config(&self.key("active"), Some("true"))?;
        }
        if repo.config().get(&self.key("url")).is_none() {
            let url = self.declared_url(repo, shown)?;
            repo.set_config(&self.key("url"), Some(&url))?;
            if !args.has("quiet") {
                let url = crate::share::anonymous(&url);
                tell!(repo, "Submodule '", self.name, "' (", url, ") registered for path '", shown, "'");
            }
        }
        if self.method.is_some() && repo.config().get(&self.key("update")).is_none() {
            repo.set_config(&self.key("update"), self.method.as_deref())?;
        }
        Ok(())
    }

    /// Copies the URL of `.gitmodules` to the configuration, and to the submodule's own.
    pub fn sync(&self, repo: &Repo, args: &Args, shown: &[u8]) -> Result {
        if !self.is_active(repo)? {
            return Ok(());
        }
        let resolved = url::resolve(repo, &self.url)?;
        if !args.has("quiet") {
            say!(repo, "Synchronizing submodule url for '", shown, "'");
        }
        repo.set_config(&self.key("url"), Some(&resolved))?;
        let Some(inner) = repo.nested(&self.path)? else { return Ok(()) };
        // A relative path starts at our top, and the submodule would read it from its own.
        let is_from_top = url::is_relative(&self.url) && url::is_relative_path(&resolved);
        let climb = "../".repeat(if is_from_top { self.path.split_str("/").count() } else { 0 });
        inner.set_config(&format!("remote.{}.url", url::remote_of(&inner)?), Some(&(climb + &resolved)))
    }
}
