//! `column -t`.

use std::borrow::Cow;
use std::collections::HashMap;

use bstr::ByteSlice;
use sunaba_process::{Failure, Parsed, Process};
use sunaba_text::utf8;

use crate::text::common;

#[derive(Clone, Default)]
pub(super) struct Column {
    pub name: String,
    hidden: bool,
    right: bool,
    truncate: bool,
    wrap: bool,
}

pub(super) struct Table<'a> {
    pub columns: Vec<Column>,
    /// The columns to print, in order.
    pub shown: Vec<usize>,
    /// In the order of printing.
    pub rows: Vec<Row<'a>>,
    tree_column: Option<usize>,
}

#[derive(Default)]
pub(super) struct Row<'a> {
    cells: Vec<&'a str>,
    pub depth: usize,
    /// The lines of the tree that lead to this row.
    branches: String,
}

impl<'a> Row<'a> {
    pub fn cell(&self, column: usize) -> &'a str {
        self.cells.get(column).copied().unwrap_or_default()
    }
}

fn width(text: &str) -> usize {
    utf8::width(text.as_bytes())
}

fn split<'a>(mut line: &'a str, separators: Option<&str>, limit: usize) -> Vec<&'a str> {
    let mut cells = Vec::new();
    loop {
        if separators.is_none() {
            line = line.trim_start_matches([' ', '\t']);
        }
        match line.split_once(|character| separators.unwrap_or(" \t").contains(character)) {
            Some((cell, rest)) if cells.len() + 1 < limit => {
                cells.push(cell);
                line = rest;
            }
            _ => {
                cells.extend(Some(line).filter(|line| !line.is_empty() || separators.is_some() && !cells.is_empty()));
                return cells;
            }
        }
    }
}

