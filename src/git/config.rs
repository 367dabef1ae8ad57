//! Git's config as git itself reads it, with its includes and its expansion of `~`.

use std::ffi::OsStr;
use std::path::PathBuf;

use super::Layout;

impl Layout {
    /// Every value of a key that holds a path, the winning one last.
    pub fn config_paths(&self, key: &str) -> anyhow::Result<Vec<PathBuf>> {
        Ok(self.config_values("--type=path", key)?.into_iter().map(PathBuf::from).collect())
    }

    /// Every value of a key in the repository's own file.
    pub fn local_config(&self, key: &str) -> anyhow::Result<Vec<String>> {
        self.config_values("--local", key)
    }

    /// Runs `git config --local` with these arguments.
    pub fn change_config(
        &self,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> anyhow::Result<()> {
        self.git().args(["config", "--local"]).args(arguments).run()
    }

    fn config_values(&self, option: &str, key: &str) -> anyhow::Result<Vec<String>> {
        let printed = self.git().args(["config", option, "--get-all", key]).answer()?;
        Ok(printed.iter().flat_map(|text| text.lines()).map(str::to_owned).collect())
    }
}
