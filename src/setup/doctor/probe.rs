//! Running a hook as its caller would.

use std::io::{Seek, Write};
use std::process::{Command, Output};

/// What the command prints, or how it failed.
pub(super) fn run(command: &mut Command, input: &str) -> Result<String, String> {
    let mut run = || -> std::io::Result<Output> {
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind())?;
        command.stdin(stdin).output()
    };
    let output = run().map_err(|error| error.to_string())?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    Err(String::from_utf8_lossy(&output.stderr)
        .lines()
        .next()
        .map_or(output.status.to_string(), str::to_owned))
}
