//! Unified diffs, with git's extended headers.

use std::mem;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Hunks, delete, write};
use crate::model::{Content, Effect, Facts, text};

/// How a diff is applied.
#[derive(Debug, Clone, Copy)]
pub struct Apply {
    /// How many leading directories each name loses. `None` is `patch` without `-p`; git's default
    /// is 1.
    pub strip: Option<usize>,
    pub reverse: bool,
}

#[derive(Debug, Default)]
struct FileDiff {
    old: Side,
    new: Side,
    is_copy: bool,
    /// The names come from `rename` or `copy` lines, and so lack `a/` and `b/`.
    is_carried: bool,
    is_binary: bool,
    hunks: Hunks,
}

#[derive(Debug, Default)]
struct Side {
    name: String,
    is_absent: bool,
}

/// What applying the diff in `dir` would do. An error means that its files cannot be told.
pub fn unified(diff: &str, dir: &Path, apply: Apply, facts: &dyn Facts) -> Result<Vec<Effect>> {
    effects(diff, dir, apply, &|path| facts.kind(path).is_some())
}

fn effects(
    diff: &str,
    dir: &Path,
    apply: Apply,
    exists: &dyn Fn(&Path) -> bool,
) -> Result<Vec<Effect>> {
    let files = parse(text::without_bom(diff));
    ensure!(!files.is_empty(), "the patch is no unified diff");
    let mut effects = Vec::new();
    for mut file in files {
        if apply.reverse {
            mem::swap(&mut file.old, &mut file.new);
            file.hunks.0.iter_mut().for_each(|hunk| mem::swap(&mut hunk.old, &mut hunk.new));
        }
        let strip = apply.strip.map(|count| count.saturating_sub(file.is_carried.into()));
        let locate = |side: &Side| {
            place(&side.name, dir, strip, exists)
                .context("the patch names a file with fewer directories than -p strips")
        };
        if file.new.is_absent || (file.is_copy && apply.reverse) {
            effects.push(delete(locate(&file.old)?));
        } else if file.old.is_absent {
            let content = if file.is_binary {
                Content::Unknown
            } else {
                Content::Whole(file.hunks.new_text())
            };
            effects.push(write(locate(&file.new)?, content));
        } else if file.is_carried {
            effects.extend(file.hunks.carried(
                locate(&file.old)?,
                locate(&file.new)?,
                !file.is_copy,
            ));
        } else {
            // If the names differ, as in `diff a.orig a`, take the shorter one that exists.
            let present =
                [&file.new, &file.old].into_iter().flat_map(locate).filter(|path| exists(path));
            let path = present
                .min_by_key(|path| path.as_os_str().len())
                .map_or_else(|| locate(&file.new), Ok)?;
            effects.push(write(path, file.hunks.edits()));
        }
    }
    Ok(effects)
}

fn place(
    name: &str,
    dir: &Path,
    strip: Option<usize>,
    exists: &dyn Fn(&Path) -> bool,
) -> Option<PathBuf> {
    let Some(count) = strip else {
        let whole = dir.join(name);
        let is_in_place = !name.starts_with('/') && whole.parent().is_some_and(exists);
        return if is_in_place { Some(whole) } else { Some(dir.join(whole.file_name()?)) };
    };
    let rest =
        (0..count).try_fold(name, |rest, _| Some(rest.split_once('/')?.1.trim_start_matches('/')));
    // git takes a name without any directory as it stands.
    rest.or((!name.contains('/')).then_some(name))
        .filter(|rest| !rest.is_empty())
        .map(|rest| dir.join(rest))
}

