//! The dot commands that use other files and programs.

use std::cell::OnceCell;

use bstr::ByteSlice;
use sunaba_process::{Child, Errno, Failure, OpenOptions, Stream};

use super::Shell;
use super::dot::{Done, Words, option, refuse};
use crate::engine::{Database, Open};
use crate::output::Problem;

const DEEPEST_READ: usize = 25;

/// Where `.output` or `.once` sends results.
pub struct Redirection {
    pub name: Vec<u8>,
    pub stream: Stream,
    reader: Option<Child>,
    /// For `.once`: how many more commands it lasts, its own included.
    uses: Option<u8>,
}

impl Shell<'_> {
    /// Opens a file, or for `|COMMAND` a pipe to or from that command.
    pub(super) fn connect(&self, name: &[u8], writing: bool) -> Result<(Stream, Option<Child>), Errno> {
        let Some(script) = name.strip_prefix(b"|").map(<[u8]>::to_vec) else {
            let options = if writing { &OpenOptions::WRITE } else { &OpenOptions::READ };
            let file = self.process.open(name, options)?;
            return if file.metadata()?.is_dir() { Err(Errno::EISDIR) } else { Ok((file, None)) };
        };
        let (reader, writer) = sunaba_vfs::pipe();
        let (ours, theirs) = if writing { (writer, reader) } else { (reader, writer) };
        let mut child = self.process.fork();
        child.set_descriptor(u32::from(!writing), Some(theirs));
        Ok((self.process.attach(ours), Some(child.start(move |child| child.exec_shell(&script))?)))
    }

    pub(super) fn read(&mut self, name: &[u8]) -> Done {
        if self.depth == DEEPEST_READ {
            return refuse(format_args!("Input nesting limit ({DEEPEST_READ}) reached. Check recursion."));
        }
        let Ok((input, _)) = self.connect(name, false) else {
            return refuse(format_args!("Error: cannot open \"{}\"", name.as_bstr()));
        };
        self.depth += 1;
        let status = self.run_stream(input);
        self.depth -= 1;
        // Its errors have been reported.
        if status? == 0 { Ok(()) } else { refuse("") }
    }

    pub(super) fn redirect(&mut self, words: Words<'_>, uses: Option<u8>) -> Done {
        let marked = words.first().is_some_and(|word| option(word) == Some(b"bom"));
        let name = match &words[usize::from(marked)..] {
            [] => b"stdout".to_vec(),
            command @ [first, ..] if first.starts_with(b"|") => command.join(&b' '),
            [first, ..] if option(first).is_some() => {
                return refuse(format_args!("Error: {} is not supported in this sandbox", first.as_bstr()));
            }
            [file] => file.clone(),
            [_, extra, ..] => return refuse(format_args!("ERROR: extra parameter: \"{}\"", extra.as_bstr())),
        };
        self.end_redirection()?;
        self.process.stdout().flush()?;
        let opened = match &name[..] {
            b"stdout" => None,
            b"stderr" => Some(self.connect(b"/dev/stderr", true)),
            b"off" => Some(self.connect(b"/dev/null", true)),
            _ => Some(self.connect(&name, true)),
        };
        if let Some(opened) = opened {
            let Ok((stream, reader)) = opened else {
                return refuse(format_args!(
                    "Error: cannot open \"{0}\"\nError: cannot write to \"{0}\"",
                    name.as_bstr()
                ));
            };
            self.redirection = Some(Redirection { name, stream, reader, uses });
        }
        self.print(|out| {
            out.put(if marked { "\u{feff}" } else { "" });
            Ok(())
        })
    }

    /// Counts a command against `.once`.
    pub(super) fn use_up_redirection(&mut self) -> Result<(), Failure> {
        let Some(Redirection { uses: Some(uses), .. }) = &mut self.redirection else { return Ok(()) };
        *uses -= 1;
        if *uses == 0 { self.end_redirection() } else { Ok(()) }
    }

    pub(super) fn end_redirection(&mut self) -> Result<(), Failure> {
        if let Some(reader) = self.redirection.take().and_then(|redirection| redirection.reader) {
            reader.wait(self.process)?;
        }
        Ok(())
    }
}

pub fn shell(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    let quoted = |word: &Vec<u8>| if word.contains(&b' ') { [b"\"", &word[..], b"\""].concat() } else { word.clone() };
    let script = words.iter().map(quoted).collect::<Vec<_>>().join(&b' ');
    let status = shell.process.fork().run(|child| child.exec_shell(&script)).status();
    if status != 0 {
        shell.complain(format!("System command returns {}", u32::from(status) << 8));
    }
    Ok(())
}

pub fn change_directory(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    if shell.process.chdir(&words[0]).is_err() {
        return refuse(format_args!("Cannot change to directory \"{}\"", words[0].as_bstr()));
    }
    shell.engine.follow(shell.process);
    Ok(())
}

pub fn open(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    let (mut file, mut fresh, mut access) = (&b":memory:"[..], false, Open::Create);
    for word in words {
        match option(word) {
            None => file = word,
            Some(b"new") => fresh = true,
            Some(b"readonly") => access = Open::ReadOnly,
            Some(_) => return refuse(format_args!("Error: .open {} is not supported in this sandbox", word.as_bstr())),
        }
    }
    shell.database = OnceCell::new();
    if fresh {
        shell
            .process
            .fs()
            .remove_file(file)
            .or_else(|errno| if errno == Errno::ENOENT { Ok(()) } else { Err(errno) })?;
    }
    (shell.file, shell.access) = (file.to_vec(), access);
    // As the real shell does, it goes on in memory if it cannot open the file.
    if shell.database().is_err() {
        (shell.file, shell.access) = (b":memory:".into(), Open::Create);
    }
    Ok(())
}

/// The schema and the database that `?DB? FILE` name.
fn other_database<'w>(shell: &Shell<'_>, words: Words<'w>, access: Open) -> Result<(&'w [u8], Database), Problem> {
    if let Some(word) = words.iter().find(|word| option(word).is_some()) {
        return refuse(format_args!("Error: {} is not supported in this sandbox", word.as_bstr()));
    }
    let (schema, file) = if let [schema, file] = words { (&schema[..], file) } else { (&b"main"[..], &words[0]) };
    let database = Database::open(&shell.engine, file, access)
        .or_else(|_| refuse(format_args!("Error: cannot open \"{}\"", file.as_bstr())))?;
    Ok((schema, database))
}

pub fn backup(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    let (schema, copy) = other_database(shell, words, Open::Create)?;
    Ok(copy.copy_from(b"main", shell.database()?, schema)?)
}

pub fn clone(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    if shell.process.fs().metadata(&words[0]).is_ok() {
        return refuse(format_args!("File \"{}\" already exists.", words[0].as_bstr()));
    }
    backup(shell, words)?;
    let names =
        shell.database()?.list("SELECT name FROM sqlite_schema WHERE sql NOT NULL ORDER BY type != 'table'", &[])?;
    names.iter().try_for_each(|name| shell.say([name, &b"... done"[..]].concat()))
}

pub fn restore(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    let (schema, source) = other_database(shell, words, Open::ReadOnly)?;
    Ok(shell.database()?.copy_from(schema, &source, b"main")?)
}
