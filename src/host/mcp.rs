//! Tools that MCP servers add. Hosts join a server's and a tool's name each in their own way, so a
//! tool is known by the words of its name and by its arguments. None is ever approved.

use std::path::{Path, PathBuf};

use super::fields::Fields;
use super::writes;
use crate::model::{
    Act, Content, Control, Effect, Extent, Push, allowance, quick_actions, statements, text,
};
use crate::os::dir_from_env;

/// Arguments that can only mean a file.
const FILE_KEYS: &[&str] =
    &["file_path", "filePath", "filepath", "relative_path", "pathInProject", "notebook_path"];
/// Arguments that mean a file where the tool's name holds one of [`FILE_WORDS`].
const PATH_KEYS: &[&str] = &["path", "paths", "file", "files", "filename"];
const FILE_WORDS: &[&str] = &["file", "files", "filesystem", "fs", "directory", "dir", "folder"];
const SOURCE_KEYS: &[&str] =
    &["source", "source_path", "sourcePath", "src", "from", "old_path", "oldPath"];
const TARGET_KEYS: &[&str] = &[
    "destination",
    "destination_path",
    "destinationPath",
    "dest",
    "target",
    "to",
    "new_path",
    "newPath",
];

const WRITING: &[&str] = &[
    "write", "edit", "create", "replace", "insert", "append", "update", "patch", "save", "modify",
    "apply",
];
const REMOVING: &[&str] = &["delete", "remove"];
const READING: &[&str] = &["read", "view", "cat", "open", "contents", "text"];

/// Arguments that hold what a scope is read from, and those that name an issue which exists
/// already.
const ISSUE_TEXT_KEYS: &[&str] = &["body", "description"];
const ISSUE_KEYS: &[&str] =
    &["id", "issue_number", "issueNumber", "issueId", "issue_id", "issue_iid"];
const COMMENT_KEYS: &[&str] = &["body", "content", "text", "comment", "note", "message"];
const ADDED_LABEL_KEYS: &[&str] = &["labels", "label", "add_labels", "addLabels", "labelNames"];
const LABEL_ID_KEYS: &[&str] = &["labelIds", "label_ids", "addedLabelIds", "removedLabelIds"];
const REMOVED_LABEL_KEYS: &[&str] = &["remove_labels", "removeLabels"];

const DESTROYING: &[&str] =
    &["delete", "destroy", "drop", "truncate", "terminate", "purge", "uninstall"];
/// What a tool with one of those words may name that cannot be made again.
const DATABASE_WORDS: &[&str] = &["database", "db", "table", "collection", "schema"];
const FORGE_WORDS: &[&str] = &["repo", "repository", "protection", "ruleset", "release", "branch"];
const RESOURCE_WORDS: &[&str] = &[
    "project",
    "cluster",
    "bucket",
    "namespace",
    "stack",
    "instance",
    "instances",
    "volume",
    "service",
    "app",
];
const RUNS_STATEMENTS: &[&str] = &["sql", "query", "execute", "exec", "migration", "redis"];
const STATEMENT_KEYS: &[&str] = &["sql", "query", "statement", "command"];

/// A tool's name as lower-case words.
struct Name(Vec<String>);

impl Name {
    fn new(name: &str) -> Self {
        Self(text::name_words(name))
    }

    fn has(&self, words: &[&str]) -> bool {
        self.0.iter().any(|word| words.contains(&word.as_str()))
    }

    fn ends_with(&self, words: &[&str]) -> bool {
        self.0.len() >= words.len() && self.0[self.0.len() - words.len()..] == *words
    }
}

/// What the tool does, as far as its name and arguments say; nothing for a tool that is not known.
pub(super) fn effects(name: &str, args: &Fields, cwd: &Path) -> Vec<Effect> {
    let name = Name::new(name);
    let is_on_forge = args.has("owner") && args.has("repo") || args.has("project_id");
    let mut effects = tracker_effects(&name, args);
    effects.extend(irreversible(&name, args).map(Effect::Act));
    if args.has("project_id") || name.has(&["gitlab"]) {
        let keys = COMMENT_KEYS.iter().chain(&["description"]);
        let texts = keys.flat_map(|key| args.text(key)).filter(|_| !name.has(FILE_WORDS));
        effects.extend(texts.flat_map(|text| quick_actions::effects(&text)));
    }
    effects.extend(if is_on_forge {
        forge_commit(&name, args, cwd)
    } else {
        file_effects(&name, args, cwd)
    });
    effects
}

/// Whether the name is that of a server's tool that does more than look.
pub(super) fn may_write(name: &str) -> bool {
    let name = Name::new(name);
    name.has(&["mcp"])
        && !name.has(READING)
        && !name.has(&["get", "list", "search", "find", "fetch", "query"])
}

/// What the tool does that nothing can undo.
fn irreversible(name: &Name, args: &Fields) -> Option<Act> {
    let mut statements = STATEMENT_KEYS.iter().flat_map(|key| args.text(key));
    let is_wipe = |text: String| statements::sql_wipes(&text) || statements::redis_wipes(&text);
    let is_public = args.raw("private").is_some() && !args.is_true("private")
        || args.text("visibility").is_some_and(|it| it == "public");
    if name.has(RUNS_STATEMENTS)
        && !name.has(&["search", "explain", "docs"])
        && statements.any(is_wipe)
    {
        return Some(Act::WipeDatabase);
    }
    if name.has(&["update", "edit", "set"])
        && name.has(&["repo", "repository", "project"])
        && is_public
    {
        return Some(Act::ForgeAdmin);
    }
    // `delete_project_item` deletes an item, and `project_delete` a project.
    let verb = name.0.iter().rposition(|word| DESTROYING.contains(&word.as_str()))?;
    let object = name.0[verb + 1..].last().or(name.0[..verb].last())?.as_str();
    let kinds = [
        (DATABASE_WORDS, Act::WipeDatabase),
        (FORGE_WORDS, Act::ForgeAdmin),
        (RESOURCE_WORDS, Act::DestroyResource),
    ];
    kinds.into_iter().find(|(words, _)| words.contains(&object)).map(|(_, act)| act)
}

