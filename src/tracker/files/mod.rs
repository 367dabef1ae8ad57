//! The tracker that needs no account: Markdown files, with labels and comments in local state.

mod front_matter;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, bail, ensure};
use front_matter::FrontMatter;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::interface::{Blocker, Child, Comment, Issue, IssueState, NoSuchIssue, Tracker};
use crate::git::Layout;
use crate::model::text::tidy;
use crate::model::{IssueId, Timestamp, text};
use crate::store::{Record, Store};

/// Where the issues lie, from the repository's root.
pub const DIR: &str = ".firegate/issues";

const MAX_FILE_SIZE: u64 = 4 << 20;
const DONE: [&str; 8] =
    ["done", "closed", "completed", "complete", "finished", "fixed", "merged", "resolved"];
const CANCELLED: [&str; 6] =
    ["cancelled", "canceled", "duplicate", "dropped", "notplanned", "wontfix"];

/// The labels on an issue of the files tracker.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Labels(Vec<String>);

impl Record for Labels {
    const NAME: &'static str = "labels";
    const REPAIR: &'static str = "run `firegate cleanup` on the issue";
}

/// The comments on an issue of the files tracker.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Comments(Vec<Comment>);

impl Record for Comments {
    const NAME: &'static str = "comments";
}

/// The issue that a file of this name in [`DIR`] holds, if it holds one.
pub fn id_of(file_name: &str) -> Option<IssueId> {
    let (stem, extension) = file_name.rsplit_once('.')?;
    extension.eq_ignore_ascii_case("md").then(|| stem.parse().ok())?
}

/// Reads an issue file's content, from the disk or from a commit.
pub fn parse(id: &IssueId, origin: &str, bytes: &[u8]) -> anyhow::Result<Issue> {
    let content = decode(origin, bytes)?;
    let (front, body) = FrontMatter::split(&content);
    Ok(issue_of(id, origin, &front, body))
}

fn decode(origin: &str, bytes: &[u8]) -> anyhow::Result<String> {
    let content = str::from_utf8(bytes).with_context(|| format!("save {origin} as UTF-8"))?;
    Ok(tidy(content))
}

fn issue_of(id: &IssueId, origin: &str, front: &FrontMatter, body: &str) -> Issue {
    let heading = || {
        body.trim_start().lines().next()?.strip_prefix("# ").map(|title| title.trim().to_owned())
    };
    let title = Some(front.text(&["title"]))
        .filter(|title| !title.is_empty())
        .or_else(heading)
        .unwrap_or_default();
    let state =
        front.text(&["state", "status"]).to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    let state = match state.as_str() {
        state if DONE.contains(&state) => IssueState::Done,
        state if CANCELLED.contains(&state) => IssueState::Cancelled,
        _ => IssueState::Open,
    };
    Issue { id: id.clone(), title, text: body.to_owned(), state, origin: origin.to_owned() }
}

/// An issue with the relations that its own file states.
struct IssueFile {
    issue: Issue,
    /// A slip in one file's relations stops only the commands that need them.
    relations: anyhow::Result<Relations>,
}

struct Relations {
    children: Vec<IssueId>,
    parents: Vec<IssueId>,
    blocked_by: Vec<IssueId>,
    blocks: Vec<IssueId>,
}

impl Relations {
    fn of(front: &FrontMatter) -> anyhow::Result<Self> {
        Ok(Self {
            children: front.ids(&["children", "subissues"])?,
            parents: front.ids(&["parent", "epic"])?,
            blocked_by: front.ids(&[
                "blockedby",
                "blockers",
                "dependson",
                "dependencies",
                "deps",
                "needs",
                "requires",
            ])?,
            blocks: front.ids(&["blocks", "blocking"])?,
        })
    }
}

/// Every issue, with each relation as seen from both ends.
#[derive(Default)]
struct Graph {
    issues: BTreeMap<IssueId, Issue>,
    children: BTreeMap<IssueId, Vec<IssueId>>,
    blockers: BTreeMap<IssueId, BTreeSet<IssueId>>,
}

