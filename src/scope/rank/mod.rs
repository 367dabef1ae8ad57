//! The files that a text is most likely about.
//!
//! A file scores for being named in the text, be it in a sentence, a traceback or a link, and by
//! BM25 for the text's words in its path and in its content. That is right often enough to suggest
//! a scope, and never to enforce one.

mod terms;

use std::collections::{HashMap, HashSet};

pub use terms::Counts;
use terms::Query;

use super::read::NAMES;
use super::tree::last_name;
use crate::model::composed;

/// BM25's usual constants: how soon more of one word stops counting, and how much length counts.
const SATURATION: f32 = 1.2;
const LENGTH_EFFECT: f32 = 0.75;
/// The weights of a match in the path and of a mention in the text. The best content scores 1.
const PATH_WEIGHT: f32 = 0.4;
const NAMED_WEIGHT: f32 = 1.0;
/// Tests and documents share an issue's words, but travel with the code that changes.
const COMPANION_WEIGHT: f32 = 0.55;
/// How many bytes at a file's start are searched for a "generated" marker.
const HEADER: usize = 400;

pub struct Ranking<'a> {
    query: Query,
    paths: Vec<&'a str>,
    /// How surely the text names each path, from 0 to 1.
    named: Vec<f32>,
    by_path: Vec<f32>,
}

impl<'a> Ranking<'a> {
    /// Weighs all that can be known without reading a file. Generated files are left out.
    pub fn new(text: &str, files: impl Iterator<Item = &'a str>) -> Self {
        let paths: Vec<_> = files.filter(|path| !is_generated_name(path)).collect();
        let query = Query::new(&composed(text));
        let in_path = |path: &&str| {
            let stem = path.rsplit_once('.').map_or(*path, |(stem, _)| stem);
            Some(query.count(composed(stem).as_bytes()))
        };
        let by_path = bm25(&query, &paths.iter().map(in_path).collect::<Vec<_>>());
        Self { named: named(text, &paths), by_path, query, paths }
    }

    pub fn paths(&self) -> &[&'a str] {
        &self.paths
    }

    /// The indices of [`Self::paths`], the most promising files first.
    pub fn reading_order(&self) -> Vec<usize> {
        let promise: Vec<_> = (0..self.paths.len()).map(|at| self.score(at, 0.1)).collect();
        let mut order: Vec<_> = (0..self.paths.len()).collect();
        order.sort_by(|a, b| promise[*b].total_cmp(&promise[*a]));
        order
    }

    /// `None` for a file that is binary, or says that it is generated.
    pub fn count(&self, content: &[u8]) -> Option<Counts> {
        let header = String::from_utf8_lossy(&content[..content.len().min(HEADER)]).to_lowercase();
        let is_generated = NAMES.generated_marks.iter().any(|mark| header.contains(mark));
        (!is_generated && !header.contains('\0')).then(|| self.query.count(content))
    }

    /// The likeliest files with their scores, best first. `contents` has an item for each path, and
    /// one that is `None` is not offered.
    pub fn best(&self, contents: &[Option<Counts>], limit: usize) -> Vec<(&'a str, f32)> {
        let by_content = bm25(&self.query, contents);
        let offered = (0..self.paths.len()).filter(|at| contents[*at].is_some());
        let mut scored: Vec<_> =
            offered.map(|at| (self.paths[at], self.score(at, by_content[at]))).collect();
        scored.retain(|(_, score)| *score > 0.0);
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        scored.truncate(limit);
        scored
    }

    fn score(&self, at: usize, by_content: f32) -> f32 {
        let by_words = by_content + PATH_WEIGHT * self.by_path[at];
        let weight = if is_companion(self.paths[at]) { COMPANION_WEIGHT } else { 1.0 };
        weight * by_words + (1.0 + weight) / 2.0 * NAMED_WEIGHT * self.named[at]
    }
}

