//! What the makefiles say about each file, and how far its update has come.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use foldhash::HashMap;
use sunaba_vfs::Timestamp;

use crate::make::{Place, Text};
use crate::variables::{Assignment, Table};
use crate::words::{Pattern, words};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Id(usize);

pub struct Recipe {
    pub lines: Vec<Text>,
    /// Of the first line.
    pub place: Option<Place>,
}

#[derive(Clone, Copy)]
pub struct Prerequisite {
    pub id: Id,
    pub is_order_only: bool,
}

/// A file's age, in an order where the greater forces the lesser to be remade.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Age {
    /// Named by `-o`.
    Ancient,
    Modified(Timestamp),
    /// Named by `-W`, or remade in pretence.
    Fresh,
    Missing,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Progress {
    #[default]
    Unseen,
    /// Its prerequisites are being visited; meeting it again means a cycle.
    Visiting,
    /// It waits for a prerequisite's job, as of this pass over the goals.
    Waiting(u64),
    Running,
    Done,
    Failed,
}

#[derive(Default)]
pub struct Target {
    pub name: Rc<[u8]>,
    pub has_rule: bool,
    /// Some rule names it as a prerequisite.
    pub is_mentioned: bool,
    pub prerequisites: Vec<Prerequisite>,
    /// From `.EXTRA_PREREQS`: no automatic variable lists them.
    pub extra_prerequisites: Vec<Prerequisite>,
    /// Lists for `.SECONDEXPANSION`, each with whether it belongs to the rule with the recipe.
    pub unexpanded: Vec<(Text, bool)>,
    pub recipe: Option<Rc<Recipe>>,
    pub stem: Option<Text>,
    /// The targets that one run of the recipe makes.
    pub made_with: Rc<[Id]>,
    /// Its double-colon rules, each as a target of the same name.
    pub alternatives: Vec<Id>,
    pub is_alternative: bool,
    pub variables: Rc<Table>,
    pub is_phony: bool,
    /// Made only when something that needs it is out of date, and then deleted.
    pub is_intermediate: bool,
    pub is_precious: bool,
    pub is_secondary: bool,
    pub is_silent: bool,
    pub ignores_errors: bool,

    pub is_prepared: bool,
    /// The target that first needed it, whose variables it inherits.
    pub needed_by: Option<Id>,
    /// Where `vpath` found it.
    pub found_at: Option<Text>,
    pub age: Option<Age>,
    pub progress: Progress,
    pub was_remade: bool,
}

impl Target {
    pub fn path(&self) -> &[u8] {
        self.found_at.as_deref().unwrap_or(&self.name)
    }
}

pub struct PatternRule {
    pub targets: Vec<Pattern>,
    pub prerequisites: Text,
    pub recipe: Option<Rc<Recipe>>,
    /// Its prerequisites must exist; no other pattern rule may make them.
    pub is_terminal: bool,
    pub expands_again: bool,
}

impl PatternRule {
    pub fn has_same_head(&self, other: &Self) -> bool {
        self.targets == other.targets && words(&self.prerequisites).eq(words(&other.prerequisites))
    }
}

#[derive(Default)]
pub struct Rules {
    targets: Vec<Target>,
    ids: HashMap<Rc<[u8]>, Id>,
    pub pattern_rules: Vec<Rc<PatternRule>>,
    pub pattern_variables: Vec<(Pattern, Assignment)>,
    /// From `vpath`: a pattern and its folders.
    pub search_paths: Vec<(Pattern, Text)>,
}

impl Rules {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + use<> {
        (0..self.targets.len()).map(Id)
    }

    pub fn find(&self, name: &[u8]) -> Option<&Target> {
        self.ids.get(name).map(|&id| &self[id])
    }

    pub fn intern(&mut self, name: &[u8]) -> Id {
        self.ids.get(name).copied().unwrap_or_else(|| {
            let (id, name) = (Id(self.targets.len()), Rc::<[u8]>::from(name));
            self.targets.push(Target { name: name.clone(), ..Target::default() });
            self.ids.insert(name, id);
            id
        })
    }

    /// Whether a special target such as `.ONESHELL` has a rule.
    pub fn is_declared(&self, special: &str) -> bool {
        self.find(special.as_bytes()).is_some_and(|target| target.has_rule)
    }

    /// The prerequisites of a special target.
    pub fn listed_by(&self, special: &str) -> Vec<Id> {
        self.find(special.as_bytes()).iter().flat_map(|target| &target.prerequisites).map(|it| it.id).collect()
    }

    /// Whether a special target is declared without prerequisites, and so holds for every target.
    pub fn holds_for_all(&self, special: &str) -> bool {
        self.find(special.as_bytes()).is_some_and(|target| target.has_rule && target.prerequisites.is_empty())
    }

    pub fn add_alternative(&mut self, owner: Id) -> Id {
        let id = Id(self.targets.len());
        self.targets.push(Target {
            name: self[owner].name.clone(),
            has_rule: true,
            is_alternative: true,
            ..Target::default()
        });
        self[owner].alternatives.push(id);
        id
    }

    /// Those of the rule with the recipe come first, so that `$<` is one of them.
    pub fn add_prerequisites(&mut self, id: Id, names: impl IntoIterator<Item = (Text, bool)>, in_front: bool) {
        let add = |(name, is_order_only): (Text, bool)| {
            let id = self.intern(&name);
            self[id].is_mentioned = true;
            Prerequisite { id, is_order_only }
        };
        let (new, list) = (Vec::from_iter(names.into_iter().map(add)), &mut self[id].prerequisites);
        let at = if in_front { 0 } else { list.len() };
        list.splice(at..at, new);
    }

    /// Replaces a rule with the same targets and prerequisites.
    pub fn add_pattern_rule(&mut self, rule: PatternRule) {
        self.pattern_rules.retain(|old| !old.has_same_head(&rule));
        self.pattern_rules.push(Rc::new(rule));
    }

    /// Marks the targets that `.PHONY` and its like name.
    pub fn apply_special_targets(&mut self) {
        type Mark = fn(&mut Target);
        let marks: [(&str, Mark); 6] = [
            (".PHONY", |target| (target.is_phony, target.has_rule) = (true, true)),
            (".PRECIOUS", |target| target.is_precious = true),
            (".INTERMEDIATE", |target| target.is_intermediate = true),
            (".SECONDARY", |target| (target.is_intermediate, target.is_secondary) = (true, true)),
            (".SILENT", |target| target.is_silent = true),
            (".IGNORE", |target| target.ignores_errors = true),
        ];
        for (special, mark) in marks {
            for id in self.listed_by(special) {
                self[id].alternatives.clone().into_iter().chain([id]).for_each(|id| mark(&mut self[id]));
            }
        }
    }
}

impl Index<Id> for Rules {
    type Output = Target;

    fn index(&self, id: Id) -> &Target {
        &self.targets[id.0]
    }
}

impl IndexMut<Id> for Rules {
    fn index_mut(&mut self, id: Id) -> &mut Target {
        &mut self.targets[id.0]
    }
}
