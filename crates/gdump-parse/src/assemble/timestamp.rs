//! Finds the time in the text that a log puts around a line.

use jiff::civil::DateTime;
use jiff::tz::Offset;
use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take, take_while_m_n};
use nom::character::complete::{alphanumeric1, char, digit1, one_of, space1};
use nom::combinator::{map, map_opt, not, opt, value, verify};
use nom::sequence::{preceded, terminated};

use crate::grammar::tokens::{Parsed, lossy};
use crate::model::{Lack, Timestamp};

/// A leap year, so that every date without a year exists.
const UNKNOWN_YEAR: i16 = 1972;
const MONTHS: [&[u8]; 12] = [
    b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec",
];

/// The year, the month and the day, and which of them are not really known.
type Date = (i16, i8, i8, Option<Lack>);

pub(super) fn find(text: &[u8]) -> Option<Timestamp> {
    let mut starts = (0..text.len()).filter(|&at| at == 0 || !text[at - 1].is_ascii_alphanumeric());
    starts.find_map(|at| {
        let (rest, (millis, lacks)) = moment(&text[at..]).ok()?;
        let written = &text[at..text.len() - rest.len()];
        let written =
            if written.get(1).is_some_and(u8::is_ascii_digit) && written[0].is_ascii_alphabetic() {
                &written[1..]
            } else {
                written
            };
        Some(Timestamp::new(lossy(written).into_owned(), millis, lacks))
    })
}

fn number<'a, T: std::str::FromStr>(
    fewest: usize,
    most: usize,
) -> impl Parser<&'a [u8], Output = T, Error = ()> {
    map_opt(take_while_m_n(fewest, most, |byte: u8| byte.is_ascii_digit()), |digits| {
        lossy(digits).parse().ok()
    })
}

/// `2025-03-04T`, `2025/03/04 `, syslog's `Mar  4 `, klog's `I0304 ` or `03/04/2025 `.
fn date(input: &[u8]) -> Parsed<'_, Date> {
    let year_first = (
        terminated(number(4, 4), one_of("-/")),
        terminated(number(2, 2), one_of("-/")),
        terminated(number(2, 2), one_of("T ")),
    );
    let month_name = map_opt(take(3usize), |name| MONTHS.iter().position(|month| *month == name));
    let day_or_month = || (number::<i8>(1, 2), one_of("-/."));
    let year_last =
        (day_or_month(), day_or_month(), number::<i16>(2, 4), opt(char(',')), char(' '));
    alt((
        map(year_first, |(year, month, day)| (year, month, day, None)),
        map((month_name, space1, number(1, 2), char(' ')), |(month, _, day, _)| {
            (UNKNOWN_YEAR, month as i8 + 1, day, Some(Lack::Year))
        }),
        map((one_of("IWEF"), number(2, 2), number(2, 2), char(' ')), |(_, month, day, _)| {
            (UNKNOWN_YEAR, month, day, Some(Lack::Year))
        }),
        value((UNKNOWN_YEAR, 1, 1, Some(Lack::DayOrder)), year_last),
    ))
    .parse(input)
}

/// `10:11:12.5` or `1:11:12 PM`, as the hour, minute, second and millisecond.
fn clock(input: &[u8]) -> Parsed<'_, (i8, i8, i8, i64)> {
    let rest = || {
        let fraction = map(preceded(one_of(".,"), digit1), |digits: &[u8]| {
            digits
                .iter()
                .chain(b"00")
                .take(3)
                .fold(0, |millis, digit| millis * 10 + i64::from(digit - b'0'))
        });
        (preceded(char(':'), number(2, 2)), preceded(char(':'), number(2, 2)), opt(fraction))
    };
    let half = terminated(alt((value(0, tag(" AM")), value(12, tag(" PM")))), not(alphanumeric1));
    let of_twelve =
        map((number::<i8>(1, 2), rest(), half), |(hour, rest, half)| (hour % 12 + half, rest));
    map(alt((of_twelve, (number(2, 2), rest()))), |(hour, (minute, second, millis))| {
        (hour, minute, second, millis.unwrap_or(0))
    })
    .parse(input)
}

/// `Z`, `+01:00`, or as Go prints a time, ` +0100` or ` UTC`, in seconds.
fn zone(input: &[u8]) -> Parsed<'_, i32> {
    let hours = verify(number::<i32>(2, 2), |&hours| hours <= 14);
    let offset = (one_of("+-"), hours, opt(char(':')), number::<i32>(2, 2), not(digit1));
    let seconds =
        |(sign, hours, _, minutes, ())| (hours * 60 + minutes) * if sign == '-' { -60 } else { 60 };
    let universal = alt((tag("Z"), tag(" UTC"), tag(" GMT")));
    alt((
        map(preceded(opt(alt((tag(" GMT"), tag(" UTC"), tag(" ")))), offset), seconds),
        value(0, universal),
    ))
    .parse(input)
}

fn moment(input: &[u8]) -> Parsed<'_, (i64, Option<Lack>)> {
    map_opt((opt(date), clock, opt(zone)), |(date, (hour, minute, second, millis), zone)| {
        let (year, month, day, lacks) = date.unwrap_or((UNKNOWN_YEAR, 1, 1, Some(Lack::Date)));
        let civil = DateTime::new(year, month, day, hour, minute, second, 0).ok()?;
        let instant = Offset::from_seconds(zone.unwrap_or(0)).ok()?.to_timestamp(civil).ok()?;
        Some((instant.as_millisecond() + millis, lacks.or(zone.is_none().then_some(Lack::Zone))))
    })
    .parse(input)
}
