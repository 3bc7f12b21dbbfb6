//! `diff`: pairs up files, and says what can be said of them without looking at lines.

use bstr::ByteSlice;
use sunaba_process::{Command, Errno, Failure, Outcome, Process};
use sunaba_text::escape;
use sunaba_vfs::walk::{Pair, Pairs, Refusal};
use sunaba_vfs::{FileType, Metadata, Timestamp, path};

use super::hunks::Printer;
use super::script::Script;
use super::settings::{Color, OPTIONS, Settings, Style};
use super::{cmp, columns, template};
use crate::date::Clock;
use crate::files::stat::kind_name;

pub(super) const COMMAND: Command = Command::new("diff", "Compare files line by line.", "[OPTION]... OLD NEW", |process| super::with_own_hint(process, run))
    .options(OPTIONS)
    .failure_status(TROUBLE)
    .details(
        "OLD and NEW are files, directories or - for standard input. The status is 0 if they are the same, 1 if they \
         differ and 2 for trouble.\n\nA line format takes %L (the line), %l (without its newline) and %dn (its number). \
         A group format takes %< %> %= (old, new and common lines), %df %dl %dn %de %dm (the first and last old line, \
         their count, the lines before and after; capitals for new lines) and %(A=B?THEN:ELSE).",
    )
    .differences(&["-l (--paginate) is refused.", "--speed-large-files changes nothing.", "There is no -v for --version."]);

const TROUBLE: u8 = 2;
/// A NUL this near the start makes a file binary.
const SNIFFED: usize = 4096;

fn run(process: &mut Process) -> Outcome {
    let settings = Settings::parse(process)?;
    let operands = &settings.operands[..];
    let pairs: Vec<[&[u8]; 2]> = match (settings.fixed, operands) {
        ([Some(_), Some(_)], _) => return Err(Failure::new("--from-file and --to-file both specified")),
        ([Some(old), None], _) => operands.iter().map(|&new| [old, new]).collect(),
        ([None, Some(new)], _) => operands.iter().map(|&old| [old, new]).collect(),
        (_, &[old, new]) => vec![[old, new]],
        (_, [_, _, extra, ..]) => return Err(Failure::usage(format_args!("extra operand '{}'", extra.as_bstr()))),
        _ => return Err(cmp::missing_operand(process)),
    };
    let mut comparison = Comparison { process, settings: &settings, walk: process.fs().pairs() };
    pairs.into_iter().try_fold(0, |status, pair| Ok(status.max(comparison.operands(pair)?)))
}

struct Side {
    path: Vec<u8>,
    /// Nothing for a missing file that is taken as empty.
    metadata: Option<Metadata>,
}

impl Side {
    fn is_dir(&self) -> bool {
        self.path != b"-" && self.metadata.as_ref().is_some_and(Metadata::is_dir)
    }
}

struct Comparison<'a> {
    process: &'a Process,
    settings: &'a Settings<'a>,
    walk: Pairs<'a>,
}

