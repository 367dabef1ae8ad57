//! Options, read as programs read them.
//!
//! A program's options are one string of entries with blanks between them:
//!
//! | entry | meaning |
//! |---|---|
//! | `-f\|--force` | a flag with two spellings |
//! | `-m\|--message=` | takes a value, attached or as the next word |
//! | `--color=?` | takes a value only if it is attached |
//! | `--json=~` | takes the next word too, unless that is an option |
//! | `-t=*` | takes every word up to the next option |
//! | `-f=read`, `--rawfile=text,read` | the same, with a [`Role`] for each value |
//! | `-r!tree` | any entry may end in a [`Mark`] |
//! | `-NUM` | a number such as `-5` |

use crate::shell::table::{Mark, OptionSpec, Options, Role, Takes, named};
use crate::shell::word::Word;

/// How a program reads its arguments. The default is `getopt`'s way, with options anywhere before
/// `--`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Syntax<'a> {
    pub options: Options<'a>,
    /// A long option may be cut to any prefix that no other entry shares.
    pub abbreviates: bool,
    /// `--no-NAME` undoes `--NAME`, and the reverse, as in git.
    pub negates: bool,
    /// One dash or two begin a whole name, and there are no clusters, as in Go's programs.
    pub single_dash: bool,
    /// The first operand ends the options.
    pub stops_at_operand: bool,
}

/// One option as it was given.
#[derive(Debug, Clone)]
pub struct Opt<'a> {
    entry: OptionSpec<'a>,
    pub values: Vec<Word>,
    pub negated: bool,
    /// How many operands stood before it.
    pub operands_before: usize,
}

#[derive(Debug, Clone, Default)]
pub struct Args<'a> {
    pub options: Vec<Opt<'a>>,
    pub operands: Vec<Word>,
    /// How many operands came before `--`, if it was given.
    pub dashes: Option<usize>,
    /// Options that no entry names. Each was taken for a flag.
    pub unlisted: Vec<Word>,
    /// An unresolved word may hold further options. If it could be an operand, it is in
    /// `operands`.
    pub uncertain: bool,
}

impl<'a> Opt<'a> {
    /// Whether `spelling` is one of its entry's.
    pub fn is(&self, spelling: &str) -> bool {
        self.entry.spellings().any(|known| known == spelling)
    }

    /// Its entry's first spelling.
    pub fn name(&self) -> &'a str {
        self.entry.spellings().next().unwrap_or_default()
    }

    pub fn value(&self) -> Option<&Word> {
        self.values.first()
    }

    /// Each value with what it is to the program.
    pub fn labelled_values(&self) -> impl Iterator<Item = (Role, &Word)> {
        let roles = self
            .entry
            .labels
            .unwrap_or_default()
            .split(',')
            .map(|label| named(label).unwrap_or(Role::Unknown));
        roles.cycle().zip(&self.values)
    }

    pub fn mark(&self) -> Option<Mark> {
        named(self.entry.mark?)
    }
}

impl<'a> Args<'a> {
    fn add(&mut self, entry: OptionSpec<'a>, values: Vec<Word>, negated: bool) {
        self.options.push(Opt { entry, values, negated, operands_before: self.operands.len() });
    }

    /// The option's last occurrence, negated or not.
    pub fn last(&self, spelling: &str) -> Option<&Opt<'a>> {
        self.options.iter().rfind(|option| option.is(spelling))
    }

    /// Whether the option was given, and not negated afterwards.
    pub fn has(&self, spelling: &str) -> bool {
        self.last(spelling).is_some_and(|option| !option.negated)
    }

    pub fn has_any(&self, spellings: &[&str]) -> bool {
        spellings.iter().any(|spelling| self.has(spelling))
    }

    /// The value of the option's last occurrence.
    pub fn value(&self, spelling: &str) -> Option<&Word> {
        self.last(spelling)?.value()
    }

    pub fn values(&self, spelling: &str) -> impl Iterator<Item = &Word> {
        self.options.iter().filter(move |option| option.is(spelling)).filter_map(Opt::value)
    }
}

/// The part of `word` that is known.
pub fn certain(word: &Word) -> &str {
    word.text.get(..word.unknown_from.unwrap_or(word.text.len())).unwrap_or_default()
}

/// `word` without its first `from` bytes, which must be known.
pub fn tail(word: &Word, from: usize) -> Word {
    let text = word.text.get(from..).unwrap_or_default().to_owned();
    Word { text, unknown_from: word.unknown_from.map(|at| at.saturating_sub(from)), ..word.clone() }
}

impl<'a> Syntax<'a> {
    pub const fn new(options: Options<'a>) -> Self {
        Self {
            options,
            abbreviates: false,
            negates: false,
            single_dash: false,
            stops_at_operand: false,
        }
    }

    /// `getopt_long`.
    pub const fn gnu(options: Options<'a>) -> Self {
        Self { abbreviates: true, ..Self::new(options) }
    }

