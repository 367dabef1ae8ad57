//! `grep`, `rg`, `ag` and `ack`.

use regex::Regex;

use super::files::{GrepFiles, RipgrepFiles};
use super::lines::{Dialect, Query};
use crate::model::{Effect, Sweep};
use crate::shell::command::Stream;
use crate::shell::programs::glob;
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::options::Args;
use crate::shell::word::{Listing, Word};

/// One search, as its program reads it.
struct Search<'s> {
    query: Query,
    paths: &'s [Word],
    /// With no path it searches the directory, and not its input.
    defaults_to_dir: bool,
    /// Which files of a directory it opens, or `None` if it enters no directory.
    in_dir: Option<&'s dyn Fn(Sweep) -> Sweep>,
    /// Which of the files that another command lists it opens.
    in_list: &'s dyn Fn(Sweep) -> Sweep,
}

pub fn grep(call: &mut Invocation, args: &Args) {
    let dialect = match call.name {
        "egrep" => Dialect::Extended,
        "fgrep" => Dialect::Fixed,
        _ => Dialect::Basic,
    };
    let (query, paths) = Query::read(args, dialect);
    let files = GrepFiles {
        globs: in_order(args, "--include", "--exclude"),
        excluded_dirs: texts(args, "--exclude-dir"),
    };
    let follows_links = args.has("-R");
    let is_recursive = args.has_any(&["-r", "-R"])
        || args.value("-d").is_some_and(|action| action.text.starts_with("rec"));
    let narrow = |sweep: Sweep| {
        let follows_links = follows_links || sweep.follows_links;
        files.narrow(Sweep { follows_links, way_out: "--exclude={}", ..sweep })
    };
    let in_dir = is_recursive.then_some(&narrow as _);
    run(
        call,
        args,
        Search { query, paths, defaults_to_dir: is_recursive, in_dir, in_list: &narrow },
    );
}

pub fn ripgrep(call: &mut Invocation, args: &Args) {
    let (query, paths) = match args.has("--files") {
        true => (Query::for_pattern(""), &args.operands[..]),
        false => Query::read(args, Dialect::Perl),
    };
    let unrestricted = args.options.iter().filter(|option| option.is("-u")).count();
    let globs = args.options.iter().filter(|option| option.is("-g") || option.is("--iglob"));
    let files = RipgrepFiles {
        dir: call.dir.clone().unwrap_or_default(),
        // An unknown glob may match any file.
        globs: globs
            .filter_map(|option| Some(option.value()?.known().unwrap_or("*").to_owned()))
            .collect(),
        globs_ignore_case: args.has_any(&["--iglob", "--glob-case-insensitive"]),
        types: in_order(args, "-t", "-T"),
        shows_hidden: args.has("--hidden") || unrestricted > 1,
        shows_ignored: args.has("--no-ignore") || unrestricted > 0,
        max_depth: args.value("--max-depth").and_then(|depth| depth.text.parse().ok()),
    };
    let follows_links = args.has("--follow");
    let narrow = |sweep| files.narrow(Sweep { follows_links, way_out: "-g !{}", ..sweep });
    let defaults_to_dir = args.has("--files") || call.command.stdin == Stream::Idle;
    run(
        call,
        args,
        Search { query, paths, defaults_to_dir, in_dir: Some(&narrow), in_list: &|sweep| sweep },
    );
}

