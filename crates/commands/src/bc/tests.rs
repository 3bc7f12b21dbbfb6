//! Seeded random checks of the parser, and of the arithmetic that is done in steps.

use std::sync::Arc;

use fastrand::Rng;
use num_bigint::BigUint;
use sunaba_process::{Call, Catalog, Exit, Limits, Process, Registry, System};
use sunaba_vfs::{FileSystem, bytes_file};

use super::Fault;
use super::ast::Names;
use super::lexer::Lexer;
use super::number::{Context, Number};
use super::parser::parse_line;

/// A panic in `body` ends the process with a signal, and so fails the test.
fn in_process(body: impl FnOnce(&Process)) {
    let registry = Arc::new(Registry::new(Arc::new(Catalog::new([])), Default::default()));
    let system = Arc::new(System::new(FileSystem::new(1 << 20), registry, 1).unwrap());
    let exit = Call::new(&system, Limits { timeout: None, memory: 1 << 30 }).run(|process| {
        body(process);
        0
    });
    assert_eq!(exit, Exit::Status(0));
}

fn parse(process: &Process, text: String) -> Result<(), Fault> {
    let mut lexer = Lexer::new(process.reader(process.attach(bytes_file(text))));
    while parse_line(&mut lexer, &mut Names::default())?.is_some() {}
    Ok(())
}

#[test]
fn any_text_is_parsed_or_is_a_syntax_error() {
    let words: Vec<_> = "1 .A x a[ ] f( ( ) { } ; \n , - ++ ^ = < ! \" /* */ \\\n # if(1) else for(;;) define auto * é"
        .split(' ')
        .collect();
    in_process(|process| {
        let mut rng = Rng::with_seed(1);
        for _ in 0..5000 {
            let text: String = (0..rng.usize(..9)).map(|_| words[rng.usize(..words.len())]).collect();
            assert!(matches!(parse(process, text.clone()), Ok(()) | Err(Fault::Syntax(_))), "{text}");
        }
        for unit in ["(", "!", "{", "1^", "x=", "f(", "if(1)"] {
            assert!(
                matches!(parse(process, unit.repeat(50_000)), Err(Fault::Syntax(why)) if why == "nested too deeply")
            );
        }
    });
}

#[test]
fn stepwise_arithmetic_agrees_with_the_library() {
    in_process(|process| {
        let (context, mut rng) = (Context { process, scale: 0 }, Rng::with_seed(2));
        let mut random = |bytes| BigUint::from_bytes_le(&(0..bytes).map(|_| rng.u8(1..)).collect::<Vec<_>>());
        let ours = |value: &BigUint| context.parse(value.to_string().as_bytes(), 10).unwrap();
        let spell = |value: Number, base| String::from_utf8(context.spell(&value, base).unwrap()).unwrap();
        for (long, short) in [(9, 3), (3000, 20), (7000, 2500), (9000, 6000)] {
            let (left, right) = (random(long), random(short));
            assert_eq!(spell(context.divide(&ours(&left), &ours(&right)).unwrap(), 10), (&left / right).to_string());
            assert_eq!(spell(context.square_root(&ours(&left)).unwrap(), 7), left.sqrt().to_str_radix(7));
        }
        assert!(matches!(context.power(&9.into(), 1 << 40), Err(Fault::Runtime(_))));
        assert!(matches!(context.at(1 << 30).divide(&1.into(), &3.into()), Err(Fault::Runtime(_))));
    });
}
