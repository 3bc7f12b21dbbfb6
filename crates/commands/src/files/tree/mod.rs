//! `tree`.

mod print;

use std::cmp::Reverse;

use bstr::ByteSlice;
use sunaba_process::{Command, Errno, Failure, Given, OpenOptions, Opt, Outcome, Parsed, Process};
use sunaba_text::glob::{self, Glob};
use sunaba_text::ignore::{Dialect, Rules, Stack};
use sunaba_text::version;
use sunaba_vfs::walk::{Event, Follow, Walk};
use sunaba_vfs::{DirEntry, FileType, Metadata, path};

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
}

fn any_matches(rules: &[Rule], name: &[u8], is_dir: bool) -> bool {
    rules.iter().any(|rule| (is_dir || !rule.only_directories) && rule.glob.is_match(name))
}

/// A directory whose contents are still being read.
struct Open {
    node: Node,
    /// With `--matchdirs`: `-P` matched its name, and so does not apply to its own files.
    is_matched: bool,
    outer_rules: usize,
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
        let node = builder.build(root)?;
        if node.is_none() {
            builder.status = 2;
        }
        printer.root(root, node.as_ref())?;
    }
    printer.finish()?;
    view.stdout().flush().map(|()| builder.status)
}

impl Builder<'_> {
    fn node(&self, walk: &Walk) -> Option<Node> {
        let (fs, path, own) = (self.process.fs(), walk.path().to_vec(), walk.metadata().ok()?);
        let name = if walk.depth() == 0 { walk.path() } else { walk.name() }.to_vec();
        let link = own.is_symlink().then(|| fs.read_link(&path).unwrap_or_default());
        let file = link.as_ref().and_then(|_| fs.metadata(&path).ok()).unwrap_or(own);
        Some(Node { name, path, own, file, link, size: own.size, children: Vec::new(), remark: None })
    }

    /// Reads the whole tree first: sizes, pruning and the order of a directory all depend on what is below it.
    fn build(&mut self, root: &[u8]) -> Result<Option<Node>, Errno> {
        let args = self.args;
        // tree has a rule of its own for loops, so links are entered one by one.
        let (mut walk, mut open) = (self.process.fs().walk(root, Follow::Never), Vec::<Open>::new());
        while let Some(event) = walk.advance()? {
            let done = if event == Event::Leave {
                let Some(mut done) = open.pop() else { break };
                self.gitignores.truncate(done.outer_rules);
                self.sort(&mut done.node.children);
                done
            } else {
                let Some(node) = self.node(&walk) else {
                    walk.prune();
                    continue;
                };
                let is_opened = open.last().is_none_or(|parent| {
                    (node.own.is_dir() || (args.has("l") && node.file.is_dir()))
                        && (!args.has("x") || node.file.device == parent.node.file.device)
                        && walk.depth() < self.max_depth
                });
                let is_matched = args.has("matchdirs")
                    && walk.depth() > 0
                    && any_matches(&self.wanted, &node.name, node.file.is_dir());
                let mut found = Open { node, is_matched, outer_rules: self.gitignores.depth() };
                if is_opened {
                    walk.enter();
                    found.node.remark = self.choose_entries(&mut walk, &found);
                    open.push(found);
                    continue;
                }
                walk.prune();
                found
            };
            let Open { node, is_matched, .. } = done;
            let Some(Open { node: parent, .. }) = open.last_mut() else { return Ok(Some(node)) };
            if !(args.has("prune") && !args.has("d") && node.file.is_dir() && node.children.is_empty() && !is_matched) {
                parent.size = parent.size.saturating_add(if args.has("du") { node.size } else { 0 });
                parent.children.push(node);
            }
        }
        Ok(None)
    }

    /// Leaves the walk with the entries of a directory that are shown, or says why none is.
    fn choose_entries(&mut self, walk: &mut Walk, Open { node, is_matched, .. }: &Open) -> Option<String> {
        let (fs, is_root) = (self.process.fs(), walk.depth() == 0);
        let has = |name| self.args.has(name);
        // No link is followed to a directory that was listed anywhere before, even if that makes no loop.
        if node.file.identity().is_some_and(|file| !self.entered.insert(file)) && node.link.is_some() && !is_root {
            walk.skip();
            return Some("recursive, not followed".into());
        }
        let trouble = if is_root { 0 } else { 2 };
        let Ok(entries) = walk.entries() else {
            self.status |= trouble;
            return Some("error opening dir".into());
        };
        if let Some(Ok(text)) = has("gitignore").then(|| self.process.read_file(&path::join(&node.path, b".gitignore")))
        {
            self.gitignores.push(b".gitignore", &node.path, Rules::parse(&text, Dialect::Git, false));
        }
        entries.retain(|DirEntry { name, kind }| {
            let (path, is_own_dir) = (path::join(&node.path, name), *kind == FileType::Directory);
            let is_dir =
                is_own_dir || (*kind == FileType::Symlink && fs.metadata(&path).is_ok_and(|file| file.is_dir()));
            let is_exempt = *is_matched || self.wanted.is_empty() || is_own_dir || (has("l") && is_dir);
            (has("a") || !name.starts_with(b"."))
                && (is_dir || !has("d"))
                && (is_exempt || any_matches(&self.wanted, name, is_dir))
                && !any_matches(&self.ignored, name, is_dir)
                && !self.gitignores.ignores(&path, is_dir)
        });
        (entries.len() > self.file_limit).then(|| {
            self.status |= trouble;
            format!("{} entries exceeds filelimit, not opening dir", std::mem::take(entries).len())
        })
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
