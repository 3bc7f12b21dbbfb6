//! The tab stops of `expand` and `unexpand`.

use sunaba_process::{Failure, Opt};
use sunaba_text::{number, quote};

pub(super) const TABS: Opt =
    Opt::value("t", "tabs", "LIST", "a stop every N columns, or at each of a list; a last /N or +N repeats");

#[derive(Default)]
pub(super) struct TabStops {
    stops: Vec<usize>,
    /// `/N`: after the list, at each multiple.
    multiple: usize,
    /// `+N`: after the list, at each step from its last stop.
    step: usize,
}

impl TabStops {
    pub fn add(&mut self, list: &[u8]) -> Result<(), Failure> {
        let mut mark = None;
        let mut rest = list;
        while !rest.is_empty() {
            let (value, len) = number::digits(rest, 10, usize::MAX);
            let (digits, after) = rest.split_at(len);
            if len > 0 {
                let value = usize::try_from(value).ok().filter(|&value| value < usize::MAX);
                self.add_stop(
                    value
                        .ok_or_else(|| Failure::new(format_args!("tab stop is too large {}", quote::curly(digits))))?,
                    mark,
                )?;
            }
            match after.first() {
                None | Some(b',' | b' ' | b'\t') => {}
                Some(&sign @ (b'/' | b'+')) if len == 0 => mark = Some(char::from(sign)),
                Some(&sign @ (b'/' | b'+')) => {
                    return Err(Failure::new(format_args!(
                        "'{}' specifier not at start of number: {}",
                        char::from(sign),
                        quote::curly(after)
                    )));
                }
                Some(_) => {
                    return Err(Failure::new(format_args!(
                        "tab size contains invalid character(s): {}",
                        quote::curly(after)
                    )));
                }
            }
            rest = after.get(1..).unwrap_or_default();
        }
        Ok(())
    }

    fn add_stop(&mut self, value: usize, mark: Option<char>) -> Result<(), Failure> {
        match mark {
            None if value == 0 => return Err(Failure::new("tab size cannot be 0")),
            None if self.stops.last() >= Some(&value) => return Err(Failure::new("tab sizes must be ascending")),
            None => self.stops.push(value),
            Some(mark) => {
                if std::mem::replace(if mark == '/' { &mut self.multiple } else { &mut self.step }, value) > 0 {
                    return Err(Failure::new(format_args!("'{mark}' specifier only allowed with the last value")));
                }
            }
        }
        if self.multiple > 0 && self.step > 0 {
            Err(Failure::new("'/' specifier is mutually exclusive with '+'"))
        } else {
            Ok(())
        }
    }

    /// The first stop after `column`, if there is one.
    pub fn after(&self, column: usize) -> Option<usize> {
        let (origin, size) = match (&self.stops[..], self.multiple, self.step) {
            ([], 0, 0) => (0, 8),
            (&[size], 0, 0) => (0, size),
            ([.., last], ..) if column < *last => {
                return Some(self.stops[self.stops.partition_point(|&stop| stop <= column)]);
            }
            (stops, 0, step) => (stops.last().copied().unwrap_or(0), step),
            (_, multiple, _) => (0, multiple),
        };
        column.checked_add(size - (column - origin).checked_rem(size)?)
    }
}
