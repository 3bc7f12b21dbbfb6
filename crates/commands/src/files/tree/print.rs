//! How `tree` draws what it has read.

use bstr::ByteSlice;
use sunaba_process::{Failure, Parsed, Process, stack};
use sunaba_text::escape::push_octal;
use sunaba_text::json;
use sunaba_text::{quote, utf8};
use sunaba_vfs::{FileType, Metadata};

use super::Node;
use crate::date::Clock;
use crate::mode;
use crate::system::USER_NAME;

const HALF_YEAR: i64 = 6 * 31 * 86_400;

pub(super) struct Printer<'a> {
    process: &'a Process,
    args: &'a Parsed<'a>,
    clock: Clock,
    /// What goes before an entry, before the last entry, and below an entry that is not the last.
    lines: [&'static str; 3],
    roots: usize,
    directories: usize,
    files: usize,
    size: u64,
}

impl<'a> Printer<'a> {
    pub fn new(process: &'a Process, args: &'a Parsed<'a>) -> Self {
        let is_utf8 = |name: &[u8]| name.replace("-", "").eq_ignore_ascii_case(b"utf8");
        let is_ascii = args.last("charset").map_or(process.is_byte_locale(), |option| !is_utf8(option.bytes()));
        let lines = if is_ascii { ["|-- ", "`-- ", "|   "] } else { ["├── ", "└── ", "│\u{a0}\u{a0} "] };
        Self { process, args, clock: Clock::new(process), lines, roots: 0, directories: 0, files: 0, size: 0 }
    }

    fn has(&self, name: &str) -> bool {
        self.args.has(name)
    }

    fn size(&self, bytes: u64) -> String {
        let (base, prefixes) = if self.has("si") { (1000, b"kMGTPE") } else { (1024, b"KMGTPE") };
        if !self.has("h") && !self.has("si") {
            return format!("{bytes:11}");
        }
        let Some(index) = bytes.checked_ilog(base).and_then(|power| power.checked_sub(1)) else {
            return format!("{bytes:4}");
        };
        let value = (bytes / base.pow(index)) as f64 / base as f64;
        format!("{value:3.0$}{1}", usize::from(value < 10.0), char::from(prefixes[index as usize]))
    }

    /// The name and value of each fact that was asked for.
    fn facts(&self, node: &Node) -> Vec<(&'static str, String)> {
        let file = &node.own;
        let time = || {
            let time = if self.has("c") { file.changed } else { file.modified };
            let is_recent = (0..HALF_YEAR).contains(&self.clock.now.seconds.saturating_sub(time.seconds));
            let format = self.args.last("timefmt").map(|option| option.bytes()).unwrap_or(if is_recent {
                b"%b %e %R"
            } else {
                b"%b %e  %Y"
            });
            self.clock.format(format, time).to_str_lossy().into()
        };
        let facts = [
            self.has("inodes").then(|| ("inode", format!("{:7}", file.inode))),
            (self.has("p") && self.has("J")).then(|| ("mode", format!("{:04o}", file.mode))),
            self.has("p").then(|| ("prot", mode::describe(file.kind, file.mode))),
            self.has("u").then(|| ("user", format!("{USER_NAME:8}"))),
            self.has("g").then(|| ("group", format!("{USER_NAME:8}"))),
            ["s", "h", "si", "du"].iter().any(|name| self.has(name)).then(|| ("size", self.size(node.size))),
            (self.has("D") || self.has("timefmt")).then(|| ("time", time())),
        ];
        facts.into_iter().flatten().collect()
    }

    fn push_name(&self, line: &mut Vec<u8>, name: &[u8]) {
        let quotes: &[u8] = if self.has("Q") { b"\"" } else { b"" };
        line.extend_from_slice(quotes);
        for (_, raw) in utf8::chars(name) {
            match raw {
                _ if quote::is_printable(raw) || self.has("N") => line.extend_from_slice(raw),
                _ if self.has("q") => line.push(b'?'),
                _ => raw.iter().for_each(|&byte| push_octal(line, byte)),
            }
        }
        line.extend_from_slice(quotes);
    }

    fn mark(&self, file: &Metadata) -> Option<u8> {
        match file.kind {
            _ if !self.has("F") => None,
            FileType::Directory if !self.has("d") => Some(b'/'),
            FileType::Fifo => Some(b'|'),
            FileType::Socket => Some(b'='),
            FileType::File if file.mode & 0o111 != 0 => Some(b'*'),
            _ => None,
        }
    }

    fn count(&mut self, node: &Node, is_root: bool) {
        self.directories +=
            usize::from(node.file.is_dir() && !(is_root && node.children.is_empty() && node.remark.is_none()));
        self.files += usize::from(!node.file.is_dir());
    }

