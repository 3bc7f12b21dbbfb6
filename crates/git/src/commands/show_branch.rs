//! `show-branch`.

use crate::history::ancestry::Queue;
use crate::history::selection::Selection;
use crate::history::walk::Walk;
use crate::prelude::*;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "show-branch",
    summary: "Show which branches hold which commits",
    usage: "show-branch [-a | -r] [--current] [--more=<n> | --list] [<options>] [<revision>...]",
    needs: Needs::Repository,
    options: &["a|all r|remotes current more=? list no-name sha1-name topics sparse topo-order date-order no-color"],
    run,
}];

const MOST_TIPS: usize = 26;
/// Every tip reaches a child of the commit. Each tip has one of the bits below this.
const COMMON: u32 = 1 << 31;

fn tips(repo: &Repo, args: &Args) -> Result<Vec<(String, Id)>> {
    let (mut tips, words) = (Vec::new(), args.words());
    let below = |prefix: &str| {
        Ok::<_, Error>(repo.refs(prefix)?.into_iter().map(|(name, id)| (short_name(&name).to_owned(), id)))
    };
    for word in &words {
        match repo.resolve_commit(word)? {
            Some(id) => tips.push((word.clone(), id)),
            None if has_wildcards(word.as_bytes()) => {
                tips.extend(below("refs/")?.filter(|tip| fnmatch(word.as_bytes(), tip.0.as_bytes(), false)))
            }
            None => die!("bad sha1 reference ", word),
        }
    }
    if args.has("all") || (words.len() <= usize::from(args.has("topics")) && !args.has("remotes")) {
        tips.extend(below("refs/heads/")?);
    }
    if args.any("all remotes") {
        tips.extend(below("refs/remotes/")?);
    }
    tips.extend(repo.branch()?.zip(repo.head()?).filter(|_| args.has("current")));
    let mut seen = HashSet::default();
    tips.retain(|tip| seen.insert(tip.0.clone()));
    for (name, _) in tips.drain(MOST_TIPS.min(tips.len())..) {
        tell!(repo, "warning: ignoring ", name, "; cannot handle more than ", MOST_TIPS, " refs");
    }
    tips.into_iter().map(|(name, id)| Ok((name, repo.peel(id)?))).collect()
}

/// The commits down to where the tips meet, and `extra` more, with the tips that reach each.
fn reach(repo: &Repo, tips: &[(String, Id)], mut extra: i64) -> Result<(Vec<Id>, HashMap<Id, u32>)> {
    let (mut seen, mut marks, mut queue) = (Vec::new(), HashMap::<Id, u32>::default(), Queue::default());
    for (at, &(_, id)) in tips.iter().enumerate() {
        if !marks.contains_key(&id) {
            seen.push(id);
            queue.push(id, repo.node(id)?.time);
        }
        *marks.entry(id).or_default() |= 1 << at;
    }
    let everyone = (1 << tips.len()) - 1;
    loop {
        let is_open = queue.ids().any(|id| marks[&id] & COMMON == 0);
        let Some(id) = queue.pop().filter(|_| is_open || extra > 0) else { break };
        let passed = marks[&id] | if marks[&id] & everyone == everyone { COMMON } else { 0 };
        for &parent in &repo.node(id)?.parents {
            let mark = marks.entry(parent).or_default();
            if *mark == 0 {
                seen.push(parent);
                extra -= i64::from(!is_open);
            }
            if std::mem::replace(mark, *mark | passed) & passed != passed {
                queue.push(parent, repo.node(parent)?.time);
            }
        }
    }
    let mut dated = seen.into_iter().rev().map(|id| Ok((repo.node(id)?.time, id))).collect::<Result<Vec<_>>>()?;
    dated.sort_by_key(|found| std::cmp::Reverse(found.0));
    Ok((dated.into_iter().map(|found| found.1).collect(), marks))
}

/// Names such as `main~2^2`: each is a stem and a number of first parents.
#[derive(Default)]
struct Names(HashMap<Id, (String, usize)>);

