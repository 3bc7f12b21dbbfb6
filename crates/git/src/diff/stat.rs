//! `--stat` and the other summaries of changes.

use sunaba_text::utf8;

use super::functions::Functions;
use super::options::DiffOptions;
use super::without_common_tail;
use crate::args::Item;
use crate::color::paint;
use crate::prelude::*;

/// Zero leaves each to be chosen.
#[derive(Clone, Copy, Default)]
pub struct Widths {
    pub total: usize,
    name: usize,
    graph: usize,
    count: usize,
}

impl Widths {
    /// Fills in what is configured and was not given.
    pub fn or_configured(&mut self, repo: &Repo) {
        for (width, key) in [(&mut self.name, "diff.statnamewidth"), (&mut self.graph, "diff.statgraphwidth")] {
            *width = if *width > 0 { *width } else { repo.config().number(key).unwrap_or(0) };
        }
    }
    pub fn set(&mut self, item: &Item) -> Result {
        let fields = match item.name {
            "stat-name-width" => vec![&mut self.name],
            "stat-graph-width" => vec![&mut self.graph],
            "stat-count" => vec![&mut self.count],
            _ => vec![&mut self.total, &mut self.name, &mut self.count],
        };
        for (field, text) in fields.into_iter().zip(item.bytes().split_str(",")).filter(|pair| !pair.1.is_empty()) {
            let Some(value) = number::<u32>(text) else { fail!(129, "invalid --stat value: ", item.bytes()) };
            *field = value as usize;
        }
        Ok(())
    }
}

/// Lines, or for a binary file its sizes.
#[derive(Default)]
struct Tally {
    added: usize,
    removed: usize,
    is_binary: bool,
}

/// `old => new`, with what they share outside braces.
pub fn rename_label(repo: &Repo, old: &[u8], new: &[u8]) -> Vec<u8> {
    if repo.quote(old) != old || repo.quote(new) != new {
        return cat!(repo.quote(old), " => ", repo.quote(new));
    }
    let shared = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let head = split_path(&old[..shared]).0.len();
    // The slash that ends the head may also start the tail.
    let from = head.saturating_sub(1);
    let shared = old[from..].iter().rev().zip(new[from..].iter().rev()).take_while(|(a, b)| a == b).count();
    let tail = old[old.len() - shared..].find_byte(b'/').map_or(0, |slash| shared - slash);
    let [before, after] = [old, new].map(|name| name.get(head..name.len() - tail).unwrap_or_default());
    let braces = head + tail > 0;
    cat!(old[..head], braces.then_some("{"), before, " => ", after, braces.then_some("}"), old[old.len() - tail..])
}

fn tally(repo: &Repo, options: &DiffOptions, change: &Change) -> Result<Tally> {
    if change.status == b'U' {
        return Ok(Tally::default());
    }
    let (texts, differs) = (repo.both_contents(change)?, change.old.id != change.new.id);
    let mut tally = Tally { is_binary: repo.is_binary_diff(&change.path, &texts)?, ..Tally::default() };
    if differs && tally.is_binary {
        (tally.removed, tally.added) = (texts[0].len(), texts[1].len());
    } else if texts[0].is_empty() || texts[1].is_empty() {
        [tally.removed, tally.added] = texts.map(|text| text.lines().count());
    } else if differs {
        let (old, new) = if options.context == 0 {
            without_common_tail(&texts[0], &texts[1])
        } else {
            (&texts[0][..], &texts[1][..])
        };
        for edit in
            options.hunks(repo, &lines(old), &lines(new), &Functions::default())?.iter().flat_map(|hunk| &hunk.edits)
        {
            tally.removed += edit.old.len();
            tally.added += edit.new.len();
        }
    }
    Ok(tally)
}

pub fn totals(files: usize, added: usize, removed: usize) -> Vec<u8> {
    let added_text = (files > 0 && (added > 0 || removed == 0)).then(|| cat!(", ", counted(added, "insertion"), "(+)"));
    let removed_text =
        (files > 0 && (removed > 0 || added == 0)).then(|| cat!(", ", counted(removed, "deletion"), "(-)"));
    cat!(" ", counted(files, "file"), " changed", added_text, removed_text, "\n")
}

