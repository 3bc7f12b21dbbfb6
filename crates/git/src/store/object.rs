//! Commits, tags and the people named in them.

use crate::date::Time;
use crate::prelude::*;
use crate::text::Put;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Signature {
    pub name: Vec<u8>,
    pub email: Vec<u8>,
    pub time: Time,
}

impl Signature {
    /// Reads `Name <email> seconds zone`, making the best of a malformed one.
    pub fn parse(line: &[u8]) -> Self {
        let (name, rest) = line.split_once_str("<").unwrap_or((line, b""));
        let email = rest.split_once_str(">").map_or(rest, |parts| parts.0);
        let time = line.rsplit_once_str(">").and_then(|parts| Time::parse_raw(parts.1)).unwrap_or_default();
        Self { name: name.trim_ascii().to_vec(), email: email.to_vec(), time }
    }

    /// `Name <email>`.
    pub fn person(&self) -> Vec<u8> {
        cat!(self.name, " <", self.email, ">")
    }
}

impl Put for Signature {
    fn put(&self, out: &mut Vec<u8>) {
        put!(*out, self.name, " <", self.email, "> ", self.time);
    }
}

/// The headers of a commit or tag with their last newline, and its message.
pub fn split(data: &[u8]) -> (&[u8], &[u8]) {
    data.find("\n\n").map_or((data, b""), |end| (&data[..=end], &data[end + 2..]))
}

pub fn header<'a>(data: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let mut headers = data.split(|&byte| byte == b'\n').take_while(|line| !line.is_empty());
    headers.find_map(|line| line.strip_prefix(name.as_bytes())?.strip_prefix(b" "))
}

/// The first paragraph of a message on one line, and what follows it.
pub fn subject_and_body(message: &[u8]) -> (Vec<u8>, &[u8]) {
    let (mut subject, mut rest, mut has_ended) = (Vec::new(), message, false);
    for line in message.lines_with_terminator() {
        match line.trim_ascii_end() {
            b"" => has_ended = !subject.is_empty(),
            _ if has_ended => break,
            text if subject.is_empty() => subject.extend(text),
            text => put!(subject, " ", text),
        }
        rest = &rest[line.len()..];
    }
    (subject, rest)
}

/// A commit's place in history.
pub struct Node {
    pub tree: Id,
    pub parents: Vec<Id>,
    /// When it was committed.
    pub time: i64,
}

impl Node {
    pub fn parse(data: &[u8]) -> Option<Self> {
        let mut lines = data.split(|&byte| byte == b'\n');
        let tree = Id::parse(lines.next()?.strip_prefix(b"tree ")?)?;
        let parents = lines.map_while(|line| line.strip_prefix(b"parent ")).map(Id::parse).collect::<Option<_>>()?;
        let time = header(data, "committer").and_then(|line| Time::parse_raw(line.rsplit_once_str(">")?.1));
        Some(Self { tree, parents, time: time.map_or(0, |time| time.seconds) })
    }
}

#[derive(Clone)]
pub struct Commit {
    pub id: Id,
    pub tree: Id,
    pub parents: Vec<Id>,
    /// The whole object, in UTF-8 if it names another encoding.
    pub data: Rc<Vec<u8>>,
}

impl Commit {
    pub fn author(&self) -> Signature {
        Signature::parse(header(&self.data, "author").unwrap_or_default())
    }

    pub fn committer(&self) -> Signature {
        Signature::parse(header(&self.data, "committer").unwrap_or_default())
    }

    pub fn message(&self) -> &[u8] {
        split(&self.data).1
    }

    pub fn subject(&self) -> Vec<u8> {
        subject_and_body(self.message()).0
    }
}

