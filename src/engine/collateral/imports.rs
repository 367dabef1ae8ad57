//! Files that travel by what they import.
//!
//! One rule serves every language: an import names a path, with whatever separator, and means the
//! file whose path ends that way.
//!
//! | line | path | means, for example |
//! |---|---|---|
//! | `import { a } from '../src/tax.js'` | from the file's own directory | `src/tax.ts` |
//! | `from shop.tax import rate` | `shop/tax`, or `shop/tax/rate` | `src/shop/tax.py` |
//! | `use Shop\Pay\Card;` | `Shop/Pay/Card`, or without its first name | `src/Pay/Card.php` |

use std::collections::{BTreeSet, HashSet};

use bstr::ByteSlice;

use super::candidate::{Candidate, ONLY_TOGETHER, Travel};
use super::marks::{is_import, lines};
use crate::model::{ChangeKind, Pattern, RepoPath};
use crate::policy::{Collateral, words};

/// How many of a test's neighbours are read to tell whether most tests import a module.
const SAMPLE: usize = 16;

/// What one import names.
#[derive(Debug, PartialEq)]
struct Import {
    path: String,
    /// The path starts at the repository's root.
    is_whole: bool,
}

fn without_extension(path: &str) -> &str {
    let name = path.rfind('/').map_or(0, |slash| slash + 1);
    path.rfind('.').filter(|dot| *dot > name).map_or(path, |dot| &path[..dot])
}

fn dir_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(dir, _)| dir)
}

/// The imports on one line of the file at `from`.
fn on_line(line: &[u8], from: &str) -> Vec<Import> {
    let line = line.to_str_lossy();
    let delimiters: &[char] = if line.starts_with('#') { &['"', '<', '>'] } else { &['"', '\''] };
    if let Some(quoted) = line.split(delimiters).nth(1) {
        let is_relative = quoted.starts_with('.') || line.starts_with("require_relative");
        return vec![Import::new(without_extension(quoted), is_relative.then(|| dir_of(from)))];
    }
    let names = line.split([' ', ',', '{', '}', '(', ')', ';']);
    let mut names = names.filter(|name| !name.is_empty() && !words::IMPORT_WORDS.contains(name));
    let Some(module) = names.next() else { return Vec::new() };
    // Python goes up one directory for each leading dot after the first.
    let dots = module.len() - module.trim_start_matches('.').len();
    let module =
        "../".repeat(dots.saturating_sub(1)) + &module[dots..].replace(['.', ':', '\\'], "/");
    // `use a::b` may import an item of module `a`, and `from a import b` the module `a/b`.
    let around = dir_of(module.trim_end_matches('/')).to_owned();
    let is_item =
        line.starts_with("use ") && line.contains("::") || line.starts_with("import static");
    let paths = names
        .map(|name| format!("{module}/{name}"))
        .chain(is_item.then_some(around))
        .chain([module.clone()]);
    paths.map(|path| Import::new(&path, (dots > 0).then(|| dir_of(from)))).collect()
}

fn all(content: &[u8], from: &str) -> Vec<Import> {
    lines(content).filter(|line| is_import(line)).flat_map(|line| on_line(line, from)).collect()
}

impl Import {
    fn new(path: &str, under: Option<&str>) -> Self {
        let mut names = Vec::new();
        for name in under.unwrap_or_default().split('/').chain(path.split('/')) {
            match name {
                "" | "." => {}
                ".." => drop(names.pop()),
                _ => names.push(name),
            }
        }
        Self { path: names.join("/"), is_whole: under.is_some() }
    }

    /// What the imported file's path may end with: the import's path, with or without its first
    /// name. That name may be a package or an alias (`@/tax`) rather than a directory.
    fn endings(&self) -> impl Iterator<Item = &str> {
        let shorter = self.path.split_once('/').filter(|_| !self.is_whole).map(|(_, rest)| rest);
        [self.path.as_str()].into_iter().chain(shorter).filter(|ending| !ending.is_empty())
    }

    fn means(&self, file: &str) -> bool {
        let stem = without_extension(file);
        let is_package = words::PACKAGE_FILES.contains(&stem.rsplit('/').next().unwrap_or(stem));
        let mut modules = [stem].into_iter().chain(is_package.then(|| dir_of(file)));
        // Go imports a directory, by a path that starts with the module's address.
        let is_go_package =
            file.ends_with(".go") && self.path.ends_with(&format!("/{}", dir_of(file)));
        is_go_package
            || modules.any(|module| {
                let ends = |ending| {
                    module.strip_suffix(ending).is_some_and(|start: &str| {
                        start.is_empty() || (!self.is_whole && start.ends_with('/'))
                    })
                };
                self.endings().any(ends)
            })
    }
}

