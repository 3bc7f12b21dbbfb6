//! Lists commits in git's order, with its simplification of history by paths.

use std::collections::VecDeque;

use super::ancestry::Queue;
use super::selection::{Order, Selection};
use crate::prelude::*;

const SEEN: u16 = 1;
const HIDDEN: u16 = 1 << 1;
/// Hidden by name, and not as an ancestor of such a commit.
const BOTTOM: u16 = 1 << 2;
const VISITED: u16 = 1 << 3;
/// It changes none of the paths.
const SAME: u16 = 1 << 4;
const SHOWN: u16 = 1 << 5;
pub const LEFT: u16 = 1 << 6;
/// The other side has the same change.
pub const EQUIVALENT: u16 = 1 << 7;
pub const BOUNDARY: u16 = 1 << 8;
const CHILD_SHOWN: u16 = 1 << 9;

/// How many hidden commits are read after the last that could matter, in case clocks were wrong.
const SLOP: usize = 5;

pub struct Walk<'r> {
    repo: &'r Repo,
    selection: Selection,
    queue: Queue,
    /// All candidates, where they must be known before the first is shown.
    list: Option<VecDeque<Id>>,
    /// The whole answer, when it is reversed or has come to its boundary.
    answer: Option<VecDeque<Id>>,
    marks: HashMap<Id, u16>,
    /// Where simplification has changed them.
    parents: HashMap<Id, Vec<Id>>,
    edge: Vec<Id>,
    decorated: HashSet<Id>,
    /// The name by which each commit was first reached, if that is wanted.
    pub sources: HashMap<Id, Rc<str>>,
}

impl<'r> Walk<'r> {
    pub fn new(repo: &'r Repo, selection: &Selection) -> Result<Self> {
        Self::tracing(repo, selection, false)
    }

    pub fn tracing(repo: &'r Repo, selection: &Selection, wants_sources: bool) -> Result<Self> {
        let (marks, parents, decorated, sources) = Default::default();
        let mut walk = Self {
            repo,
            selection: selection.clone(),
            queue: Queue::default(),
            list: None,
            answer: None,
            marks,
            parents,
            edge: Vec::new(),
            decorated,
            sources,
        };
        let mut named = VecDeque::new();
        for start in &selection.starts {
            let Some(id) = repo.peel_to(start.id, Kind::Commit)? else { continue };
            walk.mark(id, (u16::from(start.is_hidden) * (HIDDEN | BOTTOM)) | (u16::from(start.is_left) * LEFT));
            if start.is_hidden {
                walk.hide_ancestors(id)?;
            }
            if wants_sources {
                walk.sources.entry(id).or_insert_with(|| Rc::from(&*start.name));
            }
            if walk.enqueue(id)? {
                named.push_back(id);
            }
        }
        if selection.by_decoration {
            walk.decorated = repo
                .refs("refs/")?
                .iter()
                .map(|found| repo.peel(found.1))
                .chain(repo.head()?.map(Ok))
                .collect::<Result<_>>()?;
        }
        let has_hidden = selection.starts.iter().any(|start| start.is_hidden);
        if selection.ancestry_path && !has_hidden && selection.waypoints.is_empty() {
            die!("--ancestry-path given but there are no bottom commits");
        }
        if let Some(by_date) = selection.no_walk.filter(|_| !has_hidden) {
            for &id in &named {
                walk.simplify(id)?;
            }
            walk.list = Some(if by_date { std::iter::from_fn(|| walk.queue.pop()).collect() } else { named });
        } else if has_hidden
            || selection.order != Order::Any
            || selection.cherry.is_some()
            || selection.only_left.is_some()
        {
            // A commit that is met later can hide or precede an earlier one, so these cannot be shown as they come.
            let list = walk.limit()?;
            walk.list = Some(if selection.order == Order::Any { list.into() } else { walk.sort(&list)? });
            if selection.simplifies_merges && !selection.paths.is_empty() && !selection.first_parent {
                walk.drop_needless_merges()?;
            }
        }
        if selection.reverse {
            let all = walk.by_ref().collect::<Result<Vec<_>>>()?;
            walk.answer = Some(all.into_iter().rev().collect());
        }
        Ok(walk)
    }

    pub fn is(&self, id: Id, mark: u16) -> bool {
        self.marks.get(&id).is_some_and(|marks| marks & mark != 0)
    }

    /// Says whether the mark is new.
    fn mark(&mut self, id: Id, mark: u16) -> bool {
        let marks = self.marks.entry(id).or_default();
        std::mem::replace(marks, *marks | mark) & mark != mark
    }

