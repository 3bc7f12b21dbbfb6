//! `bisect`.

use crate::history::selection::Selection;
use crate::history::walk::Walk;
use crate::prelude::*;
use crate::text::shell_quote;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "bisect",
    summary: "Search for the commit that brought a change",
    usage: "bisect start [--no-checkout] [--first-parent] [--term-new=<term> --term-old=<term>] [<bad> [<good>...]] [--] [<path>...]\nbisect (good | bad | old | new | skip) [<revision>...]\nbisect run <command>...\nbisect (reset [<commit>] | log | terms | visualize | replay <file>)",
    needs: Needs::WorkTree,
    options: &["! +"],
    run: |repo, args| run(repo, &args.raw_operands()),
}];

struct Bisection<'r> {
    repo: &'r Repo,
    bad: String,
    good: String,
}

/// How a step has ended.
#[derive(PartialEq)]
enum Progress {
    Going,
    Found,
    OnlySkipped,
}

fn quoted(words: &[Vec<u8>]) -> Vec<u8> {
    words.iter().flat_map(|word| cat!(" ", shell_quote(word))).collect()
}

/// Where among `count` commits to try next, when the best was skipped. It is git's own pseudo-random choice.
fn away_from_skipped(count: usize) -> usize {
    let random = ((count as u32).wrapping_mul(1_103_515_245).wrapping_add(12_345) >> 16) as usize % 32_768;
    count * random / 32_768 * random.isqrt() / 32_768_usize.isqrt()
}