impl Candidate<'_> {
    /// The files in scope that `imports` mean.
    fn imported(&self, imports: &[Import]) -> anyhow::Result<Vec<String>> {
        let globs = self.scope.include().iter().flat_map(Pattern::globs);
        let (wild, named): (Vec<_>, Vec<_>) = globs.partition(|glob| glob.contains(['*', '?']));
        let is_meant = |file: &&String| {
            imports.iter().any(|import| import.means(file)) && self.scope.holds(file, self.case)
        };
        let mut files: Vec<_> = named.iter().copied().filter(is_meant).cloned().collect();

        // For a directory or a glob in the scope, try the paths that the import could resolve to.
        let is_file_entry = |glob: &str| {
            glob.strip_suffix("/**").is_some_and(|path| without_extension(path) != path)
        };
        let mut starts = BTreeSet::from([""]);
        for glob in wild.into_iter().filter(|glob| !is_file_entry(glob)) {
            let fixed = &glob[..glob.find(['*', '?']).unwrap_or_default()];
            starts.extend(fixed.match_indices('/').map(|(slash, _)| &fixed[..=slash]));
        }
        let own = self.change.path().to_str();
        let suffixes = words::MODULE_FILES
            .iter()
            .find(|(extensions, _)| extensions.iter().any(|end| own.ends_with(end)));
        for import in imports {
            let starts = starts.iter().take(if import.is_whole { 1 } else { starts.len() });
            let modules = starts
                .flat_map(|start| import.endings().map(move |ending| format!("{start}{ending}")));
            for module in modules {
                for suffix in suffixes.map_or(&[][..], |(_, suffixes)| suffixes) {
                    let file = format!("{module}{suffix}");
                    if self.scope.holds(&file, self.case)
                        && !files.contains(&file)
                        && self.around.content(&RepoPath::new(file.as_str()))?.is_some()
                    {
                        files.push(file);
                    }
                }
            }
        }
        Ok(files)
    }

    /// Whether one of `imports` could refer to a path in scope, even a deleted one.
    fn may_be_in_scope(&self, imports: &[Import]) -> bool {
        let globs = || self.scope.include().iter().flat_map(Pattern::globs);
        imports.iter().any(|import| match import.is_whole {
            true => {
                self.scope.holds(&import.path, self.case)
                    || globs().any(|glob| import.means(glob) || glob.starts_with(&import.path))
            }
            false => globs().any(|glob| {
                glob.split(['/', '.']).any(|name| import.path.split('/').any(|part| part == name))
            }),
        })
    }

    /// A test travels with a module in scope that it already imported before the change.
    pub(super) fn by_importing<'a>(&self, mapping: &'a Collateral) -> anyhow::Result<Travel<'a>> {
        let path = self.change.path().to_str();
        if self.change.kind() == ChangeKind::Deleted {
            return Ok(Travel::Barred(ONLY_TOGETHER));
        }
        let mut files = self.imported(&all(&self.change.before()?, &path))?;
        // Importing another test file, such as a helper, does not count.
        files.retain(|file| !mapping.covers(file, self.case));
        if files.is_empty() {
            return Ok(Travel::Alone);
        }
        let neighbours = self.imports_of_neighbours(mapping, &path)?;
        let is_imported_by_most = |file: &String| {
            let importers =
                neighbours.iter().filter(|imports| imports.iter().any(|import| import.means(file)));
            neighbours.len() >= SAMPLE / 2 && 2 * importers.count() > neighbours.len()
        };
        Ok(match files.into_iter().find(|file| !is_imported_by_most(file)) {
            Some(owner) => Travel::With(mapping, owner),
            None => Travel::Alone,
        })
    }

    /// The imports of an evenly spaced sample of the tests in the same suite as `path`.
    fn imports_of_neighbours(
        &self,
        mapping: &Collateral,
        path: &str,
    ) -> anyhow::Result<Vec<Vec<Import>>> {
        let mut dirs = path.match_indices('/').map(|(slash, _)| &path[..slash]);
        let suite =
            dirs.find(|dir| words::TEST_DIRS.contains(&dir.rsplit('/').next().unwrap_or(dir)));
        let Some(suite) = suite else { return Ok(Vec::new()) };
        let mut tests = self.around.files_under(&RepoPath::new(suite))?;
        let extension = &path[without_extension(path).len()..];
        tests.retain(|test| test.as_bytes().ends_with_str(extension));
        tests.sort();
        let spread = tests.iter().step_by(tests.len().div_ceil(2 * SAMPLE).max(1));
        let sample =
            spread.filter(|test| mapping.covers(&test.to_str(), self.case)).take(2 * SAMPLE);
        sample
            .map(|test| Ok(all(&self.around.content(test)?.unwrap_or_default(), &test.to_str())))
            .collect()
    }

    /// Any file travels if the change only updates its imports of a moved file that is in scope.
    pub(super) fn by_mending<'a>(&self, mapping: &'a Collateral) -> anyhow::Result<Travel<'a>> {
        let path = self.change.path().to_str();
        let before = self.change.before()?;
        let moved = |imports: &[Import]| {
            let mut gone = self.around.deleted().iter().map(|file| file.to_str().into_owned());
            gone.find(|file| {
                self.scope.holds(file, self.case) && imports.iter().any(|import| import.means(file))
            })
        };
        let Some(after) = self.change.after()? else {
            // Try the cheap check first: listing deleted files scans the whole work tree.
            let imports = all(&before, &path);
            let is_stale = self.may_be_in_scope(&imports) && moved(&imports).is_some();
            return Ok(if is_stale { Travel::Undecided(mapping) } else { Travel::Alone });
        };
        let is_import =
            |line: &&[u8]| is_import(line) || (path.ends_with(".go") && is_go_import(line));
        let code = |content| lines(content).filter(|line| !is_import(line));
        if self.change.kind() == ChangeKind::Deleted || !code(&before).eq(code(&after)) {
            return Ok(Travel::Alone);
        }
        let old: HashSet<_> = lines(&before).filter(is_import).collect();
        let new: HashSet<_> = lines(&after).filter(is_import).collect();
        let owners: Option<Vec<_>> =
            old.difference(&new).map(|line| moved(&on_line(line, &path))).collect();
        let is_mended = new.difference(&old).count() <= old.difference(&new).count();
        Ok(match owners.and_then(|owners| owners.into_iter().min()).filter(|_| is_mended) {
            Some(owner) => Travel::With(mapping, owner),
            None => Travel::Alone,
        })
    }
}

/// A line of an `import ( ... )` block: a quoted path, perhaps after a name.
fn is_go_import(line: &[u8]) -> bool {
    line.ends_with(b"\"") && line.fields().count() <= 2 && !line.contains(&b'(')
}
