//! `find`.

use sunaba_process::{Command, Failure, Outcome, Process};
use sunaba_text::quote::curly;
use sunaba_vfs::walk::Follow;

use super::parse::{looks_like_expression, parse};
use super::search::Search;
use crate::report::Context;

pub(super) const COMMAND: Command =
    Command::new("find", "Walk trees, and test or act on each file.", "[-H] [-L] [-P] [PATH]... [EXPRESSION]", run)
        .details(
            "Operators: ( )  ! -not  -a -and  -o -or  ,\n\
             Options:   -maxdepth N  -mindepth N  -depth  -xdev  -follow  -daystart  -regextype TYPE  -files0-from FILE\n\
             Names:     -name -iname -path -ipath -lname -ilname GLOB  -regex -iregex REGEX (of the whole path)\n\
             Kinds:     -type -xtype [fdlpcbs,]  -empty  -readable  -writable  -executable  -perm [-/]MODE  -fstype TYPE\n\
             Numbers:   -size N[cwbkMG]  -links N  -inum N  -uid N  -gid N  (+N is more, -N is less)\n\
             Times:     -mtime -atime -ctime DAYS  -mmin -amin -cmin MINUTES  -newer FILE  -newermt DATE  -newerXY  -used N\n\
             Others:    -user -group NAME  -nouser  -nogroup  -samefile FILE  -true  -false\n\
             Actions:   -print  -print0  -printf FORMAT  -ls  -fprint -fprint0 -fls FILE  -fprintf FILE FORMAT\n\
             \x20          -delete  -prune  -quit  -exec -execdir -ok -okdir COMMAND ;  -exec -execdir COMMAND {} +",
        )
        .differences(&["Each directory is walked in order of name.", "-D is refused."]);

fn run(process: &mut Process) -> Outcome {
    let (mut args, mut follow) = (&process.args()[1..], Follow::Never);
    while let Some((first, rest)) = args.split_first() {
        match &first[..] {
            b"-P" => follow = Follow::Never,
            b"-H" => follow = Follow::Root,
            b"-L" => follow = Follow::Always,
            b"-D" => return Err(Failure::new("option '-D' is not supported in this sandbox")),
            b"--" | [b'-', b'O', b'0'..=b'9', ..] => {}
            _ => break,
        }
        args = rest;
    }
    let (roots, words) =
        args.split_at(args.iter().position(|arg| looks_like_expression(arg, true)).unwrap_or(args.len()));
    let (plan, expression) = parse(process, words, follow)?;
    let mut search = Search::new(process, &plan);
    match (&plan.roots_file, roots) {
        (Some(_), [extra, ..]) => {
            process.warn(format_args!("extra operand {}", curly(extra)));
            return Err(Failure::new("file operands cannot be combined with -files0-from"));
        }
        (Some(file), []) => {
            let mut input = process.input(file).context(|| format!("cannot open {} for reading", curly(file)))?;
            while let Some(root) = input.next_record(0)? {
                search.walk(root, &expression)?;
            }
        }
        (None, []) => search.walk(b".", &expression)?,
        (None, roots) => roots.iter().try_for_each(|root| search.walk(root, &expression))?,
    }
    search.finish()
}
