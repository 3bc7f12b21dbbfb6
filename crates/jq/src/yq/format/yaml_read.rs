//! Builds values and their layouts from the YAML parser's events.

use std::rc::Rc;

use foldhash::HashMap;
use granit_parser::{Event, Options, Parser, Placement, ScalarKind, Span, StrInput, StructureStyle, Tag};

use super::{Document, scalar};
use crate::stop::{Guard, Result, fail};
use crate::value::layout::{Layout, Look, Merge, Note, Quoting};
use crate::value::{Object, Str, Value};

/// Aliases may stand for this many nodes, and as many more as the file has bytes.
const ALIAS_BUDGET: usize = 1_000_000;

struct Anchor {
    name: Str,
    value: Value,
    nodes: usize,
}

struct Reader<'a> {
    guard: &'a Guard<'a>,
    source: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    /// The next event that is not a comment, and the comments before it.
    ahead: Option<(Event<'a>, Span)>,
    comments: Vec<Comment<'a>>,
    /// Comments before this offset belong to the file's header.
    header_end: usize,
    last_line: usize,
    anchors: HashMap<usize, Anchor>,
    nodes: usize,
    aliased_nodes: usize,
    /// How many anchors and aliases there have been.
    links: usize,
}

struct Comment<'a> {
    text: &'a str,
    line: usize,
    column: usize,
    is_trailing: bool,
    blank_after: bool,
}

/// The comments, blank lines and `---` that open a file, which are kept as they are.
fn header(source: &str) -> &str {
    let mut seen_marker = false;
    let belongs = |line: &&str| match line.trim_end() {
        "---" => !std::mem::replace(&mut seen_marker, true),
        text => text.is_empty() || text.trim_start().starts_with('#') || line.starts_with('%'),
    };
    &source[..source.split_inclusive('\n').take_while(belongs).map(str::len).sum()]
}

pub(super) fn read(guard: &Guard, source: &str) -> Result<Vec<Document>> {
    let mut options = Options::default();
    options.emit_anchor_events = true;
    options.max_buffered_comment_events = usize::MAX;
    let header = header(source);
    let mut reader = Reader {
        guard,
        source,
        parser: Parser::new_from_str_with_options(source, options),
        ahead: None,
        comments: Vec::new(),
        header_end: header.len(),
        last_line: 0,
        anchors: HashMap::default(),
        nodes: 0,
        aliased_nodes: 0,
        links: 0,
    };
    let mut documents = Vec::new();
    loop {
        match reader.next()?.0 {
            Event::DocumentStart { .. } => {
                let header = if documents.is_empty() { header } else { "" };
                guard.push(&mut documents, reader.document(header)?)?;
            }
            Event::StreamEnd { .. } => break,
            _ => {}
        }
    }
    if documents.is_empty() {
        let look = Look { head: header.into(), text: Some(Str::default()), ..Look::default() };
        documents.push(Document { value: Value::Null, look });
    }
    Ok(documents)
}

fn join(comments: &[Comment]) -> Str {
    let lines = comments.iter().flat_map(|comment| [comment.text, if comment.blank_after { "\n\n" } else { "\n" }]);
    lines.collect::<String>().into()
}

fn tag_text(tag: &Tag) -> Str {
    tag.core_suffix().map_or_else(|| tag.original(), |suffix| format!("!!{suffix}")).into()
}

