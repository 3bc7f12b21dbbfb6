//! `tree`.

mod print;

use std::cmp::Reverse;

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Given, OpenOptions, Opt, Outcome, Parsed, Process, stack};
use sunaba_text::glob::{self, Glob};
use sunaba_text::ignore::{Dialect, Rules, Stack};
use sunaba_text::version;
use sunaba_vfs::{Metadata, path};

use self::print::Printer;
use crate::report::Context;

pub(super) const COMMAND: Command =
    Command::new("tree", "Draw directories as trees.", "[OPTION]... [DIRECTORY]...", run)
        .options(&[
            Opt::flag("a", "", "include names that start with a dot"),
            Opt::flag("d", "", "list only directories"),
            Opt::flag("l", "", "follow links to directories"),
            Opt::flag("f", "", "print whole paths"),
            Opt::flag("x", "", "do not enter other mounts"),
            Opt::value("L", "", "N", "go at most N levels down"),
            Opt::value("P", "", "PATTERN", "list only the files that match; | separates patterns"),
            Opt::value("I", "", "PATTERN", "leave out what matches"),
            Opt::flag("", "gitignore", "leave out what .gitignore files name"),
            Opt::flag("", "ignore-case", "match patterns in either case"),
            Opt::flag("", "matchdirs", "with -P, list all of a directory that matches"),
            Opt::flag("", "prune", "leave out empty directories"),
            Opt::flag("", "noreport", "leave out the counts at the end"),
            Opt::value("", "charset", "NAME", "draw in ASCII, unless NAME is UTF-8"),
            Opt::value("", "filelimit", "N", "do not enter a directory of more than N entries"),
            Opt::value("o", "", "FILE", "write to FILE"),
            Opt::flag("q", "", "print ? for odd characters"),
            Opt::flag("N", "", "print odd characters as they are"),
            Opt::flag("Q", "", "put names in double quotes"),
            Opt::flag("p", "", "print modes"),
            Opt::flag("u", "", "print owners"),
            Opt::flag("g", "", "print groups"),
            Opt::flag("s", "", "print sizes"),
            Opt::flag("h", "", "print sizes such as 4.0K"),
            Opt::flag("", "si", "the same, in powers of 1000"),
            Opt::flag("", "du", "give each directory the size of all that is listed in it"),
            Opt::flag("D", "", "print times"),
            Opt::value("", "timefmt", "FORMAT", "print times so"),
            Opt::flag("F", "", "mark each name with one of /*=|"),
            Opt::flag("", "inodes", "print inode numbers"),
            Opt::flag("v", "", "sort numbers within names by value"),
            Opt::flag("t", "", "sort by time of modification"),
            Opt::flag("c", "", "sort by time of change of status"),
            Opt::flag("U", "", "do not sort"),
            Opt::flag("r", "", "reverse the order"),
            Opt::flag("", "dirsfirst", "put directories before files"),
            Opt::flag("", "filesfirst", "put files before directories"),
            Opt::value("", "sort", "WORD", "name, version, size, mtime or ctime"),
            Opt::flag("i", "", "do not indent"),
            Opt::flag("n", "", "do not use colours (the default)"),
            Opt::flag("J", "", "print JSON"),
        ])
        .differences(&[
            "Colours, XML, HTML, --info, --fromfile, --metafirst and --device are refused.",
            "--du always counts every subdirectory in its total.",
        ]);

struct Node {
    name: Vec<u8>,
    path: Vec<u8>,
    own: Metadata,
    /// What a link leads to, or else the same as `own`.
    file: Metadata,
    link: Option<Vec<u8>>,
    size: u64,
    children: Vec<Node>,
    /// Why a directory's contents are not listed.
    remark: Option<String>,
}

/// One pattern of `-P` or `-I`.
struct Rule {
    glob: Glob,
    only_directories: bool,
}

impl Rule {
    fn new(pattern: &[u8], ignore_case: bool) -> Self {
        let glob = Glob::new(
            pattern.strip_suffix(b"/").unwrap_or(pattern),
            glob::Options { ignore_case, ..Default::default() },
        );
        Self { glob, only_directories: pattern.ends_with(b"/") }
    }

    fn matches(&self, node: &Node) -> bool {
        (node.file.is_dir() || !self.only_directories) && self.glob.is_match(&node.name)
    }
}

struct Builder<'a> {
    process: &'a Process,
    args: &'a Parsed<'a>,
    max_depth: usize,
    file_limit: usize,
    order: &'a str,
    wanted: Vec<Rule>,
    ignored: Vec<Rule>,
    gitignores: Stack,
    entered: std::collections::HashSet<(u64, u64)>,
    status: u8,
}

