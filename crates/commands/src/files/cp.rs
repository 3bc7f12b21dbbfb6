//! `cp`.

use bstr::ByteSlice;
use sunaba_process::{Command, Errno, Failure, Given, Opt, Outcome, Parsed, Process};
use sunaba_text::quote;
use sunaba_vfs::walk::Follow;
use sunaba_vfs::{Metadata, path};

use super::backup::{self, Backup};
use super::copy::{Copier, Method, Options, Overwrite};
use super::targets::{self, Targets, inside, is_same_name};
use crate::report::{Context, for_each_operand};

pub(super) const COMMAND: Command = Command::new("cp", "Copy files and directories.", targets::FORMS, run)
    .options(&[
        Opt::flag("a", "archive", "same as -dR --preserve=all"),
        Opt::flag("", "attributes-only", "leave the contents out"),
        backup::BACKUP,
        backup::BACKUP_DEFAULT,
        Opt::flag("", "copy-contents", "with -R, read pipes and devices too"),
        Opt::flag("d", "", "same as -P --preserve=links"),
        Opt::flag("f", "force", "remove a destination that cannot be opened"),
        Opt::flag("i", "interactive", "ask before overwriting"),
        Opt::flag("H", "", "follow the links that are operands"),
        Opt::flag("l", "link", "make hard links, not copies"),
        Opt::flag("L", "dereference", "follow all links"),
        Opt::flag("n", "no-clobber", "never overwrite"),
        Opt::flag("P", "no-dereference", "copy links as links"),
        Opt::flag("p", "", "same as --preserve=mode,ownership,timestamps"),
        Opt::optional("", "preserve", "LIST", "keep mode, ownership, timestamps, links or all"),
        Opt::value("", "no-preserve", "LIST", "do not keep these"),
        Opt::flag("", "parents", "repeat the source's whole path under DIRECTORY"),
        Opt::flag("Rr", "recursive", "copy directories and what they hold"),
        Opt::optional("", "reflink", "WHEN", "auto or never; files cannot be cloned"),
        Opt::flag("", "remove-destination", "remove a destination before writing it"),
        Opt::value("", "sparse", "WHEN", "auto, always or never"),
        Opt::flag("", "strip-trailing-slashes", "drop slashes from the end of each source"),
        Opt::flag("s", "symbolic-link", "make symbolic links, not copies"),
        backup::SUFFIX,
        targets::INTO,
        targets::ONTO,
        Opt::flag("u", "update", "overwrite only what is older than its source"),
        Opt::flag("v", "verbose", "print each copy"),
        Opt::flag("x", "one-file-system", "do not enter other mounts"),
        super::CONTEXT,
    ])
    .differences(&["Holes in a file are kept whatever --sparse says, and none are made."]);

fn preserve(options: &mut Options, given: &Given<'_>, keep: bool) -> Result<(), Failure> {
    const NAMES: [&str; 7] = ["mode", "timestamps", "ownership", "links", "context", "xattr", "all"];
    for word in given.value.unwrap_or(b"mode,ownership,timestamps").split_str(",") {
        let name = Given { value: Some(word), ..*given }.choose(&NAMES.map(|name| (name, name)))?;
        if matches!(name, "mode" | "all") {
            (options.keep_mode, options.default_mode) = (keep, !keep);
        }
        if matches!(name, "timestamps" | "all") {
            options.keep_times = keep;
        }
        if matches!(name, "ownership" | "all") {
            options.keep_owner = keep;
        }
        if matches!(name, "links" | "all") {
            options.keep_links = keep;
        }
        if name == "context" && keep {
            return Err(Failure::new("cannot preserve security context without an SELinux-enabled kernel"));
        }
    }
    Ok(())
}

