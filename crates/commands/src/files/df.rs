//! `df`.

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Parsed, Process};
use sunaba_text::{quote, utf8};
use sunaba_vfs::{MountInfo, MountKind};

use super::units::Unit;
use super::volume::{Space, type_name};
use crate::report::{Context, report};

pub(super) const COMMAND: Command =
    Command::new("df", "Print the space that is used and free on each mount.", "[OPTION]... [FILE]...", run)
        .options(&[
            Opt::flag("a", "all", "include /dev and /usr/bin"),
            Opt::value("B", "block-size", "SIZE", "print sizes in this unit"),
            Opt::flag("h", "human-readable", "print sizes such as 4.0K and 12M"),
            Opt::flag("H", "si", "the same, in powers of 1000"),
            Opt::flag("i", "inodes", "count files, not bytes"),
            Opt::flag("k", "", "same as -B1K"),
            Opt::flag("m", "", "same as -B1M"),
            Opt::flag("l", "local", "list only local mounts, which all are"),
            Opt::flag("", "no-sync", "does nothing"),
            Opt::optional("", "output", "FIELDS", "print these fields, or all"),
            Opt::flag("P", "portability", "use POSIX's headings"),
            Opt::flag("", "sync", "does nothing"),
            Opt::flag("", "total", "end with the total"),
            Opt::value("t", "type", "TYPE", "list only mounts of this type"),
            Opt::flag("T", "print-type", "print the types"),
            Opt::value("x", "exclude-type", "TYPE", "leave out mounts of this type"),
            Opt::flag("v", "", "does nothing"),
        ])
        .details("Fields: source fstype itotal iused iavail ipcent size used avail pcent file target.")
        .differences(&["Sizes are the sandbox's quotas, not those of the host's disks."]);

/// Each field's name, heading and least width. Those with numbers are aligned right.
const FIELDS: [(&str, &str, usize); 12] = [
    ("source", "Filesystem", 14),
    ("fstype", "Type", 4),
    ("itotal", "Inodes", 5),
    ("iused", "IUsed", 5),
    ("iavail", "IFree", 5),
    ("ipcent", "IUse%", 4),
    ("size", "Size", 5),
    ("used", "Used", 5),
    ("avail", "Avail", 5),
    ("pcent", "Use%", 4),
    ("file", "File", 0),
    ("target", "Mounted on", 0),
];

struct Row<'a> {
    source: &'a str,
    kind: &'a str,
    space: Space,
    file: &'a [u8],
    target: Vec<u8>,
}

impl<'a> Row<'a> {
    fn new(mount: MountInfo, file: &'a [u8]) -> Self {
        Self {
            source: type_name(&mount),
            kind: type_name(&mount),
            space: Space::of(&mount),
            file,
            target: mount.target,
        }
    }

    fn cell(&self, field: &str, unit: &Unit) -> String {
        let (space, field, unit) = match (field.strip_prefix('i'), unit) {
            (Some(field), Unit::Fixed(..)) => (self.space.inodes(), field, &Unit::bytes(1)),
            (Some(field), _) => (self.space.inodes(), field, unit),
            (None, _) => (self.space, field, unit),
        };
        match field {
            "source" => self.source.into(),
            "fstype" => self.kind.into(),
            "size" | "total" => unit.format(space.total),
            "used" => unit.format(space.used),
            "avail" => unit.format(space.free()),
            "pcent" if space.total == 0 => "-".into(),
            "pcent" => format!("{}%", (u128::from(space.used) * 100).div_ceil(space.total.into())),
            "file" => self.file.to_str_lossy().into(),
            _ => self.target.to_str_lossy().into(),
        }
    }
}

fn chosen_fields(args: &Parsed<'_>) -> Result<Vec<usize>, Failure> {
    if !args.has("output") {
        let numbers = if args.has("inodes") { 2..6 } else { 6..10 };
        return Ok((0..1 + usize::from(args.has("print-type"))).chain(numbers).chain([11]).collect());
    }
    if let Some(other) =
        args.options.iter().find(|option| matches!(option.name, "inodes" | "portability" | "print-type"))
    {
        return Err(Failure::usage(format_args!("options {} and --output are mutually exclusive", other.spelling())));
    }
    let lists = args.options.iter().filter(|option| option.name == "output").filter_map(|option| option.value);
    let fields = lists.flat_map(|list| list.split_str(",")).map(|name| {
        let unknown = || Failure::usage(format_args!("option --output: field {} unknown", quote::curly(name)));
        FIELDS.iter().position(|field| field.0.as_bytes() == name).ok_or_else(unknown)
    });
    let fields = fields.collect::<Result<Vec<_>, _>>()?;
    if let Some(at) = (1..fields.len()).find(|&at| fields[..at].contains(&fields[at])) {
        let name = quote::curly(FIELDS[fields[at]].0.as_bytes());
        return Err(Failure::usage(format_args!("option --output: field {name} used more than once")));
    }
    Ok(if fields.is_empty() { (0..FIELDS.len()).collect() } else { fields })
}

