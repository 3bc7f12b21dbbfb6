//! Output, hints, and how paths and ids are shown.

use crate::prelude::*;

impl Repo {
    pub fn print(&self, data: &[u8]) -> Result {
        Ok(self.process.stdout().write_all(data)?)
    }

    pub fn flush(&self) -> Result {
        Ok(self.process.stdout().flush()?)
    }

    /// Writes to standard error, ahead of what standard output has buffered, as git does when neither is a terminal.
    pub fn report(&self, data: &[u8]) {
        // There is nowhere to report a failure to.
        let _ = self.process.stream(2).and_then(|stream| stream.write_all(data));
    }

    pub fn wants_advice(&self, name: &str) -> bool {
        !self.config().is_off(&format!("advice.{}", name.to_lowercase()))
            && !matches!(self.env("GIT_ADVICE"), Some(b"0" | b"false"))
    }

    pub fn hint(&self, text: &[u8]) {
        text.lines().for_each(|line| tell!(self, "hint:", (!line.is_empty()).then_some(" "), line));
    }

    /// A hint that says how to switch it off, unless that has been done.
    pub fn advise(&self, name: &str, text: &[u8]) {
        if self.wants_advice(name) {
            self.hint(text);
            if self.config().get(&format!("advice.{}", name.to_lowercase())).is_none() {
                self.hint(&cat!("Disable this message with \"git config advice.", name, " false\""));
            }
        }
    }

    /// Prints an error and goes on, with the status that it would have ended with.
    pub fn complain(&self, error: &Error) -> u8 {
        crate::launch::complain(&self.process, error)
    }

    pub fn quote(&self, path: &[u8]) -> Vec<u8> {
        crate::text::quote(path, path.is_ascii() || !self.config().is_off("core.quotepath"))
    }

    /// A tracked path as seen from the current directory, quoted if need be.
    pub fn display(&self, path: &[u8]) -> Vec<u8> {
        self.quote(&relative(path, &self.prefix))
    }

    /// A path and the end of its line, for a listing that `-z` leaves unquoted.
    pub fn listed(&self, path: &[u8], nul: bool) -> Vec<u8> {
        if nul { cat!(path, "\0") } else { cat!(self.quote(path), "\n") }
    }

    pub fn abbreviate(&self, id: Id) -> Result<String> {
        self.abbreviate_to(id, None)
    }

    /// At least `digits` digits, or the configured number, and as many more as tell the object from others.
    pub fn abbreviate_to(&self, id: Id, digits: Option<usize>) -> Result<String> {
        let config = self.config();
        let configured = || config.number("core.abbrev").or(config.is_off("core.abbrev").then_some(40));
        let digits = match digits.or_else(configured) {
            Some(40..) => return Ok(id.to_string()),
            Some(digits) => digits.max(4),
            None => {
                let packed: u64 = self.store.packs()?.iter().map(|pack| u64::from(pack.count)).sum();
                ((packed.max(1).ilog2() + 1).div_ceil(2) as usize).max(7)
            }
        };
        Ok(format!("{id:.*}", digits.max(self.store.unique_digits(id)?)))
    }
}
