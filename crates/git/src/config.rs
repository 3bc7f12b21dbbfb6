//! Configuration files: reading, with includes, and editing in place.

use std::ops::Range;

use sunaba_process::Process;

use crate::lock::Lock;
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

pub fn parse_bool(value: Option<&[u8]>) -> Option<bool> {
    let Some(value) = value else { return Some(true) };
    match &*value.to_ascii_lowercase() {
        b"true" | b"yes" | b"on" => Some(true),
        b"false" | b"no" | b"off" | b"" => Some(false),
        _ => parse_int(value).map(|number| number != 0),
    }
}

pub fn parse_int(value: &[u8]) -> Option<i64> {
    match b"kmg".iter().position(|unit| value.last().is_some_and(|last| last.eq_ignore_ascii_case(unit))) {
        Some(power) => number::<i64>(&value[..value.len() - 1])?.checked_mul(1024 << (10 * power)),
        None => number(value),
    }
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

/// Reads the value that starts at `at`, and moves past the end of its line.
fn parse_value(text: &[u8], at: &mut usize) -> Option<Vec<u8>> {
    let (mut value, mut kept, mut quoted, mut in_comment) = (Vec::new(), 0, false, false);
    while let Some(&byte) = text.get(*at) {
        *at += 1;
        match byte {
            b'\n' => break,
            _ if in_comment => {}
            b'"' => (quoted, kept) = (!quoted, value.len()),
            b'#' | b';' if !quoted => in_comment = true,
            b' ' | b'\t' | b'\r' if !quoted => value.extend((!value.is_empty()).then_some(byte)),
            b'\\' => {
                *at += 1 + usize::from(text[*at..].starts_with(b"\r\n"));
                value.extend(match text.get(*at - 1)? {
                    b'\n' => None,
                    b'n' => Some(b'\n'),
                    b't' => Some(b'\t'),
                    b'b' => Some(8),
                    same @ (b'\\' | b'"') => Some(*same),
                    _ => return None,
                });
                kept = value.len();
            }
            _ => {
                value.push(byte);
                kept = value.len();
            }
        }
    }
    value.truncate(kept);
    (!quoted).then_some(value)
}

/// Reads the section header after the `[` before `at`.
fn parse_header(text: &[u8], at: &mut usize) -> Option<String> {
    let length = text[*at..].iter().position(|byte| !byte.is_ascii_alphanumeric() && !b"-.".contains(byte))?;
    let mut name = text[*at..*at + length].to_ascii_lowercase();
    let mut rest = &text[*at + length..];
    if let Some(quoted) = rest.trim_ascii_start().strip_prefix(b"\"") {
        name.push(b'.');
        rest = quoted;
        loop {
            match *rest.split_off_first()? {
                b'"' => break,
                b'\n' => return None,
                b'\\' => name.push(*rest.split_off_first()?),
                byte => name.push(byte),
            }
        }
    }
    *at = text.len() - rest.strip_prefix(b"]")?.len();
    Some(string(&name))
}

/// One file, with the places of its parts.
pub struct File {
    text: Vec<u8>,
    pub settings: Vec<Setting>,
    /// Each header's name and text.
    sections: Vec<(String, Range<usize>)>,
}

impl File {
    pub fn parse(text: Vec<u8>, path: &[u8], scope: &'static str) -> Result<Self> {
        let file = Rc::new(path.to_vec());
        let (mut settings, mut sections) = (Vec::new(), Vec::<(String, Range<usize>)>::new());
        let mut at = text.len() - without_bom(&text).len();
        while let Some(&byte) = text.get(at) {
            let start = at;
            let bad = || fatal!("bad config line ", text[..start].find_iter("\n").count() + 1, " in file ", path);
            at += 1;
            match byte {
                b'#' | b';' => at += first_line(&text[at..]).len(),
                b'[' => sections.push((parse_header(&text, &mut at).ok_or_else(bad)?, start..at)),
                _ if byte.is_ascii_whitespace() => {}
                _ if byte.is_ascii_alphabetic() => {
                    at += text[at..].iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'-').count();
                    let key = format!(
                        "{}.{}",
                        sections.last().map_or("", |section| &section.0),
                        string(&text[start..at]).to_lowercase()
                    );
                    at += text[at..].iter().take_while(|byte| b" \t\r".contains(byte)).count();
                    let has_value = text.get(at) == Some(&b'=');
                    at += usize::from(has_value);
                    let value =
                        parse_value(&text, &mut at).filter(|value| has_value || value.is_empty()).ok_or_else(bad)?;
                    let start = start - text[..start].iter().rev().take_while(|byte| b" \t".contains(byte)).count();
                    settings.push(Setting {
                        key,
                        value: has_value.then_some(value),
                        scope,
                        file: file.clone(),
                        span: start..at,
                    });
                }
                _ => return Err(bad()),
            }
        }
        Ok(Self { text, settings, sections })
    }

    fn splice(&mut self, span: Range<usize>, with: &[u8]) -> Result {
        self.text.splice(span, with.iter().copied());
        *self = Self::parse(std::mem::take(&mut self.text), b"being written", "local")?;
        Ok(())
    }

    fn header(section: &str) -> Vec<u8> {
        match section.split_once('.') {
            Some((name, sub)) => cat!("[", name, " \"", sub.replace('\\', "\\\\").replace('"', "\\\""), "\"]"),
            None => cat!("[", section, "]"),
        }
    }

    fn line(key: &str, value: &[u8]) -> Vec<u8> {
        let needs_quotes = value.starts_with(b" ") || value.ends_with(b" ") || value.find_byteset(b";#\r").is_some();
        let value = value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n").replace("\t", "\\t");
        let quote = needs_quotes.then_some("\"");
        cat!("\t", key.rsplit('.').next(), " = ", quote, value, quote, "\n")
    }

    /// From the header of section number `at` to the next.
    fn extent(&self, at: usize) -> Range<usize> {
        self.sections[at].1.start..self.sections.get(at + 1).map_or(self.text.len(), |next| next.1.start)
    }

    pub fn add(&mut self, key: &str, value: &[u8]) -> Result {
        canonical_key(key)?;
        let section = key.rsplit_once('.').map_or("", |parts| parts.0);
        let (end, header) = match self.sections.iter().rposition(|found| found.0 == canonical_section(section)) {
            Some(at) => {
                let extent = self.extent(at);
                let last = self.settings.iter().rfind(|setting| extent.contains(&setting.span.start));
                let after_header =
                    || extent.start + self.text[extent.clone()].find_byte(b'\n').map_or(extent.len(), |end| end + 1);
                (last.map_or_else(after_header, |setting| setting.span.end), None)
            }
            None => (self.text.len(), Some(cat!(Self::header(section), "\n"))),
        };
        let newline = (end > 0 && self.text[end - 1] != b'\n').then_some("\n");
        self.splice(end..end, &cat!(newline, header, Self::line(key, value)))
    }

    /// Removes the values of `key` that `selects` accepts, puts `value` in their place, and says how many there were.
    pub fn replace(&mut self, key: &str, value: Option<&[u8]>, selects: &dyn Fn(&[u8]) -> bool) -> Result<usize> {
        let wanted = canonical_key(key)?;
        let found = self.settings.iter().filter(|setting| setting.key == wanted && selects(setting.bytes()));
        let spans: Vec<_> = found.map(|setting| setting.span.clone()).collect();
        for (count, span) in spans.iter().rev().enumerate() {
            let section = self.sections.iter().rposition(|section| section.1.start < span.start);
            let line = value.filter(|_| count == 0).map(|value| Self::line(key, value));
            self.splice(span.clone(), &line.unwrap_or_default())?;
            if let Some(at) =
                section.filter(|&at| self.text[self.sections[at].1.end..self.extent(at).end].trim_ascii().is_empty())
            {
                self.splice(self.extent(at), b"")?;
            }
        }
        if let Some(value) = value.filter(|_| spans.is_empty()) {
            self.add(key, value)?;
        }
        Ok(spans.len())
    }

    /// Renames a section or, given no name, removes it. Says whether it was there.
    pub fn rename_section(&mut self, old: &str, new: Option<&str>) -> Result<bool> {
        let found: Vec<usize> =
            (0..self.sections.len()).rev().filter(|&at| self.sections[at].0 == canonical_section(old)).collect();
        for &at in &found {
            match new {
                Some(new) => self.splice(self.sections[at].1.clone(), &Self::header(new))?,
                None => self.splice(self.extent(at), b"")?,
            }
        }
        Ok(!found.is_empty())
    }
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
        let mut config = Self::default();
        for scope in ["system", "global"].into_iter().skip(process.env.get("GIT_CONFIG_NOSYSTEM").map_or(0, |_| 1)) {
            for file in scope_files(process, scope) {
                config.include(process, &file, scope, git_dir, 0)?;
            }
        }
        if !git_dir.is_empty() {
            config.include(process, &cat!(common_dir, "/config"), "local", git_dir, 0)?;
            if config.is_on("extensions.worktreeconfig") {
                config.include(process, &cat!(git_dir, "/config.worktree"), "worktree", git_dir, 0)?;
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

    fn include(&mut self, process: &Process, file: &[u8], scope: &'static str, git_dir: &[u8], depth: usize) -> Result {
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

impl Repo {
    /// Changes a file under its lock. Nothing is written if `change` fails.
    pub fn edit_config_file<T>(&self, file: &[u8], change: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
        let fs = self.process.fs();
        let refused = |why: &[u8]| Error::Failed(255, cat!("could not lock config file ", file, ": ", why));
        let target = fs.canonicalize(file, sunaba_vfs::Missing::Last).map_err(|errno| refused(&cat!(errno)))?;
        let lock = Lock::new(&self.process, &target, 0).map_err(|error| refused(first_line(error.message())))?;
        if let Ok(old) = fs.metadata(&target) {
            fs.set_mode(lock.path(), old.mode | 0o200)?;
        }
        let mut parsed = File::parse(self.read_optional(&target)?.unwrap_or_default(), file, "local")?;
        let outcome = change(&mut parsed)?;
        lock.commit(&parsed.text)?;
        self.reload_config()?;
        Ok(outcome)
    }

    /// Changes the repository's own file.
    pub fn edit_config<T>(&self, change: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
        self.edit_config_file(&self.git_path("config"), change)
    }

    /// Gives `key` one value in the repository's file, or none.
    pub fn set_config(&self, key: &str, value: Option<&str>) -> Result {
        self.edit_config(|file| file.replace(key, value.map(str::as_bytes), &|_| true).map(drop))
    }
}
