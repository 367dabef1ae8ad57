//! Checking the program tables and expanding their lists. `build.rs` runs this; the crate includes
//! it only for tests.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::notation::{Mark, OptionSpec, Program, Role, named};

/// The keys of a program whose text may refer to a list as `@name`.
const WITH_LISTS: [&str; 4] = ["options", "known", "touches", "scripts"];

/// One file of `policies/programs/`, or all of them together.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tables {
    /// Lists of names.
    pub lists: BTreeMap<String, String>,
    /// Lists of options.
    pub options: BTreeMap<String, String>,
    program: Vec<Map<String, Value>>,
}

impl Tables {
    pub fn add(&mut self, file: &str) -> Result<(), String> {
        let file: Self = toml::from_str(file).map_err(|error| error.to_string())?;
        let mut names = file.lists.keys().chain(file.options.keys());
        if let Some(name) = names.find(|name| self.list(name).is_some()) {
            return Err(format!("the list {name} is written twice"));
        }
        self.lists.extend(file.lists);
        self.options.extend(file.options);
        self.program.extend(file.program);
        Ok(())
    }

    fn list(&self, name: &str) -> Option<&String> {
        self.lists.get(name).or(self.options.get(name))
    }

    /// `text` on one line, with the items of each `@list` in its place.
    pub fn expand(&self, text: &str) -> Result<String, String> {
        let word = |word: &str| match word.strip_prefix('@').filter(|name| !name.contains('/')) {
            Some(name) => self.expand(self.list(name).ok_or(format!("there is no list {word}"))?),
            None => Ok(word.to_owned()),
        };
        Ok(text.split_whitespace().map(word).collect::<Result<Vec<_>, _>>()?.join(" "))
    }

    /// Each program's JSON by its name, once every list, mark, role and reference has been checked.
    pub fn programs(&self) -> Result<BTreeMap<String, String>, String> {
        for (name, text) in &self.options {
            check_options(&self.expand(text)?).map_err(|fault| format!("{name}: {fault}"))?;
        }
        let mut programs = BTreeMap::new();
        for mut entry in self.program.iter().cloned() {
            let names: Vec<String> =
                serde_json::from_value(entry.remove("names").unwrap_or_default())
                    .map_err(|error| format!("a program needs a list of names: {error}"))?;
            for key in WITH_LISTS {
                if let Some(Value::String(text)) = entry.get_mut(key) {
                    *text = self.expand(text).map_err(|fault| format!("{names:?}: {fault}"))?;
                }
            }
            let json = Value::from(entry).to_string();
            for name in names {
                if programs.insert(name.clone(), json.clone()).is_some() {
                    return Err(format!("the program {name} is described twice"));
                }
            }
        }
        for (name, json) in &programs {
            check_program(name, json, &programs).map_err(|fault| format!("{name}: {fault}"))?;
        }
        Ok(programs)
    }
}

fn check_program(name: &str, json: &str, all: &BTreeMap<String, String>) -> Result<(), String> {
    let parse =
        |json: &str| serde_json::from_str::<Program>(json).map_err(|error| error.to_string());
    let program = parse(json)?;
    let spellings = check_options(&program.options)?;
    check_roles(program.operands.split_whitespace())?;
    check_roles(program.after_dashes.split_whitespace())?;
    if let Some(option) =
        program.routine_with.split_whitespace().find(|option| !spellings.contains(option))
    {
        return Err(format!("`routine_with` names {option}, which is not among its options"));
    }
    for line in &program.when {
        let (conditions, operands) =
            line.split_once(':').ok_or(format!("{line:?} lacks its colon"))?;
        check_roles(operands.split_whitespace())?;
        if let Some(option) =
            conditions.split([' ', '+']).find(|option| !spellings.contains(option))
        {
            return Err(format!("`when` names {option}, which is not among its options"));
        }
    }
    if let Some(fallback) = program.fallback.filter(|fallback| !all.contains_key(fallback)) {
        return Err(format!("its fallback {fallback} is not described"));
    }
    match name.rsplit_once(' ').filter(|_| !name.starts_with("python -m ")) {
        Some((parent, _)) if !all.get(parent).is_some_and(|json| json.contains("subcommand")) => {
            Err(format!("nothing leads to it, since {parent} takes no subcommand"))
        }
        _ => Ok(()),
    }
}

/// Returns every spelling.
fn check_options(options: &str) -> Result<Vec<&str>, String> {
    let mut spellings = Vec::new();
    for option in options.split_whitespace().map(OptionSpec::parse) {
        if let Some(mark) = option.mark.filter(|mark| named::<Mark>(mark).is_none()) {
            return Err(format!("there is no mark !{mark}"));
        }
        check_roles(option.labels.into_iter().flat_map(|labels| labels.split(',')))?;
        spellings.extend(option.spellings());
    }
    match spellings.iter().find(|spelling| !spelling.starts_with('-')) {
        Some(spelling) => Err(format!("{spelling:?} is no option")),
        None => Ok(spellings),
    }
}

fn check_roles<'a>(mut roles: impl Iterator<Item = &'a str>) -> Result<(), String> {
    let unknown = roles.find(|role| named::<Role>(role.trim_end_matches(['*', '+'])).is_none());
    unknown.map_or(Ok(()), |role| Err(format!("there is no role {role}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_in_a_table_is_named() {
        for (table, fault) in [
            ("[options]\ncommit = '-n!bypas'", "commit: there is no mark !bypas"),
            ("[options]\ncommit = '-F=raed'", "commit: there is no role raed"),
            ("[[program]]\nnames = ['x']\noptions = '-r!tre'", "x: there is no mark !tre"),
            ("[[program]]\nnames = ['x']\nknown = '@task'", "there is no list @task"),
            ("[[program]]\nnames = ['x']\noperands = 'wirte*'", "x: there is no role wirte*"),
            ("[[program]]\nnames = ['x']\nwhen = ['-i: edit*']", "`when` names -i"),
            ("[[program]]\nnames = ['x']\nsweep = true", "unknown field `sweep`"),
            ("[[program]]\nnames = ['x y']", "x takes no subcommand"),
        ] {
            let mut tables = Tables::default();
            let found = tables.add(table).and_then(|()| tables.programs()).unwrap_err();
            assert!(found.contains(fault), "{found}");
        }
    }
}
