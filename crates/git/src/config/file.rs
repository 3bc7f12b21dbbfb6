//! One configuration file: its syntax, and editing it in place.

use std::ops::Range;

use super::{Setting, canonical_key, canonical_section};
use crate::lock::Lock;
use crate::prelude::*;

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
                    // Each key holds a copy of its section's name.
                    crate::error::check_stop()?;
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
