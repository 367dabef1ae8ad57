use crate::account::page::Page;
use crate::account::{self, Account};
use crate::cli::inspect::overview::Overview;
use crate::cli::{Exit, Output, caller};
use crate::fire::{Workspace, session_fire};
use crate::host::caller::named_session;
use crate::model::{Cause, IssueId, Refusal};
use crate::report::{self, Format};

/// Show the armed fire, or what the last session or an ended fire did
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate status --format html > account.html")]
pub struct Status {
    /// The issue that is armed here, or with none armed, any that has had a fire
    issue: Option<IssueId>,
    /// Print text, JSON, Markdown for a pull request, one line for a status bar, or a web page
    /// [default: text on a terminal, JSON in a pipe]
    #[arg(long, value_enum)]
    format: Option<StatusFormat>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum StatusFormat {
    Text,
    Json,
    Markdown,
    Line,
    Html,
}

impl Status {
    pub fn run(self) -> anyhow::Result<Exit> {
        let workspace = self.workspace()?;
        let is_armed = workspace.issues_fire().is_some();
        let ended =
            self.issue.as_ref().filter(|issue| !is_armed && issue.as_str() != session_fire::NAME);
        let account = |of_here: fn(&Workspace) -> anyhow::Result<Option<Account>>| match ended {
            Some(issue) => account::of_ended_fire(&workspace.store, issue),
            None => of_here(&workspace),
        };
        let overview =
            || Overview::of(&workspace, if is_armed { None } else { account(account::current)? });
        match self.format {
            Some(StatusFormat::Line) => {
                report::say(line(&workspace, account(account::without_git)?)?)?
            }
            Some(StatusFormat::Html) => {
                report::print(page(&workspace, account(account::current)?)?)?
            }
            Some(StatusFormat::Markdown) => report::print(overview()?.markdown())?,
            Some(StatusFormat::Text) => report::emit(Format::Text, &overview()?)?,
            Some(StatusFormat::Json) => report::emit(Format::Json, &overview()?)?,
            None => return Output { format: None }.emit(&overview()?, Exit::Ok),
        }
        Ok(Exit::Ok)
    }

    /// With no issue armed, it is opened as the session to report on.
    fn workspace(&self) -> anyhow::Result<Workspace> {
        let workspace = Workspace::here()?;
        if workspace.fire.is_some() {
            workspace.armed(self.issue.as_ref())?;
            return Ok(workspace);
        }
        let Workspace { layout, store, .. } = workspace;
        // A status bar inside a client is about that client's session, even one that did nothing.
        let session = match self.format {
            Some(StatusFormat::Line) => named_session(),
            _ => caller::session(&layout)?
                .filter(|actor| account::has_session(&store, &layout, actor)),
        };
        let session =
            session.map_or_else(|| account::last_session(&store, &layout), |it| Ok(Some(it)))?;
        Workspace::open_for(layout, session)
    }
}

fn line(workspace: &Workspace, account: Option<Account>) -> anyhow::Result<String> {
    let halted = workspace.halt(workspace.issue())?.map_or("", |_| " · halted");
    Ok(account.map_or_else(|| "firegate: no fire".into(), |account| account.line()) + halted)
}

fn page(workspace: &Workspace, account: Option<Account>) -> anyhow::Result<String> {
    let message =
        "there is no fire or session to give an account of: name an issue that has had a fire";
    let account = account.ok_or_else(|| Refusal::error(Cause::NoScope, message))?;
    let decisions = account::decisions(&workspace.store, &account)?;
    Ok(Page { account: &account, decisions: &decisions }.to_string())
}
