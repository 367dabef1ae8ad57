//! An entry as it is typed on a command line.

use super::entry::{Entry, Resolved, Resolver};
use super::phrases::Age;
use super::sentence::Statement;
use super::spelling::{self, is_glob};
use crate::model::{Cause, Pattern, Refusal};
use crate::scope::tree::{Lookup, Tree};

/// Reads `typed` in the directory `here`, which is empty for the root.
///
/// | Typed in `web/` | Means |
/// |---|---|
/// | `.`, `./a.ts`, `../api/`, `*.ts` | What a shell would take it for |
/// | `/src/` | The root's `src/` |
/// | `src/a.ts` | That of `web/` or that of the root, whichever has more of the path |
pub fn read_entry(
    typed: &str,
    here: &str,
    tree: &dyn Tree,
) -> anyhow::Result<(Pattern, Option<Resolved>)> {
    let lookup = Lookup::new(tree);
    let entry = lookup.checked(entry(typed.trim(), here, &lookup))?;
    Ok((entry.pattern, entry.resolved))
}

fn entry(typed: &str, here: &str, lookup: &Lookup) -> anyhow::Result<Entry> {
    if typed.is_empty() {
        return Err(Refusal::usage("a path is empty: name a file, a directory or a glob"));
    }
    let resolve = |path: String, within: Option<&str>| {
        // Marked as new, so that `a/b.ts` is not taken for the end of a longer path.
        let statement = Statement::granting(path, Some(Age::New));
        let statement = Statement { within: within.map(|dir| format!("{dir}/")), ..statement };
        Resolver::new([].into_iter(), false, lookup).entry(&statement)
    };
    let mut path = spelling::clean(typed, lookup);
    if path.starts_with('/')
        && !spelling::is_system(&path)
        && (path.matches('/').count() == 1
            || Pattern::is_spelled_out(&path)
            || path[1..].starts_with(['-', '~', '$', '%', '@']))
    {
        path.insert(0, '.');
    }
    if here.is_empty() || typed.starts_with('/') || spelling::is_elsewhere(&path) {
        return resolve(path, None);
    }
    let local = joined(here, &path);
    let first = path.split('/').next().unwrap_or_default();
    // How many of the path's names exist, from the start.
    let depth = |start: &str| {
        let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
        ends.take_while(|end| lookup.exists(&format!("{start}{}", &path[..*end]))).count()
    };
    match (depth(&format!("{here}/")), depth("")) {
        _ if matches!(first, "." | "..") || is_glob(first) => {}
        (0, 0) if !path.contains('/') && !lookup.ending_in(&path).is_empty() => {
            let is_here =
                lookup.ending_in(&path).iter().any(|file| file.starts_with(&format!("{here}/")));
            return resolve(path, is_here.then_some(here));
        }
        (ours, roots) if ours < roots => return resolve(path, None),
        (ours, roots) if ours == roots && ours > 0 => {
            let message = format!(
                "{typed} could start here or at the repository's root\nWrite ./{typed} for \
                 {local}, or /{typed} for the root's."
            );
            return Err(Refusal::error(Cause::SpecAmbiguous, message));
        }
        _ => {}
    }
    let pattern = resolve(format!("./{local}"), None)?.pattern;
    let resolved = Some(Resolved { name: typed.to_owned(), path: pattern.as_str().to_owned() });
    Ok(Entry { pattern, resolved })
}

/// `path` from the directory `here`, without its leading `.` and `..`.
fn joined(here: &str, path: &str) -> String {
    let mut names: Vec<_> = here.split('/').collect();
    let mut rest = path.split('/').peekable();
    while let Some(step) = rest.next_if(|name| *name == "." || (*name == ".." && !names.is_empty()))
    {
        names.truncate(names.len() - usize::from(step == ".."));
    }
    names.extend(rest);
    names.join("/")
}
