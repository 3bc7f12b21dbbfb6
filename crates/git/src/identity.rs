//! Who is committing, and when.

use sunaba_process::{HOST_NAME, USER_NAME};

use crate::prelude::*;

impl Repo {
    fn identity(&self, role: &str) -> Result<Signature> {
        let config = self.config();
        let variable = |field: &str| self.env(&format!("GIT_{role}_{field}").to_uppercase());
        let field = |field: &str| {
            variable(field)
                .or_else(|| config.get(&format!("{role}.{field}")))
                .or_else(|| config.get(&format!("user.{field}")))
        };
        let time = match variable("date").filter(|date| !date.is_empty()) {
            Some(date) => self.parse_date(date, false).ok_or_else(|| fatal!("invalid date format: ", date))?,
            None => self.now(),
        };
        let email = field("email").or(self.env("EMAIL")).map_or_else(|| cat!(USER_NAME, "@", HOST_NAME), without_crud);
        let name = field("name").map_or_else(|| cat!(USER_NAME), without_crud);
        if name.is_empty() {
            die!("empty ident name (for <", email, ">) not allowed");
        }
        Ok(Signature { name, email, time })
    }

    pub fn author(&self) -> Result<Signature> {
        self.identity("author")
    }

    pub fn committer(&self) -> Result<Signature> {
        self.identity("committer")
    }
}

/// A name or address without what would break a commit's header.
pub fn without_crud(text: &[u8]) -> Vec<u8> {
    let is_kept = |byte: &u8| *byte > b' ' && !b",:;<>\"\\'".contains(byte);
    let (start, end) =
        (text.iter().position(is_kept).unwrap_or(0), text.iter().rposition(is_kept).map_or(0, |last| last + 1));
    text[start..end].iter().copied().filter(|byte| !b"\n<>".contains(byte)).collect()
}
