//! `grep`.

use sunaba_text::regex::{self, Extent, Lines, Regex};

use crate::args::Item;
use crate::color::paint;
use crate::diff::functions::Functions;
use crate::history::selection::regex_options;
use crate::prelude::*;
use crate::work::untracked::{Ignores, Listing};

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "grep",
    summary: "Search tracked files",
    usage: "grep [<options>] [-e] <pattern> [<revision>...] [[--] <pathspec>...]",
    needs: Needs::Anywhere,
    options: &["# cached no-index untracked exclude-standard v|invert-match i|ignore-case w|word-regexp a|text I
        r|recursive max-depth= E|extended-regexp G|basic-regexp F|fixed-strings P|perl-regexp n|line-number column h
        H full-name l|name-only|files-with-matches L|files-without-match z|null o|only-matching c|count color=?
        break heading C|context= B|before-context= A|after-context= threads= p|show-function W|function-context f=
        e= and or not q|quiet all-match m|max-count= recurse-submodules no-textconv"],
    run,
}];

enum Expression {
    Pattern(Regex),
    Not(Box<Expression>),
    All(Vec<Expression>),
    Any(Vec<Expression>),
}

type Tokens<'a> = std::iter::Peekable<std::slice::Iter<'a, Item>>;

impl Expression {
    fn any(tokens: &mut Tokens, syntax: regex::Options) -> Result<Self> {
        let mut alternatives = Vec::new();
        while tokens.peek().is_some_and(|token| token.name != ")") {
            let mut all = vec![Self::one(tokens, syntax)?];
            while tokens.next_if(|token| token.name == "and").is_some() {
                all.push(Self::one(tokens, syntax)?);
            }
            alternatives.push(Self::All(all));
        }
        Ok(Self::Any(alternatives))
    }

    fn one(tokens: &mut Tokens, syntax: regex::Options) -> Result<Self> {
        sunaba_process::stack::check()?;
        match tokens.next().map(|token| (token.name, token.bytes())) {
            Some(("not", _)) => Ok(Self::Not(Box::new(Self::one(tokens, syntax)?))),
            Some(("(", _)) => Self::any(tokens, syntax).and_then(|inner| {
                tokens.next().map(|_| inner).ok_or_else(|| fatal!("unmatched ( for expression group"))
            }),
            Some(("e", pattern)) => Regex::new(pattern, syntax)
                .map(Self::Pattern)
                .map_err(|error| fatal!("command line, '", pattern, "': ", error)),
            _ => die!("not a pattern expression"),
        }
    }

    fn matches(&self, line: &[u8]) -> Result<bool> {
        // Whether any part gives `wanted`. The parts after it are not tried.
        let first = |parts: &[Self], wanted: bool| {
            parts.iter().try_fold(false, |found, part| Ok::<_, Error>(found || part.matches(line)? == wanted))
        };
        Ok(match self {
            Self::Pattern(regex) => regex.is_match(line)?,
            Self::Not(inner) => !inner.matches(line)?,
            Self::All(parts) => !first(parts, false)?,
            Self::Any(parts) => first(parts, true)?,
        })
    }
}

struct Search<'a> {
    repo: &'a Repo,
    args: &'a Args,
    expression: Expression,
    /// Matches where any pattern does, in a whole file.
    any: Regex,
    /// Whether a selected line must match `any`.
    needs_any: bool,
    context: [usize; 2],
    is_colored: bool,
    is_numbered: bool,
    has_found: bool,
}

