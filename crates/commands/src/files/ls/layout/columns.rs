//! Several names on a line: `-C`, `-x` and `-m`.

use sunaba_process::Failure;

use super::Printer;
use crate::files::ls::Entry;
use crate::files::ls::settings::Format;

const NARROWEST_COLUMN: usize = 3;

impl Printer<'_> {
    pub(super) fn separated(&mut self, entries: &[Entry], separator: u8) -> Result<(), Failure> {
        let mut position = 0;
        for (index, entry) in entries.iter().enumerate() {
            let width = self.short_width(entry);
            if index > 0 {
                self.line.push(separator);
                if self.settings.width == 0 || position + width + 2 < self.settings.width {
                    self.line.push(b' ');
                    position += 2;
                } else {
                    self.end_line(self.settings.terminator)?;
                    position = 0;
                }
            }
            self.push_short(entry);
            position += width;
        }
        self.end_line(self.settings.terminator)
    }

    /// The widths of the most columns that fit.
    fn fit_columns(&self, widths: &[usize]) -> Result<Vec<usize>, Failure> {
        let (count, limit) = (widths.len(), self.settings.width);
        for columns in (2..=count.min(limit.div_ceil(NARROWEST_COLUMN))).rev() {
            self.process.check()?;
            let (mut fitted, mut total) = (vec![NARROWEST_COLUMN; columns], NARROWEST_COLUMN * columns);
            let fits = widths.iter().enumerate().all(|(index, width)| {
                let column = if self.settings.format == Format::Across {
                    index % columns
                } else {
                    index / count.div_ceil(columns)
                };
                let growth = (width + if column + 1 == columns { 0 } else { 2 }).saturating_sub(fitted[column]);
                fitted[column] += growth;
                total += growth;
                growth == 0 || total < limit
            });
            if fits {
                return Ok(fitted);
            }
        }
        Ok(vec![0])
    }

    pub(super) fn grid(&mut self, entries: &[Entry]) -> Result<(), Failure> {
        let widths: Vec<_> = entries.iter().map(|entry| self.short_width(entry)).collect();
        let columns = self.fit_columns(&widths)?;
        let (rows, across) = (entries.len().div_ceil(columns.len()), self.settings.format == Format::Across);
        let tab = if self.settings.palette.is_some() { 0 } else { self.settings.tab };
        for row in 0..rows {
            let (mut position, mut start) = (0, 0);
            for (column, width) in columns.iter().enumerate() {
                let index = if across { row * columns.len() + column } else { column * rows + row };
                let Some(entry) = entries.get(index) else { break };
                while position < start {
                    // As in GNU ls, a tab is used only where it saves a byte.
                    let uses_tab = tab > 0 && start / tab > (position + 1) / tab;
                    self.line.push(if uses_tab { b'\t' } else { b' ' });
                    position += if uses_tab { tab - position % tab } else { 1 };
                }
                self.push_short(entry);
                (position, start) = (start + widths[index], start + width);
            }
            self.end_line(self.settings.terminator)?;
        }
        Ok(())
    }
}
