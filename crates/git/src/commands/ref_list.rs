//! Listing refs, for `for-each-ref`, `branch` and `tag`: filters, order and `%(atoms)`.

use super::status::Tracking;
use crate::date::Style;
use crate::prelude::*;
use crate::store::object::{header, split, subject_and_body};

pub const OPTIONS: &str =
    "format= sort= with|contains=* without|no-contains=* merged=* no-merged=* points-at=* i|ignore-case
    color=? omit-empty no-column";
pub const FILTERS: &str = "contains no-contains merged no-merged points-at";

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "for-each-ref",
    summary: "List refs in a format",
    usage: "for-each-ref [--count=<n>] [--sort=<key>] [--format=<format>] [<pattern>...]",
    needs: Needs::Repository,
    options: &[OPTIONS, "count= exclude= s|shell p|perl python stdin"],
    run,
}];

pub struct Lister<'a> {
    repo: &'a Repo,
    args: &'a Args,
    head: Option<String>,
}

/// Drops `count` parts of a name from one end, or keeps `-count` at the other.
fn strip(name: &str, count: &str, is_left: bool) -> Result<String> {
    let parts: Vec<&str> = name.split('/').collect();
    let count: isize = count.parse().map_err(|_| fatal!("Integer value expected refname:lstrip=", count))?;
    let dropped = if count < 0 { parts.len().saturating_add_signed(count) } else { parts.len().min(count as usize) };
    Ok(if is_left { &parts[dropped..] } else { &parts[..parts.len() - dropped] }.join("/"))
}

impl<'a> Lister<'a> {
    pub fn new(repo: &'a Repo, args: &'a Args) -> Result<Self> {
        Ok(Self { repo, args, head: repo.head_ref()? })
    }

    /// For the refs of another repository.
    pub fn by_names(repo: &'a Repo, args: &'a Args) -> Self {
        Self { repo, args, head: None }
    }

