//! GNU's grammar of dates: a run of items, each of which takes as many tokens as it can.
//!
//! That greed is why `12:00 +1 day` names a zone and one day, there as here.

use super::tokens::{BILLION, Number, Token, Unit};

#[derive(Clone, Copy)]
pub(super) struct TimeOfDay {
    pub hour: i128,
    pub minute: i128,
    pub nanos: i128,
}

#[derive(Clone, Copy)]
pub(super) enum Zone {
    /// Minutes east of Greenwich.
    Fixed(i128),
    /// The local zone by name, and whether that is its summer time.
    Local(Option<bool>),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Shift {
    pub months: i128,
    pub days: i128,
    pub nanos: i128,
}

/// All that a text says.
#[derive(Default)]
pub(super) struct Items {
    pub year: Option<Number>,
    pub month_and_day: Option<(i128, i128)>,
    pub time: Option<TimeOfDay>,
    /// Which one, and the day.
    pub weekday: Option<(i128, i128)>,
    pub zone: Option<Zone>,
    pub shift: Option<Shift>,
}

/// Fills a slot, which no text may do twice.
fn once<T>(slot: &mut Option<T>, value: T) -> Option<()> {
    slot.replace(value).is_none().then_some(())
}

/// The minutes of an offset such as `+8`, `+0530` or `+05:30`, and the tokens after it.
fn offset(hours: Number, rest: &[Token]) -> Option<(i128, &[Token])> {
    let (minutes, rest) = match rest {
        [Token::Symbol(b':'), Token::Unsigned(minutes), rest @ ..] => {
            (hours.value * 60 + if hours.negative { -minutes.value } else { minutes.value }, rest)
        }
        _ if hours.digits <= 2 => (hours.value * 60, rest),
        _ => (hours.value / 100 * 60 + hours.value % 100, rest),
    };
    (minutes.abs() <= 24 * 60).then_some((minutes, rest))
}

impl Items {
    pub fn parse(mut tokens: &[Token]) -> Option<Self> {
        let mut items = Self::default();
        while !tokens.is_empty() {
            tokens = items.item(tokens)?;
        }
        Some(items)
    }

