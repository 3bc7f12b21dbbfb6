//! `tail -f`: watching files as they grow, shrink and are replaced.

use std::io::SeekFrom;
use std::task::{Poll, Waker};
use std::time::Duration;

use bstr::ByteSlice;
use sunaba_process::{Errno, Failure, OpenOptions, Parsed, Process, Stream};
use sunaba_text::{number, quote};
use sunaba_vfs::FileType;

use crate::text::common::{self, STANDARD_INPUT};
use crate::text::ends::{Headers, display_name};

/// GNU's tail is told of changes at once, so we look often whatever `-s` says.
const LONGEST_PAUSE: Duration = Duration::from_millis(20);
const SHORTEST_PAUSE: Duration = Duration::from_millis(1);

pub(super) struct Follow<'a> {
    by_name: bool,
    retry: bool,
    pid: Option<u32>,
    pause: Duration,
    files: Vec<Watched<'a>>,
    saw_piped_stdin: bool,
}

struct Watched<'a> {
    index: usize,
    name: &'a [u8],
    stream: Option<Stream>,
    /// Whether the name stands for something that has no end to follow.
    is_untailable: bool,
}

impl<'a> Follow<'a> {
    pub fn from_args(process: &Process, args: &Parsed<'_>) -> Result<Option<Self>, Failure> {
        let (mut by_name, mut retry, mut pid, mut pause) = (None, false, None, LONGEST_PAUSE);
        for option in &args.options {
            let text = option.bytes();
            match option.name {
                "follow" if option.value.is_some() => {
                    by_name = Some(option.choose(&[("descriptor", false), ("name", true)])?)
                }
                "f" | "follow" => by_name = Some(false),
                "F" => (by_name, retry) = (Some(true), true),
                "retry" => retry = true,
                "pid" => {
                    pid =
                        Some(common::within(text, 0..=i32::MAX, "invalid PID")?.cast_unsigned()).filter(|&pid| pid > 0)
                }
                "max-unchanged-stats" => {
                    common::count(text, "", "invalid maximum number of unchanged stats between opens")?;
                }
                "sleep-interval" => match number::float_prefix(text) {
                    (seconds, len) if len > 0 && len == text.len() && seconds >= 0.0 => {
                        pause = Duration::from_secs_f64(seconds.min(1.0)).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
                    }
                    _ => return Err(Failure::new(format_args!("invalid number of seconds: {}", quote::curly(text)))),
                },
                _ => {}
            }
        }
        match by_name {
            None if retry => process.warn("warning: --retry ignored; --retry is useful only when following"),
            Some(false) if retry => process.warn("warning: --retry only effective for the initial open"),
            Some(true) if common::or_stdin(&args.operands).contains(&STANDARD_INPUT) => {
                return Err(Failure::new("cannot follow '-' by name"));
            }
            _ => {}
        }
        if pid.is_some() && by_name.is_none() {
            process.warn("warning: PID ignored; --pid=PID is useful only when following");
        }
        Ok(by_name.map(|by_name| Self { by_name, retry, pid, pause, files: Vec::new(), saw_piped_stdin: false }))
    }

    /// Watches a file that has been printed to its end, or that could not be opened.
    pub fn add(&mut self, process: &Process, index: usize, name: &'a [u8], stream: Option<Stream>) {
        let is_untailable = stream.is_none() && process.fs().metadata(name).is_ok_and(|file| file.is_dir());
        if is_untailable {
            let ending = if self.retry { "" } else { "; giving up on this name" };
            process.warn(format_args!("{}: cannot follow end of this type of file{ending}", quote::if_needed(name)));
        }
        if name == STANDARD_INPUT && stream.as_ref().is_some_and(is_pipe) {
            self.saw_piped_stdin = true;
        } else if stream.is_some() || self.retry && (self.by_name || !is_untailable) {
            self.files.push(Watched { index, name, stream, is_untailable });
        }
    }

