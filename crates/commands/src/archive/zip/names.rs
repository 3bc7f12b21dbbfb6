//! The encoding of members' names. Windows stores them in the system's code page, without saying which.

use bstr::ByteSlice;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use sunaba_process::Stream;
use zip::ZipArchive;
use zip::read::ZipFile;
use zip::result::ZipResult;

const UTF8_FLAG: u16 = 1 << 11;

/// How to read the names that are not marked as UTF-8.
pub(super) struct Names {
    /// None is CP437, the format's own.
    encoding: Option<&'static Encoding>,
    /// Unless the user chose, a name that is valid UTF-8 is taken as that.
    allows_utf8: bool,
}

impl Names {
    /// For `unzip -O`.
    pub fn chosen(label: &[u8]) -> Option<Self> {
        let label = label.to_ascii_lowercase();
        let page = label.strip_prefix(b"cp").or(label.strip_prefix(b"ibm")).unwrap_or(&label);
        let encoding = match page {
            b"437" => None,
            b"932" => Some(encoding_rs::SHIFT_JIS),
            b"936" => Some(encoding_rs::GBK),
            b"949" => Some(encoding_rs::EUC_KR),
            b"950" => Some(encoding_rs::BIG5),
            _ => Some(Encoding::for_label(&label)?),
        };
        Some(Self { encoding, allows_utf8: false })
    }

    /// One guess from all the names together.
    pub fn detect(archive: &mut ZipArchive<Stream>) -> ZipResult<Self> {
        let (mut text, mut is_utf8) = (Vec::new(), true);
        for index in 0..archive.len() {
            let member = archive.by_index_raw(index)?;
            if !is_marked(&member) && !member.name_raw().is_ascii() {
                is_utf8 &= member.name_raw().is_utf8();
                text.extend_from_slice(member.name_raw());
                text.push(b'\n');
            }
        }
        if is_utf8 {
            return Ok(Self { encoding: None, allows_utf8: true });
        }
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&text, true);
        // Of the code pages of DOS, which is what zip files have, the detector knows only the Cyrillic one.
        let guess = Some(detector.guess(likely_country(&text), Utf8Detection::Deny));
        let encoding = guess.filter(|&guess| !guess.is_single_byte() || guess == encoding_rs::IBM866);
        Ok(Self { encoding, allows_utf8: false })
    }

    pub fn decode(&self, member: &ZipFile<'_, Stream>) -> String {
        let stored = member.name_raw();
        let utf8 = || stored.to_str().ok().map(Into::into);
        let decoded = || self.encoding?.decode_without_bom_handling_and_without_replacement(stored).map(Into::into);
        let name =
            if self.allows_utf8 || is_marked(member) { utf8().or_else(decoded) } else { decoded().or_else(utf8) };
        name.or_else(|| member.name().ok().map(Into::into)).unwrap_or_default()
    }
}

fn is_marked(member: &ZipFile<'_, Stream>) -> bool {
    member.flags().as_u16() & UTF8_FLAG != 0
}

/// A few names give the detector too little to go on. It takes a country as a hint, which the form of the bytes suggests.
fn likely_country(text: &[u8]) -> Option<&'static [u8]> {
    const ENOUGH_BYTES: usize = 24;
    let foreign = text.iter().filter(|byte| !byte.is_ascii()).count();
    // Chinese bytes read as half-width kana, and an accented letter swallows the next one in the middle of a word.
    let is_japanese = |names: &str| {
        let words = || names.split(|letter: char| !letter.is_alphabetic());
        let is_latin = |word: &str| {
            word.chars().filter(|letter| !letter.is_ascii()).count() < word.bytes().filter(u8::is_ascii).count()
        };
        !names.contains(|letter| matches!(letter, '\u{e000}'..='\u{f8ff}' | '\u{ff61}'..='\u{ff9f}'))
            && words().any(|word| !word.is_ascii() && !is_latin(word))
    };
    let is_in_pairs = text.split(u8::is_ascii).all(|run| run.len() % 2 == 0);
    match encoding_rs::SHIFT_JIS.decode_without_bom_handling_and_without_replacement(text) {
        _ if foreign >= ENOUGH_BYTES => None,
        _ if is_in_pairs && text.iter().all(|&byte| !(0x80..=0xa0).contains(&byte)) => Some(b"cn"),
        Some(names) if is_japanese(&names) => Some(b"jp"),
        _ => None,
    }
}
