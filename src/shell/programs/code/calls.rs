//! What one call in inline code does, by the meaning that `policies/programs/code.toml` gives it.

use super::value::{Language, Value};
use crate::model::{Act, Extent};
use crate::shell::programs::encodings::from_base64;
use crate::shell::programs::invocation::Invocation;
use crate::shell::secrets;
use crate::shell::table::{Program, Role, named};
use crate::shell::word::{Word, joined};

#[derive(Default)]
pub struct Arguments {
    pub positional: Vec<Value>,
    /// Python's keyword arguments, or the members of JavaScript's object of options.
    options: Vec<(String, Value)>,
}

impl Arguments {
    pub fn add(&mut self, (name, value): (String, Value)) {
        match value {
            _ if !name.is_empty() => self.options.push((name, value)),
            Value::Members(members) => self.options.extend(members.iter().cloned()),
            _ => self.positional.push(value),
        }
    }

    fn option(&self, name: &str) -> Option<&Value> {
        self.options.iter().find(|(given, _)| given == name).map(|(_, value)| value)
    }

    /// The argument at `index`, which may also be given under one of `names`.
    fn at(&self, index: usize, names: &[&str]) -> &Value {
        let by_name = || names.iter().find_map(|name| self.option(name));
        self.positional.get(index).or_else(by_name).unwrap_or(&Value::Unknown)
    }
}

/// `object.name`, or `object["name"]`.
pub fn member(call: &Invocation, object: &Value, name: &str) -> Value {
    match (object, name) {
        (Value::Name(module), "environ" | "env")
            if ["os", "process", "Bun"].contains(&&**module) =>
        {
            Value::Environment
        }
        (Value::Name(module), "promises" | "default") => Value::Name(module.clone()),
        (Value::Name(module), _) if module.len() < 100 => {
            Value::Name(format!("{module}.{name}").into())
        }
        (Value::Environment, _) if secrets::is_secret_variable(name) => Value::Secret,
        (Value::Environment, _) => {
            call.facts().var(name).map_or(Value::Unknown, |it| Value::of_text(&it))
        }
        (Value::Download, "text" | "content") => Value::Download,
        _ => Value::Unknown,
    }
}

/// Emits the effects of calling `name`, and gives its value.
pub fn invoke(
    call: &mut Invocation,
    language: Language,
    name: &str,
    arguments: &Arguments,
) -> Value {
    let Some(meaning) = language.meaning(name) else { return Value::Unknown };
    let first = arguments.at(0, &["file", "path", "src", "args"]);
    let home = || call.facts().var("HOME").unwrap_or_default();
    let map = |change: &dyn Fn(&str) -> Option<String>| {
        first.text().and_then(change).map_or(Value::Unknown, |text| Value::of_text(&text))
    };
    match meaning {
        "same" => first.clone(),
        "join" | "glue" => Value::joined(&arguments.positional, meaning == "join"),
        "path" => Value::joined(&arguments.positional, true).into_path(),
        "home" | "here" => {
            let dir = if meaning == "home" { Value::of_text(&home()) } else { Value::of_text(".") };
            if name.starts_with("pathlib") { dir.into_path() } else { dir }
        }
        "expand" => {
            let full =
                map(&|path| Some(path.strip_prefix('~').map_or(path.into(), |rest| home() + rest)));
            if matches!(first, Value::Path(_)) { full.into_path() } else { full }
        }
        "variables" => {
            map(&|path| Some(path.replace("$HOME", &home())).filter(|it| !it.contains('$')))
        }
        "base64" if first.text().is_none() => Value::Decoded,
        "base64" => map(&from_base64),
        "split" => {
            let words = first.text().and_then(shlex::split).unwrap_or_default();
            Value::List(words.iter().map(|word| Value::of_text(word)).collect())
        }
        "import" => first.text().map_or(Value::Unknown, |module| language.module(module)),
        "variable" => {
            first.text().map_or(Value::Unknown, |it| member(call, &Value::Environment, it))
        }
        "environment" => Value::Environment,
        "values" if first.text().is_none_or(|file| file.ends_with(".env")) => Value::Environment,
        "download" => Value::Download,
        "sqlite" => first.text().map_or(Value::Unknown, |file| Value::Database(Some(file.into()))),
        "server" => Value::Database(None),
        "eval" if first.text().is_some() || *first == Value::Decoded => {
            let option = if language == Language::Python { "-c" } else { "-e" };
            call.run(&[Word::literal(call.name), Word::literal(option), first.word()]);
            Value::Unknown
        }
        _ => {
            act(call, meaning, first, arguments);
            Value::Unknown
        }
    }
}

