//! Assignments. All paths are found first, so that nothing else holds the value while it is changed.

use std::mem::take;

use super::{Env, Interpreter, Item, Last, Out, Traced};
use crate::lang::{Assignment, Id, Operator};
use crate::stop::{Result, Stop};
use crate::value::{Value, access};
use crate::yq::attribute::Attribute;

impl Interpreter<'_> {
    pub(super) fn assign<T: Item>(
        &self,
        assignment: Assignment,
        target: Id,
        value: Id,
        env: &Env,
        input: T,
        out: Out<T>,
    ) -> Last<T> {
        match assignment {
            Assignment::Update if self.is_yq::<T>() => {
                self.with_aliases_updated(self.update_nodes(target, value, env, input)?)
            }
            Assignment::Update => self.update(target, value, env, input).map(Some),
            // yq applies every value to the one document, and leaves it alone if there is none.
            Assignment::Combine(operator) if self.is_yq::<T>() => {
                let mut values = Vec::new();
                self.each_operand(value, env, &input, &mut |value| self.guard.push(&mut values, value))?;
                let combine = |input, value| self.combine(operator, target, value, env, input);
                self.with_aliases_updated(values.iter().try_fold(input, combine)?)
            }
            Assignment::Combine(operator) => self.with_operand((value, env, input), out, |value, input, _| {
                self.combine(operator, target, &value, env, input).map(Some)
            }),
        }
    }

    fn with_aliases_updated<T: Item>(&self, edited: T) -> Last<T> {
        edited.try_map(|root| crate::yq::follow_anchors(self.guard, root)).map(Some)
    }

    fn paths<T: Item>(&self, target: Id, env: &Env, input: &T) -> Result<Vec<Vec<Value>>> {
        let mut paths = Vec::new();
        self.each_path(target, env, input, &mut |path, _| self.guard.push(&mut paths, path))?;
        Ok(paths)
    }

    fn combine<T: Item>(&self, operator: Operator, target: Id, value: &Value, env: &Env, input: T) -> Result<T> {
        let paths = self.paths(target, env, &input)?;
        input.try_map(|mut root| {
            for path in &paths {
                self.guard.tick()?;
                access::update_path(self.guard, &mut root, path, &mut |place| {
                    *place = operator(self.guard, take(place), value)?;
                    Ok(())
                })?;
            }
            Ok(root)
        })
    }

    fn first_output<T: Item>(&self, id: Id, env: &Env, input: T) -> Result<Option<Value>> {
        let (label, mut first) = (self.next_label(), None);
        let result = self.eval(id, env, input, &mut |item| {
            first = Some(item);
            Err(Box::new(Stop::Enough(label)))
        });
        let first = result
            .or_else(|stop| if matches!(*stop, Stop::Enough(own) if own == label) { Ok(first) } else { Err(stop) });
        Ok(first?.map(T::into_value))
    }

    /// `|=`: a path whose update gives nothing is deleted at the end.
    fn update<T: Item>(&self, target: Id, update: Id, env: &Env, input: T) -> Result<T> {
        let paths = self.paths(target, env, &input)?;
        input.try_map(|mut root| {
            let mut doomed = Vec::new();
            for path in paths {
                let updated = match access::existing_place(&mut root, &path) {
                    Some(place) => self.first_output(update, env, take(place))?.map(|value| *place = value),
                    None => {
                        let new = self.first_output(update, env, access::get_path(self.guard, &root, &path)?)?;
                        new.map(|value| access::set_path(self.guard, &mut root, &path, value)).transpose()?
                    }
                };
                if updated.is_none() {
                    doomed.push(path.into());
                }
            }
            access::delete_paths(self.guard, &mut root, &doomed)?;
            Ok(root)
        })
    }

    /// Lets `change` edit the input once for each selected node, children before their parents, as yq does.
    fn edit_nodes<T: Item>(
        &self,
        target: Id,
        env: &Env,
        input: T,
        mut change: impl FnMut(&mut Value, &[Value], Traced) -> Result<()>,
    ) -> Result<T> {
        let mut nodes = Vec::new();
        self.each_path(target, env, &input, &mut |path, node| self.guard.push(&mut nodes, (path, node)))?;
        input.try_map(|mut root| {
            for (path, node) in nodes.into_iter().rev() {
                let node = node.with(access::get_path(self.guard, &root, &path)?);
                change(&mut root, &path, node)?;
            }
            Ok(root)
        })
    }

    fn update_nodes<T: Item>(&self, target: Id, update: Id, env: &Env, input: T) -> Result<T> {
        self.edit_nodes(target, env, input, |root, path, node| {
            self.first_output(update, env, node)?
                .map_or(Ok(()), |value| access::set_path(self.guard, root, path, value))
        })
    }

    pub(super) fn set_attribute<T: Item>(
        &self,
        attribute: Attribute,
        sides: [Id; 2],
        relative: bool,
        env: &Env,
        input: T,
    ) -> Result<T> {
        let [target, value] = sides;
        let fixed = if relative { None } else { self.first_output(value, env, input.clone())? };
        self.edit_nodes(target, env, input, |root, path, node| {
            let value = if relative { self.first_output(value, env, node)? } else { fixed.clone() };
            value.map_or(Ok(()), |value| attribute.set(self.guard, root, path, &value))
        })
    }
}
