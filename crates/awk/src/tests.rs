//! Seeded random checks of what the recorded cases cannot cover.

use std::collections::BTreeMap;

use fastrand::Rng;
use sunaba_text::utf8;

use crate::runtime::array::{Array, Key};
use crate::runtime::number;
use crate::runtime::text::Text;
use crate::runtime::value::Value;
use crate::syntax::ast::Program;
use crate::syntax::{Parsed, Source};

fn compile(text: &str) -> Parsed<crate::Code> {
    let mut program = Program::default();
    crate::syntax::parse(&Source { name: "test".into(), text: text.into() }, &mut program, &mut |_| Ok(None))?;
    crate::compile::compile(&program, crate::resolver::resolve(&program)?)
}

#[test]
fn random_programs_compile_with_sound_jumps_or_are_refused() {
    let words = "x y NF 1 0x1 \"s\" \"\\ /r/ /[ $ ( ) (x) [ ] a[1] { } ; \n , + - ++ ^ ! ~ = += < > >> | && || ? : in \
        getline print printf if(x) else while(x) for(k for(;;) break next delete f( f(x) sub( length @ switch(x){ case é";
    let words: Vec<_> = words.split(' ').collect();
    let (mut rng, mut accepted) = (Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        let body: Vec<_> = (0..rng.usize(1..7)).map(|_| words[rng.usize(..words.len())]).collect();
        let text = format!("{{ {} }}", body.join(" "));
        if let Ok(mut code) = compile(&text) {
            let length = code.ops.len() as u32;
            assert!(code.ops.iter_mut().filter_map(|op| op.target_mut()).all(|target| *target < length), "{text}");
            accepted += 1;
        }
    }
    assert!(accepted > 500, "{accepted}");
}

#[test]
fn deep_nesting_is_refused_but_long_lists_are_not() {
    for unit in ["(", "- ", "$", "{", "1+", "1^", "a[", "x=", "if(1)", "1?1:", "x|getline "] {
        let error = compile(&format!("{{ {} }}", unit.repeat(50_000))).err().unwrap();
        assert_eq!(error.message, "program is nested too deeply", "{unit}");
    }
    for unit in ["x ", "x||", "x&&", "a[1][2];", "if(x);else "] {
        assert!(compile(&format!("{{ {}1 }}", unit.repeat(5000))).is_ok(), "{unit}");
    }
}

#[test]
fn an_array_behaves_as_a_map() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..200 {
        let (mut array, mut model) = (Array::default(), BTreeMap::new());
        for step in 0..100 {
            let key = rng.i64(-2..10);
            if rng.bool() {
                array.set(&Key::Integer(key), Value::Number(step.into()));
                model.insert(key, f64::from(step));
            } else {
                assert_eq!(array.remove(&Key::Integer(key)).map(|value| value.number()), model.remove(&key));
            }
            assert_eq!((array.len(), array.members().len()), (model.len(), model.len()));
            assert!((-2..10).all(|key| array.get(&Key::Integer(key)).map(Value::number) == model.get(&key).copied()));
        }
    }
}

#[test]
fn deeply_nested_arrays_are_dropped_without_recursion() {
    let leaf = Value::from(Array::default());
    let nested = (0..100_000).fold(leaf, |inner, _| {
        let mut outer = Array::default();
        outer.set(&Key::Integer(1), inner);
        outer.into()
    });
    assert_eq!(nested.as_array().unwrap().elements().len(), 1);
}

#[test]
fn remembered_positions_agree_with_counting_afresh() {
    let pieces: [&[u8]; 6] = [b"a", "é".as_bytes(), "日".as_bytes(), b"\xe6", b"\x97", b"\xff"];
    let mut rng = Rng::with_seed(3);
    for _ in 0..300 {
        let mut text = Text::default();
        for _ in 0..12 {
            text.extendable().extend(pieces[rng.usize(..pieces.len())]);
            for _ in 0..4 {
                let start = rng.usize(..12);
                let range = start..start + rng.usize(..4);
                assert_eq!(text.char_count(), utf8::count(&text));
                assert_eq!(text.char_slice(range.clone()), utf8::slice(&text, range));
            }
        }
    }
}

#[test]
fn short_decimals_round_correctly() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..5000 {
        let text = format!("{}.{}", rng.u32(..1 << 24) >> rng.u8(..24), rng.u32(..) >> rng.u8(..32));
        assert_eq!(number::exact(text.as_bytes()), text.parse().ok(), "{text}");
    }
}
