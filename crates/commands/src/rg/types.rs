//! File types: names for sets of globs.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use sunaba_process::{Failure, Given, Outcome, Output};
use sunaba_text::ignore::{GlobList, PathGlob, Problem};

/// ripgrep's types, as `--type-list` prints them.
const BUILT_IN: &str = include_str!("types.txt");

type Definitions<'a> = BTreeMap<&'a [u8], Vec<&'a [u8]>>;

/// The types that `-t` and `-T` chose.
pub(super) struct Types<'a> {
    changes: &'a [Given<'a>],
    /// Each glob with whether it selects.
    chosen: GlobList<(&'a [u8], bool)>,
    any_selected: bool,
}

fn definitions<'a>(changes: &[Given<'a>]) -> Result<Definitions<'a>, Failure> {
    let built_in = BUILT_IN.lines().filter_map(|line| line.split_once(": "));
    let mut types: Definitions =
        built_in.map(|(name, globs)| (name.as_bytes(), globs.split(", ").map(str::as_bytes).collect())).collect();
    let malformed = || Failure::new("invalid definition (format is type:glob, e.g., html:*.html)");
    for change in changes {
        if change.name == "type-clear" {
            types.remove(change.bytes());
        } else if change.name == "type-add" {
            let (name, globs) = match change.bytes().split_str(":").collect::<Vec<_>>()[..] {
                [name, glob] if !glob.is_empty() => (name, vec![glob]),
                [name, b"include", others] => {
                    let others: Option<Vec<_>> = others.split_str(",").map(|other| types.get(other)).collect();
                    (name, others.ok_or_else(malformed)?.into_iter().flatten().copied().collect())
                }
                _ => return Err(malformed()),
            };
            if name.is_empty() || name == b"all" || !name.chars().all(char::is_alphanumeric) {
                return Err(malformed());
            }
            let defined = types.entry(name).or_default();
            defined.extend(globs);
            defined.sort_unstable();
            defined.dedup();
        }
    }
    Ok(types)
}

impl<'a> Types<'a> {
    pub fn new(changes: &'a [Given<'a>]) -> Result<Self, Failure> {
        let malformed = |pattern: &[u8], why: &str| Failure::new(Problem::describe(pattern, why));
        let mut chosen = Vec::new();
        let types = if changes.is_empty() { Definitions::new() } else { definitions(changes)? };
        for change in changes.iter().filter(|change| matches!(change.name, "type" | "type-not")) {
            let name = change.bytes();
            if name != b"all" && !types.contains_key(name) {
                return Err(Failure::new(format_args!("unrecognized file type: {}", name.as_bstr())));
            }
            for pattern in types.iter().filter(|(key, _)| name == b"all" || name == **key).flat_map(|entry| entry.1) {
                let glob = PathGlob::new(&pattern.to_str_lossy(), false).map_err(|why| malformed(pattern, &why))?;
                chosen.push((glob, (*pattern, change.name == "type")));
            }
        }
        let mut failure = None;
        let chosen = GlobList::new(chosen, |(pattern, _), why| failure = Some(malformed(pattern, &why)));
        let any_selected = chosen.values().any(|(_, selects)| *selects);
        failure.map_or(Ok(Self { changes, any_selected, chosen }), Err)
    }

    /// Whether a file of this name is wanted, if the types have a say.
    pub fn wants(&self, name: &[u8]) -> Option<bool> {
        let last = self.chosen.last_match(name, |_| true);
        last.map(|(_, selects)| *selects).or(self.any_selected.then_some(false))
    }

    pub fn list(&self, out: Output) -> Outcome {
        for (name, globs) in definitions(self.changes)? {
            out.write_line(&[name, &bstr::join(", ", globs)].join(&b": "[..]), b'\n')?;
        }
        Ok(0)
    }
}
