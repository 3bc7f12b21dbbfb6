//! `.dump`: a database as the SQL that rebuilds it.

use bstr::ByteSlice;

use super::dot::{Done, Words, option, refuse};
use super::{Shell, schema};
use crate::engine::Database;
use crate::output::{Format, Mode, Sink, quote};

#[derive(Default)]
struct Dump {
    data_only: bool,
    raw_newlines: bool,
    without_system: bool,
    with_rowids: bool,
    /// Whether the dump has had to make the schema writable.
    writable_schema: bool,
}

pub fn run(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    let (mut dump, mut filters) = (Dump::default(), Vec::new());
    for word in words {
        match option(word) {
            Some(b"data-only") => dump.data_only = true,
            Some(b"newlines") => dump.raw_newlines = true,
            Some(b"nosys") => dump.without_system = true,
            Some(b"preserve-rowids") => dump.with_rowids = true,
            Some(_) => return refuse(format_args!("Unknown option \"{}\" on \".dump\"", word.as_bstr())),
            // A virtual table brings the tables that hold its data.
            None => filters.push(
                b"name LIKE % ESCAPE '\\' OR EXISTS (SELECT 1 FROM sqlite_schema WHERE name LIKE % ESCAPE '\\' \
                  AND sql GLOB 'CREATE VIRTUAL TABLE*' AND substr(o.name, 1, length(name) + 1) = name || '_')"
                    .replace("%", quote::enclosed(b'\'', word)),
            ),
        }
    }
    let filter = if filters.is_empty() { b"1".into() } else { filters.join(&b" OR "[..]) };
    let database = shell.database()?;
    // One transaction gives a consistent picture while others write.
    database.execute("SAVEPOINT dump")?;
    let result = shell.print(|out| dump.write(database, &filter, out));
    database.execute("RELEASE dump")?;
    result
}

impl Dump {
    fn write(&mut self, database: &Database, filter: &[u8], out: &mut Sink<'_>) -> Done {
        let objects = |rest: &str| {
            let select = b"SELECT name, sql FROM sqlite_schema AS o WHERE sql NOT NULL AND (";
            database.query([select, filter, b") AND ", rest.as_bytes()].concat(), &[])
        };
        let tables = objects("type = 'table' ORDER BY name = 'sqlite_sequence', rowid")?;
        if !self.data_only {
            out.put("PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;\n");
        }
        for table in tables {
            self.write_table(database, &table[0], &table[1], out)?;
        }
        if !self.data_only {
            for object in objects("type != 'table' ORDER BY rowid")? {
                out.line(&[&schema::statement(database.engine(), &object[1])])?;
            }
            out.put(if self.writable_schema { "PRAGMA writable_schema=OFF;\nCOMMIT;\n" } else { "COMMIT;\n" });
        }
        Ok(())
    }

    fn write_table(&mut self, database: &Database, name: &[u8], sql: &[u8], out: &mut Sink<'_>) -> Done {
        let is_virtual = sql.starts_with(b"CREATE VIRTUAL TABLE");
        let definition = match name.strip_prefix(b"sqlite_") {
            Some(b"sequence") if !self.without_system => b"DELETE FROM sqlite_sequence;".to_vec(),
            Some([b's', b't', b'a', b't', _]) if !self.without_system => b"ANALYZE sqlite_schema;".to_vec(),
            Some(_) => return Ok(()),
            None if is_virtual => {
                let first = !std::mem::replace(&mut self.writable_schema, true);
                let [name, sql] = [name, sql].map(|text| quote::enclosed(b'\'', text));
                let insert = b"INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table',";
                let unlock: &[u8] = if first { b"PRAGMA writable_schema=ON;\n" } else { b"" };
                [unlock, insert, &name, b",", &name, b",0,", &sql, b");"].concat()
            }
            None => schema::statement(database.engine(), sql),
        };
        if !self.data_only {
            out.line(&[&definition])?;
        }
        if is_virtual {
            return Ok(());
        }
        let columns = database.list("SELECT name FROM pragma_table_info(?, 'main')", &[name])?;
        let mut columns =
            columns.iter().map(|column| quote::name(database.engine(), column)).collect::<Vec<_>>().join(&b',');
        let mut table = quote::name(database.engine(), name);
        let select = |columns: &[u8]| {
            database.prepare(&[b"SELECT ", columns, b" FROM main.", &quote::name(database.engine(), name)].concat())
        };
        // The rowid needs no column of its own if the table has none, or if its one key is the rowid.
        let keyed = "SELECT 1 FROM pragma_table_info(?, 'main') WHERE pk \
            GROUP BY 1 HAVING count(*) = 1 AND upper(type) = 'INTEGER'";
        if self.with_rowids && select(b"rowid").is_ok() && database.list(keyed, &[name])?.is_empty() {
            columns = [b"rowid,", &columns[..]].concat();
            table.extend([b"(", &columns[..], b")"].concat());
        }
        let format = Format { mode: Mode::Insert, table, raw_newlines: self.raw_newlines, ..Format::default() };
        format.print(&mut select(&columns)?, out)
    }
}
