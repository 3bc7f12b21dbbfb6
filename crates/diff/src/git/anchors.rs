//! The patience and histogram algorithms: match telling lines first, then what lies between them.

use foldhash::HashMap;
use sunaba_vfs::Errno;

use crate::Check;

/// A common stretch: where it starts on each side, and its length.
type Stretch = (usize, usize, usize);

/// Picks common stretches, in order. `None` means that there are common items, but none that tells.
type Finder = fn(&[u32], &[u32], Check) -> Result<Option<Vec<Stretch>>, Errno>;

pub(super) fn align(sides: [&[u32]; 2], find: Finder, check: Check) -> Result<[Vec<bool>; 2], Errno> {
    let mut changed = sides.map(|side| vec![true; side.len()]);
    let mut pending = vec![(0..sides[0].len(), 0..sides[1].len())];
    while let Some((xs, ys)) = pending.pop() {
        check()?;
        if xs.is_empty() || ys.is_empty() {
            continue;
        }
        let (old, new) = (&sides[0][xs.clone()], &sides[1][ys.clone()]);
        let Some(stretches) = find(old, new, check)? else {
            let [removed, added] = super::myers([old, new], false, check)?;
            changed[0][xs].copy_from_slice(&removed);
            changed[1][ys].copy_from_slice(&added);
            continue;
        };
        let mut at = (xs.start, ys.start);
        for &(x, y, length) in &stretches {
            let (x, y) = (xs.start + x, ys.start + y);
            pending.push((at.0..x, at.1..y));
            at = (x + length, y + length);
            changed[0][x..at.0].fill(false);
            changed[1][y..at.1].fill(false);
        }
        if !stretches.is_empty() {
            pending.push((at.0..xs.end, at.1..ys.end));
        }
    }
    Ok(changed)
}

fn places(items: &[u32]) -> HashMap<u32, Vec<usize>> {
    let mut places: HashMap<u32, Vec<usize>> = HashMap::default();
    items.iter().enumerate().for_each(|(at, &item)| places.entry(item).or_default().push(at));
    places
}

/// The longest rising sequence of items that each side has once, each grown over its equal neighbours.
pub(super) fn unique_lines(old: &[u32], new: &[u32], _: Check) -> Result<Option<Vec<Stretch>>, Errno> {
    let (in_old, in_new) = (places(old), places(new));
    let mut links: Vec<(usize, usize, Option<usize>)> = Vec::new();
    let mut piles: Vec<usize> = Vec::new();
    for (x, item) in old.iter().enumerate() {
        let ([_], Some(&[y])) = (&in_old[item][..], in_new.get(item).map(Vec::as_slice)) else { continue };
        let pile = piles.partition_point(|&top| links[top].1 < y);
        links.push((x, y, pile.checked_sub(1).map(|before| piles[before])));
        piles.splice(pile..piles.len().min(pile + 1), [links.len() - 1]);
    }
    if piles.is_empty() {
        return Ok((!old.iter().any(|item| in_new.contains_key(item))).then(Vec::new));
    }
    let chain: Vec<usize> = std::iter::successors(piles.last().copied(), |&link| links[link].2).collect();
    let anchors = chain.iter().rev().map(|&link| (links[link].0, links[link].1, 1)).chain([(old.len(), new.len(), 0)]);
    let (mut stretches, mut at) = (Vec::new(), (0, 0));
    for (x, y, length) in anchors {
        let before =
            old[at.0..x].iter().rev().zip(new[at.1..y].iter().rev()).take_while(|(a, b)| a == b).count() * length;
        let after = old[at.0..x - before].iter().zip(&new[at.1..y - before]).take_while(|(a, b)| a == b).count();
        stretches.extend([(at.0, at.1, after), (x - before, y - before, before + length)]);
        at = (x + length, y + length);
    }
    Ok(Some(stretches))
}

/// The common stretch whose rarest item is rarest, or failing that the longest.
pub(super) fn rarest_stretch(old: &[u32], new: &[u32], check: Check) -> Result<Option<Vec<Stretch>>, Errno> {
    const TOO_COMMON: usize = 65;
    let in_old = places(old);
    let (mut best, mut rarity, mut has_common) = (None::<Stretch>, TOO_COMMON, false);
    let mut y = 0;
    while y < new.len() {
        check()?;
        let mut next = y + 1;
        let candidates = in_old.get(&new[y]).map_or(&[][..], Vec::as_slice);
        has_common |= !candidates.is_empty();
        let mut covered = 0;
        for &x in if candidates.len() > rarity { &[] } else { candidates } {
            if x < covered {
                continue;
            }
            let before = old[..x].iter().rev().zip(new[..y].iter().rev()).take_while(|(a, b)| a == b).count();
            let after = old[x..].iter().zip(&new[y..]).take_while(|(a, b)| a == b).count();
            (covered, next) = (x + after, next.max(y + after));
            let count = old[x - before..covered].iter().map(|item| in_old[item].len()).min().unwrap_or(TOO_COMMON);
            if best.map_or(1, |best| best.2) < before + after || count < rarity {
                (best, rarity) = (Some((x - before, y - before, before + after)), count);
            }
        }
        y = next;
    }
    Ok((!has_common || rarity < TOO_COMMON).then(|| best.into_iter().collect()))
}
