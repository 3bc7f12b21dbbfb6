//! What yq knows of a node besides its value: its place, comments, style, tag and anchor.

use std::rc::Rc;

use super::format::{self, scalar};
use crate::eval::{Item, Traced};
use crate::stop::{Guard, Result, fail};
use crate::value::layout::{Look, Note, Quoting};
use crate::value::{Object, Str, Value, access};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Attribute {
    Key,
    Path,
    Tag,
    Style,
    Anchor,
    Alias,
    LineComment,
    HeadComment,
    FootComment,
    Comments,
    /// A scalar's text as it was written.
    Text,
    /// Setting it makes an alias or a merged entry stand on its own.
    Exploded,
}

const STYLES: [(&str, Quoting); 5] = [
    ("", Quoting::Automatic),
    ("single", Quoting::Single),
    ("double", Quoting::Double),
    ("literal", Quoting::Literal),
    ("folded", Quoting::Folded),
];

/// How a node was written, if it is still the node that was read there.
pub(super) fn note_of(node: &Traced) -> Note {
    let root_look = node.value().layout().and_then(|layout| layout.root.clone());
    match node.parent().filter(|_| node.is_in_place()) {
        Some(parent) => parent.value().note(node.key()).cloned().unwrap_or_default(),
        None => Note { original: node.value().clone(), look: root_look },
    }
}

fn uncomment(comment: &str) -> Value {
    let lines =
        comment.trim_end().lines().filter(|line| *line != "---").map(|line| line.trim_start().trim_start_matches('#'));
    lines.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect::<Vec<_>>().join("\n").into()
}

fn comment(text: &str) -> Str {
    text.lines().flat_map(|line| [if line.starts_with('#') { "" } else { "# " }, line, "\n"]).collect::<String>().into()
}

impl Attribute {
    /// The attributes that can be assigned with the form `.a style = "double"`.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "tag" | "type" => Self::Tag,
            "style" => Self::Style,
            "anchor" => Self::Anchor,
            "alias" => Self::Alias,
            "line_comment" | "lineComment" => Self::LineComment,
            "head_comment" | "headComment" => Self::HeadComment,
            "foot_comment" | "footComment" => Self::FootComment,
            "comments" => Self::Comments,
            _ => return None,
        })
    }

    pub fn get(self, node: &Traced) -> Option<Value> {
        let (value, note) = (node.value(), note_of(node));
        let look = note.look.as_deref().cloned().unwrap_or_default();
        Some(match self {
            Self::Key => node.parent().map(|_| node.key().clone())?,
            Self::Path => node.path().into(),
            Self::Tag if !look.tag.is_empty() => look.tag.into(),
            Self::Tag if look.text.as_deref().is_some_and(scalar::is_timestamp) => "!!timestamp".into(),
            Self::Tag => scalar::default_tag(value).into(),
            Self::Style if value.layout().is_some_and(|layout| layout.flow) => "flow".into(),
            Self::Style => STYLES.iter().find(|style| style.1 == look.quoting).map_or("", |style| style.0).into(),
            Self::Anchor => look.anchor.into(),
            Self::Alias => look.alias.into(),
            Self::LineComment | Self::Comments => uncomment(&look.line),
            Self::HeadComment => uncomment(&look.head),
            Self::FootComment => uncomment(&look.foot),
            Self::Text => format::source_text(value, Some(&note)).into(),
            Self::Exploded => return None,
        })
    }

    /// Sets this attribute of the node at `path`.
    pub fn set(self, guard: &Guard, root: &mut Value, path: &[Value], setting: &Value) -> Result<()> {
        let text = scalar::spell(setting);
        access::update_path(guard, root, path, &mut |node| self.change_node(node, &text))?;
        let Some((key, parents)) = path.split_last() else {
            let look = root.layout_mut().map(|layout| layout.root.get_or_insert_default());
            return look.map_or(Ok(()), |look| self.change_look(look, &text));
        };
        access::update_path(guard, root, parents, &mut |parent| match (self, &*parent, key) {
            (Self::Key, Value::Object(_), Value::String(key)) => {
                rename(parent, key, &text);
                Ok(())
            }
            _ => parent.look_mut(key).map_or(Ok(()), |look| self.change_look(look, &text)),
        })
    }

    fn change_node(self, node: &mut Value, text: &str) -> Result<()> {
        match (self, text) {
            (Self::Tag, "!!str") if !node.is_container() => *node = scalar::spell(node).into(),
            (Self::Tag, "!!int" | "!!float" | "!!bool" | "!!null") if let Some(old) = node.as_str() => {
                *node = scalar::resolve(old)
            }
            (Self::Alias, _) => return fail("assigning an alias is not supported"),
            (Self::Path, _) => return fail("a path cannot be assigned"),
            _ => match (self, node.layout_mut()) {
                (Self::Style, Some(layout)) => layout.flow = text == "flow",
                (Self::Comments, Some(layout)) => {
                    layout.foot = Str::default();
                    layout
                        .merge
                        .iter_mut()
                        .for_each(|merge| merge.look = Look { key_quoting: Quoting::Plain, ..Look::default() });
                }
                (Self::Exploded, Some(layout)) => layout.merge = None,
                _ => {}
            },
        }
        Ok(())
    }

    fn change_look(self, look: &mut Look, text: &str) -> Result<()> {
        let one_line = || Str::from(comment(&text.replace('\n', " ")).trim_end());
        match self {
            Self::Tag => look.tag = if text.starts_with("!!") { Str::default() } else { text.into() },
            Self::Style if text == "flow" => {}
            Self::Style => match STYLES.iter().find(|style| style.0 == text) {
                Some(style) if text.is_empty() && look.key_quoting != Quoting::Plain => {
                    (look.quoting, look.key_quoting) = (style.1, style.1)
                }
                Some(style) => look.quoting = style.1,
                None => return fail(format!("unknown style {text}")),
            },
            Self::Anchor => look.anchor = text.into(),
            Self::LineComment => look.line = one_line(),
            Self::HeadComment => look.head = comment(text),
            Self::FootComment => look.foot = comment(text),
            Self::Comments => (look.head, look.line, look.foot) = (comment(text), one_line(), comment(text)),
            Self::Exploded => (look.anchor, look.alias) = Default::default(),
            Self::Key => return fail("only the key of a map's entry can be assigned"),
            Self::Path | Self::Alias | Self::Text => {}
        }
        Ok(())
    }
}

/// Changes a key, leaving the entry where it is.
fn rename(parent: &mut Value, old: &Str, new: &Str) {
    let Value::Object(object) = &*parent else { return };
    let entries =
        object.entries().iter().map(|(key, value)| (if key == old { new } else { key }.clone(), value.clone()));
    let mut renamed: Object = entries.collect();
    renamed.layout = object.layout.clone();
    if let Some(layout) = renamed.layout.as_mut().map(Rc::make_mut)
        && let Some(mut note) = layout.entries.remove(old)
    {
        note.look.iter_mut().for_each(|look| look.key_quoting = Quoting::Automatic);
        layout.entries.insert(new.clone(), note);
    }
    *parent = renamed.into();
}
