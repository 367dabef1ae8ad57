//! The files that each agent host gets in a work tree: its hook, the skills, and Codex's rules.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::plan::{PLAIN, Plan, entries, exists, mentions};
use super::{Installed, binary, settings};
use crate::git::{Layout, Repo};
use crate::host::Host;
use crate::host::registration::parse_settings;
use crate::model::{RepoPath, text};
use crate::os;

const SKILLS: &[(&str, &str)] = &[
    ("work/SKILL.md", include_str!("../../hooks/skills/work/SKILL.md")),
    ("fire/SKILL.md", include_str!("../../hooks/skills/fire/SKILL.md")),
    ("build-team/SKILL.md", include_str!("../../hooks/skills/build-team/SKILL.md")),
    ("build-team/personas.md", include_str!("../../hooks/skills/build-team/personas.md")),
];

/// The hosts that the project, the user's home or the path shows signs of.
pub(super) fn detect(root: &Path) -> BTreeSet<Host> {
    let is_used = |host: &Host| {
        let registration = host.setup().registration();
        registration.signs.iter().any(|sign| exists(&root.join(sign)))
            || host.setup().user_dir().is_some_and(|dir| dir.is_dir())
            || binary::on_path(registration.program).is_some()
    };
    Host::ALL.into_iter().filter(is_used).collect()
}

/// The files from which `host` reads hooks in `tree`, and that name firegate.
pub(super) fn registered_in(host: Host, tree: &Layout) -> Vec<PathBuf> {
    let files = host.setup().project_files(tree).into_iter().chain(host.setup().user_file());
    files.filter(|file| has_hook(file, host)).collect()
}

fn has_hook(file: &Path, host: Host) -> bool {
    mentions(file, &format!("hook {}", host.name()))
}

/// The skills' files in `tree` that `init` has a new text for. One that a user has changed, or has
/// removed since `init` wrote this text, is not among them.
pub(super) fn outdated_skills(tree: &Layout, installed: &Installed) -> BTreeSet<String> {
    let new = SKILLS.iter().filter(|(_, content)| !installed.wrote(content.as_bytes()));
    let files = new.flat_map(|(name, _)| {
        let dirs = installed.hosts.iter().map(|host| host.setup().registration().skills);
        dirs.map(move |dir| format!("{dir}/{name}"))
    });
    let is_ours = |file: &String| match fs::read(tree.root.join(file)) {
        Ok(present) => installed.wrote(&present),
        Err(_) => true,
    };
    files.filter(is_ours).collect()
}

/// The registration's content. A file for one user names the binary in full if it is not on the
/// path.
fn content(host: Host, is_shared: bool) -> anyhow::Result<String> {
    match binary::on_path("firegate") {
        _ if is_shared => Ok(host.setup().registration().template.to_owned()),
        Some(_) => Ok(host.setup().personal_template()),
        None => host.setup().template_for(&binary::location()?),
    }
}

/// One work tree, with what is planned for it so far.
pub(super) struct SetupTree<'a> {
    pub layout: &'a Layout,
    repo: Repo,
    /// Whether the team's files are written here.
    is_shared: bool,
    /// The files to keep out of git.
    pub personal: BTreeSet<String>,
    /// The files to commit.
    pub shared: BTreeSet<String>,
}

impl<'a> SetupTree<'a> {
    pub fn new(layout: &'a Layout, is_shared: bool) -> anyhow::Result<Self> {
        Ok(Self {
            layout,
            repo: Repo::open(layout)?,
            is_shared,
            personal: BTreeSet::new(),
            shared: BTreeSet::new(),
        })
    }

    pub fn is_tracked(&self, file: &str) -> anyhow::Result<bool> {
        self.repo.is_tracked(&RepoPath::new(file))
    }

    /// Whether the committed files register the hook for `host`.
    pub fn team_has(&self, host: Host) -> bool {
        let name = host.setup().registration().shared;
        has_hook(&self.layout.root.join(name), host) && self.is_tracked(name).unwrap_or(false)
    }

    fn list(&mut self, file: &str) {
        if self.is_shared { &mut self.shared } else { &mut self.personal }.insert(file.to_owned());
    }

    pub fn install(
        &mut self,
        host: Host,
        installed: &mut Installed,
        plan: &mut Plan,
    ) -> anyhow::Result<()> {
        self.register(host, plan)?;
        for (name, content) in SKILLS {
            self.offer(
                &format!("{}/{name}", host.setup().registration().skills),
                content,
                "agent skill",
                installed,
                plan,
            )?;
        }
        if let Some((name, rules)) = host.setup().sandbox_rules().filter(|_| installed.codex_rules)
        {
            let purpose = format!("lets firegate save its state from the sandbox of {host}");
            self.offer(name, rules, &purpose, installed, plan)?;
        }
        Ok(())
    }