impl Search<'_> {
    fn paint(&self, codes: &str, text: &dyn crate::text::Put) -> Vec<u8> {
        paint(self.is_colored, codes, text)
    }

    fn print_line(&self, name: &[u8], number: usize, line: &[u8], sign: &str) -> Result {
        let args = self.args;
        let sign = if args.has("null") { cat!("\0") } else { self.paint("36", &sign) };
        let is_match = sign.contains(&b':') || args.has("null");
        let spans = if is_match && (self.is_colored || args.any("only-matching column")) {
            self.any.matches(line).collect::<std::result::Result<Vec<_>, _>>()?
        } else {
            Vec::new()
        };
        let lead = |column: Option<usize>| {
            let file =
                (args.choice("h H") != Some("h") && !args.has("heading")).then(|| cat!(self.paint("35", &name), sign));
            cat!(
                file,
                self.is_numbered.then(|| cat!(self.paint("32", &number), sign)),
                column.filter(|_| args.has("column")).map(|at| cat!(self.paint("32", &(at + 1)), sign))
            )
        };
        let (mut text, mut at) = (lead(spans.first().map(|span| span.start)), 0);
        for span in spans.into_iter().filter(|span| !span.is_empty()) {
            let found = self.paint("1;31", &&line[span.clone()]);
            if args.has("only-matching") {
                say!(self.repo, lead(Some(span.start)), found);
            }
            put!(text, line[std::mem::replace(&mut at, span.end)..span.start], found);
        }
        if args.has("only-matching") { Ok(()) } else { self.repo.print(&cat!(text, line[at..], "\n")) }
    }

    fn print_lines(&self, path: &[u8], name: &[u8], lines: &[&[u8]], selected: &[usize]) -> Result {
        let (repo, args) = (self.repo, self.args);
        let functions =
            if args.any("show-function function-context") { Some(Functions::of(repo, path)?) } else { None };
        let starts_function =
            |at: &usize| functions.as_ref().is_some_and(|functions| functions.heading(lines[*at]).is_some());
        let (mut shown, mut printed) = (BTreeMap::new(), None);
        for &at in selected {
            let mut range = at.saturating_sub(self.context[0])..lines.len().min(at + 1 + self.context[1]);
            let reach = at + usize::from(args.has("function-context"));
            let heading = functions.as_ref().and_then(|_| (0..reach).rev().find(starts_function));
            let is_new = |heading: &usize| !shown.contains_key(heading) && selected.binary_search(heading).is_err();
            let title = heading.filter(is_new);
            if args.has("function-context") {
                let next = (at + 1..lines.len()).find(starts_function).unwrap_or(lines.len());
                let is_lead_in = |at: &usize| !starts_function(at) && !lines[*at].trim_ascii().is_empty();
                let top = heading.map_or(0, |heading| heading - (0..heading).rev().take_while(is_lead_in).count());
                range = range.start.min(top)
                    ..range
                        .end
                        .max(next - lines[..next].iter().rev().take_while(|line| line.trim_ascii().is_empty()).count());
            }
            range.for_each(|near| _ = shown.entry(near).or_insert("-"));
            shown.extend(title.map(|heading| (heading, "=")).into_iter().chain([(at, ":")]));
        }
        let has_groups = self.context != [0, 0] || args.has("function-context");
        if self.has_found && (args.has("break") || has_groups) {
            say!(repo, (!args.has("break")).then(|| self.paint("36", &"--")));
        }
        if args.has("heading") {
            say!(repo, self.paint("35", &name));
        }
        for (at, sign) in shown {
            if has_groups && printed.replace(at).is_some_and(|last| last + 1 < at) {
                say!(repo, self.paint("36", &"--"));
            }
            self.print_line(name, at + 1, lines[at], sign)?;
        }
        Ok(())
    }

    /// `origin` is the revision and its colon.
    fn file(&mut self, origin: &[u8], path: &[u8], data: Rc<Vec<u8>>) -> Result {
        let (repo, args) = (self.repo, self.args);
        // One search of the whole file rules most files out before they are split into lines.
        let may_match = !self.needs_any || self.any.find_line(&data, 0)?.is_some();
        if !may_match && !args.has("files-without-match") {
            return Ok(());
        }
        let is_binary = !args.has("text") && repo.is_binary_diff(path, std::slice::from_ref(&data))?;
        if is_binary && args.has("I") {
            return Ok(());
        }
        let (lines, mut selected): (Vec<&[u8]>, _) = (data.lines_with_terminator().map(chomp).collect(), Vec::new());
        // A negative count means no limit.
        let limit =
            args.number::<i64>("max-count")?.and_then(|count| usize::try_from(count).ok()).unwrap_or(usize::MAX);
        for (at, line) in lines.iter().enumerate() {
            repo.process.check()?;
            selected.extend(
                (selected.len() < limit && self.expression.matches(line)? != args.has("invert-match")).then_some(at),
            );
        }
        if let Expression::Any(parts) = &self.expression
            && args.has("all-match")
            && !parts.iter().all(|part| lines.iter().any(|line| part.matches(line).unwrap_or(false)))
        {
            selected.clear();
        }
        if selected.is_empty() != args.has("files-without-match") {
            return Ok(());
        }
        let name = if args.has("full-name") { path.to_vec() } else { relative(path, &repo.prefix) };
        let name = cat!(origin, if args.has("null") { name } else { repo.quote(&name) });
        match args.choice("quiet").or(args.choice("files-with-matches files-without-match")).or(args.choice("count")) {
            Some("quiet") => return Err(Error::Exit(0)),
            Some("count") => say!(
                repo,
                (!args.has("h")).then(|| cat!(
                    self.paint("35", &name),
                    if args.has("null") { cat!("\0") } else { self.paint("36", &":") }
                )),
                selected.len()
            ),
            Some(_) => repo.print(&cat!(self.paint("35", &name), if args.has("null") { "\0" } else { "\n" }))?,
            None if is_binary => say!(repo, "Binary file ", self.paint("35", &name), " matches"),
            None => self.print_lines(path, &name, &lines, &selected)?,
        }
        self.has_found = true;
        Ok(())
    }
}

