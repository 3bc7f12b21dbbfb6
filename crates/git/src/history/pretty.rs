//! How one commit is shown: git's named formats, and decorations.

use std::cell::OnceCell;

use sunaba_text::utf8;

use crate::color::paint;
use crate::date::Style;
use crate::prelude::*;
use crate::refs::LogEntry;
use crate::store::object::split;

pub const OPTIONS: &str = "pretty=? format= oneline abbrev-commit abbrev=? date= relative-date decorate=?
    decorate-refs= decorate-refs-exclude= source use-mailmap|mailmap show-notes|notes=? expand-tabs=? color=? encoding= clear-decorations";

/// What goes before, between and after decorations, between HEAD and its branch, and before a tag.
pub const USUAL_MARKS: [&[u8]; 5] = [b" (", b", ", b")", b" -> ", b"tag: "];

#[derive(Clone, Default, PartialEq)]
pub enum Format {
    Oneline,
    Short,
    #[default]
    Medium,
    Full,
    Fuller,
    Raw,
    Mail,
    User(Vec<u8>),
}

/// An entry of a reflog, as `log -g` lists it.
pub struct Logged {
    /// The ref, as it was typed.
    pub name: String,
    pub number: usize,
    pub entry: LogEntry,
}

/// A commit, and how a walk came to it.
pub struct Shown {
    pub commit: Commit,
    /// `<`, `>`, `=` or `-`.
    pub side: char,
    pub source: Option<Rc<str>>,
    pub reflog: Option<Logged>,
}

impl Shown {
    pub fn new(commit: Commit) -> Self {
        Self { commit, side: '>', source: None, reflog: None }
    }
}

/// The refs at each object, and the current branch.
type Names = (HashMap<Id, Vec<String>>, Option<String>);

#[derive(Default)]
pub struct Pretty {
    pub format: Format,
    /// Whether a newline ends each commit, or stands between them.
    pub terminates: bool,
    pub is_given: bool,
    pub abbrev: Option<usize>,
    pub abbreviates_commit: bool,
    pub date: Style,
    pub has_date: bool,
    pub decorates: bool,
    pub is_colored: bool,
    shows_full_refs: bool,
    is_unmapped: bool,
    /// The columns between tab stops, if given. Zero keeps tabs.
    tab_width: Option<usize>,
    /// The refs whose notes are shown, if that was said.
    notes: Option<Vec<String>>,
    decorates_all: bool,
    /// Patterns for decorations, and whether each includes or excludes.
    filters: Vec<(Vec<u8>, bool)>,
    names: OnceCell<Names>,
    note_holders: OnceCell<Vec<(Id, String)>>,
}

fn without_tabs(line: &[u8], stop: usize) -> Vec<u8> {
    let mut out = Vec::new();
    for piece in line.split_inclusive(|&byte| byte == b'\t') {
        match piece.strip_suffix(b"\t") {
            Some(text) => put!(out, text, " ".repeat(stop - utf8::width(text) % stop)),
            None => out.extend(piece),
        }
    }
    out
}

