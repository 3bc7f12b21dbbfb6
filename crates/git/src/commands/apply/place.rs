//! Finds where each fragment of a patch belongs, and puts it there.

use sunaba_diff::git::Ignore;
use sunaba_diff::patch::nearest;

use super::parse::Fragment;
use crate::diff::whitespace::Rules;
use crate::prelude::*;

pub struct Placement<'a> {
    /// Context may be dropped down to this many lines.
    pub min_context: usize,
    /// Whether a fragment without context may stand anywhere.
    pub allows_bare: bool,
    /// Whether a fragment may match lines that another has written.
    pub allows_overlap: bool,
    pub omits_additions: bool,
    pub ignore: Ignore,
    /// For `--whitespace=fix`.
    pub fixes: Option<&'a Rules>,
}

/// A file's lines, and whether a fragment has already written each.
pub type Image = Vec<(Vec<u8>, bool)>;

impl Placement<'_> {
    fn is_same(&self, ours: &[u8], theirs: &[u8]) -> bool {
        ours == theirs
            || (self.ignore != Ignore::Nothing && self.ignore.key(ours) == self.ignore.key(theirs))
            || self.fixes.is_some_and(|rules| rules.fixed(ours) == rules.fixed(theirs))
    }

    /// The nearest place to `guess` that holds `wanted`, later places first.
    fn find(
        &self,
        repo: &Repo,
        image: &Image,
        wanted: &[&[u8]],
        guess: usize,
        [at_start, at_end]: [bool; 2],
    ) -> Result<Option<usize>> {
        let Some(last) = image.len().checked_sub(wanted.len()) else { return Ok(None) };
        let places = if at_end { last } else { 0 }..=if at_start { 0 } else { last };
        let fits =
            |at: usize| image[at..].iter().zip(wanted).all(|(line, wanted)| !line.1 && self.is_same(&line.0, wanted));
        Ok(nearest(guess, places, &|| repo.process.check(), fits)?)
    }

    /// Where it went, counting from 0, and how far that is from where it said. Nothing if it does not fit.
    pub fn apply(&self, repo: &Repo, image: &mut Image, fragment: &Fragment) -> Result<Option<(usize, i64)>> {
        let is_context = |line: &&(u8, Vec<u8>, usize)| line.0 == b' ';
        let (mut lines, mut guess) = (&fragment.lines[..], fragment.starts[1].saturating_sub(1));
        let (mut leading, mut trailing) =
            (lines.iter().take_while(is_context).count(), lines.iter().rev().take_while(is_context).count());
        let full = (leading, trailing);
        let mut anchors = [
            fragment.starts[0] == 0 || (fragment.starts[0] == 1 && !self.allows_bare),
            trailing == 0 && !self.allows_bare,
        ];
        let at = loop {
            let wanted: Vec<&[u8]> = lines.iter().filter(|line| line.0 != b'+').map(|line| &line.1[..]).collect();
            if let Some(at) = self.find(repo, image, &wanted, guess, anchors)? {
                break at;
            }
            if leading.max(trailing) <= self.min_context {
                return Ok(None);
            }
            if std::mem::take(&mut anchors) != [false; 2] {
                continue;
            }
            if leading >= trailing {
                (lines, leading, guess) = (&lines[1..], leading - 1, guess.saturating_sub(1));
            }
            if trailing > leading {
                (lines, trailing) = (&lines[..lines.len() - 1], trailing - 1);
            }
        };
        if (leading, trailing) != full {
            tell!(repo, "Context reduced to (", leading, "/", trailing, ") to apply fragment at ", at + 1);
        }
        let (mut end, mut written) = (at, Vec::new());
        for (sign, text, _) in lines {
            match sign {
                b'+' if self.omits_additions => {}
                b'+' => written
                    .push((self.fixes.map_or_else(|| text.clone(), |rules| rules.fixed(text)), !self.allows_overlap)),
                b' ' => written.push((image[end].0.clone(), !self.allows_overlap)),
                _ => {}
            }
            end += usize::from(*sign != b'+');
        }
        if end == image.len() && self.fixes.is_some_and(|rules| rules.has("blank-at-eof")) {
            written.truncate(
                written.len()
                    - lines.iter().rev().take_while(|line| line.0 == b'+' && line.1.trim_ascii().is_empty()).count(),
            );
        }
        image.splice(at..end, written);
        Ok(Some((at, at as i64 - guess as i64)))
    }
}

/// `old` with all of `fragments`, as `apply` without options makes it. If one does not fit, that is reported.
pub fn apply_exactly(repo: &Repo, path: &[u8], old: &[u8], fragments: &[Fragment]) -> Result<Option<Vec<u8>>> {
    let placement = Placement {
        min_context: usize::MAX,
        allows_bare: false,
        allows_overlap: false,
        omits_additions: false,
        ignore: Ignore::Nothing,
        fixes: None,
    };
    let mut image = lines(old).into_iter().map(|line| (line.to_vec(), false)).collect();
    for fragment in fragments {
        if placement.apply(repo, &mut image, fragment)?.is_none() {
            tell!(repo, "error: patch failed: ", path, ":", fragment.starts[0]);
            return Ok(None);
        }
    }
    Ok(Some(image.into_iter().flat_map(|line| line.0).collect()))
}
