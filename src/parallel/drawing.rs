//! A plan as a Mermaid or Graphviz diagram. Nodes are numbered, so that users' text is only ever a
//! label.

use std::collections::{HashMap, HashSet};

use super::Plan;
use super::plan::Planned;
use crate::fire::Stage;
use crate::model::text;

const MAX_TITLE: usize = 60;

enum Edge {
    Blocks,
    Critical,
    Overlaps,
}

impl Plan {
    pub fn mermaid(&self) -> String {
        let node = |at: usize, child: &Planned| {
            let entity = |c: char| {
                if c.is_alphanumeric() || " -.,".contains(c) {
                    c.to_string()
                } else {
                    format!("#{};", c as u32)
                }
            };
            format!("n{at}[\"{}\"]", label(child).chars().map(entity).collect::<String>())
        };
        let wave = |number| (format!("subgraph wave{number} [\"Wave {number}\"]"), "end");
        let edge = |from, to, edge| match edge {
            Edge::Blocks => format!("n{from} --> n{to}"),
            Edge::Critical => format!("n{from} ==> n{to}"),
            Edge::Overlaps => format!("n{from} -. overlaps .-> n{to}"),
        };
        format!("flowchart LR\n{}", self.body(node, wave, edge))
    }

    pub fn dot(&self) -> String {
        let node = |at: usize, child: &Planned| {
            let label =
                label(child).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
            format!("n{at} [label=\"{label}\"];")
        };
        let wave = |number| (format!("subgraph cluster_{number} {{ label=\"Wave {number}\";"), "}");
        let edge = |from, to, edge| match edge {
            Edge::Blocks => format!("n{from} -> n{to};"),
            Edge::Critical => format!("n{from} -> n{to} [penwidth=3];"),
            Edge::Overlaps => format!("n{from} -> n{to} [style=dashed, label=\"overlaps\"];"),
        };
        format!(
            "digraph plan {{\n  rankdir=LR;\n  node [shape=box];\n{}}}\n",
            self.body(node, wave, edge)
        )
    }

    fn body(
        &self,
        node: impl Fn(usize, &Planned) -> String,
        wave: impl Fn(usize) -> (String, &'static str),
        edge: impl Fn(usize, usize, Edge) -> String,
    ) -> String {
        let places: HashMap<_, _> =
            self.issues.iter().enumerate().map(|(at, child)| (&child.issue, at)).collect();
        let unplanned = self.issues.iter().enumerate().filter(|(_, child)| child.wave.is_none());
        let mut lines: Vec<_> = unplanned.map(|(at, child)| node(at, child)).collect();
        for (index, members) in self.waves.iter().enumerate() {
            let (open, close) = wave(index + 1);
            lines.push(open);
            lines.extend(
                members
                    .iter()
                    .map(|issue| format!("  {}", node(places[issue], &self.issues[places[issue]]))),
            );
            lines.push(close.to_owned());
        }
        let critical: HashSet<_> =
            self.critical_path.windows(2).map(|pair| (&pair[0], &pair[1])).collect();
        for (to, child) in self.issues.iter().enumerate() {
            for (blocker, from) in
                child.blocked_by.iter().filter_map(|blocker| places.get_key_value(blocker))
            {
                let is_critical = critical.contains(&(*blocker, &child.issue));
                lines.push(edge(
                    *from,
                    to,
                    if is_critical { Edge::Critical } else { Edge::Blocks },
                ));
            }
            lines.extend(
                child.overlaps.as_ref().map(|other| edge(places[other], to, Edge::Overlaps)),
            );
        }
        lines.iter().flat_map(|line| ["  ", line, "\n"]).collect()
    }
}

fn label(child: &Planned) -> String {
    let state =
        if child.state == Stage::Pending { String::new() } else { format!(" ({})", child.state) };
    let name = format!("{} {}", child.issue, text::plain(&text::clip(&child.title, MAX_TITLE)));
    format!("{}{state}", name.trim_end())
}