impl Pretty {
    pub fn parse(repo: &Repo, args: &Args) -> Result<Self> {
        let config = repo.config();
        let mut pretty = Self {
            abbreviates_commit: config.is_on("log.abbrevcommit"),
            is_colored: crate::color::is_wanted(repo, args, "diff"),
            is_unmapped: !args.flag("mailmap").or(config.flag("log.mailmap")).unwrap_or(true),

            date: config.text("log.date").map_or(Ok(Style::default()), |name| Style::parse(&name))?,
            ..Self::default()
        };
        if let Some(format) = config.get("format.pretty") {
            pretty.set_format(repo, format, 0)?;
        }
        let excluded = config.all("log.excludedecoration").into_iter().filter(|_| !args.has("decorate-refs"));
        pretty.filters = excluded.map(|pattern| (pattern.into_bytes(), false)).collect();
        let mut decoration = config.get("log.decorate").unwrap_or(b"no");
        for item in &args.items {
            match item.name {
                "pretty" | "format" => pretty.set_format(repo, item.value.as_deref().unwrap_or(b"medium"), 0)?,
                "oneline" => pretty.set_format(repo, b"oneline", 0).map(|()| pretty.abbreviates_commit = true)?,
                "abbrev-commit" => pretty.abbreviates_commit = item.on,
                "abbrev" => pretty.abbrev = if item.on { number(item.bytes()) } else { Some(40) },
                "date" => (pretty.date, pretty.has_date) = (Style::parse(&item.text())?, true),
                "relative-date" => (pretty.date, pretty.has_date) = (Style::named("relative"), true),
                "decorate" => decoration = if item.on { item.bytes() } else { b"no" },
                "decorate-refs" | "decorate-refs-exclude" => {
                    pretty.filters.push((item.bytes().to_vec(), item.name == "decorate-refs"))
                }
                "clear-decorations" => (pretty.filters, pretty.decorates_all) = (Vec::new(), true),
                "expand-tabs" if item.value.is_some() => pretty.tab_width = Some(item.number::<u8>()?.into()),
                "expand-tabs" => pretty.tab_width = Some(if item.on { 8 } else { 0 }),
                "notes" if item.on => pretty.notes.get_or_insert_default().push(repo.notes_ref(item.value.as_deref())),
                "notes" => pretty.notes = Some(Vec::new()),
                "encoding" if !matches!(&*item.text().to_lowercase(), "utf-8" | "utf8" | "none") => {
                    die!("--encoding=", item.bytes(), " is not supported here")
                }
                _ => {}
            }
        }
        pretty.decorates = !matches!(decoration, b"no" | b"auto" | b"false" | b"0");
        pretty.shows_full_refs = decoration == b"full";
        Ok(pretty)
    }

    pub fn set_format(&mut self, repo: &Repo, name: &[u8], depth: usize) -> Result {
        self.is_given = true;
        let user = |format: &[u8]| Format::User(format.to_vec());
        (self.format, self.terminates) = match name {
            b"oneline" => (Format::Oneline, true),
            b"short" => (Format::Short, false),
            b"medium" => (Format::Medium, false),
            b"full" => (Format::Full, false),
            b"fuller" => (Format::Fuller, false),
            b"raw" => (Format::Raw, false),
            b"email" => (Format::Mail, false),
            b"reference" => (user(if self.has_date { b"%C(auto)%h (%s, %ad)" } else { b"%C(auto)%h (%s, %as)" }), true),
            _ if name.starts_with(b"format:") => (user(&name[7..]), false),
            _ if name.is_empty() || name.contains(&b'%') || name.starts_with(b"tformat:") => {
                (user(name.strip_prefix(b"tformat:").unwrap_or(name)), true)
            }
            _ => match repo.config().get(&format!("pretty.{}", string(name).to_lowercase())).filter(|_| depth < 10) {
                Some(alias) => return self.set_format(repo, alias, depth + 1),
                None => {
                    // git takes the shortest format that starts so, hence the order: `fu` is `full`.
                    let known = ["raw", "full", "short", "email", "medium", "fuller", "oneline", "reference"];
                    let meant = known.iter().find(|known| known.as_bytes().starts_with(&name.to_ascii_lowercase()));
                    let meant = meant.ok_or_else(|| fatal!("invalid --pretty format: ", name))?;
                    return self.set_format(repo, meant.as_bytes(), depth);
                }
            },
        };
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.format == Format::User(Vec::new())
    }

