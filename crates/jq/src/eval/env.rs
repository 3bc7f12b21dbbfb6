//! Bindings at run time: a persistent list, so that a closure captures them by cloning a pointer.

use std::rc::Rc;

use crate::lang::Id;
use crate::value::Value;

#[derive(Clone, Default)]
pub(crate) struct Env(Option<Rc<Frame>>);

struct Frame {
    binding: Binding,
    outer: Env,
}

#[derive(Clone)]
pub(super) enum Binding {
    Value(Value),
    Closure(Id, Env),
}

impl Env {
    #[inline]
    pub(super) fn with(self, binding: Binding) -> Self {
        Self(Some(Rc::new(Frame { binding, outer: self })))
    }

    #[inline]
    pub(super) fn with_value(&self, value: Value) -> Self {
        self.clone().with(Binding::Value(value))
    }

    /// What is left without the `count` innermost bindings.
    #[inline]
    pub(super) fn outer(&self, count: usize) -> &Self {
        (0..count).fold(self, |env, _| env.0.as_ref().map_or(env, |frame| &frame.outer))
    }

    #[inline]
    pub(super) fn get(&self, up: usize) -> Option<&Binding> {
        self.outer(up).0.as_ref().map(|frame| &frame.binding)
    }

    #[inline]
    pub(super) fn value(&self, up: usize) -> Value {
        if let Some(Binding::Value(value)) = self.get(up) { value.clone() } else { Value::Null }
    }
}

impl Drop for Frame {
    /// Tail calls can chain closures without end, so the chain is unlinked in a loop.
    fn drop(&mut self) {
        fn detach(frame: &mut Frame, others: &mut Vec<Rc<Frame>>) -> Option<Rc<Frame>> {
            if let Binding::Closure(_, captured) = &mut frame.binding {
                others.extend(captured.0.take().filter(|frame| Rc::strong_count(frame) == 1));
            }
            frame.outer.0.take()
        }
        let mut others = Vec::new();
        let mut next = detach(self, &mut others);
        while let Some(mut frame) = next.or_else(|| others.pop()) {
            next = Rc::get_mut(&mut frame).and_then(|frame| detach(frame, &mut others));
        }
    }
}
