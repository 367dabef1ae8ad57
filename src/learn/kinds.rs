//! Telling the files that an issue would name from those that follow them.

use std::sync::LazyLock;

use crate::model::{Case, Pattern};
use crate::policy::words;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// An issue would name it.
    Source,
    Test,
    /// A fixture, a snapshot, a lock file, a change note or what a generator writes.
    ByProduct,
    Doc,
}

struct Lists {
    by_products: Vec<Pattern>,
    tests: Vec<Pattern>,
    docs: Vec<Pattern>,
    manifests: Vec<Pattern>,
}

static LISTS: LazyLock<Lists> = LazyLock::new(|| {
    let parse = |globs: &[&str]| {
        globs.iter().map(|glob| glob.parse().expect("a test reads every list")).collect()
    };
    Lists {
        by_products: parse(words::BY_PRODUCT_FILES),
        tests: parse(words::TEST_FILES),
        docs: parse(words::DOC_FILES),
        manifests: parse(words::MANIFEST_FILES),
    }
});

fn is_in(patterns: &[Pattern], path: &str) -> bool {
    patterns.iter().any(|pattern| pattern.matches(path, Case::Sensitive))
}

fn ends_in(endings: &[&str], path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| endings.contains(&ending))
}

pub(super) fn is_code(path: &str) -> bool {
    ends_in(words::CODE_ENDINGS, path)
}

/// Whether a source file may turn out to be a by-product, as a generated schema does.
pub(super) fn may_follow(path: &str) -> bool {
    ends_in(words::DATA_ENDINGS, path) && !is_in(&LISTS.manifests, path)
}

impl Kind {
    pub(super) fn of(path: &str) -> Self {
        if is_in(&LISTS.by_products, path) {
            Self::ByProduct
        } else if is_in(&LISTS.tests, path) {
            if is_code(path) { Self::Test } else { Self::ByProduct }
        } else if is_in(&LISTS.docs, path) {
            Self::Doc
        } else {
            Self::Source
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_sorted_by_kind() {
        for (path, kind) in [
            ("src/latest.rs", Kind::Source),
            ("package.json", Kind::Source),
            ("src/tax.test.ts", Kind::Test),
            ("test/Shop.Tests/Support/Clock.cs", Kind::Test),
            ("Shop.UnitTests/Clock.cs", Kind::Test),
            ("tests/rates.csv", Kind::ByProduct),
            ("web/pnpm-lock.yaml", Kind::ByProduct),
            ("docs/conf.py", Kind::Doc),
        ] {
            assert_eq!(Kind::of(path), kind, "{path}");
        }
        assert!(may_follow("api/openapi.yaml") && !may_follow("web/package.json"));
    }
}
