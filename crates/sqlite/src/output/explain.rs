//! The layouts of `EXPLAIN` and `EXPLAIN QUERY PLAN`.

use sunaba_text::utf8;

use super::{Problem, Sink};
use crate::engine::{Statement, Value};

const WIDTHS: [usize; 8] = [4, 13, 4, 4, 4, 13, 2, 13];

pub fn program(statement: &mut Statement<'_>, out: &mut Sink<'_>) -> Result<(), Problem> {
    let mut print = |cells: Vec<Vec<u8>>, pad_last: bool| {
        for (column, (cell, width)) in cells.iter().zip(WIDTHS).enumerate() {
            out.put(if column > 0 { "  " } else { "" });
            out.put(cell);
            if pad_last || column + 1 < cells.len() {
                out.repeat(" ", width.saturating_sub(utf8::count(cell)));
            }
        }
        out.line(&[])
    };
    print(statement.column_names(), true)?;
    print(WIDTHS.map(|width| vec![b'-'; width]).into(), true)?;
    while statement.step()? {
        print((0..WIDTHS.len()).map(|column| statement.text(column).unwrap_or_default().to_vec()).collect(), false)?;
    }
    Ok(())
}

pub fn plan(statement: &mut Statement<'_>, out: &mut Sink<'_>) -> Result<(), Problem> {
    let mut steps = Vec::new();
    while statement.step()? {
        let [id, parent] = [0, 1].map(|column| if let Value::Integer(id) = statement.value(column) { id } else { 0 });
        steps.push((id, parent, statement.text(3).unwrap_or_default().to_vec()));
    }
    if !steps.is_empty() {
        out.put("QUERY PLAN\n");
    }
    let last_child: std::collections::BTreeMap<_, _> = steps.iter().map(|step| (step.1, step.0)).collect();
    // The steps that lead to this one, each with the margin that it gives to those below it.
    let mut ancestors: Vec<(i64, &str)> = Vec::new();
    for (id, parent, detail) in &steps {
        while ancestors.pop_if(|ancestor| ancestor.0 != *parent).is_some() {}
        ancestors.iter().for_each(|ancestor| out.put(ancestor.1));
        let is_last = last_child.get(parent) == Some(id);
        out.line(&[if is_last { b"`--" } else { b"|--" }, detail])?;
        ancestors.push((*id, if is_last { "   " } else { "|  " }));
    }
    Ok(())
}
