//! What a release holds, put together from the binary under test and installed as a user would.

use std::sync::Arc;
use std::{fs, thread};

use serde_json::{Value, json};
use tiny_http::{Response, Server};

use crate::hosts::rig::{self, Host};
use crate::support::{BINARY, Sandbox};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A release in `~/dist`, whose address is `url`. The server is an npm registry too.
pub struct Release {
    pub sandbox: Sandbox,
    pub url: String,
    server: Arc<Server>,
}

impl Release {
    /// The other platforms' archives hold a script that fails, so a wrong choice shows.
    pub fn new() -> Self {
        let sandbox = Sandbox::on_main();
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let url = format!("http://{}", server.server_addr());
        let here = format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS);
        sandbox.sh(&format!(
            "mkdir ~/dist ~/stage; cd ~/stage
             for platform in {{x86_64,aarch64}}-{{linux,macos}}; do
               printf '#!/bin/sh\nexit 9\n' > firegate; chmod +x firegate
               [ $platform != {here} ] || cp '{BINARY}' firegate
               tar -cf - firegate | gzip -1 > ~/dist/firegate-{VERSION}-$platform.tar.gz
             done
             '{ROOT}/packaging/assemble' ~/dist {url}/acme/firegate"
        ));
        let mut documents = serde_json::Map::new();
        for file in sandbox.sh("cd ~/dist; ls *.tgz").stdout.lines() {
            let mut manifest =
                sandbox.sh(&format!("tar -xOzf ~/dist/{file} package/package.json")).json();
            assert_eq!(manifest["scripts"], Value::Null);
            manifest["dist"] = json!({"tarball": format!("{url}/-/{file}")});
            let name = manifest["name"].as_str().unwrap().to_owned();
            let document = json!({
                "name": name, "dist-tags": {"latest": VERSION}, "versions": {VERSION: manifest}
            });
            documents.insert(format!("/{name}"), document);
        }
        let dist = sandbox.home.join("dist");
        let requests = server.clone();
        thread::spawn(move || {
            let downloads = format!("/acme/firegate/releases/download/v{VERSION}/");
            for request in requests.incoming_requests() {
                let path = request.url().replace("%2f", "/").replace("%2F", "/");
                let file = path.strip_prefix(&downloads).or(path.strip_prefix("/-/"));
                let body = match file {
                    Some(file) => fs::read(dist.join(file)).ok(),
                    None => documents.get(&path).map(|document| document.to_string().into()),
                };
                let status = if body.is_some() { 200 } else { 404 };
                let response = Response::from_data(body.unwrap_or_default());
                request.respond(response.with_status_code(status)).ok();
            }
        });
        Self { sandbox, url, server }
    }

    pub fn tamper(&self) {
        self.sandbox.sh("for archive in ~/dist/*.tar.gz; do echo >> $archive; done");
    }

    /// Runs a script with no firegate on the path but those that it installs.
    fn run(&self, script: &str) -> crate::support::Ran {
        self.sandbox.run(&format!(
            "PATH=${{PATH#*:}}
             export npm_config_registry={} npm_config_update_notifier=false npm_config_audit=false
             try='{ROOT}/packaging/try-binary'
             {script}",
            self.url
        ))
    }
}

