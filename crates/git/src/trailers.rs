//! The lines such as `Fixes: #12` that end a message.

use crate::prelude::*;

/// A line of the last paragraph, with the indented lines that continue it.
#[derive(Clone)]
pub struct Trailer {
    /// None for a line that only stands among trailers.
    pub key: Option<Vec<u8>>,
    pub value: Vec<u8>,
}

impl Trailer {
    pub fn has_key(&self, key: &[u8]) -> bool {
        self.key.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(key))
    }

    pub fn unfolded(&self) -> Vec<u8> {
        self.value.lines().map(<[u8]>::trim_ascii).collect::<Vec<_>>().join(&b' ')
    }

    /// One that is given as `KEY:VALUE` or `KEY=VALUE`. The key may be a configured alias.
    pub fn given(repo: &Repo, text: &[u8]) -> Self {
        let (key, value) = text.split_at(text.find_byteset(b":=").unwrap_or(text.len()));
        let (key, config) = (key.trim_ascii(), repo.config());
        let key = config.get(&format!("trailer.{}.key", string(key))).unwrap_or(key);
        let key = key.trim_end_with(|letter| matches!(letter, ':' | ' ')).to_vec();
        Self { key: Some(key), value: value.get(1..).unwrap_or_default().trim_ascii().to_vec() }
    }

    pub fn line(&self) -> Vec<u8> {
        cat!(self.key.as_ref().map(|key| cat!(key, ": ")), self.value, "\n")
    }
}

fn key_and_value(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (key, value) = line.split_once_str(":")?;
    let key = key.trim_ascii_end();
    (!key.is_empty() && key.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'-')).then_some((key, value))
}

fn are_trailers(paragraph: &[u8]) -> bool {
    let is_gits =
        |line: &[u8]| line.starts_with(b"Signed-off-by: ") || line.starts_with(b"(cherry picked from commit ");
    let lines: Vec<_> = paragraph.lines().filter(|line| !matches!(line, [b' ' | b'\t' | b'#', ..])).collect();
    let count = lines.iter().filter(|line| is_gits(line) || key_and_value(line).is_some()).count();
    count > 0 && (count == lines.len() || (paragraph.lines().any(is_gits) && count * 4 >= lines.len()))
}

/// A message in three parts.
pub struct Parts<'a> {
    pub text: &'a [u8],
    /// Empty if there are no trailers.
    pub block: &'a [u8],
    /// Blank lines and comments.
    pub rest: &'a [u8],
}

impl<'a> Parts<'a> {
    pub fn of(message: &'a [u8]) -> Self {
        // A subject may start with `#`.
        let ignored = lines(message)
            .into_iter()
            .skip(usize::from(message.starts_with(b"#")))
            .rev()
            .take_while(|line| matches!(line, [b'#' | b'\n', ..]));
        let (all, rest) = message.split_at(message.len() - ignored.map(<[u8]>::len).sum::<usize>());
        let start = all.rfind("\n\n").map(|gap| gap + 2).filter(|&start| are_trailers(&all[start..]));
        let (text, block) = all.split_at(start.unwrap_or(all.len()));
        Self { text, block, rest }
    }

    pub fn trailers(&self) -> Vec<Trailer> {
        let mut found: Vec<Trailer> = Vec::new();
        for line in self.block.lines().filter(|line| !line.starts_with(b"#")) {
            match (found.last_mut(), key_and_value(line)) {
                (Some(Trailer { key: Some(_), value }), _) if matches!(line, [b' ' | b'\t', ..]) => {
                    put!(*value, "\n", line)
                }
                (_, Some((key, value))) => {
                    found.push(Trailer { key: Some(key.to_vec()), value: value.trim_ascii().to_vec() })
                }
                (_, None) => found.push(Trailer { key: None, value: line.to_vec() }),
            }
        }
        found
    }

    /// The message with `block` in place of its trailers.
    pub fn with(&self, block: &[u8]) -> Vec<u8> {
        cat!(
            chomp(self.text),
            (!self.text.is_empty()).then_some("\n"),
            self.block.is_empty().then_some("\n"),
            block,
            self.rest
        )
    }
}

/// Adds a line to the trailers of a finished message, in which a line that starts with `#` is text.
pub fn append(message: &mut Vec<u8>, line: &[u8]) {
    let parts = Parts::of(message);
    if parts.rest.contains(&b'#') {
        *message = cat!(chomp(message), "\n", parts.block.is_empty().then_some("\n"), line, "\n");
    } else {
        insert(message, line);
    }
}

/// Adds a line to the trailers, above any comments at the end, unless it is the last one already.
pub fn insert(message: &mut Vec<u8>, line: &[u8]) {
    let parts = Parts::of(message);
    if parts.block.lines().next_back() != Some(line) {
        // An empty message keeps a line for its subject.
        let before = (parts.text.is_empty() || !parts.block.is_empty()).then(|| cat!(chomp(parts.block), "\n"));
        *message = parts.with(&cat!(before, line, "\n"));
    }
}

/// Where a new trailer goes, and what becomes of it if its key is there or not. The words are git's, in lower case.
pub struct Policy {
    pub place: String,
    pub if_exists: String,
    pub if_missing: String,
}

impl Policy {
    pub fn configured(repo: &Repo) -> Self {
        let get = |key, usual: &str| repo.config().text(key).unwrap_or_else(|| usual.to_owned()).to_lowercase();
        Self {
            place: get("trailer.where", "end"),
            if_exists: get("trailer.ifexists", "addIfDifferentNeighbor"),
            if_missing: get("trailer.ifmissing", "add"),
        }
    }

    pub fn add(&self, trailers: &mut Vec<Trailer>, new: Trailer) {
        let is_after = matches!(&*self.place, "end" | "after");
        let is_kin = |other: &Trailer| other.has_key(new.key.as_deref().unwrap_or_default());
        let is_same = |other: &Trailer| is_kin(other) && other.value.eq_ignore_ascii_case(&new.value);
        let Some(kin) = (if is_after { trailers.iter().rposition(is_kin) } else { trailers.iter().position(is_kin) })
        else {
            if self.if_missing == "add" {
                trailers.insert(if is_after { trailers.len() } else { 0 }, new);
            }
            return;
        };
        let neighbour = match &*self.place {
            "end" => trailers.len() - 1,
            "start" => 0,
            _ => kin,
        };
        match &*self.if_exists {
            "donothing" => {}
            "addifdifferent" if trailers.iter().any(is_same) => {}
            "addifdifferentneighbor" if is_same(&trailers[neighbour]) => {}
            rule => {
                trailers.insert(neighbour + usize::from(is_after), new);
                if rule == "replace" {
                    trailers.remove(kin + usize::from(!is_after));
                }
            }
        }
    }
}

/// `message` with the values of `--trailer`.
pub fn with_given(repo: &Repo, message: &[u8], given: &[&[u8]]) -> Vec<u8> {
    if given.is_empty() {
        return message.to_vec();
    }
    let (parts, policy) = (Parts::of(message), Policy::configured(repo));
    let mut trailers = parts.trailers();
    given.iter().for_each(|text| policy.add(&mut trailers, Trailer::given(repo, text)));
    parts.with(&trailers.iter().flat_map(Trailer::line).collect::<Vec<_>>())
}
