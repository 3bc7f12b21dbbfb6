//! `format-patch`.

use crate::args::Item;
use crate::date::Style;
use crate::diff::options::{self, DiffOptions};
use crate::history::format::{sanitized, wrapped};
use crate::history::selection::{self, Selection};
use crate::history::walk::Walk;
use crate::prelude::*;
use crate::store::object::subject_and_body;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "format-patch",
    summary: "Write commits as mail",
    usage: "format-patch [<options>] (<since> | <revision-range> | -<count> [<commit>])",
    needs: Needs::Repository,
    options: &[
        "n|numbered N|no-numbered s|signoff stdout cover-letter numbered-files suffix= start-number= v|reroll-count=
        rfc subject-prefix= o|output-directory= output= k|keep-subject zero-commit p|no-stat to= cc= signature=
        q|quiet root
        base= from=? add-header= in-reply-to= filename-max-length= ignore-if-in-upstream signature-file= no-thread",
        selection::OPTIONS,
        options::OPTIONS,
    ],
    run,
}];

/// `text` as encoded words, after `used` columns of its header.
fn encoded(text: &[u8], used: usize, is_name: bool) -> Vec<u8> {
    const OPEN: &str = "=?UTF-8?q?";
    let (mut out, mut column) = (cat!(OPEN), used + OPEN.len());
    for (_, letter) in sunaba_text::utf8::chars(text) {
        let is_plain = |byte: &u8| {
            if is_name {
                byte.is_ascii_alphanumeric() || b"!*+-/".contains(byte)
            } else {
                byte.is_ascii_graphic() && !b"=?_".contains(byte)
            }
        };
        let piece: Vec<u8> = letter
            .iter()
            .flat_map(|byte| if is_plain(byte) { vec![*byte] } else { cat!(format!("={byte:02X}")) })
            .collect();
        // RFC 2047 allows 76 columns, with the closing `?=`, and no break within a character.
        if column + piece.len() + 2 > 76 {
            put!(out, "?=\n ", OPEN);
            column = OPEN.len() + 1;
        }
        column += piece.len();
        out.extend(piece);
    }
    cat!(out, "?=")
}

struct Series<'a> {
    repo: &'a Repo,
    args: &'a Args,
    diff: DiffOptions,
    first: usize,
    /// The last number, if the subjects show numbers.
    total: Option<usize>,
}

/// What `log --pretty=email` shows below its first line.
pub fn as_mail(repo: &Repo, commit: &Commit) -> Vec<u8> {
    let series = Series { repo, args: &Args::default(), diff: DiffOptions::default(), first: 1, total: None };
    let (subject, body) = subject_and_body(commit.message());
    let headers = series.headers(commit.id, &commit.author(), 1, &subject, commit.message().is_ascii());
    cat!(headers[first_line(&headers).len() + 1..], body)
}