    /// Applies `--contains` and its like, and `--sort` or else the order that `sort_key` configures.
    pub fn select(&self, mut refs: Vec<(String, Id)>, sort_key: &str) -> Result<Vec<(String, Id)>> {
        let repo = self.repo;
        for filter in FILTERS.split(' ').filter(|filter| self.args.has(filter)) {
            let named = self
                .args
                .items
                .iter()
                .filter(|item| item.name == filter)
                .map(|item| item.value.as_deref().unwrap_or(b"HEAD"));
            let named = named
                .map(|name| repo.resolve(name)?.ok_or_else(|| Error::Failed(129, cat!("malformed object name ", name))))
                .collect::<Result<Vec<_>>>()?;
            let mut kept = Vec::new();
            for (name, id) in refs {
                let (tip, mut holds) = (repo.peel_to(id, Kind::Commit)?, false);
                for &other in &named {
                    holds |= match (filter.trim_start_matches("no-"), tip) {
                        ("contains", Some(tip)) => repo.is_ancestor(repo.peel(other)?, tip)?,
                        ("merged", Some(tip)) => repo.is_ancestor(tip, repo.peel(other)?)?,
                        _ => other == id || other == repo.peel(id)?,
                    };
                }
                kept.extend((holds != filter.starts_with("no-")).then_some((name, id)));
            }
            refs = kept;
        }
        let given = self.args.values("sort").into_iter().map(string);
        for key in repo
            .config()
            .all(sort_key)
            .into_iter()
            .chain(self.args.has("ignore-case").then(|| "refname".to_owned()))
            .chain(given)
        {
            let plain = key.trim_start_matches('-');
            let versioned = plain.strip_prefix("version:").or(plain.strip_prefix("v:"));
            let atom =
                if plain.ends_with("date") { format!("{plain}:unix") } else { versioned.unwrap_or(plain).to_owned() };
            let mut keyed = Vec::new();
            for (name, id) in refs {
                let (mut value, mut order) = (self.atom(&atom, &name, id)?, Vec::new());
                if self.args.has("ignore-case") {
                    value.make_ascii_lowercase();
                }
                if versioned.is_some() {
                    // What has a prerelease's suffix comes before what has none.
                    let suffixes = repo.config().all("versionsort.suffix");
                    value = suffixes
                        .iter()
                        .filter(|suffix| !suffix.is_empty())
                        .fold(cat!(value, "\x01"), |value, suffix| value.replace(suffix, cat!("\0", suffix)));
                }
                // Runs of digits compare as numbers.
                for run in value.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
                    let is_number = run[0].is_ascii_digit()
                        && (versioned.is_some() || atom.ends_with(":unix") || atom.ends_with("size"));
                    put!(order, is_number.then(|| format!("0{:04}", run.len())), run);
                }
                keyed.push((order, (name, id)));
            }
            keyed.sort_by(|a, b| if key.starts_with('-') { b.0.cmp(&a.0) } else { a.0.cmp(&b.0) });
            refs = keyed.into_iter().map(|keyed| keyed.1).collect();
        }
        Ok(refs)
    }

    fn name(&self, name: &str, modifier: &str) -> Result<Vec<u8>> {
        Ok(cat!(match modifier.split_once('=').unwrap_or((modifier, "")) {
            ("", _) => name.to_owned(),
            ("short", _) => self.repo.shorten_ref(name)?,
            (side @ ("strip" | "lstrip" | "rstrip"), count) => strip(name, count, side != "rstrip")?,
            _ => die!("unrecognized %(refname) argument: ", modifier),
        }))
    }

    fn upstream(&self, name: &str, modifier: &str) -> Result<Vec<u8>> {
        let repo = self.repo;
        let Some((branch, upstream)) =
            name.strip_prefix("refs/heads/").and_then(|branch| Some((branch, repo.upstream(branch)?)))
        else {
            return Ok(Vec::new());
        };
        let tracking = || Tracking::of(repo, branch);
        Ok(match modifier {
            "track" => cat!(
                tracking()?
                    .map(|tracking| tracking.distance())
                    .filter(|text| !text.is_empty())
                    .map(|text| format!("[{text}]"))
            ),
            "track,nobracket" | "nobracket,track" => cat!(tracking()?.map(|tracking| tracking.distance())),
            "trackshort" => cat!(
                tracking()?
                    .and_then(|tracking| tracking.counts)
                    .map(|(ahead, behind)| ["=", ">", "<", "<>"][usize::from(ahead > 0) + 2 * usize::from(behind > 0)])
            ),
            "remotename" => cat!(repo.config().get(&format!("branch.{branch}.remote"))),
            "remoteref" => cat!(repo.config().get(&format!("branch.{branch}.merge"))),
            _ => self.name(&upstream, modifier)?,
        })
    }

    fn of_object(&self, field: &str, modifier: &str, id: Id) -> Result<Vec<u8>> {
        let (repo, object) = (self.repo, self.repo.store.read(id)?);
        let data = if matches!(object.kind, Kind::Commit | Kind::Tag) { &object.data[..] } else { &[] };
        let digits = modifier.strip_prefix("short").map_or(Some(40), |rest| rest.trim_start_matches('=').parse().ok());
        let (subject, body) = subject_and_body(split(data).1);
        if let Some((role, part)) = ["author", "committer", "tagger", "creator"]
            .into_iter()
            .find_map(|role| Some((role, field.strip_prefix(role)?)))
        {
            let line = if role == "creator" {
                header(data, "committer").or(header(data, "tagger"))
            } else {
                header(data, role)
            };
            let Some(who) = line.map(Signature::parse) else { return Ok(Vec::new()) };
            let who = if modifier.contains("mailmap") { repo.mapped(who)? } else { who };
            return Ok(match (part, modifier.trim_start_matches("mailmap,").trim_end_matches(",mailmap")) {
                ("", _) => cat!(who),
                ("name", _) => who.name,
                ("email", "trim") => who.email,
                ("email", "localpart") => cat!(who.email.split_str("@").next()),
                ("email", _) => cat!("<", who.email, ">"),
                ("date", style) => {
                    repo.show_date(who.time, &Style::parse(if style.is_empty() { "default" } else { style })?)
                }
                _ => die!("unknown field name: ", field),
            });
        }
        let parents = || {
            if object.kind == Kind::Commit { repo.node(id).map(|node| node.parents.clone()) } else { Ok(Vec::new()) }
        };
        Ok(match (field, modifier) {
            ("objectname", _) => cat!(repo.abbreviate_to(id, digits)?),
            ("objecttype", _) => cat!(object.kind),
            ("objectsize", "disk") => cat!(repo.store.size_on_disk(id)?),
            ("describe", options) => super::describe::as_placeholder(repo, options, repo.peel(id)?)?,
            ("contents", "signature") => body.find("-----BEGIN ").map_or_else(Vec::new, |start| body[start..].to_vec()),
            ("contents", options) if options.starts_with("trailers") => crate::history::format::trailers(
                repo,
                split(data).1,
                options["trailers".len()..].trim_start_matches(':'),
            )?,
            ("objectsize", _) => cat!(object.data.len()),
            ("tree", _) => cat!(
                header(data, "tree").and_then(Id::parse).map(|tree| repo.abbreviate_to(tree, digits)).transpose()?
            ),
            ("parent", _) => cat!(
                parents()?.into_iter().map(|id| repo.abbreviate_to(id, digits)).collect::<Result<Vec<_>>>()?.join(" ")
            ),
            ("numparent", _) => cat!((object.kind == Kind::Commit).then_some(parents()?.len())),
            ("object" | "type" | "tag", _) => cat!(header(data, field)),
            ("subject", "sanitize") => crate::history::format::sanitized(&subject),
            ("subject", _) | ("contents", "subject") => subject,
            ("body", _) | ("contents", "body") => body.to_vec(),
            ("trailers", options) => crate::history::format::trailers(repo, split(data).1, options)?,
            ("contents", "") => split(data).1.to_vec(),
            ("contents", lines) if lines.starts_with("lines=") => {
                split(data).1.lines().take(lines[6..].parse().unwrap_or(0)).collect::<Vec<_>>().join(&b"\n    "[..])
            }
            ("contents", "size") => cat!(split(data).1.len()),
            ("raw", "size") => cat!(object.data.len()),
            ("raw", "") => object.data.to_vec(),
            _ => die!("unknown field name: ", field, (!modifier.is_empty()).then_some(":"), modifier),
        })
    }

    pub fn atom(&self, atom: &str, name: &str, id: Id) -> Result<Vec<u8>> {
        let (repo, (field, modifier)) = (self.repo, atom.split_once(':').unwrap_or((atom, "")));
        Ok(match (field, modifier) {
            ("refname", _) if name.starts_with('(') => cat!(name),
            ("refname", _) => self.name(name, modifier)?,
            ("objectname", "") => cat!(id),
            ("HEAD", _) => {
                cat!(if self.head.as_deref().map_or(name.starts_with('('), |head| head == name) { "*" } else { " " })
            }
            ("upstream" | "push", _) => self.upstream(name, modifier)?,
            ("symref", _) => cat!(
                Some(repo.follow_ref(name)?.0)
                    .filter(|target| target != name)
                    .map(|target| self.name(&target, modifier))
                    .transpose()?
            ),
            ("worktreepath", _) => cat!(repo.work_tree_of(name)?.map(|tree| tree.path)),
            ("color", _) => {
                cat!(crate::color::is_wanted(repo, self.args, "branch").then_some(crate::color::parse(modifier)?))
            }
            ("ahead-behind", _) => repo
                .ahead_and_behind(repo.peel(id)?, repo.commit_named(modifier)?)
                .map(|(ahead, behind)| cat!(ahead, " ", behind))?,
            _ => match field.strip_prefix('*') {
                Some(field) => cat!(
                    Some(repo.peel(id)?)
                        .filter(|&peeled| peeled != id)
                        .map(|id| self.of_object(field, modifier, id))
                        .transpose()?
                ),
                None => self.of_object(field, modifier, id)?,
            },
        })
    }

    /// Expands `format` up to its end or an atom that ends a block, which is returned too.
    fn block(&self, format: &mut &[u8], name: &str, id: Id) -> Result<(Vec<u8>, String)> {
        sunaba_process::stack::check()?;
        let mut out = Vec::new();
        while let Some((text, rest)) = format.split_once_str("%") {
            self.repo.process.check()?;
            out.extend(text);
            let Some((atom, rest)) = rest.strip_prefix(b"(").and_then(|rest| rest.split_once_str(")")) else {
                if rest.starts_with(b"(") {
                    return Err(self.args.misuse(&cat!("malformed format string %", rest)));
                }
                let byte = rest.get(..2).and_then(|hex| u8::from_str_radix(&string(hex), 16).ok());
                out.push(byte.unwrap_or(b'%'));
                *format = &rest[if byte.is_some() { 2 } else { usize::from(rest.starts_with(b"%")) }..];
                continue;
            };
            *format = rest;
            let atom = string(atom);
            match atom.split_once(':').unwrap_or((&atom, "")) {
                ("then" | "else" | "end", _) => return Ok((out, atom)),
                ("align", options) => {
                    let text = self.block(format, name, id)?.0;
                    let width = options.split([',', '=']).find_map(|word| word.parse::<u16>().ok()).unwrap_or(0);
                    let spaces = padding(&text, width.into());
                    let left = if options.contains("right") {
                        spaces.len()
                    } else {
                        usize::from(options.contains("middle")) * spaces.len() / 2
                    };
                    put!(out, spaces[..left], text, spaces[left..]);
                }
                ("if", test) => {
                    let (value, (yes, end)) = (self.block(format, name, id)?.0, self.block(format, name, id)?);
                    let no = if end == "else" { self.block(format, name, id)?.0 } else { Vec::new() };
                    let holds = test.split_once('=').map_or(!value.trim_ascii().is_empty(), |(test, other)| {
                        (value == other.as_bytes()) == (test == "equals")
                    });
                    out.extend(if holds { yes } else { no });
                }
                _ if self.args.has("shell") => out.extend(crate::text::shell_quote(&self.atom(&atom, name, id)?)),
                _ if self.args.any("perl python") => {
                    let text = self.atom(&atom, name, id)?.replace("\\", "\\\\").replace("'", "\\'");
                    put!(out, "'", if self.args.has("python") { text.replace("\n", "\\n") } else { text }, "'");
                }
                _ => out.extend(self.atom(&atom, name, id)?),
            }
        }
        Ok((cat!(out, std::mem::take(format)), String::new()))
    }

    pub fn print(&self, refs: &[(String, Id)], default: &[u8]) -> Result {
        for (name, id) in refs {
            let line = self.block(&mut self.args.value("format").unwrap_or(default), name, *id)?.0;
            if !line.is_empty() || !self.args.has("omit-empty") {
                say!(self.repo, line);
            }
        }
        Ok(())
    }

    /// Whether the operands, as patterns, select a branch or tag.
    pub fn is_named(&self, name: &str) -> bool {
        let patterns = self.args.operands();
        patterns.is_empty()
            || patterns
                .iter()
                .any(|pattern| fnmatch(pattern, short_name(name).as_bytes(), self.args.has("ignore-case")))
    }
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let any = |patterns: Vec<&[u8]>, name: &str| {
        patterns.iter().any(|pattern| {
            is_below(name.as_bytes(), path::trim_trailing_slashes(pattern))
                || wildmatch(pattern, name.as_bytes(), args.has("ignore-case"))
        })
    };
    let (lister, mut refs) = (Lister::new(repo, args)?, repo.refs("refs/")?);
    let patterns = super::ls_files::given_paths(repo, args, &args.operands())?;
    refs.retain(|(name, _)| {
        (patterns.is_empty() || any(patterns.iter().map(Vec::as_slice).collect(), name))
            && !any(args.values("exclude"), name)
    });
    let mut refs = lister.select(refs, "")?;
    refs.truncate(args.number("count")?.filter(|&count| count > 0).unwrap_or(usize::MAX));
    lister.print(&refs, b"%(objectname) %(objecttype)\t%(refname)").map(|()| 0)
}
