//! The lines of `log --graph`, a row at a time.

use crate::color;
use crate::error::check_stop;
use crate::prelude::*;

const COLORS: [&str; 12] = ["31", "32", "33", "34", "35", "36", "1;31", "1;32", "1;33", "1;34", "1;35", "1;36"];

/// The kind of row that comes next.
#[derive(Clone, Copy, Default, PartialEq)]
enum Row {
    #[default]
    Padding,
    /// `...`, when the last commit's rows were not all drawn.
    Skip,
    /// Makes room for a merge of more than two.
    Widening,
    Commit,
    /// Fans out to the parents.
    Merge,
    /// Moves lines left, to their columns.
    Collapsing,
}

/// A line on its way to a commit.
#[derive(Clone, Copy)]
struct Column {
    target: Id,
    color: usize,
}

#[derive(Default)]
pub struct Graph {
    pub is_colored: bool,
    commit: Id,
    parents: Vec<Id>,
    mark: char,
    row: Row,
    last_row: Row,
    /// The lines above the commit, and below it.
    columns: Vec<Column>,
    next_columns: Vec<Column>,
    /// For each character of the row, the next column that its line is bound for.
    bound: Vec<Option<usize>>,
    last_bound: Vec<Option<usize>>,
    pub width: usize,
    position: usize,
    last_position: usize,
    widened: usize,
    /// Whether a merge's first parent lies to its left, so that it is drawn as `|/|`.
    leans_left: Option<bool>,
    /// How many more lines there are to the right after the merge.
    added: isize,
    last_added: isize,
    colors_used: usize,
}

/// A row being drawn.
struct Line {
    text: Vec<u8>,
    width: usize,
    is_colored: bool,
}

impl Line {
    fn plain(&mut self, text: &str) {
        self.text.extend(text.bytes());
        self.width += text.len();
    }

    fn draw(&mut self, column: Column, stroke: char, spaces: usize) {
        put!(self.text, color::paint(self.is_colored, COLORS[column.color], &stroke));
        self.width += 1;
        self.plain(&" ".repeat(spaces));
    }
}

impl Graph {
    fn next_column(&self, target: Id) -> Option<usize> {
        self.next_columns.iter().position(|column| column.target == target)
    }

    fn place(&mut self, target: Id, merge_at: Option<usize>) {
        let column = self.next_column(target).unwrap_or_else(|| {
            let known = self.columns.iter().find(|column| column.target == target);
            self.next_columns.push(Column {
                target,
                color: known.map_or((self.colors_used + COLORS.len() - 1) % COLORS.len(), |column| column.color),
            });
            self.next_columns.len() - 1
        });
        let at = match merge_at.filter(|_| self.parents.len() > 1 && self.leans_left.is_none()) {
            Some(merge_at) => {
                let distance = merge_at as isize - column as isize;
                let rightward = isize::from(distance <= 0);
                self.leans_left = Some(distance > 0);
                self.added = self.parents.len() as isize + rightward - 2;
                let at =
                    self.width.saturating_add_signed((rightward - 1) * if distance > 1 { 2 * distance - 3 } else { 1 });
                self.width += 2 * rightward as usize;
                at
            }
            // A merge's new line joins its neighbour at once.
            None if self.added > 0 && self.width >= 2 && self.bound[self.width - 2] == Some(column) => {
                self.added = -1;
                self.width - 2
            }
            None => {
                self.width += 2;
                self.width - 2
            }
        };
        self.bound[at] = Some(column);
    }

    /// Moves on to a commit, drawn as `mark`.
    pub fn advance(&mut self, commit: Id, parents: Vec<Id>, mark: char) {
        (self.commit, self.parents, self.mark, self.last_position) = (commit, parents, mark, self.position);
        self.columns = std::mem::take(&mut self.next_columns);
        self.bound = vec![None; 2 * (self.columns.len() + self.parents.len())];
        (self.width, self.widened, self.last_added, self.added) = (0, 0, self.added, 0);
        self.position = self.columns.iter().position(|column| column.target == commit).unwrap_or(self.columns.len());
        for at in 0..self.slots() {
            if at != self.position {
                self.place(self.columns[at].target, None);
                continue;
            }
            self.leans_left = None;
            for parent in self.parents.clone() {
                self.colors_used += usize::from(self.parents.len() > 1 || at == self.columns.len());
                self.place(parent, Some(at));
            }
            self.width += if self.parents.is_empty() { 2 } else { 0 };
        }
        while self.bound.len() > 1 && self.bound.pop_if(|last| last.is_none()).is_some() {}
        self.row = if self.row == Row::Padding { self.row_before_commit() } else { Row::Skip };
    }

