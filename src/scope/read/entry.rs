//! A written path as a pattern from the repository's root.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::Serialize;

use super::phrases::{Age, Stance};
use super::sentence::Statement;
use super::spelling::{self, extension, is_glob, join};
use super::words::NAMES;
use crate::model::{Cause, Pattern, PatternError, Refusal};
use crate::scope::tree::{Lookup, ends_in, last_name};

const NAMESAKES_SHOWN: usize = 10;

/// A short name, and the path that it was taken to mean.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Resolved {
    pub name: String,
    pub path: String,
}

pub struct Entry {
    pub pattern: Pattern,
    pub resolved: Option<Resolved>,
}

/// Finds what the short names of one text mean.
pub struct Resolver<'a, 't> {
    lookup: &'a Lookup<'t>,
    is_plan: bool,
    /// The paths that the text spells out, by their last name.
    spelled: HashMap<&'a str, BTreeSet<&'a str>>,
    /// The directories that the text's paths are relative to: `web/`, if its `src/cart.ts` can
    /// only be `web/src/cart.ts`.
    projects: BTreeSet<String>,
}

impl<'a, 't> Resolver<'a, 't> {
    pub fn new(
        all: impl Iterator<Item = &'a Statement>,
        is_plan: bool,
        lookup: &'a Lookup<'t>,
    ) -> Self {
        let mut resolver =
            Self { lookup, is_plan, spelled: HashMap::new(), projects: BTreeSet::new() };
        for statement @ Statement { path, .. } in
            all.filter(|statement| has_directory(&statement.path))
        {
            let is_whole = statement.stance == Stance::Grants || lookup.is_directory(top(path));
            let tracked = resolver.tracked(statement);
            if let [only] = &tracked[..] {
                resolver.projects.extend(only.strip_suffix(path).map(String::from));
            } else if tracked.is_empty() && is_whole && !spelling::is_elsewhere(path) {
                resolver.spelled.entry(last_name(path)).or_default().insert(path);
            }
        }
        resolver
    }

    pub fn entry(&self, statement: &Statement) -> anyhow::Result<Entry> {
        let written = &statement.path;
        let starred = Some(spelling::with_stars(written))
            .filter(|starred| self.is_plan && starred != written && !self.lookup.exists(written));
        let placed = self.place(statement)?.or(starred);
        let mut path = placed.as_deref().unwrap_or(written).trim_start_matches("./").to_owned();
        if spelling::is_elsewhere(&path) && !written.starts_with("./") {
            return Err(refusal(PatternError::Outside(path)));
        } else if path.is_empty() || path == "." {
            path = "**".into();
        } else if !path.ends_with('/') && self.lookup.is_directory(&path) {
            path.push('/');
        } else if path.ends_with('/')
            && self.lookup.exists(&path)
            && !self.lookup.is_directory(&path)
        {
            // A submodule or a link to a directory, which git holds as a file.
            path.pop();
        }
        let resolved = placed.map(|_| Resolved { name: written.clone(), path: path.clone() });
        Ok(Entry { pattern: path.try_into().map_err(refusal)?, resolved })
    }

    /// The full path for a short or relative one; `None` to take it as written. The first rule that
    /// fits decides.
    fn place(&self, statement: &Statement) -> anyhow::Result<Option<String>> {
        let Statement { path, within, beside, .. } = statement;
        let lookup = self.lookup;
        if spelling::is_elsewhere(path) {
            return Ok(self.in_other_checkout(path));
        }
        // Try the directory that it is listed under.
        let excludes = statement.stance != Stance::Grants;
        if let Some(path) = within.as_ref().and_then(|dir| under(dir, path, excludes, lookup)) {
            return Ok(Some(path));
        }
        if path.starts_with("./") || path == "." || is_glob(top(path)) || lookup.exists(path) {
            return Ok(None);
        }
        // Try beside the previous path: "`src/a.ts`, `b.ts`" may mean `src/b.ts`.
        let beside = beside.as_ref().filter(|_| !has_directory(path));
        let sibling = beside
            .and_then(|other| Some(join(other.trim_end_matches('/').rsplit_once('/')?.0, path)));
        let alike = sibling.clone().filter(|_| {
            beside.is_some_and(|other| {
                extension(other).is_some_and(|kind| Some(kind) == extension(path))
            })
        });
        let is_new = statement.age == Some(Age::New);
        if let Some(sibling) =
            sibling.filter(|path| lookup.exists(path) || (is_new && alike.is_some()))
        {
            return Ok(Some(sibling));
        }
        // Try a longer path with this ending, in the text or else in the repository.
        let spelled = self.spelled.get(last_name(path)).into_iter().flatten();
        let spelled = spelled.filter(|whole| whole.len() > path.len() && ends_in(whole, path));
        let mut candidates: Vec<_> = spelled.map(|whole| Cow::from(*whole)).collect();
        if candidates.is_empty() || lookup.is_directory(top(path)) {
            candidates = self.tracked(statement);
        }
        if candidates.len() > 1 && candidates.iter().any(|path| self.is_in_project(path)) {
            candidates.retain(|path| self.is_in_project(path));
        }
        match &candidates[..] {
            [only] => Ok(Some(only.to_string())),
            [_, _, ..] if !path.contains('/') || self.is_plan => Err(ambiguous(path, &candidates)),
            _ => {
                Ok(alike
                    .or_else(|| self.place_new(path).filter(|_| !excludes || path.contains('/'))))
            }
        }
    }

