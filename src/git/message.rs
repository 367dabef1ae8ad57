//! Commit messages. Git itself is asked, since only it sees the settings of `git -c KEY=VALUE
//! commit`.

use std::fs;
use std::path::Path;

use bstr::ByteSlice;

use super::Layout;

/// Everything from this line on is the diff that `git commit --verbose` shows.
const SCISSORS: &str = "------------------------ >8 ------------------------";

impl Layout {
    /// The lines of a message that its author wrote: no comment, blank line or sign-off.
    pub fn written_lines(&self, message: &[u8]) -> anyhow::Result<Vec<String>> {
        let above_diff = &message[..message.find(SCISSORS).unwrap_or(message.len())];
        let text = self.git().args(["stripspace", "--strip-comments"]).stdin(above_diff).text()?;
        let lines =
            text.lines().filter(|line| !line.is_empty() && !line.starts_with("Signed-off-by: "));
        Ok(lines.map(str::to_owned).collect())
    }

    /// The content of the template that `git commit` was given in `arguments`, or else has in its
    /// config.
    pub fn message_template(&self, arguments: &[String]) -> anyhow::Result<Option<Vec<u8>>> {
        let given = arguments.iter().enumerate().find_map(|(at, word)| match word.as_str() {
            "-t" | "--template" => arguments.get(at + 1).map(String::as_str),
            _ => word.strip_prefix("--template=").or_else(|| word.strip_prefix("-t")),
        });
        let file = match given {
            Some(file) => {
                Some(Path::new(&std::env::var_os("GIT_PREFIX").unwrap_or_default()).join(file))
            }
            None => self
                .git()
                .args(["config", "--type=path", "--get", "commit.template"])
                .answer()?
                .map(Into::into),
        };
        Ok(file.and_then(|file| fs::read(self.root.join(file)).ok()))
    }

    /// Adds lines such as `Refs: ACME-42` to the trailers of the message in `file`.
    pub fn add_trailers(&self, file: &Path, trailers: &[String]) -> anyhow::Result<()> {
        let options = ["--in-place", "--no-divider", "--if-exists=addIfDifferent"];
        let trailers = trailers.iter().flat_map(|trailer| ["--trailer", trailer]);
        self.git().arg("interpret-trailers").args(options).args(trailers).arg(file).run()
    }
}
