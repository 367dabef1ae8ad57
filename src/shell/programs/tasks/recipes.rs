//! The recipes of a Makefile or a justfile.
//!
//! Plain variables are filled in. Functions, pattern rules and included files are not followed.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::request::Request;
use crate::shell::programs::invocation::Invocation;
use crate::shell::table::TaskFile;

/// The placeholder for unknown text. The shell reads it as an unknown variable.
const UNKNOWN: &str = "${unknown}";
/// The most substitutions in one line, so that a self-referring variable cannot loop forever.
const MAX_FILLS: usize = 200;
/// A longer value is a generated list, and counts as unknown.
const MAX_VALUE_BYTES: usize = 4_096;
/// How many targets are followed.
const MAX_TARGETS: usize = 200;

#[derive(Default)]
struct Recipe<'t> {
    needs: Vec<&'t str>,
    lines: Vec<&'t str>,
}

#[derive(Default)]
struct Recipes<'t> {
    is_just: bool,
    variables: HashMap<&'t str, String>,
    targets: HashMap<&'t str, Recipe<'t>>,
    first: Option<&'t str>,
}

/// The lines for a shell that `request` runs.
pub fn lines(call: &Invocation, kind: TaskFile, text: &str, request: &Request) -> Vec<String> {
    let text = text.replace("\\\n", " ");
    let mut recipes = Recipes::read(&text, kind == TaskFile::Just);
    let given = request.arguments.iter().filter_map(|word| word.text.split_once('='));
    recipes.variables.extend(given.map(|(name, value)| (name, value.to_owned())));
    let default = recipes.variables.get(".DEFAULT_GOAL").map(String::as_str).or(recipes.first);
    let goals =
        if request.names.is_empty() { Vec::from_iter(default) } else { request.names.clone() };
    let phony = recipes.targets.get(".PHONY").map_or(&[][..], |recipe| &recipe.needs);
    // A file that is there may be up to date, and then its recipe does not run.
    let is_made = |name: &str| {
        let file = recipes.filled(name, "");
        let is_there = |dir: &PathBuf| call.facts().kind(&dir.join(&file)).is_some();
        !recipes.is_just
            && !phony.contains(&name)
            && (file.contains(UNKNOWN) || call.dir.as_ref().is_some_and(is_there))
    };
    let mut seen = HashSet::new();
    let mut pending = goals;
    let mut lines = Vec::new();
    while let Some(name) = pending.pop().filter(|_| seen.len() < MAX_TARGETS) {
        let Some(recipe) = recipes.targets.get(name).filter(|_| seen.insert(name)) else {
            continue;
        };
        pending.extend(&recipe.needs);
        if !is_made(name) {
            lines.splice(..0, recipes.commands(name, recipe));
        }
    }
    lines
}

impl<'t> Recipes<'t> {
    fn read(text: &'t str, is_just: bool) -> Self {
        let mut recipes = Self { is_just, ..Self::default() };
        let mut current: Vec<&str> = Vec::new();
        let mut conditions = 0_usize;
        let mut is_defining = false;
        for line in text.lines() {
            let is_command = line.starts_with('\t') || is_just && line.starts_with(' ');
            let head = line.split('#').next().unwrap_or_default().trim();
            match head.split([' ', '(']).next().unwrap_or_default() {
                "endef" => is_defining = false,
                _ if is_defining => {}
                _ if is_command => current.iter().for_each(|name| {
                    recipes.targets.entry(name).or_default().lines.push(line.trim())
                }),
                "define" => is_defining = true,
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => conditions += 1,
                "endif" => conditions = conditions.saturating_sub(1),
                "" | "else" => {}
                _ => current = recipes.add(head, conditions > 0),
            }
        }
        recipes
    }

