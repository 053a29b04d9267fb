//! Shows a number as its spreadsheet format does.

use jiff::civil::DateTime;
use ssfmt::{DateSystem, FormatOptions, NumberFormat};

const UNKNOWN: &str = "a cell's number format is not known, so its plain number is used";
const FOREIGN: &str = "a date's format names months or days in another language, and they come out in English";
const REGIONAL_DATE: &str = "yyyy-mm-dd";
/// The day after 9999-12-31.
const END_OF_DATES: f64 = 2_958_466.0;

pub(super) struct Format {
    /// `None` is the General format.
    parsed: Option<NumberFormat>,
    doubt: Option<&'static str>,
}

impl Format {
    pub(super) const GENERAL: Self = Self { parsed: None, doubt: None };

    pub(super) fn new(code: &str) -> Self {
        if code.is_empty() || code == "@" || code.eq_ignore_ascii_case("general") {
            return Self::GENERAL;
        }
        // Excel allows no longer code.
        match (code.len() <= 1024).then(|| NumberFormat::parse(code).ok()).flatten() {
            Some(parsed) => Self { parsed: Some(parsed), doubt: has_foreign_names(code).then_some(FOREIGN) },
            None => Self { parsed: None, doubt: Some(UNKNOWN) },
        }
    }

    pub(super) fn built_in(id: usize) -> Self {
        match id {
            // These follow the region of whichever computer shows them. 3/4/26 would be misread, and this cannot be.
            14 | 27..=31 | 34..=36 | 50..=58 => Self::new(REGIONAL_DATE),
            22 => Self::new(&format!("{REGIONAL_DATE} hh:mm")),
            32 => Self::new("h:mm"),
            33 => Self::new("h:mm:ss"),
            5 | 6 | 41 | 42 => Self::new("#,##0"),
            7 | 8 | 43 | 44 => Self::new("#,##0.00"),
            _ => match u32::try_from(id).ok().and_then(ssfmt::format_code_from_id) {
                Some(code) => Self::new(code),
                None => Self { parsed: None, doubt: Some(UNKNOWN) },
            },
        }
    }

    /// Why the result may differ from what the spreadsheet shows.
    pub(super) fn doubt(&self) -> Option<&'static str> {
        self.doubt
    }

    pub(super) fn show(&self, number: f64, is_1904: bool) -> String {
        let date_system = if is_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 };
        let options = FormatOptions { date_system, ..FormatOptions::default() };
        let fits = |format: &&NumberFormat| match format.is_date_format() {
            true => (0.0..END_OF_DATES).contains(&number),
            false => number.abs() < 1e18,
        };
        let shown = self.parsed.as_ref().filter(fits).and_then(|format| format.try_format(number, &options).ok());
        shown.unwrap_or_else(|| rounded(number).to_string())
    }
}

/// To the 15 digits that a spreadsheet keeps, so that 0.1 + 0.2 is 0.3.
fn rounded(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}

/// As in `[$-407]d mmmm`, where the last two digits are the language, and 09 is English.
fn has_foreign_names(code: &str) -> bool {
    let code = code.to_ascii_lowercase();
    let locale = code.split_once("[$-").and_then(|(_, rest)| rest.split(']').next());
    let is_english = |locale: &str| {
        locale.ends_with("09")
            || locale.starts_with("en")
            || locale.starts_with(['f', 'x']) && locale.ends_with(['0', 'e'])
    };
    locale.is_some_and(|locale| !is_english(locale)) && (code.contains("mmm") || code.contains("ddd"))
}

/// The number that stands for a date written in ISO 8601.
pub(super) fn serial(date: &str, is_1904: bool) -> Option<f64> {
    let epoch: DateTime = if is_1904 { "1904-01-01" } else { "1899-12-30" }.parse().ok()?;
    let date: DateTime = date.trim_end_matches('Z').parse().ok()?;
    Some(date.duration_since(epoch).as_secs_f64() / 86_400.0)
}
