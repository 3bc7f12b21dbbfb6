//! Writes a tree of HTML as GitHub-flavoured Markdown.

use std::fmt::Write;

use sunaba_process::{Failure, Process};

use super::tree::{BLOCKS, Element, Node};

const HIDDEN: &[&str] = &["script", "style", "title", "template", "noscript", "svg", "iframe", "select", "textarea"];
const MAX_SPAN: usize = 100;

pub(super) struct Converter<'a> {
    pub process: &'a Process,
    pub bullet: &'a str,
    pub fence: &'a str,
    pub rule: &'a str,
    pub setext: bool,
}

/// Markdown under construction, which collapses white space as a browser does.
#[derive(Default)]
struct Text {
    out: String,
    /// White space was seen before anything was written.
    leading_space: bool,
}

impl Text {
    fn at_line_start(&self) -> bool {
        self.out.is_empty() || self.out.ends_with('\n')
    }

    fn space(&mut self) {
        self.leading_space |= self.out.is_empty();
        if !self.at_line_start() && !self.out.ends_with(' ') {
            self.out.push(' ');
        }
    }

    fn end_line(&mut self, ending: &str) {
        self.out.truncate(self.out.trim_end_matches([' ', '\n']).len());
        self.out.push_str(if self.out.is_empty() { "" } else { ending });
    }

    fn block(&mut self, block: &str, before: &str) {
        self.end_line(if self.out.ends_with("\n\n") { "\n\n" } else { before });
        self.out.push_str(block);
        self.end_line("\n\n");
    }

    fn words(&mut self, text: &str) {
        for (at, word) in text.split(|c: char| c.is_ascii_whitespace()).enumerate() {
            if at > 0 {
                self.space();
            }
            // At the start of a line, a word such as `-`, `#` or `1.` would open a list or a heading.
            let number = word.trim_start_matches(|c: char| c.is_ascii_digit());
            let opens_block = matches!(word, "-" | "+")
                || word.starts_with(['>', '='])
                || word.starts_with("--")
                || word.bytes().all(|byte| byte == b'#');
            match self.at_line_start() && !word.is_empty() {
                true if opens_block => _ = write!(self.out, "\\{}", escape(word)),
                true if number.len() < word.len() && matches!(number, "." | ")") => {
                    _ = write!(self.out, "{}\\{number}", &word[..word.len() - 1])
                }
                _ => self.out.push_str(&escape(word)),
            }
        }
    }

    /// Adds inline content between marks, which must touch it: its white space goes outside them.
    fn wrapped(&mut self, inner: &Self, open: &str, close: &str) {
        if inner.leading_space {
            self.space();
        }
        let content = inner.out.trim();
        if !content.is_empty() {
            let _ = write!(self.out, "{open}{}{close}", content.replace("\n\n", " "));
        }
        if inner.out.ends_with([' ', '\n']) {
            self.space();
        }
    }
}

fn escape(word: &str) -> String {
    let mut escaped = String::new();
    for (at, character) in word.char_indices() {
        let (before, after) = (&word[..at], &word[at + character.len_utf8()..]);
        let is_special = match character {
            '\\' | '*' | '`' | '[' | ']' => true,
            // Within a word, as in `snake_case`, it is no mark of emphasis.
            '_' => !before.ends_with(char::is_alphanumeric) || !after.starts_with(char::is_alphanumeric),
            '<' => after.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/' || c == '!'),
            _ => false,
        };
        escaped.extend(is_special.then_some('\\').into_iter().chain([character]));
    }
    escaped
}

/// Puts `first` before the first line and `rest` before the others.
fn prefix_lines(text: &str, first: &str, rest: &str) -> String {
    let line = |(at, line): (usize, &str)| {
        let prefix = if at == 0 { first } else { rest };
        format!("{}{line}", if line.is_empty() { prefix.trim_end() } else { prefix })
    };
    text.split('\n').enumerate().map(line).collect::<Vec<_>>().join("\n")
}

