//! `zgrep`: `gzip -dcf FILE | grep`, for each file.

use sunaba_process::{Arg, Command, Failure, Outcome, Parser, Process, Stage, run_pipeline};

pub(super) const COMMAND: Command =
    Command::new("zgrep", "Search files that may be gzipped.", "[GREP OPTION]... PATTERN [FILE]...", run)
        .failure_status(2);

fn run(process: &mut Process) -> Outcome {
    let mut parser = Parser::new(process, crate::grep::COMMANDS[0].options, &process.args()[1..]);
    let (mut options, mut files) = (Vec::new(), Vec::new());
    let (mut has_pattern, mut context) = (false, Vec::new());
    let name = sunaba_vfs::path::basename(process.name());
    let unpacker: &[u8] = match name {
        b"bzgrep" => b"/usr/bin/bzip2",
        b"xzgrep" => b"/usr/bin/xz",
        b"zstdgrep" => b"/usr/bin/zstd",
        _ => b"/usr/bin/gzip",
    };
    if let [b'z', letter @ (b'e' | b'f'), ..] = name {
        options.push(vec![b'-', letter.to_ascii_uppercase()]);
    }
    while let Some(arg) = parser.next_arg()? {
        match arg {
            Arg::Operand(operand) => files.push(operand),
            Arg::Option(option) if option.name.contains("recursive") => return Err(option.unsupported()),
            Arg::Option(option) => {
                has_pattern |= matches!(option.name, "regexp" | "file");
                match (option.letter, option.value) {
                    (Some(digit @ b'0'..=b'9'), _) => context.push(digit),
                    (None, Some(value)) => options.push([option.spelling().as_bytes(), b"=", value].concat()),
                    (_, value) => {
                        options.extend([option.spelling().into_bytes()].into_iter().chain(value.map(<[u8]>::to_vec)))
                    }
                }
            }
        }
    }
    options.extend((!context.is_empty()).then(|| [&b"-"[..], &context].concat()));
    if !has_pattern {
        let pattern = (!files.is_empty()).then(|| files.remove(0)).ok_or_else(|| Failure::usage("missing pattern"))?;
        options.extend([b"-e".to_vec(), pattern.to_vec()]);
    }
    if files.len() > 1 {
        options.insert(0, b"-H".to_vec());
    }
    let mut status = 1;
    for file in files.iter().copied().chain(files.is_empty().then_some(&b"-"[..])) {
        let label = (file != b"-").then(|| [b"--label=", file].concat());
        let unpack = [unpacker, b"-dcfq", b"--", file].map(<[u8]>::to_vec).to_vec();
        let search = [b"/usr/bin/grep".to_vec()].into_iter().chain(label).chain(options.iter().cloned()).collect();
        let stage = |args| Stage::new(process.fork(), |child| child.exec(args).unwrap_or(2));
        let exits = run_pipeline(process, vec![stage(unpack), stage(search)])?;
        status = match (status, exits[0].status(), exits[1].status()) {
            (2, ..) | (_, 1, _) | (_, _, 2..) => 2,
            (_, _, found) => status.min(found),
        };
    }
    Ok(status)
}
