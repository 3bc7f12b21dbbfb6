//! Building output and messages from bytes, text and numbers, with no loss of bytes that are not UTF-8.

use std::borrow::Cow;
use std::io::Write;

use bstr::ByteSlice;
pub use sunaba_diff::patch::unquote;
use sunaba_text::utf8;

/// A piece of output.
pub trait Put {
    fn put(&self, out: &mut Vec<u8>);
}

macro_rules! put_as_bytes {
    ($($type:ty),*) => {$(impl Put for $type {
        fn put(&self, out: &mut Vec<u8>) {
            out.extend_from_slice(self.as_bytes());
        }
    })*};
}
put_as_bytes!([u8], Vec<u8>, str, String, Cow<'_, [u8]>, Cow<'_, str>);

macro_rules! put_as_displayed {
    ($($type:ty),*) => {$(impl Put for $type {
        fn put(&self, out: &mut Vec<u8>) {
            let _ = write!(out, "{self}");
        }
    })*};
}
put_as_displayed!(usize, u32, u64, i32, i64, char, bool, sunaba_vfs::Errno, sunaba_text::regex::Error);

impl<T: Put + ?Sized> Put for &T {
    fn put(&self, out: &mut Vec<u8>) {
        (**self).put(out);
    }
}

impl<T: Put + ?Sized> Put for &mut T {
    fn put(&self, out: &mut Vec<u8>) {
        (**self).put(out);
    }
}

impl<T: Put> Put for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        if let Some(piece) = self {
            piece.put(out);
        }
    }
}

pub fn put_all(out: &mut Vec<u8>, pieces: &[&dyn Put]) {
    pieces.iter().for_each(|piece| piece.put(out));
}

pub fn concat(pieces: &[&dyn Put]) -> Vec<u8> {
    let mut out = Vec::new();
    put_all(&mut out, pieces);
    out
}

/// The pieces, joined.
macro_rules! cat {
    ($($piece:expr),* $(,)?) => { $crate::text::concat(&[$(&&$piece),*]) };
}

/// Appends the pieces to a buffer.
macro_rules! put {
    ($out:expr, $($piece:expr),* $(,)?) => {
        // The pieces are made first, since they may look at the buffer.
        match &[$(&&$piece as &dyn $crate::text::Put),*] {
            pieces => $crate::text::put_all(::std::convert::AsMut::as_mut(&mut $out), pieces),
        }
    };
}

/// Prints the pieces and a newline on standard output, or returns the error.
macro_rules! say {
    ($repo:expr $(, $piece:expr)* $(,)?) => { $repo.print(&cat!($($piece,)* "\n"))? };
}

/// Prints the pieces and a newline on standard error.
macro_rules! tell {
    ($repo:expr $(, $piece:expr)* $(,)?) => { $repo.report(&cat!($($piece,)* "\n")) };
}

/// An error that prints `fatal: …` and ends with 128.
macro_rules! fatal {
    ($($piece:expr),* $(,)?) => { $crate::error::Error::Fatal(cat!($($piece),*)) };
}

/// Returns a [`fatal!`] error.
macro_rules! die {
    ($($piece:expr),* $(,)?) => { return Err(fatal!($($piece),*)) };
}

/// Returns an error that prints `error: …` and ends with the status given.
macro_rules! fail {
    ($status:expr, $($piece:expr),* $(,)?) => { return Err($crate::error::Error::Failed($status, cat!($($piece),*))) };
}

pub fn string(bytes: &[u8]) -> String {
    sunaba_text::utf8::text(bytes).into_owned()
}

pub fn number<T: std::str::FromStr>(bytes: &[u8]) -> Option<T> {
    str::from_utf8(bytes).ok()?.parse().ok()
}

/// `1 file` or `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The lines of `text`, each with its newline.
pub fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.lines_with_terminator().collect()
}

/// The pieces of `text` between ASCII white space.
pub fn fields(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty())
}

pub fn chomp(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\n").unwrap_or(line)
}

pub fn first_line(text: &[u8]) -> &[u8] {
    &text[..text.find_byte(b'\n').unwrap_or(text.len())]
}

pub fn is_binary(data: &[u8]) -> bool {
    data[..data.len().min(8000)].contains(&0)
}

/// The spaces that bring `text` to `width` columns.
pub fn padding(text: &[u8], width: usize) -> String {
    " ".repeat(width.saturating_sub(utf8::width(text)))
}

/// `path` as a C string if it has unusual bytes. Those above ASCII are unusual if `high` is set.
pub fn quote(path: &[u8], high: bool) -> Vec<u8> {
    if high {
        return gix_quote::ansi_c::quote(path.into()).to_vec();
    }
    let mut inside = Vec::new();
    for run in path.chunk_by(|a, b| a.is_ascii() == b.is_ascii()) {
        match run.is_ascii().then(|| gix_quote::ansi_c::quote(run.into())) {
            Some(Cow::Owned(quoted)) => inside.extend_from_slice(&quoted[1..quoted.len() - 1]),
            _ => inside.extend_from_slice(run),
        }
    }
    if inside == path { inside } else { cat!("\"", inside, "\"") }
}

pub fn shell_quote(text: &[u8]) -> Vec<u8> {
    gix_quote::single(text.into()).into()
}

/// `path` as seen from the directory `prefix`, which is empty or ends in a slash. Both start at the same place.
pub fn relative(path: &[u8], prefix: &[u8]) -> Vec<u8> {
    let mut base = prefix;
    let mut out = Vec::new();
    while !path.starts_with(base) && path != &base[..base.len() - 1] {
        base = &base[..base[..base.len() - 1].rfind_byte(b'/').map_or(0, |slash| slash + 1)];
        out.extend(b"../");
    }
    out.extend(path.get(base.len()..).unwrap_or_default());
    if out.is_empty() { b"./".to_vec() } else { out }
}

/// Whether `path` lies below `directory`.
pub fn is_below(path: &[u8], directory: &[u8]) -> bool {
    path.get(directory.len()) == Some(&b'/') && path.starts_with(directory)
}

/// The directories above `path`, outermost first.
pub fn ancestors(path: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    memchr::memchr_iter(b'/', path).map(|slash| &path[..slash])
}

/// The directory part with its slash, and the name.
pub fn split_path(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_at(path.rfind_byte(b'/').map_or(0, |slash| slash + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoting_round_trips() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let path: Vec<u8> = (0..random.usize(..8)).map(|_| random.u8(..)).collect();
            let quoted = quote(&path, random.bool());
            assert_eq!(unquote(&quoted).map_or(quoted.clone(), |found| found.0), path);
        }
    }
}