impl Bisection<'_> {
    /// The commit that is being tested.
    fn current(&self) -> Result<Option<Id>> {
        Ok(self.repo.ref_id("BISECT_HEAD")?.or(self.repo.head()?))
    }
    fn log(&self, line: &[u8]) -> Result {
        self.repo.append_state("BISECT_LOG", &cat!(line, "\n"))
    }

    fn titled(&self, id: Id) -> Result<Vec<u8>> {
        Ok(cat!("[", id, "] ", self.repo.commit(id)?.subject()))
    }

    fn mark(&self, term: &str, id: Id) -> Result {
        self.repo.write_state("BISECT_TERMS", &cat!(self.bad, "\n", self.good, "\n"))?;
        self.repo.update_ref(
            &if term == self.bad { format!("refs/bisect/{term}") } else { format!("refs/bisect/{term}-{id}") },
            id,
            b"",
        )?;
        self.log(&cat!("# ", term, ": ", self.titled(id)?))
    }

    fn marked(&self, term: &str) -> Result<Vec<Id>> {
        Ok(self
            .repo
            .refs("refs/bisect/")?
            .into_iter()
            .filter(|found| found.0["refs/bisect/".len()..].starts_with(term))
            .map(|found| found.1)
            .collect())
    }

    fn check_out(&self, id: Id) -> Result<Progress> {
        self.repo.write_ref("BISECT_EXPECTED_REV", id, None, b"")?;
        if self.repo.has_state("BISECT_HEAD") {
            self.repo.write_ref("BISECT_HEAD", id, None, b"")?;
        } else {
            self.repo.git(&["checkout", "-q", &id.to_string(), "--"])?;
        }
        say!(self.repo, self.titled(id)?);
        Ok(Progress::Going)
    }

    /// The candidates, oldest first, each with the number of candidates that it reaches.
    fn weigh(&self, bad: Id, good: &[Id]) -> Result<Vec<(Id, usize, bool)>> {
        let repo = self.repo;
        let names =
            crate::launch::split_words(&repo.read_state("BISECT_NAMES")?.unwrap_or_default()).unwrap_or_default();
        let paths =
            repo.pathspec(&names.iter().map(Vec::as_slice).filter(|&name| name != b"--").collect::<Vec<_>>())?;
        let select = |tip| Selection {
            paths: paths.clone(),
            first_parent: repo.has_state("BISECT_FIRST_PARENT"),
            ..Selection::between(good, &[tip])
        };
        let range: HashSet<Id> = repo.commits_between(good, &[bad])?.into_iter().collect();
        let (mut weights, mut weighed) = (HashMap::default(), Vec::new());
        for id in Walk::new(repo, &Selection { reverse: true, ..select(bad) })? {
            let (id, node) = id.and_then(|id| Ok((id, repo.node(id)?)))?;
            let known = node.parents.first().and_then(|parent| weights.get(parent)).filter(|_| node.parents.len() == 1);
            let weight =
                known.map_or_else(|| Walk::new(repo, &select(id)).map(Iterator::count), |weight| Ok(weight + 1))?;
            weights.insert(id, weight);
            weighed.push((id, weight, node.parents.iter().any(|parent| range.contains(parent))));
        }
        Ok(weighed)
    }

    fn next(&self) -> Result<Progress> {
        let (repo, good, skipped) = (self.repo, self.marked(&format!("{}-", self.good))?, self.marked("skip-")?);
        let Some(bad) = self.marked(&self.bad)?.pop().filter(|_| !good.is_empty()) else {
            let status = match (self.marked(&self.bad)?.len(), good.len()) {
                (0, 0) => cat!("status: waiting for both good and bad commits"),
                (0, count) => cat!("status: waiting for bad commit, ", counted(count, "good commit"), " known"),
                _ => cat!("status: waiting for good commit(s), bad commit known"),
            };
            say!(repo, status);
            return self.log(&cat!("# ", status)).map(|()| Progress::Going);
        };
        if let Some(base) =
            repo.merge_bases(bad, &good)?.into_iter().find(|base| !good.contains(base) && !skipped.contains(base))
        {
            if base != bad {
                say!(repo, "Bisecting: a merge base must be tested");
                return self.check_out(base);
            }
            if repo.ref_id("BISECT_EXPECTED_REV")? == Some(bad) {
                let ends = cat!(bad, " and [", good.iter().map(Id::to_string).collect::<Vec<_>>().join(" "), "].");
                let meaning = match (&*self.bad, &*self.good) {
                    ("bad", "good") => cat!("This means the bug has been fixed between "),
                    ("new", "old") => cat!("The property has changed between "),
                    _ => cat!("This means the first '", self.good, "' commit is between "),
                };
                tell!(repo, "The merge base ", bad, " is ", self.bad, ".\n", meaning, ends);
                return Err(Error::Exit(3));
            }
            tell!(
                repo,
                "Some ",
                self.good,
                " revs are not ancestors of the ",
                self.bad,
                " rev.\ngit bisect cannot work properly in this case.\nMaybe you mistook ",
                self.good,
                " and ",
                self.bad,
                " revs?"
            );
            return Err(Error::Exit(1));
        }
        let weighed = self.weigh(bad, &good)?;
        let (all, mut ranked) = (weighed.len(), weighed.clone());
        ranked.sort_by_key(|found| {
            (std::cmp::Reverse(found.1.min(all - found.1)), Some(found.0).filter(|_| !skipped.is_empty()))
        });
        // git takes the first commit with a parent in the range that is about half way.
        let halfway = weighed.iter().find(|found| found.2 && skipped.is_empty() && (2 * found.1).abs_diff(all) <= 1);
        let Some(&(mut best, weight, _)) = halfway.or(ranked.first()) else {
            say!(repo, bad, " was both ", self.good, " and ", self.bad);
            return Err(Error::Exit(1));
        };
        let (tried, open): (Vec<Id>, Vec<Id>) = ranked.iter().map(|found| found.0).partition(|id| skipped.contains(id));
        if skipped.contains(&best) {
            let at = away_from_skipped(open.len());
            let at = if open.get(at) == Some(&bad) { at.saturating_sub(1) } else { at };
            best = open.get(at).copied().unwrap_or(bad);
        }
        if best != bad {
            let (power, steps) = (1 << all.ilog2(), all.ilog2() as usize);
            let steps = if all < 3 { 0 } else { steps - usize::from(power >= 3 * (all - power)) };
            say!(
                repo,
                "Bisecting: ",
                // With paths, the last candidate may not be the bad commit itself, and git then counts below zero.
                all.checked_sub(weight + 1).map_or_else(|| "-1 revisions".to_owned(), |left| counted(left, "revision")),
                " left to test after this (roughly ",
                counted(steps, "step"),
                ")"
            );
            return self.check_out(best);
        }
        if !tried.is_empty() {
            say!(
                repo,
                "There are only 'skip'ped commits left to test.\nThe first ",
                self.bad,
                " commit could be any of:"
            );
            tried.iter().chain(&open).try_for_each(|id| repo.print(&cat!(id, "\n")))?;
            self.log(b"# only skipped commits left to test")?;
            for found in weighed.iter().rev() {
                self.log(&cat!("# possible first ", self.bad, " commit: ", self.titled(found.0)?))?;
            }
            say!(repo, "We cannot bisect more!");
            return Ok(Progress::OnlySkipped);
        }
        say!(repo, best, " is the first ", self.bad, " commit");
        repo.git(&[
            "show",
            "--stat",
            "--summary",
            "--no-abbrev-commit",
            "--diff-merges=first-parent",
            &best.to_string(),
        ])?;
        self.log(&cat!("# first ", self.bad, " commit: ", self.titled(best)?)).map(|()| Progress::Found)
    }

    fn judge(&self, term: &str, ids: &[Id]) -> Result {
        ids.iter().try_for_each(|&id| self.mark(term, id).and_then(|()| self.log(&cat!("git bisect ", term, " ", id))))
    }

    fn clear(&self) -> Result {
        self.repo.refs("refs/bisect/")?.iter().try_for_each(|found| self.repo.delete_ref(&found.0))?;
        self.repo.remove_state("BISECT_EXPECTED_REV BISECT_ANCESTORS_OK BISECT_LOG BISECT_NAMES BISECT_RUN BISECT_TERMS BISECT_FIRST_PARENT BISECT_HEAD BISECT_START")
    }

    fn start(&mut self, words: &[Vec<u8>]) -> Result {
        let (repo, args) = (
            self.repo,
            Args::parse(
                &["no-checkout first-parent term-bad|term-new= term-good|term-old="],
                COMMANDS[0].usage,
                words,
            )?,
        );
        (self.bad, self.good) = (
            args.text("term-new").unwrap_or_else(|| "bad".to_owned()),
            args.text("term-old").unwrap_or_else(|| "good".to_owned()),
        );
        // The first word that is not a revision starts the paths, which need not exist.
        let mut operands = args.clone();
        let is_path =
            |item: &crate::args::Item| item.name.is_empty() && !matches!(repo.resolve(item.bytes()), Ok(Some(_)));
        if args.dashes().is_none() {
            let at = args.items.iter().position(is_path).unwrap_or(args.items.len());
            operands.items.insert(at, crate::args::Item { name: "--", value: None, on: true });
        }
        let selection = Selection::parse_operands(repo, &operands)?;
        let home = match repo.state_line("BISECT_START")? {
            Some(home) => repo.git(&["checkout", &home, "--"]).map(|_| home)?,
            None => repo.branch()?.or(repo.head()?.map(|id| id.to_string())).unwrap_or_default(),
        };
        self.clear()?;
        repo.write_state("BISECT_START", &cat!(home, "\n"))?;
        repo.write_state(
            "BISECT_NAMES",
            &cat!(quoted(&selection.paths.words().into_iter().map(<[u8]>::to_vec).collect::<Vec<_>>()), "\n"),
        )?;
        if let Some(head) = repo.head()?.filter(|_| args.has("no-checkout")) {
            repo.write_ref("BISECT_HEAD", head, None, b"")?;
        }
        args.has("first-parent").then(|| repo.write_state("BISECT_FIRST_PARENT", b"\n")).transpose()?;
        args.any("term-new term-old")
            .then(|| repo.write_state("BISECT_TERMS", &cat!(self.bad, "\n", self.good, "\n")))
            .transpose()?;
        selection.starts.iter().enumerate().try_for_each(|(at, start)| {
            self.mark(if at == 0 { &self.bad } else { &self.good }, repo.peel(start.id)?)
        })?;
        self.log(&cat!("git bisect start", quoted(words)))
    }

    fn automate(&self, command: &[Vec<u8>]) -> Result<u8> {
        let (repo, line) = (self.repo, quoted(command));
        if command.is_empty() || self.marked(&self.bad)?.is_empty() || self.marked(&self.good)?.is_empty() {
            fail!(1, "bisect run needs a command, and a ", self.good, " and a ", self.bad, " commit");
        }
        let test =
            || repo.print(&cat!("running", line, "\n")).and_then(|()| repo.run_shell(&line, &[], Default::default()));
        let mut is_first = true;
        loop {
            let status = test()?;
            // These may be the shell's own, for a command that it cannot run. A good commit then gives the same.
            if std::mem::take(&mut is_first) && matches!(status, 126 | 127) {
                let current = self.current()?.unwrap_or_default();
                self.check_out(self.marked(&self.good)?[0])?;
                let at_good = test()?;
                self.check_out(current)?;
                if at_good == status {
                    fail!(1, "bogus exit code ", u32::from(status), " for good revision");
                }
            }
            let term = match status {
                0 => &*self.good,
                125 => "skip",

                status @ 128.. => fail!(
                    status.wrapping_neg(),
                    "bisect run failed: exit code ",
                    u32::from(status),
                    " from",
                    line,
                    " is < 0 or >= 128"
                ),
                _ => &self.bad,
            };
            self.judge(term, self.current()?.as_slice())?;
            match self.next()? {
                Progress::Going => {}
                Progress::Found => return repo.print(b"bisect found first bad commit\n").map(|()| 0),
                Progress::OnlySkipped => fail!(2, "bisect run cannot continue any more"),
            }
        }
    }

    fn answer(&mut self, term: &str, words: &[Vec<u8>]) -> Result {
        let (repo, mut ids) = (self.repo, Vec::new());
        if matches!(term, "old" | "new") && !repo.has_state("BISECT_TERMS") {
            (self.bad, self.good) = ("new".to_owned(), "old".to_owned());
        }
        if ![&*self.bad, &self.good, "skip"].contains(&term) {
            fail!(129, "unknown command: '", term, "'");
        }
        for word in words {
            match word.split_once_str("..") {
                Some((from, to)) => {
                    ids.extend(repo.commits_between(&[repo.commit_named(from)?], &[repo.commit_named(to)?])?)
                }
                None => {
                    ids.push(repo.resolve_commit(word)?.ok_or_else(|| Error::Failed(1, cat!("Bad rev input: ", word)))?)
                }
            }
        }
        ids.extend(self.current()?.filter(|_| words.is_empty()));
        self.judge(term, &ids)
    }
}

