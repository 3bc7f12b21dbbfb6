//! Prints yq's results, or gathers them for a file.

use bstr::ByteSlice;
use sunaba_vfs::path;

use super::Source;
use super::attribute::note_of;
use super::format::{self, Format, Settings};
use super::options::Options;
use crate::eval::{Item, Traced};
use crate::stop::{Guard, Result, fail};
use crate::value::Value;

pub(super) struct Printer<'a> {
    guard: &'a Guard<'a>,
    options: &'a Options,
    format: Format,
    /// The file and document that the last result came from.
    previous: Option<(usize, usize)>,
    /// With `-i`, the file's new contents.
    pub gathered: Vec<u8>,
    pub any_truthy: bool,
    has_warned: bool,
}

impl<'a> Printer<'a> {
    pub fn new(guard: &'a Guard<'a>, options: &'a Options) -> Self {
        let format = options.output.unwrap_or(Format::Yaml);
        Self { guard, options, format, previous: None, gathered: Vec::new(), any_truthy: false, has_warned: false }
    }

    fn render(&mut self, result: &Traced, source: &Source) -> Result<String> {
        let (value, mut note) = (result.value(), note_of(result));
        let is_whole = result.parent().is_none();
        let is_same_root = is_whole && value.is_identical(&source.document.value) && !value.is_container();
        self.any_truthy |= value.is_truthy();
        // A root that was rebuilt, as by `map`, would otherwise lose the file's comments.
        if is_same_root
            || is_whole && value.layout().is_none() && (self.options.in_place || source.document.value.is_null())
        {
            note.original = source.document.value.clone();
            note.look = Some(Box::new(source.document.look.clone()));
        }
        if let Some(look) = note.look.as_mut().filter(|_| !is_whole) {
            // The comments around an entry belong to its key, and those around an element to the element.
            if result.key().as_str().is_some() {
                (look.head, look.foot) = Default::default();
            }
        }
        let has_header = is_same_root && !source.document.look.head.is_empty() && self.format == Format::Yaml;
        let bare = self.options.unwrap.unwrap_or(self.format != Format::Json) && !value.is_container() && !has_header;
        let mut text = if bare {
            format!("{}\n", format::source_text(value, Some(&note)))
        } else {
            if self.options.input == Some(Format::Xml)
                && self.format != Format::Xml
                && !self.has_warned
                && format::has_mixed_content(&self.options.settings, value)
            {
                self.has_warned = true;
                self.guard
                    .process
                    .warn("warning: an element mixes text and elements, and only XML output keeps their order");
            }
            self.format.write(
                self.guard,
                &Settings { source: source.document.value.clone(), ..self.options.settings.clone() },
                value,
                &note,
                source.toml.as_deref().filter(|_| is_whole),
            )?
        };
        if self.options.no_separators && self.format == Format::Yaml && !bare {
            text = text.split_inclusive('\n').filter(|line| line.trim_end() != "---").collect();
        }
        if self.options.nul_output {
            if bare && text.contains('\0') {
                return fail(
                    "can't serialise value because it contains NUL char and you are using NUL separated output",
                );
            }
            text.truncate(text.strip_suffix('\n').unwrap_or(&text).len());
            text.push('\0');
        }
        Ok(text)
    }

    /// Prints a result; `apart` makes it a document of its own even if it came from the same one as the last.
    pub fn print(&mut self, result: &Traced, source: &Source, apart: bool) -> Result<()> {
        let text = self.render(result, source)?;
        let is_new =
            self.previous.replace(source.position).is_some_and(|previous| apart || previous != source.position);
        if is_new && self.format == Format::Yaml && !self.options.no_separators && !text.starts_with("---\n") {
            self.write(b"---\n")?;
        }
        self.write(text.as_bytes())
    }

    /// Writes a result to a file of its own.
    pub fn save(&mut self, result: &Traced, source: &Source, name: &Value) -> Result<()> {
        let mut name = format::source_text(name, None).to_string();
        if !name
            .rsplit_once('.')
            .is_some_and(|(_, end)| !end.is_empty() && end.bytes().all(|byte| byte.is_ascii_alphanumeric()))
        {
            name.push_str(match self.format {
                Format::Json => ".json",
                Format::Properties => ".properties",
                _ => ".yml",
            });
        }
        let is_later = self.previous.replace(source.position).is_some_and(|previous| previous != source.position);
        let separator =
            if is_later && self.format == Format::Yaml && !self.options.no_separators { "---\n" } else { "" };
        let (text, process, name) =
            ([separator, &self.render(result, source)?].concat(), self.guard.process, name.as_bytes());
        let written =
            process.fs().create_dir_all(path::dirname(name)).and_then(|()| process.replace_file(name, text.as_bytes()));
        written.or_else(|errno| fail(format!("open {}: {errno}", name.as_bstr())))
    }

    pub fn write(&mut self, text: &[u8]) -> Result<()> {
        if !self.options.in_place {
            return Ok(self.guard.process.stdout().write_all(text)?);
        }
        self.guard.grow(self.gathered.len(), text.len())?;
        self.gathered.extend_from_slice(text);
        Ok(())
    }
}