impl Graph {
    fn blockers_of(&self, id: &IssueId) -> Vec<Blocker> {
        let state = |id| self.issues.get(id).map_or(IssueState::Open, |issue: &Issue| issue.state);
        self.blockers
            .get(id)
            .into_iter()
            .flatten()
            .map(|id| Blocker { id: id.clone(), state: state(id) })
            .collect()
    }
}

/// Each issue's files: more than one only where names differ in letter case alone.
type Index = BTreeMap<IssueId, Vec<PathBuf>>;

pub struct Files {
    /// This work tree's folder, then the main one's, where issues that were never committed lie.
    dirs: Vec<PathBuf>,
    store: Store,
    /// The names and relations are read once. An issue's text is read anew each time, since polls
    /// watch it.
    index: OnceCell<Index>,
    graph: OnceCell<Graph>,
}

impl Files {
    pub fn new(layout: &Layout, store: Store) -> Self {
        let roots = [layout.root.as_path()].into_iter().chain(layout.main_root());
        Self {
            dirs: roots.map(|root| root.join(DIR)).collect(),
            store,
            index: OnceCell::new(),
            graph: OnceCell::new(),
        }
    }

    fn index(&self) -> anyhow::Result<&Index> {
        if let Some(index) = self.index.get() {
            return Ok(index);
        }
        let mut index = BTreeMap::new();
        for dir in self.dirs.iter().rev().filter(|dir| dir.is_dir()) {
            let entries = fs::read_dir(dir).and_then(Iterator::collect::<io::Result<Vec<_>>>);
            let mut found = BTreeMap::<_, Vec<_>>::new();
            for entry in entries.with_context(|| format!("cannot list {}", dir.display()))? {
                if let Some(id) = entry.file_name().to_str().and_then(id_of) {
                    found.entry(id).or_default().push(entry.path());
                }
            }
            index.append(&mut found);
        }
        Ok(self.index.get_or_init(|| index))
    }

    fn graph(&self) -> anyhow::Result<&Graph> {
        if let Some(graph) = self.graph.get() {
            return Ok(graph);
        }
        let mut graph = Graph::default();
        let mut adopted = Vec::new();
        for (id, paths) in self.index()? {
            let IssueFile { issue, relations } = read(id, paths)?;
            let relations =
                relations.with_context(|| format!("mend the front matter of {}", issue.origin))?;
            adopted.extend(relations.parents.into_iter().map(|parent| (parent, id.clone())));
            for blocked in relations.blocks {
                graph.blockers.entry(blocked).or_default().insert(id.clone());
            }
            graph.blockers.entry(id.clone()).or_default().extend(relations.blocked_by);
            graph.children.insert(id.clone(), relations.children);
            graph.issues.insert(id.clone(), issue);
        }
        adopted.sort_by_key(|(_, child)| child.number());
        for (parent, child) in adopted {
            graph.children.entry(parent).or_default().push(child);
        }
        Ok(self.graph.get_or_init(|| graph))
    }
}

fn missing(id: &IssueId) -> NoSuchIssue {
    NoSuchIssue(format!("there is no issue {id}: a person writes it in {DIR}/{id}.md"))
}

fn read(id: &IssueId, paths: &[PathBuf]) -> anyhow::Result<IssueFile> {
    let origin_of =
        |path: &Path| format!("{DIR}/{}", path.file_name().unwrap_or_default().display());
    let [path] = paths else {
        bail!(
            "{} are all {id}: keep one",
            paths.iter().map(|path| origin_of(path)).collect::<Vec<_>>().join(" and ")
        );
    };
    let origin = origin_of(path);
    let metadata = fs::metadata(path).with_context(|| format!("cannot read {origin}"))?;
    ensure!(
        metadata.is_file() && metadata.len() <= MAX_FILE_SIZE,
        "{origin} must be a file of at most 4 MiB"
    );
    let content =
        decode(&origin, &fs::read(path).with_context(|| format!("cannot read {origin}"))?)?;
    let (front, body) = FrontMatter::split(&content);
    Ok(IssueFile { issue: issue_of(id, &origin, &front, body), relations: Relations::of(&front) })
}