    /// Prints one operand, which may be missing.
    pub fn root(&mut self, name: &[u8], node: Option<&Node>) -> Result<(), Failure> {
        let out = self.process.stdout();
        self.roots += 1;
        self.size = self.size.saturating_add(node.map_or(0, |node| node.size));
        if self.has("J") {
            write!(out, "{}{}", if self.roots == 1 { '[' } else { ',' }, self.newline(1))?;
        }
        match (node, self.has("J")) {
            (Some(node), true) => self.json(node, 1),
            (Some(node), false) => self.draw(node, "", None),
            (None, true) => write!(out, r#"{{"name":{},"error":"error opening dir"}}"#, json::string(name)),
            (None, false) => writeln!(out, "{}  [error opening dir]", name.as_bstr()),
        }
    }

    fn draw(&mut self, node: &Node, indent: &str, is_last: Option<bool>) -> Result<(), Failure> {
        stack::check()?;
        self.count(node, is_last.is_none());
        let mut line = Vec::new();
        if let (Some(is_last), false) = (is_last, self.has("i")) {
            line.extend([indent, self.lines[usize::from(is_last)]].concat().into_bytes());
        }
        let facts: Vec<_> = self.facts(node).into_iter().map(|fact| fact.1).collect();
        if !facts.is_empty() {
            line.extend(format!("[{}]  ", facts.join(" ")).into_bytes());
        }
        self.push_name(&mut line, if self.has("f") { &node.path } else { &node.name });
        if let (Some(target), Some(_)) = (&node.link, is_last) {
            line.extend_from_slice(b" -> ");
            self.push_name(&mut line, target);
        }
        let is_linked_root = is_last.is_none() && node.link.is_some();
        line.extend(self.mark(&node.file).map(|mark| if is_linked_root { b'@' } else { mark }));
        line.extend(node.remark.iter().flat_map(|remark| format!("  [{remark}]").into_bytes()));
        self.process.stdout().write_line(&line, b'\n')?;
        let indent = [indent, is_last.map_or("", |is_last| if is_last { "    " } else { self.lines[2] })].concat();
        node.children
            .iter()
            .enumerate()
            .try_for_each(|(index, child)| self.draw(child, &indent, Some(index + 1 == node.children.len())))
    }

    fn newline(&self, depth: usize) -> String {
        if self.has("i") { String::new() } else { format!("\n{}", "  ".repeat(depth)) }
    }

    fn json(&mut self, node: &Node, depth: usize) -> Result<(), Failure> {
        stack::check()?;
        self.count(node, depth == 1);
        let kind = match node.own.kind {
            FileType::Directory => "directory",
            FileType::File => "file",
            FileType::Symlink => "link",
            FileType::Fifo => "fifo",
            FileType::CharDevice => "char",
            FileType::BlockDevice => "block",
            FileType::Socket => "socket",
        };
        let out = self.process.stdout();
        write!(
            out,
            r#"{{"type":"{kind}","name":{}"#,
            json::string(if self.has("f") { &node.path } else { &node.name })
        )?;
        node.link.iter().try_for_each(|target| write!(out, r#","target":{}"#, json::string(target)))?;
        for (name, value) in self.facts(node).into_iter().chain(node.remark.clone().map(|remark| ("error", remark))) {
            let is_number = name == "inode" || (name == "size" && !self.has("h") && !self.has("si"));
            write!(
                out,
                r#","{name}":{}"#,
                if is_number { value.trim().into() } else { json::string(value.trim().as_bytes()) }
            )?;
        }
        for (index, child) in node.children.iter().enumerate() {
            write!(out, "{}{}", if index == 0 { r#","contents":["# } else { "," }, self.newline(depth + 1))?;
            self.json(child, depth + 1)?;
        }
        if node.children.is_empty() { write!(out, "}}") } else { write!(out, "{}]}}", self.newline(depth)) }
    }

    pub fn finish(&self) -> Result<(), Failure> {
        let (out, Self { directories, files, .. }) = (self.process.stdout(), self);
        let optional = |wanted: bool, text: String| if wanted { text } else { String::new() };
        match (self.has("J"), self.has("noreport")) {
            (true, true) => writeln!(out, "{0}{0}]", self.newline(0)),
            (true, false) => {
                let (size, files) = (
                    optional(self.has("du"), format!(r#","size":{}"#, self.size)),
                    optional(!self.has("d"), format!(r#","files":{files}"#)),
                );
                writeln!(
                    out,
                    r#"{0},{1}{{"type":"report"{size},"directories":{directories}{files}}}{0}]"#,
                    self.newline(0),
                    self.newline(1)
                )
            }
            (false, true) => Ok(()),
            (false, false) => {
                let unit = if self.has("h") || self.has("si") { "" } else { " bytes" };
                let size = optional(self.has("du"), format!(" {}{unit} used in ", self.size(self.size)));
                let files = optional(!self.has("d"), format!(", {files} file{}", if *files == 1 { "" } else { "s" }));
                writeln!(out, "\n{size}{directories} director{}{files}", if *directories == 1 { "y" } else { "ies" })
            }
        }
    }
}
