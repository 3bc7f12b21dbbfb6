//! A forgiving tree of HTML. It follows the common rules for omitted end tags, not all of HTML5's recovery, whose
//! cost grows with the square of the nesting and cannot be interrupted.

use html5gum::{DefaultEmitter, Token, Tokenizer};
use sunaba_process::{Failure, Process};

/// Elements deeper than this become siblings, as browsers also have it.
const MAX_DEPTH: usize = 256;

const VOID: &[&str] =
    &["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"];

pub(super) const BLOCKS: &[&str] = &[
    "address",
    "article",
    "aside",
    "blockquote",
    "body",
    "caption",
    "center",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "fieldset",
    "figcaption",
    "figure",
    "footer",
    "form",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "header",
    "hr",
    "li",
    "main",
    "nav",
    "ol",
    "p",
    "pre",
    "section",
    "summary",
    "table",
    "ul",
];

pub(super) enum Node {
    Text(String),
    Element(Element),
}

#[derive(Default)]
pub(super) struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    pub children: Vec<Node>,
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| attribute.0 == name).map(|attribute| attribute.1.as_str())
    }

    pub fn elements(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter_map(|child| if let Node::Element(element) = child { Some(element) } else { None })
    }

    /// All the text inside, as it stands.
    pub fn write_text(&self, out: &mut String) {
        for child in &self.children {
            match child {
                Node::Text(text) => out.push_str(text),
                Node::Element(element) if element.name == "br" => out.push('\n'),
                Node::Element(element) => element.write_text(out),
            }
        }
    }
}

/// The open elements, the document first.
struct Builder(Vec<Element>);

impl Builder {
    fn append(&mut self, node: Node) {
        if let Some(parent) = self.0.last_mut() {
            parent.children.push(node);
        }
    }

    fn close_to(&mut self, depth: usize) {
        while self.0.len() > depth
            && let Some(element) = self.0.pop()
        {
            self.append(Node::Element(element));
        }
    }

    /// Closes the nearest element with one of these names, unless one of the `fences` is nearer.
    fn close(&mut self, names: &[&str], fences: &[&str]) {
        let found = self.0.iter().rposition(|open| names.contains(&&*open.name) || fences.contains(&&*open.name));
        if let Some(depth) = found.filter(|&depth| names.contains(&&*self.0[depth].name)) {
            self.close_to(depth);
        }
    }

    fn open(&mut self, element: Element, is_empty: bool) {
        if BLOCKS.contains(&&*element.name) {
            self.close(&["p"], &["td", "th", "table", "button"]);
        }
        match &*element.name {
            "li" => self.close(&["li"], &["ul", "ol", "table"]),
            "dt" | "dd" => self.close(&["dt", "dd"], &["dl", "table"]),
            "td" | "th" => self.close(&["td", "th"], &["table"]),
            "tr" => self.close(&["tr"], &["table"]),
            "thead" | "tbody" | "tfoot" => self.close(&["thead", "tbody", "tfoot"], &["table"]),
            "a" | "option" => self.close(&[&element.name], &["table"]),
            _ => {}
        }
        self.close_to(MAX_DEPTH);
        if is_empty || VOID.contains(&&*element.name) {
            self.append(Node::Element(element))
        } else {
            self.0.push(element)
        }
    }
}

pub(super) fn parse(process: &Process, html: &str) -> Result<Element, Failure> {
    let mut emitter = DefaultEmitter::<()>::default();
    emitter.naively_switch_states(true);
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let mut builder = Builder(vec![Element::default()]);
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        process.check()?;
        match token {
            Token::StartTag(tag) => {
                let attributes = tag.attributes.iter().map(|(name, value)| (text(name), text(value))).collect();
                builder.open(Element { name: text(&tag.name), attributes, children: Vec::new() }, tag.self_closing);
            }
            Token::EndTag(tag) => builder.close(&[&text(&tag.name)], &["table"]),
            Token::String(bytes) => builder.append(Node::Text(text(&bytes))),
            _ => {}
        }
    }
    builder.close_to(1);
    Ok(builder.0.pop().unwrap_or_default())
}