impl Tracker for Files {
    fn issue(&self, id: &IssueId) -> anyhow::Result<Issue> {
        Ok(read(id, self.index()?.get(id).ok_or_else(|| missing(id))?)?.issue)
    }

    fn children(&self, epic: &IssueId) -> anyhow::Result<Vec<Child>> {
        let graph = self.graph()?;
        let mut seen = BTreeSet::new();
        let ids = graph
            .children
            .get(epic)
            .ok_or_else(|| missing(epic))?
            .iter()
            .filter(|id| seen.insert(*id));
        ids.map(|id| {
            let issue = graph
                .issues
                .get(id)
                .with_context(|| format!("{epic} lists a child, but {}", missing(id)))?;
            Ok(Child { issue: issue.clone(), blockers: graph.blockers_of(id) })
        })
        .collect()
    }

    fn blockers(&self, id: &IssueId) -> anyhow::Result<Vec<Blocker>> {
        Ok(self.graph()?.blockers_of(id))
    }

    fn edited_at(&self, _: &IssueId) -> anyhow::Result<Option<Timestamp>> {
        Ok(None)
    }

    fn labels(&self, id: &IssueId) -> anyhow::Result<Vec<String>> {
        Ok(self.store.issue(id).load::<Labels>()?.unwrap_or_default().0)
    }

    fn labelled_at(&self, _: &IssueId, _: &str) -> anyhow::Result<Option<Timestamp>> {
        Ok(None)
    }

    fn labelled(&self, label: &str) -> anyhow::Result<Vec<IssueId>> {
        // One issue's corrupt record must not stop the others.
        let carries = |id: &IssueId| {
            self.labels(id).iter().flatten().any(|name| name.eq_ignore_ascii_case(label))
        };
        Ok(self.store.issues()?.into_iter().filter(carries).collect())
    }

    fn add_label(&self, id: &IssueId, label: &str) -> anyhow::Result<()> {
        let _held = self.store.lock("labels")?;
        let mut labels = self.labels(id)?;
        labels.retain(|name| !name.eq_ignore_ascii_case(label));
        labels.push(label.to_owned());
        self.store.issue(id).save(&Labels(labels))
    }

    fn remove_labels(&self, id: &IssueId, labels: &[&str]) -> anyhow::Result<Vec<String>> {
        let _held = self.store.lock("labels")?;
        // A corrupt record goes as a whole. It holds no halt, so that opens no gate.
        let (removed, kept): (Vec<_>, Vec<_>) = (self.labels(id).unwrap_or_default().into_iter())
            .partition(|name| labels.iter().any(|label| label.eq_ignore_ascii_case(name)));
        let records = self.store.issue(id);
        if kept.is_empty() {
            records.remove::<Labels>().map(drop)
        } else {
            records.save(&Labels(kept))
        }?;
        Ok(removed)
    }

    fn label_exists(&self, _: &str) -> anyhow::Result<bool> {
        Ok(true)
    }

    fn create_label(&self, _: &str) -> anyhow::Result<()> {
        Ok(())
    }

    fn comments(&self, id: &IssueId) -> anyhow::Result<Vec<Comment>> {
        Ok(self.store.issue(id).load::<Comments>()?.unwrap_or_default().0)
    }

    fn comment(&self, id: &IssueId, key: Uuid, body: &str) -> anyhow::Result<String> {
        let _held = self.store.lock("comments")?;
        let mut comments = self.comments(id)?;
        let key = Some(key.to_string());
        let position =
            comments.iter().position(|comment| comment.key == key).unwrap_or(comments.len());
        if position == comments.len() {
            let created_at = Timestamp::now();
            let body = body.to_owned();
            comments.push(Comment { key, author: None, created_at, edited_at: None, body });
            self.store.issue(id).save(&Comments(comments))?;
        }
        Ok(format!("comment {} of `firegate issue {id}`", position + 1))
    }

    fn check_access(&self) -> anyhow::Result<String> {
        Ok(format!("{} in {DIR}/", text::counted(self.graph()?.issues.len(), "issue")))
    }
}
