//! Finding a repository, and what every command needs of it.

use sunaba_process::Process;
use sunaba_vfs::{Missing, Timestamp};

use crate::config::Config;
use crate::lock::Lock;
use crate::prelude::*;
use crate::store::Store;
use crate::store::object::Node;

/// A repository, or for commands that need none the lack of one. All paths in it are absolute unless said otherwise.
pub struct Repo {
    pub process: Rc<Process>,
    /// Empty outside a repository.
    pub git_dir: Vec<u8>,
    /// The main `.git`, which linked work trees share.
    pub common_dir: Vec<u8>,
    /// The top of the work tree, with a slash at its end.
    pub top: Option<Vec<u8>>,
    /// The current directory within the work tree: empty, or with a slash at its end.
    pub prefix: Vec<u8>,
    pub store: Store,
    /// When the command started, in seconds.
    pub started: i64,
    pub nodes: RefCell<HashMap<Id, Rc<Node>>>,
    pub packed_refs: RefCell<crate::refs::Packed>,
    pub attributes: crate::work::attributes::Attributes,
    pub mailmap: std::cell::OnceCell<crate::history::mailmap::Mailmap>,

    config: RefCell<Rc<Config>>,
    shallow: RefCell<Option<Rc<HashSet<Id>>>>,
}

/// The git directory that `path` is, or that a `.git` file at `path` names, and its common directory.
pub fn git_directory(process: &Process, path: &[u8]) -> Result<Option<(Vec<u8>, Vec<u8>)>> {
    let fs = process.fs();
    let Ok(found) = fs.metadata(path) else { return Ok(None) };
    let mut directory = path.to_vec();
    if found.is_file() {
        let text = process.read_file(path)?;
        let Some(target) = text.trim_ascii().strip_prefix(b"gitdir: ") else { die!("invalid gitfile format: ", path) };
        directory = path::join(path::dirname(path), target);
    }
    let shared =
        process.read_file(&cat!(directory, "/commondir")).map(|text| path::join(&directory, text.trim_ascii()));
    let common = shared.as_ref().unwrap_or(&directory);
    if [cat!(directory, "/HEAD"), cat!(common, "/objects/"), cat!(common, "/refs/")]
        .iter()
        .all(|part| fs.symlink_metadata(part).is_ok())
    {
        return Ok(Some((fs.canonicalize(&directory, Missing::None)?, fs.canonicalize(common, Missing::None)?)));
    }
    if found.is_file() { Err(fatal!("not a git repository: ", directory)) } else { Ok(None) }
}

fn check_format(config: &Config) -> Result {
    let version = config.number("core.repositoryformatversion").unwrap_or(0);
    if version > 1 {
        die!("Expected git repo version <= 1, found ", version);
    }
    for setting in config.settings.iter().filter(|setting| setting.scope == "local") {
        // An unknown extension may change what the files mean, so version 1 must refuse it. Version 0 ignores it.
        match (setting.key.strip_prefix("extensions."), setting.bytes()) {
            (None | Some("noop" | "noop-v1" | "worktreeconfig" | "preciousobjects" | "partialclone"), _) => {}
            (Some("objectformat"), b"sha1") | (Some("refstorage"), b"files") => {}
            (Some(name), value) if version == 1 => {
                die!("the repository extension '", name, " = ", value, "' is not supported here")
            }
            _ => {}
        }
    }
    Ok(())
}

impl Repo {
    /// The repository that the environment names, or that holds the current directory.
    pub fn discover(process: &Rc<Process>) -> Result<Self> {
        let cwd = process.cwd();
        let named_top = process.env.get("GIT_WORK_TREE").map(|top| path::normalize(cwd, top));
        if let Some(named) = process.env.get("GIT_DIR") {
            return match git_directory(process, &path::normalize(cwd, named))? {
                Some(directories) => Self::new(process, directories, Some(cwd), named_top),
                None => Self::outside(process),
            };
        }
        let ceilings: Vec<&[u8]> =
            process.env.get("GIT_CEILING_DIRECTORIES").unwrap_or_default().split_str(":").collect();
        let mut directory = cwd;
        loop {
            if let Some(directories) = git_directory(process, &path::join(directory, b".git"))? {
                return Self::new(process, directories, Some(directory), named_top);
            }
            if let Some(directories) = git_directory(process, directory)? {
                return Self::new(process, directories, None, named_top);
            }
            if directory == b"/" || ceilings.contains(&path::dirname(directory)) {
                return Self::outside(process);
            }
            directory = path::dirname(directory);
        }
    }

