//! The criteria, and which of them a line of evidence is about.

/// What may stand before a criterion's number.
const NUMBER_PREFIXES: [&str; 3] = ["criterion", "criteria", "ac"];

/// What may stand between a criterion and its evidence.
const SEPARATORS: [char; 9] = [':', '.', ')', '|', '-', '–', '—', '=', '→'];

/// The criteria, and what has been read about each so far.
pub(super) struct Sheet {
    /// Each criterion's words, in lower case.
    pub criteria: Vec<Vec<String>>,
    pub notes: Vec<String>,
    pub unmatched: Vec<String>,
}

/// The start of an entry: the index of its criterion, and the rest of the line.
pub(super) type Opening<'a> = (usize, &'a str);

/// Each run of letters and digits in lower case, with the offset of its end.
pub(super) fn words(text: &str) -> impl Iterator<Item = (usize, String)> {
    let mut offset = 0;
    text.split_inclusive(|c: char| !c.is_alphanumeric()).filter_map(move |piece| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        let end = offset + word.len();
        offset += piece.len();
        (!word.is_empty()).then(|| (end, word.to_lowercase()))
    })
}

/// `rest` without the emphasis that closes a criterion's name and the marks that lead to its
/// evidence.
pub(super) fn after_name(rest: &str) -> &str {
    let rest =
        rest.trim_start_matches(|c: char| !c.is_whitespace() && !c.is_alphanumeric() && c != '/');
    rest.trim_start_matches(|c: char| c.is_whitespace() || c == '>' || SEPARATORS.contains(&c))
        .trim_end_matches(['|', ' '])
}

impl Sheet {
    /// The longest criterion whose words `line` starts with.
    pub(super) fn by_text<'a>(&self, line: &'a str) -> Option<Opening<'a>> {
        let longest = self.criteria.iter().map(Vec::len).max()?;
        let (ends, typed): (Vec<_>, Vec<_>) = words(line).take(longest).unzip();
        let fitting = self
            .criteria
            .iter()
            .enumerate()
            .filter(|(_, words)| !words.is_empty() && typed.starts_with(words));
        // Of two criteria that read alike, the one that has no entry yet.
        let (index, words) = fitting
            .rev()
            .max_by_key(|(index, words)| (words.len(), self.notes[*index].is_empty()))?;
        Some((index, after_name(&line[ends[words.len() - 1]..])))
    }

    /// The criterion that `line` starts by numbering: `2.`, `2:`, `AC2 -`, `#2`. Its text, if that
    /// follows, wins.
    pub(super) fn by_number<'a>(&self, line: &'a str) -> Option<Opening<'a>> {
        let (number, rest) = split_number(line)?;
        self.by_text(rest)
            .or_else(|| (1..=self.criteria.len()).contains(&number).then(|| (number - 1, rest)))
    }

    pub(super) fn opening<'a>(&self, line: &'a str) -> Option<Opening<'a>> {
        self.by_text(line).or_else(|| self.by_number(line))
    }

    pub(super) fn note(&mut self, index: usize, evidence: &str) {
        self.notes[index].extend([evidence, "\n"]);
    }
}

pub(super) fn split_number(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start_matches(|c: char| !c.is_alphanumeric());
    let has_prefix = |prefix: &&&str| {
        line.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    };
    let prefix = NUMBER_PREFIXES.iter().find(has_prefix);
    let line =
        prefix.map_or(line, |prefix| line[prefix.len()..].trim_start_matches([' ', '-', '#', '_']));
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = line[..line.len() - rest.len()].parse().ok()?;
    let mark = rest.trim_start_matches(['*', '_', ' ']);
    // `2 tests pass` and `1.5 seconds` number nothing.
    let is_set_off = mark
        .strip_prefix(SEPARATORS)
        .is_some_and(|next| !next.starts_with(|c: char| c.is_ascii_digit()));
    (is_set_off || mark.is_empty() || prefix.is_some()).then(|| (number, after_name(rest)))
}