/// The patterns and operators, and the other operands.
fn separate(repo: &Repo, args: &Args) -> Result<(Vec<Item>, Args)> {
    let (mut tokens, mut rest, mut needs_pattern) = (Vec::new(), Args::default(), !args.any("e f"));
    let pattern = |text: &[u8]| Item { name: "e", value: Some(text.to_vec()), on: true };
    for item in &args.items {
        match (item.name, item.bytes()) {
            ("", b"(" | b")") if !needs_pattern || (item.bytes() == b"(" && args.dashes() != Some(0)) => {
                needs_pattern = false;
                tokens.push(Item { name: if item.bytes() == b"(" { "(" } else { ")" }, ..item.clone() })
            }
            ("e" | "", text) if item.name == "e" || std::mem::take(&mut needs_pattern) => {
                tokens.extend(text.split_str("\n").map(pattern))
            }
            ("f", file) => tokens.extend(
                repo.read_input(file)
                    .map_err(|errno| fatal!("cannot open '", file, "': ", errno))?
                    .lines()
                    .filter(|line| !line.is_empty())
                    .map(pattern),
            ),
            // `--or` needs no token: patterns side by side are alternatives already.
            ("and" | "not", _) => tokens.push(item.clone()),
            ("" | "--", _) if !needs_pattern => rest.items.push(item.clone()),
            _ => {}
        }
    }
    if tokens.is_empty() { Err(fatal!("no pattern given")) } else { Ok((tokens, rest)) }
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    if !args.has("no-index") {
        repo.require()?;
    }
    let mut args = args.clone();
    for (key, name) in [("grep.column", "column"), ("grep.fullname", "full-name")] {
        args.items.insert(0, Item { name, value: None, on: repo.config().is_on(key) });
    }
    let args = &args;
    let ((tokens, rest), config) = (separate(repo, args)?, repo.config());
    let mut syntax = regex::Options {
        extent: if args.has("word-regexp") { Extent::Word } else { Extent::Anywhere },
        lines: Lines::Ignored,
        ..regex_options(args, args.has("ignore-case"))
    };
    if args.choice("basic-regexp extended-regexp fixed-strings perl-regexp").is_none() {
        syntax.dialect = match config.get("grep.patterntype") {
            Some(b"extended") => regex::Dialect::Extended,
            Some(b"fixed") => regex::Dialect::Fixed,
            Some(b"perl") => regex::Dialect::Perl,
            None | Some(b"default") if config.is_on("grep.extendedregexp") => regex::Dialect::Extended,
            _ => regex::Dialect::Basic,
        };
    }

    let patterns: Vec<&[u8]> = tokens.iter().filter(|token| token.name == "e").map(Item::bytes).collect();
    let around = |side| {
        Ok::<_, Error>(args.number::<u32>(side)?.or(args.number("context")?).or(args.number("#")?).unwrap_or(0) as usize)
    };
    let mut search = Search {
        repo,
        args,
        expression: Expression::any(&mut tokens.iter().peekable(), syntax)?,
        any: Regex::any_of(&patterns, regex::Options { lines: Lines::Separate(b'\n'), ..syntax })?,
        needs_any: !args.any("not invert-match"),
        context: [around("before-context")?, around("after-context")?],
        is_colored: crate::color::is_wanted(repo, args, "grep"),
        is_numbered: args.flag("line-number").unwrap_or(config.is_on("grep.linenumber")),
        has_found: false,
    };
    let selection = crate::history::selection::Selection::parse_operands(repo, &rest)?;
    if args.has("recurse-submodules") && (args.any("cached untracked no-index") || selection.is_given) {
        die!("--recurse-submodules is supported here only for the tracked files of the work tree");
    }
    let paths = repo.pathspec_or_here(&selection.paths.words())?;
    let depth = args
        .number::<i64>("max-depth")?
        .and_then(|depth| usize::try_from(depth).ok())
        .or(args.denies("recursive").then_some(0));
    let is_near = |path: &[u8]| {
        let start = paths
            .patterns
            .iter()
            .filter(|pattern| path.starts_with(&pattern.path))
            .map(|pattern| pattern.path.len() + 1)
            .max()
            .unwrap_or(0);
        depth.is_none_or(|depth| ancestors(path.get(start..).unwrap_or_default()).count() <= depth)
    };
    for start in &selection.starts {
        let Some(tree) = repo.peel_to(start.id, Kind::Tree)? else {
            search.file(b"", &cat!(repo.prefix, start.name), repo.store.blob(repo.peel(start.id)?)?)?;
            continue;
        };
        for (path, version) in
            repo.list_tree(tree, &paths)?.into_iter().filter(|file| file.1.mode.is_regular() && is_near(&file.0))
        {
            search.file(&cat!(start.name, ":"), &path, repo.store.blob(version.id)?)?;
        }
    }
    if selection.starts.is_empty() {
        let mut index = if args.has("no-index") { Index::default() } else { repo.index()? };
        if args.has("recurse-submodules") {
            index.entries = super::submodule::all_entries(repo, &index)?;
        }
        let tracked =
            index.entries.iter().filter(|entry| entry.version.mode.is_regular() && paths.matches(&entry.path));
        let mut files: BTreeMap<Vec<u8>, Id> = tracked.map(|entry| (entry.path.clone(), entry.version.id)).collect();
        if args.any("no-index untracked") {
            let mut ignores = if args.flag("exclude-standard").unwrap_or(args.has("untracked")) {
                Ignores::standard(repo)?
            } else {
                Ignores::none(repo)
            };
            files.extend(
                repo.others(&index, &paths, &mut ignores, Listing::default())?
                    .untracked
                    .into_iter()
                    .map(|path| (path, Id::NULL)),
            );
        }
        for (path, id) in files.into_iter().filter(|file| is_near(&file.0)) {
            let data = if args.has("cached") {
                Some(repo.store.blob(id)?)
            } else {
                repo.read_control_file(&repo.work_path(&path))?.map(Rc::new)
            };
            data.map_or(Ok(()), |data| search.file(b"", &path, data))?;
        }
    }
    Ok(u8::from(!search.has_found))
}