fn remark(change: &Change) -> Option<&'static str> {
    Some(match (change.old.mode, change.new.mode) {
        (Mode::Absent, Mode::Link) => " (new +l)",
        (Mode::Absent, Mode::Executable) => " (new +x)",
        (Mode::Absent, _) => " (new)",
        (_, Mode::Absent) => " (gone)",
        (old, new) if old == new => return None,
        (Mode::Link, _) => " (mode -l)",
        (_, Mode::Link) => " (mode +l)",
        (_, Mode::Executable) => " (mode +x)",
        _ => " (mode -x)",
    })
}

fn table(repo: &Repo, options: &DiffOptions, widths: Widths, all: &[(&Change, Vec<u8>, Tally)]) -> Vec<u8> {
    let rows = &all[..if widths.count > 0 { widths.count.min(all.len()) } else { all.len() }];
    let digits = |number: usize| number.to_string().len();
    let most = rows.iter().filter(|row| !row.2.is_binary).map(|row| row.2.added + row.2.removed).max().unwrap_or(0);
    let text_width = |row: &(&Change, _, Tally)| {
        if row.2.is_binary {
            10 + digits(row.2.added) + digits(row.2.removed)
        } else {
            4 * usize::from(row.0.status == b'U')
        }
    };
    let number = digits(most).max(if rows.iter().any(|row| row.2.is_binary) { 3 } else { 0 });
    let columns = repo.env("COLUMNS").and_then(crate::text::number::<u16>).map_or(80, usize::from);
    let total = if widths.total > 0 { widths.total } else { columns.saturating_sub(options.margin) }.max(22 + number);
    let capped = |width: usize, cap: usize| if cap > 0 { width.min(cap) } else { width };
    let mut graph = capped(rows.iter().map(text_width).fold(most, usize::max), widths.graph);
    let mut name = capped(rows.iter().map(|row| utf8::width(&row.1)).max().unwrap_or(0), widths.name);
    let room = total - number - 6;
    if name + graph > room {
        let share = (total * 3 / 8).saturating_sub(number + 6);
        graph = capped(if graph > share { share.max(6) } else { graph }, widths.graph);
        if name > room - graph { name = room - graph } else { graph = room - name }
    }
    let scale = |count: usize| if count == 0 { 0 } else { 1 + count * graph.saturating_sub(1) / most };
    let bar = |codes, mark: &str, count| (count > 0).then(|| paint(options.is_colored, codes, &mark.repeat(count)));
    let mut out = Vec::new();
    for (change, label, Tally { added, removed, is_binary }) in rows {
        let mut shown = &label[..];
        let is_cut = utf8::width(shown) > name;
        while is_cut && !shown.is_empty() && utf8::width(shown) + 3 > name {
            shown = &shown[utf8::first_len(shown)..];
        }
        let shown = if is_cut { cat!("...", shown[shown.find_byte(b'/').unwrap_or(0)..]) } else { shown.to_vec() };
        put!(out, " ", shown, padding(&shown, name), " | ");
        if change.status == b'U' {
            put!(out, "Unmerged\n");
        } else if *is_binary {
            let sizes = cat!(
                " ",
                paint(options.is_colored, "31", removed),
                " -> ",
                paint(options.is_colored, "32", added),
                " bytes"
            );
            put!(out, format!("{:>number$}", "Bin"), (added + removed > 0).then_some(sizes), "\n");
        } else {
            let (mut plus, mut minus) = (*added, *removed);
            if graph <= most {
                let both = scale(plus + minus).max(if plus > 0 && minus > 0 { 2 } else { 0 });
                (plus, minus) =
                    if plus < minus { (scale(plus), both - scale(plus)) } else { (both - scale(minus), scale(minus)) };
            }
            put!(
                out,
                format!("{:number$}", added + removed),
                (added + removed > 0).then_some(" "),
                bar("32", "+", plus),
                bar("31", "-", minus),
                "\n"
            );
        }
    }
    cat!(out, (rows.len() < all.len()).then_some(" ...\n"))
}