impl<'a> Reader<'a> {
    fn peek(&mut self) -> Result<&Event<'a>> {
        while self.ahead.is_none() {
            self.guard.tick()?;
            match self.parser.next_event() {
                Some(Ok((Event::Comment { placement, .. }, span))) => self.comment(placement, span),
                Some(Ok(event)) => self.ahead = Some(event),
                Some(Err(error)) => {
                    return fail(format!(
                        "yaml: line {}, column {}: {}",
                        error.marker().line(),
                        error.marker().col() + 1,
                        error.info()
                    ));
                }
                None => break,
            }
        }
        self.ahead.as_ref().map_or_else(|| fail("yaml: unexpected end of input"), |(event, _)| Ok(event))
    }

    fn comment(&mut self, placement: Placement, span: Span) {
        let Some(range) = span.byte_range().filter(|range| range.start >= self.header_end) else { return };
        let is_trailing = placement == Placement::Right;
        let blank_after =
            !is_trailing && self.source[range.end..].lines().nth(1).is_some_and(|line| line.trim().is_empty());
        let (line, column) = (span.start.line(), span.start.col());
        self.comments.push(Comment { text: self.source[range].trim_end(), line, column, is_trailing, blank_after });
    }

    fn next(&mut self) -> Result<(Event<'a>, Span)> {
        self.peek()?;
        let Some((event, span)) = self.ahead.take() else { return fail("yaml: unexpected end of input") };
        if !span.is_empty() {
            self.last_line = span.end.line();
        }
        Ok((event, span))
    }

    fn take_comments(&mut self) -> Str {
        join(&std::mem::take(&mut self.comments))
    }

    /// Gives `look` the comment that ends the line just read.
    fn trailing_comment(&mut self, look: &mut Look) -> Result<()> {
        self.peek()?;
        if look.line.is_empty()
            && self.comments.first().is_some_and(|next| next.is_trailing && next.line <= self.last_line)
        {
            look.line = self.comments.remove(0).text.into();
        }
        Ok(())
    }

    fn document(&mut self, header: &str) -> Result<Document> {
        self.peek()?;
        let mut look = Look { head: [header, &self.take_comments()].concat().into(), ..Look::default() };
        let mut value = self.node(&mut look, None)?;
        // The end of the document, and the comments between it and the next one.
        self.next()?;
        self.peek()?;
        look.foot = self.take_comments();
        if let Some(layout) = value.layout_mut() {
            layout.root = Some(Box::new(look.clone()));
        }
        Ok(Document { value, look })
    }

    /// Reads a node whose key or dash stands in `column`.
    fn node(&mut self, look: &mut Look, column: Option<usize>) -> Result<Value> {
        let value = self.bare_node(look, column)?;
        self.trailing_comment(look)?;
        Ok(value)
    }

    fn bare_node(&mut self, look: &mut Look, column: Option<usize>) -> Result<Value> {
        self.guard.descend()?;
        let (event, span) = self.next()?;
        let first_node = self.nodes;
        self.nodes += 1;
        look.tag = event.tag().map(tag_text).unwrap_or_default();
        let anchor = event.anchor_id();
        if anchor.is_some()
            && let Event::Anchor { name, .. } = self.next()?.0
        {
            look.anchor = Str::from(&*name);
            self.links += 1;
        }
        let earlier_links = self.links;
        let value = match event {
            Event::Scalar { value, style, .. } => {
                scalar_value(if style.is_omitted() { "" } else { &value }, style.kind(), look)
            }
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, look)?,
            Event::SequenceStart { style, .. } | Event::MappingStart { style, .. } => {
                let origin = span.start.byte_offset().unwrap_or(0) + self.nodes;
                let mut layout = Layout { origin, flow: style == StructureStyle::Flow, ..Layout::default() };
                let mut value = match event {
                    Event::SequenceStart { .. } => self.sequence(&mut layout, span.start.col())?,
                    _ => self.mapping(&mut layout)?,
                };
                // Comments that are indented past the parent's key close this container; the rest open what follows.
                let inside = |comment: &&Comment| layout.flow || column.is_some_and(|column| comment.column > column);
                let count = self.comments.iter().take_while(inside).count();
                layout.foot = join(&self.comments.drain(..count).collect::<Vec<_>>());
                // `[]` is the only way to write an empty list, and says nothing of how a filled one should look.
                layout.flow &= value.child_count() > 0;
                layout.is_linked = self.links > earlier_links;
                self.next()?;
                value.layout_slot().into_iter().for_each(|slot| *slot = Some(Rc::new(std::mem::take(&mut layout))));
                value
            }
            _ => return fail("yaml: expected a node"),
        };
        if let Some(id) = anchor {
            self.anchors
                .insert(id, Anchor { name: look.anchor.clone(), value: value.clone(), nodes: self.nodes - first_node });
        }
        Ok(value)
    }

    fn alias(&mut self, id: usize, look: &mut Look) -> Result<Value> {
        let Some(anchor) = self.anchors.get(&id) else { return fail("yaml: an alias stands inside its own anchor") };
        self.nodes += anchor.nodes;
        self.aliased_nodes += anchor.nodes;
        if self.aliased_nodes > ALIAS_BUDGET + self.source.len() {
            return fail(format!("yaml: aliases expand to more than {ALIAS_BUDGET} nodes"));
        }
        self.links += 1;
        look.alias = anchor.name.clone();
        Ok(anchor.value.clone())
    }

    fn sequence(&mut self, layout: &mut Layout, column: usize) -> Result<Value> {
        let mut items = Vec::new();
        while !matches!(self.peek()?, Event::SequenceEnd { .. }) {
            let mut look = Look { head: self.take_comments(), ..Look::default() };
            let item = self.node(&mut look, Some(column))?;
            layout.items.push(Note::new(item.clone(), look));
            self.guard.push(&mut items, item)?;
        }
        Ok(items.into())
    }

    fn mapping(&mut self, layout: &mut Layout) -> Result<Value> {
        let mut object = Object::default();
        let mut own_entries = 0;
        while !matches!(self.peek()?, Event::MappingEnd { .. }) {
            let (line, column) = self.ahead.as_ref().map_or((0, 0), |(_, span)| (span.start.line(), span.start.col()));
            let (mut look, mut key_look) = (Look { head: self.take_comments(), ..Look::default() }, Look::default());
            let key = self.bare_node(&mut key_look, Some(column))?;
            if key.is_container() {
                return fail(format!("yaml: line {line}: a map or a list as a key is not supported"));
            }
            self.trailing_comment(&mut look)?;
            let value = self.node(&mut look, Some(column))?;
            look.key_quoting =
                if key_look.text.is_some() || key.as_str().is_none() { Quoting::Plain } else { key_look.quoting };
            let key = key_look.text.unwrap_or_else(|| scalar::spell(&key));
            if *key == *"<<" && look.key_quoting == Quoting::Plain {
                merge(&mut object, layout, &value, Merge { aliases: Vec::new(), position: own_entries, look })?;
                continue;
            }
            own_entries += 1;
            // The last of repeated keys wins, and takes over the comments of the others.
            if let Some(earlier) = layout.entries.get(&key).and_then(|note| note.look.as_deref()) {
                let line = if earlier.line.is_empty() { String::new() } else { format!("{}\n", earlier.line) };
                look.head = [&*earlier.head, &line, &look.head].concat().into();
            }
            let note = Note::new(value.clone(), look);
            if note.look.is_some() || value.is_container() {
                layout.entries.insert(key.clone(), note);
            } else {
                layout.entries.remove(&key);
            }
            object.insert(key, value);
        }
        Ok(object.into())
    }
}

