//! `--color-moved`: which removed and added lines are one block that has gone elsewhere.

use sunaba_diff::git::Ignore;

use super::options::DiffOptions;
use crate::prelude::*;

/// A block with fewer letters and digits is not worth marking.
const LEAST_WEIGHT: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Any line that is both removed and added.
    Plain,
    Blocks,
    /// Blocks, of which neighbours differ in colour.
    Zebra,
}

impl Style {
    pub fn parse(name: &[u8]) -> Result<Option<Self>> {
        Ok(match name {
            b"no" | b"false" => None,
            b"plain" => Some(Self::Plain),
            b"blocks" => Some(Self::Blocks),
            b"" | b"true" | b"default" | b"zebra" => Some(Self::Zebra),
            _ => fail!(129, "--color-moved=", name, " is not supported here: use no, plain, blocks or zebra"),
        })
    }
}

/// The lines of the hunks of `patch` without their signs, and each sign. Other lines have a space.
fn signed(patch: &[u8]) -> Vec<(u8, &[u8])> {
    let mut is_in_hunk = false;
    let classify = |line| {
        is_in_hunk = <[u8]>::starts_with(line, b"@@") || (is_in_hunk && !line.starts_with(b"diff "));
        match line {
            [sign @ (b'+' | b'-'), text @ ..] if is_in_hunk => (*sign, text),
            _ => (b' ', line),
        }
    };
    patch.lines_with_terminator().map(classify).collect()
}

/// For each line that has moved, whether it has the second colour.
fn find(repo: &Repo, lines: &[(u8, &[u8])], style: Style, ignore: Ignore) -> Result<Vec<Option<bool>>> {
    let keys: Vec<_> = lines.iter().map(|line| ignore.key(line.1)).collect();
    let mut places = HashMap::<_, Vec<usize>>::default();
    (0..lines.len())
        .filter(|&at| lines[at].0 != b' ')
        .for_each(|at| places.entry((lines[at].0, &keys[at])).or_default().push(at));
    let (mut marks, mut at) = (vec![None; lines.len()], 0);
    while at < lines.len() {
        repo.process.check()?;
        let (sign, other) = (lines[at].0, if lines[at].0 == b'+' { b'-' } else { b'+' });
        let reach = |&from: &usize| {
            let pairs =
                (at..lines.len()).zip(from..lines.len()).take(if style == Style::Plain { 1 } else { usize::MAX });
            pairs
                .take_while(|&(here, there)| {
                    (lines[here].0, lines[there].0) == (sign, other) && keys[here] == keys[there]
                })
                .count()
        };
        let length = places
            .get(&(other, &keys[at]))
            .filter(|_| sign != b' ')
            .and_then(|all| all.iter().map(reach).max())
            .unwrap_or(0);
        let weight =
            lines[at..at + length].iter().flat_map(|line| line.1).filter(|byte| byte.is_ascii_alphanumeric()).count();
        if length == 0 || (style != Style::Plain && weight < LEAST_WEIGHT) {
            at += 1;
            continue;
        }
        let follows = style == Style::Zebra && at > 0 && lines[at - 1].0 == sign && marks[at - 1] == Some(false);
        marks[at..at + length].fill(Some(follows));
        at += length;
    }
    Ok(marks)
}

impl DiffOptions {
    /// The coloured patch of all `changes`, in which moved lines have colours of their own.
    pub(super) fn with_moves(&self, repo: &Repo, changes: &[Change], style: Style) -> Result<Vec<u8>> {
        let whole =
            |options: &Self| changes.iter().map(|change| options.file_patch(repo, change)).collect::<Result<Vec<_>>>();
        let plain = whole(&Self { is_colored: false, signs: Self::default().signs, ..self.clone() })?.concat();
        let (lines, mut out) = (signed(&plain), Vec::new());
        let marks = find(repo, &lines, style, self.moved_ignore)?;
        for ((line, mark), (sign, _)) in whole(self)?.concat().lines_with_terminator().zip(marks).zip(lines) {
            out.extend(match (mark, sign) {
                (Some(is_second), b'-') => {
                    line.replacen("\x1b[31m", if is_second { "\x1b[1;34m" } else { "\x1b[1;35m" }, 1)
                }
                (Some(is_second), _) => {
                    line.replacen("\x1b[32m", if is_second { "\x1b[1;33m" } else { "\x1b[1;36m" }, 2)
                }
                (None, _) => line.to_vec(),
            });
        }
        Ok(out)
    }
}
