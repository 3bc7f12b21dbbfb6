//! Reading and writing slots, which is where arrays and scalars are told apart.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::Machine;
use crate::compile::code::Slot;
use crate::resolver::Special;
use crate::runtime::array::SharedArray;
use crate::runtime::text::Text;
use crate::runtime::value::Value;
use crate::runtime::{Interrupt, Run, fatal};

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn slot(&self, slot: Slot) -> &Value {
        &self.slots[slot.position(self.base)]
    }

    #[inline(always)]
    pub(super) fn slot_mut(&mut self, slot: Slot) -> &mut Value {
        &mut self.slots[slot.position(self.base)]
    }

    #[inline]
    pub(super) fn special(&self, special: Special) -> &Value {
        &self.slots[special as usize]
    }

    #[inline]
    pub(super) fn set_special(&mut self, special: Special, value: Value) {
        std::mem::replace(&mut self.slots[special as usize], value).recycle(&mut self.pool);
    }

    #[inline(always)]
    pub(super) fn scalar(&self, slot: Slot) -> Run<&Value> {
        let value = self.slot(slot);
        if value.as_array().is_some() { Err(self.not_a_scalar(slot)) } else { Ok(value) }
    }

    #[inline(always)]
    pub(super) fn number(&self, slot: Slot) -> Run<f64> {
        if let Value::Number(number) = self.slot(slot) { Ok(*number) } else { self.convert_to_number(slot) }
    }

    #[inline(never)]
    fn convert_to_number(&self, slot: Slot) -> Run<f64> {
        self.scalar(slot).map(Value::number)
    }

    #[inline]
    pub(super) fn bytes(&self, slot: Slot) -> Run<Cow<'_, [u8]>> {
        Ok(self.scalar(slot)?.bytes(&self.settings.convfmt))
    }

    /// As [`Self::bytes`], without borrowing the machine.
    #[inline]
    pub(super) fn text(&self, slot: Slot) -> Run<Text> {
        let value = self.scalar(slot)?;
        Ok(value.as_text().cloned().unwrap_or_else(|| value.bytes(&self.settings.convfmt).into_owned().into()))
    }

    #[inline(always)]
    pub(super) fn set_number(&mut self, slot: Slot, number: f64) -> Run<()> {
        match self.slot_mut(slot) {
            Value::Number(old) => *old = number,
            fresh @ Value::Untyped => *fresh = Value::Number(number),
            _ => return self.set_other(slot, Value::Number(number)),
        }
        Ok(())
    }

    #[inline(never)]
    fn set_other(&mut self, slot: Slot, value: Value) -> Run<()> {
        self.set(slot, value)
    }

    #[inline(always)]
    pub(super) fn set(&mut self, slot: Slot, value: Value) -> Run<()> {
        if let Value::Array(_) = self.slot(slot) {
            self.make_scalar(slot)?;
        }
        std::mem::replace(self.slot_mut(slot), value).recycle(&mut self.pool);
        Ok(())
    }

    /// A temporary may always be overwritten, but a variable only if it has not become an array.
    fn make_scalar(&self, slot: Slot) -> Run<()> {
        let is_variable = slot.as_local().is_none_or(|index| index < self.routine.parameters.len());
        match self.slot(slot) {
            Value::Array(array) if is_variable && !array.use_as_scalar() => Err(self.not_a_scalar(slot)),
            _ => Ok(()),
        }
    }

    /// The array in `slot`, which becomes one if it is untyped.
    #[inline]
    pub(super) fn array(&mut self, slot: Slot) -> Run<SharedArray> {
        match self.slot(slot).as_array() {
            Some(array) => Ok(array.clone()),
            None => self.make_array(slot),
        }
    }

    fn make_array(&mut self, slot: Slot) -> Run<SharedArray> {
        match share(self.slot_mut(slot)) {
            Value::Array(array) if array.use_as_array() => Ok(array),
            _ => Err(fatal(match (self.name_of(slot), slot.as_local()) {
                (Some(name), Some(_)) => format!("attempt to use scalar parameter `{name}' as an array"),
                (Some(name), None) => format!("attempt to use scalar `{name}' as an array"),
                (None, _) => "attempt to use a scalar value as array".into(),
            })),
        }
    }

    pub(super) fn name_of(&self, slot: Slot) -> Option<&str> {
        let name = match slot.as_local() {
            Some(index) => self.routine.parameters.get(index),
            None => {
                self.code.symbols.globals.iter().find(|(_, index)| Slot::global(**index) == slot).map(|(name, _)| name)
            }
        };
        name.map(|name| &**name)
    }

    #[cold]
    fn not_a_scalar(&self, slot: Slot) -> Box<Interrupt> {
        fatal(format_args!("attempt to use array `{}' in a scalar context", self.name_of(slot).unwrap_or("(subarray)")))
    }

    /// Compares as numbers if both are, and otherwise as strings.
    pub(super) fn compare(&self, left: Slot, right: Slot) -> Run<Option<Ordering>> {
        let (left, right) = (self.scalar(left)?, self.scalar(right)?);
        if !matches!(right, Value::String(_))
            && let Some(left) = left.numeric()
            && let Some(right) = right.numeric()
        {
            return Ok(left.partial_cmp(&right));
        }
        let is_number = |value: &Value| value.as_text().is_none() && !matches!(value, Value::NoField);
        if is_number(left) && is_number(right) {
            return Ok(left.number().partial_cmp(&right.number()));
        }
        let format = &self.settings.convfmt;
        Ok(Some(self.compare_bytes(&left.bytes(format), &right.bytes(format))))
    }

    #[inline]
    pub(super) fn compare_bytes(&self, left: &[u8], right: &[u8]) -> Ordering {
        let encoding = self.invocation.encoding;
        if self.settings.ignore_case { encoding.folded(left).cmp(&encoding.folded(right)) } else { left.cmp(right) }
    }
}

/// A copy of `value` through which it can still become an array.
pub(super) fn share(value: &mut Value) -> Value {
    if let Value::Untyped = value {
        *value = Value::Array(SharedArray::default());
    }
    value.clone()
}
