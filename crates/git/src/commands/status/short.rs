//! The formats of `status` that give a line to each file.

use super::{Status, Tracking, conflict_kind};
use crate::prelude::*;

/// The staged change, the unstaged one, and the stages of a conflict.
type Row<'a> = (Option<&'a Change>, Option<&'a Change>, Option<&'a [Version; 3]>);

impl Status {
    fn rows(&self) -> BTreeMap<&[u8], Row<'_>> {
        let mut rows: BTreeMap<&[u8], Row> = BTreeMap::new();
        self.staged.iter().for_each(|change| rows.entry(&change.path).or_default().0 = Some(change));
        self.unstaged.iter().for_each(|change| rows.entry(&change.path).or_default().1 = Some(change));
        self.conflicts.iter().for_each(|(path, stages)| rows.entry(path).or_default().2 = Some(stages));
        rows
    }

    pub(super) fn short(&self, repo: &Repo, args: &Args, is_porcelain: bool) -> Result<Vec<u8>> {
        let (nul, config, mut out) = (args.has("null"), repo.config(), Vec::new());
        let end = if nul { "\0" } else { "\n" };
        let paint =
            |codes, text: &[u8]| crate::color::paint(self.is_colored && !is_porcelain && text != b" ", codes, &text);
        if args.flag("branch").unwrap_or(!is_porcelain && config.is_on("status.branch")) {
            let branch = repo.branch()?;
            put!(
                out,
                "## ",
                repo.head()?.is_none().then_some("No commits yet on "),
                branch.as_ref().map_or_else(|| paint("31", b"HEAD (no branch)"), |name| paint("32", name.as_bytes()))
            );
            if let Some(tracking) = branch.map(|branch| Tracking::of(repo, &branch)).transpose()?.flatten() {
                put!(
                    out,
                    "...",
                    paint("31", tracking.name.as_bytes()),
                    Some(tracking.distance()).filter(|text| !text.is_empty()).map(|text| format!(" [{text}]"))
                );
            }
            put!(out, end);
        }
        let prefix = if is_porcelain || config.is_off("status.relativepaths") { &[][..] } else { &repo.prefix };
        let name = |path: &[u8]| match repo.quote(&relative(path, prefix)) {
            _ if nul => path.to_vec(),
            name if name.contains(&b' ') && !name.starts_with(b"\"") => cat!("\"", name, "\""),
            name => name,
        };
        for (path, (staged, unstaged, conflict)) in self.rows() {
            let mut letters = [staged, unstaged].map(|change| change.map_or(b' ', |change| change.status));
            if let Some([false, is_changed, _]) = self.submodules.get(path).filter(|_| !is_porcelain) {
                letters[1] = if *is_changed { b'm' } else { b'?' };
            }
            let both = || cat!(paint("32", &letters[..1]), paint("31", &letters[1..]));
            put!(out, conflict.map_or_else(both, |stages| paint("31", conflict_kind(stages).0.as_bytes())), " ");
            match [staged, unstaged].into_iter().flatten().find_map(|change| change.from.as_ref()) {
                Some(from) if nul => put!(out, path, end, from, end),
                from => put!(out, from.map(|from| cat!(name(from), " -> ")), name(path), end),
            }
        }
        for (mark, paths) in [(b"??", &self.others.untracked), (b"!!", &self.others.ignored)] {
            paths.iter().for_each(|path| put!(out, paint("31", mark), " ", name(path), end));
        }
        Ok(out)
    }

    pub(super) fn second_porcelain(&self, repo: &Repo, args: &Args) -> Result<Vec<u8>> {
        let (nul, mut lines) = (args.has("null"), Vec::new());
        if args.has("branch") {
            let branch = repo.branch()?;
            lines.push(cat!("# branch.oid ", repo.head()?.map_or_else(|| "(initial)".to_owned(), |id| id.to_string())));
            lines.push(cat!("# branch.head ", branch.as_deref().unwrap_or("(detached)")));
            if let Some(tracking) = branch.map(|branch| Tracking::of(repo, &branch)).transpose()?.flatten() {
                lines.push(cat!("# branch.upstream ", tracking.name));
                lines.extend(tracking.counts.map(|(ahead, behind)| cat!("# branch.ab +", ahead, " -", behind)));
            }
        }
        if args.has("show-stash") {
            lines.extend(
                Some(repo.reflog("refs/stash")?.len()).filter(|&count| count > 0).map(|count| cat!("# stash ", count)),
            );
        }
        let name = |path: &[u8]| if nul { path.to_vec() } else { repo.display(path) };
        let kind = |mode: Mode, path: &[u8]| {
            let letters = b"CMU"
                .iter()
                .zip(self.submodules.get(path).unwrap_or(&[false; 3]))
                .map(|(&letter, &is)| if is { letter } else { b'.' });
            cat!(if mode == Mode::Submodule { "S" } else { "N" }, letters.collect::<Vec<_>>())
        };
        for (path, (staged, unstaged, _)) in self.rows() {
            let Some((first, last)) = staged.or(unstaged).zip(unstaged.or(staged)) else { continue };
            let (head, index) = (first.old, staged.map_or(first.old, |change| change.new));
            let letters = [staged, unstaged].map(|change| change.map_or(b'.', |change| change.status));
            let fields = cat!(
                letters[..],
                " ",
                kind(index.mode, path),
                " ",
                head.mode,
                " ",
                index.mode,
                " ",
                last.new.mode,
                " ",
                head.id,
                " ",
                index.id
            );
            lines.push(match [first, last].into_iter().find(|change| change.from.is_some()) {
                Some(moved) => cat!(
                    "2 ",
                    fields,
                    " ",
                    moved.status as char,
                    moved.similarity,
                    " ",
                    name(path),
                    if nul { "\0" } else { "\t" },
                    name(moved.old_path())
                ),
                None => cat!("1 ", fields, " ", name(path)),
            });
        }
        let mut scanner = crate::work::scan::Scanner::new(repo);
        for (path, stages @ [base, ours, theirs]) in &self.conflicts {
            let on_disk = scanner.stat(path)?.map_or(Mode::Absent, |file| scanner.mode(&file, ours.mode));
            let modes = cat!(base.mode, " ", ours.mode, " ", theirs.mode, " ", on_disk);
            lines.push(cat!(
                "u ",
                conflict_kind(stages).0,
                " ",
                kind(ours.mode, path),
                " ",
                modes,
                " ",
                base.id,
                " ",
                ours.id,
                " ",
                theirs.id,
                " ",
                name(path)
            ));
        }
        for (mark, paths) in [("? ", &self.others.untracked), ("! ", &self.others.ignored)] {
            lines.extend(paths.iter().map(|path| cat!(mark, name(path))));
        }
        Ok(lines.iter().flat_map(|line| cat!(line, if nul { "\0" } else { "\n" })).collect())
    }
}