fn read_options(process: &Process, args: &Parsed<'_>) -> Result<Options, Failure> {
    let mut options = Options { backup: Backup::from_args(process, args)?, ..Options::default() };
    let mut follow = None;
    for option in &args.options {
        match option.name {
            "archive" => {
                preserve(&mut options, &Given { value: Some(b"all"), ..*option }, true)?;
                (options.recursive, follow) = (true, Some(Follow::Never));
            }
            "attributes-only" => options.attributes_only = true,
            "d" => (options.keep_links, follow) = (true, Some(Follow::Never)),
            "force" => options.force = true,
            "interactive" => options.overwrite = Overwrite::Ask,
            "no-clobber" => options.overwrite = Overwrite::Never,
            "H" => follow = Some(Follow::Root),
            "dereference" => follow = Some(Follow::Always),
            "no-dereference" => follow = Some(Follow::Never),
            "link" => options.method = Method::HardLink,
            "symbolic-link" => options.method = Method::Symlink,
            "p" | "preserve" | "no-preserve" => preserve(&mut options, option, option.name != "no-preserve")?,
            "recursive" => options.recursive = true,
            "reflink" => {
                options.must_clone =
                    option.value.is_none() || option.choose(&[("auto", false), ("always", true), ("never", false)])?
            }
            "sparse" => option.choose(&[("never", ()), ("auto", ()), ("always", ())])?,
            "remove-destination" => options.remove_destination = true,
            "update" => options.only_newer = true,
            "verbose" => options.verbose = true,
            "one-file-system" => options.one_file_system = true,
            _ => {}
        }
    }
    if args.has("link") && args.has("symbolic-link") {
        return Err(Failure::usage("cannot make both hard and symbolic links"));
    }
    if options.must_clone && args.last("sparse").is_some_and(|option| !b"auto".starts_with(option.bytes())) {
        return Err(Failure::usage("--reflink can be used only with --sparse=auto"));
    }
    super::mv::check_backup(&options)?;
    let keeps_links = options.recursive && options.method != Method::HardLink;
    options.follow = follow.unwrap_or(if keeps_links { Follow::Never } else { Follow::Always });
    options.read_special = !options.recursive || args.has("copy-contents");
    Ok(options)
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let options = read_options(process, &args)?;
    let targets = Targets::from_args(process, &args)?;
    if args.has("parents") && !targets.into_directory {
        return Err(Failure::usage("with --parents, the destination must be a directory"));
    }
    // `cp --force --backup file file` is how one asks for just a backup.
    let own_backup = options.backup.clone().filter(|_| options.force && !targets.into_directory);
    let backs_up_itself = own_backup.filter(|_| is_same_name(process, targets.sources[0], targets.destination));
    if let Some(backup) =
        backs_up_itself.filter(|_| process.fs().metadata(targets.destination).is_ok_and(|m| m.is_file()))
    {
        let mut copier = Copier::new(process, Options { backup: None, ..options });
        return copier.copy(targets.sources[0], &backup.name(process, targets.destination)).map(|_| 0);
    }
    let mut copier = Copier::new(process, options);
    for_each_operand(process, targets.sources, |source| {
        let source = if args.has("strip-trailing-slashes") { path::trim_trailing_slashes(source) } else { source };
        if !args.has("parents") {
            return copier.copy(source, &targets.of(source)).map(drop);
        }
        let below = |source: &[u8]| inside(targets.destination, source.trim_start_with(|letter| letter == '/'));
        let parents = make_parents(process, source, below, &copier.options)?;
        let copied = copier.copy(source, &below(path::trim_trailing_slashes(source)));
        for Parent { path, original, mode } in parents.iter().rev() {
            mode.map_or(Ok(()), |mode| process.fs().set_mode(path, mode)).about("setting permissions for", path)?;
            copier.keep_attributes(path, original)?;
        }
        copied.map(drop)
    })
}

/// A directory above a copy.
struct Parent {
    path: Vec<u8>,
    original: Metadata,
    /// The mode that it is to end with, if it is new.
    mode: Option<u32>,
}

/// Makes the directories above `source` in the destination, and lists them all.
fn make_parents(
    process: &Process,
    source: &[u8],
    below: impl Fn(&[u8]) -> Vec<u8>,
    options: &Options,
) -> Result<Vec<Parent>, Failure> {
    let (fs, mut parents) = (process.fs(), Vec::new());
    for end in memchr::memchr_iter(b'/', path::trim_trailing_slashes(source)).filter(|&end| end > 0) {
        let (from, to) = (&source[..end], below(&source[..end]));
        let original = fs.metadata(from).and_then(|file| if file.is_dir() { Ok(file) } else { Err(Errno::ENOTDIR) });
        let original = original.about("failed to get attributes of", from)?;
        let [mode, interim] = options.directory_modes(&original);
        let mode = match fs.metadata(&to) {
            Ok(existing) if existing.is_dir() => None,
            Ok(_) => return Err(Failure::new(format_args!("{} exists but is not a directory", quote::always(&to)))),
            Err(_) => {
                fs.create_dir(&to, interim).about("cannot make directory", &to).map(|()| Some(mode & !process.umask))?
            }
        };
        if options.verbose && mode.is_some() {
            process.stdout().write_line(&[from, b" -> ", &to].concat(), b'\n')?;
        }
        // These stand for directories that are not part of the copy.
        if !matches!(path::basename(from), b"." | b"..") {
            parents.push(Parent { path: to, original, mode });
        }
    }
    // If the last was there already, all are left as they are.
    Ok(if parents.last().is_some_and(|last| last.mode.is_some()) { parents } else { Vec::new() })
}
