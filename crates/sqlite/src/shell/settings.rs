//! The dot commands that choose how things are shown and run.

use std::time::Duration;

use bstr::ByteSlice;

use super::Shell;
use super::dot::{Done, Words, boolean, integer, option, refuse};
use crate::output::{Cells, Format, Mode, quote};

fn on_off(value: bool) -> &'static str {
    if value { "on" } else { "off" }
}

fn describe_mode(format: &Format) -> String {
    let name = Mode::NAMES.iter().find(|mode| mode.1 == format.mode).map_or("", |mode| mode.0);
    let Cells { wrap, by_words, quoted } = format.cells;
    if !format.mode.is_columnar() {
        return name.into();
    }
    format!("{name} --wrap {wrap} --wordwrap {} --{}quote", on_off(by_words), if quoted { "" } else { "no" })
}

pub fn mode(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    let mut cells = Cells { wrap: 60, ..Cells::default() };
    let mut operands = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        match (option(word), words.as_slice().first()) {
            (Some(b"wrap"), Some(value)) => cells.wrap = integer(words.next().unwrap_or(value)).unsigned_abs() as usize,
            (Some(b"wordwrap"), Some(value)) => cells.by_words = boolean(shell, words.next().unwrap_or(value)),
            (Some(b"ww"), _) => cells.by_words = true,
            (Some(name @ (b"quote" | b"noquote")), _) => cells.quoted = name == b"quote",
            (Some(_), _) => return refuse(format_args!("unknown option: {}", word.as_bstr())),
            (None, _) if word == b"qbox" => {
                cells.quoted = true;
                operands.push(&b"box"[..]);
            }
            (None, _) if operands.len() == 2 => return refuse(format_args!("extra argument: \"{}\"", word.as_bstr())),
            (None, _) => operands.push(word),
        }
    }
    let Some(&name) = operands.first() else {
        shell.say(format!("current output mode: {}", describe_mode(&shell.format)))?;
        shell.format.cells = cells;
        return Ok(());
    };
    let format = &mut shell.format;
    if b"tabs".starts_with(name) && name.len() > 1 {
        (format.mode, format.column_separator) = (Mode::List, b"\t".into());
        return Ok(());
    }
    let name = name.strip_suffix(b"s").filter(|name| matches!(*name, b"line" | b"column")).unwrap_or(name);
    let Some(&(_, mode)) = Mode::NAMES.iter().find(|mode| mode.0.as_bytes().starts_with(name)) else {
        return refuse(
            "Error: mode should be one of: ascii box column csv html insert json line list \
             markdown qbox quote table tabs tcl",
        );
    };
    format.mode = mode;
    match mode {
        Mode::Ascii => format.separate("\x1f", "\x1e"),
        Mode::Csv => format.separate(",", "\r\n"),
        Mode::List => format.separate("|", "\n"),
        Mode::Quote => format.separate(",", "\n"),
        Mode::Tcl => format.separate(" ", "\n"),
        Mode::Line | Mode::Column => format.row_separator = b"\n".into(),
        Mode::Insert => format.table = quote::name(&shell.engine, operands.get(1).unwrap_or(&&b"table"[..])),
        _ => {}
    }
    if mode == Mode::Column {
        format.headers.get_or_insert(true);
    }
    if mode.is_columnar() {
        format.cells = cells;
    }
    Ok(())
}

pub fn explain(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    shell.format.explain = words.first().is_none_or(|word| word == b"auto" || boolean(shell, word));
    Ok(())
}

pub fn headers(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    shell.format.headers = Some(boolean(shell, &words[0]));
    Ok(())
}

pub fn null(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    shell.format.null.clone_from(&words[0]);
    Ok(())
}

pub fn separator(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    let separators = [&mut shell.format.column_separator, &mut shell.format.row_separator];
    separators.into_iter().zip(words).for_each(|(separator, word)| separator.clone_from(word));
    Ok(())
}

pub fn width(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    shell.format.widths = words.iter().map(|word| integer(word)).collect();
    Ok(())
}

pub fn timeout(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    let milliseconds = words.first().and_then(|word| u64::try_from(integer(word)).ok()).unwrap_or(0);
    Ok(shell.database()?.set_busy_timeout(Duration::from_millis(milliseconds))?)
}

pub fn show(shell: &mut Shell<'_>, _: Words<'_>) -> Done {
    let format = &shell.format;
    let settings: [(&str, Vec<u8>); 12] = [
        ("echo", on_off(shell.switches.echo).into()),
        ("eqp", on_off(shell.switches.plans).into()),
        ("explain", if format.explain { "auto" } else { "off" }.into()),
        ("headers", on_off(format.shows_headers()).into()),
        ("mode", describe_mode(format).into()),
        ("nullvalue", quote::c_string(&format.null)),
        ("output", shell.redirection.as_ref().map_or("stdout".into(), |redirection| redirection.name.clone())),
        ("colseparator", quote::c_string(&format.column_separator)),
        ("rowseparator", quote::c_string(&format.row_separator)),
        ("stats", "off".into()),
        ("width", format.widths.iter().map(|width| format!("{width} ")).collect::<String>().into()),
        ("filename", shell.file.clone()),
    ];
    settings.iter().try_for_each(|(name, value)| shell.say([format!("{name:>12}: ").as_bytes(), value].concat()))
}

pub fn parameter(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    const CREATE: &str = "CREATE TABLE IF NOT EXISTS temp.sqlite_parameters(key TEXT PRIMARY KEY, value) WITHOUT ROWID";
    let database = shell.database()?;
    let exists = database.has_temporary_table(b"sqlite_parameters");
    // Names that start with sqlite_ are reserved unless the schema is writable.
    let create =
        || ["PRAGMA writable_schema=ON", CREATE, "PRAGMA writable_schema=OFF"].map(|sql| database.execute(sql));
    match (&words[0][..], &words[1..]) {
        (b"clear", []) => database.execute("DROP TABLE IF EXISTS temp.sqlite_parameters")?,
        (b"init", []) => create().into_iter().collect::<Result<(), _>>()?,
        (b"list", []) | (b"unset", [_]) if !exists => {}
        (b"list", []) => {
            let sql = "SELECT printf('%-*s %s', min(40, max(length(key)) OVER ()), key, quote(value)) \
                FROM temp.sqlite_parameters";
            database.list(sql, &[])?.iter().try_for_each(|line| shell.say(line))?;
        }
        (b"unset", [name]) => drop(database.query("DELETE FROM temp.sqlite_parameters WHERE key = ?", &[name])?),
        (b"set", [name, value]) => {
            create().into_iter().collect::<Result<(), _>>()?;
            let set = |value: &[u8]| {
                database.query([b"REPLACE INTO temp.sqlite_parameters VALUES(?, ", value, b")"].concat(), &[name])
            };
            set(value).or_else(|_| set(&quote::enclosed(b'\'', value)))?;
        }
        _ => return refuse("Usage: .parameter init|list|clear|set NAME VALUE|unset NAME"),
    }
    Ok(())
}