impl Drop for Release {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

#[test]
#[ignore = "needs npm and curl: run .ci/steps/package"]
fn the_installer_puts_nothing_in_place_that_fails_its_checksum() {
    let release = Release::new();
    let install = format!(
        "curl -fsS {}/acme/firegate/releases/download/v{VERSION}/install.sh | sh",
        release.url
    );
    release
        .run(&format!("{install}; $try ~/.local/bin/firegate"))
        .exits(0)
        .says("Add that directory");
    release.run("cd ~/dist; shasum -a 256 --check SHA256SUMS").exits(0).says("firegate.rb: OK");

    release.run("echo old > ~/.local/bin/firegate").exits(0);
    release.tamper();
    release.run(&install).exits(1).complains("does not match its checksum");
    release.run(&format!("rm ~/dist/*.tar.gz; {install}")).exits(3).complains("cannot download");
    assert_eq!(
        release.sandbox.sh("cd ~/.local/bin; ls -A; cat firegate").stdout,
        "firegate\nold\n"
    );
}

#[test]
#[ignore = "needs npm and pnpm: run .ci/steps/package"]
fn the_npm_package_leads_straight_to_the_binary() {
    let release = Release::new();
    release
        .run(&format!(
            "npm install --global --prefix ~/global --ignore-scripts firegate
             $try ~/global/bin/firegate
             cmp ~/global/bin/firegate '{BINARY}'
             ls ~/global/lib/node_modules/firegate/node_modules/@firegate | wc -l | grep -qw 1"
        ))
        .exits(0);
    release
        .run(
            "mkdir ~/other; cd ~/other; echo {} > package.json
              pnpm add --registry $npm_config_registry firegate
              $try $PWD/node_modules/.bin/firegate",
        )
        .exits(0);
    release
        .run(
            "mkdir ~/bare; cd ~/bare; echo {} > package.json
              npm install --omit optional firegate
              node_modules/.bin/firegate --version",
        )
        .exits(127)
        .complains("optional dependencies");
    // Installed in the project, it is on the path only while npx runs.
    release
        .run(
            "rm package-lock.json
              npm install --save-dev firegate
              npx --no firegate init --yes --host claude
              node_modules/.bin/firegate doctor --format text || true",
        )
        .exits(0)
        .says("refused the probe");
}

#[test]
#[ignore = "needs npm and Ruby: run .ci/steps/package"]
fn the_formula_names_each_archive_with_its_checksum() {
    let release = Release::new();
    release.run("ruby -wc ~/dist/firegate.rb").exits(0);
    let formula = release.sandbox.read("../dist/firegate.rb");
    let sums = release.sandbox.sh("grep tar.gz ~/dist/SHA256SUMS").stdout;
    assert_eq!(sums.lines().count(), 4);
    for (digest, archive) in sums.lines().map(|line| line.split_once("  ").unwrap()) {
        assert!(formula.contains(&format!("/{archive}\"\n      sha256 \"{digest}\"")), "{formula}");
    }
    Sandbox::empty()
        .sh("git init --quiet; firegate explain --command 'git push --force'")
        .says("force-push");
}

#[test]
fn the_plugin_has_the_crates_version() {
    let plugin: Value =
        serde_json::from_str(include_str!("../../hooks/.claude-plugin/plugin.json")).unwrap();
    assert_eq!(plugin["version"], VERSION);
}

#[test]
#[ignore = "needs Claude Code"]
fn claude_code_validates_and_installs_the_plugin_and_hears_it_once() {
    rig::isolated(|| {
        let sandbox = Sandbox::armed();
        let claude = rig::claude_code();
        sandbox.sh(&format!(
            "claude='{}'
             mkdir ~/source; cp -R '{ROOT}/.claude-plugin' '{ROOT}/hooks' ~/source
             $claude plugin validate --strict ~/source
             $claude plugin validate --strict ~/source/hooks
             $claude plugin marketplace add ~/source
             $claude plugin install firegate@firegate",
            claude.display()
        ));
        for (round, set_up) in ["", "firegate init --yes --host claude"].into_iter().enumerate() {
            sandbox.sh(set_up);
            let files = [format!("src/loans/{round}.ts"), "src/fines/new.ts".into()];
            let script =
                files.iter().map(|file| rig::create(Host::Claude, &sandbox.repo.join(file), "1"));
            let session = rig::run(Host::Claude, &sandbox, script.collect());
            assert_eq!(sandbox.read(&files[0]), "1\n");
            assert!(session.heard_after(1).contains("scope-exceeded:src/fines/new.ts"));
            assert!(session.heard_in(0).contains("firegate:work"));
            let log = sandbox.read(".git/firegate/log.jsonl");
            assert_eq!(log.lines().filter(|line| line.contains(&files[1])).count(), round + 1);
        }
    });
}
