//! `asort`, `asorti` and `PROCINFO["sorted_in"]`.

use std::cmp::Ordering;

use bstr::ByteSlice;

use super::Machine;
use super::execute::Ending;
use crate::compile::code::{Routine, Slot};
use crate::resolver::Special;
use crate::runtime::array::{Array, Member, SharedArray};
use crate::runtime::text::Text;
use crate::runtime::value::Value;
use crate::runtime::{Run, fatal, number};

/// What elements are sorted by.
#[derive(Clone, Copy)]
enum Criterion<'a> {
    IndexText,
    IndexNumber,
    ValueText,
    ValueNumber,
    ValueType,
    Function(&'a Routine),
}

struct Item {
    member: Member,
    index: Text,
    value: Value,
    /// Worked out once: the class (numbers, then strings, then arrays) and the number to compare first.
    rank: (u8, f64),
}

impl<'a> Machine<'a> {
    pub(super) fn keys_to_visit(&mut self, array: Slot) -> Run<Vec<Member>> {
        let array = self.array(array)?;
        match self.setting(Special::ProcInfo, "sorted_in").as_deref() {
            None | Some(b"" | b"@unsorted") => Ok(array.elements().members()),
            Some(order) => Ok(self.sorted(&array, order)?.into_iter().map(|item| item.member).collect()),
        }
    }

    pub(super) fn sort_array(
        &mut self,
        indices: bool,
        source: Slot,
        target: Option<Slot>,
        order: Option<Slot>,
    ) -> Run<usize> {
        let (source, target) = (self.array(source)?, self.array(target.unwrap_or(source))?);
        let order = order.map(|order| self.text(order)).transpose()?.filter(|order| !order.is_empty());
        let default: &[u8] = if indices { b"@ind_str_asc" } else { b"@val_type_asc" };
        let values =
            self.sorted(&source, order.as_deref().unwrap_or(default))?.into_iter().map(|item| match item.value {
                _ if indices => Ok(Value::String(item.index)),
                value if source.is(&target) => Ok(value),
                value => self.duplicate(&value),
            });
        let values = values.collect::<Run<Vec<_>>>()?;
        target.elements().fill(values);
        Ok(target.elements().len())
    }

    /// A copy that shares no subarray.
    fn duplicate(&self, value: &Value) -> Run<Value> {
        let Some(original) = value.as_array().map(SharedArray::elements) else { return Ok(value.assigned()) };
        sunaba_process::stack::check()?;
        self.process.check()?;
        let mut copy = Array::default();
        for Member { key, .. } in original.members() {
            copy.set(&key.probe(), self.duplicate(original.get(&key.probe()).unwrap_or(&Value::Untyped))?);
        }
        Ok(copy.into())
    }

    /// The criterion that `order` names, and whether it descends.
    fn criterion(&self, order: &[u8]) -> Run<(Criterion<'a>, bool)> {
        let criterion = match order.strip_suffix(b"_asc").or(order.strip_suffix(b"_desc")) {
            Some(b"@ind_str") => Criterion::IndexText,
            Some(b"@ind_num") => Criterion::IndexNumber,
            Some(b"@val_str") => Criterion::ValueText,
            Some(b"@val_num") => Criterion::ValueNumber,
            Some(b"@val_type") => Criterion::ValueType,
            _ => {
                let function = self.code.symbols.functions.get(&*order.to_str_lossy());
                let missing = || fatal(format_args!("sort comparison function `{}' is not defined", order.as_bstr()));
                return Ok((Criterion::Function(&self.code.functions[*function.ok_or_else(missing)? as usize]), false));
            }
        };
        Ok((criterion, order.ends_with(b"_desc")))
    }

    fn sorted(&mut self, array: &SharedArray, order: &[u8]) -> Run<Vec<Item>> {
        let criterion = (order != b"@unsorted").then(|| self.criterion(order)).transpose()?;
        let keys = array.elements().members();
        self.process.reserve(keys.len() * size_of::<Item>())?;
        let mut items = Vec::with_capacity(keys.len());
        for member in keys {
            self.process.check()?;
            let key = &member.key;
            let (index, value) =
                (key.to_text(&mut self.pool), array.elements().get(&key.probe()).cloned().unwrap_or_default());
            let rank = match criterion.map(|(criterion, _)| criterion) {
                Some(Criterion::IndexNumber) => (0, number::value_of(&index)),
                Some(Criterion::IndexText | Criterion::Function(_)) => (0, 0.0),
                _ if value.as_array().is_some() => (2, 0.0),
                Some(Criterion::ValueNumber) => (0, value.number()),
                Some(Criterion::ValueType) => value.numeric().map_or((1, 0.0), |number| (0, number)),
                _ => (0, 0.0),
            };
            items.push(Item { member, index, value, rank });
        }
        let Some((criterion, descending)) = criterion else { return Ok(items) };
        let wrong = if descending { Ordering::Less } else { Ordering::Greater };
        let mut order: Vec<_> = items.iter().map(|item| item.rank).zip(0..).collect();
        merge_sort(&mut order, &mut Vec::new(), &mut |(left_rank, left), (right_rank, right)| {
            self.process.check()?;
            Ok(wrong
                == match left_rank.partial_cmp(&right_rank) {
                    Some(Ordering::Equal) => self.break_tie(criterion, &items[left], &items[right])?,
                    Some(order) => order,
                    None => left_rank.1.is_nan().cmp(&right_rank.1.is_nan()),
                })
        })?;
        let mut items: Vec<_> = items.into_iter().map(Some).collect();
        Ok(order.into_iter().filter_map(|(_, position)| items[position].take()).collect())
    }

    fn break_tie(&mut self, criterion: Criterion<'a>, left: &Item, right: &Item) -> Run<Ordering> {
        if let Criterion::Function(function) = criterion {
            let arguments = [left, right].map(|item| [item.member.to_value(&mut self.pool), item.value.clone()]);
            let Ending::Returned(result) = self.run_with(function, arguments.into_iter().flatten())? else {
                return Ok(Ordering::Equal);
            };
            return Ok(result.number().partial_cmp(&0.0).unwrap_or(Ordering::Equal));
        }

        let by_value = {
            let format = &self.settings.convfmt;
            match (criterion, &left.value, &right.value) {
                (Criterion::IndexText | Criterion::IndexNumber, ..)
                | (Criterion::ValueNumber, Value::Number(_), Value::Number(_)) => Ordering::Equal,
                (Criterion::ValueType, ..) if left.rank.0 == 0 => Ordering::Equal,
                (_, left, right) => self.compare_bytes(&left.bytes(format), &right.bytes(format)),
            }
        };
        Ok(by_value.then_with(|| self.compare_bytes(&left.index, &right.index)))
    }
}

/// Unlike the library's sorts, this one can fail, and bears an inconsistent comparison.
fn merge_sort<T: Copy>(items: &mut [T], spare: &mut Vec<T>, is_after: &mut impl FnMut(T, T) -> Run<bool>) -> Run<()> {
    let middle = items.len() / 2;
    if middle == 0 {
        return Ok(());
    }
    merge_sort(&mut items[..middle], spare, is_after)?;
    merge_sort(&mut items[middle..], spare, is_after)?;
    spare.clear();
    spare.extend_from_slice(&items[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < middle {
        let to = left + right - middle;
        if right < items.len() && is_after(spare[left], items[right])? {
            items[to] = items[right];
            right += 1;
        } else {
            items[to] = spare[left];
            left += 1;
        }
    }
    Ok(())
}