    /// git's subcommands.
    pub const fn git(options: Options<'a>) -> Self {
        Self { negates: true, ..Self::gnu(options) }
    }

    pub const fn until_operand(self) -> Self {
        Self { stops_at_operand: true, ..self }
    }

    /// Sorts `words`, which leave out the program's name, into options and operands.
    pub fn read(&self, words: &[Word]) -> Args<'a> {
        let mut args = Args::default();
        let mut rest = words.iter();
        while let Some(word) = rest.next() {
            let known = certain(word);
            if word.known() == Some("--") {
                args.dashes = Some(args.operands.len());
                break;
            }
            args.uncertain |= word.may_split;
            if !known.starts_with('-') || word.known() == Some("-") {
                args.uncertain |= word.unknown_from == Some(0);
                args.operands.push(word.clone());
                if self.stops_at_operand {
                    break;
                }
            } else if let Some(entry) = self.number(word) {
                args.add(entry, vec![tail(word, 1)], false);
            } else if known.starts_with("--") || self.single_dash || self.is_whole_name(known) {
                self.read_long(word, &mut rest, &mut args);
            } else {
                self.read_cluster(word, &mut rest, &mut args);
            }
            if args.options.last().is_some_and(|option| option.mark() == Some(Mark::Last)) {
                break;
            }
        }
        args.operands.extend(rest.cloned());
        args
    }

    fn entries(&self) -> impl Iterator<Item = OptionSpec<'a>> + use<'a> {
        self.options.as_str().split_ascii_whitespace().map(OptionSpec::parse)
    }

    fn exact(&self, spelling: &str) -> Option<OptionSpec<'a>> {
        let options = self.options.as_str();
        // Searching the whole string is far quicker than parsing each entry.
        let is_edge = |c: char| c.is_ascii_whitespace() || c == '|';
        let (at, _) = options.match_indices(spelling).find(|(at, _)| {
            let before = &options[..*at];
            let after = &options[at + spelling.len()..];
            before.chars().next_back().is_none_or(is_edge)
                && after.chars().next().is_none_or(|c| is_edge(c) || matches!(c, '=' | '!'))
        })?;
        let start =
            options[..at].rfind(|c: char| c.is_ascii_whitespace()).map_or(0, |blank| blank + 1);
        let entry = options[start..].split_ascii_whitespace().next().map(OptionSpec::parse);
        entry.filter(|entry| entry.spellings().any(|known| known == spelling))
    }

    fn number(&self, word: &Word) -> Option<OptionSpec<'a>> {
        word.known()?[1..].bytes().all(|byte| byte.is_ascii_digit()).then(|| self.exact("-NUM"))?
    }

    /// Whether a word such as `-version` is listed as it stands, and so is no cluster.
    fn is_whole_name(&self, known: &str) -> bool {
        let name = known.split('=').next().unwrap_or_default();
        name.len() > 2 && self.exact(name).is_some()
    }

    /// The entry that a long option means, and whether it is negated.
    fn find_long(&self, name: &str) -> Option<(OptionSpec<'a>, bool)> {
        let name = if self.single_dash && name.starts_with("--") { &name[1..] } else { name };
        let opposite = self.negates.then(|| match name.strip_prefix("--no-") {
            Some(plain) => format!("--{plain}"),
            None => format!("--no-{}", name.trim_start_matches('-')),
        });
        let forms = || [(Some(name), false), (opposite.as_deref(), true)].into_iter();
        let exact = forms().find_map(|(form, negated)| Some((self.exact(form?)?, negated)));
        if exact.is_some() || !self.abbreviates || name.len() <= 2 {
            return exact;
        }
        let mut candidates = self.entries().filter_map(|entry| {
            let begins = |form: &str| entry.spellings().any(|known| known.starts_with(form));
            forms().find(|(form, _)| form.is_some_and(begins)).map(|(_, negated)| (entry, negated))
        });
        candidates.next().filter(|_| candidates.next().is_none())
    }

    fn read_long(&self, word: &Word, rest: &mut std::slice::Iter<Word>, args: &mut Args<'a>) {
        let known = certain(word);
        let (name, attached) = match known.find('=') {
            Some(at) => (&known[..at], Some(tail(word, at + 1))),
            None => (known, None),
        };
        let is_cut_short = attached.is_none() && word.unknown_from.is_some();
        args.uncertain |= is_cut_short;
        match self.find_long(name).filter(|_| !is_cut_short) {
            Some((entry, true)) => args.add(entry, Vec::new(), true),
            Some((entry, false)) => take_values(entry, attached, rest, args),
            None => args.unlisted.push(word.clone()),
        }
    }

    fn read_cluster(&self, word: &Word, rest: &mut std::slice::Iter<Word>, args: &mut Args<'a>) {
        for (at, letter) in certain(word).char_indices().skip(1) {
            let name = format!("-{letter}");
            let end = at + letter.len_utf8();
            match self.exact(&name) {
                Some(entry) if entry.labels.is_some() => {
                    return take_values(
                        entry,
                        (end < word.text.len()).then(|| tail(word, end)),
                        rest,
                        args,
                    );
                }
                Some(entry) => args.add(entry, Vec::new(), false),
                None if args.unlisted.last().is_some_and(|last| last.text == name) => {}
                None => args.unlisted.push(Word::literal(name)),
            }
        }
        args.uncertain |= word.unknown_from.is_some();
    }
}

