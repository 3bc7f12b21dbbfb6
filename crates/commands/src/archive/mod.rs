//! Archives and compression.

use sunaba_process::Command;

mod codec;
mod compress;
mod destination;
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
    zip::UNZIP,
    zip::ZIP,
];
