//! `column --json`.

use sunaba_process::{Failure, Process};
use sunaba_text::json;

use super::table::Table;

pub(super) fn print(process: &Process, table: &Table<'_>, name: &[u8]) -> Result<(), Failure> {
    let out = process.stdout();
    let new_line = |level: usize| format!("\n{}", "   ".repeat(level));
    write!(out, "{{\n   {}: [{}", json::string(name.to_ascii_lowercase()), new_line(2))?;
    for (index, row) in table.rows.iter().enumerate() {
        let level = 2 * row.depth + 2;
        let mut lead = "{";
        for &column in &table.shown {
            let key = table.columns[column].name.to_ascii_lowercase();
            write!(out, "{}{}{}: ", std::mem::replace(&mut lead, ","), new_line(level + 1), json::string(key))?;
            match row.cell(column) {
                "" => out.write_all(b"null")?,
                text => write!(out, "{}", json::string(text))?,
            }
        }
        let next_depth = table.rows.get(index + 1).map(|next| next.depth);
        if next_depth > Some(row.depth) {
            write!(out, "{lead}{}\"children\": [{}", new_line(level + 1), new_line(level + 2))?;
            continue;
        }
        write!(out, "{}{}}}", lead.trim_matches(','), new_line(level))?;
        for depth in (next_depth.unwrap_or(0)..row.depth).rev() {
            write!(out, "{}]{}}}", new_line(2 * depth + 3), new_line(2 * depth + 2))?;
        }
        out.write_all(if next_depth.is_some() { b"," } else { b"\n   ]\n}\n" })?;
    }
    Ok(())
}
