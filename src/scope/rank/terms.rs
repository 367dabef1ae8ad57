//! The words of a text, and how often a file holds each.

use std::collections::HashMap;

/// A long log pasted into an issue adds nothing past this, and slows every file down.
const MAX_TERMS: usize = 500;
/// Words that start alike count as one, so that "expiry" finds `expires`.
const STEM_LETTERS: usize = 5;
/// The first line is the title, and says the most.
const TITLE_WEIGHT: f32 = 2.0;
const FILTER_SIZE: usize = 1 << 16;

/// The terms to look for.
pub struct Query {
    /// The index of each term, by its hash.
    indices: HashMap<u64, usize>,
    /// Whether any term's hash has these low bits. It rejects most words far faster than
    /// `indices`.
    filter: Vec<bool>,
    pub weights: Vec<f32>,
}

/// What one text holds of a query.
#[derive(Debug, Default)]
pub struct Counts {
    /// The index of each term that occurs, and how often it does.
    pub terms: Vec<(u16, u16)>,
    /// How many words the text has.
    pub length: u32,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let mut query =
            Self { indices: HashMap::new(), filter: vec![false; FILTER_SIZE], weights: Vec::new() };
        let (title, body) = text.trim_start().split_once('\n').unwrap_or((text, ""));
        for (part, weight) in [(title, TITLE_WEIGHT), (body, 1.0)] {
            each_term(part.as_bytes(), |term| {
                if query.weights.len() < MAX_TERMS && !query.indices.contains_key(&term) {
                    query.indices.insert(term, query.weights.len());
                    query.filter[term as usize % FILTER_SIZE] = true;
                    query.weights.push(weight);
                }
            });
        }
        query
    }

    pub fn count(&self, text: &[u8]) -> Counts {
        let mut times = [0u16; MAX_TERMS];
        let mut counts = Counts::default();
        each_term(text, |term| {
            counts.length += 1;
            if self.filter[term as usize % FILTER_SIZE]
                && let Some(&index) = self.indices.get(&term)
            {
                if times[index] == 0 {
                    counts.terms.push((index as u16, 0));
                }
                times[index] = times[index].saturating_add(1);
            }
        });
        counts.terms.iter_mut().for_each(|(index, count)| *count = times[usize::from(*index)]);
        counts
    }
}

/// Visits the hash of each term. `parseDates` and `parse_dates` both have three: `parse`, `date`
/// and the whole name.
fn each_term(text: &[u8], mut visit: impl FnMut(u64)) {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    for name in text.split(|byte| !is_in_name(byte)).filter(|name| name.len() > 1) {
        let goes_on = |a: &u8, b: &u8| {
            *a != b'_' && *b != b'_' && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
        };
        let mut words = 0;
        for word in name.chunk_by(goes_on).filter(|word| word.len() > 1) {
            let singular = word.strip_suffix(b"s").filter(|rest| rest.len() > 2).unwrap_or(word);
            let letters = if word.is_ascii() { STEM_LETTERS } else { 2 * STEM_LETTERS };
            visit(hash(&singular[..singular.len().min(letters)]));
            words += 1;
        }
        if words > 1 {
            visit(hash(name));
        }
    }
}

/// FNV-1a, blind to letter case and underscores. The standard hasher would take most of the time.
fn hash(word: &[u8]) -> u64 {
    word.iter().filter(|byte| **byte != b'_').fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(0x100_0000_01b3)
    })
}
