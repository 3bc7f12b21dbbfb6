//! `blame`.

use sunaba_text::utf8;

use crate::date::Style;
use crate::history::blame::{Blame, Origin};
use crate::history::line_log::{normalized, parse_range};
use crate::history::selection::Selection;
use crate::prelude::*;

pub const COMMANDS: &[Builtin] = &[BLAME, Builtin { name: "annotate", run: annotate, ..BLAME }];

const BLAME: Builtin = Builtin {
    name: "blame",
    summary: "Show the commit that each line of a file came from",
    usage: "blame [<options>] [-L <range>] [<revision>] [--] <file>",
    needs: Needs::Repository,
    options: &["b root f|show-name n|show-number p|porcelain line-porcelain t l s e|show-email w ignore-rev=
        ignore-revs-file= L= abbrev=? date= first-parent after|since= M=? C=? progress c minimal reverse contents="],
    run,
};

fn annotate(repo: &Repo, args: &Args) -> Result<u8> {
    let mut args = args.clone();
    args.items.push(crate::args::Item { name: "c", value: None, on: true });
    run(repo, &args)
}

/// A line of the file: its number, its origin, and its number there.
type Row<'a> = (&'a usize, &'a (Rc<Origin>, usize));

/// The author, the committer and the subject.
fn details(repo: &Repo, args: &Args, origin: &Origin) -> Result<(Signature, Signature, Vec<u8>)> {
    if origin.commit.is_null() {
        let (name, email, source) = match args.value("contents") {
            Some(file) => {
                ("External file (--contents)", "external.file", if file == b"-" { b"standard input" } else { file })
            }
            None => ("Not Committed Yet", "not.committed.yet", &origin.path[..]),
        };
        let nobody = Signature { name: cat!(name), email: cat!(email), time: repo.now() };
        return Ok((nobody.clone(), nobody, cat!("Version of ", origin.path, " from ", source)));
    }
    let commit = repo.commit(origin.commit)?;
    Ok((repo.mapped(commit.author())?, repo.mapped(commit.committer())?, first_line(commit.message()).to_vec()))
}

fn porcelain(repo: &Repo, args: &Args, rows: &[Row], text: &[&[u8]]) -> Result {
    let repeats = args.has("line-porcelain");
    let mut described = HashSet::default();
    for group in rows.chunk_by(|a, b| a.1.0.commit == b.1.0.commit && a.0 + 1 == *b.0 && a.1.1 + 1 == b.1.1) {
        for (number, &(line, (origin, at))) in group.iter().enumerate() {
            say!(repo, origin.commit, " ", at + 1, " ", line + 1, (number == 0).then(|| cat!(" ", group.len())));
            if described.insert(origin.commit) || repeats {
                let (author, committer, subject) = details(repo, args, origin)?;
                for (role, who) in [("author", author), ("committer", committer)] {
                    let time = cat!(who.time).replacen(" ", cat!("\n", role, "-tz "), 1);
                    say!(repo, role, " ", who.name, "\n", role, "-mail <", who.email, ">\n", role, "-time ", time);
                }
                let previous =
                    origin.previous.as_ref().map(|(id, path)| cat!("previous ", id, " ", repo.quote(path), "\n"));
                say!(
                    repo,
                    "summary ",
                    subject,
                    "\n",
                    origin.is_boundary.then_some("boundary\n"),
                    previous,
                    "filename ",
                    repo.quote(&origin.path)
                );
            }
            say!(repo, "\t", chomp(text[*line]));
        }
    }
    Ok(())
}

fn table(repo: &Repo, args: &Args, blame: &Blame, path: &[u8], rows: &[Row], text: &[&[u8]]) -> Result {
    let config = repo.config();
    let style = if args.has("t") {
        "raw".to_owned()
    } else {
        args.text("date").or_else(|| repo.config().text("blame.date")).unwrap_or_else(|| "iso".to_owned())
    };
    let date_width = [("relative", 22), ("default", 30), ("rfc", 31), ("iso-strict", 25), ("human", 16)]
        .iter()
        .find(|known| known.0 == style)
        .map_or(0, |known| known.1);
    let (style, mut people, mut digits) = (Style::parse(&style)?, HashMap::default(), 0);
    for (_, (origin, _)) in rows {
        if let std::collections::hash_map::Entry::Vacant(slot) = people.entry(origin.commit) {
            let author = details(repo, args, origin)?.0;
            slot.insert((
                if args.flag("show-email").unwrap_or(config.is_on("blame.showemail")) {
                    cat!("<", author.email, ">")
                } else {
                    author.name
                },
                repo.show_date(author.time, &style),
            ));
            // git shows one digit more than usual, so that an id is still unique when `^` has taken a column.
            digits = digits.max(repo.abbreviate_to(origin.commit, args.number("abbrev")?)?.len() + 1);
        }
    }
    let digits = if args.has("l") || args.denies("abbrev") { 40 } else { digits.min(40) };
    let widest = |width: &dyn Fn(&Row) -> usize| rows.iter().map(width).max().unwrap_or(0);
    let (path_width, name_width) =
        (widest(&|row| row.1.0.path.len()), people.values().map(|person| utf8::width(&person.0)).max().unwrap_or(0));
    let [source_width, number_width] =
        [widest(&|row| row.1.1), widest(&|row| *row.0)].map(|line| (line + 1).to_string().len());
    let shows_paths = args.has("show-name") || rows.iter().any(|row| row.1.0.path != path);
    for &(line, (origin, at)) in rows {
        let (name, date) = &people[&origin.commit];
        let id = if origin.is_boundary && (args.has("b") || config.is_on("blame.blankboundary")) {
            " ".repeat(40).into_bytes()
        } else {
            cat!(
                (origin.is_boundary && !args.has("c")).then_some("^"),
                (blame.ignored.contains(&origin.commit) && config.is_on("blame.markunblamablelines")).then_some("*"),
                (blame.guessed.contains(line) && config.is_on("blame.markignoredlines")).then_some("?"),
                origin.commit
            )
        };
        if args.has("c") {
            let pad = |text: &[u8]| cat!(" ".repeat(10_usize.saturating_sub(text.len())), text);
            say!(repo, id[..digits], "\t(", pad(name), "\t", pad(date), "\t", line + 1, ")", chomp(text[*line]));
            continue;
        }
        let file = shows_paths.then(|| cat!(" ", origin.path, " ".repeat(path_width - origin.path.len())));
        let person =
            (!args.has("s")).then(|| cat!(" (", name, padding(name, name_width), " ", date, padding(date, date_width)));
        let source = args.has("show-number").then(|| format!(" {:source_width$}", at + 1));
        say!(repo, id[..digits], file, source, person, format!(" {:number_width$}) ", line + 1), chomp(text[*line]));
    }
    Ok(())
}

fn configure(repo: &Repo, args: &Args, selection: &Selection) -> Result<Blame> {
    let mut blame = Blame::default();
    blame.options.by_indent = true;
    if args.has("w") {
        blame.options.ignore = sunaba_diff::git::Ignore::All;
    }
    if args.has("minimal") {
        blame.options.algorithm = sunaba_diff::git::Algorithm::Minimal;
    }
    (blame.first_parent, blame.follows_moves, blame.copies) =
        (args.has("first-parent"), args.any("M C"), args.count("C"));
    blame.shows_root = args.flag("root").unwrap_or(repo.config().is_on("blame.showroot"));
    blame.children = args.has("reverse").then(|| crate::history::walk::Walk::children(repo, selection)).transpose()?;
    blame.since = args.value("since").map(|date| repo.approximate_date(date));
    if selection.starts.iter().any(|start| start.is_hidden) {
        blame.range = Some(crate::history::walk::Walk::new(repo, selection)?.collect::<Result<_>>()?);
    }
    for name in args.values("ignore-rev") {
        blame
            .ignored
            .insert(repo.resolve_commit(name)?.ok_or_else(|| fatal!("cannot find revision ", name, " to ignore"))?);
    }
    for file in repo
        .config()
        .all("blame.ignorerevsfile")
        .iter()
        .map(String::as_bytes)
        .chain(args.values("ignore-revs-file"))
        .filter(|file| !file.is_empty())
    {
        let text = repo
            .read_optional(&repo.work_path(file))?
            .ok_or_else(|| fatal!("could not open object name list: ", file))?;
        blame.ignored.extend(text.lines().filter_map(|line| Id::parse(fields(line).next()?)));
    }
    Ok(blame)
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let mut words = args.operands();
    // git also takes `blame FILE REVISION`.
    if args.dashes().is_none()
        && words.len() == 2
        && repo.resolve_commit(words[1])?.is_some()
        && repo.resolve(words[0])?.is_none()
    {
        words.swap(0, 1);
    }
    let Some(file) = words.pop() else { return Err(args.misuse(b"a file is needed")) };
    let (path, mut selection) = (repo.tracked_path(file)?, Selection::default());
    for word in words {
        if !selection.add_word(repo, word, false)? {
            die!("bad revision '", word, "'");
        }
    }
    if repo.top.is_none() && selection.starts.is_empty() {
        selection.default_to_head(repo)?;
    }
    if let (true, [only]) = (args.has("reverse"), &mut selection.starts[..]) {
        // `--reverse START` means `START..HEAD`. The file is then read at the hidden end of the range.
        only.is_hidden = true;
        selection.add(repo.commit_named("HEAD")?, "HEAD", false);
    }
    let tip = selection.starts.iter().find(|start| start.is_hidden == args.has("reverse")).cloned();
    if args.has("reverse") && tip.is_none() {
        die!("No commit to dig up from?");
    }
    // `Err` is no failure here: it holds the tree and the parents of contents that are in no commit yet.
    let (start, version) = if let Some(file) = args.value("contents") {
        let data = repo.read_input(file).map_err(|errno| fatal!("Cannot stat '", file, "': ", errno))?;
        let parent = tip.map_or_else(|| repo.commit_named("HEAD"), |tip| repo.peel(tip.id))?;
        (
            Err((repo.node(parent)?.tree, vec![parent])),
            Version { mode: Mode::File, id: repo.store.imagine(Kind::Blob, data)? },
        )
    } else if let Some(tip) = tip {
        let commit = repo.peel(tip.id)?;
        let version = Some(repo.lookup(repo.node(commit)?.tree, &path)?)
            .filter(|found| found.exists() && found.mode.kind() == Kind::Blob);
        (Ok(commit), version.ok_or_else(|| fatal!("no such path ", path, " in ", tip.name))?)
    } else {
        let parents: Vec<Id> = [repo.head()?.ok_or_else(|| fatal!("no such ref: HEAD"))?]
            .into_iter()
            .chain(repo.ref_id("MERGE_HEAD")?)
            .collect();
        let (mut tree, mut staged) = (repo.head_tree()?, repo.lookup(repo.head_tree()?, &path)?);
        // A file that only the index has may come from `git mv`, and the index's tree shows that rename.
        if staged.mode.kind() != Kind::Blob || !staged.exists() {
            let index = repo.index()?;
            (tree, staged) = (
                index.tree(repo)?,
                index.stages(&path).first().ok_or_else(|| fatal!("no such path '", path, "' in HEAD"))?.version,
            );
        }
        repo.process
            .fs()
            .symlink_metadata(&repo.work_path(&path))
            .map_err(|errno| fatal!("Cannot lstat '", path, "': ", errno))?;
        selection.add(parents[0], "HEAD", false);
        (
            Err((tree, parents)),
            Version {
                id: repo.store.imagine(Kind::Blob, repo.read_working(&path, staged.mode, staged, false)?)?,
                ..staged
            },
        )
    };
    let data = repo.contents(version)?;
    let (text, mut ranges) = (lines(&data), Vec::<std::ops::Range<usize>>::new());
    for spec in args.values("L") {
        ranges.push(parse_range(repo, spec, &path, &text, ranges.last().map_or(0, |last| last.end))?);
    }
    let wanted =
        if ranges.is_empty() { (0..text.len()).collect() } else { normalized(ranges).into_iter().flatten().collect() };
    let mut blame = configure(repo, args, &selection)?;
    let found = blame.run(repo, start, &path, version, wanted)?;
    let rows: Vec<Row> = found.iter().collect();
    if args.any("porcelain line-porcelain") {
        porcelain(repo, args, &rows, &text)?
    } else {
        table(repo, args, &blame, &path, &rows, &text)?
    }
    Ok(0)
}