    fn register(&mut self, host: Host, plan: &mut Plan) -> anyhow::Result<()> {
        let registration = host.setup().registration();
        let name = if self.is_shared { registration.shared } else { registration.personal };
        let mut file = self.layout.root.join(name);
        if !self.is_shared && self.is_tracked(name)? {
            // The file is the team's, and only `--shared` changes it.
            if has_hook(&file, host) {
                return Ok(());
            }
            if let Some(own) = host.setup().user_file() {
                let purpose = format!("notes that this repository needs {}", own.display());
                plan.write(
                    &claim(host, self.layout)?,
                    self.layout.common_dir.to_string_lossy().as_bytes(),
                    PLAIN,
                    &purpose,
                )?;
                file = own;
            }
        } else {
            self.list(name);
        }
        // Claude Code runs a command once even if two files have it, but only if they agree.
        let is_as_teams = self.team_has(host) && binary::on_path("firegate").is_some();
        let content = content(host, self.is_shared || is_as_teams)?;
        if registration.is_own_file {
            return plan.write(&file, content, PLAIN, &format!("{host} hooks"));
        }
        settings::add(host, &file, &parse_settings(content.as_bytes())?, self.layout, plan)
    }

    /// Writes a file unless the user has one of their own there, or has changed ours.
    pub fn offer(
        &mut self,
        name: &str,
        content: &str,
        purpose: &str,
        installed: &mut Installed,
        plan: &mut Plan,
    ) -> anyhow::Result<()> {
        let file = self.layout.root.join(name);
        let present = plan.read(&file)?;
        let is_ours = present
            .as_ref()
            .is_none_or(|present| present == content.as_bytes() || installed.wrote(present));
        if !self.is_shared && self.is_tracked(name)? {
            return Ok(());
        }
        if is_ours {
            installed.digests.insert(text::digest(content));
            plan.write(&file, content, PLAIN, purpose)?;
        }
        if is_ours || super::exclude::lists(self.layout, name) {
            self.list(name);
        }
        Ok(())
    }
}

/// The file by which a repository says that it relies on the hook in the user's own settings for
/// `host`.
fn claim(host: Host, layout: &Layout) -> anyhow::Result<PathBuf> {
    let state = anyhow::Context::context(
        os::user_dir("XDG_STATE_HOME", ".local/state"),
        "HOME is not set",
    )?;
    let name = text::digest(layout.common_dir.to_string_lossy().as_bytes());
    Ok(state.join("firegate").join(host.name()).join(name.trim_start_matches("sha256:")))
}

/// Removes every host's files from `tree`. The team's files go only from the work tree at hand.
pub(super) fn uninstall(
    tree: &SetupTree,
    installed: &Installed,
    plan: &mut Plan,
) -> anyhow::Result<()> {
    let may_go = |name: &str| anyhow::Ok(tree.is_shared || !tree.is_tracked(name)?);
    for host in Host::ALL {
        let registration = host.setup().registration();
        for name in BTreeSet::from([registration.personal, registration.shared]) {
            let file = tree.layout.root.join(name);
            if may_go(name)? && registration.is_own_file {
                plan.remove(&file, &format!("{host} hooks"));
            } else if may_go(name)? {
                settings::remove(host, &file, tree.layout, plan)?;
            }
        }
        let skills = SKILLS
            .iter()
            .map(|(name, content)| (format!("{}/{name}", registration.skills), *content));
        let rules = host.setup().sandbox_rules().map(|(name, rules)| (name.to_owned(), rules));
        for (name, content) in skills.chain(rules) {
            let file = tree.layout.root.join(&name);
            if may_go(&name)?
                && plan
                    .read(&file)?
                    .is_some_and(|found| found == content.as_bytes() || installed.wrote(&found))
            {
                plan.remove(&file, "installed for the agent");
            }
        }
    }
    Ok(())
}

/// Takes the hooks out of the user's own settings, once no other repository relies on them.
pub(super) fn release_user_files(layout: &Layout, plan: &mut Plan) -> anyhow::Result<()> {
    for (host, file) in
        Host::ALL.into_iter().filter_map(|host| Some((host, host.setup().user_file()?)))
    {
        let claim = claim(host, layout)?;
        if exists(&claim) && claim.parent().is_some_and(|claims| entries(claims).len() == 1) {
            settings::remove(host, &file, layout, plan)?;
        }
        plan.remove(&claim, &format!("notes that this repository needs {}", file.display()));
    }
    Ok(())
}
