//! The dot commands that describe a database.

use bstr::ByteSlice;

use super::Shell;
use super::dot::{Done, Words, option, refuse};
use crate::engine::{Database, Engine, Error};
use crate::output::{Format, Mode, quote};

const SCREEN_WIDTH: usize = 80;
/// A definition this short stays on one line under `--indent`.
const SHORT_DEFINITION: usize = 79;

fn schemas(database: &Database) -> Result<Vec<Vec<u8>>, Error> {
    database.list("SELECT name FROM pragma_database_list", &[])
}

fn select_from(schema: &[u8], columns: &str, condition: &str) -> Vec<u8> {
    let table = [&quote::enclosed(b'"', schema)[..], b".sqlite_schema"].concat();
    [b"SELECT ", columns.as_bytes(), b" FROM ", &table, b" WHERE ", condition.as_bytes()].concat()
}

pub fn databases(shell: &mut Shell<'_>, _: Words<'_>) -> Done {
    let database = shell.database()?;
    for row in database.query("SELECT name, iif(file = '', '\"\"', file) FROM pragma_database_list", &[])? {
        let access = if database.is_read_only(&row[0]) { b" r/o" } else { b" r/w" };
        shell.say([&row[0][..], b": ", &row[1], access].concat())?;
    }
    Ok(())
}

pub fn tables(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    list_names(shell, "type IN ('table', 'view') AND name NOT LIKE 'sqlite_%' AND name LIKE ?", words)
}

pub fn indexes(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    list_names(shell, "type = 'index' AND tbl_name LIKE ?", words)
}

/// Prints the names that meet `condition` down as many columns as fit.
fn list_names(shell: &Shell<'_>, condition: &str, pattern: Words<'_>) -> Done {
    let database = shell.database()?;
    let mut names = Vec::new();
    for schema in schemas(database)? {
        let prefix = if schema == b"main" { Vec::new() } else { [&schema[..], b"."].concat() };
        let found =
            database.list(select_from(&schema, "name", condition), &[pattern.first().map_or(b"%", |word| word)])?;
        names.extend(found.iter().map(|name| [&prefix[..], name].concat()));
    }
    names.sort();
    let width = names.iter().map(Vec::len).max().unwrap_or(0);
    let rows = names.len().div_ceil((SCREEN_WIDTH / (width + 2)).max(1));
    (0..rows).try_for_each(|row| {
        let padded = |name: &Vec<u8>| [&name[..], &b" ".repeat(width - name.len())].concat();
        shell.say(names.iter().skip(row).step_by(rows).map(padded).collect::<Vec<_>>().join(&b"  "[..]))
    })
}

/// A definition as a statement. A table with a quoted name may have been made by a virtual table, and so exist already.
pub fn statement(engine: &Engine, sql: &[u8]) -> Vec<u8> {
    let last_line = sql.lines().next_back().unwrap_or_default();
    let ending: &[u8] =
        if last_line.contains_str("--") && !engine.is_complete(&[sql, b";"].concat()) { b"\n;" } else { b";" };
    match sql.strip_prefix(b"CREATE TABLE ") {
        Some(rest @ [b'\'' | b'"', ..]) => [b"CREATE TABLE IF NOT EXISTS ", rest, ending].concat(),
        _ => [sql, ending].concat(),
    }
}

/// Squeezes blanks, and gives each column of a long definition a line.
fn indent(sql: &[u8]) -> Vec<u8> {
    if sql.starts_with(b"CREATE VIEW") || sql.starts_with(b"CREATE TRIG") || sql.contains_str("--") {
        return sql.to_vec();
    }
    let mut pieces: Vec<(u8, bool)> = Vec::new();
    let mut closer = None;
    for &byte in sql.trim_ascii() {
        let previous = pieces.last().filter(|piece| piece.1).map(|piece| piece.0);
        let plain = closer.is_none();
        closer = match closer {
            None => b"'\"`[".find_byte(byte).map(|at| b"'\"`]"[at]),
            open => open.filter(|&closer| closer != byte),
        };
        if plain && matches!(byte, b'(' | b')') && previous == Some(b' ') {
            pieces.pop();
        }
        if !(plain && byte.is_ascii_whitespace()) {
            pieces.push((byte, plain));
        } else if !matches!(previous, Some(b' ' | b'(')) {
            pieces.push((b' ', true));
        }
    }
    let (mut out, mut depth) = (Vec::new(), 0);
    let long = pieces.len() >= SHORT_DEFINITION;
    for (byte, plain) in pieces {
        let structural = plain && long;
        depth += i32::from(structural && byte == b'(') - i32::from(structural && byte == b')');
        match byte {
            b'(' | b',' if structural && depth == 1 => out.extend([byte, b'\n', b' ', b' ']),
            b')' if structural && depth == 0 => out.extend(b"\n)"),
            b' ' if structural && out.ends_with(b"\n  ") => {}
            _ => out.push(byte),
        }
    }
    out
}