    pub fn run(mut self, process: &Process, headers: &mut Headers) -> Result<(), Failure> {
        if self.files.is_empty() && self.saw_piped_stdin {
            return Ok(());
        }
        let output = process.stream(1).map_err(|errno| Failure::new(format_args!("standard output: {errno}")))?;
        let piped_output = Some(output).filter(is_pipe);
        let mut buffer = vec![0; 32 << 10];
        loop {
            // A name that has gone is still watched for as long as any other file is.
            self.files.retain(|file| !file.is_untailable || self.retry && self.by_name);
            if self.files.iter().all(|file| file.stream.is_none() && !self.retry) {
                return Err(Failure::new("no files remaining"));
            }
            // Asked first, so that the writer's last words are still read.
            let writer_ended = self.pid.is_some_and(|pid| process.system().task(pid).is_none());
            // Files that changed during one pause are shown in the order in which they did.
            self.files.sort_by_cached_key(|file| {
                file.stream.as_ref().and_then(|stream| stream.metadata().ok()).map(|file| file.modified.as_nanos())
            });
            for file in &mut self.files {
                file.print_new(process, headers, &mut buffer)?;
                if (self.by_name || file.stream.is_none()) && file.reopen(process, self.retry, self.by_name) {
                    file.print_new(process, headers, &mut buffer)?;
                }
            }
            if writer_ended {
                return Ok(());
            }
            process.sleep(self.pause)?;
            // An empty write finds out whether the reader has gone, as in `tail -f log | grep -m1 ready`.
            if let Some(Poll::Ready(Err(_))) = piped_output.as_ref().map(|pipe| pipe.poll_write(&[], Waker::noop())) {
                return Err(Failure::Exit(1));
            }
        }
    }
}

fn is_pipe(stream: &Stream) -> bool {
    stream.metadata().is_ok_and(|metadata| metadata.kind == FileType::Fifo)
}

impl Watched<'_> {
    fn print_new(&self, process: &Process, headers: &mut Headers, buffer: &mut [u8]) -> Result<(), Failure> {
        let Some(stream) = &self.stream else { return Ok(()) };
        let metadata = stream.metadata()?;
        if metadata.is_file() && metadata.size < stream.seek(SeekFrom::Current(0))? {
            process.warn(format_args!("{}: file truncated", display_name(self.name).as_bstr()));
            stream.seek(SeekFrom::Start(0))?;
        }
        while let Poll::Ready(len @ 1..) = stream.poll_read(buffer, Waker::noop())? {
            headers.turn_to(process.stdout(), self.index, self.name)?;
            process.stdout().write_all(&buffer[..len])?;
        }
        Ok(())
    }

    /// Looks at what the name stands for now, and returns whether that is another file.
    fn reopen(&mut self, process: &Process, retry: bool, by_name: bool) -> bool {
        let name = quote::always(self.name);
        let known = self.stream.as_ref().and_then(|stream| stream.metadata().ok());
        let opened = match process.fs().metadata(self.name) {
            Ok(now) if known.is_some_and(|known| known.is_same_file(&now)) => return false,
            Ok(now) if now.is_dir() => Err(Errno::EISDIR),
            _ => process.open(self.name, &OpenOptions::READ),
        };
        let was_untailable = std::mem::replace(&mut self.is_untailable, matches!(opened, Err(Errno::EISDIR)));
        match (&opened, self.stream.is_some()) {
            (Ok(_), true) => process.warn(format_args!("{name} has been replaced;  following new file")),
            (Ok(_), false) if was_untailable => process.warn(format_args!("{name} has become accessible")),
            (Ok(_), false) => process.warn(format_args!("{name} has appeared;  following new file")),
            (Err(Errno::EISDIR), _) if !was_untailable => {
                let ending = if retry && by_name { "" } else { "; giving up on this name" };
                process.warn(format_args!("{name} has been replaced with an untailable file{ending}"));
            }
            (Err(errno), true) if retry => process.warn(format_args!("{name} has become inaccessible: {errno}")),
            (Err(errno), true) => process.warn(format_args!("{}: {errno}", quote::if_needed(self.name))),
            (Err(_), false) => {}
        }
        self.stream = opened.ok();
        self.stream.is_some()
    }
}