impl Series<'_> {
    fn headers(&self, id: Id, who: &Signature, number: usize, subject: &[u8], is_ascii: bool) -> Vec<u8> {
        let (args, needs_encoding) = (self.args, |text: &[u8]| !text.is_ascii() || text.contains_str("=?"));
        let name = match &who.name {
            name if needs_encoding(name) => encoded(name, "From: ".len(), true),
            name if name.find_byteset(b"()<>[]:;@,.\"\\").is_some() => {
                cat!("\"", name.replace("\\", "\\\\").replace("\"", "\\\""), "\"")
            }
            name => name.clone(),
        };
        let tag = args
            .text("subject-prefix")
            .or_else(|| self.repo.config().text("format.subjectprefix"))
            .unwrap_or_else(|| "PATCH".to_owned());
        let count = self.total.map(|total| format!(" {number:00$}/{total}", total.to_string().len()));
        let tag = cat!(
            args.has("rfc").then_some("RFC "),
            tag,
            args.value("reroll-count").map(|version| cat!(" v", version)),
            count
        );
        let lead = cat!(
            "Subject: ",
            (!args.has("keep-subject") && !tag.is_empty()).then(|| cat!("[", tag.trim_ascii(), "] "))
        );
        let subject = if needs_encoding(subject) {
            encoded(subject, lead.len(), false)
        } else {
            // The first line is indented by the width of `lead` only to count its columns.
            wrapped(subject, 78, lead.len(), 1).get(lead.len()..).unwrap_or_default().to_vec()
        };
        let recipients =
            |option, title| args.has(option).then(|| cat!(title, args.values(option).join(&b",\n    "[..]), "\n"));
        cat!(
            "From ",
            if args.has("zero-commit") { Id::NULL } else { id },
            " Mon Sep 17 00:00:00 2001\n",
            args.value("in-reply-to").map(|id| id.trim_with(|letter| "<> ".contains(letter))).map(|id| cat!(
                "In-Reply-To: <",
                id,
                ">\nReferences: <",
                id,
                ">\n"
            )),
            "From: ",
            name,
            " <",
            who.email,
            ">\nDate: ",
            self.repo.show_date(who.time, &Style::named("rfc")),
            "\n",
            lead,
            subject,
            "\n",
            (!is_ascii).then_some(
                "MIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n"
            ),
            args.values("add-header").iter().flat_map(|header| cat!(chomp(header), "\n")).collect::<Vec<_>>(),
            recipients("to", "To: "),
            recipients("cc", "Cc: "),
            "\n"
        )
    }

    fn patch(&self, commit: &Commit, number: usize) -> Result<Vec<u8>> {
        let (repo, mut message) = (self.repo, commit.message().to_vec());
        if self.args.has("signoff") {
            repo.sign_off(&mut message)?;
        }
        let (subject, body) = subject_and_body(&message);
        let changes = self.diff.between(repo, repo.tree_of(commit.parents.first().copied())?, commit.tree)?;
        let rule = (!changes.is_empty()).then_some(if self.diff.stat.is_some() { "---\n" } else { "\n" });
        let author = commit.author();
        let sender = match self.args.last("from").filter(|item| item.on) {
            Some(item) if item.value.is_some() => Signature::parse(item.bytes()),
            Some(_) => repo.committer()?,
            None => author.clone(),
        };
        // `am` takes the author from a `From:` line at the top of the body, if there is one.
        let credit = (sender.person() != author.person()).then(|| cat!("From: ", author.person(), "\n\n"));
        let is_ascii = message.is_ascii() && credit.as_ref().is_none_or(|credit| credit.is_ascii());
        Ok(cat!(
            self.headers(commit.id, &Signature { time: author.time, ..sender }, number, &subject, is_ascii),
            credit,
            body,
            rule,
            changes
        ))
    }

    fn cover(&self, commits: &[Id]) -> Result<Vec<u8>> {
        let (repo, newest_first) = (self.repo, commits.iter().rev().copied().collect::<Vec<_>>());
        let authors: Vec<u8> = super::describe::by_author(repo, &Args::default(), &newest_first)?
            .iter()
            .flat_map(|group| super::describe::group_text(group, [72, 2, 4]))
            .collect();
        let (base, tip) = (repo.node(commits[0])?.parents.first().copied(), newest_first[0]);
        let stat = base
            .map(|base| {
                DiffOptions { patch: false, ..self.diff.clone() }.between(
                    repo,
                    repo.node(base)?.tree,
                    repo.node(tip)?.tree,
                )
            })
            .transpose()?;
        Ok(cat!(
            self.headers(tip, &repo.committer()?, 0, b"*** SUBJECT HERE ***", authors.is_ascii()),
            "*** BLURB HERE ***\n\n",
            authors,
            stat.map(|stat| cat!(stat, "\n"))
        ))
    }

    fn file_name(&self, number: usize, subject: &[u8]) -> Vec<u8> {
        let config = self.repo.config();
        let suffix = self.args.value("suffix").or(config.get("format.suffix")).unwrap_or(b".patch");
        let longest = self
            .args
            .value("filename-max-length")
            .and_then(crate::text::number)
            .or(config.number("format.filenamemaxlength"))
            .unwrap_or(64);
        let stem = cat!(
            self.args.value("reroll-count").map(|version| cat!("v", version, "-")),
            format!("{number:04}-"),
            sanitized(subject)
        );
        if self.args.has("numbered-files") {
            cat!(number)
        } else {
            cat!(stem[..stem.len().min(longest.saturating_sub(suffix.len() + 1).max(4))], suffix)
        }
    }
}

/// For `--base`. `first` is the oldest commit of the series.
fn base_line(repo: &Repo, name: &[u8], first: Id) -> Result<Vec<u8>> {
    let base = match name {
        b"auto" => repo.merge_bases(repo.commit_named("@{upstream}")?, &[first])?.pop(),
        _ => repo.resolve_commit(name)?,
    };
    let base = base.ok_or_else(|| fatal!("unknown commit ", name))?;
    if base == first || !repo.is_ancestor(base, first)? {
        die!("base commit should be the ancestor of revision list");
    }
    let mut text = cat!("\nbase-commit: ", base, "\n");
    for id in repo.commits_between(&[base], &repo.node(first)?.parents)?.into_iter().rev() {
        let node = repo.node(id)?;
        if let [parent] = node.parents[..] {
            let options = DiffOptions { patch: true, full_index: true, renames: None, ..DiffOptions::default() };
            let patch = options.between(repo, repo.node(parent)?.tree, node.tree)?;
            put!(text, "prerequisite-patch-id: ", super::messages::stable_patch_id(&patch)?, "\n");
        }
    }
    Ok(text)
}