fn parse(diff: &str) -> Vec<FileDiff> {
    let mut files = Vec::<FileDiff>::new();
    let mut in_git_header = false;
    let mut lines = diff.lines().peekable();
    while let Some(line) = lines.next() {
        if let Some(names) = line.strip_prefix("diff --git ") {
            let [old, new] = git_names(names).map(|name| Side { name, is_absent: false });
            files.push(FileDiff { old, new, ..FileDiff::default() });
            in_git_header = true;
        } else if let Some(old) = line.strip_prefix("--- ")
            && let Some(new) = lines.next_if(|next| next.starts_with("+++ "))
        {
            if !mem::take(&mut in_git_header) {
                files.push(FileDiff::default());
            }
            if let Some(file) = files.last_mut().filter(|file| !file.is_carried) {
                file.old = side(old);
                file.new = side(&new[4..]);
            }
        } else if let Some(file) = files.last_mut() {
            if let Some(ranges) = line.strip_prefix("@@ ") {
                read_hunk(ranges, &mut lines, &mut file.hunks);
            } else if in_git_header {
                read_extended_header(line, file);
            }
        }
    }
    files
}

fn read_extended_header(line: &str, file: &mut FileDiff) {
    let mut words = line.splitn(3, ' ');
    match (words.next(), words.next(), words.next()) {
        (
            Some(how @ ("rename" | "copy")),
            Some(end @ ("from" | "old" | "to" | "new")),
            Some(name),
        ) => {
            let side = if matches!(end, "from" | "old") { &mut file.old } else { &mut file.new };
            side.name = unquote(name).map_or_else(|| name.to_owned(), |(name, _)| name);
            file.is_carried = true;
            file.is_copy = how == "copy";
        }
        (Some("new"), Some("file"), _) => file.old.is_absent = true,
        (Some("deleted"), Some("file"), _) => file.new.is_absent = true,
        (Some("GIT"), Some("binary"), _) | (Some("Binary"), Some("files"), _) => {
            file.is_binary = true
        }
        _ => {}
    }
}

/// Reads the lines of a hunk. Hand-written line counts are often wrong, so they serve only to tell
/// a removed `-- x` line from a `--- x` header.
fn read_hunk<'a>(
    ranges: &str,
    lines: &mut std::iter::Peekable<impl Iterator<Item = &'a str>>,
    hunks: &mut Hunks,
) {
    let length = |range: &str| {
        range.split_once(',').map_or(1, |(_, length)| length.parse().unwrap_or(0_usize))
    };
    let mut lengths = ranges.split(' ').map(length);
    let mut old = lengths.next().unwrap_or(0);
    let mut new = lengths.next().unwrap_or(0);
    hunks.begin();
    loop {
        let belongs = |line: &&str| match line.bytes().next() {
            None => old > 0 && new > 0,
            Some(b'-') => old > 0 || !line.starts_with("-- ") && !line.starts_with("--- "),
            Some(sign) => matches!(sign, b' ' | b'+' | b'\\'),
        };
        let Some(line) = lines.next_if(belongs) else { return };
        let sign = line.bytes().next().unwrap_or(b' ');
        if sign != b'\\' {
            old = old.saturating_sub((sign != b'+').into());
            new = new.saturating_sub((sign != b'-').into());
            hunks.push(sign, line.get(1..).unwrap_or_default());
        }
    }
}

/// What follows `---` or `+++`: a name, and perhaps a tab and a time. `diff -N` dates an absent
/// file 1970.
fn side(text: &str) -> Side {
    let (name, time) = unquote(text).unwrap_or_else(|| {
        let (name, time) = text.split_once('\t').unwrap_or((text, ""));
        (name.trim().to_owned(), time)
    });
    let is_epoch =
        ["1970-01-01 ", "1969-12-31 "].iter().any(|day| time.trim_start().starts_with(day));
    Side { is_absent: name == "/dev/null" || is_epoch, name }
}

/// The two names of a `diff --git` line. Unquoted ones that differ are given again by later lines.
fn git_names(names: &str) -> [String; 2] {
    if let Some((old, rest)) = unquote(names) {
        return [old, side(rest.trim_start()).name];
    }
    let halves = names.split_at_checked(names.len() / 2).filter(|(_, new)| new.starts_with(' '));
    let (old, new) = halves.or_else(|| names.split_once(' ')).unwrap_or((names, names));
    [old.to_owned(), side(new.trim_start()).name]
}