/// A run of `mark` that is at least `shortest` long and longer than any in `code`.
fn delimiter(code: &str, mark: char, shortest: usize) -> String {
    let longest = code.split(|c| c != mark).map(str::len).max().unwrap_or(0);
    mark.to_string().repeat(shortest.max(longest + 1))
}

/// `(address "title")`
fn destination(element: &Element, address: &str) -> String {
    let address = address.trim().replace(' ', "%20").replace('(', "\\(").replace(')', "\\)").replace('\n', "");
    match element.attribute("title").filter(|title| !title.is_empty()) {
        Some(title) => format!("({address} \"{}\")", title.replace('"', "\\\"").replace('\n', " ")),
        None => format!("({address})"),
    }
}

impl Converter<'_> {
    /// What is inside an element, without white space around it.
    pub fn convert(&self, element: &Element) -> Result<String, Failure> {
        Ok(self.inner(element)?.out.trim().to_owned())
    }

    fn inner(&self, element: &Element) -> Result<Text, Failure> {
        let mut text = Text::default();
        self.children(element, &mut text)?;
        self.process.check()?;
        self.process.reserve(text.out.len())?;
        Ok(text)
    }

    fn children(&self, parent: &Element, text: &mut Text) -> Result<(), Failure> {
        sunaba_process::stack::check()?;
        for child in &parent.children {
            self.process.check()?;
            match child {
                Node::Text(words) => text.words(words),
                Node::Element(element) => self.element(element, parent, text)?,
            }
        }
        Ok(())
    }

    fn element(&self, element: &Element, parent: &Element, text: &mut Text) -> Result<(), Failure> {
        match &*element.name {
            name if HIDDEN.contains(&name) => {}
            "br" => text.end_line("  \n"),
            "hr" => text.block(self.rule, "\n\n"),
            "strong" | "b" => text.wrapped(&self.inner(element)?, "**", "**"),
            "em" | "i" => text.wrapped(&self.inner(element)?, "*", "*"),
            "del" | "s" | "strike" => text.wrapped(&self.inner(element)?, "~~", "~~"),
            "a" if let Some(address) = element.attribute("href") => {
                text.wrapped(&self.inner(element)?, "[", &format!("]{}", destination(element, address)));
            }
            "img" if let Some(address) = element.attribute("src") => {
                let words: Vec<_> =
                    element.attribute("alt").unwrap_or_default().split_whitespace().map(escape).collect();
                let _ = write!(text.out, "![{}]{}", words.join(" "), destination(element, address));
            }
            "input" if element.attribute("type") == Some("checkbox") => {
                text.out.push_str(if element.attribute("checked").is_some() { "[x] " } else { "[ ] " });
            }
            "code" | "kbd" | "samp" | "tt" => {
                let mut code = String::new();
                element.write_text(&mut code);
                // Nothing can be escaped in a code span. So its marks are longer than any run inside, and a space keeps
                // a backtick at either end from joining them.
                let (ticks, padding) =
                    (delimiter(&code, '`', 1), if code.starts_with('`') || code.ends_with('`') { " " } else { "" });
                let inner = Text { leading_space: code.starts_with(' '), out: code.replace('\n', " ") };
                text.wrapped(&inner, &format!("{ticks}{padding}"), &format!("{padding}{ticks}"));
            }
            "pre" => text.block(&self.code_block(element), "\n\n"),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => text.block(&self.heading(element)?, "\n\n"),
            "blockquote" => text.block(&prefix_lines(&self.convert(element)?, "> ", "> "), "\n\n"),
            "ul" | "ol" => text.block(&self.list(element)?, if parent.name == "li" { "\n" } else { "\n\n" }),
            "table" => text.block(&self.table(element)?, "\n\n"),
            name if BLOCKS.contains(&name) => {
                text.end_line("\n\n");
                self.children(element, text)?;
                text.end_line("\n\n");
            }
            _ => self.children(element, text)?,
        }
        Ok(())
    }

    fn heading(&self, element: &Element) -> Result<String, Failure> {
        let (title, level) = (
            self.convert(element)?.split_whitespace().collect::<Vec<_>>().join(" "),
            element.name[1..].parse().unwrap_or(1),
        );
        Ok(match level {
            _ if title.is_empty() => title,
            1 | 2 if self.setext => {
                format!("{title}\n{}", if level == 1 { "=" } else { "-" }.repeat(title.chars().count()))
            }
            _ => format!("{} {title}", "#".repeat(level)),
        })
    }

    fn code_block(&self, element: &Element) -> String {
        let mut code = String::new();
        element.write_text(&mut code);
        let mut classes = element
            .elements()
            .chain([element])
            .filter_map(|element| element.attribute("class"))
            .flat_map(str::split_whitespace);
        let language = classes
            .find_map(|class| class.strip_prefix("language-").or(class.strip_prefix("lang-")))
            .unwrap_or_default();
        let fence = delimiter(&code, if self.fence.starts_with('~') { '~' } else { '`' }, self.fence.len().max(3));
        format!("{fence}{language}\n{}\n{fence}", code.trim_matches('\n'))
    }

    fn list(&self, list: &Element) -> Result<String, Failure> {
        let mut number: u64 = list.attribute("start").and_then(|start| start.parse::<u32>().ok()).map_or(1, u64::from);
        let (mut items, mut indent) = (Vec::new(), String::new());
        for item in list.elements().filter(|item| !HIDDEN.contains(&&*item.name)) {
            // A list directly inside a list is not valid HTML, but is common. It goes under the item before it.
            if matches!(&*item.name, "ul" | "ol") {
                items.push(prefix_lines(&self.list(item)?, &indent, &indent));
                continue;
            }
            let marker = if list.name == "ol" { format!("{number}. ") } else { format!("{} ", self.bullet) };
            (number, indent) = (number + 1, " ".repeat(marker.len()));
            items.push(prefix_lines(&self.convert(item)?, &marker, &indent));
        }
        Ok(items.join("\n"))
    }

    fn table(&self, table: &Element) -> Result<String, Failure> {
        let (mut out, mut rows) = (String::new(), Vec::<Vec<String>>::new());
        for caption in table.elements().filter(|part| part.name == "caption") {
            let _ = write!(out, "{}\n\n", self.convert(caption)?);
        }
        // For each column, how many more rows a cell from above covers.
        let mut covered: Vec<usize> = Vec::new();
        let parts = table.elements().flat_map(|part| std::iter::once(part).chain(part.elements()));
        for row in parts.filter(|row| row.name == "tr") {
            let mut cells = Vec::new();
            for cell in row.elements().filter(|cell| matches!(&*cell.name, "td" | "th")) {
                while covered.get(cells.len()).is_some_and(|&rows| rows > 0) {
                    cells.push(String::new());
                }
                let span =
                    |name| cell.attribute(name).and_then(|span| span.parse().ok()).unwrap_or(1usize).clamp(1, MAX_SPAN);
                let (start, end) = (cells.len(), cells.len() + span("colspan"));
                covered.resize(covered.len().max(end), 0);
                covered[start..end].fill(span("rowspan"));
                let content = self.convert(cell)?.replace('|', "\\|");
                cells.push(
                    content.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("<br>"),
                );
                cells.resize(end, String::new());
            }
            self.process.check()?;
            covered.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
            rows.push(cells);
        }
        rows.retain(|cells| !cells.is_empty());
        // A Markdown table must have a header, so the first row serves, `th` or not.
        if !rows.is_empty() {
            rows.insert(1, vec!["---".to_owned(); covered.len()]);
        }
        self.process.reserve(rows.len().saturating_mul(covered.len() * 3))?;
        for mut cells in rows {
            cells.resize(covered.len(), String::new());
            let _ = writeln!(out, "| {} |", cells.join(" | "));
        }
        Ok(out)
    }
}
