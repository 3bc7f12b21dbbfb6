//! What `apply` says of patches: their statistics, and their white space.

use super::parse::Patch;
use crate::diff::stat::{rename_label, totals};
use crate::diff::whitespace::Rules;
use crate::prelude::*;

/// How many faults are shown before the rest are only counted.
const SHOWN_FAULTS: usize = 5;

pub fn statistics(repo: &Repo, args: &Args, patches: &[Patch]) -> Result {
    let counts: Vec<(usize, usize)> = patches.iter().map(|patch| (patch.count(b'+'), patch.count(b'-'))).collect();
    if args.has("stat") {
        let width = patches
            .iter()
            .flat_map(|patch| patch.names.iter().flatten())
            .map(|name| repo.quote(name).len())
            .max()
            .unwrap_or(0)
            .min(50);
        let most = counts.iter().map(|count| count.0 + count.1).max().unwrap_or(0).max(1);
        let scale = |count: usize| (count * most.min(70 - width) + most / 2) / most;
        for (patch, &(added, removed)) in patches.iter().zip(&counts) {
            let mut name = repo.quote(patch.name());
            if name.len() > width {
                let kept = &name[name.len() + 3 - width..];
                name = cat!("...", kept[kept.find_byte(b'/').unwrap_or(0)..]);
            }
            let graph = format!(
                "{:5} {}{}",
                added + removed,
                "+".repeat(scale(added)),
                "-".repeat(scale(added + removed) - scale(added))
            );
            say!(repo, " ", name, " ".repeat(width - name.len()), " |", if patch.is_binary { "  Bin" } else { &graph });
        }
        repo.print(&totals(
            patches.len(),
            counts.iter().map(|count| count.0).sum(),
            counts.iter().map(|count| count.1).sum(),
        ))?;
    }
    for (patch, (added, removed)) in patches.iter().zip(counts).filter(|_| args.has("numstat")) {
        repo.print(&cat!(
            if patch.is_binary { cat!("-\t-") } else { cat!(added, "\t", removed) },
            "\t",
            repo.listed(patch.name(), args.has("z"))
        ))?;
    }
    for patch in patches.iter().filter(|_| args.has("summary")) {
        let mode =
            |side: usize| Some(patch.modes[side]).filter(|mode| mode.exists()).map(|mode| cat!("mode ", mode, " "));
        let change =
            (patch.modes[0] != patch.modes[1]).then(|| cat!(" mode change ", patch.modes[0], " => ", patch.modes[1]));
        repo.print(&match &patch.names {
            [None, _] => cat!(" create ", mode(1), patch.name(), "\n"),
            [_, None] => cat!(" delete ", mode(0), patch.name(), "\n"),
            [Some(old), Some(new)] if old != new => {
                cat!(
                    if patch.is_copy { " copy " } else { " rename " },
                    rename_label(repo, old, new),
                    " (",
                    patch.similarity,
                    "%)\n",
                    change.map(|change| cat!(change, "\n"))
                )
            }
            _ => cat!(change.map(|change| cat!(change, " ", patch.name(), "\n"))),
        })?;
    }
    Ok(())
}

/// The rules for a patch. One whose old lines end in CRLF may add such lines.
pub fn rules(repo: &Repo, patch: &Patch) -> Result<Rules> {
    let mut rules = Rules::of(repo, patch.name())?;
    if patch.has_crlf() {
        rules.allow_cr();
    }
    Ok(rules)
}

/// Reports added lines with bad white space, and counts them in `count`.
pub fn faults(repo: &Repo, source: &[u8], patch: &Patch, count: &mut usize) -> Result {
    let rules = rules(repo, patch)?;
    for fragment in &patch.fragments {
        let blank_end = fragment
            .lines
            .iter()
            .rev()
            .take_while(|line| line.0 == b'+' && line.1.trim_ascii().is_empty())
            .last()
            .filter(|_| rules.has("blank-at-eof"));
        let found = fragment
            .lines
            .iter()
            .filter(|line| line.0 == b'+')
            .map(|line| (line.2, rules.faults(&line.1), chomp(&line.1)));
        for (number, fault, text) in found
            .chain(blank_end.map(|line| (line.2, "new blank line at EOF".to_owned(), &b"+"[..])))
            .filter(|found| !found.1.is_empty())
        {
            *count += 1;
            if *count <= SHOWN_FAULTS {
                tell!(repo, source, ":", number, ": ", fault, ".\n", text);
            }
        }
    }
    Ok(())
}

pub fn fault_totals(repo: &Repo, count: usize, action: &str) -> Result {
    if count > SHOWN_FAULTS {
        tell!(repo, "warning: squelched ", counted(count - SHOWN_FAULTS, "whitespace error"));
    }
    let adds = cat!(counted(count, "line"), if count == 1 { " adds" } else { " add" }, " whitespace errors.");
    match action {
        _ if count == 0 => {}
        "error" | "error-all" => fail!(128, adds),
        "fix" | "strip" => tell!(repo, "warning: ", counted(count, "line"), " applied after fixing whitespace errors."),
        _ => tell!(repo, "warning: ", adds),
    }
    Ok(())
}