/// The score of each text, as a share of the best.
fn bm25(query: &Query, texts: &[Option<Counts>]) -> Vec<f32> {
    let known = || texts.iter().flatten().filter(|text| text.length > 0);
    let count = known().count() as f32;
    let mean_length = known().map(|text| u64::from(text.length)).sum::<u64>() as f32 / count;
    let mut holders = vec![0.0f32; query.weights.len()];
    known().flat_map(|text| &text.terms).for_each(|(term, _)| holders[usize::from(*term)] += 1.0);
    let rarity = |holders: &f32| libm::logf(1.0 + (count - holders + 0.5) / (holders + 0.5));
    let worth: Vec<_> =
        holders.iter().map(rarity).zip(&query.weights).map(|(a, b)| a * b).collect();
    let score = |text: &Counts| {
        let damping =
            SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * text.length as f32 / mean_length);
        let part = |(term, times): &(u16, u16)| {
            worth[usize::from(*term)] * f32::from(*times) / (f32::from(*times) + damping)
        };
        text.terms.iter().map(part).sum::<f32>()
    };
    let scores: Vec<_> = texts.iter().map(|text| text.as_ref().map_or(0.0, score)).collect();
    let best = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    scores.into_iter().map(|score| score / best).collect()
}

/// How surely the text names each path. A mention is shared equally among the files whose paths
/// have the longest ending in common with it. So `/opt/app/src/tax.ts:3` and
/// `https://host/blob/main/src/tax.ts#L3` both find `src/tax.ts`.
fn named(text: &str, paths: &[&str]) -> Vec<f32> {
    let text = percent_encoding::percent_decode_str(text).decode_utf8_lossy().replace('\\', "/");
    let words = text.split(|c: char| c.is_whitespace() || "\"'`<>:#?,;|*=".contains(c));
    // A parenthesis or a bracket may be part of the path, or may start a link or a remark.
    let words = words.flat_map(|word| {
        word.split(['(', ')', '[', ']']).chain([word.trim_end_matches([')', '.'])])
    });
    let mentions: HashSet<_> = words
        .map(|word| word.trim_end_matches(['.', '!']))
        .filter(|word| word.contains(['.', '/']))
        .collect();
    let mut namesakes: HashMap<_, Vec<_>> =
        mentions.iter().map(|word| (composed(last_name(word)), Vec::new())).collect();
    for (at, path) in paths.iter().enumerate() {
        namesakes.entry(composed(last_name(path))).and_modify(|files| files.push(at));
    }
    let mut named = vec![0.0f32; paths.len()];
    for mention in mentions {
        let shared = |at: &usize| {
            paths[*at]
                .rsplit('/')
                .zip(mention.rsplit('/'))
                .take_while(|(a, b)| composed(a) == composed(b))
                .count()
        };
        let files = &namesakes[&composed(last_name(mention))];
        let most = files.iter().map(shared).max().unwrap_or(0);
        let best: Vec<_> = files.iter().filter(|at| shared(at) == most).collect();
        for &&at in &best {
            // `node_modules/other/lib/index.js` is hardly our `src/index.js`.
            let is_whole = [paths[at], mention].iter().any(|path| path.split('/').count() == most);
            let sureness = if is_whole || most > 1 { 1.0 } else { 0.3 };
            named[at] = named[at].max(sureness / best.len() as f32);
        }
    }
    named
}

fn is_companion(path: &str) -> bool {
    let is_marked = |word: &str| NAMES.companions.has(&word.to_ascii_lowercase());
    let stem = last_name(path).split('.').next().unwrap_or_default();
    path.split(['/', '.', '_', '-']).any(is_marked)
        || stem.ends_with("Test")
        || stem.ends_with("Tests")
}

fn is_generated_name(path: &str) -> bool {
    let (dirs, name) = path.rsplit_once('/').unwrap_or(("", path));
    dirs.split('/').any(|dir| NAMES.generated_folders.has(dir))
        || name.split('.').skip(1).any(|part| NAMES.generated_parts.has(part))
}
