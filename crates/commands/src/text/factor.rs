//! `factor`.

use std::fmt::Display;
use std::ops::{Add, Div, Mul, Rem, Sub};

use num_bigint::BigUint;
use sunaba_process::{Command, Errno, Failure, Opt, Outcome, Process};
use sunaba_text::quote;

use super::common::{self, STANDARD_INPUT};

pub(super) const COMMAND: Command = Command::new(
    "factor",
    "Print the prime factors of each number, or of those on standard input.",
    "[OPTION]... [NUMBER]...",
    run,
)
.options(&[Opt::flag("h", "exponents", "print a repeated factor as p^e")])
.differences(&["A number may have at most 10,000 digits.", "Factors of more than 24 digits are only probable primes."]);

const MAX_DIGITS: usize = 10_000;
/// As Miller-Rabin bases, these prove any number under 3.3e24.
const SMALL_PRIMES: [u8; 13] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41];
/// Steps of the rho method between two greatest common divisors.
const BATCH: usize = 64;

/// An integer type that holds the square of the number being factored.
trait Wide:
    Clone
    + Ord
    + Display
    + From<u8>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
{
}

impl Wide for u64 {}
impl Wide for u128 {}
impl Wide for BigUint {}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let mut status = 0;
    let mut print = |word: &[u8]| {
        let digits = word.trim_ascii_start();
        let digits = digits.strip_prefix(b"+").unwrap_or(digits);
        let exponents = args.has("exponents");
        let number = (digits.len() <= MAX_DIGITS && digits.iter().all(u8::is_ascii_digit))
            .then(|| BigUint::parse_bytes(digits, 10));
        match number.flatten() {
            Some(number) => match (u32::try_from(&number), u64::try_from(&number)) {
                (Ok(small), _) => print_factors(process, u64::from(small), exponents),
                (_, Ok(medium)) => print_factors(process, u128::from(medium), exponents),
                _ => print_factors(process, number, exponents),
            },
            None => {
                let problem =
                    if digits.len() > MAX_DIGITS { "is too large" } else { "is not a valid positive integer" };
                process.warn(format_args!("{} {problem}", quote::curly(word)));
                status = 1;
                Ok(())
            }
        }
    };
    args.operands.iter().try_for_each(|word| print(word))?;
    if args.operands.is_empty() {
        let mut input = process.input(STANDARD_INPUT)?;
        while let Some(lines) = input.next_lines(b'\n')? {
            lines.split(|&byte| common::is_blank(byte)).filter(|word| !word.is_empty()).try_for_each(&mut print)?;
        }
    }
    Ok(status)
}

fn print_factors<N: Wide>(process: &Process, number: N, exponents: bool) -> Result<(), Failure> {
    let mut primes = Vec::new();
    let mut pending = vec![number.clone()];
    while let Some(part) = pending.pop() {
        process.check()?;
        let small = || SMALL_PRIMES.into_iter().map(N::from).find(|prime| part.clone() % prime.clone() == N::from(0));
        let divisor = match (part > N::from(1)).then(small) {
            None => continue,
            Some(Some(prime)) => prime,
            Some(None) if is_prime(process, &part)? => part.clone(),
            Some(None) => rho(process, &part)?,
        };
        if divisor == part { primes.push(part) } else { pending.extend([part / divisor.clone(), divisor]) }
    }
    primes.sort();
    let out = process.stdout();
    write!(out, "{number}:")?;
    for run in primes.chunk_by(|a, b| exponents && a == b) {
        if run.len() > 1 { write!(out, " {}^{}", run[0], run.len())? } else { write!(out, " {}", run[0])? }
    }
    out.write_all(b"\n")
}

fn times<N: Wide>(a: &N, b: &N, modulus: &N) -> N {
    a.clone() * b.clone() % modulus.clone()
}

/// Miller-Rabin, for a number with no small factor.
fn is_prime<N: Wide>(process: &Process, number: &N) -> Result<bool, Errno> {
    let (one, two) = (N::from(1), N::from(2));
    let minus_one = number.clone() - one.clone();
    let halves =
        std::iter::successors(Some(minus_one.clone()), |rest| (*rest > one).then(|| rest.clone() / two.clone()));
    let bits: Vec<bool> = halves.map(|rest| rest % two.clone() == one).collect();
    for base in SMALL_PRIMES.map(N::from) {
        let mut power = one.clone();
        for &bit in bits.iter().rev() {
            process.check()?;
            let square = times(&power, &power, number);
            // Modulo a prime, 1 has no other square roots.
            if square == one && power != one && power != minus_one {
                return Ok(false);
            }
            power = if bit { times(&square, &base, number) } else { square };
        }
        if power != one {
            return Ok(false);
        }
    }
    Ok(true)
}

fn gcd<N: Wide>(mut a: N, mut b: N) -> N {
    while b != N::from(0) {
        (a, b) = (b.clone(), a % b);
    }
    a
}

/// A proper divisor of a composite number, by Pollard's rho method.
fn rho<N: Wide>(process: &Process, number: &N) -> Result<N, Errno> {
    let one = N::from(1);
    let mut constant = one.clone();
    loop {
        let step = |x: &N| (x.clone() * x.clone() + constant.clone()) % number.clone();
        let (mut slow, mut fast) = (N::from(2), N::from(2));
        let mut batch = BATCH;
        loop {
            let before = (slow.clone(), fast.clone());
            let mut product = one.clone();
            for _ in 0..batch {
                process.check()?;
                (slow, fast) = (step(&slow), step(&step(&fast)));
                product = times(&product, &(slow.clone().max(fast.clone()) - slow.clone().min(fast.clone())), number);
            }
            match gcd(product, number.clone()) {
                divisor if divisor == one => {}
                divisor if divisor != *number => return Ok(divisor),
                // All the factors turned up within one batch: go through it again by single steps.
                _ if batch > 1 => ((slow, fast), batch) = (before, 1),
                _ => break,
            }
        }
        constant = constant + one.clone();
    }
}