    fn enqueue(&mut self, id: Id) -> Result<bool> {
        let is_new = self.mark(id, SEEN);
        if is_new {
            self.queue.push(id, self.repo.node(id)?.time);
        }
        Ok(is_new)
    }

    pub fn parents(&self, id: Id) -> Result<Vec<Id>> {
        self.parents.get(&id).map_or_else(|| Ok(self.repo.node(id)?.parents.clone()), |parents| Ok(parents.clone()))
    }

    fn is_relevant(&self, id: Id) -> bool {
        !self.is(id, HIDDEN) || self.is(id, BOTTOM)
    }

    fn prunes(&self) -> bool {
        !self.selection.paths.is_empty() || self.selection.by_decoration
    }

    /// Hides the parents of `id`, and such of their ancestors as have been met.
    fn hide_ancestors(&mut self, id: Id) -> Result {
        let count = if self.selection.hides_first_parent { 1 } else { usize::MAX };
        let mut pending: Vec<Id> = self.parents(id)?.into_iter().take(count).collect();
        while let Some(id) = pending.pop() {
            if self.mark(id, HIDDEN) && self.is(id, SEEN) {
                pending.extend(self.parents(id)?.into_iter().take(count));
            }
        }
        Ok(())
    }

    /// Marks a commit that changes none of the paths. A merge then follows only the parent that explains it.
    fn simplify(&mut self, id: Id) -> Result {
        if !self.prunes() || self.decorated.contains(&id) {
            return Ok(());
        }
        let (repo, node) = (self.repo, self.repo.node(id)?);
        if self.selection.is_sparse && node.parents.len() == 1 {
            return Ok(());
        }
        let paths = self.selection.paths.clone();
        let differs = |old: Id| if paths.is_empty() { Ok(false) } else { repo.trees_differ(old, node.tree, &paths) };
        // Whether it differs from a relevant parent, if it has one, and from any other. The others count only when
        // there is no relevant one, so that merging hidden history does not look like a change.
        let (mut relevant, mut other) = (None, false);
        for &parent in node.parents.iter().take(if self.selection.first_parent { 1 } else { usize::MAX }) {
            let is_changed = differs(repo.node(parent)?.tree)?;
            if !self.is_relevant(parent) {
                other |= is_changed;
            } else if is_changed || self.selection.full_history {
                relevant = Some(relevant == Some(true) || is_changed);
            } else {
                self.parents.insert(id, vec![parent]);
                self.mark(id, SAME);
                return Ok(());
            }
        }
        let is_changed = if node.parents.is_empty() {
            paths.is_empty() || differs(Id::EMPTY_TREE)?
        } else {
            relevant.unwrap_or(other)
        };
        self.mark(id, if is_changed { 0 } else { SAME });
        Ok(())
    }

    /// Puts the parents of `id` in the queue.
    fn visit(&mut self, id: Id) -> Result {
        if !self.mark(id, VISITED) {
            return Ok(());
        }
        let is_hidden = self.is(id, HIDDEN);
        if !is_hidden {
            self.simplify(id)?;
        }
        let is_narrow = if is_hidden { self.selection.hides_first_parent } else { self.selection.first_parent };
        for parent in self.parents(id)?.into_iter().take(if is_narrow { 1 } else { usize::MAX }) {
            self.mark(parent, self.marks[&id] & (LEFT | HIDDEN));
            if is_hidden {
                self.hide_ancestors(parent)?;
            }
            if let Some(source) = self.sources.get(&id).cloned() {
                self.sources.entry(parent).or_insert(source);
            }
            self.enqueue(parent)?;
        }
        Ok(())
    }

