//! The options and operands that say which commits a command is about.

use sunaba_text::regex::{self, Dialect, Lines, Regex};

use crate::prelude::*;

pub const OPTIONS: &str = "# n|max-count= skip= after|since= before|until= since-as-filter= max-age= min-age=
    author= committer= grep= all-match invert-grep i|regexp-ignore-case basic-regexp E|extended-regexp
    F|fixed-strings P|perl-regexp merges no-merges min-parents= max-parents= first-parent not all branches=? tags=?
    remotes=? glob= exclude= reflog stdin cherry-mark cherry-pick cherry left-only right-only left-right boundary
    full-history simplify-merges ancestry-path=? sparse dense children bisect single-worktree
    exclude-first-parent-only simplify-by-decoration date-order author-date-order topo-order reverse no-walk=?
    do-walk parents graph merge ignore-missing";

#[derive(Clone)]
pub struct Start {
    pub id: Id,
    /// As it was typed.
    pub name: String,
    pub is_hidden: bool,
    /// The first of `A...B`.
    pub is_left: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Order {
    #[default]
    Any,
    Date,
    AuthorDate,
    Topological,
}

#[derive(Clone, Default)]
pub struct Selection {
    pub starts: Vec<Start>,
    /// Whether any revision was asked for, even a set that is empty.
    pub is_given: bool,
    pub paths: Pathspec,
    pub max_count: Option<usize>,
    pub skip: usize,
    pub since: Option<i64>,
    pub since_as_filter: Option<i64>,
    pub until: Option<i64>,
    pub authors: Vec<Regex>,
    pub committers: Vec<Regex>,
    pub messages: Vec<Regex>,
    pub needs_all_messages: bool,
    pub inverts_messages: bool,
    pub min_parents: usize,
    pub max_parents: Option<usize>,
    pub first_parent: bool,
    pub order: Order,
    pub reverse: bool,
    /// Only the commits that are named: by date if `Some(true)`.
    pub no_walk: Option<bool>,
    pub full_history: bool,
    pub ancestry_path: bool,
    /// The commits that an ancestry path must pass through, if not the hidden ones.
    pub waypoints: Vec<Id>,
    /// Commits that change none of the paths are listed too.
    pub is_sparse: bool,
    /// A hidden commit hides only its first parent.
    pub hides_first_parent: bool,
    pub by_decoration: bool,
    /// A merge that changes nothing is left out, unless it joins lines that are shown.
    pub simplifies_merges: bool,
    /// Parents skip the commits that the paths leave out.
    pub rewrites_parents: bool,
    pub boundary: bool,
    /// Find commits that are on both sides of `A...B`, and if `Some(true)` leave them out.
    pub cherry: Option<bool>,
    /// Keep only the left side if `Some(true)`, or the right.
    pub only_left: Option<bool>,
}

/// The syntax that the options of `git grep` or `git log` ask for.
pub fn regex_options(args: &Args, ignore_case: bool) -> regex::Options {
    let dialect = match args.choice("basic-regexp extended-regexp fixed-strings perl-regexp") {
        Some("extended-regexp") => Dialect::Extended,
        Some("fixed-strings") => Dialect::Fixed,
        Some("perl-regexp") => Dialect::Perl,
        _ => Dialect::Basic,
    };
    regex::Options { dialect, ignore_case, lines: Lines::Anchored(b'\n'), ..regex::Options::default() }
}

impl Selection {
    pub fn between(hidden: &[Id], tips: &[Id]) -> Self {
        let mut selection = Self::default();
        hidden.iter().for_each(|&id| selection.add(id, "", true));
        tips.iter().for_each(|&id| selection.add(id, "", false));
        selection
    }

    pub fn add(&mut self, id: Id, name: &str, is_hidden: bool) {
        self.is_given = true;
        self.starts.push(Start { id, name: name.to_owned(), is_hidden, is_left: false });
    }

