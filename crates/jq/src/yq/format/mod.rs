//! The formats that yq reads and writes.

pub(super) mod anchors;
mod flat;
pub(super) mod scalar;
mod table;
mod toml;
mod xml;
mod yaml_read;
mod yaml_write;

pub(super) use xml::has_mixed_content;

use crate::json;
use crate::stop::{Guard, Result, fail};
use crate::value::layout::{Look, Note};
use crate::value::{Str, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Yaml,
    Json,
    Toml,
    Xml,
    Csv,
    Tsv,
    Properties,
    Shell,
}

/// The options of all formats.
#[derive(Clone)]
pub(super) struct Settings {
    pub indent: usize,
    pub pretty: bool,
    pub compact_sequences: bool,
    pub colors: bool,
    /// None is a comma, and a complaint if the file seems to have another.
    pub csv_separator: Option<u8>,
    pub csv_auto_parse: bool,
    pub properties_brackets: bool,
    pub properties_separator: Str,
    pub shell_separator: Str,
    pub xml_attribute_prefix: Str,
    pub xml_content_name: Str,
    pub xml_skip_directives: bool,
    pub xml_skip_instructions: bool,
    /// The document that what is written was made from.
    pub source: Value,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            indent: 2,
            pretty: false,
            compact_sequences: false,
            colors: false,
            csv_separator: None,
            csv_auto_parse: true,
            properties_brackets: false,
            properties_separator: " = ".into(),
            shell_separator: "_".into(),
            xml_attribute_prefix: "+@".into(),
            xml_content_name: "+content".into(),
            xml_skip_directives: false,
            xml_skip_instructions: false,
            source: Value::Null,
        }
    }
}

/// One document of a file, and the look of its root.
pub(super) struct Document {
    pub value: Value,
    pub look: Look,
}

impl From<Value> for Document {
    fn from(value: Value) -> Self {
        Self { value, look: Look::default() }
    }
}

impl Format {
    /// The format with this name, abbreviation or file extension.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.to_ascii_lowercase().as_str() {
            "yaml" | "yml" | "y" => Self::Yaml,
            "json" | "j" => Self::Json,
            "toml" => Self::Toml,
            "xml" | "x" => Self::Xml,
            "csv" | "c" => Self::Csv,
            "tsv" | "t" => Self::Tsv,
            "properties" | "props" | "p" => Self::Properties,
            "shell" | "sh" | "s" => Self::Shell,
            _ => return None,
        })
    }

    pub fn read(self, guard: &Guard, settings: &Settings, source: &str) -> Result<Vec<Document>> {
        let value = match self {
            Self::Yaml => return yaml_read::read(guard, source),
            Self::Json => {
                return Ok(json::parse_all(guard, source.as_bytes())?
                    .or_else(fail)?
                    .into_iter()
                    .map(Document::from)
                    .collect());
            }
            Self::Toml => toml::read(guard, source)?,
            Self::Xml => xml::read(guard, settings, source)?,
            Self::Csv => table::read(guard, settings, source, settings.csv_separator)?,
            Self::Tsv => table::read(guard, settings, source, Some(b'\t'))?,
            Self::Properties => flat::read_properties(guard, source)?,
            Self::Shell => return fail("shell variables can be written, but not read"),
        };
        Ok(vec![value.into()])
    }

    /// What `source` has that writing it back in this format would lose.
    pub fn would_lose(self, source: &str) -> Option<&'static str> {
        match self {
            Self::Xml if source.contains("<!--") => Some("comments"),
            Self::Xml if xml::has_own_entities(source) => Some("entities"),
            Self::Properties if source.lines().any(|line| line.trim_start().starts_with(['#', '!'])) => {
                Some("comments")
            }
            _ => None,
        }
    }

    /// Writes one document. `note` is how its root was written; `toml` is the TOML text that it is an edit of.
    pub fn write(
        self,
        guard: &Guard,
        settings: &Settings,
        value: &Value,
        note: &Note,
        toml: Option<&str>,
    ) -> Result<String> {
        match self {
            Self::Yaml => yaml_write::write(guard, settings, value, note),
            Self::Json => {
                let indent = (settings.indent > 0).then_some((b' ', settings.indent));
                let style = json::Style {
                    indent,
                    colors: settings.colors.then(json::Colors::default),
                    ..json::Style::default()
                };
                Ok(format!("{}\n", json::to_string(guard, value, &style)?))
            }
            Self::Toml => toml::write(guard, value, toml),
            Self::Xml => xml::write(guard, settings, value),
            Self::Csv => table::write(guard, value, settings.csv_separator.unwrap_or(b',')),
            Self::Tsv => table::write(guard, value, b'\t'),
            Self::Properties => flat::write_properties(guard, settings, value),
            Self::Shell => flat::write_shell(guard, settings, value),
        }
    }
}

/// The first document in a piece of YAML.
pub(super) fn read_yaml_value(guard: &Guard, source: &str) -> Result<Value> {
    Ok(yaml_read::read(guard, source)?.into_iter().next().map(|document| document.value).unwrap_or_default())
}

/// A scalar's text without quotes, as it was written if it has not been changed.
pub(super) fn source_text(value: &Value, note: Option<&Note>) -> Str {
    let written =
        note.filter(|note| note.original.is_identical(value)).and_then(|note| note.look.as_ref()?.text.clone());
    written.unwrap_or_else(|| scalar::spell(value))
}
