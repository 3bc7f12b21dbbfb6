//! The listings of `unzip` and `zipinfo`.

use sunaba_process::{Failure, Output};
use sunaba_text::time::MONTHS;
use zip::{CompressionMethod, DateTime};

use crate::mode;

/// What the archive's directory says of a member.
pub(super) struct Member {
    pub index: usize,
    pub name: String,
    pub size: u64,
    pub stored_size: u64,
    pub method: CompressionMethod,
    pub checksum: u32,
    pub mode: Option<u32>,
    pub time: DateTime,
}

impl Member {
    fn date(&self) -> String {
        let time = self.time;
        format!("{}-{:02}-{:02} {:02}:{:02}", time.year(), time.month(), time.day(), time.hour(), time.minute())
    }

    fn method(&self, [stored, deflated, other]: [&'static str; 3]) -> &'static str {
        match self.method {
            CompressionMethod::Stored => stored,
            CompressionMethod::Deflated => deflated,
            _ => other,
        }
    }
}

/// The size unpacked, the size stored, and a count of files in words.
fn totals(members: &[Member]) -> (u64, u64, String) {
    let sum = |size: fn(&Member) -> u64| members.iter().map(size).fold(0, u64::saturating_add);
    let count = format!("{} file{}", members.len(), if members.len() == 1 { "" } else { "s" });
    (sum(|member| member.size), sum(|member| member.stored_size), count)
}

fn percent_saved(size: u64, stored: u64) -> f64 {
    if size == 0 { 0.0 } else { 100.0 * (1.0 - stored as f64 / size as f64) }
}

/// `unzip -l`.
pub(super) fn short(out: Output<'_>, members: &[Member], framed: bool) -> Result<(), Failure> {
    if framed {
        out.write_all(b"  Length      Date    Time    Name\n---------  ---------- -----   ----\n")?;
    }
    members.iter().try_for_each(|member| writeln!(out, "{:>9}  {}   {}", member.size, member.date(), member.name))?;
    let (size, _, count) = totals(members);
    if framed { writeln!(out, "---------{0:21}-------\n{size:>9}{0:21}{count}", "") } else { Ok(()) }
}

/// `unzip -v`.
pub(super) fn long(out: Output<'_>, members: &[Member], framed: bool) -> Result<(), Failure> {
    if framed {
        writeln!(out, " Length   Method    Size  Cmpr    Date    Time   CRC-32   Name")?;
        writeln!(out, "--------  ------  ------- ---- ---------- ----- --------  ----")?;
    }
    for member @ Member { name, size, stored_size, checksum, .. } in members {
        let (method, saved) = (member.method(["Stored", "Defl:N", "Unk"]), percent_saved(*size, *stored_size).round());
        writeln!(out, "{size:>8}  {method:7}{stored_size:>8} {saved:>3}% {} {checksum:08x}  {name}", member.date())?;
    }
    if framed {
        let (size, stored, count) = totals(members);
        writeln!(out, "--------          -------  ---{:28}-------", "")?;
        writeln!(out, "{size:>8}         {stored:>8} {:>3}%{:28}{count}", percent_saved(size, stored).round(), "")?;
    }
    Ok(())
}

/// `zipinfo`.
pub(super) fn like_ls(out: Output<'_>, members: &[Member], framed: bool) -> Result<(), Failure> {
    for member @ Member { name, size, time, .. } in members {
        let is_directory = name.ends_with('/');
        let mode = member.mode.unwrap_or(if is_directory { 0o755 } else { 0o644 });
        let kind = match mode & 0o170_000 {
            0o120_000 => 'l',
            _ if is_directory => 'd',
            _ => '-',
        };
        let (rights, method) = (mode::permissions(mode), member.method(["stor", "defN", "u???"]));
        let month = MONTHS.get(usize::from(time.month()).wrapping_sub(1)).map_or("???", |month| &month[..3]);
        let (year, day, hour, minute) = (time.year() % 100, time.day(), time.hour(), time.minute());
        write!(out, "{kind}{rights}  3.0 unx {size:>8} b- {method} ")?;
        writeln!(out, "{year:02}-{month}-{day:02} {hour:02}:{minute:02} {name}")?;
    }
    if framed {
        let (size, stored, count) = totals(members);
        let saved = percent_saved(size, stored);
        writeln!(out, "{count}, {size} bytes uncompressed, {stored} bytes compressed:  {saved:.1}%")?;
    }
    Ok(())
}
