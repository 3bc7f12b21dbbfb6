//! `merge-file` and `merge-tree`, which merge without an index.

use crate::diff::options::DiffOptions;
use crate::merge::MergeOptions;
use crate::merge::text::{Favor, Style, merge_texts};
use crate::prelude::*;

pub const COMMANDS: &[Builtin] = &[
    Builtin {
        name: "merge-file",
        summary: "Merge two versions of a file",
        usage: "merge-file [<options>] [-L <name>]... <current> <base> <other>",
        needs: Needs::Anywhere,
        options: &["p|stdout diff3 zdiff3 ours theirs union marker-size= q|quiet L= diff-algorithm="],
        run: merge_file,
    },
    Builtin {
        name: "merge-tree",
        summary: "Merge two commits without touching the index or the work tree",
        usage: "merge-tree [--write-tree] [<options>] <commit> <commit>\nmerge-tree [--trivial-merge] <base> <tree> <tree>",
        needs: Needs::Repository,
        options: &[
            "write-tree trivial-merge messages name-only allow-unrelated-histories merge-base= X|strategy-option=",
        ],
        run: merge_tree,
    },
];

/// The older form: for each file that a merge would change, its versions and a diff from ours. It knows no renames.
fn describe_merge(repo: &Repo, trees: [Id; 3]) -> Result {
    let options = MergeOptions { labels: [Vec::new(), cat!(".our"), cat!(".their")], ..MergeOptions::default() };
    for change in repo.diff_trees(trees[0], trees[2], &Pathspec::default())? {
        let (base, theirs, path) = (change.old, change.new, &change.path);
        let ours = Some(repo.lookup(trees[1], path)?).filter(|found| found.mode != Mode::Tree).unwrap_or_default();
        let texts = [repo.contents(base)?, repo.contents(ours)?, repo.contents(theirs)?];
        let mut listed = vec![("base", base), ("our", ours), ("their", theirs)];
        let (title, result) = match [base, ours, theirs].map(Version::exists) {
            _ if ours == theirs => continue,
            [true, true, true] if base == ours => {
                listed = vec![("result", theirs), ("our", ours)];
                ("merged", texts[2].to_vec())
            }
            [has_base, true, true] => {
                let merged = repo.merge_file(path, texts.each_ref().map(|text| &text[..]), &options, 0)?;
                (if has_base { "changed in both" } else { "added in both" }, merged.data)
            }
            [false, ..] => ("added in remote", texts[2].to_vec()),
            [_, false, _] => ("removed in local", Vec::new()),
            _ => ("removed in remote", Vec::new()),
        };
        say!(repo, title);
        for (role, version) in listed.into_iter().filter(|found| found.1.exists()) {
            say!(repo, format!("  {role:6} "), version.mode, " ", version.id, " ", path);
        }
        let (old, new, plain) =
            (lines(&texts[1]), lines(&result), DiffOptions { lines: Default::default(), ..Default::default() });
        for hunk in plain.hunks(repo, &old, &new, &Default::default())? {
            let mut text = cat!(hunk.title(), "\n");
            hunk.push_lines(&mut text, &old, &new);
            repo.print(&text)?;
        }
    }
    Ok(())
}

fn merge_file(repo: &Repo, args: &Args) -> Result<u8> {
    let [ours, base, theirs] = args.operands()[..] else { return Err(args.misuse(b"three files are needed")) };
    let read = |file: &[u8]| match repo.read_input(file) {
        Ok(data) if is_binary(&data) => fail!(255, "Cannot merge binary files: ", file),
        data => data.map_err(|errno| Error::Failed(255, cat!("Could not stat ", file, ": ", errno))),
    };
    let options = MergeOptions {
        // `-L` comes in the order of the operands (ours, base, theirs), but the merge takes the base first.
        labels: [(1, base), (0, ours), (2, theirs)]
            .map(|(at, file)| args.values("L").get(at).unwrap_or(&file).to_vec()),
        style: args
            .choice("diff3 zdiff3")
            .map_or_else(|| Style::configured(repo), |name| Style::parse(name.as_bytes()))?,
        favor: [("ours", Favor::Ours), ("theirs", Favor::Theirs), ("union", Favor::Both)]
            .into_iter()
            .find(|favor| args.has(favor.0))
            .map(|favor| favor.1),
        lines: sunaba_diff::git::Options {
            algorithm: crate::diff::options::algorithm(args.value("diff-algorithm").unwrap_or(b"myers"))?,
            ..Default::default()
        },
        ..MergeOptions::default()
    };
    let (text, conflicts) = merge_texts(
        repo,
        [&read(base)?, &read(ours)?, &read(theirs)?],
        &options,
        args.number::<u8>("marker-size")?.map_or(7, usize::from),
    )?;
    if args.has("stdout") {
        repo.print(&text)?
    } else {
        repo.process.replace_file(ours, &text)?
    }
    Ok(conflicts.min(127) as u8)
}

fn merge_tree(repo: &Repo, args: &Args) -> Result<u8> {
    if let ([base, ours, theirs], false) = (&args.words()[..], args.has("write-tree")) {
        let tree = |name: &String| repo.resolve_as(name, Kind::Tree)?.ok_or_else(|| fatal!("unknown rev ", name));
        return describe_merge(repo, [tree(base)?, tree(ours)?, tree(theirs)?]).map(|()| 0);
    }
    let [ours, theirs] = &args.words()[..] else { return Err(args.misuse(b"two commits are needed")) };
    let extra: Vec<String> = args.values("strategy-option").into_iter().map(string).collect();
    let options = MergeOptions::new(repo, [cat!(args.value("merge-base")), cat!(ours), cat!(theirs)], &extra)?;
    let (ours, theirs) = (repo.commit_named(ours)?, repo.commit_named(theirs)?);
    let merged = match args.value("merge-base") {
        Some(base) => repo.merge_trees(
            [repo.node(repo.commit_named(base)?)?.tree, repo.node(ours)?.tree, repo.node(theirs)?.tree],
            &options,
        )?,
        None if !args.has("allow-unrelated-histories") && repo.merge_bases(ours, &[theirs])?.is_empty() => {
            die!("refusing to merge unrelated histories")
        }
        None => repo.merge_commits(ours, theirs, &options)?,
    };
    say!(repo, repo.store.realize(merged.tree)?);
    for (path, versions) in &merged.conflicts {
        for entry in Index::conflict(path, *versions)
            .filter(|entry| entry.version.exists())
            .take(if args.has("name-only") { 1 } else { 3 })
        {
            say!(
                repo,
                (!args.has("name-only")).then(|| cat!(
                    entry.version.mode,
                    " ",
                    entry.version.id,
                    " ",
                    u32::from(entry.stage),
                    "\t"
                )),
                repo.display(path)
            );
        }
    }
    repo.print(&cat!(args.flag("messages").unwrap_or(!merged.is_clean()).then(|| cat!("\n", merged.report))))?;
    Ok(u8::from(!merged.is_clean()))
}