    fn limit(&mut self) -> Result<Vec<Id>> {
        let (mut list, mut slop, mut last_time) = (Vec::new(), SLOP, i64::MAX);
        while let Some(id) = self.queue.pop() {
            let time = self.repo.node(id)?.time;
            if self.selection.since.is_some_and(|since| time < since) {
                self.mark(id, HIDDEN);
            }
            self.visit(id)?;
            if !self.is(id, HIDDEN) {
                last_time = time;
                list.push(id);
                continue;
            }
            // Hidden history is followed only while it could still reach a commit of the list.
            let may_matter =
                self.queue.newest_time() >= Some(last_time) || self.queue.ids().any(|id| !self.is(id, HIDDEN));
            slop = if may_matter { SLOP } else { slop - 1 };
            if slop == 0 {
                break;
            }
        }
        // Some were listed before a hidden descendant was met.
        list.retain(|&id| !self.is(id, HIDDEN));
        if let Some(omits) = self.selection.cherry {
            let mut by_patch: HashMap<Id, Vec<Id>> = HashMap::default();
            let has_both = [true, false].iter().all(|&side| list.iter().any(|&id| self.is(id, LEFT) == side));
            for &id in list.iter().filter(|_| has_both) {
                if let Some(patch) = self.repo.patch_id(id, &self.selection.paths)? {
                    by_patch.entry(patch).or_default().push(id);
                }
            }
            for ids in by_patch.values() {
                if ids.iter().any(|&id| self.is(id, LEFT) != self.is(ids[0], LEFT)) {
                    // `SHOWN` leaves a commit out and, unlike `HIDDEN`, says nothing of its ancestors.
                    ids.iter().for_each(|&id| _ = self.mark(id, if omits { SHOWN } else { EQUIVALENT }));
                }
            }
        }
        if let Some(side) = self.selection.only_left {
            list.iter().for_each(|&id| _ = self.mark(id, if self.is(id, LEFT) == side { 0 } else { SHOWN }));
        }
        if self.selection.ancestry_path {
            let (sorted, waypoints) = (self.sort(&list)?, self.selection.waypoints.clone());
            let mut descendants: HashSet<Id> = waypoints.iter().copied().collect();
            let mut ancestors = descendants.clone();
            for id in sorted.iter().filter(|_| !waypoints.is_empty()) {
                if ancestors.contains(id) {
                    ancestors.extend(self.parents(*id)?);
                }
            }
            for &id in sorted.iter().rev() {
                let leads =
                    |parent: &Id| (waypoints.is_empty() && self.is(*parent, BOTTOM)) || descendants.contains(parent);
                if self.parents(id)?.iter().any(leads) {
                    descendants.insert(id);
                } else if !ancestors.contains(&id) {
                    self.mark(id, HIDDEN);
                }
            }
        }
        Ok(list)
    }

    /// Marks each merge that is left with one line of history, and changes nothing against it.
    fn drop_needless_merges(&mut self) -> Result {
        for id in self.list.clone().unwrap_or_default().into_iter().rev() {
            let (all, mut parents) = (self.parents(id)?, Vec::new());
            if all.len() < 2 || self.decorated.contains(&id) {
                continue;
            }
            for parent in all {
                parents.extend(self.rewritten(parent)?.filter(|parent| !parents.contains(parent)));
            }
            if let [only] = self.repo.independent(&parents)?[..]
                && !self.repo.trees_differ(
                    self.repo.node(only)?.tree,
                    self.repo.node(id)?.tree,
                    &self.selection.paths,
                )?
            {
                self.parents.insert(id, vec![only]);
                self.mark(id, SAME);
            }
        }
        Ok(())
    }

    /// Orders `list` so that no parent comes before its child.
    pub fn sort(&self, list: &[Id]) -> Result<VecDeque<Id>> {
        let mut children: HashMap<Id, usize> = list.iter().map(|&id| (id, 0)).collect();
        for &id in list {
            for parent in self.parents(id)? {
                children.entry(parent).and_modify(|count| *count += 1);
            }
        }
        let mut ready: Vec<Id> = list.iter().copied().filter(|id| children[id] == 0).collect();
        let is_by_date = matches!(self.selection.order, Order::Date | Order::AuthorDate);
        // `ready` is then a stack, which keeps each line of history together. Reversed, it gives the first tip first.
        if !is_by_date {
            ready.reverse();
        }
        let (mut sorted, mut queue) = (VecDeque::new(), Queue::default());
        loop {
            for id in ready.extract_if(.., |_| is_by_date) {
                queue.push(
                    id,
                    if self.selection.order == Order::Date {
                        self.repo.node(id)?.time
                    } else {
                        self.repo.commit(id)?.author().time.seconds
                    },
                );
            }
            let Some(id) = ready.pop().or_else(|| queue.pop()) else { return Ok(sorted) };
            sorted.push_back(id);
            for parent in self.parents(id)? {
                if let Some(count) = children.get_mut(&parent) {
                    *count -= 1;
                    ready.extend((*count == 0).then_some(parent));
                }
            }
        }
    }

