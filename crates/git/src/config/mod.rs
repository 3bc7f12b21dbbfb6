//! The settings in force, from every scope and include.

mod file;

use std::ops::Range;

use gix_config_value::{Boolean, Integer};
use sunaba_process::Process;

pub use self::file::File;
use crate::prelude::*;

#[derive(Clone)]
pub struct Setting {
    /// With its first and last parts in lower case.
    pub key: String,
    /// None for a key without `=`.
    pub value: Option<Vec<u8>>,
    pub scope: &'static str,
    /// Empty for the command line.
    pub file: Rc<Vec<u8>>,
    /// Its text in that file.
    span: Range<usize>,
}

impl Setting {
    pub fn bytes(&self) -> &[u8] {
        self.value.as_deref().unwrap_or_default()
    }
}

#[derive(Clone, Default)]
pub struct Config {
    pub settings: Vec<Setting>,
}

/// A key without a value is true.
pub fn parse_bool(value: Option<&[u8]>) -> Option<bool> {
    value.map_or(Some(true), |value| Boolean::try_from(value.as_bstr()).ok().map(bool::from))
}

pub fn parse_int(value: &[u8]) -> Option<i64> {
    Integer::try_from(value.as_bstr()).ok()?.to_decimal()
}

/// `key` as settings have it.
pub fn canonical_key(key: &str) -> Result<String> {
    let Some((section, name)) = key.rsplit_once('.').filter(|parts| !parts.0.is_empty()) else {
        fail!(2, "key does not contain a section: ", key)
    };
    if name.is_empty() {
        fail!(2, "key does not contain variable name: ", key);
    }
    let is_word = |word: &str| word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-');
    let first = section.split('.').next().unwrap_or_default();
    if !is_word(first)
        || !is_word(name)
        || !name.starts_with(|letter: char| letter.is_ascii_alphabetic())
        || key.contains('\n')
    {
        fail!(1, "invalid key: ", key);
    }
    Ok(format!("{}.{}", canonical_section(section), name.to_lowercase()))
}

fn canonical_section(section: &str) -> String {
    let (first, rest) = section.split_at(section.find('.').unwrap_or(section.len()));
    first.to_lowercase() + rest
}

/// `path` with a leading `~` replaced by the home directory.
pub fn expand_home(process: &Process, path: &[u8]) -> Vec<u8> {
    path.strip_prefix(b"~/").map_or_else(|| path.to_vec(), |rest| cat!(process.env.get("HOME"), "/", rest))
}

/// A file in the user's `git` folder of configuration.
pub fn user_file(process: &Process, name: &str) -> Vec<u8> {
    let base = process.env.get("XDG_CONFIG_HOME").filter(|base| !base.is_empty());
    expand_home(process, &cat!(base.unwrap_or(b"~/.config"), "/git/", name))
}

/// The files of a scope other than the repository's. The last is the one to write.
pub fn scope_files(process: &Process, scope: &str) -> Vec<Vec<u8>> {
    match process.env.get(format!("GIT_CONFIG_{}", scope.to_uppercase())) {
        Some(path) => vec![path.to_vec()],
        None if scope == "system" => vec![b"/etc/gitconfig".to_vec()],
        None => vec![user_file(process, "config"), expand_home(process, b"~/.gitconfig")],
    }
}

