//! Trees of small files, as one archive each way. The archive's checksum vouches for every file in it.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;

use sunaba_backend::posix::{self, quote};
use sunaba_backend::transfer::{BUNDLE_BYTES, Parcel};
use sunaba_backend::{DirEntry, Error, ErrorKind, Result, Sha256};

use super::Machine;
use super::files::{HELPERS, KIND, LONG, SUM, parse_entry};
use crate::runtime::{retrying, unique_name};

const DAMAGED: i32 = 65;
const DECLINED: i32 = 69;
/// Names in one command, far below what any system allows.
const WORDS: usize = 200;

impl Machine {
    pub fn lay_out(&self, directories: &[&str], links: &[(String, &str)]) -> Result<()> {
        let mut program =
            format!("{HELPERS}\nlink() {{ ! is_tree \"$2\" && rm -f \"$2\" && ln -s -- \"$1\" \"$2\" || exit; }}");
        for some in directories.chunks(WORDS) {
            program += &format!("\nmkdir -p {} || exit", self.words(some)?);
        }
        for (text, path) in links {
            program += &format!("\nlink {} {}", quote(text), self.word("symlink", path)?);
        }
        if retrying(|| self.command(&program, LONG))?.code == 0 {
            return Ok(());
        }
        // Again, one at a time, for an error that names the path and the reason.
        directories.iter().try_for_each(|path| self.mkdir(path, true))?;
        links.iter().try_for_each(|(text, path)| {
            self.remove(path, sunaba_backend::Remove { recursive: false, force: true })?;
            self.symlink(text, path)
        })
    }