    /// The repository whose work tree or git directory is `place`.
    pub fn open(process: &Rc<Process>, place: &[u8]) -> Result<Option<Self>> {
        let place = process.fs().canonicalize(place, Missing::Any)?;
        if let Some(directories) = git_directory(process, &path::join(&place, b".git"))? {
            return Self::new(process, directories, Some(&place), None).map(Some);
        }
        if !process.fs().metadata(&place).is_ok_and(|found| found.is_dir()) {
            return Ok(None);
        }
        let top = (path::basename(&place) == b".git").then(|| path::dirname(&place));
        git_directory(process, &place)?.map(|directories| Self::new(process, directories, top, None)).transpose()
    }

    pub fn outside(process: &Rc<Process>) -> Result<Self> {
        Self::new(process, Default::default(), None, None)
    }

    fn new(
        process: &Rc<Process>,
        (git_dir, common_dir): (Vec<u8>, Vec<u8>),
        top: Option<&[u8]>,
        named_top: Option<Vec<u8>>,
    ) -> Result<Self> {
        let config = Config::load(process, &git_dir, &common_dir)?;
        check_format(&config)?;
        // Linked work trees share the config, but its `core.worktree` and `core.bare` describe only the main one.
        let is_main = git_dir == common_dir && !git_dir.is_empty();
        let configured = config.get("core.worktree").filter(|_| is_main).map(|top| path::normalize(&git_dir, top));
        let found = top.filter(|_| !(is_main && config.is_on("core.bare"))).map(<[u8]>::to_vec);
        let top = named_top.or(configured).or(found).map(|top| path::join(&top, b""));
        let here = path::join(process.cwd(), b"");
        Ok(Self {
            process: process.clone(),
            prefix: top.as_ref().and_then(|top| here.strip_prefix(&top[..])).unwrap_or_default().to_vec(),
            top,
            store: Store::open(
                process,
                cat!(common_dir, if common_dir.is_empty() { "/dev/null" } else { "/objects" }),
            )?,
            git_dir,
            common_dir,
            started: Timestamp::now().seconds,
            nodes: RefCell::default(),
            packed_refs: RefCell::default(),
            attributes: Default::default(),
            mailmap: Default::default(),

            config: RefCell::new(Rc::new(config)),
            shallow: RefCell::default(),
        })
    }