/// `ag` leaves out hidden and ignored files. `ack` searches them.
pub fn silver(call: &mut Invocation, args: &Args) {
    let is_ack = call.name == "ack";
    let (mut query, paths) = match args.has("-g") {
        true => (Query::for_pattern(""), &args.operands[..]),
        false => Query::read(args, Dialect::Perl),
    };
    if !is_ack && !args.has("--case-sensitive") {
        query.use_smart_case();
    }
    let files = RipgrepFiles {
        shows_hidden: is_ack || args.has_any(&["--hidden", "--unrestricted"]),
        shows_ignored: is_ack || args.has_any(&["--skip-vcs-ignores", "--unrestricted"]),
        ..RipgrepFiles::default()
    };
    let mut ignored = texts(args, "--ignore");
    ignored.extend(
        texts(args, "--ignore-file")
            .iter()
            .filter_map(|it| Some(it.strip_prefix("is:")?.to_owned())),
    );
    // `-u` switches `--ignore` off too.
    ignored.retain(|_| !args.has("--unrestricted"));
    let wanted = texts(args, "-G").pop();
    // An option that is not listed is a type such as `--python`, and which files it has is not
    // known.
    let is_typed = args.unlisted.iter().any(|option| option.text.starts_with("--"));
    let narrow = |sweep| {
        let way_out = match is_ack {
            true => "--ignore-file=is:{}",
            false if args.has("--unrestricted") => "",
            false => "--ignore {}",
        };
        let ignored = ignored.clone();
        let wanted = wanted.clone();
        files.narrow(Sweep { follows_links: args.has("--follow"), way_out, ..sweep }).only(
            move |file| {
                let path = file.below.to_string_lossy();
                let is_wanted = match &wanted {
                    Some(pattern) => Regex::new(&format!("(?i){pattern}"))
                        .ok()?
                        .is_match(&file.real.to_string_lossy()),
                    None => true,
                };
                let is_taken = is_wanted && !glob::excludes(&ignored, &path);
                (!is_taken || !is_typed).then_some(is_taken)
            },
        )
    };
    let defaults_to_dir = call.command.stdin == Stream::Idle;
    run(
        call,
        args,
        Search { query, paths, defaults_to_dir, in_dir: Some(&narrow), in_list: &|sweep| sweep },
    );
}

fn run(call: &mut Invocation, args: &Args, search: Search) {
    let here = [Word::literal(".")];
    let paths = match search.paths {
        [] if search.defaults_to_dir => &here[..],
        [] => return call.pass_names_on(),
        paths => paths,
    };
    let mut matching = Vec::new();
    let mut are_all_known = true;
    for word in paths {
        let path = call.locate(word);
        let sweeps = match (call.listed(word), path) {
            (Some(listed), _) => listed.into_iter().map(search.in_list).collect(),
            (None, Some(dir)) if call.facts().is_dir(&dir) => match search.in_dir {
                Some(narrow) => vec![narrow(Sweep::of(dir))],
                None => {
                    call.list(word);
                    continue;
                }
            },
            (None, Some(file))
                if search.query.only_matches
                    && call.content(word) == Stream::File(file.clone()) =>
            {
                vec![Sweep::of(file)]
            }
            // A file named outright counts as read, whether or not it matches now.
            (None, file) => {
                call.read(word);
                are_all_known &= file.is_some();
                matching.extend(file.map(Sweep::of));
                continue;
            }
        };
        for sweep in sweeps {
            let printing = search.query.narrow(sweep.clone());
            matching.push(if args.has("--files-without-match") { sweep } else { printing.clone() });
            call.shell.emit(Effect::Search(printing));
        }
    }
    let prints_names = args.has_any(&["--files-with-matches", "--files-without-match", "--files"]);
    if prints_names && are_all_known && call.output == Stream::Unknown {
        call.output = Stream::Names(Listing { dir: call.dir.clone(), sweeps: matching });
    }
}

/// The values of an option that are known.
fn texts(args: &Args, option: &str) -> Vec<String> {
    args.values(option).filter_map(Word::known).map(str::to_owned).collect()
}

/// The values of two opposite options, in order, each with whether it includes. An unknown
/// including value becomes `*`.
fn in_order(args: &Args, including: &str, excluding: &str) -> Vec<(String, bool)> {
    let given = args.options.iter().filter(|option| option.is(including) || option.is(excluding));
    given
        .filter_map(|option| {
            let includes = option.is(including);
            Some((option.value()?.known().or(includes.then_some("*"))?.to_owned(), includes))
        })
        .collect()
}