/// The words of `GIT_CONFIG_PARAMETERS`, by which `-c` reaches child processes: `'key'='value'`.
fn parameters(mut text: &[u8]) -> Vec<Vec<u8>> {
    let (mut words, mut quoted) = (vec![Vec::new()], false);
    while let Some(&byte) = text.split_off_first() {
        let last = words.len() - 1;
        match byte {
            b'\'' => quoted = !quoted,
            b' ' if !quoted => words.push(Vec::new()),
            b'\\' if !quoted => words[last].extend(text.split_off_first()),
            _ => words[last].push(byte),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

impl Config {
    /// All that applies to the repository at `git_dir`, or to none if that is empty.
    pub fn load(process: &Process, git_dir: &[u8], common_dir: &[u8]) -> Result<Self> {
        Self::load_with(process, git_dir, common_dir, true)
    }

    /// The same, with or without the files that are included.
    pub fn load_with(process: &Process, git_dir: &[u8], common_dir: &[u8], follows_includes: bool) -> Result<Self> {
        let mut config = Self::default();
        let read = |config: &mut Self, file: &[u8], scope: &'static str| -> Result {
            if follows_includes {
                return config.include(process, file, scope, git_dir, 0);
            }
            if let Some(text) = if_present(process.read_file(file), file)? {
                config.settings.extend(File::parse(text, file, scope)?.settings);
            }
            Ok(())
        };
        for scope in ["system", "global"].into_iter().skip(process.env.get("GIT_CONFIG_NOSYSTEM").map_or(0, |_| 1)) {
            for file in scope_files(process, scope) {
                read(&mut config, &file, scope)?;
            }
        }
        if !git_dir.is_empty() {
            read(&mut config, &cat!(common_dir, "/config"), "local")?;
            if config.is_on("extensions.worktreeconfig") {
                read(&mut config, &cat!(git_dir, "/config.worktree"), "worktree")?;
            }
        }
        let variable = |name: &str, at: usize| process.env.get(format!("GIT_CONFIG_{name}_{at}"));
        let count = process.env.get("GIT_CONFIG_COUNT").and_then(number).unwrap_or(0);
        let numbered = (0..count).map_while(|at| Some(cat!(variable("KEY", at)?, "=", variable("VALUE", at)?)));
        for word in numbered.chain(parameters(process.env.get("GIT_CONFIG_PARAMETERS").unwrap_or_default())) {
            let (key, value) =
                word.split_once_str("=").map_or((&word[..], None), |(key, value)| (key, Some(value.to_vec())));
            let key = canonical_key(&string(key))
                .map_err(|error| fatal!("unable to parse command-line config: ", error.message()))?;
            config.settings.push(Setting { key, value, scope: "command", file: Rc::default(), span: 0..0 });
        }
        Ok(config)
    }

    /// Adds the settings of `file` and of the files that it includes.
    pub fn include(
        &mut self,
        process: &Process,
        file: &[u8],
        scope: &'static str,
        git_dir: &[u8],
        depth: usize,
    ) -> Result {
        let Some(text) = if_present(process.read_file(file), file)? else { return Ok(()) };
        if depth > 10 {
            die!("exceeded maximum include depth (10) while including ", file);
        }
        for setting in File::parse(text, file, scope)?.settings {
            let condition =
                setting.key.strip_prefix("includeif.").and_then(|rest| rest.strip_suffix(".path")?.split_once(':'));
            let holds = |(kind, pattern): (&str, &str)| {
                let mut pattern =
                    cat!(expand_home(process, pattern.as_bytes()), pattern.ends_with('/').then_some("**"));
                if kind == "onbranch" {
                    let head = process.read_file(&cat!(git_dir, "/HEAD")).unwrap_or_default();
                    return head
                        .trim_ascii()
                        .strip_prefix(b"ref: refs/heads/")
                        .is_some_and(|name| wildmatch(&pattern, name, false));
                }
                if !pattern.starts_with(b"/") {
                    pattern = pattern
                        .strip_prefix(b"./")
                        .map_or_else(|| cat!("**/", pattern), |rest| cat!(path::dirname(file), "/", rest));
                }
                kind.starts_with("gitdir") && wildmatch(&pattern, git_dir, kind == "gitdir/i")
            };
            let included = (setting.key == "include.path" || condition.is_some_and(holds))
                .then(|| expand_home(process, setting.bytes()));
            self.settings.push(setting);
            if let Some(included) = included {
                self.include(process, &path::join(path::dirname(file), &included), scope, git_dir, depth + 1)?;
            }
        }
        Ok(())
    }

    /// `key` must be canonical, here and below.
    fn last(&self, key: &str) -> Option<&Setting> {
        self.settings.iter().rfind(|setting| setting.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&[u8]> {
        self.last(key).map(Setting::bytes)
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key).map(string)
    }

    pub fn all(&self, key: &str) -> Vec<String> {
        self.settings.iter().filter(|setting| setting.key == key).map(|setting| string(setting.bytes())).collect()
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        parse_bool(self.last(key)?.value.as_deref())
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.flag(key) == Some(true)
    }

    pub fn is_off(&self, key: &str) -> bool {
        self.flag(key) == Some(false)
    }

    pub fn number(&self, key: &str) -> Option<usize> {
        parse_int(self.get(key)?)?.try_into().ok()
    }
}