    fn read_names(&self, repo: &Repo) -> Result<Names> {
        let is_wanted = |name: &str| {
            let matches = |pattern: &[u8]| {
                let pattern = cat!(
                    (!pattern.starts_with(b"refs/") && pattern != b"HEAD").then_some("refs/"),
                    path::trim_trailing_slashes(pattern)
                );
                fnmatch(&pattern, name.as_bytes(), false) || is_below(name.as_bytes(), &pattern)
            };
            let any = |includes| self.filters.iter().any(|filter| filter.1 == includes && matches(&filter.0));
            let is_usual = self.decorates_all || short_name(name) != name || name == "HEAD" || name == "refs/stash";
            !any(false) && if self.filters.iter().any(|filter| filter.1) { any(true) } else { is_usual }
        };
        let mut names: HashMap<Id, Vec<String>> = HashMap::default();
        for (name, id) in repo
            .refs("refs/")?
            .into_iter()
            .chain(repo.head()?.map(|id| ("HEAD".to_owned(), id)))
            .filter(|found| is_wanted(&found.0))
        {
            // git lists a commit's refs in reverse order of their full names, after HEAD.
            names.entry(if name.starts_with("refs/tags/") { repo.peel(id)? } else { id }).or_default().insert(0, name);
        }
        repo.shallow()?.iter().for_each(|&id| names.entry(id).or_default().insert(0, "grafted".to_owned()));
        Ok((names, repo.head_ref()?))
    }

    pub fn decorations(
        &self,
        repo: &Repo,
        id: Id,
        is_colored: bool,
        [open, between, close, pointer, tag]: [&[u8]; 5],
    ) -> Result<Vec<u8>> {
        let (names, branch) = match self.names.get() {
            Some(names) => names,
            None => self.read_names(repo).map(|names| self.names.get_or_init(|| names))?,
        };
        let Some(names) = names.get(&id) else { return Ok(Vec::new()) };
        let mark = |text: &[u8]| if text.is_empty() { Vec::new() } else { paint(is_colored, "33", &text) };
        let label = |name: &str| {
            let colors = [
                ("refs/heads/", "1;32"),
                ("refs/remotes/", "1;31"),
                ("refs/tags/", "1;33"),
                ("refs/stash", "1;35"),
                ("HEAD", "1;36"),
            ];
            let color = colors.iter().find(|color| name.starts_with(color.0)).map_or("1;34", |color| color.1);
            let tag = name.starts_with("refs/tags/").then(|| paint(is_colored, color, &tag));
            cat!(tag, paint(is_colored, color, &if self.shows_full_refs { name } else { short_name(name) }))
        };
        // The current branch leaves its own place for `HEAD -> branch`, but only if both passed the filters.
        let branch = branch.as_ref().filter(|branch| names.contains(branch) && names.iter().any(|name| name == "HEAD"));
        let mut out = Vec::new();
        for (at, name) in names.iter().filter(|&name| Some(name) != branch).enumerate() {
            repo.process.check()?;
            put!(out, mark(if at == 0 { open } else { between }), label(name));
            put!(out, branch.filter(|_| name == "HEAD").map(|branch| cat!(mark(pointer), label(branch))));
        }
        Ok(cat!(out, mark(close)))
    }

    /// `NAME@{NUMBER}`, or with `--date` the date in place of the number.
    pub fn selector(&self, repo: &Repo, logged: &Logged, is_short: bool) -> Result<Vec<u8>> {
        let name = if is_short { repo.shorten_ref(&logged.name)? } else { logged.name.clone() };
        Ok(cat!(
            name,
            "@{",
            if self.has_date { repo.show_date(logged.entry.who.time, &self.date) } else { cat!(logged.number) },
            "}"
        ))
    }

    /// The lines that name an author, committer or tagger.
    pub fn person(&self, repo: &Repo, role: &str, who: Signature) -> Result<Vec<u8>> {
        let who = if self.is_unmapped { who } else { repo.mapped(who)? };
        let date = || repo.show_date(who.time, &self.date);
        Ok(match self.format {
            Format::Oneline => Vec::new(),
            Format::Medium => cat!(role, ": ", who.person(), "\nDate:   ", date(), "\n"),
            Format::Fuller => cat!(role, ":     ", who.person(), "\n", role, "Date: ", date(), "\n"),
            _ => cat!(role, ": ", who.person(), "\n"),
        })
    }

