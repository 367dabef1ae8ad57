//! Bringing a person's small ignored files, such as `.env`, into a linked work tree.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use anyhow::{Context, ensure};

use crate::git::{Ignores, Layout};
use crate::model::RepoPath;
use crate::store::write_atomically;

const MAX_FILES: usize = 1_000;
const MAX_BYTES: u64 = 64 << 20;

/// Copies the ignored files of `main` that `patterns` name, and returns them. A file that `tree`
/// has already is kept. One that git would see there is left out, since it could be committed.
pub(super) fn copy_in(
    main: &Layout,
    tree: &Layout,
    patterns: &[String],
    warnings: &mut Vec<String>,
) -> anyhow::Result<Vec<RepoPath>> {
    let mut wanted = main.ignored_matching(patterns).context("`[worktree] copy` cannot be read")?;
    wanted.retain(|path| fs::symlink_metadata(tree.root.join(path.as_path())).is_err());
    let size = |path: &RepoPath| {
        fs::symlink_metadata(main.root.join(path.as_path())).map_or(0, |found| found.len())
    };
    ensure!(
        wanted.len() <= MAX_FILES && wanted.iter().map(size).sum::<u64>() <= MAX_BYTES,
        "`[worktree] copy` names more than {MAX_FILES} files or {} MiB: have a `setup` command \
         make the large ones",
        MAX_BYTES >> 20
    );
    let ignores = Ignores::new(tree);
    let mut copied = Vec::new();
    for path in wanted {
        let target = tree.root.join(path.as_path());
        let mut above = target.ancestors().take_while(|dir| *dir != tree.root);
        if !ignores.is_ignored(&path, false)? {
            warnings.push(format!("{path} was not copied, since git does not ignore it here"));
        } else if above.any(Path::is_symlink) {
            warnings.push(format!("{path} was not copied, since a link lies on its way here"));
        } else {
            copy_one(&main.root.join(path.as_path()), &target)
                .with_context(|| format!("cannot copy {path}"))?;
            copied.push(path);
        }
    }
    Ok(copied)
}

/// A link stays a link, to the same place.
fn copy_one(source: &Path, target: &Path) -> anyhow::Result<()> {
    if !source.is_symlink() {
        let mode = fs::metadata(source)?.permissions().mode();
        return write_atomically(target, &fs::read(source)?, mode & 0o777);
    }
    target.parent().map_or(Ok(()), fs::create_dir_all)?;
    Ok(symlink(source.with_file_name(fs::read_link(source)?), target)?)
}