impl<'a> Table<'a> {
    pub fn new(process: &Process, args: &Parsed<'_>, lines: &'a [String]) -> Result<Self, Failure> {
        let value = |name| args.last(name).map(|option| option.bytes().to_str_lossy());
        let limit =
            match args.last("table-columns-limit").map(|option| option.parse("columns limit argument")).transpose()? {
                Some(0) => return Err(Failure::new("columns limit must be greater than zero")),
                limit => limit.unwrap_or(usize::MAX),
            };
        let separators = value("separator");
        let row = |line: &'a String| {
            process.check().map(|()| Row { cells: split(line, separators.as_deref(), limit), ..Row::default() })
        };
        let rows = lines.iter().map(row).collect::<Result<Vec<_>, _>>()?;
        let names = value("table-columns").unwrap_or_default();
        let mut columns: Vec<_> = names
            .split(',')
            .filter(|name| !name.is_empty())
            .map(|name| Column { name: name.into(), ..Column::default() })
            .collect();
        if let Some(line) = rows.iter().position(|row| row.cells.len() > columns.len()).filter(|_| args.has("json")) {
            return Err(Failure::new(format_args!(
                "line {}: for JSON the name of the column {} is required",
                line + 1,
                columns.len() + 1
            )));
        }
        columns.resize(rows.iter().map(|row| row.cells.len()).fold(columns.len(), usize::max), Column::default());
        let mut table = Self { columns, shown: Vec::new(), rows, tree_column: None };
        for option in ["table-hide", "table-right", "table-truncate", "table-wrap"] {
            for index in table.find(value(option))? {
                let column = &mut table.columns[index];
                *match option {
                    "table-hide" => &mut column.hidden,
                    "table-right" => &mut column.right,
                    "table-truncate" => &mut column.truncate,
                    _ => &mut column.wrap,
                } = true;
            }
        }
        let first = table.find(value("table-order"))?;
        let others = (0..table.columns.len()).filter(|index| !first.contains(index));
        table.shown = first.iter().copied().chain(others).filter(|&index| !table.columns[index].hidden).collect();
        let [tree, id, parent] = ["tree", "tree-id", "tree-parent"].map(|option| table.find(value(option)));
        if let ([tree], [id], [parent]) = (&tree?[..], &id?[..], &parent?[..]) {
            table.tree_column = Some(*tree);
            table.arrange_as_tree(process, *id, *parent)?;
        }
        Ok(table)
    }

    /// The columns that a list names. 0 is all of them, and `-` those without a name.
    fn find(&self, list: Option<Cow<'_, str>>) -> Result<Vec<usize>, Failure> {
        let all = 0..self.columns.len();
        let mut found = Vec::new();
        for item in list.unwrap_or_default().split(',').filter(|item| !item.is_empty()) {
            match item.parse::<usize>() {
                Ok(0) => found.extend(all.clone()),
                Ok(number) => found.extend(all.contains(&(number - 1)).then_some(number - 1)),
                Err(_) if item == "-" => found.extend(all.clone().filter(|&index| self.columns[index].name.is_empty())),
                Err(_) => {
                    let named = self.columns.iter().position(|column| column.name.eq_ignore_ascii_case(item));
                    found.push(named.ok_or_else(|| Failure::new(format_args!("undefined column name '{item}'")))?);
                }
            }
        }
        Ok(found)
    }

    fn arrange_as_tree(&mut self, process: &Process, id: usize, parent: usize) -> Result<(), Failure> {
        let mut rows = std::mem::take(&mut self.rows);
        let by_id: HashMap<&str, usize> = rows.iter().enumerate().map(|(index, row)| (row.cell(id), index)).collect();
        let mut children = vec![Vec::new(); rows.len()];
        let mut roots = Vec::new();
        for (index, row) in rows.iter().enumerate() {
            match by_id.get(row.cell(parent)).filter(|&&above| above != index && !row.cell(parent).is_empty()) {
                Some(&above) => children[above].push(index),
                None => roots.push(index),
            }
        }
        // Rows in a cycle have no root above them, so every row gets a turn as one.
        let mut pending: Vec<_> =
            roots.into_iter().chain(0..rows.len()).rev().map(|index| (index, 0, String::new())).collect();
        let mut placed = vec![false; rows.len()];
        while let Some((index, depth, branches)) = pending.pop() {
            process.check()?;
            if std::mem::replace(&mut placed[index], true) {
                continue;
            }
            let stem = branches.replace("├─", "│ ").replace("└─", "  ");
            for (rank, &child) in children[index].iter().rev().enumerate() {
                pending.push((child, depth + 1, format!("{stem}{}", if rank == 0 { "└─" } else { "├─" })));
            }
            self.rows.push(Row { depth, branches, ..std::mem::take(&mut rows[index]) });
        }
        Ok(())
    }

    fn text<'r>(&self, row: &'r Row<'_>, column: usize) -> Cow<'r, str> {
        if self.tree_column == Some(column) {
            format!("{}{}", row.branches, row.cell(column)).into()
        } else {
            row.cell(column).into()
        }
    }

    pub fn print(&self, process: &Process, args: &Parsed<'_>, available: usize) -> Result<(), Failure> {
        let gap = args.last("output-separator").map_or(&b"  "[..], |option| option.bytes());
        let header = Row { cells: self.columns.iter().map(|column| column.name.as_str()).collect(), ..Row::default() };
        let mut widths = vec![0; self.columns.len()];
        for row in self.rows.iter().chain([&header]) {
            process.check()?;
            (0..row.cells.len()).for_each(|column| widths[column] = width(&self.text(row, column)).max(widths[column]));
        }
        let gap_width = utf8::width(gap);
        let total = self.shown.iter().map(|&column| widths[column] + gap_width).sum::<usize>();
        for _ in available.saturating_add(gap_width)..total {
            process.check()?;
            let can_narrow = |&&column: &&usize| {
                let Column { name, truncate, wrap, .. } = &self.columns[column];
                (*truncate || *wrap) && widths[column] > width(name).max(2)
            };
            let Some(&widest) = self.shown.iter().filter(can_narrow).max_by_key(|&&column| widths[column]) else {
                break;
            };
            widths[widest] -= 1;
        }
        let has_header = args.has("table-columns") && !args.has("table-noheadings");
        for row in has_header.then_some(&header).into_iter().chain(&self.rows) {
            let texts: Vec<_> = self.shown.iter().map(|&column| self.text(row, column)).collect();
            let mut rests: Vec<&str> = texts.iter().map(AsRef::as_ref).collect();
            while self.print_line(process, &mut rests, &widths, gap)? {}
        }
        Ok(())
    }

    /// Prints what fits of each cell, and returns whether a wrapped one has more.
    fn print_line(&self, process: &Process, rests: &mut [&str], widths: &[usize], gap: &[u8]) -> Result<bool, Failure> {
        let out = process.stdout();
        for (place, (&index, rest)) in self.shown.iter().zip(&mut *rests).enumerate() {
            let (column, is_last) = (&self.columns[index], place + 1 == self.shown.len());
            let mut used = 0;
            let overflow = (column.truncate || column.wrap).then(|| {
                rest.char_indices().find(|&(_, character)| {
                    used += utf8::char_width(character).unwrap_or(0);
                    used > widths[index]
                })
            });
            let (text, more) = rest.split_at(overflow.flatten().map_or(rest.len(), |(offset, _)| offset));
            *rest = if column.wrap { more } else { "" };
            let padding = widths[index].saturating_sub(width(text));
            common::repeat(out, b' ', if column.right && !(is_last && text.is_empty()) { padding } else { 0 })?;
            out.write_all(text.as_bytes())?;
            common::repeat(out, b' ', if column.right || is_last { 0 } else { padding })?;
            out.write_all(if is_last { b"\n" } else { gap })?;
        }
        Ok(rests.iter().any(|rest| !rest.is_empty()))
    }
}
