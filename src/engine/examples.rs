//! Whether a rule or a collateral mapping matches one of its examples.

use anyhow::{Context, bail};

use super::collateral::Owners;
use super::{TreeView, lines};
use crate::model::{Case, RepoPath};
use crate::policy::{Collateral, Rule, RulePath, Subject};
use crate::scope::Scope;

/// An example is a path for a path rule, a line for a rule on lines, and a size such as `26 files`
/// for a budget.
pub fn try_rule(rule: &Rule, example: &str) -> anyhow::Result<bool> {
    let Some(example) = if_holding(example, &rule.holding) else { return Ok(false) };
    match rule.subject() {
        Subject::Lines => lines::matches_any(rule, example.as_bytes()),
        Subject::Budget => {
            let size = example
                .split_once(' ')
                .and_then(|(count, unit)| Some((count.parse::<usize>().ok()?, unit)));
            match size {
                Some((count, "file" | "files")) => {
                    Ok(rule.max_files.is_some_and(|max| count > max))
                }
                Some((count, "line" | "lines")) => {
                    Ok(rule.max_lines.is_some_and(|max| count > max))
                }
                _ => bail!("write a budget's example as \"26 files\" or \"1001 lines\""),
            }
        }
        _ if example.starts_with("~/") => Ok(rule.covers(&RulePath {
            path: &example[1..],
            in_home: Some(example),
            case: Case::Sensitive,
        })),
        _ => Ok(rule.covers(&RulePath::in_repo(example.trim_start_matches("./"), Case::Sensitive))),
    }
}

/// An example is a file and a scope entry, as `tests/a.test.ts with src/a.ts`. Only the paths are
/// tried.
pub fn try_collateral(mapping: &Collateral, example: &str) -> anyhow::Result<bool> {
    let Some(example) = if_holding(example, &mapping.holding) else { return Ok(false) };
    let (path, entry) =
        example.split_once(" with ").context("write the example as \"FILE with SCOPE-ENTRY\"")?;
    let scope = Scope::new(vec![entry.parse()?], Vec::new());
    Ok(Owners::default()
        .find(&mapping.owners_of(path, Case::Sensitive), &scope, Case::Sensitive, &EmptyTree)?
        .is_some())
}

/// Strips the suffix ` holding LINE` from an example. `None` if LINE contains none of `wanted`.
fn if_holding<'e>(example: &'e str, wanted: &[String]) -> Option<&'e str> {
    match example.split_once(" holding ").filter(|_| !wanted.is_empty()) {
        Some((rest, line)) => wanted.iter().any(|text| line.contains(text)).then_some(rest),
        None => Some(example),
    }
}

struct EmptyTree;

impl TreeView for EmptyTree {
    fn deleted(&self) -> &[RepoPath] {
        &[]
    }

    fn files_under(&self, _dir: &RepoPath) -> anyhow::Result<Vec<RepoPath>> {
        Ok(Vec::new())
    }

    fn content(&self, _path: &RepoPath) -> anyhow::Result<Option<Vec<u8>>> {
        Ok(None)
    }
}