/// Adds the entries that `<<: value` brings and the map does not have itself.
fn merge(object: &mut Object, layout: &mut Layout, value: &Value, mut merge: Merge) -> Result<()> {
    let sources = value.as_array().unwrap_or(std::slice::from_ref(value));
    for (at, source) in sources.iter().enumerate() {
        let Some(entries) = source.as_object() else { return fail("yaml: << needs a map, or a list of maps") };
        let look = if value.as_array().is_some() {
            value.note(&at.into()).and_then(|note| note.look.as_deref())
        } else {
            Some(&merge.look)
        };
        let alias = look.map(|look| look.alias.clone()).filter(|alias| !alias.is_empty());
        for (key, value) in entries.entries() {
            if object.get(key).is_none() {
                let look = Look { merged: alias.is_some(), ..super::anchors::merged_look(source, key) };
                layout.entries.insert(key.clone(), Note::new(value.clone(), look));
                object.insert(key.clone(), value.clone());
            }
        }
        merge.aliases.extend(alias);
    }
    layout
        .merge
        .get_or_insert_with(|| Box::new(Merge { aliases: Vec::new(), ..merge.clone() }))
        .aliases
        .extend(merge.aliases);
    Ok(())
}

fn scalar_value(text: &str, style: ScalarKind, look: &mut Look) -> Value {
    look.quoting = match style {
        ScalarKind::SingleQuoted => Quoting::Single,
        ScalarKind::DoubleQuoted => Quoting::Double,
        ScalarKind::Literal => Quoting::Literal,
        ScalarKind::Folded => Quoting::Folded,
        _ => Quoting::Automatic,
    };
    let is_plain = look.quoting == Quoting::Automatic;
    let value = match &*look.tag {
        "!!int" | "!!float" | "!!bool" | "!!null" => scalar::resolve(text),
        "!!str" | "!!binary" => text.into(),
        _ if is_plain => scalar::resolve(text),
        _ => text.into(),
    };
    if is_plain && value.as_str().map_or_else(|| *scalar::spell(&value) != *text, scalar::is_ambiguous) {
        look.text = Some(text.into());
    } else if is_plain && value.as_str().and_then(scalar::old_meaning).is_some() {
        look.quoting = Quoting::Plain;
    }
    value
}