/// Judges `statement` as if it were given to `sqlite3` or `psql`.
pub fn execute(call: &mut Invocation, file: Option<&str>, statement: &Value) {
    let client = file.map_or(["psql", "-c"], |file| ["sqlite3", file]).map(Word::literal);
    call.run(&[&client[..], &[statement.word()]].concat());
}

/// The call shows or sends `values`.
pub fn print(call: &mut Invocation, values: &[Value]) {
    if values.contains(&Value::Environment) {
        call.act(Act::ShowEnvironment);
    } else if values.contains(&Value::Secret) {
        call.act(Act::ShowSecret);
    }
}

fn act(call: &mut Invocation, meaning: &str, first: &Value, arguments: &Arguments) {
    let second = arguments.at(1, &["mode", "dst"]);
    let items = |list: &Value| match list {
        Value::List(items) => items.iter().map(Value::word).collect(),
        _ => Vec::new(),
    };
    let is_shell = arguments.option("shell").is_some_and(Value::is_true);
    let program = |name: &[&str]| -> Vec<_> {
        name.iter().copied().map(Word::literal).chain([first.word(), second.word()]).collect()
    };
    match meaning {
        "print" => print(call, &arguments.positional),
        "eval" if *first == Value::Download => call.act(Act::RemoteCode),
        "shell" => start(call, arguments, &[first.word()], true),
        "process" if is_shell && !matches!(first, Value::List(_)) => {
            start(call, arguments, &[first.word()], true)
        }
        "process" => start(call, arguments, &items(first), false),
        "second" => start(call, arguments, &items(second), false),
        "spawn" => start(call, arguments, &[vec![first.word()], items(second)].concat(), is_shell),
        "words" => {
            let words: Vec<_> = arguments.positional.iter().map(Value::word).collect();
            start(call, arguments, &words, words.len() == 1);
        }
        "dir" => call.dir = call.locate(&first.word()),
        _ if first.text().is_none() => {}
        "copy" => call.run(&program(&["cp", "-r", "--"])),
        "move" => call.run(&program(&["mv", "--"])),
        "open" => open(call, &first.word(), second),
        "remove" if arguments.option("recursive").is_some_and(Value::is_true) => {
            apply(call, Role::DeleteTree, first)
        }
        "remove" => apply(call, Role::Delete, first),
        role => named(role).into_iter().for_each(|role| apply(call, role, first)),
    }
}

fn apply(call: &mut Invocation, role: Role, file: &Value) {
    role.apply(call, &Program::default(), &file.word());
    call.is_recursive = false;
}

fn open(call: &mut Invocation, file: &Word, mode: &Value) {
    let mode = mode.text().unwrap_or("r");
    if mode.contains(['w', 'x']) {
        call.write(file);
    } else if mode.contains('r') {
        call.read(file);
    }
    if let Some(path) = call.locate(file).filter(|_| mode.contains(['a', '+'])) {
        call.revise(path, Extent::File);
    }
}

/// Starts a command, or has a shell run the `words` as a line.
fn start(call: &mut Invocation, arguments: &Arguments, words: &[Word], is_line: bool) {
    let dir = call.dir.clone();
    if let Some(cwd) = arguments.option("cwd") {
        call.dir = call.locate(&cwd.word());
    }
    if is_line {
        call.run_script(&joined(words), &[]);
    } else {
        call.run(words);
    }
    call.dir = dir;
}