/// A leading name in C's quotes, and what follows it.
fn unquote(text: &str) -> Option<(String, &str)> {
    let mut rest = text.strip_prefix('"')?.as_bytes();
    let mut name = Vec::new();
    loop {
        let (byte, length) = match rest {
            [b'"', after @ ..] => {
                return Some((
                    String::from_utf8_lossy(&name).into_owned(),
                    &text[text.len() - after.len()..],
                ));
            }
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4)
            }
            [b'\\', letter, ..] => {
                (b"abtnvfr".iter().zip(7..).find(|(l, _)| *l == letter).map_or(*letter, |l| l.1), 2)
            }
            [byte, ..] => (*byte, 1),
            [] => return None,
        };
        name.push(byte);
        rest = &rest[length..];
    }
}

#[cfg(test)]
mod tests {
    use super::super::outline;
    use super::*;

    const GIT: Apply = Apply { strip: Some(1), reverse: false };
    const BACK: Apply = Apply { reverse: true, ..GIT };

    fn read(diff: &str, apply: Apply) -> String {
        let exists = |path: &Path| ["/r/src", "/r/src/a"].map(Path::new).contains(&path);
        outline(&effects(diff, Path::new("/r"), apply, &exists).unwrap())
    }

    #[test]
    fn removed_lines_that_look_like_headers_stay_in_their_hunk() {
        let diff = "--- a/x\n+++ b/x\n@@ -1 +1 @@\n--- a/y\n+++ b/y\n--- a/z\n+++ b/z\n@@ -0,0 +1 \
                    @@\n+1\n";
        assert_eq!(
            read(diff, GIT),
            r#"edit /r/x [("-- a/y\n", "++ b/y\n")]; edit /r/z [("", "1\n")]"#
        );
    }

    #[test]
    fn new_files_reverse_into_deletions() {
        let diff = "diff --git a/n b/n\nnew file mode 100644\n--- /dev/null\n+++ b/n\n@@ -0,0 +1 \
                    @@\n+x\n-- \n2.47\n";
        assert_eq!(read(diff, GIT), r#"write /r/n Whole("x\n")"#);
        assert_eq!(read(diff, BACK), "delete /r/n");
    }

    #[test]
    fn headers_alone_rename_copy_and_change_modes() {
        let rename = "diff --git a/d/a b/d/b c\nrename from d/a\nrename to d/b c\n";
        assert_eq!(read(rename, GIT), r#"move /r/d/a; Read("/r/d/a"); write /r/d/b c Unknown"#);
        assert_eq!(read(&rename.replace("rename", "copy"), BACK), "delete /r/d/b c");
        assert_eq!(
            read("diff --git a/x y b/x y\nold mode 100644\nnew mode 100755\n", GIT),
            "write /r/x y Unknown"
        );
        let quoted = r#"diff --git "a/caf\303\251\t" "b/caf\303\251\t""#;
        assert_eq!(read(&format!("{quoted}\ndeleted file mode 100644\n"), GIT), "delete /r/café\t");
    }

    #[test]
    fn names_are_stripped_as_patch_does() {
        let diff =
            |old: &str, new: &str| format!("--- {old}\t2026-01-01\r\n+++ {new}\t2026-01-02\r\n");
        let strip = |strip| Apply { strip, reverse: false };
        assert_eq!(read(&diff("src/a", "src/a.new"), strip(Some(0))), "write /r/src/a Unknown");
        assert_eq!(
            read(&diff("x/y/src/a", "x/y//src/a"), strip(Some(2))),
            "write /r/src/a Unknown"
        );
        assert_eq!(read(&diff("src/a", "src/a"), strip(None)), "write /r/src/a Unknown");
        assert_eq!(read(&diff("a/src/a", "b/src/a"), strip(None)), "write /r/a Unknown");
    }
}
