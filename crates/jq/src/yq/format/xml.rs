//! XML as yq maps it: attributes are keys with a prefix, and repeated elements are an array.

use std::fmt::Write;
use std::rc::Rc;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, escape};

use super::{Settings, scalar};
use crate::stop::{Guard, Result, fail};
use crate::value::layout::Piece;
use crate::value::{Object, Str, Value};

/// An element that is still open.
#[derive(Default)]
struct Element {
    name: Str,
    children: Object,
    texts: Vec<Value>,
    /// Text since the last tag, which entities split into several events.
    run: String,
    pieces: Vec<Piece>,
}

impl Element {
    fn add(&mut self, name: &Str, value: Value) {
        match self.children.get_mut(name) {
            None => self.children.insert(name.clone(), value),
            Some(Value::Array(items)) => Rc::make_mut(items).push(value),
            Some(first) => *first = vec![std::mem::take(first), value].into(),
        }
    }

    fn add_child(&mut self, name: &Str, value: Value, padding: [Str; 2]) {
        self.add(name, value);
        self.pieces.push(Piece { key: name.clone(), padding });
    }

    fn end_run(&mut self, settings: &Settings) {
        let run = std::mem::take(&mut self.run);
        let (before, rest) = run.split_at(run.len() - run.trim_start().len());
        let (text, after) = rest.split_at(rest.trim_end().len());
        let key = if text.is_empty() { Str::default() } else { settings.xml_content_name.clone() };
        self.texts.extend(Some(text).filter(|text| !text.is_empty()).map(Value::from));
        self.pieces.extend((!run.is_empty()).then(|| Piece { key, padding: [before.into(), after.into()] }));
    }

    /// With the blanks around it, if it is only text.
    fn into_value(mut self, settings: &Settings) -> (Value, [Str; 2]) {
        self.end_run(settings);
        let text = if self.texts.len() > 1 { Some(self.texts.into()) } else { self.texts.pop() };
        if self.children.is_empty() && text.as_ref().is_none_or(|text| !text.is_container()) {
            return (text.unwrap_or_default(), self.pieces.pop().unwrap_or_default().padding);
        }
        // Blanks between elements are only indentation, unless there is text among them.
        self.pieces.retain(|piece| text.is_some() || !piece.key.is_empty());
        let is_padded = self.pieces.iter().flat_map(|piece| &piece.padding).any(|blanks| !blanks.is_empty());
        let groups = self.pieces.chunk_by(|a, b| a.key == b.key).count();
        let kinds = self.pieces.iter().map(|piece| &*piece.key).collect::<foldhash::HashSet<_>>().len();
        let needs_pieces = is_padded || groups > kinds || text.is_some() && self.pieces.len() > 1;
        let content = text.map(|text| (settings.xml_content_name.clone(), text));
        let mut value =
            Value::from(content.into_iter().chain(self.children.entries().iter().cloned()).collect::<Object>());
        if needs_pieces && let Some(layout) = value.layout_mut() {
            layout.pieces = self.pieces;
        }
        (value, Default::default())
    }
}

fn pieces_of(object: &Object) -> &[Piece] {
    object.layout.as_ref().map_or(&[], |layout| &layout.pieces)
}

fn is_mixed(settings: &Settings, object: &Object) -> bool {
    pieces_of(object).len() > 1 && pieces_of(object).iter().any(|piece| piece.key == settings.xml_content_name)
}

/// Whether some element in `value` was read with both text and elements in it.
pub(in crate::yq) fn has_mixed_content(settings: &Settings, value: &Value) -> bool {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        if value.as_object().is_some_and(|object| is_mixed(settings, object)) {
            return true;
        }
        pending.extend(value.children());
    }
    false
}

/// Whether `source` refers to an entity that XML does not define. It is read as text, and would be written as such.
pub(super) fn has_own_entities(source: &str) -> bool {
    let mut reader = Reader::from_str(source);
    let mut events = std::iter::from_fn(|| reader.read_event().ok().filter(|event| !matches!(event, Event::Eof)));
    events.any(|event| matches!(event, Event::GeneralRef(name) if escape::unescape(&format!("&{};", text_of(&*name))).is_err()))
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
        let value = escape::unescape(&text_of(&*attribute.value).replace("\r\n", " ").replace(['\n', '\t'], " "))
            .map(|value| Value::from(&*value))
            .or_else(invalid)?;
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
                current.end_run(settings);
                guard.push(&mut outer, std::mem::replace(&mut current, open(settings, &tag)?))?;
            }
            Event::End(_) => {
                let element = std::mem::replace(&mut current, outer.pop().unwrap_or_default());
                let (name, (value, padding)) = (element.name.clone(), element.into_value(settings));
                current.add_child(&name, value, padding);
            }
            Event::Text(text) => current.run.push_str(&text_of(&*text)),
            Event::CData(text) => current.run.push_str(&text_of(&*text)),
            Event::GeneralRef(name) => {
                let entity = format!("&{};", text_of(&*name));
                current.run.push_str(&escape::unescape(&entity).unwrap_or(entity.as_str().into()));
            }
            Event::Decl(text) if !settings.xml_skip_instructions => {
                instruction(settings, &mut current, &text_of(&*text))
            }
            Event::PI(text) if !settings.xml_skip_instructions => instruction(settings, &mut current, &text_of(&*text)),
            Event::DocType(text) if !settings.xml_skip_directives => {
                current.add_child(
                    &"+directive".into(),
                    format!("DOCTYPE {}", text_of(&*text)).into(),
                    Default::default(),
                );
            }
            Event::Eof if outer.is_empty() => return Ok(current.into_value(settings).0),
            Event::Eof => return invalid(format_args!("element <{}> is not closed", current.name)),
            _ => {}
        }
    }
}