    /// The columns, and the commit if it starts a new one.
    fn slots(&self) -> usize {
        self.columns.len().max(self.position + 1)
    }

    /// The parents of an octopus that are reached by dashes.
    fn dashed(&self) -> usize {
        (self.parents.len() + usize::from(self.leans_left == Some(false))).saturating_sub(3)
    }

    fn row_before_commit(&self) -> Row {
        let needs_room =
            self.parents.len() >= 3 && self.position + 1 < self.columns.len() && self.widened < 2 * self.dashed();
        if needs_room { Row::Widening } else { Row::Commit }
    }

    fn row_after_commit(&self) -> Row {
        let is_settled = self.bound.iter().enumerate().all(|(at, bound)| bound.is_none_or(|column| column == at / 2));
        if is_settled { Row::Padding } else { Row::Collapsing }
    }

    fn widening(&mut self, line: &mut Line) -> Row {
        for (at, &column) in self.columns.iter().enumerate() {
            let slants =
                at > self.position && (self.widened > 0 || (self.last_row == Row::Merge && self.last_position < at));
            line.draw(column, if slants { '\\' } else { '|' }, 1 + if at == self.position { self.widened } else { 0 });
        }
        self.widened += 1;
        self.row_before_commit()
    }

    fn commit_row(&self, line: &mut Line) -> Row {
        for at in 0..self.slots() {
            if at == self.position {
                line.plain(&self.mark.to_string());
                for dash in 0..self.dashed() {
                    let column = self.next_columns[self.bound.get((at + dash + 2) * 2).copied().flatten().unwrap_or(0)];
                    line.draw(column, '-', 0);
                    line.draw(column, if dash + 1 == self.dashed() { '.' } else { '-' }, 0);
                }
                line.plain(" ");
                continue;
            }
            let was_slanting = self.last_row == Row::Merge && self.last_added > 0 && self.last_position < at;
            let is_arriving = self.last_row == Row::Collapsing
                && self.last_bound.get(2 * at + 1) == Some(&Some(at))
                && self.bound.get(2 * at).copied().flatten() < Some(at);
            let stroke = match self.added {
                1.. if at > self.position && (self.added > 1 || was_slanting) => '\\',
                1.. if at > self.position => '|',
                _ if is_arriving => '/',
                _ => '|',
            };
            line.draw(self.columns[at], stroke, 1);
        }
        if self.parents.len() > 1 { Row::Merge } else { self.row_after_commit() }
    }

    fn merge_row(&self, line: &mut Line) -> Row {
        let mut first_parent = None;
        for at in 0..self.slots() {
            if at == self.position {
                let mut stroke = usize::from(self.leans_left == Some(false));
                for (number, &parent) in self.parents.iter().enumerate() {
                    let is_spaced = stroke == 2 && (self.added > 0 || number + 1 < self.parents.len());
                    line.draw(
                        self.next_columns[self.next_column(parent).unwrap_or(0)],
                        ['/', '|', '\\'][stroke],
                        usize::from(is_spaced),
                    );
                    stroke = (stroke + 1).min(2);
                }
                line.plain(if self.added == 0 { " " } else { "" });
                continue;
            }
            let column = self.columns[at];
            if at > self.position {
                line.draw(column, if self.added > 0 { '\\' } else { '|' }, 1);
                continue;
            }
            line.draw(column, '|', 0);
            if self.leans_left == Some(false) || at + 1 != self.position {
                match first_parent {
                    Some(parent) => line.draw(parent, '_', 0),
                    None => line.plain(" "),
                }
            }
            first_parent = first_parent.or((column.target == self.parents[0]).then_some(column));
        }
        self.row_after_commit()
    }

