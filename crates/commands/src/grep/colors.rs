//! `GREP_COLORS`.

use bstr::ByteSlice;
use sunaba_process::Process;

/// The terminal's codes for each part of the output. An empty one leaves that part plain.
#[derive(Default)]
pub(super) struct Colors {
    pub selected_match: Vec<u8>,
    pub context_match: Vec<u8>,
    pub selected_line: Vec<u8>,
    pub context_line: Vec<u8>,
    pub name: Vec<u8>,
    pub line_number: Vec<u8>,
    pub byte_offset: Vec<u8>,
    pub separator: Vec<u8>,
    /// With `-v`, swap the colours of selected and context lines.
    pub swap: bool,
    no_erase: bool,
}

impl Colors {
    pub fn from_environment(process: &Process) -> Self {
        let is_code = |code: &&[u8]| code.iter().all(|byte| matches!(byte, b'0'..=b'9' | b';'));
        let old = process.env.get("GREP_COLOR").filter(|code| !code.is_empty()).filter(is_code).unwrap_or(b"01;31");
        let mut colors = Self {
            selected_match: old.into(),
            context_match: old.into(),
            name: b"35".into(),
            line_number: b"32".into(),
            byte_offset: b"32".into(),
            separator: b"36".into(),
            ..Self::default()
        };
        for item in process.env.get("GREP_COLORS").unwrap_or_default().split_str(":") {
            let (name, code) = item.split_once_str("=").unwrap_or((item, b""));
            match name {
                _ if !is_code(&code) => break,
                b"mt" => (colors.selected_match, colors.context_match) = (code.into(), code.into()),
                b"ms" => colors.selected_match = code.into(),
                b"mc" => colors.context_match = code.into(),
                b"sl" => colors.selected_line = code.into(),
                b"cx" => colors.context_line = code.into(),
                b"fn" => colors.name = code.into(),
                b"ln" => colors.line_number = code.into(),
                b"bn" => colors.byte_offset = code.into(),
                b"se" => colors.separator = code.into(),
                b"rv" => colors.swap = true,
                b"ne" => colors.no_erase = true,
                _ => {}
            }
        }
        colors
    }

    /// Switches to `code`, or back to plain if it is empty.
    pub fn switch(&self, out: &mut Vec<u8>, code: &[u8]) {
        out.extend(b"\x1b[".iter().chain(code).chain(if self.no_erase { &b"m"[..] } else { b"m\x1b[K" }));
    }

    /// Colours what `fill` appends.
    #[inline]
    pub fn around(&self, out: &mut Vec<u8>, code: &[u8], fill: impl FnOnce(&mut Vec<u8>)) {
        if code.is_empty() {
            return fill(out);
        }
        self.switch(out, code);
        fill(out);
        self.switch(out, b"");
    }

    #[inline]
    pub fn paint(&self, out: &mut Vec<u8>, code: &[u8], text: &[u8]) {
        self.around(out, code, |out| out.extend_from_slice(text));
    }
}