    /// The tracked paths that a shortened path may stand for: `src/tax.ts` for `tax.ts`.
    fn tracked(&self, Statement { path, age, .. }: &Statement) -> Vec<Cow<'a, str>> {
        let is_short = match age {
            _ if self.lookup.exists(path) || path.starts_with("./") => false,
            _ if !path.contains('/') => true,
            Some(age) if self.lookup.is_directory(top(path)) => *age == Age::Existing,
            Some(Age::New) => false,
            _ => !self.lookup.is_directory(top(path)),
        };
        if is_short { self.lookup.ending_in(path) } else { Vec::new() }
    }

    fn is_in_project(&self, path: &str) -> bool {
        path.match_indices('/').any(|(at, _)| self.projects.contains(&path[..=at]))
    }

    /// Where a path that does not exist yet belongs; `None` for the root. `src/new.ts` becomes
    /// `web/src/new.ts` if only that project has a `src/`. In a plan, `new.ts` becomes `**/new.ts`,
    /// unless files of its kind usually lie at the root.
    fn place_new(&self, path: &str) -> Option<String> {
        if !path.contains('/') {
            let is_open = self.is_plan
                && !path.starts_with('.')
                && !path.contains(".config.")
                && extension(path).is_some_and(|kind| !NAMES.root_extensions.has(kind));
            return is_open.then(|| format!("**/{path}"));
        }
        let mut homes = self.lookup.ending_in(&format!("{}/", top(path)));
        if !self.is_plan || homes.iter().any(|home| self.is_in_project(home)) {
            homes
                .retain(|home| self.projects.contains(&home[..home.len() - last_name(home).len()]));
        }
        match &homes[..] {
            [home] if !self.lookup.is_directory(top(path)) => {
                Some(join(home, path.split_once('/')?.1))
            }
            _ => None,
        }
    }

    /// Makes a plan's absolute path into another checkout relative: `/home/a/shop/src/x.ts` is
    /// `src/x.ts` if the main work tree is called `shop`.
    fn in_other_checkout(&self, path: &str) -> Option<String> {
        let name = last_name(self.lookup.main_root().filter(|_| self.is_plan)?);
        let (_, inside) = path.split_once(&format!("/{name}/"))?;
        self.lookup.exists(top(inside)).then(|| inside.to_owned())
    }
}

fn top(path: &str) -> &str {
    path.split('/').next().unwrap_or_default()
}

fn has_directory(path: &str) -> bool {
    path.trim_end_matches('/').contains('/')
}

fn refusal(error: PatternError) -> anyhow::Error {
    let is_outside = matches!(error, PatternError::Outside(_));
    Refusal::error(
        if is_outside { Cause::SpecOutside } else { Cause::SpecInvalid },
        error.to_string(),
    )
}

fn ambiguous(name: &str, several: &[Cow<str>]) -> anyhow::Error {
    let shown = several[..several.len().min(NAMESAKES_SHOWN)].join(", ");
    let more = if several.len() > NAMESAKES_SHOWN { ", ..." } else { "" };
    let message = format!(
        "{name} could be any of {} files: {shown}{more}\nWrite its whole path, or ./{name} for a \
         new file at the root.",
        several.len()
    );
    Refusal::error(Cause::SpecAmbiguous, message)
}

/// `login.ts` under `src/auth/` is `src/auth/login.ts`.
fn under(dir: &str, written: &str, excludes: bool, lookup: &Lookup) -> Option<String> {
    let dir = dir.trim_start_matches("./");
    let dir = dir.find("/*").map_or(dir, |star| &dir[..=star]);
    let first = top(written);
    if !(dir.ends_with('/') || lookup.is_directory(dir))
        || written.starts_with("./")
        || first == "**"
    {
        return None;
    }
    let prefix = join(dir, "");
    let joined = join(dir, written);
    if is_glob(first) && first == written {
        return Some(if excludes { format!("{prefix}**/{written}") } else { joined });
    }
    if lookup.exists(&joined) || lookup.is_directory(&join(dir, first)) && !lookup.exists(first) {
        return Some(joined);
    }
    if lookup.exists(first) || prefix.starts_with(&format!("{first}/")) {
        return None;
    }
    let namesakes = lookup.ending_in(written);
    let mut inside = namesakes.iter().filter(|file| file.starts_with(&prefix));
    match (inside.next(), inside.next()) {
        (Some(only), None) => Some(only.to_string()),
        (None, _) if namesakes.is_empty() || !excludes => Some(joined),
        _ => None,
    }
}
