//! Writes YAML the way Go's library does, with whatever the values' layouts remember.

use std::cell::OnceCell;
use std::fmt::Write;

use foldhash::HashSet;

use super::Settings;
use super::scalar::{self, OldMeaning};
use crate::stop::{Guard, Result};
use crate::value::layout::{Layout, Look, Note, Quoting};
use crate::value::{Str, Value};

/// A value, with what is known of how it was written.
#[derive(Clone, Copy)]
struct Node<'a> {
    value: &'a Value,
    look: &'a Look,
    layout: Option<&'a Layout>,
    is_unchanged: bool,
}

/// One child of a container. A merge entry has aliases in place of a value.
struct Child<'a> {
    key: Option<&'a str>,
    node: Node<'a>,
    merges: &'a [Str],
}

struct Writer<'a> {
    guard: &'a Guard<'a>,
    settings: &'a Settings,
    plain: &'a Look,
    out: String,
    /// The anchors written so far. An alias of any other is written out in full.
    anchors: HashSet<Str>,
    habits: OnceCell<Habits>,
}

/// How the source wrote the strings that YAML 1.1 reads as something else.
#[derive(Default)]
struct Habits {
    plain: Vec<OldMeaning>,
    quoted: HashSet<Str>,
}

impl Habits {
    fn of(source: &Value) -> Self {
        let (mut habits, mut pending) = (Self::default(), vec![source]);
        while let Some(container) = pending.pop() {
            pending.extend(container.children().filter(|child| child.is_container()));
            let Some(layout) = container.layout() else {
                // In any other format, it was a string beyond doubt.
                let texts = container.children().filter_map(Value::as_str).filter(|text| text.contains(':'));
                texts.for_each(|text| habits.note(text, Quoting::Double));
                continue;
            };
            let entries = layout.entries.iter().map(|(key, note)| (Some(&**key), note));
            for (key, note) in entries.chain(layout.items.iter().map(|note| (None, note))) {
                let Some(look) = &note.look else { continue };
                key.into_iter().for_each(|key| habits.note(key, look.key_quoting));
                note.original.as_str().into_iter().for_each(|text| habits.note(text, look.quoting));
            }
        }
        habits
    }

    fn note(&mut self, text: &str, quoting: Quoting) {
        match (scalar::old_meaning(text), quoting) {
            (Some(meaning), Quoting::Plain) if !self.plain.contains(&meaning) => self.plain.push(meaning),
            (Some(_), Quoting::Single | Quoting::Double) => drop(self.quoted.insert(text.into())),
            _ => {}
        }
    }

    /// For a string that was copied, converted or made: it stays a string, unless the source has its like unquoted.
    fn quotes(&self, text: &str, meaning: OldMeaning) -> bool {
        self.quoted.contains(&Str::from(text)) || meaning == OldMeaning::Word && !self.plain.contains(&meaning)
    }
}

/// Writes one document; `note` is how its root was written.
pub(super) fn write(guard: &Guard, settings: &Settings, value: &Value, note: &Note) -> Result<String> {
    let plain = Look::default();
    let mut writer = Writer {
        guard,
        settings,
        plain: &plain,
        out: String::new(),
        anchors: HashSet::default(),
        habits: OnceCell::new(),
    };
    let node = writer.node(value, Some(note));
    writer.out.push_str(&node.look.head);
    if writer.is_block(node) {
        if writer.properties(node) {
            writer.out.pop();
            writer.out.push('\n');
        }
        writer.block(node, 0, false)?;
    } else if is_only_comments(node) {
        writer.out.truncate(writer.out.trim_end_matches('\n').len());
        writer.out.push('\n');
    } else {
        writer.inline(node, 0)?;
    }
    writer.out.push_str(&node.look.foot);
    Ok(writer.out)
}

fn is_only_comments(root: Node) -> bool {
    let Look { head, line, anchor, tag, text, .. } = root.look;
    let is_absent = root.value.is_null() && text.as_deref() == Some("");
    is_absent && !head.is_empty() && [line, anchor, tag].iter().all(|part| part.is_empty())
}

