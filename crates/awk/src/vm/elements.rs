//! The instructions on array elements.

use bstr::ByteSlice;

use super::Machine;
use super::execute::calculate;
use super::slots::share;
use crate::compile::code::Slot;
use crate::runtime::array::{Origin, Probe};
use crate::runtime::value::Value;
use crate::runtime::{Interrupt, Run, fatal};
use crate::syntax::ast::Arithmetic;

impl Machine<'_> {
    #[inline(always)]
    fn key(&self, key: Slot) -> Run<Probe<'_>> {
        Ok(Probe::of(self.scalar(key)?, &self.settings.convfmt))
    }

    #[inline(always)]
    fn origin(&self, key: Slot) -> Origin {
        if let Value::Input(_) = self.slot(key) { Origin::Input } else { Origin::String }
    }

    /// Works on an element that is used as a scalar, creating it if need be.
    #[inline(always)]
    fn with_element<T>(&mut self, array: Slot, key: Slot, work: impl FnOnce(&Self, &mut Value) -> Run<T>) -> Run<T> {
        let shared = self.array(array)?;
        let mut elements = shared.elements();
        let element = elements.entry(&self.key(key)?, self.origin(key));
        if element.as_array().is_some() { Err(self.element_is_an_array(array, key)) } else { work(self, element) }
    }

    #[cold]
    fn element_is_an_array(&self, array: Slot, key: Slot) -> Box<Interrupt> {
        let (name, key) = (self.name_of(array).unwrap_or("(subarray)"), self.bytes(key).unwrap_or_default());
        fatal(format_args!("attempt to use array `{name}[\"{}\"]' in a scalar context", key.as_bstr()))
    }

    pub(super) fn load_element(&mut self, to: Slot, array: Slot, key: Slot) -> Run<()> {
        match self.with_element(array, key, |_, element| Ok(element.assigned()))? {
            Value::Number(number) => self.set_number(to, number),
            value => self.set(to, value),
        }
    }

    pub(super) fn load_any_element(&mut self, to: Slot, array: Slot, key: Slot, shared: bool) -> Run<()> {
        let array = self.array(array)?;
        let mut elements = array.elements();
        let element = elements.entry(&self.key(key)?, self.origin(key));
        self.set(to, if shared { share(element) } else { element.clone() })
    }

    pub(super) fn set_element(&mut self, array: Slot, key: Slot, from: Slot) -> Run<()> {
        let old =
            self.with_element(array, key, |this, element| Ok(std::mem::replace(element, this.scalar(from)?.kept())))?;
        old.recycle(&mut self.pool);
        Ok(())
    }

    pub(super) fn update_element(&mut self, operator: Arithmetic, array: Slot, key: Slot, by: Slot) -> Run<()> {
        self.with_element(array, key, |this, element| {
            *element = Value::Number(calculate(operator, element.number(), this.number(by)?)?);
            Ok(())
        })
    }

    pub(super) fn append_to_element(&mut self, array: Slot, key: Slot, from: Option<Slot>) -> Run<()> {
        self.with_element(array, key, |this, element| {
            if let Some(from) = from {
                *element = this.extended(std::mem::take(element), &[from])?;
            }
            Ok(())
        })
    }

    pub(super) fn contains(&mut self, array: Slot, key: Slot) -> Run<bool> {
        Ok(self.array(array)?.elements().get(&self.key(key)?).is_some())
    }

    pub(super) fn delete(&mut self, array: Slot, key: Slot) -> Run<()> {
        if let Some(removed) = self.array(array)?.elements().remove(&self.key(key)?) {
            removed.recycle(&mut self.pool);
        }
        Ok(())
    }
}
