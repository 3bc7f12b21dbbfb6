//! What happens to contents between the work tree and the repository: line ends, encodings, `ident` and filters.

use super::attributes::State;
use crate::prelude::*;

#[derive(Default)]
pub struct LineEnds {
    pub crlf: usize,
    pub lone_lf: usize,
    pub is_binary: bool,
}

impl LineEnds {
    pub fn of(data: &[u8]) -> Self {
        let count = |is: fn(&u8) -> bool| data.iter().filter(|byte| is(byte)).count();
        let (crlf, cr, lf) =
            (data.find_iter("\r\n").count(), count(|&byte| byte == b'\r'), count(|&byte| byte == b'\n'));
        let odd = count(|&byte| byte == 127 || (byte < 32 && !b"\x08\t\x1b\x0c\r\n".contains(&byte)));
        let printable = data.len() - odd - cr - lf;
        let is_binary = cr > crlf || data.contains(&0) || printable >> 7 < odd - usize::from(data.ends_with(b"\x1a"));
        Self { crlf, lone_lf: lf - crlf, is_binary }
    }
}

/// How one path is converted.
#[derive(Default, PartialEq)]
pub struct Conversion {
    is_text: bool,
    /// Whether it is text only if it looks so.
    is_guessed: bool,
    wants_crlf: bool,
    expands_ident: bool,
    encoding: Option<String>,
    filter: Option<String>,
}

impl Conversion {
    pub fn is_needed(&self) -> bool {
        self.is_text || self.expands_ident || self.encoding.is_some() || self.filter.is_some()
    }

    fn adds_cr(&self, ends: &LineEnds) -> bool {
        self.is_text && self.wants_crlf && ends.lone_lf > 0 && !(self.is_guessed && (ends.is_binary || ends.crlf > 0))
    }
}

/// Replaces each `$Id$` or `$Id: … $`.
fn replace_ident(data: &[u8], with: &[u8]) -> Vec<u8> {
    let (mut out, mut rest) = (Vec::new(), data);
    while let Some((before, after)) = rest.split_once_str("$Id") {
        let end = after.find_byteset("$\n").filter(|&end| after[end] == b'$' && (end == 0 || after[0] == b':'));
        put!(out, before, if end.is_some() { with } else { &b"$Id"[..] });
        rest = &after[end.map_or(0, |end| end + 1)..];
    }
    cat!(out, rest)
}

impl Repo {
    pub fn conversion(&self, path: &[u8]) -> Result<Conversion> {
        let (found, config) = (self.attributes_of(path)?, self.config());
        let encoding = match found.get("working-tree-encoding") {
            State::Set => die!("true/false are no valid working-tree-encodings"),
            State::Value(name) if !super::encoding::is_utf8(name) => Some(name.clone()),
            _ => None,
        };
        let (is_always, is_input) = (config.is_on("core.autocrlf"), config.get("core.autocrlf") == Some(b"input"));
        let text = Some(found.get("text")).filter(|&state| *state != State::Unspecified).unwrap_or(found.get("crlf"));
        let eol = found.value("eol").filter(|eol| matches!(*eol, "lf" | "crlf"));
        let (is_text, is_guessed) = match text {
            State::Unset => (false, false),
            State::Value(value) => (true, value == "auto"),
            State::Unspecified if eol.is_none() => (is_always || is_input, true),
            _ => (true, false),
        };
        let has_driver = |name: &&str| {
            ["clean", "smudge", "required"].iter().any(|key| config.get(&format!("filter.{name}.{key}")).is_some())
        };
        Ok(Conversion {
            is_text,
            is_guessed,
            wants_crlf: eol
                .map_or(is_always || (!is_input && config.get("core.eol") == Some(b"crlf")), |eol| eol == "crlf"),
            expands_ident: *found.get("ident") == State::Set,
            encoding,
            filter: found.value("filter").filter(has_driver).map(str::to_owned),
        })
    }

    fn filter(&self, conversion: &Conversion, direction: &str, path: &[u8], data: Vec<u8>) -> Result<Vec<u8>> {
        let Some(name) = &conversion.filter else { return Ok(data) };
        let config = self.config();
        if let Some(command) = config.get(&format!("filter.{name}.{direction}")) {
            match self.run_filter(&command.replace("%f", crate::text::shell_quote(path)), &[], &data)? {
                Some(filtered) => return Ok(filtered),
                None => tell!(self, "error: external filter '", command, "' failed"),
            }
        }
        if config.is_on(&format!("filter.{name}.required")) {
            die!(path, ": ", direction, " filter '", name, "' failed");
        }
        Ok(data)
    }

    /// A file's contents as they are stored. `staged` is what the index has; `warns` says that they will be stored.
    pub fn to_stored(&self, path: &[u8], data: Vec<u8>, staged: Version, warns: bool) -> Result<Vec<u8>> {
        let conversion = self.conversion(path)?;
        let mut data = self.filter(&conversion, "clean", path, data)?;
        if let Some(encoding) = &conversion.encoding {
            data = self.decoded(path, encoding, data, warns)?;
        }
        if let Some(ends) =
            conversion.is_text.then(|| LineEnds::of(&data)).filter(|ends| !(conversion.is_guessed && ends.is_binary))
        {
            // A file that was committed with CRLF keeps them, until it is renormalized.
            let keeps_cr =
                conversion.is_guessed && ends.crlf > 0 && staged.mode.is_regular() && staged.id != Id::EMPTY_BLOB && {
                    let old = LineEnds::of(&self.store.blob(staged.id)?);
                    old.crlf > 0 && !old.is_binary
                };
            let stored = if keeps_cr {
                LineEnds { ..ends }
            } else {
                LineEnds { crlf: 0, lone_lf: ends.lone_lf + ends.crlf, ..ends }
            };
            let replaced = match conversion.adds_cr(&stored) {
                true => (ends.lone_lf > 0).then_some(("LF", "CRLF")),
                false => (ends.crlf > stored.crlf).then_some(("CRLF", "LF")),
            };
            match (replaced.filter(|_| warns), self.config().flag("core.safecrlf")) {
                (None, _) | (_, Some(false)) => {}
                (Some((from, to)), Some(true)) => die!(from, " would be replaced by ", to, " in ", path),
                (Some((from, to)), None) => {
                    tell!(
                        self,
                        "warning: in the working copy of '",
                        path,
                        "', ",
                        from,
                        " will be replaced by ",
                        to,
                        " the next time Git touches it"
                    );
                }
            }
            if ends.crlf > stored.crlf {
                data = data.replace("\r\n", "\n");
            }
        }
        Ok(if conversion.expands_ident { replace_ident(&data, b"$Id$") } else { data })
    }

    /// A blob's contents as the work tree should have them.
    pub fn to_working(&self, path: &[u8], blob: Rc<Vec<u8>>) -> Result<Rc<Vec<u8>>> {
        let conversion = self.conversion(path)?;
        if !conversion.is_needed() {
            return Ok(blob);
        }
        let mut data = Rc::unwrap_or_clone(blob);
        if conversion.expands_ident {
            data = replace_ident(&data, &cat!("$Id: ", Id::of(Kind::Blob, &data)?, " $"));
        }
        if conversion.wants_crlf && conversion.adds_cr(&LineEnds::of(&data)) {
            data = data.replace("\r\n", "\n").replace("\n", "\r\n");
        }
        if let Some(encoding) = &conversion.encoding {
            data = self.encoded(path, encoding, data)?;
        }
        self.filter(&conversion, "smudge", path, data).map(Rc::new)
    }
}
