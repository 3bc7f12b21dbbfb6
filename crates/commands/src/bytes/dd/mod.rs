//! `dd`.

mod operands;
mod statistics;

use std::io::SeekFrom;
use std::time::Instant;

use bstr::ByteSlice;
use sunaba_process::{Command, Disposition, Errno, Failure, OpenOptions, Outcome, Process, Signal, Stream};
use sunaba_text::quote::{self, always};

use self::operands::Operands;
use super::ebcdic;
use crate::report::{Context, report};

pub(super) const COMMAND: Command = Command::new("dd", "Copy bytes in blocks.", "[OPERAND]...", run)
    .details(
        "  if=FILE of=FILE        read and write these, not standard input and output\n\
         \x20 bs=N ibs=N obs=N       the size of blocks (512), such as 4K, 1M or 2x512\n\
         \x20 count=N skip=N seek=N  blocks to copy, to pass over in the input, and in the output; bytes if N ends with B\n\
         \x20 conv=LIST              notrunc sync swab lcase ucase block unblock (with cbs=N) sparse excl nocreat noerror fsync\n\
         \x20                        ascii ebcdic ibm\n\
         \x20 iflag=LIST oflag=LIST  append fullblock count_bytes skip_bytes seek_bytes nofollow sync\n\
         \x20 status=LEVEL           none, noxfer or progress",
    );

struct Copy<'a> {
    process: &'a Process,
    operands: &'a Operands<'a>,
    input: Stream,
    output: Stream,
    /// For input and output: the whole blocks, and the partial ones.
    records: [[u64; 2]; 2],
    written: u64,
    truncated: u64,
    /// Output that does not fill a block yet.
    pending: Vec<u8>,
    /// For `block` and `unblock`: the record so far, and whether it was too long.
    record: (Vec<u8>, bool),
    /// For `swab`: a byte that has no partner yet.
    odd: Option<u8>,
    sparse: bool,
    /// For `ebcdic` and `ibm`: what the output goes through last.
    table: Option<&'static [u8; 256]>,
    start: Instant,
    /// For `status=progress`: the seconds at the last report.
    reported: u64,
}

fn run(process: &mut Process) -> Outcome {
    let operands = Operands::parse(process, &process.parse_args()?.operands)?;
    if process.env.get("POSIXLY_CORRECT").is_none() {
        Signal::parse(b"USR1")
            .into_iter()
            .for_each(|signal| process.task().set_disposition(signal, Disposition::Catch));
    }
    process.reserve(operands.sizes.iter().flatten().fold(0, |sum: usize, &size| sum.saturating_add(size)))?;
    let open = |side: usize, options: OpenOptions| match operands.files[side] {
        Some(file) => process
            .open(file, &OpenOptions { no_follow: operands.has(["iflag", "oflag"][side], "nofollow"), ..options })
            .about("failed to open", file),
        None => process.stream(side as u32).context(|| always([&b"standard input"[..], b"standard output"][side])),
    };
    let seek = operands.seek.bytes(operands.block(1), operands.has("oflag", "seek_bytes"));
    let truncates = operands.files[1].is_some() && !operands.has("conv", "notrunc");
    let input = open(0, OpenOptions::READ)?;
    if operands.has("iflag", "directory") && !input.metadata()?.is_dir() {
        return match operands.files[0] {
            Some(file) => Err(Errno::ENOTDIR).about("failed to open", file),
            None => Err(Errno::ENOTDIR).about("setting flags for", b"standard input"),
        };
    }
    let (append, exclusive) = (operands.has("oflag", "append"), operands.has("conv", "excl"));
    if append && truncates {
        process.warn("you probably want conv=notrunc with oflag=append");
    }
    let create = !operands.has("conv", "nocreat");
    let output =
        open(1, OpenOptions { truncate: truncates && seek == 0, append, exclusive, create, ..OpenOptions::WRITE })?;
    let is_file = output.metadata().is_ok_and(|file| file.is_file());
    if truncates && seek > 0 && is_file {
        output.handle().set_len(seek).context(|| format!("failed to truncate to {seek} bytes in output file"))?;
    }
    let (records, written, truncated, pending, record, odd) = Default::default();
    let sparse = is_file && !append && operands.has("conv", "sparse");
    let tables = [("ebcdic", &ebcdic::FROM_ASCII), ("ibm", &ebcdic::IBM_FROM_ASCII)];
    let table = tables.into_iter().find(|table| operands.has("conv", table.0)).map(|table| table.1);
    let (operands, start) = (&operands, Instant::now());
    let mut copy = Copy {
        process,
        operands,
        input,
        output,
        records,
        written,
        truncated,
        pending,
        record,
        odd,
        sparse,
        table,
        start,
        reported: 0,
    };
    let status = report(process, copy.position(seek).and_then(|()| copy.transfer()))?;
    copy.summarize()?;
    Ok(status)
}