    fn collapsing(&mut self, line: &mut Line) -> Row {
        let old = std::mem::take(&mut self.bound);
        let mut bound = vec![None; old.len()];
        // One line in a row may cross others as `_`: where it leaves from, and its column.
        let mut crossing: Option<(usize, usize)> = None;
        for (at, column) in old.iter().enumerate().filter_map(|(at, column)| Some((at, (*column)?))) {
            let (to, from) = match at.checked_sub(1).map(|left| bound[left]) {
                _ if column * 2 >= at => (at, None),
                Some(None) => (at - 1, Some(at)),
                Some(Some(other)) if other == column => continue,
                _ => (at.saturating_sub(2), Some(at - 1)),
            };
            bound[to] = Some(column);
            if let Some(from) = from.filter(|_| crossing.is_none()) {
                crossing = Some((from, column));
                (column * 2 + 3..at.saturating_sub(2)).step_by(2).for_each(|step| bound[step] = Some(column));
            }
        }
        self.last_bound.clone_from(&bound);
        bound.pop_if(|last| last.is_none());
        let mut has_crossed = false;
        for (at, slot) in bound.iter_mut().enumerate() {
            let Some(column) = *slot else {
                line.plain(" ");
                continue;
            };
            let is_flat = column * 2 != at && crossing.is_some_and(|(from, own)| own == column && at + 1 != from);
            let is_passed = column * 2 != at
                && if is_flat {
                    at != column * 2 + 3
                } else {
                    has_crossed && crossing.is_some_and(|(from, _)| at < from)
                };
            has_crossed |= is_flat;
            line.draw(
                self.next_columns[column],
                if column * 2 == at {
                    '|'
                } else if is_flat {
                    '_'
                } else {
                    '/'
                },
                0,
            );
            if is_passed {
                *slot = None;
            }
        }
        self.bound = bound;
        self.row_after_commit()
    }

    fn finish(&self, mut line: Line) -> Vec<u8> {
        line.plain(&" ".repeat(self.width.saturating_sub(line.width)));
        line.text
    }

    pub fn next_row(&mut self) -> Vec<u8> {
        let mut line = Line { text: Vec::new(), width: 0, is_colored: self.is_colored };
        let next = match self.row {
            Row::Padding => {
                self.next_columns.iter().for_each(|&column| line.draw(column, '|', 1));
                return self.finish(line);
            }
            Row::Skip => {
                line.plain("...");
                self.row_before_commit()
            }
            Row::Widening => self.widening(&mut line),
            Row::Commit => self.commit_row(&mut line),
            Row::Merge => self.merge_row(&mut line),
            Row::Collapsing => self.collapsing(&mut line),
        };
        if next != self.row {
            self.last_row = std::mem::replace(&mut self.row, next);
        }
        self.finish(line)
    }

    /// A row to put before other text. It never is the commit's own.
    pub fn padding(&mut self) -> Vec<u8> {
        if self.row != Row::Commit {
            return self.next_row();
        }
        let mut line = Line { text: Vec::new(), width: 0, is_colored: self.is_colored };
        for (at, &column) in self.columns.iter().enumerate() {
            line.draw(
                column,
                '|',
                if at == self.position && self.parents.len() > 2 { (self.parents.len() - 2) * 2 } else { 1 },
            );
        }
        self.last_row = Row::Padding;
        self.finish(line)
    }

    /// The rows up to the commit's own, which has no newline.
    pub fn up_to_commit(&mut self) -> Vec<u8> {
        if self.row == Row::Padding {
            return self.next_row();
        }
        let mut rows = Vec::new();
        // Both the count of the rows and their width grow with the parents.
        while self.row != Row::Commit && check_stop().is_ok() {
            put!(rows, self.next_row(), "\n");
        }
        cat!(rows, self.next_row())
    }

    /// `text` with a row before each line but the first, and then the rows that the commit still needs.
    pub fn beside(&mut self, text: &[u8]) -> Vec<u8> {
        let mut out = Vec::new();
        for (number, line) in text.lines_with_terminator().take_while(|_| check_stop().is_ok()).enumerate() {
            put!(out, (number > 0).then(|| self.next_row()), line);
        }
        let is_terminated = text.ends_with(b"\n");
        while self.row != Row::Padding && check_stop().is_ok() {
            put!(out, (!is_terminated).then_some("\n"), self.next_row(), is_terminated.then_some("\n"));
        }
        out
    }
}
