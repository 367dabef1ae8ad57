//! The `apply_patch` envelope of Codex and the hosts that follow it.

use std::iter::Peekable;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Hunks, delete, write};
use crate::model::{Content, Effect, text};

/// What the patch would do in `dir`. An error means that it is malformed.
pub fn envelope(patch: &str, dir: &Path) -> Result<Vec<Effect>> {
    let mut lines = body(patch)?.lines().peekable();
    let mut effects = Vec::new();
    while let Some(line) = lines.next() {
        if let Some(path) = header(line, "Add File", dir)? {
            let mut added = Hunks::default();
            while let Some(line) = lines.next_if(|line| line.starts_with('+')) {
                added.push(b'+', &line[1..]);
            }
            effects.push(write(path, Content::Whole(added.new_text())));
        } else if let Some(path) = header(line, "Delete File", dir)? {
            effects.push(delete(path));
        } else if let Some(path) = header(line, "Update File", dir)? {
            let destination = header(lines.peek().unwrap_or(&""), "Move to", dir)?;
            lines.next_if(|_| destination.is_some());
            let hunks = hunks(&mut lines);
            match destination.filter(|destination| *destination != path) {
                Some(destination) => effects.extend(hunks.carried(path, destination, true)),
                None => effects.push(write(path, hunks.edits())),
            }
        } else if !line.trim().is_empty() && !line.trim().starts_with("*** Environment ID:") {
            bail!(
                "the patch has `{}` where `*** Add File:`, `*** Update File:` or `*** Delete \
                 File:` belongs",
                text::plain(&text::clip(line, 60))
            );
        }
    }
    Ok(effects)
}

/// The text between `*** Begin Patch` and `*** End Patch`, which may be wrapped in a here-document.
fn body(patch: &str) -> Result<&str> {
    let mut patch = text::without_bom(patch).trim();
    if let Some((opening, rest)) = patch.strip_prefix("<<").and_then(|rest| rest.split_once('\n')) {
        patch = rest.strip_suffix(opening.trim().trim_matches(['\'', '"'])).unwrap_or(rest).trim();
    }
    let rest = patch
        .strip_prefix("*** Begin Patch")
        .context("the patch must start with `*** Begin Patch`")?;
    rest.strip_suffix("*** End Patch").context("the patch must end with `*** End Patch`")
}

fn header(line: &str, name: &str, dir: &Path) -> Result<Option<PathBuf>> {
    let path = line
        .trim()
        .strip_prefix("*** ")
        .and_then(|rest| rest.strip_prefix(name)?.strip_prefix(':'));
    ensure!(path != Some(""), "the patch has `*** {name}:` with no path");
    Ok(path.map(|path| dir.join(path.trim())))
}

/// An update's lines. One that starts with a blank is context, even if it looks like a header.
fn hunks<'a>(lines: &mut Peekable<impl Iterator<Item = &'a str>>) -> Hunks {
    let belongs = |line: &&str| {
        line.is_empty() || line.starts_with([' ', '-', '+', '@']) || is_end_of_file(line)
    };
    let mut hunks = Hunks::default();
    while let Some(line) = lines.next_if(belongs) {
        match line.bytes().next() {
            Some(b'@') => hunks.begin(),
            Some(b'*') => {}
            Some(sign) => hunks.push(sign, &line[1..]),
            None => hunks.push(b' ', ""),
        }
    }
    hunks
}

fn is_end_of_file(line: &str) -> bool {
    line.trim_end() == "*** End of File"
}

#[cfg(test)]
mod tests {
    use super::super::outline;
    use super::*;

    fn read(body: &str) -> String {
        outline(
            &envelope(&format!("*** Begin Patch\n{body}\n*** End Patch\n"), Path::new("/r"))
                .unwrap(),
        )
    }

    #[test]
    fn each_kind_of_hunk() {
        assert_eq!(read("*** Add File: a b\n+one\n+"), r#"write /r/a b Whole("one\n\n")"#);
        assert_eq!(read("*** Environment ID: x\n*** Delete File: /else/a"), "delete /else/a");
        assert_eq!(
            read("*** Update File: a\n@@ fn f\n x\n-y\n+z\n@@\n+end\n*** End of File"),
            r#"edit /r/a [("x\ny\n", "x\nz\n"), ("", "end\n")]"#
        );
        assert_eq!(
            read("*** Update File: a\n*** Move to: b\n-y\n+z"),
            r#"move /r/a; Read("/r/a"); write /r/b Fragment("z\n")"#
        );
    }

    #[test]
    fn an_indented_header_counts_except_inside_an_update() {
        assert_eq!(
            read("*** Add File: a\n+x\n  *** Delete File: b  "),
            r#"write /r/a Whole("x\n"); delete /r/b"#
        );
        assert_eq!(
            read("*** Update File: a\n+x\n *** Delete File: b"),
            r#"edit /r/a [("*** Delete File: b\n", "x\n*** Delete File: b\n")]"#
        );
    }

    #[test]
    fn wrappers_and_crlf_read_as_the_clean_form() {
        let patch =
            "<<'EOF'\r\n *** Begin Patch\r\n*** Add File: a\r\n+x\r\n*** End Patch \r\nEOF\r\n";
        assert_eq!(
            outline(&envelope(patch, Path::new("/r")).unwrap()),
            r#"write /r/a Whole("x\n")"#
        );
    }

    #[test]
    fn a_malformed_patch_names_its_fault() {
        for (patch, fault) in [
            ("*** Add File: a", "must start"),
            ("*** Begin Patch\n*** Add File: a", "must end"),
            ("*** Begin Patch\n*** Add File:\n*** End Patch", "no path"),
            ("*** Begin Patch\n*** Rename File: a\n*** End Patch", "Rename File"),
        ] {
            assert!(
                envelope(patch, Path::new("/r")).unwrap_err().to_string().contains(fault),
                "{patch}"
            );
        }
    }
}
