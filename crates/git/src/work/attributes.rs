//! `.gitattributes`.

use std::cell::OnceCell;

use gix_attributes::glob::Pattern;
use gix_attributes::glob::pattern::Mode as Shape;
use gix_attributes::parse::Kind as Line;
use gix_attributes::{AssignmentRef, StateRef};

use crate::prelude::*;

#[derive(Clone, PartialEq, Eq)]
pub enum State {
    Set,
    Unset,
    Value(String),
    Unspecified,
}

/// What a line of an attributes file is about.
enum Subject {
    Paths(Pattern),
    Macro(String),
}

struct Rule {
    subject: Subject,
    states: Vec<(String, State)>,
}

impl Rule {
    /// `path` starts at the directory of the rule's file.
    fn applies(&self, path: &[u8], is_directory: bool, ignores_case: bool) -> bool {
        match &self.subject {
            Subject::Macro(_) => false,
            Subject::Paths(pattern) if pattern.mode.contains(Shape::MUST_BE_DIR) && !is_directory => false,
            Subject::Paths(pattern) if pattern.mode & (Shape::NO_SUB_DIR | Shape::ABSOLUTE) == Shape::NO_SUB_DIR => {
                fnmatch(&pattern.text, split_path(path).1, ignores_case)
            }
            Subject::Paths(pattern) => wildmatch(&pattern.text, path, ignores_case),
        }
    }

    fn defines(&self, name: &str) -> bool {
        matches!(&self.subject, Subject::Macro(own) if own == name)
    }
}

type Rules = Rc<Vec<Rule>>;

/// The files that have been read.
#[derive(Default)]
pub struct Attributes {
    directories: RefCell<HashMap<Vec<u8>, Rules>>,
    staged: RefCell<HashMap<Vec<u8>, Id>>,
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

/// A line with a negative pattern or a malformed name is left out whole, as in git.
fn parse(text: &[u8]) -> Rules {
    let state = |assignment: AssignmentRef<'_>| {
        let state = match assignment.state {
            StateRef::Set => State::Set,
            StateRef::Unset => State::Unset,
            StateRef::Value(value) => State::Value(string(value.as_bstr())),
            StateRef::Unspecified => State::Unspecified,
        };
        (assignment.name.as_str().to_owned(), state)
    };
    let rules = gix_attributes::parse(text).flatten().filter_map(|(kind, assignments, _)| {
        let subject = match kind {
            Line::Pattern(pattern) => Subject::Paths(pattern),
            Line::Macro(name) => Subject::Macro(name.as_str().to_owned()),
        };
        Some(Rule { subject, states: assignments.map(|found| found.ok().map(state)).collect::<Option<_>>()? })
    });
    Rc::new(rules.collect())
}

impl Attributes {
    /// Notes the `.gitattributes` that `index` has, which stand in for those missing from the work tree.
    pub fn note_staged(&self, index: &Index) {
        let files = index.entries.iter().filter(|entry| {
            entry.path.ends_with(b".gitattributes") && matches!(entry.stage, 0 | 2) && entry.version.mode.is_regular()
        });
        self.staged.replace(files.map(|entry| (entry.path.clone(), entry.version.id)).collect());
    }
}

impl Repo {
    fn rules_of(&self, directory: &[u8]) -> Result<Rules> {
        if let Some(rules) = self.attributes.directories.borrow().get(directory) {
            return Ok(rules.clone());
        }
        let mut rules = Rules::default();
        if let Some(top) = self.top.as_ref().filter(|_| !self.attributes.only_assumed.get()) {
            let path = cat!(directory, ".gitattributes");
            if let Some(text) = self.read_control_file(&cat!(top, path))? {
                rules = parse(&text);
            } else if let Some(&id) = self.attributes.staged.borrow().get(&path) {
                rules = self.store.find(id)?.map(|blob| parse(&blob.data)).unwrap_or_default();
            }
        }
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
        let mut names = Vec::new();
        for rule in self.rules_of(b"")?.iter() {
            if let Subject::Macro(name) = &rule.subject {
                names.push(name.clone());
            }
            names.extend(rule.states.iter().map(|state| state.0.clone()));
        }
        Ok(names)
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
        let (is_directory, ignores_case) = (path.ends_with(b"/"), self.config().is_on("core.ignorecase"));
        for (start, rules) in files.iter().rev() {
            let path = path::trim_trailing_slashes(&path[*start..]);
            for rule in rules.iter().rev() {
                let applies = rule.applies(path, is_directory, ignores_case);
                let mut pending = if applies { rule.states.clone() } else { Vec::new() };
                while let Some((name, state)) = pending.pop() {
                    self.process.check()?;
                    if found.0.iter().any(|known| known.0 == name) {
                        continue;
                    }
                    let mut macros = files.iter().rev().filter(|file| file.0 == 0).flat_map(|file| file.1.iter().rev());
                    match macros.find(|rule| rule.defines(&name)) {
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