fn run(repo: &Repo, words: &[Vec<u8>]) -> Result<u8> {
    let terms = string(&repo.read_state("BISECT_TERMS")?.unwrap_or_else(|| cat!("bad\ngood")));
    let (bad, good) = terms.trim().split_once('\n').unwrap_or(("bad", "good"));
    let mut bisection = Bisection { repo, bad: bad.to_owned(), good: good.to_owned() };
    let Some((verb, rest)) = words.split_first() else { fail!(129, "need a command") };
    match (&*string(verb), repo.state_line("BISECT_START")?) {
        ("start", _) => bisection.start(rest)?,
        ("replay", _) => {
            for line in repo
                .read_input(rest.first().map_or(b"", |file| file))?
                .lines()
                .filter_map(|line| line.strip_prefix(b"git bisect "))
            {
                match &crate::launch::split_words(line).unwrap_or_default()[..] {
                    [verb, rest @ ..] if verb == b"start" => {
                        bisection.start(rest).and_then(|()| bisection.next().map(drop))?
                    }
                    [verb, rest @ ..] => bisection.answer(&string(verb), rest)?,
                    [] => {}
                }
            }
        }
        ("reset", None) => return repo.print(b"We are not bisecting.\n").map(|()| 0),
        ("reset", Some(_)) if repo.has_state("BISECT_HEAD") => return bisection.clear().map(|()| 0),
        ("reset", Some(home)) => {
            repo.git(&[
                &b"checkout"[..],
                b"--ignore-other-worktrees",
                rest.first().map_or(home.as_bytes(), |name| name),
                b"--",
            ])?;
            return bisection.clear().map(|()| 0);
        }
        ("log" | "terms", None) => fail!(1, "We are not bisecting."),
        (_, None) => {
            tell!(repo, "You need to start by \"git bisect start\"\n");
            return Ok(1);
        }
        ("log", _) => return repo.print(&repo.read_state("BISECT_LOG")?.unwrap_or_default()).map(|()| 0),
        ("visualize" | "view", _) => {
            let names = crate::launch::split_words(&repo.read_state("BISECT_NAMES")?.unwrap_or_default());
            let command = rest.first().is_none_or(|word| word.starts_with(b"-")).then(|| cat!("log"));
            let range = [cat!("--bisect"), cat!("--")].into_iter().chain(names.unwrap_or_default());
            return repo.git(&command.into_iter().chain(rest.iter().cloned()).chain(range).collect::<Vec<_>>());
        }
        ("terms", _) if !rest.is_empty() => {
            let term = match &rest[0][..] {
                b"--term-good" | b"--term-old" => good,
                b"--term-bad" | b"--term-new" => bad,
                other => fail!(1, "invalid argument ", other, " for 'git bisect terms'."),
            };
            return repo.print(&cat!(term, "\n")).map(|()| 0);
        }
        ("terms", _) => {
            return repo
                .print(&cat!("Your current terms are ", good, " for the old state\nand ", bad, " for the new state.\n"))
                .map(|()| 0);
        }
        ("run", _) => return bisection.automate(rest),
        ("next", _) => {}
        (term, _) => bisection.answer(term, rest)?,
    }
    Ok(if bisection.next()? == Progress::OnlySkipped { 2 } else { 0 })
}