    /// Reads one item, and gives the tokens after it.
    fn item<'t>(&mut self, tokens: &'t [Token]) -> Option<&'t [Token]> {
        use Token::{Decimal, Meridian, Month, Ordinal, Signed, Symbol, Unsigned, Weekday};
        let unsigned = |number: &Number| Number { value: -number.value, negative: false, ..*number };
        match tokens {
            [Unsigned(year), Signed(month), Signed(day), rest @ ..] => {
                self.date(Some(*year), -month.value, -day.value)?;
                if let [Symbol(b'T'), rest @ ..] = rest { self.time_of_day(rest, false) } else { Some(rest) }
            }
            [Unsigned(number), Signed(count), Token::Unit(unit), rest @ ..] => {
                self.bare_number(*number)?;
                self.shift(*unit, count.value * BILLION).and(Some(rest))
            }
            [Unsigned(_), Symbol(b':') | Meridian(_) | Signed(_), ..] => self.time_of_day(tokens, true),
            [Unsigned(a), Symbol(b'/'), Unsigned(b), Symbol(b'/'), Unsigned(c), rest @ ..] => {
                let (year, month, day) = if a.digits >= 4 { (a, b, c) } else { (c, a, b) };
                self.date(Some(*year), month.value, day.value).and(Some(rest))
            }
            [Unsigned(month), Symbol(b'/'), Unsigned(day), rest @ ..] => {
                self.date(None, month.value, day.value).and(Some(rest))
            }
            [Unsigned(day), Month(month), Signed(year), rest @ ..] => {
                self.date(Some(unsigned(year)), *month, day.value).and(Some(rest))
            }
            [Month(month), Signed(day), Signed(year), rest @ ..] => {
                self.date(Some(unsigned(year)), *month, -day.value).and(Some(rest))
            }
            [Unsigned(day), Month(month), Unsigned(year), rest @ ..]
            | [Month(month), Unsigned(day), Symbol(b','), Unsigned(year), rest @ ..] => {
                self.date(Some(*year), *month, day.value).and(Some(rest))
            }
            [Unsigned(day), Month(month), rest @ ..] | [Month(month), Unsigned(day), rest @ ..] => {
                self.date(None, *month, day.value).and(Some(rest))
            }
            [Weekday(day), Symbol(b','), rest @ ..] | [Weekday(day), rest @ ..] => {
                once(&mut self.weekday, (0, *day)).and(Some(rest))
            }
            [Ordinal(which) | Unsigned(Number { value: which, .. }), Weekday(day), rest @ ..] => {
                once(&mut self.weekday, (*which, *day)).and(Some(rest))
            }
            [
                Ordinal(count) | Unsigned(Number { value: count, .. }) | Signed(Number { value: count, .. }),
                Token::Unit(unit),
                rest @ ..,
            ] => self.relative(*unit, count * BILLION, rest),
            [Decimal(nanos, _), Token::Unit(unit @ Unit::Seconds(1)), rest @ ..] => self.relative(*unit, *nanos, rest),
            [Token::Unit(unit), rest @ ..] => self.relative(*unit, BILLION, rest),
            [Token::DayShift(days), rest @ ..] => self.shift(Unit::Days(1), days * BILLION).and(Some(rest)),
            [Unsigned(number), rest @ ..] => self.bare_number(*number).and(Some(rest)),
            _ => self.named_zone(tokens),
        }
    }

    fn named_zone<'t>(&mut self, tokens: &'t [Token]) -> Option<&'t [Token]> {
        let (zone, rest) = match tokens {
            [Token::LocalZone(_), Token::Dst, rest @ ..] => (Zone::Local(Some(true)), rest),
            [Token::LocalZone(summer), rest @ ..] => (Zone::Local(*summer), rest),
            [Token::Zone(minutes), Token::Signed(count), Token::Unit(unit), rest @ ..] => {
                self.shift(*unit, count.value * BILLION)?;
                (Zone::Fixed(*minutes), rest)
            }
            [Token::Zone(minutes), Token::Signed(hours), rest @ ..] => {
                offset(*hours, rest).map(|(more, rest)| (Zone::Fixed(minutes + more), rest))?
            }
            [Token::Zone(minutes), Token::Dst, rest @ ..] => (Zone::Fixed(minutes + 60), rest),
            [Token::Zone(minutes) | Token::SummerZone(minutes), rest @ ..] => (Zone::Fixed(*minutes), rest),
            [Token::Symbol(b'T'), rest @ ..] => (Zone::Fixed(-7 * 60), rest),
            _ => return None,
        };
        once(&mut self.zone, zone).and(Some(rest))
    }

    fn date(&mut self, year: Option<Number>, month: i128, day: i128) -> Option<()> {
        self.year = year.or(self.year);
        once(&mut self.month_and_day, (month, day))
    }

    fn time_of_day<'t>(&mut self, tokens: &'t [Token], allows_meridian: bool) -> Option<&'t [Token]> {
        use Token::{Decimal, Symbol, Unsigned};
        let (hour, minute, nanos, rest) = match tokens {
            [Unsigned(hour), Symbol(b':'), Unsigned(minute), rest @ ..] => match rest {
                [Symbol(b':'), Unsigned(second), rest @ ..] => (hour, minute.value, second.value * BILLION, rest),
                [Symbol(b':'), Decimal(nanos, false), rest @ ..] => (hour, minute.value, *nanos, rest),
                _ => (hour, minute.value, 0, rest),
            },
            [Unsigned(hour), rest @ ..] if matches!(rest, [Token::Meridian(_) | Token::Signed(_), ..]) => {
                (hour, 0, 0, rest)
            }
            _ => return None,
        };
        let (hour, rest) = match rest {
            [Token::Meridian(half), rest @ ..] if allows_meridian => {
                (1..=12).contains(&hour.value).then_some((hour.value % 12 + half, rest))?
            }
            [Token::Signed(hours), rest @ ..] => {
                let (minutes, rest) = offset(*hours, rest)?;
                once(&mut self.zone, Zone::Fixed(minutes)).and(Some((hour.value, rest)))?
            }
            _ => (hour.value, rest),
        };
        once(&mut self.time, TimeOfDay { hour, minute, nanos }).and(Some(rest))
    }

    /// A number alone is a year, a date or a time, by what came before it and by its length.
    fn bare_number(&mut self, number: Number) -> Option<()> {
        let Number { value, digits, .. } = number;
        if self.month_and_day.is_some()
            && self.year.is_none()
            && self.shift.is_none()
            && (self.time.is_some() || digits > 2)
        {
            once(&mut self.year, number)
        } else if digits > 4 {
            self.date(
                Some(Number { value: value / 10_000, digits: digits - 4, ..number }),
                value / 100 % 100,
                value % 100,
            )
        } else {
            let (hour, minute) = if digits <= 2 { (value, 0) } else { (value / 100, value % 100) };
            once(&mut self.time, TimeOfDay { hour, minute, nanos: 0 })
        }
    }

    fn relative<'t>(&mut self, unit: Unit, billionths: i128, rest: &'t [Token]) -> Option<&'t [Token]> {
        let (factor, rest) = if let [Token::Ago(factor), rest @ ..] = rest { (*factor, rest) } else { (1, rest) };
        self.shift(unit, billionths * factor).and(Some(rest))
    }

    fn shift(&mut self, unit: Unit, billionths: i128) -> Option<()> {
        let shift = self.shift.get_or_insert_default();
        let (total, amount) = match unit {
            Unit::Months(each) => (&mut shift.months, billionths / BILLION * each),
            Unit::Days(each) => (&mut shift.days, billionths / BILLION * each),
            Unit::Seconds(each) => (&mut shift.nanos, billionths * each),
        };
        *total = total.checked_add(amount)?;
        Some(())
    }
}
