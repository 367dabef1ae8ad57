//! Whether a word is a path, and its clean form.

use super::words::NAMES;
use crate::model::Pattern;
use crate::scope::tree::{Kind, Lookup, last_name};

/// How much a word looks like a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    None,
    /// Only where nothing but paths may stand, as on a line of a `files` block.
    Listed,
    /// Only as an item of its own: `packages/mailer` is one, "input/output" in a sentence is not.
    Alone,
    /// An ordinary word that also names something in the repository: `docs`.
    Named,
    Sure,
}

/// `word` with slashes for back-slashes, and without a line number or an anchor. An absolute path
/// into the repository becomes `./...`.
pub fn clean(word: &str, lookup: &Lookup) -> String {
    if (lookup.exists(word) && !word.starts_with("./")) || Pattern::is_spelled_out(word) {
        return word.to_owned();
    }
    // Agent hosts write a reference to a file as `@src/app.ts`.
    let is_reference = |path: &&str| path.contains(['/', '.']) && lookup.exists(path);
    let mut path =
        with_slashes(word.strip_prefix('@').filter(is_reference).unwrap_or(word), lookup);
    let from = if has_drive(&path) { 2 } else { 1 };
    let is_suffix = |(at, c): &(usize, char)| {
        *at >= from && matches!(c, ':' | '#') && !path[..*at].ends_with('/')
    };
    if let Some((at, _)) = path.char_indices().find(is_suffix).filter(|_| !path.contains("://")) {
        path.truncate(at);
    }
    if let Some(dir) = ["/...", "/…"].iter().find_map(|rest| path.strip_suffix(rest)) {
        path.truncate(dir.len() + 1);
    }
    path = path.replace("/.../", "/**/").replace("/…/", "/**/");
    let inside =
        lookup.root().and_then(|root| path.strip_prefix(root)).filter(|rest| rest.starts_with('/'));
    match inside.or(Some(path.as_str()).filter(|path| starts_at_root(path, lookup))) {
        Some(rooted) => format!(".{rooted}"),
        None => path,
    }
}

/// Turns Windows separators (`src\_app`) into slashes, and drops Markdown escapes (`my\_file.py`).
fn with_slashes(word: &str, lookup: &Lookup) -> String {
    let mut parts = word.split('\\');
    let mut path = parts.next().unwrap_or_default().to_owned();
    let is_name = |part: &str| part.is_empty() || part.starts_with(char::is_alphanumeric);
    let is_windows = !word.contains('/')
        && word.contains('\\')
        && (parts.clone().any(is_name)
            || lookup.is_directory(&path) && !lookup.exists(&word.replace('\\', "")));
    for part in parts {
        if (is_windows || is_name(part)) && !path.ends_with('/') {
            path.push('/');
        }
        path.push_str(part);
    }
    path
}

/// Whether a leading slash means the repository's root, as in `.gitignore`, and not the machine's.
fn starts_at_root(path: &str, lookup: &Lookup) -> bool {
    let Some(rest) = path.strip_prefix('/') else { return false };
    match rest.split_once('/') {
        _ if lookup.exists(rest) => true,
        Some((first, _)) => {
            is_glob(first)
                || (lookup.is_directory(first) && !NAMES.system_folders.has(&first.to_lowercase()))
        }
        None => has_known_extension(rest) || is_glob(rest),
    }
}