    /// Unpacks beside the targets, into a numbered folder for each directory, so that one `mv` places all its files.
    pub fn put(&self, root: &str, files: &[Parcel<'_>]) -> Result<bool> {
        let (mut archive, mut folders) = (tar::Builder::new(Vec::new()), BTreeMap::new());
        for file in files {
            let ((directory, name), next) = (posix::split(file.target), folders.len());
            let mut header = tar::Header::new_gnu();
            header.set_size(file.data.len() as u64);
            header.set_mode(file.permissions);
            let number = *folders.entry(directory).or_insert(next);
            archive.append_data(&mut header, format!("{number}/{name}"), &file.data[..])?;
        }
        let archive = archive.into_inner()?;
        let mut program = format!(
            r#"{HELPERS}
{SUM}
archive={} stage={}
trap 'rm -rf "$archive" "$stage"' EXIT
case $($sum <"$archive") in {}*) ;; *) exit {DAMAGED} ;; esac
mkdir -m 700 "$stage" && tar -xmop -f "$archive" -C "$stage" || exit {DECLINED}
shopt -s dotglob
look() {{ cd "$stage/$1" && [ -w "$2" ] || exit {DECLINED}; for name in *; do ! is_tree "$2/$name" || exit {DECLINED}; done; }}
place() {{ cd "$stage/$1" && mv -f ./* "$2/" || exit; }}"#,
            quote(&self.stash(&archive)?),
            self.word("open", &posix::join(root, &format!(".sunaba-{}.part", unique_name())))?,
            Sha256::of(&archive[..])?,
        );
        for step in ["look", "place"] {
            for (directory, number) in &folders {
                program += &format!("\n{step} {number} {}", self.word("open", directory)?);
            }
        }
        let answer = self.command(&program, LONG)?;
        match answer.code {
            DECLINED => Ok(false),
            DAMAGED => Err(damaged()),
            _ => answer.for_file("rename", root).map(|_| true),
        }
    }

    pub fn list_tree(&self, root: &str) -> Result<Option<HashMap<String, Vec<DirEntry>>>> {
        // Breadth first, with an empty record after each directory, so that the order alone tells whose entries are whose.
        let program = format!(
            r#"queue=({}); shopt -s dotglob nullglob
for ((next = 0; next < ${{#queue[@]}}; next++)); do
  cd "${{queue[next]}}" && [ -r . ] || exit
  for name in *; do {KIND}; [ $kind != d ] || queue+=("${{queue[next]}}/$name"); done
  printf '\0'
done"#,
            self.word("scandir", root)?
        );
        let listing = match self.query(&program) {
            Ok(answer) if answer.code == 0 => answer.stdout,
            Err(error) if error.kind != ErrorKind::Api => return Err(error),
            _ => return Ok(None),
        };
        let (mut records, mut tree) = (listing.split(|&byte| byte == 0), HashMap::new());
        let mut queue = std::collections::VecDeque::from([root.to_owned()]);
        while let Some(directory) = queue.pop_front() {
            let entries: Vec<_> = records.by_ref().map_while(parse_entry).collect();
            let below = entries.iter().filter(|entry| entry.kind == sunaba_backend::FileKind::Directory);
            queue.extend(below.map(|entry| posix::join(&directory, &entry.name)));
            // The machine chooses the depth, and each level repeats the path.
            if directory.len() > 4096 {
                return Ok(None);
            }
            tree.insert(directory, entries);
        }
        Ok(Some(tree))
    }

    pub fn get(&self, paths: &[&str]) -> Result<Option<Vec<Vec<u8>>>> {
        // Relative to `/`, since tar would strip a leading slash.
        let names: Vec<_> = paths.iter().map(|path| format!(".{}", self.absolute(path))).collect();
        let archive = self.scratch();
        let program = format!(
            "{SUM}\narchive={}; umask 077\ncd / && COPYFILE_DISABLE=1 tar -chf \"$archive\" {} && $sum <\"$archive\"",
            quote(&archive),
            names.iter().map(|name| quote(name)).collect::<Vec<_>>().join(" ")
        );
        let answer = retrying(|| self.command(&program, LONG))?;
        let checksum = String::from_utf8_lossy(&answer.stdout).get(..64).and_then(Sha256::from_hex);
        let fetched = checksum.map(|checksum| self.fetch(&archive, checksum)).transpose();
        // What is left is swept up after a week.
        let _ = self.query(&format!("rm -f {}", quote(&archive)));
        Ok(fetched?.flatten().and_then(|archive| unpack(&archive, &names)))
    }

    /// `None` if the files have grown far beyond what was listed.
    fn fetch(&self, archive: &str, checksum: Sha256) -> Result<Option<Vec<u8>>> {
        let (mut bytes, limit) = (Vec::new(), BUNDLE_BYTES * 4);
        if retrying(|| self.link.download(archive))?.take(limit).read_to_end(&mut bytes)? as u64 == limit {
            return Ok(None);
        }
        if Sha256::of(&bytes[..])? == checksum { Ok(Some(bytes)) } else { Err(damaged()) }
    }
}

fn damaged() -> Error {
    Error::new(ErrorKind::Api, "the checksum of a bundle of small files differs between the host and the sandbox")
        .with_hint("It was damaged on the way. The destinations of its files are untouched: try again.")
}

/// The contents of each of `names`. No name in the archive is ever used as a path.
fn unpack(archive: &[u8], names: &[String]) -> Option<Vec<Vec<u8>>> {
    let mut found: HashMap<Vec<u8>, Vec<u8>> = HashMap::new();
    let mut room = BUNDLE_BYTES * 4;
    for entry in tar::Archive::new(archive).entries().ok()? {
        let (mut entry, mut data) = (entry.ok()?, Vec::new());
        match entry.header().entry_type() {
            tar::EntryType::Regular => drop(entry.read_to_end(&mut data).ok()?),
            // A second name of a file that came earlier.
            tar::EntryType::Link => data.clone_from(found.get(&*entry.link_name_bytes()?)?),
            _ => return None,
        }
        room = room.checked_sub(data.len() as u64)?;
        found.insert(entry.path_bytes().into_owned(), data);
    }
    names.iter().map(|name| found.remove(name.as_bytes())).collect()
}