fn instruction(settings: &Settings, parent: &mut Element, text: &str) {
    let (target, content) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    parent.end_run(settings);
    parent.add_child(&format!("+p_{target}").into(), content.into(), Default::default());
}

struct Writer<'a> {
    guard: &'a Guard<'a>,
    settings: &'a Settings,
    out: String,
    /// Inside an element that has text, indentation would be text too.
    is_in_text: bool,
}

pub(super) fn write(guard: &Guard, settings: &Settings, value: &Value) -> Result<String> {
    let mut writer = Writer { guard, settings, out: String::new(), is_in_text: false };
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
        if !self.out.is_empty() && self.settings.indent > 0 && !self.is_in_text {
            let _ = write!(self.out, "\n{:1$}", "", (depth * self.settings.indent).min(u16::MAX.into()));
        }
    }

    fn attribute_name<'k>(&self, key: &'k str) -> Option<&'k str> {
        let is_special = key == &*self.settings.xml_content_name || key == "+directive" || key.starts_with("+p_");
        key.strip_prefix(&*self.settings.xml_attribute_prefix).filter(|_| !is_special)
    }

    /// Writes all but the attributes, and tells whether that took lines of its own.
    fn content(&mut self, object: &Object, depth: usize) -> Result<bool> {
        let (was_in_text, mut has_lines) = (self.is_in_text, false);
        self.is_in_text |= is_mixed(self.settings, object);
        let entries = object.entries().iter().filter(|(key, _)| self.attribute_name(key).is_none());
        let mut rest: Vec<_> =
            entries.map(|(key, value)| (key, value.as_array().unwrap_or(std::slice::from_ref(value)).iter())).collect();
        let places: foldhash::HashMap<_, _> = rest.iter().enumerate().map(|(at, entry)| (entry.0, at)).collect();
        // Each piece takes the next value of its key. What an edit has added comes last.
        for Piece { key, padding } in pieces_of(object) {
            match places.get(key).and_then(|&at| rest[at].1.next()) {
                Some(value) => has_lines |= self.child(key, value, padding, depth)?,
                None if key.is_empty() => self.out.push_str(&padding[0]),
                None => {}
            }
        }
        for (key, values) in rest {
            for value in values {
                has_lines |= self.child(key, value, &Default::default(), depth)?;
            }
        }
        Ok(!std::mem::replace(&mut self.is_in_text, was_in_text) && has_lines)
    }

    /// Tells whether it was an element.
    fn child(&mut self, key: &Str, value: &Value, padding: &[Str; 2], depth: usize) -> Result<bool> {
        if *key == self.settings.xml_content_name {
            self.padded_text(value, padding);
            return Ok(false);
        }
        self.element(key, value, padding, depth).map(|()| true)
    }

    fn padded_text(&mut self, value: &Value, [before, after]: &[Str; 2]) {
        self.out.push_str(before);
        if !value.is_null() {
            self.text(value);
        }
        self.out.push_str(after);
    }

    fn element(&mut self, name: &str, value: &Value, padding: &[Str; 2], depth: usize) -> Result<()> {
        self.guard.descend()?;
        self.guard.grow(self.out.len(), 0)?;
        if let Some(items) = value.as_array() {
            return items.iter().try_for_each(|item| self.element(name, item, padding, depth));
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
                let start = self.out.len();
                self.text(value);
                // A reader turns these into spaces unless they are escaped.
                let text = self.out.split_off(start).replace('\n', "&#xA;").replace('\t', "&#x9;");
                let _ = write!(self.out, "{text}\"");
            }
        }
        self.out.push('>');
        match value {
            Value::Object(object) if self.content(object, depth + 1)? => self.new_line(depth),
            Value::Object(_) => {}
            _ => self.padded_text(value, padding),
        }
        let _ = write!(self.out, "</{name}>");
        Ok(())
    }
}