/// Puts the name of an attached database into a definition, and adds the columns of a view or a virtual table.
fn annotate(database: &Database, schema: &[u8], name: &[u8], sql: &[u8]) -> Vec<u8> {
    let prefix = if schema == b"main" {
        Vec::new()
    } else if schema == b"temp" {
        b"temp.".into()
    } else {
        [&quote::name(database.engine(), schema)[..], b"."].concat()
    };
    let kinds = ["TABLE", "INDEX", "UNIQUE INDEX", "VIEW", "TRIGGER", "VIRTUAL TABLE"];
    let Some(start) =
        kinds.iter().map(|kind| format!("CREATE {kind} ")).find(|start| sql.starts_with(start.as_bytes()))
    else {
        return sql.to_vec();
    };
    let mut out = [start.as_bytes(), &prefix, &sql[start.len()..]].concat();
    if start.starts_with("CREATE V") {
        // A view of a missing table has no columns to show.
        let columns = database.list("SELECT name FROM pragma_table_info(?, ?)", &[name, schema]).unwrap_or_default();
        if !columns.is_empty() {
            let listed =
                columns.iter().map(|column| quote::name(database.engine(), column)).collect::<Vec<_>>().join(&b',');
            out.extend([b"\n/* ", &prefix[..], &quote::name(database.engine(), name), b"(", &listed, b") */"].concat());
        }
    }
    out
}

pub fn statements(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    let (mut indented, mut system, mut pattern) = (false, true, &b"%"[..]);
    for word in words {
        match option(word) {
            Some(b"indent") => indented = true,
            Some(b"nosys") => system = false,
            None => pattern = word,
            Some(_) => return refuse("Usage: .schema ?--indent? ?--nosys? ?LIKE-PATTERN?"),
        }
    }
    let database = shell.database()?;
    if let name @ (b"sqlite_master" | b"sqlite_schema") = pattern {
        let columns = b" (\n  type text,\n  name text,\n  tbl_name text,\n  rootpage integer,\n  sql text\n);";
        shell.say([b"CREATE TABLE ", name, columns].concat())?;
    }
    let subject = if pattern.contains(&b'.') { "lower(?2 || '.' || tbl_name)" } else { "lower(tbl_name)" };
    let test = if pattern.find_byteset("*?[").is_some() { "GLOB ?1" } else { "LIKE ?1 ESCAPE '\\'" };
    let others = if system { "" } else { "AND name NOT LIKE 'sqlite_%'" };
    let condition = format!("sql NOT NULL AND ?2 NOT NULL AND {subject} {test} {others} ORDER BY rowid");
    for schema in schemas(database)? {
        for row in database.query(select_from(&schema, "name, sql", &condition), &[pattern, &schema])? {
            let sql = annotate(database, &schema, &row[0], &row[1]);
            shell.say(statement(&shell.engine, &if indented { indent(&sql) } else { sql }))?;
        }
    }
    Ok(())
}

pub fn full(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    if words.iter().any(|word| option(word) != Some(b"indent")) {
        return refuse("Usage: .fullschema ?--indent?");
    }
    let database = shell.database()?;
    let own = |schema| select_from(schema, "sql, rowid", "sql NOT NULL AND name NOT LIKE 'sqlite_%'");
    for sql in database.list([&own(b"main")[..], b" UNION ALL ", &own(b"temp"), b" ORDER BY 2"].concat(), &[])? {
        shell.say(statement(&shell.engine, &if words.is_empty() { sql } else { indent(&sql) }))?;
    }
    let Ok(mut statistics) = database.prepare(b"SELECT * FROM sqlite_stat1") else {
        return shell.say("/* No STAT tables available */");
    };
    let format = Format { mode: Mode::Insert, table: b"sqlite_stat1".into(), ..Format::default() };
    shell.say("ANALYZE sqlite_schema;")?;
    shell.print(|out| format.print(&mut statistics, out))?;
    shell.say("ANALYZE sqlite_schema;")
}