    /// Adds the refs below `prefix`, or those of them that match `pattern`.
    pub fn add_refs(&mut self, repo: &Repo, prefix: &str, pattern: Option<&[u8]>, is_hidden: bool) -> Result {
        let pattern =
            pattern.map(|pattern| cat!(prefix, pattern, (!has_wildcards(pattern)).then_some("/*")).replace("//", "/"));
        self.is_given = true;
        for (name, id) in repo.refs(prefix)? {
            if pattern.as_ref().is_none_or(|pattern| fnmatch(pattern, name.as_bytes(), false)) {
                self.add(id, if prefix == "refs/" { &name } else { &name[prefix.len()..] }, is_hidden);
            }
        }
        Ok(())
    }

    /// Adds a revision or a range, and says whether `word` is one.
    pub fn add_word(&mut self, repo: &Repo, word: &[u8], negated: bool) -> Result<bool> {
        let text = string(word);
        if let Some((from, to)) = text.split_once("..").filter(|_| text != "..") {
            let (is_symmetric, to) = to.strip_prefix('.').map_or((false, to), |to| (true, to));
            let [from, to] = [from, to].map(|name| if name.is_empty() { "HEAD" } else { name });
            // If either side names nothing, the word may still be one revision, such as `HEAD:a..b`, or a path.
            if let Some((old, new)) = repo.resolve(from)?.zip(repo.resolve(to)?) {
                if is_symmetric {
                    for base in repo.merge_bases(repo.peel(old)?, &[repo.peel(new)?])? {
                        self.add(base, &base.to_string(), !negated);
                    }
                }
                self.starts.push(Start {
                    id: old,
                    name: from.to_owned(),
                    is_hidden: is_symmetric == negated,
                    is_left: is_symmetric,
                });
                self.add(new, to, negated);
                return Ok(true);
            }
        }
        if let Some((name, mark)) =
            text.rsplit_once('^').filter(|parts| matches!(parts.1, "@" | "!") || parts.1.starts_with('-'))
            && let Some(id) = repo.resolve_commit(name)?
        {
            // `A^@` is the parents of A. `A^!` is A with all its parents hidden, and `A^-N` is A with the Nth hidden.
            let only = mark.strip_prefix('-').map(|number| number.parse().unwrap_or(1));
            for (number, &parent) in (1..).zip(&repo.node(id)?.parents) {
                if only.is_none_or(|only: usize| only == number) {
                    self.add(parent, name, (mark == "@") == negated);
                }
            }
            if mark != "@" {
                self.add(id, name, negated);
            }
            return Ok(true);
        }
        let (name, is_hidden) = word.strip_prefix(b"^").map_or((word, negated), |name| (name, !negated));
        Ok(repo.resolve(name)?.map(|id| self.add(id, &string(name), is_hidden)).is_some())
    }

