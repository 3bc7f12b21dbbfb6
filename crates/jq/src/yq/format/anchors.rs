//! An alias is read as a copy of its anchor's value. After an edit, the copies are brought up to date.

use foldhash::HashMap;

use crate::stop::{Guard, Result};
use crate::value::layout::{Look, Note};
use crate::value::{Object, Str, Value, access};

/// Gives each alias and `<<` in `root` that was not itself edited what its anchor has now.
pub(crate) fn follow(guard: &Guard, root: Value) -> Result<Value> {
    if !root.layout().is_some_and(|layout| layout.is_linked) {
        return Ok(root);
    }
    Follower { guard, anchors: HashMap::default() }.container(root)
}

/// How the entry `key` of `source` looks in a map that merges it.
pub(super) fn merged_look(source: &Value, key: &Str) -> Look {
    let look = source.note(&key.clone().into()).and_then(|note| note.look.as_deref()).cloned().unwrap_or_default();
    let Look { tag, quoting, key_quoting, text, .. } = look;
    Look { tag, quoting, key_quoting, text, merged: true, ..Look::default() }
}

struct Follower<'a> {
    guard: &'a Guard<'a>,
    /// The anchors so far, in the order of the document.
    anchors: HashMap<Str, Value>,
}

impl Follower<'_> {
    fn container(&mut self, old: Value) -> Result<Value> {
        self.guard.descend()?;
        let (mut new, layout) = (old.clone(), old.layout().cloned().unwrap_or_default());
        let notes = layout.notes(&old);
        for (at, (child, note)) in old.children().zip(notes).enumerate() {
            self.guard.tick()?;
            let look = note.and_then(|note| note.look.as_deref());
            let is_copy = note.is_some_and(|note| note.original.is_identical(child))
                && look.is_some_and(|look| look.merged || !look.alias.is_empty());
            let value = match look {
                Some(look) if is_copy => self.anchors.get(&look.alias).unwrap_or(child).clone(),
                _ if child.is_container() && child.layout().is_none_or(|layout| layout.is_linked) => {
                    self.container(child.clone())?
                }
                _ => child.clone(),
            };
            if let Some(look) = look.filter(|look| !look.anchor.is_empty()) {
                self.anchors.insert(look.anchor.clone(), value.clone());
            }
            if !value.is_identical(child) {
                let key =
                    old.as_object().map_or_else(|| at.into(), |object| Value::from(object.entries()[at].0.clone()));
                replace(self.guard, &mut new, key, value, is_copy)?;
            }
        }
        Ok(self.merge(new))
    }

    /// Merges anew. An entry that was deleted from this map stays away.
    fn merge(&self, map: Value) -> Value {
        let Some((layout, object)) = map.layout().zip(map.as_object()) else { return map };
        let aliases = layout.merge.iter().flat_map(|merge| &merge.aliases);
        let sources: Option<Vec<_>> =
            aliases.map(|alias| self.anchors.get(alias).filter(|source| source.as_object().is_some())).collect();
        let Some(sources) = sources.filter(|sources| !sources.is_empty()) else { return map };
        let is_merged = |note: &Note| note.look.as_ref().is_some_and(|look| look.merged);
        let is_copy = |key: &Str, value: &Value| {
            layout.entries.get(key).is_some_and(|note| is_merged(note) && note.original.is_identical(value))
        };
        let offered = |key: &Str| sources.iter().find_map(|&source| Some((source, source.as_object()?.get(key)?)));

        let (mut entries, mut changed) = (Object::default(), Vec::new());
        for (key, value) in object.entries() {
            let now = if is_copy(key, value) { offered(key).map(|offer| offer.1) } else { Some(value) };
            if !now.is_some_and(|now| now.is_identical(value)) {
                changed.push(key);
            }
            now.into_iter().for_each(|now| entries.insert(key.clone(), now.clone()));
        }
        for (key, value) in sources.iter().filter_map(|source| source.as_object()).flat_map(Object::entries) {
            if entries.get(key).is_none() && !layout.entries.get(key).is_some_and(is_merged) {
                entries.insert(key.clone(), value.clone());
                changed.push(key);
            }
        }
        if changed.is_empty() {
            return map.clone();
        }
        let mut layout = (**layout).clone();
        for key in changed {
            match offered(key) {
                Some((source, value)) => {
                    layout.entries.insert(key.clone(), Note::new(value.clone(), merged_look(source, key)))
                }
                None => layout.entries.remove(key),
            };
        }
        entries.layout = Some(layout.into());
        entries.into()
    }
}

/// Sets a child. A copy is noted as unchanged, so that it is still written as an alias.
fn replace(guard: &Guard, parent: &mut Value, key: Value, value: Value, is_copy: bool) -> Result<()> {
    // This also lines an array's notes up with its elements.
    if is_copy && let Some(look) = parent.look_mut(&key) {
        look.text = None;
        let note = parent.layout_mut().and_then(|layout| match &key {
            Value::String(key) => layout.entries.get_mut(key),
            _ => layout.items.get_mut(key.as_f64()? as usize),
        });
        note.into_iter().for_each(|note| note.original = value.clone());
    }
    access::set_path(guard, parent, &[key], value)
}
