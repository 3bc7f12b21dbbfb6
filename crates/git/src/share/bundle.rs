//! Bundles: refs and a pack in one file.

use super::{Advertisement, Connection, Depth, Update};
use crate::prelude::*;

pub struct Bundle {
    path: Vec<u8>,
    pub refs: Vec<(String, Id)>,
    /// The commits that its history rests on.
    pub needs: Vec<Id>,
    header_length: u64,
}

impl Bundle {
    pub fn open(repo: &Repo, path: &[u8]) -> Result<Self> {
        let Ok(mut reader) = repo.process.input(path) else { fail!(1, "could not open '", path, "'") };
        let mut bundle = Self { path: path.to_vec(), refs: Vec::new(), needs: Vec::new(), header_length: 0 };
        let is_bundle = matches!(reader.fill()?.first_chunk(), Some(b"# v2 git bundle\n" | b"# v3 git bundle\n"));
        while let Some(line) = reader.next_record(b'\n')?.filter(|_| is_bundle) {
            bundle.header_length += line.len() as u64 + 1;
            match (line, line.get(..40).and_then(Id::parse)) {
                ([], _) => return Ok(bundle),
                ([b'#', ..] | b"@object-format=sha1", _) => {}
                ([b'-', rest @ ..], _) => bundle.needs.extend(rest.get(..40).and_then(Id::parse)),
                (_, Some(id)) => bundle.refs.push((string(line[40..].trim_ascii()), id)),
                _ => fail!(1, "unrecognized header: ", line),
            }
        }
        fail!(1, "'", path, "' does not look like a v2 or v3 bundle file")
    }

    pub fn verify(&self, repo: &Repo) -> Result {
        let missing: Vec<u8> =
            self.needs.iter().filter(|&&id| repo.node(id).is_err()).flat_map(|id| cat!("\nerror: ", id, " ")).collect();
        if missing.is_empty() { Ok(()) } else { fail!(1, "Repository lacks these prerequisite commits:", missing) }
    }
}

impl Connection for Bundle {
    fn advertisement(&mut self) -> Result<Advertisement> {
        Ok(Advertisement { refs: self.refs.clone(), head: None })
    }

    fn fetch(&mut self, repo: &Repo, _: &[Id], _: Depth) -> Result {
        self.verify(repo)?;
        let (mut source, (draft, mut stream)) =
            (repo.process.open(&self.path, &sunaba_process::OpenOptions::READ)?, repo.pack_draft()?);
        source.seek(std::io::SeekFrom::Start(self.header_length))?;
        std::io::copy(&mut source, &mut stream)?;
        stream.handle().sync()?;
        drop(stream);
        repo.take_pack(draft)
    }

    fn push(&mut self, _: &Repo, _: &mut [Update], _: &[Id], _: &Args) -> Result {
        die!("a bundle cannot be pushed to")
    }
}