impl Names {
    fn of(repo: &Repo, tips: &[(String, Id)], commits: &[Id]) -> Result<Self> {
        let mut names = Self(tips.iter().rev().map(|(name, id)| (*id, (name.clone(), 0))).collect());
        let listed: HashSet<Id> = commits.iter().copied().collect();
        commits.iter().try_for_each(|&id| names.pass_down(repo, id, &listed))?;
        for &id in commits {
            for (number, &parent) in (1_usize..).zip(&repo.node(id)?.parents) {
                if let Some(child) = names.get(id).filter(|_| !names.0.contains_key(&parent)) {
                    names.0.insert(parent, (format!("{child}^{number}"), 0));
                    names.pass_down(repo, parent, &listed)?;
                }
            }
        }
        Ok(names)
    }

    fn pass_down(&mut self, repo: &Repo, mut id: Id, listed: &HashSet<Id>) -> Result {
        while let Some((stem, steps)) = self.0.get(&id).filter(|_| listed.contains(&id)).cloned() {
            let Some(&parent) =
                repo.node(id)?.parents.first().filter(|parent| !self.0.contains_key(*parent)).copied().as_ref()
            else {
                break;
            };
            self.0.insert(parent, (stem, steps + 1));
            id = parent;
        }
        Ok(())
    }

    fn get(&self, id: Id) -> Option<String> {
        self.0.get(&id).map(|(stem, steps)| match steps {
            0 => stem.clone(),
            1 => format!("{stem}^"),
            _ => format!("{stem}~{steps}"),
        })
    }
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let (tips, branch) = (tips(repo, args)?, repo.branch()?);
    let mut extra = if args.has("list") { -1 } else { args.number::<i32>("more")?.unwrap_or(args.has("more").into()) };
    if tips.is_empty() {
        tell!(repo, "No revs to be shown.");
        return Ok(0);
    }
    let is_current =
        |name: &str| Some(name.trim_start_matches("refs/").trim_start_matches("heads/")) == branch.as_deref();
    let subject = |id| repo.commit(id).map(|commit| commit.subject());
    for (at, (name, id)) in tips.iter().enumerate().filter(|_| tips.len() > 1 || extra < 0) {
        let (indent, other) = if extra < 0 { (0, " ") } else { (at, "!") };
        say!(repo, " ".repeat(indent), if is_current(name) { "*" } else { other }, " [", name, "] ", subject(*id)?);
    }
    if extra < 0 {
        return Ok(0);
    }
    repo.print(&cat!((tips.len() > 1).then(|| "-".repeat(tips.len()) + "\n")))?;
    let (commits, marks) = reach(repo, &tips, extra.into())?;
    let order = if args.has("date-order") { crate::history::selection::Order::Date } else { Default::default() };
    let commits = Vec::from(Walk::new(repo, &Selection { order, ..Selection::default() })?.sort(&commits)?);
    let (names, mut has_met) = (Names::of(repo, &tips, &commits)?, false);
    for id in commits {
        let (holders, is_merge) = (marks[&id] & !COMMON, repo.node(id)?.parents.len() > 1);
        let is_shared = holders.count_ones() as usize == tips.len();
        has_met |= is_shared;
        if tips.len() > 1 {
            let is_private = is_merge && holders.count_ones() == 1 && tips.iter().all(|tip| tip.1 != id);
            if (args.has("topics") && !is_shared && holders & 1 == 1) || (is_private && !args.has("sparse")) {
                continue;
            }
            let sign = |(at, tip): (usize, &(String, Id))| match () {
                () if holders >> at & 1 == 0 => ' ',
                () if is_merge => '-',
                () if is_current(&tip.0) => '*',
                () => '+',
            };
            repo.print(&cat!(tips.iter().enumerate().map(sign).collect::<String>(), " "))?;
        }
        let name = names.get(id).filter(|_| !args.has("sha1-name")).map_or_else(|| repo.abbreviate(id), Ok)?;
        say!(repo, (!args.has("no-name")).then(|| cat!("[", name, "] ")), subject(id)?);
        extra -= i32::from(has_met);
        if extra < 0 {
            break;
        }
    }
    Ok(0)
}
