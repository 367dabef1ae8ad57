//! Lists in sentences.

/// Items that a sentence names before it only counts the rest.
const ITEMS_SHOWN: usize = 20;

/// `a, b and 3 more`.
pub(super) fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(ITEMS_SHOWN).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
