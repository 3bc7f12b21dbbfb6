//! `working-tree-encoding`: files that are stored as UTF-8, and kept in the work tree as something else.

use crate::prelude::*;
use crate::text::shell_quote;

const MARKS_16: [&[u8]; 2] = [b"\xff\xfe", b"\xfe\xff"];
const MARKS_32: [&[u8]; 2] = [b"\xff\xfe\0\0", b"\0\0\xfe\xff"];

/// The rest of a name such as `utf-16le`, in capitals.
fn utf_form(encoding: &str) -> Option<String> {
    Some(encoding.to_uppercase().strip_prefix("UTF")?.trim_start_matches('-').to_owned())
}

pub fn is_utf8(encoding: &str) -> bool {
    encoding.is_empty() || utf_form(encoding).as_deref() == Some("8")
}

impl Repo {
    /// git uses the C library's iconv, and the sandbox's command is the same thing.
    fn recode(&self, data: &[u8], from: &str, to: &str) -> Result<Option<Vec<u8>>> {
        let [from, to] = [from, to].map(|name| shell_quote(name.as_bytes()));
        self.run_filter(&cat!("/usr/bin/iconv 2>/dev/null -f ", from, " -t ", to), &[], data)
    }

    /// Why `data` has a byte order mark that it must not have, or lacks one that it must.
    fn mark_fault(&self, path: &[u8], encoding: &str, data: &[u8]) -> Option<Vec<u8>> {
        let form = utf_form(encoding)?;
        let (bits, order) = form.split_at_checked(2).filter(|parts| matches!(parts.0, "16" | "32"))?;
        let has_mark = if bits == "16" { MARKS_16 } else { MARKS_32 }.iter().any(|mark| data.starts_with(mark));
        let (rule, advice) = match (order, has_mark) {
            ("LE" | "BE", true) => ("prohibited", format!("contains a byte order mark (BOM). Please use UTF-{bits}")),
            ("", false) => (
                "required",
                format!(
                    "is missing a byte order mark (BOM). Please use UTF-{bits}BE or UTF-{bits}LE (depending on the byte order)"
                ),
            ),
            _ => return None,
        };
        self.hint(&cat!("The file '", path, "' ", advice, " as working-tree-encoding."));
        Some(cat!("BOM is ", rule, " in '", path, "' if encoded as ", encoding))
    }

    /// A file that is not in its encoding is compared as it is, but never stored.
    pub(super) fn decoded(&self, path: &[u8], encoding: &str, data: Vec<u8>, stores: bool) -> Result<Vec<u8>> {
        if data.is_empty() {
            return Ok(data);
        }
        let from = if utf_form(encoding).as_deref() == Some("16LE-BOM") { "UTF-16" } else { encoding };
        let fault = match self.mark_fault(path, encoding, &data) {
            Some(fault) => fault,
            None => match self.recode(&data, from, "UTF-8")? {
                Some(text) => return Ok(text),
                None => cat!("failed to encode '", path, "' from ", encoding, " to UTF-8"),
            },
        };
        if stores {
            return Err(Error::Fatal(fault));
        }
        tell!(self, "error: ", fault);
        Ok(data)
    }

    pub(super) fn encoded(&self, path: &[u8], encoding: &str, text: Vec<u8>) -> Result<Vec<u8>> {
        if text.is_empty() {
            return Ok(text);
        }
        let (mark, to) = match utf_form(encoding).as_deref() {
            Some("16LE-BOM") => (MARKS_16[0], "UTF-16LE"),
            Some("16BE-BOM") => (MARKS_16[1], "UTF-16BE"),
            _ => (&b""[..], encoding),
        };
        let data = self.recode(&text, "UTF-8", to)?;
        if data.is_none() {
            tell!(self, "error: failed to encode '", path, "' from UTF-8 to ", encoding);
        }
        Ok(data.map_or(text, |data| cat!(mark, data)))
    }
}