fn heading(field: usize, unit: &Unit, args: &Parsed<'_>) -> String {
    match (FIELDS[field].0, unit) {
        ("size", Unit::Fixed(size, _)) if args.has("portability") => format!("{size}-blocks"),
        ("size", Unit::Fixed(size, _)) => {
            let is_decimal = size % 1024 != 0 && (size % 1000 == 0 || *size < 1000);
            let text = Unit::Human(if is_decimal { 1000 } else { 1024 }).format(*size).replace(".0", "");
            format!("{text}{}-blocks", if is_decimal { "B" } else { "" })
        }
        ("avail", Unit::Fixed(..)) if !args.has("output") => "Available".into(),
        ("pcent", Unit::Fixed(..)) if args.has("portability") => "Capacity".into(),
        _ => FIELDS[field].1.into(),
    }
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let mut unit =
        if args.has("portability") { Unit::usual(process) } else { Unit::for_blocks(process, "DF_BLOCK_SIZE") };
    for option in &args.options {
        match option.name {
            "type" if args.options.iter().any(|other| other.name == "exclude-type" && other.value == option.value) => {
                let name = quote::curly(option.bytes());
                return Err(Failure::new(format_args!("file system type {name} both selected and excluded")));
            }
            "block-size" => unit = Unit::from_option(option)?,
            "human-readable" => unit = Unit::Human(1024),
            "si" => unit = Unit::Human(1000),
            "k" => unit = Unit::bytes(1 << 10),
            "m" => unit = Unit::bytes(1 << 20),
            _ => {}
        }
    }
    let (fields, mut rows, mut status) = (chosen_fields(&args)?, Vec::new(), 0);
    for file in &args.operands {
        status |=
            report(process, process.fs().mount_of(file).naming(file).map(|mount| rows.push(Row::new(mount, file))))?;
    }
    if args.operands.is_empty() {
        let is_real = |mount: &MountInfo| {
            args.has("all")
                || (mount.kind != MountKind::Devices && !matches!(&mount.target[..], b"/usr/bin" | b"/proc"))
        };
        rows.extend(process.system().fs.mounts().into_iter().filter(is_real).map(|mount| Row::new(mount, b"-")));
    }
    let names = |name, row: &Row<'_>| {
        args.options.iter().any(|option| option.name == name && option.bytes() == row.kind.as_bytes())
    };
    rows.retain(|row| (!args.has("type") || names("type", row)) && !names("exclude-type", row));
    if rows.is_empty() {
        return if status == 0 { Err(Failure::new("no file systems processed")) } else { Ok(status) };
    }
    if args.has("total") {
        let sum = |part: fn(Space) -> u64| rows.iter().map(|row| part(row.space)).fold(0, u64::saturating_add);
        let space = Space { total: sum(|space| space.total), used: sum(|space| space.used) };
        let target = if fields.contains(&0) { "-" } else { "total" };
        rows.push(Row { source: "total", kind: "-", space, file: b"-", target: target.into() });
    }
    let mut table = vec![fields.iter().map(|&field| heading(field, &unit, &args)).collect::<Vec<_>>()];
    table.extend(rows.iter().map(|row| fields.iter().map(|&field| row.cell(FIELDS[field].0, &unit)).collect()));
    for row in &table {
        for (column, (cell, &field)) in row.iter().zip(&fields).enumerate() {
            let width = table.iter().map(|row| utf8::width(row[column].as_bytes())).fold(FIELDS[field].2, usize::max);
            let padding = " ".repeat(width - utf8::width(cell.as_bytes()));
            match (matches!(field, 2..10), column + 1 == fields.len()) {
                (true, is_last) => write!(process.stdout(), "{padding}{cell}{}", if is_last { '\n' } else { ' ' }),
                (false, true) => writeln!(process.stdout(), "{cell}"),
                (false, false) => write!(process.stdout(), "{cell}{padding} "),
            }?;
        }
    }
    Ok(status)
}
