//! Prompt strings, for `PS4` and `${name@P}`.

use crate::{HOST_NAME, USER_NAME};
use bstr::ByteSlice;
use sunaba_text::{number, time};
use sunaba_vfs::{Timestamp, path};

use super::sink::push_escaped;
use crate::options::Opt;
use crate::shell::{Run, Shell};
use crate::string::{Builder, Str};
use crate::syntax::Parser;
use crate::vars::{Attrs, name};

impl Shell<'_> {
    pub fn expand_prompt(&mut self, prompt: &Str) -> Run<Str> {
        if prompt.find_byteset(b"\\$`").is_none() {
            return Ok(prompt.clone());
        }
        self.check_stack()?;
        let expands = self.options.has(Opt::PromptVars);
        let mut decoded = Builder::default();
        let mut rest = &prompt[..];
        while let Some((before, after)) = rest.split_once_str("\\") {
            decoded.push(before);
            let (text, length) = self.prompt_escape(after);
            self.grew(decoded.len() + text.len(), text.len())?;
            // What an escape stands for is text, except that `\\` may still quote what follows.
            let specials: &[u8] = if expands && length > 0 && !after.starts_with(b"\\") { b"$`\\" } else { b"" };
            push_escaped(&mut decoded, &text, specials);
            rest = &after[length..];
        }
        decoded.push(rest);
        if !expands {
            return Ok(decoded.take());
        }
        let parts = Parser::new(&decoded, self.line, self.dialect()).here_document_parts();
        let saved = (self.status, self.running.substitution_status);
        let expanded = self.expand_quoted(&parts);
        (self.status, self.running.substitution_status) = saved;
        expanded
    }

    /// The meaning and the length of what follows a backslash.
    fn prompt_escape(&mut self, text: &[u8]) -> (Str, usize) {
        let now = Timestamp::now().seconds;
        let meaning = match text {
            [b'0'..=b'7', ..] => {
                let (value, length) = number::digits(text, 8, 3);
                return if length == 3 { (Str::new(&[value as u8]), 3) } else { ("\\".into(), 0) };
            }
            [b'D', b'{', rest @ ..] => {
                let format = rest.split_str("}").next().unwrap_or(rest);
                return (
                    self.format_time(if format.is_empty() { b"%X" } else { format }, now),
                    text.len().min(format.len() + 3),
                );
            }
            [b'a', ..] => "\x07".into(),
            [b'e', ..] => "\x1b".into(),
            [b'n', ..] => "\n".into(),
            [b'r', ..] => "\r".into(),
            [b'\\' | b'$', ..] => Str::new(&text[..1]),
            [b'[' | b']', ..] => Str::EMPTY,
            [b'd', ..] => self.format_time(b"%a %b %d", now),
            [b't', ..] => self.format_time(b"%H:%M:%S", now),
            [b'T', ..] => self.format_time(b"%I:%M:%S", now),
            [b'@', ..] => self.format_time(b"%I:%M %p", now),
            [b'A', ..] => self.format_time(b"%H:%M", now),
            [b'h' | b'H', ..] => HOST_NAME.into(),
            [b'u', ..] => USER_NAME.into(),
            [b'j', ..] => (self.jobs.len() as i64).into(),
            [b'l', ..] => "tty".into(),
            [b's', ..] => Str::new(path::basename(&self.name)),
            [b'v', ..] => "5.2".into(),
            [b'V', ..] => "5.2.15".into(),
            [b'!' | b'#', ..] => "1".into(),
            [letter @ (b'w' | b'W'), ..] => {
                let directory = self.setting(name!("PWD")).unwrap_or_else(|| self.directory.clone());
                let short = self.abbreviate_home(&directory);
                if *letter == b'w' { short } else { Str::new(path::basename(&short)) }
            }
            _ => return ("\\".into(), 0),
        };
        (meaning, 1)
    }

    /// `directory` with `~` for the home directory.
    pub fn abbreviate_home(&mut self, directory: &Str) -> Str {
        let home = self.setting(name!("HOME")).filter(|home| home.len() > 1);
        match home.and_then(|home| directory.strip_prefix(&*home)) {
            Some(rest) if rest.is_empty() || rest.starts_with(b"/") => Str::concat(&[b"~", rest]),
            _ => directory.clone(),
        }
    }

    /// `strftime` in the zone of an exported `TZ`.
    pub fn format_time(&mut self, format: &[u8], seconds: i64) -> Str {
        let zone = self.setting(name!("TZ")).filter(|_| self.attrs(name!("TZ")).contains(Attrs::EXPORT));
        let mut out = Vec::new();
        time::strftime(&mut out, format, time::timestamp(seconds, 0), &time::zone(zone.as_deref()));
        out.into()
    }
}
