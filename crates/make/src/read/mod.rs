//! Reading makefiles: lines and directives.

mod assignment;
mod conditional;
mod rule;

use bstr::ByteSlice;
use sunaba_process::Errno;
use sunaba_vfs::path;

pub use self::assignment::split_assignment;
use self::assignment::{Definition, Statement};
use self::conditional::Conditionals;
use self::rule::PendingRule;
use crate::make::{Make, Makefile, Place, Result, Text};
use crate::variables::{Assignment, Operator, Origin, Variable};
use crate::words::{Pattern, find_plain, first_word, words};

/// The logical lines of a text.
struct Lines<'a> {
    physical: bstr::Lines<'a>,
    count: usize,
}

impl Lines<'_> {
    /// A line with its continuations still in it, and the number of its first part.
    fn next(&mut self) -> Option<(Text, usize)> {
        let (mut line, number) = (self.physical.next()?.to_vec(), self.count + 1);
        self.count += 1;
        while line.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1 {
            let Some(more) = self.physical.next() else { break };
            self.count += 1;
            line.push(b'\n');
            line.extend(more);
        }
        Some((line, number))
    }
}

/// Turns each continuation, with the blanks around it, into one space.
pub fn collapse(line: &[u8]) -> Text {
    let is_blank = |letter| letter == ' ' || letter == '\t';
    let mut parts = line.split_str("\\\n");
    let mut joined = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        joined.truncate(joined.trim_end_with(is_blank).len());
        joined.push(b' ');
        joined.extend(part.trim_start_with(is_blank));
    }
    joined
}

/// A line on one line and without its comment.
fn clean(line: &[u8]) -> Text {
    let line = collapse(line);
    let mut rest = &line[..find_plain(&line, b"#").unwrap_or(line.len())];
    // Inside a reference `\#` stays as it is.
    let mut cleaned = Text::new();
    while let Some(at) = rest.find_byteset("$\\") {
        let length = match &rest[at..] {
            [b'$', reference @ ..] => 1 + crate::words::reference_length(reference),
            [b'\\', b'#', ..] => {
                cleaned.extend([&rest[..at], b"#"].concat());
                rest = &rest[at + 2..];
                continue;
            }
            _ => 1,
        };
        let (kept, next) = rest.split_at(at + length);
        cleaned.extend(kept);
        rest = next;
    }
    cleaned.extend(rest);
    cleaned
}

