//! Colours. There is no terminal, so only "always" gives any.

use crate::prelude::*;
use crate::text::Put;

pub const RESET: &str = "\x1b[m";

/// `text` in the colour with these SGR codes, if `is_on`. No codes stand for the plain colour, which git resets too.
pub fn paint(is_on: bool, codes: &str, text: &dyn Put) -> Vec<u8> {
    match codes {
        _ if !is_on => cat!(text),
        "" => cat!(text, RESET),
        _ => cat!("\x1b[", codes, "m", text, RESET),
    }
}

/// The escape sequence for a colour as configuration spells it, such as "bold red".
pub fn parse(spec: &str) -> Result<String> {
    const NAMES: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
    const STYLES: [(&str, usize); 7] =
        [("bold", 1), ("dim", 2), ("italic", 3), ("ul", 4), ("blink", 5), ("reverse", 7), ("strike", 9)];
    let (mut styles, mut colors, mut base) = (BTreeSet::new(), Vec::new(), 30);
    for word in spec.to_lowercase().split_whitespace() {
        let positive = word.trim_start_matches("no").trim_start_matches('-');
        if let Some(style) = STYLES.iter().find(|style| style.0 == positive) {
            styles.insert(if positive == word { style.1 } else { 20 + style.1.max(2) });
            continue;
        }
        let named = |name: &str| NAMES.iter().position(|&known| known == name);
        let bright = word.strip_prefix("bright").and_then(named).map(|at| at + 8);
        let rgb = word.strip_prefix('#').filter(|hex| hex.len() == 6).and_then(|hex| u32::from_str_radix(hex, 16).ok());
        match (named(word).or(bright).or(word.parse().ok()), rgb.map(u32::to_be_bytes)) {
            _ if word == "reset" => {
                styles.insert(0);
                continue;
            }
            _ if word == "normal" => {}
            _ if word == "default" => colors.push((base + 9).to_string()),
            (Some(at @ ..16), _) => colors.push((base + at % 8 + at / 8 * 60).to_string()),
            (Some(at @ ..256), _) => colors.push(format!("{};5;{at}", base + 8)),
            (_, Some([_, red, green, blue])) => colors.push(format!("{};2;{red};{green};{blue}", base + 8)),
            _ => die!("invalid color value: ", spec),
        }
        base = 40;
    }
    let codes: Vec<String> =
        styles.iter().map(|&code| if code == 0 { String::new() } else { code.to_string() }).chain(colors).collect();
    Ok(if codes.is_empty() { String::new() } else { format!("\x1b[{}m", codes.join(";")) })
}

/// Whether `--color` or `color.AREA` asks for colour.
pub fn is_wanted(repo: &Repo, args: &Args, area: &str) -> bool {
    let config = repo.config();
    match args.last("color") {
        Some(item) => item.on && matches!(item.bytes(), b"" | b"always"),
        None => config.get(&format!("color.{area}")).or(config.get("color.ui")) == Some(b"always"),
    }
}
