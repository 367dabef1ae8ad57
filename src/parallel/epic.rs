//! An epic's children, each with its blockers, its scope and where it stands.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::{Context, bail, ensure};
use serde_json::{Map, Value};

use super::graph::Graph;
use super::names::sort_key;
use super::survey::Survey;
use crate::fire::{Checkout, Stage, Workspace};
use crate::model::{IssueId, Refusal};
use crate::os;
use crate::policy::settings::TrackerSettings;
use crate::scope::{self, Footprint, Kind, Listing, Scope, Tree};
use crate::tracker::{self, Blocker, Issue, IssueState, Tracker};

const MAX_CHILDREN: usize = 5000;

pub struct Epic {
    pub(super) id: Option<IssueId>,
    pub(super) children: Vec<Child>,
    /// The blockers among the children that are not done.
    pub(super) graph: Graph,
    pub(super) tracked: Listing,
}

pub(super) struct Child {
    pub id: IssueId,
    pub title: String,
    pub stage: Stage,
    /// Why it has failed: itself, or the blocker that did.
    pub failed_by: Option<IssueId>,
    pub blocked_by: Vec<IssueId>,
    /// The blockers that are neither done nor in the epic.
    pub outside: Vec<IssueId>,
    pub scope: Scope,
    /// Why its scope is empty.
    pub no_scope: Option<String>,
    /// The tracker has it. Otherwise its scope is for whoever starts it to give.
    pub is_tracked: bool,
}

/// A child as its source gives it.
struct Listed {
    id: IssueId,
    issue: Option<Issue>,
    blockers: Vec<Blocker>,
}

impl Epic {
    /// Reads the children of `id` from the tracker, or those of a JSON map from each issue to its
    /// blockers.
    pub fn read(
        workspace: &Workspace,
        id: Option<IssueId>,
        map: Option<&Path>,
    ) -> anyhow::Result<Self> {
        let tracker = tracker::open(&workspace.layout, workspace.policy())?;
        let listed = match (&id, map) {
            (_, Some(map)) => from_map(map, &*tracker, &workspace.policy().settings.tracker)?,
            (Some(id), None) => {
                let listed = |tracker::Child { issue, blockers }| Listed {
                    id: issue.id.clone(),
                    issue: Some(issue),
                    blockers,
                };
                let children = tracker.children(id)?;
                // Otherwise the wrong number would read as an epic that is complete.
                ensure!(
                    !children.is_empty(),
                    "{id} has no children: make it their parent, or list them with --map FILE"
                );
                children.into_iter().map(listed).collect()
            }
            (None, None) => return Err(Refusal::usage("name an epic, or pass --map FILE")),
        };
        ensure!(
            listed.len() <= MAX_CHILDREN,
            "an epic may have at most {MAX_CHILDREN} children: split this one"
        );
        let survey = Survey::of(workspace)?;
        let tracked = Checkout::of(workspace, &workspace.layout.root)?.tracked;
        let places: HashMap<_, _> =
            listed.iter().enumerate().map(|(at, child)| (child.id.clone(), at)).collect();
        let mut children = Vec::new();
        for Listed { id, issue, blockers } in listed {
            let is_closed = issue.as_ref().is_some_and(|issue| issue.state != IssueState::Open);
            let stage = if is_closed { Stage::Done } else { survey.stage(&id)? };
            let mut outside = Vec::new();
            let mut failed_by = (stage == Stage::Failed).then(|| id.clone());
            for blocker in blockers
                .iter()
                .filter(|blocker| blocker.state == IssueState::Open && stage != Stage::Done)
            {
                match (!places.contains_key(&blocker.id))
                    .then(|| survey.stage(&blocker.id))
                    .transpose()?
                {
                    None | Some(Stage::Done) => {}
                    Some(Stage::Failed) => failed_by = failed_by.or(Some(blocker.id.clone())),
                    Some(_) => outside.push(blocker.id.clone()),
                }
            }
            let scope = match (survey.fire(&id), &issue) {
                (Some((_, fire)), _) => Ok(fire.scope.clone()),
                (_, Some(issue)) => declared_scope(workspace, issue, &tracked)?,
                _ => Err("the tracker does not have it".to_owned()),
            };
            children.push(Child {
                id,
                is_tracked: issue.is_some(),
                title: issue.map(|issue| issue.title).unwrap_or_default(),
                stage,
                failed_by,
                blocked_by: blockers.into_iter().map(|blocker| blocker.id).collect(),
                outside,
                no_scope: scope.as_ref().err().filter(|_| stage != Stage::Done).cloned(),
                scope: scope.unwrap_or_default(),
            });
        }
        let open_blockers = |child: &Child| {
            let inside = child.blocked_by.iter().filter_map(|blocker| places.get(blocker).copied());
            let open = inside
                .filter(|at| children[*at].stage != Stage::Done && child.stage != Stage::Done);
            Vec::from_iter(open.collect::<BTreeSet<_>>())
        };
        let graph = Graph::new(children.iter().map(open_blockers).collect());
        let causes: Vec<_> = children.iter().map(|child| child.failed_by.clone()).collect();
        let mut marks: Vec<_> = causes.iter().map(Option::as_ref).collect();
        graph.spread(&mut marks);
        for (child, cause) in children.iter_mut().zip(marks).filter(|(_, cause)| cause.is_some()) {
            child.stage = Stage::Failed;
            child.failed_by = cause.cloned();
        }
        Ok(Self { id, children, graph, tracked })
    }

