//! Running processes in turn and comparing their medians.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::fixtures::Repo;

const BUDGET_PER_JOB: Duration = Duration::from_millis(700);
const MIN_ROUNDS: usize = 7;

/// One process to time.
pub struct Job {
    name: String,
    repo: Repo,
    words: Vec<String>,
    stdin: PathBuf,
    /// A text that the output must hold, so that a quick failure is never timed.
    expected: String,
    /// Bash that puts the repository in the right state before each run, off the clock.
    before: Option<String>,
}

/// Jobs that are compared with the same baseline.
pub struct Group {
    pub baseline: Job,
    pub jobs: Vec<Job>,
}

impl Job {
    pub fn new(name: &str, repo: &Repo, words: &[&str], expected: &str) -> Self {
        let words = words.iter().map(ToString::to_string).collect();
        Self {
            name: name.into(),
            repo: repo.clone(),
            words,
            stdin: "/dev/null".into(),
            expected: expected.into(),
            before: None,
        }
    }

    pub fn stdin(self, input: &str) -> Self {
        let name: String = self.name.chars().filter(|c| c.is_alphanumeric()).collect();
        let stdin = self.repo.home().join(format!("stdin-{name}"));
        fs::write(&stdin, input).unwrap();
        Self { stdin, ..self }
    }

    pub fn after(self, script: &str) -> Self {
        Self { before: (!script.is_empty()).then(|| script.into()), ..self }
    }

    fn command(&self, wrapper: &[&str]) -> Command {
        if let Some(script) = &self.before {
            self.repo.sh(script);
        }
        let words: Vec<_> =
            wrapper.iter().copied().chain(self.words.iter().map(String::as_str)).collect();
        let mut command = self.repo.command(words[0]);
        command.args(&words[1..]).stdin(File::open(&self.stdin).unwrap());
        command
    }

    fn check(&self) {
        let output = self.command(&[]).output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let is_right = if self.expected.is_empty() {
            output.status.success()
        } else {
            text.contains(&self.expected)
        };
        assert!(
            is_right,
            "{}: expected {:?}, got {}: {text:.2000}",
            self.name, self.expected, output.status
        );
    }

    fn time(&self) -> Duration {
        let mut command = self.command(&[]);
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let start = Instant::now();
        command.status().unwrap();
        start.elapsed()
    }

    /// The peak resident size, where GNU time is there to tell it.
    fn memory(&self) -> Option<String> {
        let output =
            self.command(&["/usr/bin/time", "-f", "%M"]).stdout(Stdio::null()).output().ok()?;
        let kilobytes: f64 =
            String::from_utf8_lossy(&output.stderr).lines().last()?.parse().ok()?;
        Some(format!("{:.0} MB", kilobytes / 1024.0))
    }
}

impl Group {
    /// One table row for each job.
    pub fn measure(&self) -> String {
        let all: Vec<_> = [&self.baseline].into_iter().chain(&self.jobs).collect();
        all.iter().for_each(|job| job.check());
        let mut times = vec![Vec::new(); all.len()];
        let start = Instant::now();
        while times[0].len() < MIN_ROUNDS || start.elapsed() < BUDGET_PER_JOB * all.len() as u32 {
            // Each round starts one job later, so that none always follows the same neighbour.
            let first = times[0].len();
            for index in (0..all.len()).map(|offset| (first + offset) % all.len()) {
                times[index].push(all[index].time());
            }
        }
        let median = |times: &mut Vec<Duration>| {
            times.sort();
            times[times.len() / 2].as_secs_f64() * 1000.0
        };
        let medians: Vec<_> = times.iter_mut().map(median).collect();
        let row = |(job, time): (&Job, &f64)| {
            let memory = job.memory().unwrap_or_default();
            let baseline = &self.baseline.name;
            format!(
                "| {} | {time:.2} ms | {memory} | {baseline} | {:.2} |\n",
                job.name,
                time / medians[0]
            )
        };
        self.jobs.iter().zip(&medians[1..]).map(row).collect()
    }
}