/// `args` after the options that the `format.*` settings stand for, so that the command line wins.
fn with_settings(repo: &Repo, args: &Args) -> Args {
    let (config, mut items) = (repo.config(), Vec::new());
    for (key, name) in [("format.to", "to"), ("format.cc", "cc"), ("format.headers", "add-header")] {
        items.extend(config.all(key).into_iter().map(|value| Item { name, value: Some(value.into_bytes()), on: true }));
    }
    // `auto` is no boolean, and so sets nothing.
    for (key, name) in [("format.signoff", "signoff"), ("format.coverletter", "cover-letter"), ("format.from", "from")]
    {
        items.extend(config.flag(key).map(|on| Item { name, value: None, on }));
    }
    let numbering = config.flag("format.numbered").map(|on| if on { "numbered" } else { "no-numbered" });
    items.extend(numbering.map(|name| Item { name, value: None, on: true }));
    let sender = config.get("format.from").filter(|_| config.flag("format.from").is_none());
    let signature = config.get("format.signaturefile").filter(|_| args.flag("signature").is_none());
    let signature = signature.map(|file| crate::config::expand_home(&repo.process, file));
    for (name, value) in [("from", sender.map(<[u8]>::to_vec)), ("signature-file", signature)] {
        items.extend(value.map(|value| Item { name, value: Some(value), on: true }));
    }
    for item in &args.items {
        // `--no-to` and its like forget the values so far.
        if !item.on {
            items.retain(|earlier| earlier.name != item.name);
        }
        items.push(item.clone());
    }
    Args { items: items.into(), ..args.clone() }
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let args = &with_settings(repo, args);
    let mut selection = Selection::parse(repo, args)?;
    // A lone revision means `REVISION..HEAD` here, unlike in `log`.
    if selection.starts.len() == 1 && selection.max_count.is_none() && !args.has("root") {
        (selection.starts[0].is_hidden, selection.is_given) = (true, false);
    }
    if selection.starts.is_empty() && selection.max_count.is_none() && !args.has("root") {
        return Ok(0);
    }
    selection.default_to_head(repo)?;
    if let (true, [one, other]) = (args.has("ignore-if-in-upstream"), &selection.starts[..]) {
        // Equal patches are found between the sides of `A...B`, of which only the right one is then listed.
        let range = if one.is_hidden { cat!(one.id, "...", other.id) } else { cat!(other.id, "...", one.id) };
        (selection.starts, selection.cherry, selection.only_left) = (Vec::new(), Some(true), Some(false));
        selection.add_word(repo, &range, false)?;
    }
    let commits = Walk::new(repo, &Selection { reverse: true, max_parents: Some(1), ..selection })?
        .collect::<Result<Vec<_>>>()?;
    let mut diff = DiffOptions { binary: true, ..DiffOptions::configured(repo)? }.parse(repo, args)?;
    if !args.has("no-stat") && !diff.counts_lines() {
        diff = diff.with_stat();
    }
    diff.stat.iter_mut().filter(|widths| widths.total == 0).for_each(|widths| widths.total = 72);
    (diff.patch, diff.binary) = (true, !args.denies("binary"));
    let first = args.number::<u32>("start-number")?.unwrap_or(1) as usize;
    let covers_series =
        repo.config().get("format.coverletter").is_some_and(|value| value.eq_ignore_ascii_case(b"auto"));
    let has_cover = args.flag("cover-letter").unwrap_or(covers_series && commits.len() > 1) && !commits.is_empty();
    let is_numbered =
        args.choice("numbered no-numbered").map_or(commits.len() > 1 || has_cover, |choice| choice == "numbered");
    let series =
        Series { repo, args, diff, first, total: is_numbered.then(|| (first + commits.len()).saturating_sub(1)) };
    let config = repo.config();
    let signature = match args.value("signature-file") {
        Some(file) => {
            repo.read_input(file).map_err(|errno| fatal!("unable to read signature file '", file, "': ", errno))?
        }
        None => args
            .last("signature")
            .map(|item| item.bytes())
            .or(config.get("format.signature"))
            .unwrap_or(b"2.47.3")
            .to_vec(),
    };
    let mut base =
        args.value("base").zip(commits.first()).map(|(name, &first)| base_line(repo, name, first)).transpose()?;
    let (directory, mut all) =
        (args.value("output-directory").or(config.get("format.outputdirectory")).unwrap_or_default(), Vec::new());
    let mut emit = |number: usize, subject: &[u8], text: Vec<u8>| {
        // Only the first mail names the base. That is the cover letter, if there is one.
        let text = cat!(text, base.take(), (!signature.is_empty()).then(|| cat!("-- \n", chomp(&signature), "\n\n")));
        let gap = (number > series.first).then_some("\n");
        if args.has("stdout") {
            return repo.print(&cat!(gap, text));
        }
        if args.has("output") {
            put!(all, gap, text);
            return Ok(());
        }
        let name = path::join(directory, &series.file_name(number, subject));
        repo.process.fs().create_dir_all(path::dirname(&name))?;
        repo.write_output(&name, |stream| Ok(stream.write_all(&text)?))?;
        repo.print(&cat!((!args.has("quiet")).then(|| cat!(name, "\n"))))
    };
    if has_cover {
        emit(0, b"cover-letter", series.cover(&commits)?)?;
    }
    for (number, &id) in (first..).zip(&commits) {
        let commit = repo.commit(id)?;
        emit(number, first_line(commit.message()), series.patch(&commit, number)?)?;
    }
    args.value("output")
        .map_or(Ok(()), |file| repo.write_output(file, |stream| Ok(stream.write_all(&all)?)))
        .map(|()| 0)
}