impl<'a> Writer<'a> {
    fn node(&self, value: &'a Value, note: Option<&'a Note>) -> Node<'a> {
        // A container that was rebuilt, as by `map`, is laid out like the one that it replaced.
        let replaced =
            note.map(|note| &note.original).filter(|old| old.kind() == value.kind() && old.child_count() > 0);
        Node {
            value,
            look: note.and_then(|note| note.look.as_deref()).unwrap_or(self.plain),
            layout: value.layout().or(replaced.and_then(Value::layout)).map(|layout| &**layout),
            is_unchanged: note.is_some_and(|note| note.original.is_identical(value)),
        }
    }

    fn is_alias(&self, node: Node) -> bool {
        node.is_unchanged && self.anchors.contains(&node.look.alias)
    }

    /// Flow style has no room for comments, so a container that holds any is written as a block.
    fn is_block(&self, node: Node) -> bool {
        fn has_comments(layout: &Layout) -> bool {
            let commented = |note: &Note| {
                note.look.as_ref().is_some_and(|look| look.has_comments())
                    || note.look.as_ref().is_none_or(|look| look.alias.is_empty())
                        && note.original.layout().is_some_and(|inner| has_comments(inner))
            };
            !layout.foot.is_empty() || layout.items.iter().chain(layout.entries.values()).any(commented)
        }
        let stays_flow =
            !self.settings.pretty && node.layout.is_some_and(|layout| layout.flow && !has_comments(layout));
        node.value.child_count() > 0 && !stays_flow && !self.is_alias(node)
    }

    fn children(&self, node: Node<'a>) -> Vec<Child<'a>> {
        let mut notes = node.layout.map(|layout| layout.notes(node.value)).unwrap_or_default().into_iter();
        let mut keys = node.value.as_object().into_iter().flat_map(|object| object.entries()).map(|(key, _)| &**key);
        let child = |value| Child { key: keys.next(), node: self.node(value, notes.next().flatten()), merges: &[] };
        let mut children: Vec<_> = node.value.children().map(child).collect();
        if let Some((layout, object)) = node.layout.zip(node.value.as_object())
            && let Some(merge) = layout.merge.as_ref().filter(|merge| !merge.aliases.is_empty())
            && merge.aliases.iter().all(|alias| self.anchors.contains(alias))
            && layout
                .entries
                .iter()
                .all(|(key, note)| !note.look.as_ref().is_some_and(|look| look.merged) || object.get(key).is_some())
        {
            children.retain(|child| !(child.node.look.merged && child.node.is_unchanged));
            let node = Node { value: node.value, look: &merge.look, layout: None, is_unchanged: true };
            children
                .insert(merge.position.min(children.len()), Child { key: Some("<<"), node, merges: &merge.aliases });
        }
        children
    }

    fn pad(&mut self, indent: usize) {
        self.out.extend(std::iter::repeat_n(' ', indent));
    }

    fn comment_lines(&mut self, comment: &str, indent: usize) {
        for line in comment.lines() {
            self.pad(if line.is_empty() { 0 } else { indent });
            let _ = writeln!(self.out, "{line}");
        }
    }

    fn end_line(&mut self, look: &Look) {
        self.out.truncate(self.out.trim_end_matches(' ').len());
        if !look.line.is_empty() {
            let _ = write!(self.out, " {}", look.line);
        }
        self.out.push('\n');
    }

    /// Writes the anchor and the tag, each followed by a space, and tells whether there was either.
    fn properties(&mut self, node: Node) -> bool {
        let (Look { anchor, tag, .. }, start) = (node.look, self.out.len());
        if !anchor.is_empty() {
            let _ = write!(self.out, "&{anchor} ");
            self.anchors.insert(anchor.clone());
        }
        if !tag.is_empty() && (node.is_unchanged || !tag.starts_with("!!")) {
            let _ = write!(self.out, "{tag} ");
        }
        self.out.len() > start
    }

    /// Writes the children one to a line; if `continues`, the first goes on the current line, after its dash.
    fn block(&mut self, node: Node<'a>, indent: usize, mut continues: bool) -> Result<()> {
        for child in self.children(node) {
            self.guard.descend()?;
            self.guard.grow(self.out.len(), indent)?;
            let Child { node, key, .. } = child;
            if continues && !node.look.head.is_empty() {
                let (first, rest) = node.look.head.split_once('\n').unwrap_or((&node.look.head, ""));
                let _ = writeln!(self.out, "{first}");
                self.comment_lines(rest, indent);
                continues = false;
            } else {
                self.comment_lines(&node.look.head, indent);
            }
            if !std::mem::take(&mut continues) {
                self.pad(indent);
            }
            match key {
                Some(_) => self.key(&child, false),
                None => self.out.push_str("- "),
            }
            if !child.merges.is_empty() {
                self.end_line(node.look);
            } else if !self.is_block(node) {
                self.inline(node, indent)?;
            } else {
                let continues = !self.properties(node) && key.is_none() && node.look.line.is_empty();
                if !continues {
                    self.end_line(node.look);
                }
                let compact = self.settings.compact_sequences && node.value.as_array().is_some();
                let inner = if key.is_none() { indent + 2 } else { self.deeper(indent) - if compact { 2 } else { 0 } };
                self.block(node, inner.max(indent), continues)?;
            }
            self.comment_lines(&node.look.foot, indent);
        }
        self.comment_lines(node.layout.map_or("", |layout| &layout.foot), indent);
        Ok(())
    }

    /// The next multiple of the indentation step.
    fn deeper(&self, indent: usize) -> usize {
        let step = match self.settings.indent {
            0 => 4,
            step @ 2..=9 => step,
            _ => 2,
        };
        (indent / step + 1) * step
    }

    fn key(&mut self, child: &Child, in_flow: bool) {
        let key = child.key.unwrap_or_default();
        match child.node.look.key_quoting {
            Quoting::Plain => self.out.push_str(key),
            quoting => self.one_line_string(key, quoting, in_flow),
        }
        self.out.push_str(": ");
        let aliases: Vec<_> = child.merges.iter().map(|alias| format!("*{alias}")).collect();
        let _ = if aliases.len() > 1 {
            write!(self.out, "[{}]", aliases.join(", "))
        } else {
            write!(self.out, "{}", aliases.concat())
        };
    }

    /// Writes a node that begins on the current line, and ends that line.
    fn inline(&mut self, node: Node<'a>, indent: usize) -> Result<()> {
        let quoting = if self.settings.pretty { Quoting::Automatic } else { node.look.quoting };
        let wants_block = |text: &&str| match quoting {
            Quoting::Literal | Quoting::Folded => true,
            Quoting::Single | Quoting::Double => false,
            _ => text.contains('\n'),
        };
        match node.value.as_str().filter(wants_block).filter(|text| fits_block(text) && !self.is_alias(node)) {
            Some(text) => {
                self.properties(node);
                self.block_string(text, quoting == Quoting::Folded, node.look, indent);
            }
            None => {
                self.flow(node, false)?;
                self.end_line(node.look);
                let foot = node.value.layout().filter(|_| !self.is_alias(node)).map_or("", |layout| &layout.foot);
                self.comment_lines(foot, indent);
            }
        }
        Ok(())
    }

    fn block_string(&mut self, text: &str, folded: bool, look: &Look, indent: usize) {
        let body = text.trim_end_matches('\n');
        let folded = folded && !body.starts_with('\n') && !body.lines().any(|line| line.starts_with([' ', '\t']));
        let inner = if self.out.ends_with("- ") { indent + 2 } else { self.deeper(indent) };
        self.out.push(if folded { '>' } else { '|' });
        if text.starts_with([' ', '\n']) {
            let _ = write!(self.out, "{}", inner - indent);
        }
        self.out.push_str(["-", "", "+"][(text.len() - body.len()).min(2)]);
        self.end_line(look);
        for (number, line) in body.split('\n').enumerate() {
            if !line.is_empty() {
                // Folding joins adjacent lines, so a line break that is to stay needs a blank line.
                self.out.push_str(if folded && number > 0 { "\n" } else { "" });
                self.pad(inner);
            }
            let _ = writeln!(self.out, "{line}");
        }
        self.out.push_str(text.get(body.len() + 1..).unwrap_or_default());
    }

    fn flow(&mut self, node: Node<'a>, nested: bool) -> Result<()> {
        self.guard.descend()?;
        self.guard.grow(self.out.len(), 0)?;
        if self.is_alias(node) {
            let _ = write!(self.out, "*{}", node.look.alias);
            return Ok(());
        }
        self.properties(node);
        let spelled = node.look.text.as_ref().filter(|text| node.is_unchanged && !(nested && text.is_empty()));
        match (node.value, spelled) {
            (Value::Array(_) | Value::Object(_), _) => {
                let is_array = node.value.as_array().is_some();
                self.out.push(if is_array { '[' } else { '{' });
                for (at, child) in self.children(node).into_iter().enumerate() {
                    self.out.push_str(if at > 0 { ", " } else { "" });
                    if !is_array {
                        self.key(&child, true);
                    }
                    if child.merges.is_empty() {
                        self.flow(child.node, true)?;
                    }
                }
                self.out.push(if is_array { ']' } else { '}' });
            }
            (_, Some(text)) => self.out.push_str(text),
            (Value::String(text), _) => self.one_line_string(text, node.look.quoting, nested),
            (value, _) if node.is_unchanged && matches!(node.look.quoting, Quoting::Single | Quoting::Double) => {
                self.one_line_string(&scalar::spell(value), node.look.quoting, nested);
            }
            (value, _) => self.out.push_str(&scalar::spell(value)),
        }
        Ok(())
    }

    fn one_line_string(&mut self, text: &str, mut quoting: Quoting, in_flow: bool) {
        let habits = || self.habits.get_or_init(|| Habits::of(&self.settings.source));
        match scalar::old_meaning(text) {
            None if self.settings.pretty => quoting = Quoting::Automatic,
            Some(meaning) if quoting == Quoting::Automatic && habits().quotes(text, meaning) => {
                quoting = Quoting::Double
            }
            // Even `-P` leaves the quotes of these on.
            _ => {}
        }
        if quoting == Quoting::Double
            || text.chars().any(needs_escape)
            || quoting != Quoting::Single && scalar::is_ambiguous(text)
        {
            self.double_quoted(text);
        } else if quoting == Quoting::Single || !fits_plain(text, in_flow) {
            let _ = write!(self.out, "'{}'", text.replace('\'', "''"));
        } else {
            self.out.push_str(text);
        }
    }

    fn double_quoted(&mut self, text: &str) {
        self.out.push('"');
        for character in text.chars() {
            let _ = match "\"\\\n\t\r\0\x07\x08\x0b\x0c\x1b".find(character) {
                Some(at) => write!(self.out, "\\{}", char::from(b"\"\\ntr0abvfe"[at])),
                None if !needs_escape(character) => self.out.write_char(character),
                None if character < '\u{100}' => write!(self.out, "\\x{:02X}", u32::from(character)),
                None => write!(self.out, "\\u{:04X}", u32::from(character)),
            };
        }
        self.out.push('"');
    }
}

fn needs_escape(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn fits_block(text: &str) -> bool {
    let is_allowed = |character| matches!(character, '\n' | '\t') || !needs_escape(character);
    let starts_well = !text.trim().is_empty() && !text.starts_with('\t');
    starts_well && !text.ends_with(' ') && !text.contains(" \n") && text.chars().all(is_allowed)
}

fn fits_plain(text: &str, in_flow: bool) -> bool {
    let opens_badly = match text.as_bytes() {
        [b'-' | b'?' | b':'] | [b'-' | b'?' | b':', b' ', ..] | [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] => true,
        [first, ..] => b" #,[]{}&*!|>'\"%@`".contains(first),
        [] => true,
    };
    let breaks_flow = in_flow && text.contains([',', '[', ']', '{', '}', '?', ':']);
    !(opens_badly || breaks_flow || text.ends_with([' ', ':']) || text.contains(": ") || text.contains(" #"))
}