/// Whether an absolute path starts in one of the machine's own folders.
pub fn is_system(path: &str) -> bool {
    let top = path.split('/').nth(1).unwrap_or_default();
    top == "Users" || (top != "users" && NAMES.system_folders.has(&top.to_lowercase()))
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

/// Whether a clean path starts somewhere else than in the repository.
pub fn is_elsewhere(path: &str) -> bool {
    let first = path.split('/').next().unwrap_or_default();
    let is_variable =
        |name: &str| name.contains(char::is_uppercase) && !name.contains(char::is_lowercase);
    path.starts_with('/')
        || has_drive(path)
        || path.starts_with("file://")
        || (first.starts_with('~') && (first == "~" || first != path))
        || (first.starts_with(['$', '%']) && is_variable(first))
}

pub fn extension(path: &str) -> Option<&str> {
    let (stem, extension) = path.rsplit('/').next()?.rsplit_once('.')?;
    let is_extension =
        extension.chars().all(char::is_alphanumeric) && extension.contains(char::is_alphabetic);
    (is_extension && !stem.is_empty()).then_some(extension)
}

pub fn has_known_extension(path: &str) -> bool {
    extension(path).is_some_and(|extension| NAMES.extensions.has(&extension.to_lowercase()))
}

pub fn is_file_like(path: &str) -> bool {
    has_known_extension(path) || (path.starts_with('.') && !path.contains('/'))
}

pub fn is_glob(path: &str) -> bool {
    path.contains(['*', '?']) || path.split_once('{').is_some_and(|(_, rest)| rest.contains(','))
}

pub fn join(dir: &str, name: &str) -> String {
    format!("{}/{name}", dir.trim_end_matches('*').trim_end_matches('/'))
}

/// Whether `path` could as well be an ordinary word, as `docs` could.
pub fn is_word(path: &str) -> bool {
    !path.contains(['/', '.']) && !is_glob(path)
}

/// Weighs a clean word. `in_code` says that it stood between back-ticks.
pub fn likeness(path: &str, in_code: bool, lookup: &Lookup) -> Likeness {
    let lower = path.to_lowercase();
    if Pattern::is_spelled_out(path) && path.contains('/') {
        return Likeness::Sure;
    }
    if !path.contains(char::is_alphanumeric) {
        let is_path = path.chars().all(|c| "*./~".contains(c)) && !path.is_empty();
        // Outside back-ticks, "*", "." and "/" are punctuation.
        let is_plain = path.contains('*') && path != "*" || matches!(path, "../" | "~/");
        return match is_path
            && !path.contains("...")
            && !path.contains("//")
            && !path.contains("***")
        {
            true if in_code || is_plain => Likeness::Alone,
            true => Likeness::Listed,
            false => Likeness::None,
        };
    }
    if lookup.exists(path) {
        let is_marked = path.contains(['/', '.']) || is_plain_file(path, &lower);
        return if is_marked { Likeness::Sure } else { Likeness::Named };
    }
    // A template's example that was left in.
    if lower.starts_with("path/to/") {
        return Likeness::None;
    }
    let is_code =
        path.contains(['=', '"', '|', ';', '`']) || (path.ends_with(')') && !path.contains("/("));
    if is_code
        || NAMES.look_alikes.has(&lower)
        || path.starts_with('-')
        || (path.contains("://") && !is_elsewhere(path))
    {
        return if is_code || path.contains("://") { Likeness::None } else { Likeness::Listed };
    }
    match path.split_once('/') {
        _ if path.contains(' ') => likeness_with_spaces(path, lookup),
        Some((first, _)) => likeness_with_slash(path, first, in_code, lookup),
        None => likeness_of_name(path, &lower, in_code, lookup),
    }
}

fn is_plain_file(name: &str, lower: &str) -> bool {
    NAMES.plain_files.has(lower.split('.').next().unwrap_or_default())
        || (NAMES.capital_files.has(lower) && !name.contains(char::is_lowercase))
}

/// `docs/User Guide.md` is a path and `cat docs/guide.md` is a command.
fn likeness_with_spaces(path: &str, lookup: &Lookup) -> Likeness {
    let first = path.split(' ').next().unwrap_or_default();
    let starts_well = match path.split_once('/') {
        Some((dir, _)) => !dir.contains(' ') || lookup.is_directory(dir),
        None => path.starts_with(char::is_uppercase) || !lookup.ending_in(path).is_empty(),
    };
    let ends_well = has_known_extension(path) || path.ends_with(['/', '*']);
    let is_command = extension(first).is_some() || path.contains(" --") || lookup.exists(first);
    if (starts_well && ends_well && !is_command)
        || (path.contains('{') && is_glob(path) && first.contains('/'))
    {
        Likeness::Sure
    } else {
        Likeness::None
    }
}

fn likeness_with_slash(path: &str, first: &str, in_code: bool, lookup: &Lookup) -> Likeness {
    let is_marked = has_known_extension(path) || path.ends_with('/') || is_glob(path);
    if is_elsewhere(path) {
        // `/api/login` and `/users/:id` are routes far more often than files.
        let is_route = path.starts_with('/') && !is_system(path) && !has_known_extension(path);
        return if is_route { Likeness::Alone } else { Likeness::Sure };
    }
    if matches!(first, "." | "..") || lookup.is_directory(first) {
        return Likeness::Sure;
    }
    let is_host = first.starts_with("www.")
        || extension(first).is_some_and(|ending| NAMES.domains.has(ending));
    if is_host
        || first.contains('@')
        || !path.contains(char::is_alphabetic)
        || (NAMES.media.has(first) && !is_marked)
    {
        Likeness::Listed
    } else if is_marked || (in_code && extension(path).is_some()) || first.starts_with('.') {
        Likeness::Sure
    } else if in_code {
        Likeness::Named
    } else if first.contains(char::is_uppercase) {
        Likeness::Listed
    } else {
        Likeness::Alone
    }
}

fn likeness_of_name(name: &str, lower: &str, in_code: bool, lookup: &Lookup) -> Likeness {
    let is_dotfile =
        lower.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    if name.contains('@') && !has_known_extension(name) {
        Likeness::None
    } else if is_dotfile {
        if NAMES.extensions.has(&lower[1..]) { Likeness::Listed } else { Likeness::Sure }
    } else if has_known_extension(name)
        || is_plain_file(name, lower)
        || (is_glob(name) && name.contains('.'))
        || (extension(name).is_some() && name.len() > 3 && !lookup.ending_in(name).is_empty())
    {
        Likeness::Sure
    } else if is_glob(name) || (in_code && lower == name && !name.contains(['_', '.'])) {
        Likeness::Alone
    } else {
        Likeness::Listed
    }
}

/// Whether a path is one beyond doubt. In the steps of a plan, `api/users` is more often a route
/// and `tests` a word.
pub fn is_plainly_a_path(path: &str, lookup: &Lookup) -> bool {
    let first = path.split('/').next().unwrap_or_default();
    match lookup.kind(path) {
        Some(kind) => kind == Kind::File || path.contains('/'),
        None if is_elsewhere(path) => likeness(path, false, lookup) == Likeness::Sure,
        None if !path.contains(char::is_alphanumeric) => false,
        None if is_glob(path) => {
            path.contains('/') && (lookup.is_directory(first) || is_file_like(path))
        }
        None if path.contains('/') => {
            is_file_like(path)
                || path.ends_with('/')
                || lookup.is_directory(first)
                || is_plain_file(last_name(path), &last_name(path).to_lowercase())
        }
        None => likeness(path, false, lookup) == Likeness::Sure,
    }
}

/// `path` with a star for each part that is yet to be filled in: `db/YYYYMMDD_<name>.sql`.
pub fn with_stars(path: &str) -> String {
    let mut starred = String::new();
    let mut rest = path;
    while let Some(c) = rest.chars().next() {
        let capitals =
            rest.len() - rest.trim_start_matches(['Y', 'M', 'D', 'H', 'S', 'X', 'N']).len();
        let blank = match rest.find('>').filter(|_| c == '<') {
            Some(end) => end + 1,
            None if ["YYYY", "XXX", "NNN"].iter().any(|blank| rest.starts_with(blank)) => capitals,
            None => 0,
        };
        starred.push(if blank > 0 { '*' } else { c });
        rest = &rest[blank.max(c.len_utf8())..];
    }
    starred.replace("*-MM-DD", "*")
}
