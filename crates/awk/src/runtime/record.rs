//! `$0` and its fields. Fields are found when first asked for, and `$0` is rebuilt likewise.

use sunaba_process::Process;

use super::Run;
use super::format::NumberFormat;
use super::number;
use super::split::{Fields, Splitter};
use super::text::{Pool, Text};
use super::value::Value;

pub(crate) struct Record<'p> {
    process: &'p Process,
    /// How the current text is split. A new `FS` applies only to the next.
    splitter: Splitter,
    text: Text,
    /// Whether `$0` may compare as a number.
    is_input: bool,
    fields: Fields,
    /// The fields that were assigned to. It is empty, or as long as `fields`.
    edits: Vec<Option<Value>>,
    is_stale: bool,
}

impl<'p> Record<'p> {
    pub fn new(process: &'p Process) -> Self {
        let (text, fields, edits) = Default::default();
        Self { process, splitter: Splitter::Blanks, text, is_input: true, fields, edits, is_stale: false }
    }

    pub fn set_splitter(&mut self, splitter: Splitter) -> Run<()> {
        self.count()?;
        self.splitter = splitter;
        Ok(())
    }

    #[inline]
    pub fn replace(&mut self, text: Text, is_input: bool, pool: &mut Pool) {
        self.fields.restart(&text);
        pool.recycle(std::mem::replace(&mut self.text, text));
        if !self.edits.is_empty() {
            self.edits.drain(..).flatten().for_each(|value| value.recycle(pool));
        }
        (self.is_input, self.is_stale) = (is_input, false);
    }

    /// The text of `$0`, which [`Self::refresh`] must have brought up to date.
    #[inline]
    pub fn text(&self) -> &Text {
        &self.text
    }

    #[inline]
    pub fn whole(&self) -> Value {
        if self.is_input { Value::Input(self.text.clone()) } else { Value::String(self.text.clone()) }
    }

    #[inline]
    pub fn refresh(&mut self, separator: &[u8], numbers: &NumberFormat, pool: &mut Pool) -> Run<()> {
        if self.is_stale { self.rebuild(separator, numbers, pool) } else { Ok(()) }
    }

    fn rebuild(&mut self, separator: &[u8], numbers: &NumberFormat, pool: &mut Pool) -> Run<()> {
        let edited: usize = self.edits.iter().flatten().filter_map(Value::as_text).map(|text| text.len()).sum();
        self.process.reserve(separator.len().saturating_mul(self.edits.len()).saturating_add(edited))?;
        let (text, built) = pool.build(|out| {
            for (index, (span, edit)) in self.fields.spans.iter_mut().zip(&self.edits).enumerate() {
                if index > 0 {
                    out.extend_from_slice(separator);
                }
                let start = out.len();
                match edit {
                    Some(value) => {
                        value.push_to(out, numbers);
                        self.process.check()?;
                    }
                    None => out.extend_from_slice(&self.text[span.clone()]),
                }
                *span = start..out.len();
            }
            Run::Ok(())
        });
        built?;
        pool.recycle(std::mem::replace(&mut self.text, text));
        (self.is_input, self.is_stale) = (false, false);
        Ok(())
    }

    #[inline]
    pub fn count(&mut self) -> Run<usize> {
        self.fields.extend(&self.text, usize::MAX, &self.splitter, self.process)?;
        Ok(self.fields.spans.len())
    }

    /// Gives field `index` (from 1) to one function if it is as it was read, and otherwise to the other.
    #[inline(always)]
    fn with_field<T>(
        &mut self,
        index: usize,
        read: impl FnOnce(&[u8]) -> T,
        other: impl FnOnce(&Value) -> T,
    ) -> Run<T> {
        self.fields.extend(&self.text, index, &self.splitter, self.process)?;
        Ok(match (self.edits.get(index - 1), self.fields.spans.get(index - 1)) {
            (Some(Some(value)), _) => other(value),
            (_, Some(span)) => read(&self.text[span.clone()]),
            _ => other(&Value::NoField),
        })
    }

    #[inline]
    pub fn field(&mut self, index: usize, pool: &mut Pool) -> Run<Value> {
        self.with_field(index, |text| Value::Input(pool.copy(text)), Value::clone)
    }

    #[inline]
    pub fn field_number(&mut self, index: usize) -> Run<f64> {
        self.with_field(index, number::value_of, Value::number)
    }

    pub fn set_field(&mut self, index: usize, value: Value) -> Run<()> {
        let count = self.count()?;
        self.set_count(count.max(index))?;
        self.edits[index - 1] = Some(value);
        Ok(())
    }

    pub fn set_count(&mut self, count: usize) -> Run<()> {
        let found = self.count()?;
        self.process.reserve(count.saturating_sub(found).saturating_mul(4 * size_of::<Value>()))?;
        self.edits.resize(found, None);
        self.edits.resize(count, Some(Value::NoField));
        self.fields.spans.resize(count, 0..0);
        self.is_stale = true;
        Ok(())
    }
}
