//! Where each host finds firegate's hook.

use std::path::Path;

use super::Host;

/// Whether the project around `dir` registers firegate in `host`'s own settings.
pub fn is_registered(_host: Host, _dir: &Path) -> bool {
    false
}