    /// Reads the operands, and the options that stand for revisions.
    pub fn parse_operands(repo: &Repo, args: &Args) -> Result<Self> {
        let mut selection = Self::default();
        let (mut paths, mut excluded) = (Vec::new(), Vec::new());
        let (mut negated, mut is_past_dashes, has_dashes) = (false, false, args.dashes().is_some());
        for item in &args.items {
            let (word, before) = (item.bytes(), selection.starts.len());
            match item.name {
                "--" => is_past_dashes = true,
                "" if is_past_dashes => paths.push(word),
                // After the first path, every word is a path, even one that names a revision.
                "" if paths.is_empty() && selection.add_word(repo, word, negated)? => {
                    (!has_dashes).then(|| repo.verify_not_path(word)).transpose()?;
                }
                "" if args.has("ignore-missing") => {}
                "" if has_dashes || word.starts_with(b"^") => die!("bad revision '", word, "'"),
                "" => {
                    repo.verify_path(word, paths.is_empty())?;
                    paths.push(word);
                }
                "not" => negated = !negated,
                "exclude" => excluded.push(word),
                "all" | "glob" | "branches" | "tags" | "remotes" => {
                    let prefix = match item.name {
                        "all" | "glob" => "refs/".to_owned(),
                        "branches" => "refs/heads/".to_owned(),
                        kind => format!("refs/{kind}/"),
                    };
                    let pattern =
                        item.value.as_deref().map(|pattern| pattern.strip_prefix(b"refs/").unwrap_or(pattern));
                    selection.add_refs(repo, &prefix, pattern, negated)?;
                    let added = selection.starts.split_off(before).into_iter();
                    selection.starts.extend(added.filter(|start| {
                        !excluded.iter().any(|pattern| fnmatch(pattern, start.name.as_bytes(), false))
                    }));
                    // `--exclude` holds only for the next option that adds refs.
                    excluded.clear();
                    let mut trees = if item.name == "all" { repo.work_trees()? } else { Vec::new() };
                    trees.retain(|tree| tree.git_dir == repo.git_dir || !args.has("single-worktree"));
                    for head in trees.iter().filter_map(|tree| tree.head) {
                        selection.add(head, "HEAD", negated);
                    }
                }
                "bisect" => {
                    selection.is_given = true;
                    let terms = string(&repo.read_state("BISECT_TERMS")?.unwrap_or_else(|| cat!("bad\ngood")));
                    for (term, is_hidden) in terms.lines().zip([negated, !negated]) {
                        let marked = repo.refs("refs/bisect/")?.into_iter();
                        let marked = marked.filter(|found| found.0.starts_with(&format!("refs/bisect/{term}")));
                        marked.for_each(|(name, id)| selection.add(id, &name, is_hidden));
                    }
                }
                "reflog" => {
                    for file in
                        ["logs/HEAD"].into_iter().chain(repo.files_below("logs/refs/")?.iter().map(String::as_str))
                    {
                        repo.reflog(&file["logs/".len()..])?
                            .iter()
                            .filter(|entry| !entry.new.is_null())
                            .for_each(|entry| selection.add(entry.new, "", negated));
                    }
                }
                "stdin" => {
                    selection.is_given = true;
                    for line in repo.read_input(b"-")?.lines().take_while(|line| !line.is_empty()) {
                        if !selection.add_word(repo, line, false)? {
                            die!("bad revision '", line, "'");
                        }
                    }
                }
                _ => {}
            }
        }
        selection.paths = repo.pathspec_or_all(&paths)?;
        Ok(selection)
    }

    pub fn parse(repo: &Repo, args: &Args) -> Result<Self> {
        let mut selection = Self::parse_operands(repo, args)?;
        let syntax = regex_options(args, args.has("regexp-ignore-case"));
        for item in args.items.iter().filter(|item| item.on) {
            let regex = || {
                Regex::new(item.bytes(), syntax).map_err(|error| fatal!("command line, '", item.bytes(), "': ", error))
            };
            let count = || {
                number::<i64>(item.bytes())
                    .map(|count| usize::try_from(count).ok())
                    .ok_or_else(|| fatal!("'", item.bytes(), "': not an integer"))
            };
            match item.name {
                // As in git, a count cancels an earlier `--no-walk`, but not a later one.
                "#" | "max-count" => (selection.max_count, selection.no_walk) = (count()?, None),
                "skip" => selection.skip = count()?.unwrap_or(0),
                "since" | "max-age" => selection.since = Some(repo.approximate_date(item.bytes())),
                "since-as-filter" => selection.since_as_filter = Some(repo.approximate_date(item.bytes())),
                "until" | "min-age" => selection.until = Some(repo.approximate_date(item.bytes())),
                "author" => selection.authors.push(regex()?),
                "committer" => selection.committers.push(regex()?),
                "grep" => selection.messages.push(regex()?),
                "all-match" => selection.needs_all_messages = true,
                "invert-grep" => selection.inverts_messages = true,
                "merges" => selection.min_parents = 2,
                "no-merges" => selection.max_parents = Some(1),
                "min-parents" => selection.min_parents = count()?.unwrap_or(0),
                "max-parents" => selection.max_parents = count()?,
                "first-parent" => selection.first_parent = true,
                "cherry-mark" => selection.cherry = Some(false),
                "cherry-pick" => selection.cherry = Some(true),
                "cherry" => {
                    (selection.cherry, selection.only_left, selection.max_parents) = (Some(false), Some(false), Some(1))
                }
                "left-only" | "right-only" => selection.only_left = Some(item.name == "left-only"),
                "boundary" => selection.boundary = true,
                "full-history" => selection.full_history = true,
                "ancestry-path" => {
                    (selection.ancestry_path, selection.full_history) = (true, true);
                    selection.waypoints.extend(item.value.as_ref().map(|name| repo.commit_named(name)).transpose()?);
                }
                "sparse" | "dense" => selection.is_sparse = item.name == "sparse",
                "exclude-first-parent-only" => selection.hides_first_parent = true,
                "simplify-by-decoration" | "simplify-merges" => {
                    selection.by_decoration |= item.name == "simplify-by-decoration";
                    selection.full_history = true;
                    (selection.simplifies_merges, selection.rewrites_parents, selection.order) =
                        (true, true, Order::Topological)
                }
                "date-order" => selection.order = Order::Date,
                "author-date-order" => selection.order = Order::AuthorDate,
                "topo-order" => selection.order = Order::Topological,
                "reverse" => selection.reverse ^= true,
                "no-walk" => selection.no_walk = Some(item.bytes() != b"unsorted"),
                "do-walk" => selection.no_walk = None,
                "parents" | "graph" | "children" => selection.rewrites_parents = true,
                "merge" => selection.add_conflict(repo)?,
                _ => {}
            }
        }
        if args.has("graph") && selection.order == Order::Any {
            selection.order = Order::Topological;
        }
        args.exclusive("reverse graph")?;
        args.exclusive("parents children")?;
        Ok(selection)
    }

