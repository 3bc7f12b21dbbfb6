//! XML as yq maps it: attributes are keys with a prefix, and repeated elements are an array.

use std::fmt::Write;
use std::rc::Rc;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, escape};

use super::{Settings, scalar};
use crate::stop::{Guard, Result, fail};
use crate::value::{Object, Str, Value};

/// An element that is still open.
#[derive(Default)]
struct Element {
    name: Str,
    children: Object,
    texts: Vec<Value>,
    /// Text since the last tag, which entities split into several events.
    run: String,
}

impl Element {
    fn add(&mut self, name: &Str, value: Value) {
        match self.children.get_mut(name) {
            None => self.children.insert(name.clone(), value),
            Some(Value::Array(items)) => Rc::make_mut(items).push(value),
            Some(first) => *first = vec![std::mem::take(first), value].into(),
        }
    }

    fn end_run(&mut self) {
        let run = std::mem::take(&mut self.run);
        self.texts.extend(Some(run.trim()).filter(|text| !text.is_empty()).map(Value::from));
    }

    fn into_value(mut self, settings: &Settings) -> Value {
        self.end_run();
        let text = if self.texts.len() > 1 { Some(self.texts.into()) } else { self.texts.pop() };
        if self.children.is_empty() && text.as_ref().is_none_or(|text| !text.is_container()) {
            return text.unwrap_or_default();
        }
        let content = text.map(|text| (settings.xml_content_name.clone(), text));
        content.into_iter().chain(self.children.entries().iter().cloned()).collect::<Object>().into()
    }
}

fn invalid<T>(error: impl std::fmt::Display) -> Result<T> {
    fail(format!("xml: {error}"))
}

fn text_of(bytes: impl AsRef<[u8]>) -> Str {
    Str::lossy(bytes.as_ref())
}

fn open(settings: &Settings, tag: &BytesStart) -> Result<Element> {
    let mut element = Element { name: text_of(tag.name().0), ..Element::default() };
    for attribute in tag.attributes() {
        let attribute = attribute.or_else(invalid)?;
        let value = escape::unescape(&text_of(&*attribute.value)).map(|value| Value::from(&*value)).or_else(invalid)?;
        element.add(&format!("{}{}", settings.xml_attribute_prefix, text_of(attribute.key.0)).into(), value);
    }
    Ok(element)
}

pub(super) fn read(guard: &Guard, settings: &Settings, source: &str) -> Result<Value> {
    let mut reader = Reader::from_str(source);
    reader.config_mut().expand_empty_elements = true;
    let (mut current, mut outer) = (Element::default(), Vec::new());
    loop {
        guard.tick()?;
        match reader.read_event().or_else(invalid)? {
            Event::Start(tag) => {
                current.end_run();
                guard.push(&mut outer, std::mem::replace(&mut current, open(settings, &tag)?))?;
            }
            Event::End(_) => {
                let element = std::mem::replace(&mut current, outer.pop().unwrap_or_default());
                current.add(&element.name.clone(), element.into_value(settings));
            }
            Event::Text(text) => current.run.push_str(&text_of(&*text)),
            Event::CData(text) => current.run.push_str(&text_of(&*text)),
            Event::GeneralRef(name) => {
                let entity = format!("&{};", text_of(&*name));
                current.run.push_str(&escape::unescape(&entity).unwrap_or(entity.as_str().into()));
            }
            Event::Decl(text) if !settings.xml_skip_instructions => instruction(&mut current, &text_of(&*text)),
            Event::PI(text) if !settings.xml_skip_instructions => instruction(&mut current, &text_of(&*text)),
            Event::DocType(text) if !settings.xml_skip_directives => {
                current.add(&"+directive".into(), format!("DOCTYPE {}", text_of(&*text)).into());
            }
            Event::Eof if outer.is_empty() => return Ok(current.into_value(settings)),
            Event::Eof => return invalid(format_args!("element <{}> is not closed", current.name)),
            _ => {}
        }
    }
}

fn instruction(parent: &mut Element, text: &str) {
    let (target, content) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    parent.add(&format!("+p_{target}").into(), content.into());
}

struct Writer<'a> {
    guard: &'a Guard<'a>,
    settings: &'a Settings,
    out: String,
}

pub(super) fn write(guard: &Guard, settings: &Settings, value: &Value) -> Result<String> {
    let mut writer = Writer { guard, settings, out: String::new() };
    match value {
        Value::Object(object) => _ = writer.content(object, 0)?,
        Value::Array(_) => return fail("cannot encode !!seq to XML - only maps can be encoded"),
        _ => writer.text(value),
    }
    Ok(writer.out + "\n")
}

impl Writer<'_> {
    fn text(&mut self, value: &Value) {
        self.out.push_str(&escape::partial_escape(&*scalar::spell(value)).replace('"', "&#34;").replace('\'', "&#39;"));
    }

    fn new_line(&mut self, depth: usize) {
        if !self.out.is_empty() && self.settings.indent > 0 {
            let _ = write!(self.out, "\n{:1$}", "", (depth * self.settings.indent).min(u16::MAX.into()));
        }
    }

    fn attribute_name<'k>(&self, key: &'k str) -> Option<&'k str> {
        let is_special = key == &*self.settings.xml_content_name || key == "+directive" || key.starts_with("+p_");
        key.strip_prefix(&*self.settings.xml_attribute_prefix).filter(|_| !is_special)
    }

    /// Writes all but the attributes, and tells whether that took lines of its own.
    fn content(&mut self, object: &Object, depth: usize) -> Result<bool> {
        let mut has_lines = false;
        for (key, value) in object.entries() {
            if *key == self.settings.xml_content_name {
                value.as_array().unwrap_or(std::slice::from_ref(value)).iter().for_each(|text| self.text(text));
            } else if self.attribute_name(key).is_none() {
                self.element(key, value, depth)?;
                has_lines = true;
            }
        }
        Ok(has_lines)
    }

    fn element(&mut self, name: &str, value: &Value, depth: usize) -> Result<()> {
        self.guard.descend()?;
        self.guard.grow(self.out.len(), 0)?;
        if let Some(items) = value.as_array() {
            return items.iter().try_for_each(|item| self.element(name, item, depth));
        }
        self.new_line(depth);
        if let Some(target) = name.strip_prefix("+p_") {
            let _ = write!(self.out, "<?{target} {}?>", scalar::spell(value));
            return Ok(());
        } else if name == "+directive" {
            let _ = write!(self.out, "<!{}>", scalar::spell(value));
            return Ok(());
        }
        let _ = write!(self.out, "<{name}");
        for (key, value) in value.as_object().map_or(&[][..], Object::entries) {
            if let Some(attribute) = self.attribute_name(key) {
                if value.is_container() {
                    return fail(format!(
                        "cannot use {} as attribute, only scalars are supported",
                        scalar::default_tag(value)
                    ));
                }
                let _ = write!(self.out, " {attribute}=\"");
                self.text(value);
                self.out.push('"');
            }
        }
        self.out.push('>');
        match value {
            Value::Object(object) if self.content(object, depth + 1)? => self.new_line(depth),
            Value::Object(_) | Value::Null => {}
            _ => self.text(value),
        }
        let _ = write!(self.out, "</{name}>");
        Ok(())
    }
}
