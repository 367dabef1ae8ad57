//! An account as one web page, which needs no other file and runs no script.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use super::sheet::{Account, Change, Terms, WIDENED};
use crate::model::text::{counted, plain};
use crate::model::{Timestamp, Verdict};
use crate::store::audit::LogEntry;

const STYLE: &str = include_str!("page.css");
/// A directory with more files than this starts closed, unless one of them needs a look.
const MOST_OPEN: usize = 30;

/// Users' text, which shows as it was typed and can be nothing else.
struct Text<'a>(&'a str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.0.lines().map(plain).collect();
        pulldown_cmark_escape::escape_html(pulldown_cmark_escape::FmtWriter(f), &lines.join("\n"))
    }
}

pub struct Page<'a> {
    pub account: &'a Account,
    pub decisions: &'a [LogEntry],
}

impl fmt::Display for Page<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { account, decisions } = self;
        let name = account.name();
        let name = Text(&name);
        let title = Text(&account.title);
        writeln!(f, r#"<!doctype html><html lang="en"><meta charset="utf-8">"#)?;
        writeln!(f, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#)?;
        let policy = "default-src 'none'; style-src 'unsafe-inline'";
        writeln!(f, r#"<meta http-equiv="Content-Security-Policy" content="{policy}">"#)?;
        writeln!(f, "<title>{name} {title}</title><style>\n{STYLE}</style>")?;
        writeln!(f, "<header><h1>{name} <span>{title}</span></h1>")?;
        let started = humantime::format_rfc3339_seconds(account.started_at.0).to_string();
        let started = started.replace('T', " ").replace('Z', " UTC");
        writeln!(f, "<p>Started {started}, {}</p></header>", account.standing())?;
        figures(f, account)?;

        writeln!(f, "<main><div><section><h2>Changes</h2>")?;
        if account.changes.is_empty() {
            let why = if account.stamp.is_empty() { "They are not on record." } else { "None." };
            writeln!(f, "<p>{why}</p>")?;
        }
        Folder::of(&account.changes).write(f)?;
        writeln!(f, "</section>")?;
        account.scope.iter().try_for_each(|terms| scope(f, terms))?;
        proof(f, account)?;
        writeln!(f, "</div>")?;
        timeline(f, decisions)?;
        writeln!(f, "</main></html>")
    }
}

fn figures(f: &mut impl Write, account: &Account) -> fmt::Result {
    let beyond = account.beyond().count();
    let counts = account.counts;
    let figures = [
        Some((account.changes.len(), ["file changed", "files changed"], "")),
        account
            .scope
            .as_ref()
            .map(|_| (beyond, ["beyond the scope"; 2], if beyond > 0 { "deny" } else { "allow" })),
        Some((counts.prompts_saved, ["prompt saved", "prompts saved"], "allow")),
        Some((
            counts.questions,
            ["question asked", "questions asked"],
            if counts.questions > 0 { "ask" } else { "" },
        )),
        Some((
            counts.stopped,
            ["call stopped", "calls stopped"],
            if counts.stopped > 0 { "deny" } else { "" },
        )),
    ];
    writeln!(f, r#"<ul class="figures">"#)?;
    for (count, [one, many], class) in figures.into_iter().flatten() {
        let label = if count == 1 { one } else { many };
        writeln!(f, r#"<li class="{class}"><b>{count}</b> {label}</li>"#)?;
    }
    writeln!(f, "</ul>")
}

/// The changed files under one directory.
#[derive(Default)]
struct Folder<'a> {
    folders: BTreeMap<String, Folder<'a>>,
    files: Vec<(String, &'a Change)>,
    /// With those in its folders.
    count: usize,
    has_drift: bool,
}

impl<'a> Folder<'a> {
    fn of(changes: &'a [Change]) -> Self {
        let mut root = Self::default();
        for change in changes {
            let path = change.path.to_str();
            let mut names = path.split('/');
            let file = names.next_back().unwrap_or_default();
            let mut folder = &mut root;
            for name in names {
                folder = folder.folders.entry(name.to_owned()).or_default();
                folder.count += 1;
                folder.has_drift |= change.verdict.stops();
            }
            folder.files.push((file.to_owned(), change));
        }
        root
    }

    fn write(&self, f: &mut impl Write) -> fmt::Result {
        writeln!(f, r#"<ul class="tree">"#)?;
        for (name, mut folder) in &self.folders {
            // A chain of directories with nothing else in them takes one line.
            let mut name = name.clone();
            while let (Some((next, only)), 1, []) =
                (folder.folders.first_key_value(), folder.folders.len(), &*folder.files)
            {
                name = format!("{name}/{next}");
                folder = only;
            }
            let open = if folder.count <= MOST_OPEN || folder.has_drift { " open" } else { "" };
            let name = plain(&name);
            writeln!(
                f,
                "<li><details{open}><summary>{}/ <small>{}</small></summary>",
                Text(&name),
                folder.count
            )?;
            folder.write(f)?;
            writeln!(f, "</details></li>")?;
        }
        for (name, change) in &self.files {
            let class = match change.remark() {
                Some(WIDENED) => "ask".into(),
                Some(_) if change.verdict == Verdict::Allow => "travels".into(),
                _ => change.verdict.to_string(),
            };
            let name = plain(name);
            let remark = Text(change.remark().unwrap_or_default());
            write!(f, r#"<li class="file {class}"><b>{}</b> "#, change.letter())?;
            writeln!(f, "<span>{}</span> <small>{remark}</small></li>", Text(&name))?;
        }
        writeln!(f, "</ul>")
    }
}

fn scope(f: &mut impl Write, terms: &Terms) -> fmt::Result {
    writeln!(f, "<section><h2>Scope <small>from {}</small></h2>", Text(&terms.source))?;
    writeln!(f, r#"<ul class="entries">"#)?;
    for (entries, class, sign) in [(&terms.include, "allow", '+'), (&terms.exclude, "deny", '−')]
    {
        for entry in entries {
            writeln!(f, r#"<li class="{class}"><b>{sign}</b> {}</li>"#, Text(entry.as_str()))?;
        }
    }
    writeln!(f, "</ul>")?;
    for widening in &terms.widenings {
        let paths = Vec::from_iter(widening.paths.iter().map(|path| path.as_str())).join(", ");
        let reason = Text(&widening.reason);
        writeln!(
            f,
            r#"<p class="ask"><b>Widened</b> by <code>{}</code>: {reason}</p>"#,
            Text(&paths)
        )?;
    }
    writeln!(f, "</section>")
}

fn proof(f: &mut impl Write, account: &Account) -> fmt::Result {
    if account.proof.is_empty() {
        return Ok(());
    }
    writeln!(f, r#"<section><h2>Proof</h2><ul class="proof">"#)?;
    for point in &account.proof {
        let (class, mark) = if point.is_met { ("allow", '✓') } else { ("deny", '✗') };
        write!(f, r#"<li class="{class}"><b>{mark}</b><div>{}"#, Text(&point.label))?;
        writeln!(f, "<small>{}</small></div></li>", Text(&point.detail))?;
    }
    writeln!(f, "</ul></section>")
}

/// Calls that went ahead are folded together, so that the others stand out.
fn timeline(f: &mut impl Write, decisions: &[LogEntry]) -> fmt::Result {
    writeln!(f, r#"<section><h2>Decisions <small>times in UTC</small></h2><ol class="timeline">"#)?;
    let is_quiet = |entry: &LogEntry| entry.verdict.is_some_and(|verdict| !verdict.stops());
    for run in decisions.chunk_by(|a, b| is_quiet(a) && is_quiet(b)) {
        if let [entry] = run {
            decision(f, entry)?;
            continue;
        }
        let approved = run.iter().filter(|entry| entry.verdict == Some(Verdict::Allow)).count();
        write!(f, r#"<li class="allow"><time>{}</time><details><summary>"#, clock(run[0].at))?;
        writeln!(
            f,
            "{} went ahead <small>{approved} pre-approved</small></summary><ol>",
            counted(run.len(), "step")
        )?;
        run.iter().try_for_each(|entry| decision(f, entry))?;
        writeln!(f, "</ol></details></li>")?;
    }
    writeln!(f, "</ol></section>")
}

fn decision(f: &mut impl Write, entry: &LogEntry) -> fmt::Result {
    let class = entry.verdict.map(|verdict| verdict.to_string()).unwrap_or_default();
    let event = entry.tool.as_ref().unwrap_or(&entry.event);
    let (heading, rest) = match (&entry.outcome, entry.verdict) {
        (Some(outcome), _) => (entry.event.as_str(), outcome),
        _ if entry.is_after_the_fact() => ("Drift after", event),
        (_, Some(Verdict::Allow)) => ("Approved", event),
        (_, Some(Verdict::Ask)) => ("Asked about", event),
        (_, Some(Verdict::Deny)) => ("Stopped", event),
        (_, Some(Verdict::Pass) | None) => ("Let by", event),
    };
    write!(f, r#"<li class="{class}"><time>{}</time><div>"#, clock(entry.at))?;
    write!(f, "<b>{}</b> {}", Text(heading), Text(rest))?;
    for cause in &entry.causes {
        write!(
            f,
            "<p><code>{}</code> <small>{}</small></p>",
            Text(&cause.subject),
            Text(&cause.rule)
        )?;
    }
    writeln!(f, "</div></li>")
}

/// `14:03:59`.
fn clock(moment: Timestamp) -> String {
    moment.to_string().chars().skip("2000-01-01T".len()).take("00:00:00".len()).collect()
}