    /// All that follows the commit's id.
    pub fn body(&self, repo: &Repo, shown: &Shown) -> Result<Vec<u8>> {
        let commit = &shown.commit;
        let mut out = match &self.format {
            Format::User(format) => return super::format::expand(repo, self, shown, format),
            Format::Oneline => return Ok(commit.subject()),
            Format::Mail => return Ok(crate::commands::format_patch::as_mail(repo, commit)),
            Format::Raw => split(&commit.data).0.to_vec(),
            _ => {
                let parents = commit
                    .parents
                    .iter()
                    .filter(|_| commit.parents.len() > 1)
                    .map(|&id| repo.abbreviate_to(id, self.abbrev));
                let parents = parents.collect::<Result<Vec<_>>>()?;
                let committer = matches!(self.format, Format::Full | Format::Fuller)
                    .then(|| self.person(repo, "Commit", commit.committer()));
                cat!(
                    (!parents.is_empty()).then(|| cat!("Merge: ", parents.join(" "), "\n")),
                    self.person(repo, "Author", commit.author())?,
                    committer.transpose()?
                )
            }
        };
        out.push(b'\n');
        let lines = commit.message().lines().map(<[u8]>::trim_ascii_end).skip_while(|line| line.is_empty());
        for line in lines.take_while(|line| self.format != Format::Short || !line.is_empty()) {
            let stop = self.tab_width.unwrap_or(if matches!(self.format, Format::Short | Format::Raw) { 0 } else { 8 });
            put!(out, "    ", if stop == 0 { line.to_vec() } else { without_tabs(line, stop) }, "\n");
        }
        out.truncate(out.trim_ascii_end().len());
        out.push(b'\n');
        // Once a format is named, even the default one, git shows notes only if asked to.
        for (name, note) in
            if self.is_given && self.notes.is_none() { Vec::new() } else { self.notes(repo, commit.id)? }
        {
            let name = name.trim_start_matches("refs/").trim_start_matches("notes/");
            put!(out, "\nNotes", (name != "commits").then(|| cat!(" (", name, ")")), ":\n");
            note.lines().for_each(|line| put!(out, "    ", line, "\n"));
        }
        Ok(out)
    }

    /// The notes on a commit, each with the ref that holds it.
    pub fn notes(&self, repo: &Repo, id: Id) -> Result<Vec<(String, Vec<u8>)>> {
        let holders = self.note_holders.get_or_init(|| {
            let names = self.notes.clone().unwrap_or_else(|| vec![repo.notes_ref(None)]);
            names.into_iter().filter_map(|name| Some((repo.ref_id(&name).ok()??, name))).collect()
        });
        let each = holders.iter().map(|(holder, name)| Ok(repo.note(*holder, id)?.map(|note| (name.clone(), note))));
        each.filter_map(Result::transpose).collect()
    }
}

impl Repo {
    /// The full name of the ref for notes that is `given`, or else configured.
    pub fn notes_ref(&self, given: Option<&[u8]>) -> String {
        match given.map(string) {
            Some(name) => format!("refs/notes/{}", name.trim_start_matches("refs/").trim_start_matches("notes/")),
            None => string(
                self.env("GIT_NOTES_REF").or(self.config().get("core.notesref")).unwrap_or(b"refs/notes/commits"),
            ),
        }
    }

    /// What the commit `notes` says of an object.
    fn note(&self, notes: Id, id: Id) -> Result<Option<Vec<u8>>> {
        let mut path = cat!(id);
        // Each level of directories takes two digits.
        for slash in [2, 5, 8] {
            match self.lookup(self.node(notes)?.tree, &path)? {
                found if found.mode.is_regular() => return Ok(Some(self.store.blob(found.id)?.to_vec())),
                _ => path.insert(slash, b'/'),
            }
        }
        Ok(None)
    }

    /// `abc1234 Subject`.
    pub fn one_line(&self, id: Id) -> Result<Vec<u8>> {
        Ok(cat!(self.abbreviate(id)?, " ", self.commit(id)?.subject()))
    }
}