/// `--numstat`, `--stat` and `--shortstat`.
pub fn all(repo: &Repo, options: &DiffOptions, changes: &[Change]) -> Result<Vec<u8>> {
    let (mut rows, mut out) = (Vec::new(), Vec::new());
    for change in changes {
        let (tally, [old, new]) = (tally(repo, options, change)?, options.names(change));
        if change.status == b'M'
            && change.old.mode == change.new.mode
            && !tally.is_binary
            && !change.is_dirty
            && tally.added + tally.removed == 0
        {
            continue;
        }
        let label = if old == new { repo.quote(new) } else { rename_label(repo, old, new) };
        if options.numstat {
            put!(out, if tally.is_binary { cat!("-\t-\t") } else { cat!(tally.added, "\t", tally.removed, "\t") });
            put!(
                out,
                if options.nul {
                    cat!((old != new).then(|| cat!("\0", old, "\0")), new, "\0")
                } else {
                    cat!(label, "\n")
                }
            );
        }
        rows.push((change, cat!(label, remark(change).filter(|_| options.compact_summary)), tally));
    }
    let sum = |count: fn(&Tally) -> usize| rows.iter().filter(|row| !row.2.is_binary).map(|row| count(&row.2)).sum();
    let total = totals(
        rows.iter().filter(|row| row.0.status != b'U').count(),
        sum(|tally| tally.added),
        sum(|tally| tally.removed),
    );
    if !rows.is_empty() {
        put!(
            out,
            options.stat.map(|widths| cat!(table(repo, options, widths, &rows), total)),
            options.shortstat.then_some(&total)
        );
    }
    Ok(out)
}

pub fn summary(repo: &Repo, change: &Change) -> Vec<u8> {
    let (name, Change { old, new, .. }) = (repo.quote(&change.path), change);
    let modes = (old.mode != new.mode).then(|| cat!(" mode change ", old.mode, " => ", new.mode));
    match change.status {
        b'A' => cat!(" create mode ", new.mode, " ", name, "\n"),
        b'D' => cat!(" delete mode ", old.mode, " ", repo.quote(change.old_path()), "\n"),
        b'R' | b'C' => {
            let verb = if change.status == b'R' { " rename " } else { " copy " };
            cat!(
                verb,
                rename_label(repo, change.old_path(), &change.path),
                " (",
                change.similarity,
                "%)\n",
                modes.map(|modes| cat!(modes, "\n"))
            )
        }
        b'U' => Vec::new(),
        _ => modes.map(|modes| cat!(modes, " ", name, "\n")).unwrap_or_default(),
    }
}

/// `--dirstat`.
pub fn by_directory(repo: &Repo, options: &DiffOptions, changes: &[Change], parameters: &str) -> Result<Vec<u8>> {
    let has = |word| parameters.split(',').any(|parameter| parameter == word);
    let threshold = parameters.split(',').find_map(|parameter| parameter.parse::<f64>().ok()).unwrap_or(3.0);
    let mut damage = Vec::new();
    for change in changes.iter().filter(|change| change.old.id != change.new.id) {
        let amount = match () {
            () if has("files") => 1,
            () if has("lines") => tally(repo, options, change)
                .map(|tally| (tally.added + tally.removed).div_ceil(if tally.is_binary { 64 } else { 1 }))?,
            () => repo.both_contents(change).map(|[old, new]| super::renames::changed_bytes(&old, &new).max(1))?,
        };
        damage.push((&change.path[..], amount));
    }
    let total: usize = damage.iter().map(|file| file.1).sum();
    // Sorting with a high byte after each puts a directory after those inside it.
    let directories: BTreeSet<Vec<u8>> =
        damage.iter().flat_map(|file| ancestors(file.0)).map(|directory| [directory, b"/\xff"].concat()).collect();
    let mut out = Vec::new();
    for directory in directories.iter().map(|directory| &directory[..directory.len() - 1]) {
        let inside: Vec<_> = damage.iter().filter_map(|file| Some((file.0.strip_prefix(directory)?, file.1))).collect();
        let sources: HashSet<_> = inside.iter().map(|file| file.0.split_once_str("/").map(|parts| parts.0)).collect();
        let permille = inside.iter().map(|file| file.1).sum::<usize>() * 1000 / total.max(1);
        if (sources.len() > 1 || sources.contains(&None))
            && inside.iter().any(|file| file.1 > 0)
            && permille as f64 >= threshold * 10.0
        {
            put!(out, format!("{:4}.{}% ", permille / 10, permille % 10), directory, "\n");
            damage
                .iter_mut()
                .filter(|file| !has("cumulative") && file.0.starts_with(directory))
                .for_each(|file| file.1 = 0);
        }
    }
    Ok(out)
}