fn take_values<'a>(
    entry: OptionSpec<'a>,
    attached: Option<Word>,
    rest: &mut std::slice::Iter<Word>,
    args: &mut Args<'a>,
) {
    let mut values = Vec::from_iter(attached);
    values.extend(rest.take(entry.required_values().saturating_sub(values.len())).cloned());
    let most = match entry.takes {
        Takes::IfAny => 1,
        Takes::Several => usize::MAX,
        Takes::Always | Takes::Attached => 0,
    };
    while values.len() < most
        && rest.as_slice().first().is_some_and(|next| !next.text.starts_with('-'))
    {
        values.extend(rest.next().cloned());
    }
    args.uncertain |= values.iter().any(|value| value.may_split);
    args.add(entry, values, false);
}

#[cfg(test)]
mod tests {
    use super::*;

    const OPTIONS: Options = Options::unchecked(
        "-f|--force --force-with-lease=? -m|--message= -n|--no-verify -i=? --pair=read,read -NUM \
         -version --json=~ -t=*",
    );

    /// Parses `line` and sums up the result on one line. A `$` begins the unknown part of a word.
    fn read(syntax: Syntax, line: &str) -> String {
        let word = |text: &str| Word { unknown_from: text.find('$'), ..Word::literal(text) };
        let args = syntax.read(&line.split(' ').map(word).collect::<Vec<_>>());
        let options = args.options.iter().map(|option| {
            let values: String =
                option.values.iter().map(|value| format!("[{}]", value.text)).collect();
            format!("{}{}{values}", if option.negated { "!" } else { "" }, option.name())
        });
        let unlisted = args.unlisted.iter().map(|word| format!("?{}", word.text));
        let operands = args.operands.iter().map(|word| format!("<{}>", word.text));
        let doubt = args.uncertain.then(|| "uncertain".to_owned());
        options.chain(unlisted).chain(operands).chain(doubt).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn clusters_and_values() {
        for (line, reading) in [
            ("-fnm -f x", "-f -n -m[-f] <x>"),
            ("-mfn x --message=a=b", "-m[fn] -m[a=b] <x>"),
            ("-i x -fi.bak", "-i -f -i[.bak] <x>"),
            (
                "--force-with-lease x --force-with-lease=y",
                "--force-with-lease --force-with-lease[y] <x>",
            ),
            ("--pair a b c", "--pair[a][b] <c>"),
            ("- -- -f --", "<-> <-f> <-->"),
            ("-12 -version -zé --forc --a|b", "-NUM[12] -version ?-z ?-é ?--forc ?--a|b"),
            ("-m", "-m"),
            ("--json a b --json -f", "--json[a] --json -f <b>"),
            ("-t a b -f c", "-t[a][b] -f <c>"),
        ] {
            assert_eq!(read(Syntax::new(OPTIONS), line), reading);
        }
    }

    #[test]
    fn abbreviations_must_be_unambiguous() {
        assert_eq!(
            read(Syntax::gnu(OPTIONS), "--mes x --force --force-w --forc"),
            "-m[x] -f --force-with-lease ?--forc"
        );
    }

    #[test]
    fn git_negates_both_ways() {
        assert_eq!(
            read(Syntax::git(OPTIONS), "--no-veri --verify --no-force --no-message x"),
            "-n !-n !-f !-m <x>"
        );
    }

    #[test]
    fn an_operand_may_end_the_options() {
        assert_eq!(
            read(Syntax::new(OPTIONS).until_operand(), "-f x -n -- y"),
            "-f <x> <-n> <--> <y>"
        );
    }

    #[test]
    fn go_has_no_clusters() {
        let syntax = Syntax { single_dash: true, ..Syntax::new(Options::unchecked("-v -run=")) };
        assert_eq!(read(syntax, "--run x -run=y -vv"), "-run[x] -run[y] ?-vv");
    }

    #[test]
    fn unknown_words_are_values_or_doubts() {
        for (line, reading) in [
            ("-m $x --message=$y -m$z a$b", "-m[$x] -m[$y] -m[$z] <a$b>"),
            ("$x", "<$x> uncertain"),
            ("-f$x", "-f uncertain"),
            ("--force$x", "?--force$x uncertain"),
            ("-- $x", "<$x>"),
        ] {
            assert_eq!(read(Syntax::new(OPTIONS), line), reading);
        }
    }
}