fn run(process: &mut Process) -> Outcome {
    let mut view = process.share();
    let args = process.parse_args()?;
    let rules = |name| {
        let patterns = args
            .options
            .iter()
            .filter(move |option| option.name == name)
            .flat_map(|option| option.bytes().split_str("|"));
        patterns.map(|pattern| Rule::new(pattern, args.has("ignore-case"))).collect()
    };
    let limit = |name| args.last(name).map_or(Ok(usize::MAX), |option| option.parse("number"));
    let orders = [("name", "name"), ("version", "v"), ("size", "size"), ("mtime", "t"), ("ctime", "c")];
    let order = args.options.iter().rfind(|option| matches!(option.name, "v" | "t" | "c" | "U" | "sort"));
    let mut builder = Builder {
        process,
        args: &args,
        max_depth: limit("L")
            .ok()
            .filter(|&depth| depth > 0)
            .ok_or(Failure::new("Invalid level, must be greater than 0."))?,
        file_limit: limit("filelimit")?,
        order: order.map_or(Ok("name"), |option| {
            if option.name == "sort" { option.choose(&orders) } else { Ok(option.name) }
        })?,
        wanted: rules("P"),
        ignored: rules("I"),
        gitignores: Stack::default(),
        entered: Default::default(),
        status: 0,
    };
    if let Some(file) = args.last("o").map(Given::bytes) {
        view.set_descriptor(
            1,
            Some(process.open(file, &OpenOptions::WRITE).about("invalid filename", file)?.handle().clone()),
        );
    }
    let mut printer = Printer::new(&view, &args);
    for root in args.operands.iter().copied().chain(args.operands.is_empty().then_some(&b"."[..])) {
        let root = if args.has("f") { path::trim_trailing_slashes(root) } else { root };
        let mut node = builder.node(root.to_vec(), root.to_vec());
        match &mut node {
            Some(node) => builder.fill(node, 0, false)?,
            None => builder.status = 2,
        }
        printer.root(root, node.as_ref())?;
    }
    printer.finish()?;
    view.stdout().flush().map(|()| builder.status)
}

impl Builder<'_> {
    fn node(&self, name: Vec<u8>, path: Vec<u8>) -> Option<Node> {
        let fs = self.process.fs();
        let own = fs.symlink_metadata(&path).ok()?;
        let link = own.is_symlink().then(|| fs.read_link(&path).unwrap_or_default());
        let file = link.as_ref().and_then(|_| fs.metadata(&path).ok()).unwrap_or(own);
        Some(Node { name, path, own, file, link, size: own.size, children: Vec::new(), remark: None })
    }

    /// Reads what a directory holds. If it is `all_wanted`, `-P` does not apply to its own files.
    fn fill(&mut self, directory: &mut Node, depth: usize, all_wanted: bool) -> Result<(), Failure> {
        stack::check()?;
        let has = |name| self.args.has(name);
        if !self.entered.insert((directory.file.device, directory.file.inode)) && directory.link.is_some() && depth > 0
        {
            directory.remark = Some("recursive, not followed".into());
            return Ok(());
        }
        let Ok(entries) = self.process.fs().read_dir(&directory.path) else {
            directory.remark = Some("error opening dir".into());
            self.status |= if depth > 0 { 2 } else { 0 };
            return Ok(self.process.check()?);
        };
        let outer_rules = self.gitignores.depth();
        if let Some(Ok(text)) =
            has("gitignore").then(|| self.process.read_file(&path::join(&directory.path, b".gitignore")))
        {
            self.gitignores.push(b".gitignore", &directory.path, Rules::parse(&text, Dialect::Git, false));
        }
        let is_wanted = |node: &Node| self.wanted.iter().any(|rule| rule.matches(node));
        let mut children: Vec<_> = (entries.into_iter().filter(|entry| has("a") || !entry.name.starts_with(b".")))
            .filter_map(|entry| self.node(entry.name.clone(), path::join(&directory.path, &entry.name)))
            .filter(|node| node.file.is_dir() || !has("d"))
            .filter(|node| {
                all_wanted
                    || self.wanted.is_empty()
                    || node.own.is_dir()
                    || (has("l") && node.file.is_dir())
                    || is_wanted(node)
            })
            .filter(|node| !self.ignored.iter().any(|rule| rule.matches(node)))
            .filter(|node| !self.gitignores.ignores(&node.path, node.file.is_dir()))
            .collect();
        if children.len() > self.file_limit {
            self.status |= if depth > 0 { 2 } else { 0 };
            directory.remark =
                Some(format!("{} entries exceeds filelimit, not opening dir", std::mem::take(&mut children).len()));
        }
        for mut child in children {
            let is_open = (child.own.is_dir() || (has("l") && child.file.is_dir()))
                && (!has("x") || child.file.device == directory.file.device);
            let is_matched = has("matchdirs") && self.wanted.iter().any(|rule| rule.matches(&child));
            if is_open && depth + 1 < self.max_depth {
                self.fill(&mut child, depth + 1, is_matched)?;
            }
            if !(has("prune") && !has("d") && child.file.is_dir() && child.children.is_empty() && !is_matched) {
                directory.size = directory.size.saturating_add(if has("du") { child.size } else { 0 });
                directory.children.push(child);
            }
        }
        self.gitignores.truncate(outer_rules);
        self.sort(&mut directory.children);
        Ok(())
    }

    fn sort(&self, nodes: &mut [Node]) {
        match self.order {
            "U" => return,
            "t" => nodes.sort_by_key(|node| node.own.modified.seconds),
            "c" => nodes.sort_by_key(|node| node.own.changed.seconds),
            "size" => nodes.sort_by_key(|node| Reverse(node.size)),
            "v" => nodes.sort_by_cached_key(|node| {
                let mut key = Vec::new();
                version::push_key(&mut key, &node.name);
                key
            }),
            _ => {}
        }
        if self.args.has("r") {
            nodes.reverse();
        }
        if let Some(first) = self.args.options.iter().rfind(|option| option.name.ends_with("first")) {
            nodes.sort_by_key(|node| node.file.is_dir() != (first.name == "dirsfirst"));
        }
    }
}