    /// Takes in an assignment or a rule's head, and gives the targets that it starts.
    fn add(&mut self, head: &'t str, is_conditional: bool) -> Vec<&'t str> {
        let assignment = head.split_once(if self.is_just { ":=" } else { "=" });
        if let Some((left, value)) = assignment
            && let name = left.trim_end_matches([':', '?', '+', '!', ' ', '\t'])
            && !name.contains(':')
        {
            let name = name.rsplit(' ').next().unwrap_or(name);
            let value = value.trim();
            let quoted =
                value.strip_prefix(['"', '\'']).and_then(|it| it.strip_suffix(['"', '\'']));
            let value = match self.variables.get(name) {
                _ if is_conditional || left.ends_with('!') => UNKNOWN.to_owned(),
                _ if self.is_just => {
                    quoted.filter(|it| !it.contains(['"', '\''])).unwrap_or(UNKNOWN).to_owned()
                }
                Some(old) if left.ends_with('?') => old.clone(),
                Some(old) if left.ends_with('+') && old.len() <= MAX_VALUE_BYTES => {
                    format!("{old} {value}")
                }
                _ => value.to_owned(),
            };
            self.variables.insert(name, value);
            return Vec::new();
        }
        let Some((names, rest)) = head.split_once(':') else { return Vec::new() };
        let (needs, command) = rest.split_once(';').unwrap_or((rest, ""));
        // In a justfile, parameters follow the name.
        let names = names.trim_start_matches('@').split_whitespace();
        let names: Vec<_> = names.take(if self.is_just { 1 } else { MAX_TARGETS }).collect();
        let is_just = self.is_just;
        let is_between = |c: char| c.is_whitespace() || c == ':' || is_just && "()".contains(c);
        for name in &names {
            let recipe = self.targets.entry(name).or_default();
            recipe
                .needs
                .extend(needs.split(is_between).filter(|it| !it.is_empty()).take(MAX_TARGETS));
            recipe.lines.extend(Some(command.trim()).filter(|it| !it.is_empty()));
        }
        self.first = self.first.or(names.first().copied().filter(|it| !it.starts_with(['.', '%'])));
        names
    }

    fn commands(&self, target: &str, recipe: &Recipe) -> Vec<String> {
        let filled = recipe.lines.iter().map(|line| self.filled(line, target));
        let lines: Vec<_> =
            filled.map(|line| line.trim_start_matches(['@', '-', '+', ' ']).to_owned()).collect();
        // After a `#!` line, just runs the recipe as one script.
        match lines.first().filter(|first| first.starts_with("#!")) {
            Some(first) if first.contains("sh") => vec![lines.join("\n")],
            Some(_) => Vec::new(),
            None => lines,
        }
    }

    fn filled(&self, line: &str, target: &str) -> String {
        let mut done = String::new();
        let mut rest = line.to_owned();
        for _ in 0..MAX_FILLS {
            let Some((before, name, after)) = self.next_reference(&rest) else {
                return done + &rest;
            };
            done += before;
            let value = self.variables.get(name).map(String::as_str).or(match name {
                "@" => Some(target),
                "MAKE" => Some("make"),
                "RM" => Some("rm -f"),
                _ => None,
            });
            match (value, name) {
                (None, "$") => done += "$",
                (None, "HOME") => done += "${HOME}",
                (None, "CURDIR" | "PWD") => done += "${PWD}",
                (None | Some(UNKNOWN), _) => done += UNKNOWN,
                (Some(value), _) if value.len() > MAX_VALUE_BYTES => done += UNKNOWN,
                (Some(value), _) => {
                    rest = format!("{value}{after}");
                    continue;
                }
            }
            rest = after.to_owned();
        }
        done + UNKNOWN
    }

    /// `text` around its first `$(NAME)`, `${NAME}` or `$X`, or in a justfile `{{NAME}}`.
    fn next_reference<'l>(&self, text: &'l str) -> Option<(&'l str, &'l str, &'l str)> {
        if self.is_just {
            let (before, rest) = text.split_once("{{")?;
            let (name, after) = rest.split_once("}}")?;
            return Some((before, name.trim(), after));
        }
        let (before, rest) = text.split_once('$')?;
        if !rest.starts_with(['(', '{']) {
            let (name, after) = rest.split_at(rest.chars().next()?.len_utf8());
            return Some((before, name, after));
        }
        let mut depth = 0;
        let end = rest.find(|c| {
            depth += i32::from("({".contains(c)) - i32::from(")}".contains(c));
            depth == 0
        })?;
        Some((before, &rest[1..end], &rest[end + 1..]))
    }
}
