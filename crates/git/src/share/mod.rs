//! Moving objects and refs between repositories.

pub mod bundle;
#[cfg(feature = "net")]
mod http;
mod local;
pub mod packing;
pub mod reach;
pub mod refspec;
pub mod unpacking;

use crate::prelude::*;

/// What another repository has.
#[derive(Default)]
pub struct Advertisement {
    /// HEAD first, if it has a value. A tag is followed by what it points at, as `NAME^{}`.
    pub refs: Vec<(String, Id)>,
    /// The branch that its HEAD names.
    pub head: Option<String>,
}

impl Advertisement {
    pub fn id(&self, name: &str) -> Option<Id> {
        self.refs.iter().find(|found| found.0 == name).map(|found| found.1)
    }

    /// The ref that a short name means.
    pub fn find(&self, short: &str) -> Option<(String, Id)> {
        ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"]
            .iter()
            .map(|prefix| format!("{prefix}{short}"))
            .find_map(|name| Some((name.clone(), self.id(&name)?)))
    }
}

/// How much history to fetch.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Depth {
    /// Down to what is here.
    #[default]
    Usual,
    FromTips(usize),
    /// So many more than a shallow repository has.
    Deeper(usize),
}

/// A change to a ref of the other repository. A null id stands for none.
pub struct Update {
    pub name: String,
    pub old: Id,
    pub new: Id,
    /// Why the other side has refused it.
    pub refusal: Option<String>,
}

/// The way to another repository.
pub trait Connection {
    fn advertisement(&mut self) -> Result<Advertisement>;

    /// Stores in `repo` all that `wants` need, and the tags that point into that.
    fn fetch(&mut self, repo: &Repo, wants: &[Id], depth: Depth) -> Result;

    /// Sends what `updates` need beyond `known`, and fills in their refusals.
    fn push(&mut self, repo: &Repo, updates: &mut [Update], known: &[Id], options: &Args) -> Result;
}

/// A URL without its user and password, to be shown.
pub fn anonymous(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let host = rest[..rest.find('/').unwrap_or(rest.len())].rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host..])
}

pub fn is_path(url: &str) -> bool {
    url.find(':').is_none_or(|colon| url[..colon].contains('/'))
}

impl Repo {
    /// The address of a remote, or `name` itself if it is none, after `insteadOf`.
    pub fn remote_url(&self, name: &str, pushes: bool) -> String {
        let config = self.config();
        let first = |key: &str| config.all(&format!("remote.{name}.{key}")).into_iter().next();
        let url = first("pushurl").filter(|_| pushes).or_else(|| first("url")).unwrap_or_else(|| name.to_owned());
        let rules = config.settings.iter().filter_map(|setting| {
            let key = setting.key.strip_prefix("url.")?;
            let base = key.strip_suffix(".insteadof").or(key.strip_suffix(".pushinsteadof").filter(|_| pushes))?;
            Some((base, url.strip_prefix(&string(setting.bytes()))?))
        });
        rules.min_by_key(|rule| rule.1.len()).map_or_else(|| url.clone(), |(base, rest)| format!("{base}{rest}"))
    }

    /// The remote that the current branch follows, or else the usual one.
    pub fn default_remote(&self) -> Result<String> {
        let remotes = self.remotes();
        let followed = self.branch()?.and_then(|branch| self.config().text(&format!("branch.{branch}.remote")));
        Ok(followed.unwrap_or_else(|| if remotes.len() == 1 { remotes[0].clone() } else { "origin".to_owned() }))
    }

    /// The repository at a path, with or without `.git` at its end.
    pub fn neighbour(&self, place: &str) -> Result<Option<Self>> {
        let place = self.work_path(&crate::config::expand_home(&self.process, place.as_bytes()));
        Self::open(&self.process, &place)?
            .map_or_else(|| Self::open(&self.process, &cat!(place, ".git")), |found| Ok(Some(found)))
    }

    pub fn connect(&self, url: &str, pushes: bool) -> Result<Box<dyn Connection>> {
        #[cfg(feature = "net")]
        if url.starts_with("http://") || url.starts_with("https://") {
            return Ok(Box::new(http::Http::new(self, url, pushes)));
        }
        let Some(place) = url.strip_prefix("file://").or(is_path(url).then_some(url)) else {
            die!(
                "the protocol '",
                url.split_once("://").map_or("ssh", |parts| parts.0),
                "' is not supported here: use https:// or a path"
            );
        };
        if let Some(other) = self.neighbour(place)? {
            return Ok(Box::new(local::Local(other)));
        }
        match bundle::Bundle::open(self, &self.work_path(place.as_bytes())) {
            Ok(bundle) if !pushes => Ok(Box::new(bundle)),
            _ => die!(
                "'",
                place,
                "' does not appear to be a git repository\nfatal: Could not read from remote repository.\n\nPlease make sure you have the correct access rights\nand the repository exists."
            ),
        }
    }

    /// Records where history is cut: at `added`, and no longer at `removed`.
    pub fn update_shallow(&self, added: &[Id], removed: &[Id]) -> Result {
        if added.is_empty() && removed.is_empty() {
            return Ok(());
        }
        let ids: BTreeSet<Id> =
            self.shallow()?.iter().chain(added).filter(|id| !removed.contains(id)).copied().collect();
        if ids.is_empty() {
            self.remove_state("shallow")?
        } else {
            self.write_state("shallow", &ids.iter().flat_map(|id| cat!(id, "\n")).collect::<Vec<_>>())?
        }
        self.rescan();
        Ok(())
    }

    /// The commits at the tips of all refs.
    pub fn tips(&self) -> Result<Vec<Id>> {
        let ids = self.refs("refs/")?.into_iter().map(|found| found.1).chain(self.head()?).collect::<BTreeSet<_>>();
        ids.into_iter().filter_map(|id| self.peel_to(id, Kind::Commit).transpose()).collect()
    }
}
