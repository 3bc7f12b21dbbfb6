//! glibc's `strptime` in the C locale, which is laxer than date libraries are: any field may be missing.

use sunaba_text::time::jiff::tz::TimeZone;
use sunaba_text::time::{DAYS, MONTHS, timestamp};

use super::time::{civil, fields};
use crate::value::Value;

#[derive(Default)]
struct Scanner<'a> {
    rest: &'a str,
    year: Option<i32>,
    century: Option<i32>,
    month: Option<i32>,
    day: Option<i32>,
    clock: [i32; 3],
    weekday: Option<i32>,
    day_of_year: Option<i32>,
    twelve_hour: bool,
    afternoon: bool,
}

/// Broken-down time, followed by any text that is left after a blank.
pub(super) fn strptime(text: &str, format: &str, zone: &TimeZone) -> Option<Value> {
    let mut scanner = Scanner { rest: text, ..Scanner::default() };
    scanner.scan(format, zone)?;
    let Scanner { rest, year, century, mut month, mut day, clock: [hour, minute, second], .. } = scanner;
    let has_date = [year, century, month, day].iter().any(Option::is_some);
    let year = century.map_or(year.unwrap_or(1900), |century| century * 100 + year.unwrap_or(0) % 100);
    if let Some(days) = scanner.day_of_year.filter(|_| has_date) {
        let date = fields(civil([year, 0, days + 1, 0, 0, 0])?);
        (month, day) = (month.or(Some(date[1])), day.or(Some(date[2])));
    }
    let (month, day) = (month.unwrap_or(0), day.unwrap_or(0));
    let (date, new_year) = (civil([year, month, day, 0, 0, 0])?, civil([year, 0, 1, 0, 0, 0])?);
    // Without a date, jq shows the marks that it put in these two fields.
    let weekday = scanner.weekday.unwrap_or(if has_date { fields(date)[6] } else { 8 });
    let day_of_year = scanner.day_of_year.unwrap_or(if has_date {
        (date.duration_since(new_year).as_hours() / 24) as i32
    } else {
        367
    });
    let hour = if scanner.twelve_hour { hour % 12 + 12 * i32::from(scanner.afternoon) } else { hour };
    let numbers =
        [year, month, day, hour, minute, second, weekday, day_of_year].map(|field| Value::from(f64::from(field)));
    let left_over = (!rest.is_empty()).then(|| rest.into());
    rest.chars().next().is_none_or(char::is_whitespace).then(|| numbers.into_iter().chain(left_over).collect())
}

impl Scanner<'_> {
    fn digits(&mut self, most: usize) -> Option<i64> {
        let text = self.rest.trim_start();
        let (digits, rest) = text.split_at(text.bytes().take(most).take_while(u8::is_ascii_digit).count());
        self.rest = rest;
        digits.parse().ok()
    }

    fn number(&mut self, low: i32, high: i32) -> Option<i32> {
        // A further digit is left alone if it could only make the number too large.
        let mut number = self.digits(1)? as i32;
        for _ in 0..high.ilog10() {
            if number * 10 <= high && self.rest.starts_with(|c: char| c.is_ascii_digit()) {
                number = number * 10 + self.digits(1)? as i32;
            }
        }
        (low..=high).contains(&number).then_some(number)
    }

    /// The position of the name that comes next, whole or cut to three letters.
    fn name(&mut self, names: &[&str]) -> Option<i32> {
        let spellings = (0..).zip(names).flat_map(|(at, name)| [(at, *name), (at, name.get(..3).unwrap_or(name))]);
        let is_next =
            |(_, name): &(i32, &str)| self.rest.get(..name.len()).is_some_and(|next| next.eq_ignore_ascii_case(name));
        let (at, name) = spellings.into_iter().find(is_next)?;
        self.rest = &self.rest[name.len()..];
        Some(at)
    }

    fn scan(&mut self, format: &str, zone: &TimeZone) -> Option<()> {
        let mut format = format.chars();
        while let Some(character) = format.next() {
            match character {
                '%' => self.conversion(format.find(|c| !"_-0^#EO123456789".contains(*c))?, zone)?,
                _ if character.is_whitespace() => self.rest = self.rest.trim_start(),
                _ => self.rest = self.rest.strip_prefix(character)?,
            }
        }
        Some(())
    }

    fn conversion(&mut self, letter: char, zone: &TimeZone) -> Option<()> {
        match letter {
            'Y' => self.year = Some(self.number(0, 9999)?),
            'y' => self.year = self.number(0, 99).map(|year| Some(year + if year >= 69 { 1900 } else { 2000 }))?,
            'C' => self.century = Some(self.number(0, 99)?),
            'm' => self.month = Some(self.number(1, 12)? - 1),
            'b' | 'B' | 'h' => self.month = Some(self.name(&MONTHS)?),
            'd' | 'e' => self.day = Some(self.number(1, 31)?),
            'j' => self.day_of_year = Some(self.number(1, 366)? - 1),
            'a' | 'A' => self.weekday = Some(self.name(&DAYS)?),
            'u' | 'w' => self.weekday = Some(self.number(0, 7)? % 7),
            'H' | 'k' => (self.clock[0], self.twelve_hour) = (self.number(0, 23)?, false),
            'I' | 'l' => (self.clock[0], self.twelve_hour) = (self.number(1, 12)?, true),
            'M' => self.clock[1] = self.number(0, 59)?,
            'S' => self.clock[2] = self.number(0, 61)?,
            'p' => self.afternoon = self.name(&["AM", "PM"])? == 1,
            's' => {
                let [year, month, day, hour, minute, second, ..] =
                    fields(zone.to_datetime(timestamp(self.digits(18)?, 0)));
                (self.year, self.month, self.day, self.clock) =
                    (Some(year), Some(month), Some(day), [hour, minute, second]);
            }
            'z' => {
                self.rest = self.rest.trim_start();
                if self.name(&["Z", "+", "-"])? > 0 {
                    self.digits(2)?;
                    self.rest = self.rest.strip_prefix(':').unwrap_or(self.rest);
                    if self.rest.starts_with(|c: char| c.is_ascii_digit()) {
                        self.digits(2)?;
                    }
                }
            }
            'Z' => self.rest = self.rest.trim_start().trim_start_matches(|c: char| !c.is_whitespace()),
            'g' | 'V' => _ = self.digits(2)?,
            'G' => _ = self.digits(4)?,
            'n' | 't' => self.scan(" ", zone)?,
            '%' => self.rest = self.rest.strip_prefix('%')?,
            'c' => self.scan("%a %b %e %T %Y", zone)?,
            'D' | 'x' => self.scan("%m/%d/%y", zone)?,
            'F' => self.scan("%Y-%m-%d", zone)?,
            'T' | 'X' => self.scan("%H:%M:%S", zone)?,
            'R' => self.scan("%H:%M", zone)?,
            'r' => self.scan("%I:%M:%S %p", zone)?,
            _ => return None,
        }
        Some(())
    }
}