impl Make<'_> {
    /// Reads a makefile. One that is missing is only noted, since a rule may yet make it.
    pub fn read_makefile(&mut self, name: &[u8], is_optional: bool) -> Result<()> {
        let folders = self.settings.include_folders.iter().filter(|_| self.place.is_some());
        let mut candidates = [name.to_vec()].into_iter().chain(folders.map(|folder| path::join(folder, name)));
        let name = candidates.find(|it| self.process.fs().metadata(it).is_ok()).unwrap_or_else(|| name.to_vec());
        let text = match self.process.input(&name).and_then(|mut reader| reader.read_all()) {
            Ok(text) => Some(text),
            Err(Errno::ENOENT | Errno::ENOTDIR) => None,
            Err(Errno::EACCES) if is_optional => None,
            Err(errno) => return Err(self.fatal_at(None, format_args!("{}: {errno}", name.as_bstr()))),
        };
        let (is_missing, included_at) = (text.is_none(), self.place.clone());
        self.makefiles.push(Makefile { name: name.clone(), is_optional, is_missing, included_at });
        let Some(text) = text else { return Ok(()) };
        self.assign(&Assignment {
            name: "MAKEFILE_LIST".into(),
            operator: Operator::Append,
            value: name.replace("$", "$$"),
            origin: Origin::File,
            export: None,
            is_private: false,
        })?;
        let text = sunaba_text::utf8::without_bom(&text);
        self.at(Some(Place { file: name.into(), line: 1 }), |make| make.read_text(text, true))
    }

    /// Reads text as a makefile. Unless it `counts_lines`, all of it is at the current place, as for `$(eval)`.
    pub fn read_text(&mut self, text: &[u8], counts_lines: bool) -> Result<()> {
        let mut lines = Lines { physical: text.lines(), count: 0 };
        let (mut conditionals, mut rule) = (Conditionals::default(), None::<PendingRule>);
        while let Some((raw, number)) = lines.next() {
            self.check()?;
            self.place.iter_mut().filter(|_| counts_lines).for_each(|place| place.line = number);
            let prefix = self.recipe_prefix();
            if let Some(rule) = rule.as_mut().filter(|_| raw.first() == Some(&prefix)) {
                if conditionals.is_active() {
                    rule.add_line(raw[1..].replace([b'\n', prefix], "\n"), self.place.as_ref());
                }
                continue;
            }
            let line = clean(&raw);
            let statement = Statement::parse(&line);
            if line.trim_ascii().is_empty() || (statement.is_none() && self.conditional(&line, &mut conditionals)?) {
                continue;
            }
            let body = match &statement {
                Some(Statement { definition: Definition::Define(_), .. }) => self.define_body(&mut lines, prefix)?,
                _ => Text::new(),
            };
            if !conditionals.is_active() {
                continue;
            }
            rule.take().map_or(Ok(()), |rule| self.record(rule))?;
            if let Some(statement) = statement {
                self.execute(&statement, body, Origin::File)?;
            } else if !self.directive(&line)? {
                if raw.first() == Some(&prefix) {
                    return Err(self.fatal("recipe commences before first target"));
                }
                rule = self.rule(&raw)?;
            }
        }
        if conditionals.is_open() {
            self.place.iter_mut().filter(|_| counts_lines).for_each(|place| place.line = lines.count + 1);
            return Err(self.fatal("missing 'endif'"));
        }
        rule.map_or(Ok(()), |rule| self.record(rule))
    }

    fn recipe_prefix(&self) -> u8 {
        self.variables.get(b".RECIPEPREFIX").and_then(|variable| variable.value.first().copied()).unwrap_or(b'\t')
    }

    fn define_body(&self, lines: &mut Lines<'_>, recipe_prefix: u8) -> Result<Text> {
        let (mut body, mut depth) = (Vec::new(), 1);
        while let Some((line, _)) = lines.next() {
            let line = collapse(&line);
            match first_word(&line).0 {
                _ if line.first() == Some(&recipe_prefix) => {}
                b"define" => depth += 1,
                b"endef" if depth == 1 => return Ok(body.join(&b'\n')),
                b"endef" => depth -= 1,
                _ => {}
            }
            body.push(line);
        }
        Err(self.fatal("missing 'endef', unterminated 'define'"))
    }

    /// Carries out a directive, if the line is one.
    fn directive(&mut self, line: &[u8]) -> Result<bool> {
        let (word, rest) = first_word(line);
        match word {
            b"export" | b"unexport" if rest.is_empty() => self.variables.export_all = word == b"export",
            b"export" | b"unexport" => {
                for name in words(&self.expand(rest)?) {
                    let entry = self.variables.globals.entry(name.to_vec());
                    entry.or_insert_with(|| Variable::simple("", Origin::File)).export = Some(word == b"export");
                }
            }
            b"include" | b"-include" | b"sinclude" => {
                let names = self.expand(rest)?;
                self.file_list(&names)?.iter().try_for_each(|name| self.read_makefile(name, word != b"include"))?;
            }
            b"vpath" => {
                let text = self.expand(rest)?;
                match first_word(&text) {
                    (b"", _) => self.rules.search_paths.clear(),
                    (pattern, b"") => self.rules.search_paths.retain(|entry| entry.0 != Pattern::new(pattern)),
                    (pattern, folders) => self.rules.search_paths.push((Pattern::new(pattern), folders.to_vec())),
                }
            }
            b"load" | b"-load" if find_plain(rest, b":").is_none() => {
                return Err(self.fatal("The 'load' operation is not supported in this sandbox"));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