impl Repo {
    /// The tree, parents and time of a commit. A shallow clone's oldest commits have no parents.
    pub fn node(&self, id: Id) -> Result<Rc<Node>> {
        self.process.check()?;
        if let Some(node) = self.nodes.borrow().get(&id) {
            return Ok(node.clone());
        }
        let object = self.store.read(id)?;
        if object.kind != Kind::Commit {
            die!("object ", id, " is a ", object.kind, ", not a commit");
        }
        let mut node = Node::parse(&object.data).ok_or_else(|| fatal!("commit ", id, " is corrupt"))?;
        if self.shallow()?.contains(&id) {
            node.parents.clear();
        }
        Ok(self.nodes.borrow_mut().entry(id).or_insert(Rc::new(node)).clone())
    }

    pub fn commit(&self, id: Id) -> Result<Commit> {
        let node = self.node(id)?;
        let mut data = self.store.read(id)?.data;
        if let Some(encoding) = header(&data, "encoding").and_then(encoding_rs::Encoding::for_label) {
            data = Rc::new(cat!(encoding.decode_without_bom_handling(&data).0));
        }
        Ok(Commit { id, tree: node.tree, parents: node.parents.clone(), data })
    }

    /// The tree of a commit, or the empty tree for none.
    pub fn tree_of(&self, commit: Option<Id>) -> Result<Id> {
        commit.map_or(Ok(Id::EMPTY_TREE), |id| Ok(self.node(id)?.tree))
    }

    /// What an annotated tag points at, or nothing for another object.
    pub fn tag_target(&self, id: Id) -> Result<Option<Id>> {
        if self.nodes.borrow().contains_key(&id) || self.store.kind(id)? != Kind::Tag {
            return Ok(None);
        }
        let target = header(&self.store.read(id)?.data, "object").and_then(Id::parse);
        target.map(Some).ok_or_else(|| fatal!("tag ", id, " is corrupt"))
    }

    /// Follows tags to something else.
    pub fn peel(&self, mut id: Id) -> Result<Id> {
        for _ in 0..1000 {
            match self.tag_target(id)? {
                Some(target) => id = target,
                None => return Ok(id),
            }
        }
        die!("tag ", id, " is nested too deeply")
    }

    /// Follows tags, and a commit to its tree, to an object of `kind`.
    pub fn peel_to(&self, id: Id, kind: Kind) -> Result<Option<Id>> {
        let id = if kind == Kind::Tag { id } else { self.peel(id)? };
        Ok(match if self.nodes.borrow().contains_key(&id) { Kind::Commit } else { self.store.kind(id)? } {
            found if found == kind => Some(id),
            Kind::Commit if kind == Kind::Tree => Some(self.node(id)?.tree),
            _ => None,
        })
    }

    pub fn write_commit(&self, tree: Id, parents: &[Id], author: &Signature, message: &[u8]) -> Result<Id> {
        self.write_commit_as(tree, parents, [author, &self.committer()?], message)
    }

    pub fn write_commit_as(
        &self,
        tree: Id,
        parents: &[Id],
        [author, committer]: [&Signature; 2],
        message: &[u8],
    ) -> Result<Id> {
        if message.contains(&0) {
            die!("a NUL byte in commit log message not allowed.");
        }
        let mut data = cat!("tree ", self.store.realize(tree)?, "\n");
        parents.iter().for_each(|parent| put!(data, "parent ", parent, "\n"));
        put!(data, "author ", author, "\ncommitter ", committer, "\n");
        if let Some(encoding) =
            self.config().text("i18n.commitencoding").filter(|name| !matches!(&*name.to_lowercase(), "utf-8" | "utf8"))
        {
            put!(data, "encoding ", encoding, "\n\n", message);
            return self.store.write(Kind::Commit, &data);
        }
        put!(data, "\n", message);
        // As git does, take bytes that are not UTF-8 for Latin-1.
        let mut text = String::with_capacity(data.len());
        for chunk in <[u8]>::utf8_chunks(&data) {
            text.extend(chunk.valid().chars().chain(chunk.invalid().iter().map(|&byte| byte as char)));
        }
        self.store.write(Kind::Commit, text.as_bytes())
    }
}
