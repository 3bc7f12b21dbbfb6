//! The order of `sort -V` and `ls -v`.

/// Ends a run of characters that are not digits. Only `~` sorts before it.
const END_OF_RUN: u8 = 2;

/// Appends bytes that sort as `name` does among versions. No such key is a prefix of another.
pub fn push_key(key: &mut Vec<u8>, name: &[u8]) {
    key.push(match name {
        b"" => 0,
        b"." => 1,
        b".." => 2,
        [b'.', ..] => 3,
        _ => 4,
    });
    push_runs(key, without_extensions(name));
    push_runs(key, name);
}

/// Appends a count so that larger ones sort later.
pub fn push_count(key: &mut Vec<u8>, count: usize) {
    match u8::try_from(count) {
        Ok(small) if small < u8::MAX => key.push(small),
        _ => key.extend([u8::MAX].into_iter().chain((count as u64).to_be_bytes())),
    }
}

/// Drops what `(\.[A-Za-z~][A-Za-z0-9~]*)*$` matches.
fn without_extensions(mut name: &[u8]) -> &[u8] {
    while let Some(dot) = name.iter().rposition(|&byte| !byte.is_ascii_alphanumeric() && byte != b'~')
        && name[dot] == b'.'
        && name.get(dot + 1).is_some_and(|first| !first.is_ascii_digit())
    {
        name = &name[..dot];
    }
    name
}

fn push_runs(key: &mut Vec<u8>, mut text: &[u8]) {
    loop {
        let (others, rest) = text.split_at(text.iter().take_while(|byte| !byte.is_ascii_digit()).count());
        for &byte in others {
            match byte {
                b'~' => key.push(END_OF_RUN - 1),
                b'A'..=b'Z' | b'a'..=b'z' => key.push(byte),
                _ => key.extend([u8::MAX, byte]),
            }
        }
        key.push(END_OF_RUN);
        let rest = &rest[rest.iter().take_while(|&&byte| byte == b'0').count()..];
        let digits;
        (digits, text) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
        push_count(key, digits.len());
        key.extend_from_slice(digits);
        if text.is_empty() {
            return key.push(END_OF_RUN);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn keys_follow_gnu() {
        let names = ["", ".", ".a", "1.0~rc1", "1.0", "1.2", "1.10", "a.tar.gz", "a1.gz", "a02", "ab", "a-1"];
        assert!(names.is_sorted_by_key(|name| {
            let mut key = Vec::new();
            super::push_key(&mut key, name.as_bytes());
            key
        }));
    }
}