impl Comparison<'_> {
    fn stat(&self, path: &[u8]) -> Result<Metadata, Errno> {
        match path {
            b"-" => self.process.stream(0)?.metadata(),
            _ if self.settings.no_dereference => self.process.fs().symlink_metadata(path),
            _ => self.process.fs().metadata(path),
        }
    }

    fn complain(&self, path: &[u8], errno: Errno) -> Outcome {
        self.process.check()?;
        self.process.warn(format_args!("{}: {errno}", path.as_bstr()));
        Ok(TROUBLE)
    }

    fn say(&self, status: u8, parts: &[&[u8]]) -> Outcome {
        self.process.stdout().write_line(&parts.concat(), b'\n').map(|()| status)
    }

    fn operands(&mut self, names: [&[u8]; 2]) -> Outcome {
        let mut paths = names.map(<[u8]>::to_vec);
        let mut found = names.map(|name| self.stat(name).map(Some));
        for side in 0..2 {
            let is_dir = |side: usize| matches!(&found[side], Ok(Some(metadata)) if metadata.is_dir());
            if is_dir(side) && !is_dir(1 - side) && matches!(found[1 - side], Ok(Some(_))) {
                if names[1 - side] == b"-" {
                    return Err(Failure::new("cannot compare '-' to a directory"));
                }
                paths[side] = path::join(names[side], path::basename(names[1 - side]));
                found[side] = self.stat(&paths[side]).map(Some);
                break;
            }
            if self.settings.absent_is_empty[side]
                && matches!(found[side], Err(Errno::ENOENT))
                && found[1 - side].is_ok()
            {
                found[side] = Ok(None);
            }
        }
        let mut status = self.pair(paths, found)?;
        while let Some(entry) = self.walk.advance()? {
            status = status.max(self.entry(entry)?);
        }
        Ok(status)
    }

    fn pair(&mut self, paths: [Vec<u8>; 2], found: [Result<Option<Metadata>, Errno>; 2]) -> Outcome {
        let mut sides = Vec::new();
        for (path, found) in paths.into_iter().zip(found) {
            match found {
                Ok(metadata) => sides.push(Side { path, metadata }),
                Err(errno) => _ = self.complain(&path, errno)?,
            }
        }
        let [old, new] = &sides[..] else { return Ok(TROUBLE) };
        let nested = self.walk.parents().is_some();
        if [old, new].iter().all(|side| side.is_dir() || side.metadata.is_none()) {
            if self.settings.style == Style::Template {
                return Err(Failure::new("-D option not supported with directories"));
            }
            if nested && !self.settings.recursive {
                return self.say(0, &[b"Common subdirectories: ", &old.path, b" and ", &new.path]);
            }
            return self.directories([old, new]);
        }
        let names = [0, 1].map(|side| self.settings.labels.get(side).copied().unwrap_or(&sides[side].path));
        let kinds = [old, new].map(|side| side.metadata.as_ref().map(|metadata| metadata.kind));
        let comparable = |kind: &Option<FileType>| match kind {
            None | Some(FileType::File) => true,
            Some(FileType::Directory | FileType::Symlink) => false,
            // A pipe or device is read if it is an operand, as in `diff <(a) <(b)`, but not if a directory holds it.
            Some(_) => !nested,
        };
        let status = if kinds == [Some(FileType::Symlink); 2] {
            let fs = self.process.fs();
            if fs.read_link(&old.path)? != fs.read_link(&new.path)? {
                return self.say(1, &[b"Symbolic links ", &old.path, b" and ", &new.path, b" differ"]);
            }
            0
        } else if kinds.iter().all(comparable) {
            self.files([old, new], names)?
        } else if let (Some(first), Some(second)) = (&old.metadata, &new.metadata) {
            let [first, second] = [first, second].map(|metadata| kind_name(metadata).as_bytes());
            return self.say(1, &[b"File ", names[0], b" is a ", first, b" while file ", names[1], b" is a ", second]);
        } else {
            return self.only_in(if old.metadata.is_some() { &old.path } else { &new.path });
        };
        if status == 0 && self.settings.report_identical {
            return self.say(0, &[b"Files ", names[0], b" and ", names[1], b" are identical"]);
        }
        Ok(status)
    }

    fn only_in(&self, file: &[u8]) -> Outcome {
        self.say(1, &[b"Only in ", path::dirname(file), b": ", path::basename(file)])
    }

    fn directories(&mut self, sides: [&Side; 2]) -> Outcome {
        let settings = self.settings;
        let fold = |name: &[u8]| if settings.fold_names { name.to_ascii_lowercase() } else { name.to_vec() };
        let first = fold(if self.walk.parents().is_none() { settings.starting_file } else { b"" });
        let is_excluded = |name: &[u8]| settings.excluded.iter().any(|glob| glob.is_match(name));
        let key = |name: &[u8]| Some(fold(name)).filter(|key| *key >= first && !is_excluded(name));
        let pair =
            Pair { paths: sides.map(|side| side.path.clone()), present: sides.map(|side| side.metadata.is_some()) };
        match self.walk.enter(pair, key) {
            Ok(()) => Ok(0),
            Err(Refusal::Unreadable(side, errno)) => self.complain(&sides[side].path, errno),
            Err(Refusal::Loop(side)) => {
                self.process.warn(format_args!("{}: recursive directory loop", sides[side].path.as_bstr()));
                Ok(TROUBLE)
            }
        }
    }

    fn entry(&mut self, Pair { paths, present }: Pair) -> Outcome {
        if let Some(missing) = (0..2).find(|&side| !present[side] && !self.settings.absent_is_empty[side])
            && let Some(parents) = self.walk.parents()
        {
            return self.say(1, &[b"Only in ", &parents[1 - missing], b": ", path::basename(&paths[missing])]);
        }
        let found = [0, 1].map(|side| present[side].then(|| self.stat(&paths[side])).transpose());
        self.pair(paths, found)
    }

    fn files(&self, sides: [&Side; 2], names: [&[u8]; 2]) -> Outcome {
        let (process, settings) = (self.process, self.settings);
        let prints_common = !settings.brief
            && (settings.style == Style::Template || settings.style == Style::Columns && !settings.suppress_common);
        let same_path = sides[0].path == sides[1].path;
        if same_path && !prints_common {
            return Ok(0);
        }
        let mut inputs = [None, None];
        for (input, side) in inputs.iter_mut().zip(sides).filter(|(_, side)| side.metadata.is_some()) {
            match process.input(&side.path) {
                Ok(reader) => *input = Some(reader),
                Err(errno) => return self.complain(&side.path, errno),
            }
        }
        let mut binary = false;
        for input in inputs.iter_mut().flatten().filter(|_| !settings.text && !same_path) {
            while input.buffered().len() < SNIFFED && input.read_more()? {}
            binary |= input.buffered().iter().take(SNIFFED).any(|&byte| byte == 0);
        }
        let differ = || {
            let start: &[u8] = if settings.brief { b"Files " } else { b"Binary files " };
            self.say(1, &[start, names[0], b" and ", names[1], b" differ"])
        };
        // Here only equality matters, so the files are streamed and never split into lines.
        if binary || settings.brief && settings.is_exact() && !settings.strip_cr {
            let same = match &mut inputs {
                [Some(old), Some(new)] => {
                    cmp::skip_common([old, new], u64::MAX, |_| ())?;
                    old.fill()?.is_empty() && new.fill()?.is_empty()
                }
                [Some(only), None] | [None, Some(only)] => only.fill()?.is_empty(),
                [None, None] => true,
            };
            return if same { Ok(0) } else { differ() };
        }

        let mut texts = [Vec::new(), Vec::new()];
        let mut unfinished = Vec::new();
        for (side, input) in inputs.iter_mut().enumerate() {
            let Some(input) = input else { continue };
            // With `diff - -` the input can be read only once.
            texts[side] = if same_path && side == 1 { texts[0].clone() } else { input.read_all()? };
            let text = &mut texts[side];
            if settings.strip_cr {
                *text = text.replace("\r\n", "\n");
            }
            // An ed script cannot express a missing last newline. GNU diff adds one, warns and exits with 2.
            if matches!(settings.style, Style::Ed | Style::ForwardEd) && text.last().is_some_and(|&last| last != b'\n')
            {
                text.push(b'\n');
                unfinished.push(names[side]);
            }
        }
        if texts[0] == texts[1] && !prints_common && unfinished.is_empty() {
            return Ok(0);
        }
        let script = Script::new(process, settings, [&texts[0], &texts[1]])?;
        let differs = script.shown().next().is_some();
        if settings.brief {
            return if differs { differ() } else { Ok(0) };
        }
        if differs || prints_common {
            self.headers(sides)?;
            let printer = Printer { out: process.stdout(), settings, script: &script };
            match settings.style {
                Style::Normal => printer.normal(),
                Style::Unified | Style::Context => printer.with_context(),
                Style::Ed | Style::ForwardEd | Style::Rcs => printer.commands(),
                Style::Columns => columns::print(&printer),
                Style::Template => template::print(process, &printer),
            }?;
        }
        for name in &unfinished {
            process.warn(format_args!("{}: No newline at end of file\n", name.as_bstr()));
        }
        Ok(if unfinished.is_empty() { differs.into() } else { TROUBLE })
    }

    fn headers(&self, sides: [&Side; 2]) -> Result<(), Failure> {
        let settings = self.settings;
        let label = |side: usize| settings.labels.get(side).copied();
        if self.walk.parents().is_some() {
            let [old, new] = [0, 1].map(|side| c_quoted(label(side).unwrap_or(&sides[side].path)));
            self.say(0, &[b"diff", &settings.typed, b" ", &old, b" ", &new])?;
        }
        let (marks, format) = match settings.style {
            Style::Context if self.process.is_byte_locale() => (["*** ", "--- "], "\t%a %b %e %T %Y"),
            Style::Context => (["*** ", "--- "], "\t%F %T.%N %z"),
            Style::Unified => (["--- ", "+++ "], "\t%F %T.%N %z"),
            _ => return Ok(()),
        };
        let clock = Clock::new(self.process);
        for (index, side) in sides.into_iter().enumerate() {
            let modified = side.metadata.as_ref().map_or(Timestamp::from_nanos(0), |metadata| metadata.modified);
            let time = clock.format(format.as_bytes(), if side.path == b"-" { clock.now } else { modified });
            let title = label(index).map_or_else(|| [c_quoted(&side.path), time].concat(), <[u8]>::to_vec);
            self.process.stdout().append(|out| {
                settings.paint(out, Some(Color::Header), |out| out.extend(marks[index].bytes().chain(title)));
                out.push(b'\n');
            })?;
        }
        Ok(())
    }
}

/// A name as `patch` can read it back.
fn c_quoted(name: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    for &byte in name {
        match byte {
            b'"' | b'\\' => text.extend([b'\\', byte]),
            b' '..=0x7f => text.push(byte),
            _ => match escape::letter_for(byte) {
                Some(letter) if byte <= b'\r' => text.extend([b'\\', letter]),
                _ => escape::push_octal(&mut text, byte),
            },
        }
    }
    if text == name && !name.contains(&b' ') { text } else { [b"\"", &text[..], b"\""].concat() }
}
