//! Archives and compression.

use sunaba_process::Command;

mod codec;
mod compress;
mod destination;
mod gzip;
mod tar;
mod zgrep;
mod zip;

pub(crate) static COMMANDS: &[Command] = &[
    compress::BZIP2,
    compress::BZIP2.alias("bunzip2", "Unpack .bz2 files."),
    compress::BZIP2.alias("bzcat", "Print .bz2 files unpacked."),
    compress::GZIP,
    compress::GZIP.alias("gunzip", "Unpack .gz files."),
    compress::GZIP.alias("zcat", "Print .gz files unpacked."),
    compress::XZ,
    compress::XZ.alias("unxz", "Unpack .xz files."),
    compress::XZ.alias("xzcat", "Print .xz files unpacked."),
    compress::ZSTD,
    compress::ZSTD.alias("unzstd", "Unpack .zst files."),
    compress::ZSTD.alias("zstdcat", "Print .zst files unpacked."),
    tar::COMMAND,
    zgrep::COMMAND,
    zgrep::COMMAND.alias("bzgrep", "Search files that may be packed with bzip2."),
    zgrep::COMMAND.alias("xzgrep", "Search files that may be packed with xz."),
    zgrep::COMMAND.alias("zegrep", "Same as zgrep -E."),
    zgrep::COMMAND.alias("zfgrep", "Same as zgrep -F."),
    zgrep::COMMAND.alias("zstdgrep", "Search files that may be packed with zstd."),
    zip::UNZIP,
    zip::UNZIP.alias("zipinfo", "Same as unzip -Z."),
    zip::ZIP,
];
