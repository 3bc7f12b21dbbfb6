//! `.gitattributes`.

use std::cell::OnceCell;

use crate::prelude::*;

#[derive(Clone, PartialEq, Eq)]
pub enum State {
    Set,
    Unset,
    Value(String),
    Unspecified,
}

struct Rule {
    pattern: Vec<u8>,
    states: Vec<(String, State)>,
}

type Rules = Rc<Vec<Rule>>;

/// The files that have been read.
#[derive(Default)]
pub struct Attributes {
    directories: RefCell<HashMap<Vec<u8>, Rules>>,
    /// The files of the work tree do not count.
    pub only_assumed: Cell<bool>,
    /// The user's file and `info/attributes`.
    outer: OnceCell<[Rules; 2]>,
}

/// The attributes of one path.
#[derive(Default)]
pub struct Found(pub Vec<(String, State)>);

impl Found {
    pub fn get(&self, name: &str) -> &State {
        self.0.iter().find(|found| found.0 == name).map_or(&State::Unspecified, |found| &found.1)
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        if let State::Value(value) = self.get(name) { Some(value) } else { None }
    }
}

fn parse(text: &[u8]) -> Rules {
    let state = |word: &str| match (word.split_once('='), word.split_at_checked(1)) {
        (_, Some(("-", name))) => (name.to_owned(), State::Unset),
        (_, Some(("!", name))) => (name.to_owned(), State::Unspecified),
        (Some((name, value)), _) => (name.to_owned(), State::Value(value.to_owned())),
        _ => (word.to_owned(), State::Set),
    };
    let rule = |line: &[u8]| {
        let (plain, rest) = line.split_at(line.find_byteset(b" \t").unwrap_or(line.len()));
        let (pattern, rest) = crate::text::unquote(line).unwrap_or((plain.to_vec(), rest));
        Rule { pattern, states: string(rest).split_whitespace().map(state).collect() }
    };
    Rc::new(
        without_bom(text)
            .lines()
            .map(<[u8]>::trim_ascii)
            .filter(|line| !matches!(line, [] | [b'#' | b'!', ..]))
            .map(rule)
            .collect(),
    )
}

impl Repo {
    fn rules_of(&self, directory: &[u8]) -> Result<Rules> {
        if let Some(rules) = self.attributes.directories.borrow().get(directory) {
            return Ok(rules.clone());
        }
        let file = self
            .top
            .as_ref()
            .filter(|_| !self.attributes.only_assumed.get())
            .map(|top| self.read_control_file(&cat!(top, directory, ".gitattributes")));
        let rules = parse(&file.transpose()?.flatten().unwrap_or_default());
        self.attributes.directories.borrow_mut().insert(directory.to_vec(), rules.clone());
        Ok(rules)
    }

    /// A `.gitignore` or `.gitattributes` of the work tree, which counts only as a regular file.
    pub fn read_control_file(&self, path: &[u8]) -> Result<Option<Vec<u8>>> {
        if self.process.fs().symlink_metadata(path).is_ok_and(|file| file.is_file()) {
            self.read_optional(path)
        } else {
            Ok(None)
        }
    }

    /// Takes the attributes from `path`, if it is a `.gitattributes`, as they are in `version` and not on disk.
    pub fn assume_attributes(&self, path: &[u8], version: Version) -> Result {
        if let (directory, b".gitattributes") = split_path(path) {
            let rules = if version.mode.is_regular() { parse(&self.store.blob(version.id)?) } else { Rules::default() };
            self.attributes.directories.borrow_mut().insert(directory.to_vec(), rules);
        }
        Ok(())
    }

    /// The attributes that the top file names, in its order.
    pub fn attribute_names(&self) -> Result<Vec<String>> {
        Ok(self.rules_of(b"")?.iter().flat_map(|rule| &rule.states).map(|state| state.0.clone()).collect())
    }

    pub fn attributes_of(&self, path: &[u8]) -> Result<Found> {
        let [user, info] = match self.attributes.outer.get() {
            Some(outer) => outer,
            None => {
                let named = self
                    .config()
                    .get("core.attributesfile")
                    .map(|file| crate::config::expand_home(&self.process, file));
                let user = self
                    .read_optional(&named.unwrap_or_else(|| crate::config::user_file(&self.process, "attributes")))?;
                let outer = [user, self.read_state("info/attributes")?].map(|text| parse(&text.unwrap_or_default()));
                self.attributes.outer.get_or_init(|| outer)
            }
        };
        let mut files = vec![(0, user.clone()), (0, self.rules_of(b"")?)];
        for directory in ancestors(path::trim_trailing_slashes(path)) {
            files.push((directory.len() + 1, self.rules_of(&path[..=directory.len()])?));
        }
        files.push((0, info.clone()));

        let mut found = Found::default();
        let is_directory = path.ends_with(b"/");
        for (start, rules) in files.iter().rev() {
            let path = path::trim_trailing_slashes(&path[*start..]);
            for rule in rules.iter().rev() {
                let pattern = rule.pattern.strip_suffix(b"/").filter(|_| is_directory).unwrap_or(&rule.pattern);
                let applies = match pattern.contains(&b'/') {
                    true => wildmatch(pattern.strip_prefix(b"/").unwrap_or(pattern), path, false),
                    false => !pattern.starts_with(b"[attr]") && fnmatch(pattern, split_path(path).1, false),
                };
                let mut pending = if applies { rule.states.clone() } else { Vec::new() };
                while let Some((name, state)) = pending.pop() {
                    if found.0.iter().any(|known| known.0 == name) {
                        continue;
                    }
                    let mut macros = files.iter().rev().filter(|file| file.0 == 0).flat_map(|file| file.1.iter().rev());
                    match macros.find(|rule| rule.pattern.strip_prefix(b"[attr]") == Some(name.as_bytes())) {
                        _ if state != State::Set => {}
                        Some(definition) => pending.extend(definition.states.iter().cloned()),
                        None if name == "binary" => {
                            pending.extend(["diff", "merge", "text"].map(|name| (name.to_owned(), State::Unset)))
                        }
                        None => {}
                    }
                    found.0.push((name, state));
                }
            }
        }
        Ok(found)
    }
}