impl Copy<'_> {
    fn name(&self, side: usize) -> &[u8] {
        self.operands.files[side].unwrap_or([&b"standard input"[..], b"standard output"][side])
    }

    /// Passes over `skip` and `seek`.
    fn position(&self, seek: u64) -> Result<(), Failure> {
        let operands = self.operands;
        let forward =
            |stream: &Stream, count: u64| stream.seek(SeekFrom::Current(count.try_into().or(Err(Errno::EINVAL))?));
        let skip = operands.skip.bytes(operands.block(0), operands.has("iflag", "skip_bytes"));
        let reached = match forward(&self.input, skip) {
            Ok(offset) => !self.input.metadata().is_ok_and(|file| file.is_file() && file.size < offset),
            Err(_) => std::io::copy(&mut std::io::Read::take(self.input.clone(), skip), &mut std::io::sink())? == skip,
        };
        if skip > 0 && !reached && !operands.has("status", "none") {
            self.process.warn(format_args!("{}: cannot skip to specified offset", quote::if_needed(self.name(0))));
        }
        if seek > 0 {
            forward(&self.output, seek).context(|| format!("{}: cannot seek", quote::if_needed(self.name(1))))?;
        }
        Ok(())
    }

    /// Reads one block. A file or a device fills it, as it would on Linux; a pipe gives what it has.
    fn read(&self, block: &mut [u8], fills: bool) -> Result<usize, Errno> {
        let mut length = 0;
        while length < block.len() && (fills || length == 0) {
            let end = block.len().min(length + (1 << 20));
            match self.input.read(&mut block[length..end])? {
                0 => break,
                count => length += count,
            }
        }
        Ok(length)
    }

    fn transfer(&mut self) -> Result<(), Failure> {
        let (operands, size) = (self.operands, self.operands.block(0));
        let [sync, swab, lower, upper, block, unblock, ascii] =
            ["sync", "swab", "lcase", "ucase", "block", "unblock", "ascii"].map(|word| operands.has("conv", word));
        let width = operands.sizes[3].filter(|_| block || unblock);
        let fills = operands.has("iflag", "fullblock")
            || self.input.metadata().is_ok_and(|file| file.kind != sunaba_vfs::FileType::Fifo);
        // With `bs` and no conversion, each read is written as it came, short or not. Otherwise output is gathered into
        // whole blocks.
        let reblocks =
            operands.sizes[2].is_none() || swab || lower || upper || width.is_some() || ascii || self.table.is_some();
        let mut left = operands.count.map_or(u64::MAX, |count| count.bytes(size, operands.has("iflag", "count_bytes")));
        let (mut buffer, mut previous) = (vec![0; size], None);
        // A short read spoils a count of blocks.
        let counts_blocks = operands.count.is_some() || operands.skip.count > 0;
        let mut warns = counts_blocks && !reblocks && !fills && self.level() != Some(b"none");
        while left > 0 {
            let wanted = left.min(size as u64);
            left -= wanted;
            self.report_if_due()?;
            let mut length = match self.read(&mut buffer[..wanted as usize], fills).about("error reading", self.name(0))
            {
                Ok(0) => break,
                Ok(length) => length,
                // The block is passed over, if the input lets us.
                Err(failure)
                    if operands.has("conv", "noerror") && self.input.seek(SeekFrom::Current(wanted as i64)).is_ok() =>
                {
                    self.process.check()?;
                    self.process.warn(failure);
                    if !sync {
                        continue;
                    }
                    0
                }
                Err(failure) => return Err(failure),
            };
            if let Some(short) = previous.replace(length).filter(|&short| short < size && std::mem::take(&mut warns)) {
                let plural = if short == 1 { "" } else { "s" };
                self.process
                    .warn(format_args!("warning: partial read ({short} byte{plural}); suggest iflag=fullblock"));
            }
            self.records[0][usize::from(length < size)] += 1;
            if sync {
                buffer[std::mem::replace(&mut length, size)..].fill(if width.is_some() { b' ' } else { 0 });
            }
            let data = &mut buffer[..length];
            if !reblocks {
                self.write(data)?;
                continue;
            }
            if ascii {
                data.iter_mut().for_each(|byte| *byte = ebcdic::TO_ASCII[usize::from(*byte)]);
            }
            match (lower, upper) {
                (true, _) => data.make_ascii_lowercase(),
                (_, true) => data.make_ascii_uppercase(),
                _ => {}
            }
            let swapped = swab.then(|| self.swap_pairs(data));
            self.convert(swapped.as_deref().unwrap_or(data), width, block)?;
        }
        let odd = self.odd;
        self.convert(odd.as_slice(), width, block)?;
        if let (Some(width), false) = (width, self.record.0.is_empty()) {
            self.end_record(width, block);
        }
        self.drain(1)?;
        // A hole at the end was only sought over, which does not lengthen the file.
        if self.sparse && self.written > 0 {
            let end = std::io::Seek::stream_position(&mut self.output)?.max(self.output.metadata()?.size);
            self.output.handle().set_len(end)?;
        }
        let syncs = operands
            .words
            .iter()
            .any(|&(key, word)| word.ends_with(b"sync") && (key == b"oflag" || word.starts_with(b"f")));
        let synced = match self.output.metadata()? {
            _ if !syncs => Ok(()),
            file if file.is_file() => self.output.handle().sync(),
            _ if operands.has("conv", "fsync") || operands.has("conv", "fdatasync") => Err(Errno::EINVAL),
            _ => Ok(()),
        };
        synced.about("fsync failed for", self.name(1))
    }

    fn swap_pairs(&mut self, data: &[u8]) -> Vec<u8> {
        let mut swapped = [self.odd.as_slice(), data].concat();
        self.odd = if swapped.len() % 2 == 1 { swapped.pop() } else { None };
        swapped.chunks_exact_mut(2).for_each(<[u8]>::reverse);
        swapped
    }

    /// Adds to the output: as it is, or with lines made records of `width`, or the reverse.
    fn convert(&mut self, data: &[u8], width: Option<usize>, block: bool) -> Result<(), Failure> {
        let Some(width) = width else {
            self.pending.extend_from_slice(data);
            return self.drain(self.operands.block(1));
        };
        for &byte in data {
            let is_full = self.record.0.len() == width;
            if if block { byte == b'\n' } else { is_full } {
                self.end_record(width, block);
                self.drain(self.operands.block(1))?;
            }
            match (block, byte) {
                (true, b'\n') => {}
                (true, _) if is_full => self.truncated += u64::from(!std::mem::replace(&mut self.record.1, true)),
                _ => self.record.0.push(byte),
            }
        }
        Ok(())
    }

    fn end_record(&mut self, width: usize, block: bool) {
        let mut record = std::mem::take(&mut self.record).0;
        if block {
            record.resize(width, b' ');
        } else {
            record.truncate(record.trim_end_with(|letter| letter == ' ').len());
            record.push(b'\n');
        }
        self.pending.extend(record);
    }

    /// Writes the pending blocks that have at least `least` bytes.
    fn drain(&mut self, least: usize) -> Result<(), Failure> {
        let (mut pending, mut done) = (std::mem::take(&mut self.pending), 0);
        for block in pending.chunks(self.operands.block(1)).filter(|block| block.len() >= least) {
            self.write(block)?;
            done += block.len();
        }
        pending.drain(..done);
        self.pending = pending;
        Ok(())
    }

    fn write(&mut self, block: &[u8]) -> Result<(), Failure> {
        let translated = self.table.map(|table| block.iter().map(|&byte| table[usize::from(byte)]).collect::<Vec<_>>());
        let block = translated.as_deref().unwrap_or(block);
        let is_hole = self.sparse && block.iter().all(|&byte| byte == 0);
        if is_hole {
            self.output.seek(SeekFrom::Current(block.len() as i64)).map(drop)
        } else {
            self.output.write_all(block)
        }
        .context(|| {
            format!(
                "{} {}",
                if self.operands.sizes[2].is_some() || block.len() < self.operands.block(1) {
                    "error writing"
                } else {
                    "writing to"
                },
                always(self.name(1))
            )
        })?;
        self.records[1][usize::from(block.len() < self.operands.block(1))] += 1;
        self.written += block.len() as u64;
        Ok(())
    }
}
