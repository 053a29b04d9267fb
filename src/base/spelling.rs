//! Which of a fixed set of names was meant.

/// The name that `typed` may be a misspelling of.
pub(crate) fn nearest(typed: &str, names: impl IntoIterator<Item = &'static str>) -> Option<&'static str> {
    if !(4..40).contains(&typed.len()) {
        return None;
    }
    let (edits, name) = names.into_iter().map(|name| (strsim::osa_distance(typed, name), name)).min()?;
    (edits <= 2).then_some(name)
}
