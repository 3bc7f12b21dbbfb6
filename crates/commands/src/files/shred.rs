//! `shred`.

use std::io::SeekFrom;

use sunaba_process::{Command, Errno, OpenOptions, Opt, Outcome, Process};

use crate::report::{Context, for_each_operand};

pub(super) const COMMAND: Command =
    Command::new("shred", "Overwrite files, and perhaps remove them.", "[OPTION]... FILE...", run)
        .options(&[
            Opt::flag("f", "force", "make a file writable if need be"),
            Opt::value("n", "iterations", "N", "overwrite N times, not 3"),
            Opt::flag("u", "remove", "remove the files afterwards"),
            Opt::flag("v", "verbose", "name each pass"),
            Opt::flag("x", "exact", "do not round sizes up to a whole block"),
            Opt::flag("z", "zero", "finish with zeros"),
        ])
        .differences(&["Every pass but that of -z is random. In an overlay, the host's copy stays. There is no -s."]);

const BLOCK: usize = 4096;

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let random: u32 = args.last("iterations").map_or(Ok(3), |option| option.parse("number of passes"))?;
    let passes = u64::from(random) + u64::from(args.has("zero"));
    let overwrite = |name: &[u8]| -> Result<(), Errno> {
        let (fs, file) = (process.fs(), process.fs().metadata(name)?);
        if args.has("force") {
            fs.set_mode(name, file.mode | 0o200)?;
        }
        let stream = process.open(name, &OpenOptions { truncate: false, create: false, ..OpenOptions::WRITE })?;
        let size = if args.has("exact") { file.size } else { file.size.next_multiple_of(BLOCK as u64) };
        for pass in 1..=passes {
            let (mut block, is_random) = ([0; BLOCK], pass <= random.into());
            if args.has("verbose") {
                let filling = if is_random { "random" } else { "000000" };
                process.warn(format_args!("{}: pass {pass}/{passes} ({filling})...", bstr::BStr::new(name)));
            }
            process.check()?;
            stream.seek(SeekFrom::Start(0))?;
            for offset in (0..size).step_by(BLOCK) {
                if is_random {
                    fastrand::fill(&mut block);
                }
                stream.write_all(&block[..(size - offset).min(BLOCK as u64) as usize])?;
            }
        }
        if args.has("remove") { fs.remove_file(name) } else { Ok(()) }
    };
    for_each_operand(process, &args.operands, |name| overwrite(name).naming(name))
}
