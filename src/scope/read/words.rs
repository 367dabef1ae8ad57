//! The word lists of `policies/wordings/`, and splitting text into words to match them. Each file
//! is parsed on first use, so a hook never pays for it.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Deserialize;

/// What a negation in another language becomes. The reader knows few of the words around it, so it
/// must not conclude as much from them as it does in English.
pub const FOREIGN_NOT: &str = "¬";

/// Declares a static that holds the named lists of one file.
macro_rules! lists {
    ($name:ident: $kind:ident = $file:literal { $($list:ident)* $(; $texts:ident)? }) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct $kind { $(pub $list: Words,)* $(pub $texts: Vec<String>)? }

        pub static $name: LazyLock<$kind> = LazyLock::new(|| parse(include_str!($file)));
    };
}

lists!(WORDS: English = "../../../policies/wordings/english.toml" {
    edits creates removes moves move_ends declares file_verbs place_verbs marks places links
    relatives negations exceptions beyond bans_before bans aspects remainders filters citations uses
    models looks reference_remarks reference_words hedges fillers wholes joiners clause_starts
    folder_nouns file_nouns list_words file_labels work_titles steps additions tree_titles asides
    aside_marks talk_titles parts postponements path_columns out_titles criteria_titles checklists
    blanks deferrals samples
});

lists!(NAMES: Names = "../../../policies/wordings/names.toml" {
    extensions root_extensions plain_files capital_files look_alikes dunders media domains
    system_folders plan_elements generated_folders generated_parts companions; generated_marks
});

/// Every foreign phrase, and the English for each.
static FOREIGN: LazyLock<(Words, HashMap<Vec<String>, String>)> = LazyLock::new(|| {
    let languages: BTreeMap<String, BTreeMap<String, String>> =
        parse(include_str!("../../../policies/wordings/translations.toml"));
    let mut meanings = HashMap::new();
    for (english, phrases) in languages.into_values().flatten() {
        let english = english.replace("not", FOREIGN_NOT);
        meanings.extend(phrases.split(',').map(|phrase| (split(phrase), english.clone())));
    }
    (Words::new(meanings.keys().cloned()), meanings)
});

fn parse<T: for<'a> Deserialize<'a>>(file: &str) -> T {
    toml::from_str(file).expect("every test of the reader parses these files")
}

/// Words and phrases, by their first word.
#[derive(Deserialize)]
#[serde(from = "String")]
pub struct Words(HashMap<String, Vec<Vec<String>>>);

impl From<String> for Words {
    fn from(list: String) -> Self {
        Self::new(list.split(',').map(|phrase| phrase.split_whitespace().map(Into::into).collect()))
    }
}

impl Words {
    fn new(phrases: impl Iterator<Item = Vec<String>>) -> Self {
        let mut by_first = HashMap::<_, Vec<_>>::new();
        for phrase in phrases.filter(|phrase| !phrase.is_empty()) {
            by_first.entry(phrase[0].clone()).or_default().push(phrase);
        }
        Self(by_first)
    }

    pub fn has(&self, word: &str) -> bool {
        self.is(&[word])
    }

    pub fn is(&self, phrase: &[&str]) -> bool {
        self.leading(phrase) == Some(phrase.len())
    }

    /// The length of the longest entry that `words` start with.
    pub fn leading(&self, words: &[&str]) -> Option<usize> {
        let phrases = self.0.get(*words.first()?)?.iter();
        let fits = |phrase: &&Vec<String>| words.get(..phrase.len()).is_some_and(|w| *phrase == w);
        phrases.filter(fits).map(Vec::len).max()
    }

    pub fn starts(&self, words: &[&str]) -> bool {
        self.leading(words).is_some()
    }

    pub fn ends(&self, words: &[&str]) -> bool {
        (0..words.len()).any(|at| self.is(&words[at..]))
    }

    /// The words after the last entry in `words`.
    pub fn after_last<'a, 'w>(&self, words: &'a [&'w str]) -> Option<&'a [&'w str]> {
        (0..words.len()).rev().find_map(|at| Some(&words[at + self.leading(&words[at..])?..]))
    }

    pub fn is_in(&self, words: &[&str]) -> bool {
        self.after_last(words).is_some()
    }
}

/// Whether `c` is of a script that needs no space between a word and a path: Thai, Japanese,
/// Chinese or Korean.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// The lower-case words of `text`, with contractions spelled out.
pub fn split(text: &str) -> Vec<String> {
    let mut text = text.to_lowercase().replace('’', "'");
    for (short, long) in [("won't", "will not"), ("can't", "can not"), ("n't", " not"), ("'s", "")]
    {
        text = text.replace(short, long);
    }
    let mut words = Vec::new();
    for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        match word {
            "dont" | "cannot" => words.extend(["do".into(), "not".into()]),
            _ if word.contains(is_unspaced) => words.extend(word.chars().map(String::from)),
            _ => words.push(word.into()),
        }
    }
    words
}

/// `words` with English in place of each foreign phrase: "nicht ändern" becomes "¬ change".
pub fn translated(mut words: &[&str]) -> Vec<String> {
    let (phrases, meanings) = &*FOREIGN;
    let mut english = Vec::new();
    while !words.is_empty() {
        let (phrase, rest) = words.split_at(phrases.leading(words).unwrap_or(1));
        let phrase: Vec<_> = phrase.iter().map(ToString::to_string).collect();
        match meanings.get(&phrase) {
            Some(meaning) => english.extend(meaning.split(' ').map(String::from)),
            None => english.extend(phrase),
        }
        words = rest;
    }
    english
}

/// `text` as lower-case English words, ready to match against the lists.
pub fn plain_words(text: &str) -> Vec<String> {
    translated(&borrowed(&split(text)))
}

pub fn borrowed(words: &[String]) -> Vec<&str> {
    words.iter().map(String::as_str).collect()
}