    /// Runs `work` as a command of its own would be run: `prepare` sets its variables, directory or streams.
    pub fn apart<T>(
        &self,
        prepare: impl FnOnce(&mut Process) -> Result,
        work: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<T> {
        self.flush()?;
        let mut process = self.process.share();
        prepare(&mut process)?;
        let repo = Self::discover(&Rc::new(process))?;
        let outcome = work(&repo);
        repo.flush().and(outcome)
    }

    pub fn exists(&self) -> bool {
        !self.git_dir.is_empty()
    }

    pub fn require(&self) -> Result {
        match self.env("GIT_DIR") {
            _ if self.exists() => Ok(()),
            Some(named) => die!("not a git repository: '", named, "'"),
            None => die!("not a git repository (or any of the parent directories): .git"),
        }
    }

    pub fn require_work_tree(&self) -> Result<&[u8]> {
        self.require()?;
        self.top.as_deref().ok_or_else(|| fatal!("this operation must be run in a work tree"))
    }

    pub fn config(&self) -> Rc<Config> {
        self.config.borrow().clone()
    }

    pub fn reload_config(&self) -> Result {
        self.config.replace(Rc::new(Config::load(&self.process, &self.git_dir, &self.common_dir)?));
        Ok(())
    }

    pub fn env(&self, name: &str) -> Option<&[u8]> {
        self.process.env.get(name)
    }

    /// The commits at which a shallow clone's history is cut.
    pub fn shallow(&self) -> Result<Rc<HashSet<Id>>> {
        if let Some(ids) = &*self.shallow.borrow() {
            return Ok(ids.clone());
        }
        let ids = self.read_state("shallow")?.unwrap_or_default().lines().filter_map(Id::parse).collect();
        Ok(self.shallow.borrow_mut().insert(Rc::new(ids)).clone())
    }

    /// Forgets what was read of objects and history, after something else has changed them.
    pub fn rescan(&self) {
        self.store.rescan();
        self.shallow.take();
        self.nodes.take();
    }

    /// Where a file of the repository is: in this work tree's directory, or in the shared one.
    pub fn git_path(&self, name: &str) -> Vec<u8> {
        let of_refs = name.strip_prefix("logs/").unwrap_or(name);
        // Although `refs` and `logs` are shared, each work tree has these refs, and their logs, to itself.
        let is_own = of_refs == "HEAD"
            || ["refs/bisect", "refs/worktree", "refs/rewritten"].iter().any(|own| of_refs.starts_with(own));
        let first = name.split('/').next().unwrap_or(name);
        let is_shared = matches!(
            first,
            "refs"
                | "logs"
                | "objects"
                | "config"
                | "packed-refs"
                | "shallow"
                | "hooks"
                | "info"
                | "worktrees"
                | "description"
                | "lost-found"
                | "rr-cache"
        );
        cat!(if is_shared && !is_own { &self.common_dir } else { &self.git_dir }, "/", name)
    }

    /// A file of the repository as git names it to the user.
    pub fn shown_path(&self, absolute: &[u8]) -> Vec<u8> {
        self.top.as_ref().and_then(|top| absolute.strip_prefix(&top[..])).unwrap_or(absolute).to_vec()
    }

    /// Where a tracked path is. Outside a work tree, paths start at the current directory.
    pub fn work_path(&self, path: &[u8]) -> Vec<u8> {
        path::join(self.top.as_deref().unwrap_or(self.process.cwd()), path)
    }

    pub fn read_optional(&self, path: &[u8]) -> Result<Option<Vec<u8>>> {
        if_present(self.process.read_file(path), path)
    }

    /// A file named on the command line, or standard input for `-`.
    pub fn read_input(&self, name: &[u8]) -> std::result::Result<Vec<u8>, Errno> {
        self.process.input(name)?.read_all()
    }

    /// Lets `fill` write a file named on the command line, or standard output for `-`. A failure keeps the old file.
    pub fn write_output(&self, name: &[u8], fill: impl FnOnce(sunaba_process::Stream) -> Result) -> Result {
        if name == b"-" {
            self.process.stdout().flush()?;
            return fill(self.process.stream(1)?);
        }
        let draft = self
            .process
            .fs()
            .draft_over(name)
            .map_err(|errno| fatal!("could not open '", name, "' for writing: ", errno))?;
        fill(self.process.draft_stream(&draft)?)?;
        Ok(self.process.commit(draft)?)
    }

    /// A file such as `MERGE_MSG`.
    pub fn read_state(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.read_optional(&self.git_path(name))
    }

    /// The first line of such a file.
    pub fn state_line(&self, name: &str) -> Result<Option<String>> {
        Ok(self.read_state(name)?.map(|text| string(first_line(&text).trim_ascii())))
    }

    pub fn has_state(&self, name: &str) -> bool {
        self.process.fs().symlink_metadata(&self.git_path(name)).is_ok()
    }

    pub fn write_state(&self, name: &str, data: &[u8]) -> Result {
        Lock::new(&self.process, &self.git_path(name), 100)?.commit(data)
    }

    pub fn append_state(&self, name: &str, data: &[u8]) -> Result {
        let path = self.git_path(name);
        let open = || self.process.open(&path, &sunaba_process::OpenOptions::APPEND);
        let file = open().or_else(|_| self.process.fs().create_dir_all(path::dirname(&path)).and_then(|()| open()));
        file.and_then(|file| file.write_all(data)).map_err(|errno| fatal!("unable to append to '", path, "': ", errno))
    }

    /// Removes such files or directories, named with spaces between.
    pub fn remove_state(&self, names: &str) -> Result {
        for path in names.split(' ').map(|name| self.git_path(name)) {
            if_present(self.process.fs().remove_all(&path), &path)?;
        }
        Ok(())
    }
}