fn tracker_effects(name: &Name, args: &Fields) -> Vec<Effect> {
    let merges: [&[&str]; 4] = [
        &["merge", "pull", "request"],
        &["merge", "merge", "request"],
        &["merge", "pr"],
        &["auto", "merge"],
    ];
    if merges.iter().any(|words| name.ends_with(words)) {
        return vec![Effect::Act(Act::Merge)];
    }
    let texts = || COMMENT_KEYS.iter().flat_map(|key| args.text(key));
    if name.has(&["comment", "note", "discussion", "thread", "reply"])
        && texts().any(|text| allowance::is_posted_by(&text))
    {
        return vec![Effect::Act(Act::SelfApproval)];
    }
    let changes = name.has(WRITING) || name.has(REMOVING) || name.has(&["add", "set"]);
    if !changes
        || !name.has(&["issue", "issues", "pull", "pr", "merge", "label", "labels"])
        || name.has(&["comment"])
    {
        return Vec::new();
    }
    let labels = |keys: &[&str], added| {
        let lists: Vec<_> = keys.iter().flat_map(|key| args.texts(key)).collect();
        let label = |name: &str| Effect::Control(Control::Label { name: name.to_owned(), added });
        lists.iter().flat_map(|list| list.split(',')).map(label).collect::<Vec<_>>()
    };
    let has_any = |keys: &[&str]| keys.iter().any(|key| args.has(key));
    let edits_text = name.has(&["issue"])
        && !name.has(&["create", "label", "note"])
        && has_any(ISSUE_KEYS)
        && has_any(ISSUE_TEXT_KEYS);
    // Only a person can tell whether a gate's label is behind an id, or among those that a new list
    // drops.
    let replaces_labels = args.has("labels")
        && has_any(ISSUE_KEYS)
        && !name.has(&["create", "add", "label", "labels"]);
    let needs_person = edits_text || replaces_labels || has_any(LABEL_ID_KEYS);
    let mut effects = labels(ADDED_LABEL_KEYS, !name.has(REMOVING));
    effects.extend(labels(REMOVED_LABEL_KEYS, false));
    effects.extend(needs_person.then_some(Effect::Act(Act::PersonsDecision)));
    effects
}

/// A forge's file tools commit straight to a branch there.
fn forge_commit(name: &Name, args: &Fields, cwd: &Path) -> Vec<Effect> {
    let commits =
        name.has(FILE_WORDS) && (name.has(WRITING) || name.has(REMOVING) || name.has(&["push"]));
    let push = |branch| Push {
        dir: cwd.to_owned(),
        remote: "origin".into(),
        branch,
        delete: false,
        own: false,
    };
    args.text("branch").filter(|_| commits).map(push).map(Effect::Push).into_iter().collect()
}

fn file_effects(name: &Name, args: &Fields, cwd: &Path) -> Vec<Effect> {
    let paths = |keys: &[&str]| -> Vec<PathBuf> {
        keys.iter().flat_map(|key| args.texts(key)).map(|path| locate(&path, cwd)).collect()
    };
    let is_file_tool = name.has(FILE_WORDS);
    let mut named = paths(FILE_KEYS);
    if is_file_tool {
        named.extend(paths(PATH_KEYS));
    }
    let moves = name.has(&["move", "rename"]);
    if is_file_tool && (moves || name.has(&["copy"])) {
        let leave = |path| {
            if moves {
                Effect::Delete { path, extent: Extent::Tree, moved: true }
            } else {
                Effect::Read(path)
            }
        };
        let arrive =
            paths(TARGET_KEYS).into_iter().map(|path| writes::write(path, Content::Unknown));
        return paths(SOURCE_KEYS).into_iter().chain(named).map(leave).chain(arrive).collect();
    }
    let effect = |path| {
        if name.has(REMOVING) && is_file_tool {
            Some(Effect::Delete { path, extent: Extent::Tree, moved: false })
        } else if name.has(&["create", "make"]) && name.has(&["directory", "dir", "folder"]) {
            Some(Effect::MakeDir(path))
        } else if name.has(WRITING) || name.has(REMOVING) {
            Some(writes::write(path, content(args)))
        } else {
            name.has(READING).then_some(Effect::Read(path))
        }
    };
    named.into_iter().filter_map(effect).collect()
}

/// Whether a server's `content` replaces the file or joins it is not known.
fn content(args: &Fields) -> Content {
    let edits = writes::replacements(args, "oldText", "newText", "").map(Content::Edits);
    edits.or_else(|| args.text("content").map(Content::Fragment)).unwrap_or(Content::Unknown)
}

/// File servers expand `~` themselves.
fn locate(path: &str, cwd: &Path) -> PathBuf {
    let in_home = path.strip_prefix("~/").and_then(|rest| Some(dir_from_env("HOME")?.join(rest)));
    in_home.unwrap_or_else(|| cwd.join(path))
}