    /// The commits of either side that touch a file in conflict.
    fn add_conflict(&mut self, repo: &Repo) -> Result {
        let other = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD"]
            .into_iter()
            .find(|name| repo.has_state(name));
        let other = other.ok_or_else(|| {
            fatal!("--merge requires one of the pseudorefs MERGE_HEAD, CHERRY_PICK_HEAD, REVERT_HEAD or REBASE_HEAD")
        })?;
        self.add_word(repo, &cat!("HEAD...", other), false)?;
        self.paths = Pathspec::literal(repo.index()?.unmerged().iter().filter(|path| self.paths.matches(path)));
        Ok(())
    }

    pub fn default_to_head(&mut self, repo: &Repo) -> Result {
        if !self.is_given {
            let Some(head) = repo.head()? else {
                die!("your current branch '", repo.branch()?, "' does not have any commits yet")
            };
            self.add(head, "HEAD", false);
        }
        Ok(())
    }

    /// Whether a commit passes the filters that need no other commit.
    pub fn accepts(&self, repo: &Repo, id: Id) -> Result<bool> {
        let node = repo.node(id)?;
        let is_in_time = self.until.is_none_or(|until| node.time <= until)
            && self.since_as_filter.is_none_or(|since| node.time >= since);
        if !is_in_time || !(self.min_parents..=self.max_parents.unwrap_or(usize::MAX)).contains(&node.parents.len()) {
            return Ok(false);
        }
        if self.authors.is_empty() && self.committers.is_empty() && self.messages.is_empty() {
            return Ok(true);
        }
        let commit = repo.commit(id)?;
        let count = |patterns: &[Regex], text: &[u8]| {
            patterns.iter().map(|regex| Ok(usize::from(regex.is_match(text)?))).sum::<Result<usize>>()
        };
        for (patterns, who) in [(&self.authors, commit.author()), (&self.committers, commit.committer())] {
            if !patterns.is_empty() && count(patterns, &repo.mapped(who)?.person())? == 0 {
                return Ok(false);
            }
        }
        let needed = if self.needs_all_messages { self.messages.len() } else { 1 };
        Ok(self.messages.is_empty()
            || (count(&self.messages, chomp(commit.message()))? >= needed) != self.inverts_messages)
    }
}