    /// Whether the walk would list `id`, apart from its limit on the count.
    pub fn would_show(&self, id: Id) -> Result<bool> {
        if self.is(id, SHOWN | HIDDEN) || !self.selection.accepts(self.repo, id)? {
            return Ok(false);
        }
        // A merge that changes nothing still ties together the lines that a graph shows.
        Ok(!self.is(id, SAME)
            || self.selection.is_sparse
            || (self.selection.rewrites_parents
                && self.parents(id)?.iter().filter(|&&parent| self.is_relevant(parent)).count() > 1))
    }

    /// The nearest ancestor that is not left out for changing nothing.
    fn rewritten(&mut self, mut id: Id) -> Result<Option<Id>> {
        loop {
            if self.list.is_none() {
                self.visit(id)?;
            }
            if self.is(id, HIDDEN) || !self.is(id, SAME) {
                return Ok(Some(id));
            }
            let parents = self.parents(id)?;
            let relevant: Vec<Id> = parents.iter().copied().filter(|&parent| self.is_relevant(parent)).collect();
            id = match (&parents[..], &relevant[..]) {
                ([], _) => return Ok(None),
                ([first, ..], _) if self.selection.first_parent => *first,
                ([only], _) | (_, [only]) => *only,
                _ => return Ok(Some(id)),
            };
        }
    }

    fn next_shown(&mut self) -> Result<Option<Id>> {
        while self.selection.max_count != Some(0) {
            let Some(id) = self.list.as_mut().map_or_else(|| self.queue.pop(), VecDeque::pop_front) else { break };
            let time = self.repo.node(id)?.time;
            if self.selection.since.is_some_and(|since| time < since) {
                continue;
            }
            if self.list.is_none() {
                self.visit(id)?;
            }
            if !self.would_show(id)? {
                continue;
            }
            if self.prunes() && self.selection.rewrites_parents {
                let mut parents = Vec::new();
                for parent in self.parents(id)? {
                    parents.extend(self.rewritten(parent)?.filter(|parent| !parents.contains(parent)));
                }
                if self.selection.simplifies_merges {
                    parents = self.repo.independent(&parents)?;
                    if parents.len() < 2 && self.is(id, SAME) {
                        continue;
                    }
                }
                self.parents.insert(id, parents);
            }
            if self.selection.skip > 0 {
                self.selection.skip -= 1;
                continue;
            }
            self.selection.max_count = self.selection.max_count.map(|count| count - 1);
            self.mark(id, SHOWN);
            for parent in if self.selection.boundary { self.parents(id)? } else { Vec::new() } {
                if self.mark(parent, CHILD_SHOWN) {
                    self.edge.push(parent);
                }
            }
            return Ok(Some(id));
        }
        // Boundary commits come last, since only now is it known which parents were never shown.
        let edge: Vec<Id> = self.edge.iter().rev().copied().filter(|&id| !self.is(id, SHOWN)).collect();
        edge.iter().for_each(|&id| _ = self.mark(id, BOUNDARY));
        Ok(self.answer.insert(self.sort(&edge)?).pop_front())
    }

    /// The children of each commit among all that `selection` reaches, however few of them are shown.
    pub fn children(repo: &'r Repo, selection: &Selection) -> Result<HashMap<Id, Vec<Id>>> {
        let everything =
            Selection { starts: selection.starts.clone(), paths: selection.paths.clone(), ..Selection::default() };
        let mut walk =
            Self::new(repo, &Selection { is_sparse: true, first_parent: selection.first_parent, ..everything })?;
        let mut children = HashMap::<Id, Vec<Id>>::default();
        while let Some(id) = walk.next().transpose()? {
            walk.parents(id)?.into_iter().for_each(|parent| children.entry(parent).or_default().insert(0, id));
        }
        Ok(children)
    }

    /// Takes back the count of the last commit, which the caller did not show after all.
    pub fn uncount(&mut self) {
        self.selection.max_count = self.selection.max_count.map(|count| count + 1);
    }

    /// The parents that a graph draws lines to.
    pub fn drawn_parents(&self, id: Id) -> Result<Vec<Id>> {
        let mut drawn = Vec::new();
        for parent in self.parents(id)?.into_iter().take(if self.selection.first_parent { 1 } else { usize::MAX }) {
            if self.is(parent, CHILD_SHOWN) || self.would_show(parent)? {
                drawn.push(parent);
            }
        }
        Ok(drawn)
    }
}

impl Iterator for Walk<'_> {
    type Item = Result<Id>;

    fn next(&mut self) -> Option<Result<Id>> {
        match &mut self.answer {
            Some(answer) => answer.pop_front().map(Ok),
            None => self.next_shown().transpose(),
        }
    }
}