    pub(super) fn ids(&self, places: &[usize]) -> Vec<IssueId> {
        places.iter().map(|at| self.children[*at].id.clone()).collect()
    }

    pub(super) fn ids_where(&self, holds: impl Fn(&Child) -> bool) -> Vec<IssueId> {
        self.children.iter().filter(|child| holds(child)).map(|child| child.id.clone()).collect()
    }

    /// The length of the longest chain that each child starts, or 0 for one that no wave can hold:
    /// it is done, or it waits on a failure, a cycle or an issue outside the epic.
    pub(super) fn heights(&self, cycles: &[Vec<usize>]) -> Vec<usize> {
        let is_out = |child: &Child| {
            matches!(child.stage, Stage::Done | Stage::Failed) || !child.outside.is_empty()
        };
        let mut out: Vec<_> =
            self.children.iter().map(|child| is_out(child).then_some(())).collect();
        cycles.iter().flatten().for_each(|at| out[*at] = Some(()));
        self.graph.spread(&mut out);
        self.graph.heights(&out.iter().map(Option::is_none).collect::<Vec<_>>())
    }

    pub(super) fn footprints<'a>(
        &self,
        workspace: &Workspace,
        scopes: impl Iterator<Item = &'a Scope>,
    ) -> Vec<Footprint<'a>> {
        let is_file = |path: &str| matches!(self.tracked.kind(path), Ok(Some(Kind::File)));
        scopes.map(|scope| Footprint::new(scope, workspace.case, is_file)).collect()
    }
}

impl Child {
    pub fn is_under_way(&self) -> bool {
        matches!(self.stage, Stage::InProgress | Stage::CodeReview)
    }
}

/// The issue's scope, or the reason that arming would refuse it with.
fn declared_scope(
    workspace: &Workspace,
    issue: &Issue,
    tree: &Listing,
) -> anyhow::Result<Result<Scope, String>> {
    match scope::read(&issue.text, &workspace.policy().settings.scope, tree)
        .and_then(scope::Reading::declared)
    {
        Ok(reading) => Ok(Ok(reading.scope)),
        Err(error) => Ok(Err(error
            .downcast::<Refusal>()?
            .message
            .lines()
            .next()
            .unwrap_or_default()
            .to_owned())),
    }
}

fn from_map(
    file: &Path,
    tracker: &dyn Tracker,
    settings: &TrackerSettings,
) -> anyhow::Result<Vec<Listed>> {
    let origin = os::input_name(file);
    let text = os::read_input(file)?;
    let shape =
        || format!(r#"{origin} must map each issue to its blockers, as in {{"102": ["101"]}}"#);
    let map: Map<String, Value> = serde_json::from_str(&text).with_context(shape)?;
    let named = |typed: &str| {
        typed.parse().map(|id| tracker::full_name(settings, &id)).map_err(anyhow::Error::msg)
    };
    let id = |value: &Value| match value {
        Value::String(text) => named(text),
        Value::Number(number) if number.is_u64() => named(&number.to_string()),
        other => bail!("{other} is no issue name"),
    };
    let mut blockers = HashMap::<IssueId, BTreeSet<IssueId>>::new();
    for (key, value) in map {
        let listed = if let Value::Array(listed) = value {
            listed
        } else {
            Vec::from_iter(Some(value).filter(|v| !v.is_null()))
        };
        let listed: Vec<IssueId> =
            listed.iter().map(id).collect::<anyhow::Result<_>>().with_context(shape)?;
        for blocker in &listed {
            blockers.entry(blocker.clone()).or_default();
        }
        blockers.entry(id(&key.into()).with_context(shape)?).or_default().extend(listed);
    }
    ensure!(
        blockers.len() <= MAX_CHILDREN,
        "{origin} may name at most {MAX_CHILDREN} issues: split it"
    );
    let mut blockers = Vec::from_iter(blockers);
    blockers.sort_by(|a, b| sort_key(&a.0).cmp(&sort_key(&b.0)));
    let open = |id| Blocker { id, state: IssueState::Open };
    let listed = blockers.into_iter().map(|(id, blockers)| {
        Ok(Listed {
            issue: tracker.find(&id)?,
            id,
            blockers: blockers.into_iter().map(open).collect(),
        })
    });
    listed.collect()
}
