//! The kinds of tool that hosts offer. Each host has a table that gives its names for them.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde_json::value::RawValue;

use super::fields::{self, Fields};
use super::mcp;
use super::writes::{replacements, write};
use crate::model::{Action, Call, Content, Doubt, Effect, Extent};
use crate::shell::ToolSearch;

/// A kind of tool, with the names of its arguments.
#[derive(Debug, Clone, Copy)]
pub(super) enum Tool {
    /// Runs `command` in bash, in the directory that one of `dir` names.
    Shell {
        dir: &'static [&'static str],
    },
    PowerShell,
    Write {
        path: &'static str,
        content: &'static str,
    },
    /// Puts text somewhere into a file.
    Insert {
        path: &'static str,
        text: &'static str,
    },
    /// Replaces text once, or once for each item of `edits`.
    Edit {
        path: &'static str,
        old: &'static str,
        new: &'static str,
        all: &'static str,
    },
    /// Applies an `apply_patch` envelope, given as this argument or as the whole input.
    Patch(&'static str),
    Delete(&'static [&'static str]),
    Read(&'static str),
    /// Reads the files or directories named, or the session's directory.
    Search(&'static str),
    /// Searches them for `pattern`. `lists` says that it prints only names unless told otherwise.
    Grep {
        path: &'static str,
        lists: bool,
    },
    /// Lists a directory, or what `pattern` matches in it.
    List(&'static str),
}

/// A host's tools, each with every name that it goes by.
pub(super) type Table = [(&'static [&'static str], Tool)];

/// Adds the tool `name` to `call`, and returns whether it is known well enough to be approved.
/// `locate` says where a typed path leads.
pub(super) fn read(
    table: &Table,
    name: String,
    input: Option<&RawValue>,
    locate: &dyn Fn(&str) -> PathBuf,
    call: &mut Call,
) -> anyhow::Result<bool> {
    let tool =
        table.iter().find(|(names, _)| names.contains(&name.as_str())).map(|(_, tool)| *tool);
    call.actions = match tool {
        Some(tool) => {
            let input = input.with_context(|| format!("`{name}` has no arguments"))?;
            tool.actions(input, &call.cwd, locate)?
        }
        None => {
            let arguments = input.map(Fields::of).unwrap_or_default();
            mcp::effects(&name, &arguments, &call.cwd).into_iter().map(Action::Direct).collect()
        }
    };
    call.is_opaque = tool.is_none() && call.actions.is_empty() && mcp::may_write(&name);
    call.tool = name;
    Ok(tool.is_some_and(|tool| !matches!(tool, Tool::PowerShell)))
}

/// As [`read`], for a payload with `tool_name` and `tool_input` whose paths start from `cwd`.
pub(super) fn read_named(table: &Table, payload: &Fields, call: &mut Call) -> anyhow::Result<bool> {
    let cwd = call.cwd.clone();
    read(
        table,
        payload.required("tool_name")?,
        payload.raw("tool_input"),
        &|path| cwd.join(path),
        call,
    )
}

impl Tool {
    fn actions(
        self,
        input: &RawValue,
        cwd: &Path,
        locate: &dyn Fn(&str) -> PathBuf,
    ) -> anyhow::Result<Vec<Action>> {
        if let Some(text) =
            fields::text(input).filter(|_| matches!(self, Self::Patch(_) | Self::Edit { .. }))
        {
            return Ok(vec![Action::Patch { text, dir: cwd.to_owned() }]);
        }
        let args = Fields::of(input);
        let file = |key: &str| {
            let path = args.required(key)?;
            ensure!(!path.is_empty() && !path.contains('\0'), "`{key}` is not a path");
            Ok(locate(&path))
        };
        let places = |key: &str| match args.texts(if args.has(key) { key } else { "path" }) {
            paths if paths.is_empty() => vec![cwd.to_owned()],
            paths => paths.iter().map(|path| locate(path)).collect(),
        };
        let effects = match self {
            Self::Shell { dir } => {
                let dir = dir
                    .iter()
                    .find_map(|key| args.text(key))
                    .map_or_else(|| cwd.to_owned(), |dir| cwd.join(dir));
                return Ok(vec![Action::Shell { script: args.required("command")?, dir }]);
            }
            Self::PowerShell => return Ok(powershell(args.required("command")?, cwd)),
            Self::Patch(key) => {
                return Ok(vec![Action::Patch { text: args.required(key)?, dir: cwd.to_owned() }]);
            }
            Self::Write { path, content } => {
                vec![write(
                    file(path)?,
                    args.text(content).map_or(Content::Unknown, Content::Whole),
                )]
            }
            Self::Insert { path, text } => {
                vec![write(
                    file(path)?,
                    args.text(text).map_or(Content::Unknown, Content::Fragment),
                )]
            }
            Self::Edit { path, old, new, all } => {
                vec![write(
                    file(path)?,
                    replacements(&args, old, new, all).map_or(Content::Unknown, Content::Edits),
                )]
            }
            Self::Delete(keys) => {
                let key =
                    keys.iter().find(|key| args.has(key)).context("the tool names no path")?;
                vec![Effect::Delete { path: file(key)?, extent: Extent::Tree, moved: false }]
            }
            Self::Read(key) => vec![Effect::Read(file(key)?)],
            Self::Search(key) => places(key).into_iter().map(Effect::Read).collect(),
            // Searching a directory this way shows no file's content. A secret that is named stays
            // refused.
            Self::Grep { path, lists: true } if !args.has("output_mode") => {
                places(path).into_iter().map(Effect::Read).collect()
            }
            Self::Grep { path, lists } => {
                let search = search(&args, lists);
                places(path).into_iter().map(|place| search.effect(place)).collect()
            }
            Self::List(key) => {
                let start = literal_start(&args.text("pattern").unwrap_or_default());
                places(key).into_iter().map(|dir| Effect::List(dir.join(&start))).collect()
            }
        };
        Ok(effects.into_iter().map(Action::Direct).collect())
    }
}

/// A search tool's arguments, under any host's names for them.
fn search(args: &Fields, lists: bool) -> ToolSearch {
    let mode = args.text("output_mode");
    ToolSearch {
        pattern: args.text("pattern").unwrap_or_default(),
        is_literal: args.is_true("fixed_strings"),
        // Gemini ignores case unless it is told not to, and the other hosts may.
        ignores_case: args.is_true("-i") || !lists && !args.is_true("case_sensitive"),
        is_multiline: args.is_true("multiline"),
        globs: ["glob", "include", "include_pattern"]
            .iter()
            .find_map(|key| args.text(key))
            .unwrap_or_default(),
        file_type: args.text("type"),
        shows_ignored: args.is_true("no_ignore"),
        shows_no_lines: args.is_true("names_only") || mode.is_some_and(|mode| mode != "content"),
    }
}

/// The directories of a glob before its first wildcard, which may lead out of the repository.
fn literal_start(pattern: &str) -> PathBuf {
    Path::new(pattern)
        .iter()
        .take_while(|name| !name.to_string_lossy().contains(['*', '?', '[', '{']))
        .collect()
}

/// PowerShell is not parsed. A line of plain words means what it does in bash, so the ceiling can
/// still stop `git push --force`.
fn powershell(script: String, cwd: &Path) -> Vec<Action> {
    let unknown = Action::Direct(Effect::Unknown(Doubt::Beyond, "PowerShell is not read".into()));
    let is_plain = script.chars().all(|c| c.is_alphanumeric() || " -_./:=+;".contains(c));
    is_plain
        .then(|| Action::Shell { script, dir: cwd.to_owned() })
        .into_iter()
        .chain([unknown])
        .collect()
}
