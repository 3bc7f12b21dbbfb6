//! Formats that are known by their first bytes.

use bstr::ByteSlice;
use sunaba_text::time::{jiff::tz::TimeZone, strftime, timestamp};

use super::Verdict;

const UNKNOWN: &str = "application/octet-stream";

/// Formats of which only the name is told: an offset, the bytes there, the description and the media type.
const SIGNATURES: &[(usize, &[u8], &str, &str)] = &[
    (0, b"\x7fSUNABA\0", "sunaba built-in program, executable", "application/x-executable"),
    (257, b"ustar  \0", "POSIX tar archive (GNU)", "application/x-tar"),
    (257, b"ustar\0", "POSIX tar archive", "application/x-tar"),
    (0, b"PK\x05\x06", "Zip archive data (empty)", "application/zip"),
    (0, b"\x28\xb5\x2f\xfd", "Zstandard compressed data (v0.8+), Dictionary ID: None", "application/zstd"),
    (0, b"\x04\x22\x4d\x18", "LZ4 compressed data (v1.4+)", "application/x-lz4"),
    (0, b"Rar!\x1a\x07\x01", "RAR archive data, v5", "application/x-rar"),
    (0, b"Rar!\x1a\x07", "RAR archive data", "application/x-rar"),
    (0, b"!<arch>\n", "current ar archive", "application/x-archive"),
    (0, b"\0asm\x01\0\0\0", "WebAssembly (wasm) binary module version 0x1 (MVP)", "application/wasm"),
    (0, b"\xca\xfe\xba\xbe", "compiled Java class data", "application/x-java-applet"),
    (0, b"\xcf\xfa\xed\xfe", "Mach-O 64-bit executable", "application/x-mach-binary"),
    (0, b"MZ\x90\0", "PE32 executable, for MS Windows", "application/vnd.microsoft.portable-executable"),
    (0, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Composite Document File V2 Document", "application/x-ole-storage"),
    (0, b"PAR1", "Apache Parquet", UNKNOWN),
    (0, b"\x93NUMPY", "NumPy array", UNKNOWN),
    (0, b"\x89HDF\r\n\x1a\n", "Hierarchical Data Format (version 5) data", "application/x-hdf5"),
    (0, b"II*\0", "TIFF image data, little-endian", "image/tiff"),
    (0, b"MM\0*", "TIFF image data, big-endian", "image/tiff"),
    (0, b"\0\0\x01\0", "MS Windows icon resource", "image/vnd.microsoft.icon"),
    (0, b"8BPS", "Adobe Photoshop Image", "image/vnd.adobe.photoshop"),
    (8, b"WEBPVP8", "RIFF (little-endian) data, Web/P image", "image/webp"),
    (8, b"AVI LIST", "RIFF (little-endian) data, AVI", "video/x-msvideo"),
    (4, b"ftypisom", "ISO Media, MP4 Base Media v1 [ISO 14496-12:2003]", "video/mp4"),
    (4, b"ftypmp42", "ISO Media, MP4 v2 [ISO 14496-14]", "video/mp4"),
    (4, b"ftypqt  ", "ISO Media, Apple QuickTime movie", "video/quicktime"),
    (4, b"ftypM4A ", "ISO Media, Apple iTunes ALAC/AAC-LC (.M4A) Audio", "audio/x-m4a"),
    (4, b"ftypheic", "ISO Media, HEIF Image HEVC Main or Main Still Picture Profile", "image/heic"),
    (4, b"ftypavif", "ISO Media, AVIF Image", "image/avif"),
    (0, b"\x1a\x45\xdf\xa3", "Matroska data", "video/x-matroska"),
    (0, b"OggS\0", "Ogg data", "audio/ogg"),
    (0, b"fLaC\0", "FLAC audio bitstream data", "audio/flac"),
    (0, b"\xff\xfb", "MPEG ADTS, layer III, v1", "audio/mpeg"),
    (0, b"MThd\0", "Standard MIDI data", "audio/midi"),
    (0, b"#!AMR\n", "Adaptive Multi-Rate Codec (GSM telephony)", "audio/amr"),
    (0, b"\0\x01\0\0\0", "TrueType Font data", "font/sfnt"),
    (0, b"OTTO\0", "OpenType font data", "application/vnd.ms-opentype"),
    (0, b"wOFF", "Web Open Font Format", "font/woff"),
    (0, b"wOF2", "Web Open Font Format (Version 2)", "font/woff2"),
    (0, b"{\\rtf1\\ansi", "Rich Text Format data, version 1, ANSI", "text/rtf"),
    (0, b"-----BEGIN CERTIFICATE-----", "PEM certificate", "text/plain"),
    (0, b"-----BEGIN RSA PRIVATE", "PEM RSA private key", "text/plain"),
    (0, b"-----BEGIN OPENSSH PRIVATE", "OpenSSH private key", "text/plain"),
];

/// Formats within zip files: what their first entries hold, the description and the media type.
const ZIP_FORMATS: [(&str, &str, &str); 5] = [
    ("mimetypeapplication/epub+zip", "EPUB document", "application/epub+zip"),
    (
        "word/document.xml",
        "Microsoft Word 2007+",
        "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ),
    ("xl/work", "Microsoft Excel 2007+", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    (
        "ppt/presentation.xml",
        "Microsoft PowerPoint 2007+",
        "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    ),
    ("META-INF/MANIFEST.MF", "Java archive data (JAR)", "application/java-archive"),
];

fn big(data: &[u8], at: usize, size: usize) -> Option<u32> {
    Some(data.get(at..at + size)?.iter().fold(0, |value, &byte| value << 8 | u32::from(byte)))
}

fn little(data: &[u8], at: usize, size: usize) -> Option<u32> {
    big(data, at, size).map(|value| value.swap_bytes() >> (32 - 8 * size))
}

/// The name that a table gives a number.
fn named(number: u32, names: &[(u32, &'static str)]) -> &'static str {
    names.iter().find(|name| name.0 == number).map_or("unknown", |name| name.1)
}

pub(super) fn identify(data: &[u8], is_whole: bool) -> Option<Verdict> {
    let has = |at: usize, bytes: &[u8]| data.get(at..).is_some_and(|rest| rest.starts_with(bytes));
    if let Some(known) = SIGNATURES.iter().find(|known| has(known.0, known.1)) {
        return Some(Verdict::binary(known.2, known.3));
    }
    let (description, media_type) = match data {
        [0x1f, 0x8b, 8, ..] => (gzip(data, is_whole)?, "application/gzip"),
        [b'B', b'Z', b'h', size @ b'1'..=b'9', ..] => {
            (format!("bzip2 compressed data, block size = {}00k", char::from(*size)), "application/x-bzip2")
        }
        _ if has(0, b"\xfd7zXZ\0") => {
            let check = named(big(data, 7, 1)?, &[(0, "NONE"), (1, "CRC32"), (4, "CRC64"), (10, "SHA-256")]);
            (format!("XZ compressed data, checksum {check}"), "application/x-xz")
        }
        [b'7', b'z', 0xbc, 0xaf, 0x27, 0x1c, major, minor, ..] => {
            (format!("7-zip archive data, version {major}.{minor}"), "application/x-7z-compressed")
        }
        _ if has(0, b"PK\x03\x04") => {
            // Any zip could hold such a name, so a mark of the format is needed too. The first name is at offset 30.
            if let Some(known) = ZIP_FORMATS.iter().find(|known| {
                data.contains_str(known.0)
                    && (has(30, b"mimetype") || has(30, b"META-INF") || data.contains_str("[Content_Types].xml"))
            }) {
                return Some(Verdict::binary(known.1, known.2));
            }
            let (version, method) = (
                little(data, 4, 1)?,
                named(little(data, 8, 2)?, &[(0, "store"), (8, "deflate"), (12, "bzip2"), (14, "lzma")]),
            );
            (
                format!(
                    "Zip archive data, at least v{}.{} to extract, compression method={method}",
                    version / 10,
                    version % 10
                ),
                "application/zip",
            )
        }
        _ if has(0, b"\x89PNG\r\n\x1a\n") => (png(data)?, "image/png"),
        [0xff, 0xd8, 0xff, ..] => (jpeg(data), "image/jpeg"),
        [b'G', b'I', b'F', b'8', version, b'a', ..] => (
            format!(
                "GIF image data, version 8{}a, {} x {}",
                char::from(*version),
                little(data, 6, 2)?,
                little(data, 8, 2)?
            ),
            "image/gif",
        ),
        [b'B', b'M', ..] if has(14, b"\x28\0\0\0") => {
            let (width, height, bits) =
                (little(data, 18, 4)?, little(data, 22, 4)?.cast_signed(), little(data, 28, 2)?);
            (format!("PC bitmap, Windows 3.x format, {width} x {height} x {bits}"), "image/bmp")
        }
        _ if has(0, b"RIFF") && has(8, b"WAVEfmt ") => {
            let (bits, channels, rate) = (
                little(data, 34, 2)?,
                named(little(data, 22, 2)?, &[(1, "mono"), (2, "stereo")]),
                little(data, 24, 4)?,
            );
            let coding = named(little(data, 20, 2)?, &[(1, "Microsoft PCM"), (3, "IEEE Float")]);
            (
                format!("RIFF (little-endian) data, WAVE audio, {coding}, {bits} bit, {channels} {rate} Hz"),
                "audio/x-wav",
            )
        }
        [b'I', b'D', b'3', major @ 2..=4, minor, ..] => {
            (format!("Audio file with ID3 version 2.{major}.{minor}"), "audio/mpeg")
        }
        _ if has(0, b"%PDF-") => (format!("PDF document, version {}", data.get(5..8)?.as_bstr()), "application/pdf"),
        _ if has(0, b"SQLite format 3\0") => (sqlite(data)?, "application/vnd.sqlite3"),
        [0x7f, b'E', b'L', b'F', class, 1, ..] => {
            let kind = named(
                little(data, 16, 2)?,
                &[(1, "relocatable"), (2, "executable"), (3, "shared object"), (4, "core file")],
            );
            let machine =
                named(little(data, 18, 2)?, &[(3, "Intel 80386"), (40, "ARM"), (62, "x86-64"), (183, "ARM aarch64")]);
            (format!("ELF {}-bit LSB {kind}, {machine}", u32::from(*class) * 32), "application/x-executable")
        }
        _ => return None,
    };
    Some(Verdict::binary(description, media_type))
}

fn gzip(data: &[u8], is_whole: bool) -> Option<String> {
    let mut facts = vec!["gzip compressed data".into()];
    // Flag 8 says that there is a name. It is at offset 10 only if flag 4 puts no extra field before it.
    if big(data, 3, 1)? & 0x0c == 8 {
        facts.push(format!("was \"{}\"", data.get(10..)?.split_once_str("\0")?.0.as_bstr()));
    }
    if let seconds @ 1.. = little(data, 4, 4)? {
        let mut time = b"last modified: ".to_vec();
        strftime(&mut time, b"%c", timestamp(seconds.into(), 0), &TimeZone::UTC);
        facts.push(time.to_str_lossy().into());
    }
    if let level @ (2 | 4) = big(data, 8, 1)? {
        facts.push(named(level, &[(2, "max compression"), (4, "max speed")]).into());
    }
    if big(data, 9, 1)? == 3 {
        facts.push("from Unix".into());
    }
    // The size is in the last four bytes, so it is known only if the whole file was read.
    if is_whole {
        facts.push(format!("original size modulo 2^32 {}", little(data, data.len() - 4, 4)?));
    }
    Some(facts.join(", "))
}

fn png(data: &[u8]) -> Option<String> {
    let colors = named(
        big(data, 25, 1)?,
        &[(0, " grayscale"), (2, "/color RGB"), (3, " colormap"), (4, " gray+alpha"), (6, "/color RGBA")],
    );
    let (width, height, depth) = (big(data, 16, 4)?, big(data, 20, 4)?, big(data, 24, 1)?);
    Some(format!(
        "PNG image data, {width} x {height}, {depth}-bit{colors}, {}interlaced",
        if big(data, 28, 1)? == 0 { "non-" } else { "" }
    ))
}

fn jpeg(data: &[u8]) -> String {
    let (mut text, mut at) = ("JPEG image data".to_owned(), 2);
    let mut read_segment = || {
        let (marker, length) = (big(data, at, 2).filter(|&marker| marker >= 0xffc0)?, big(data, at + 2, 2)?);
        let field = |offset, size| big(data, at + 4 + offset, size);
        match marker {
            0xffe0 if at == 2 => {
                let unit =
                    named(field(7, 1)?, &[(0, "aspect ratio"), (1, "resolution (DPI)"), (2, "resolution (DPCM)")]);
                text += &format!(", JFIF standard {}.{:02}, {unit}", field(5, 1)?, field(6, 1)?);
                text += &format!(", density {}x{}, segment length {length}", field(8, 2)?, field(10, 2)?);
            }
            0xffc0..=0xffc2 => {
                let kind =
                    named(marker, &[(0xffc0, "baseline"), (0xffc1, "extended sequential"), (0xffc2, "progressive")]);
                text += &format!(
                    ", {kind}, precision {}, {}x{}, components {}",
                    field(0, 1)?,
                    field(3, 2)?,
                    field(1, 2)?,
                    field(5, 1)?
                );
                return None;
            }
            _ => {}
        }
        // A segment's length counts its own two bytes, but not the marker's.
        at += 2 + length as usize;
        Some(())
    };
    while read_segment().is_some() {}
    text
}

fn sqlite(data: &[u8]) -> Option<String> {
    let [version, counter, pages, cookie, schema, encoding, valid] =
        [96, 24, 28, 40, 44, 56, 92].map(|at| big(data, at, 4));
    Some(format!(
        "SQLite 3.x database, last written using SQLite version {}, file counter {}, database pages {}, cookie {:#x}, schema {}, {}, version-valid-for {}",
        version?,
        counter?,
        pages?,
        cookie?,
        schema?,
        named(encoding?, &[(1, "UTF-8"), (2, "UTF-16 little endian"), (3, "UTF-16 big endian")]),
        valid?
    ))
}
