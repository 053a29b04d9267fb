//! A component's attributes, in the form in which mrml acts on them.

use std::collections::BTreeSet;

use super::tree::Element;
use super::{Reporter, mistake};
use crate::base::error::{Result, quote};
use crate::base::marker::{self, Values};
use crate::base::spelling;
use crate::render::stylesheet;

/// mrml only copies these, so a value in one stays a hole in the skeleton. It calculates with the others.
fn is_copied(name: &str) -> bool {
    matches!(name, "href" | "src" | "srcset" | "thumbnails-src" | "left-icon" | "right-icon" | "alt" | "title")
        || name.ends_with("-url")
        || name.ends_with("-alt")
}

/// The attributes that have an effect. `baked` gets the indices of the values that were filled in.
pub(super) fn of(
    element: &Element<'_>,
    values: &Values,
    baked: &mut BTreeSet<usize>,
    reporter: &mut Reporter<'_, '_>,
) -> Result<Vec<(String, String)>> {
    let mut kept = Vec::new();
    for (name, marked) in element.tag.attributes() {
        if marker::is_in(name) {
            let error = mistake("a placeholder cannot be used in the name of an attribute", "choose with `{% if %}`");
            return Err(values.blame(name, error));
        }
        if !element.component.attributes().any(|known| known == name) {
            let hint = match spelling::nearest(name, element.component.attributes()) {
                Some(meant) => format!("write `{meant}`"),
                None => "remove it, or use `css-class` and a rule in `<mj-style>`".to_owned(),
            };
            reporter.warn(format!("{} has no effect on `<{}>`", quote(name), element.name()), hint, element.at);
            continue;
        }
        let mut value = marked.to_owned();
        if !is_copied(name) && marker::is_in(marked) {
            value = stylesheet::fill(marked, values, |index| baked.extend([index]))?;
        }
        if is_size(name) && element.name() != "mj-table" {
            value = with_units(&value);
            if !value.split(' ').all(is_understood) {
                let message = format!("the layout takes no account of {}", quote(&format!("{name}=\"{value}\"")));
                reporter.warn(message, "give the size in `px` or `%`", element.at);
            }
        }
        kept.push((name.to_owned(), value));
    }
    Ok(kept)
}

fn is_size(name: &str) -> bool {
    matches!(name, "width" | "height" | "icon-size" | "icon-width" | "icon-height" | "tb-width")
        || matches!(name, "background-width" | "background-height")
        || name.contains("padding")
}

/// QUIRK: mrml passes over a number without a unit, which MJML takes for pixels.
fn with_units(sizes: &str) -> String {
    let with_unit = |size: &str| if is_number(size) { format!("{size}px") } else { size.to_owned() };
    sizes.split_whitespace().map(with_unit).collect::<Vec<_>>().join(" ")
}

fn is_understood(size: &str) -> bool {
    matches!(size, "" | "auto") || size.strip_suffix("px").or(size.strip_suffix('%')).is_some_and(is_number)
}

fn is_number(text: &str) -> bool {
    text.parse::<f32>().is_ok_and(f32::is_finite)
}
