//! The words by which an issue grants, forbids or merely mentions a path. All are in lower case,
//! with contractions spelled out and hyphens read as spaces.

use std::collections::HashSet;
use std::sync::OnceLock;

const LONGEST_PHRASE: usize = 6;

/// Words, or phrases whose words are joined by `_`.
pub struct Words {
    list: &'static str,
    set: OnceLock<HashSet<Vec<&'static str>>>,
}

const fn words(list: &'static str) -> Words {
    Words { list, set: OnceLock::new() }
}

impl Words {
    pub fn has(&self, word: &str) -> bool {
        self.is(&[word])
    }

    pub fn is(&self, phrase: &[&str]) -> bool {
        let entries =
            || self.list.split_whitespace().map(|entry| entry.split('_').collect()).collect();
        let set: &HashSet<Vec<&str>> = self.set.get_or_init(entries);
        set.contains(phrase)
    }

    /// The length of the longest entry that `words` start with.
    pub fn leading(&self, words: &[&str]) -> Option<usize> {
        (1..=words.len().min(LONGEST_PHRASE)).rev().find(|length| self.is(&words[..*length]))
    }

    /// The words after the last entry in `words`.
    pub fn after_last<'a, 'w>(&self, words: &'a [&'w str]) -> Option<&'a [&'w str]> {
        (0..words.len()).rev().find_map(|at| Some(&words[at + self.leading(&words[at..])?..]))
    }

    pub fn is_in(&self, words: &[&str]) -> bool {
        self.after_last(words).is_some()
    }
}

pub static NEGATIONS: Words = words("not never no without avoid avoiding nothing neither none");

/// What one may be told not to do to a file.
pub static EDITS: Words = words(
    "touch touches touched touching modify modifies modified modifying modification modifications \
     change changes changed changing edit edits edited editing alter altered altering update \
     updates updated updating rewrite rewritten rewriting refactor refactored refactoring \
     overwrite regenerate reformat work include included affected involved",
);

/// Other ways to say that a file will be written.
pub static WRITES: Words = words(
    "add adds adding create creates creating delete deletes remove removes fix fixes fixing \
     implement extend new write affects limited confined restricted covers only also plus",
);

pub static MOVES: Words = words(
    "move moves moved moving rename renames renamed renaming split splits extract extracted merge \
     merged relocate mv becomes convert port migrate",
);

pub static MOVE_ENDS: Words = words("to into from as out_of becomes");

/// They take what follows out of what came before.
pub static EXCEPTIONS: Words = words(
    "except excepting exception_of exception_is excluding excl exclude excludes but_not \
     other_than apart_from aside_from minus save_for",
);

/// After a ban, they name the one place that it spares.
pub static BEYOND: Words =
    words("outside beyond besides anything_but everything_but nothing_but not_in not_under");

/// They forbid the path that comes right after them.
pub static BANS_BEFORE: Words = words(
    "not no never without avoid skip ignore leave leaving hands_off stay_out_of keep_out_of \
     stay_away_from nor",
);

/// They say of a path that it stays as it is.
pub static BANS: Words = words(
    "read_only readonly unchanged untouched unmodified frozen locked off_limits out_of_scope \
     not_in_scope outside_scope outside_the_scope excluded exclude exclusions except exceptions \
     forbidden hands_off as_is as_it_is as_they_are alone intact not_part_of non_goals non_goal \
     nongoals stays stay remains deferred skip ignore",
);

/// With one of these, a ban is on a quality of a file and not on the file.
pub static ASPECTS: Words = words(
    "api apis signature signatures behavior behaviour interface interfaces exports semantics \
     output contract",
);

/// They add nothing to a ban or a declaration.
pub static FILLERS: Words = words(
    "a an the it its this that these those them they one file files path paths folder folders \
     directory directories dir dirs code area areas anything everything any all is are be been \
     being to of in under inside within on at for from here there now please must should shall \
     will do does can may need needs needed required necessary expected allowed strictly \
     explicitly completely entirely ever way so but and or we you i pr issue ticket task make \
     made stay stays remain remains leave left keep kept what things following directly manually \
     by hand yet circumstances either whole entire",
);

/// They make any path after them an example or a source, not a place to work.
pub static CITATIONS: Words = words(
    "see cf like unlike similar similarly same_as as_in based_on modelled modeled mirrors \
     mirroring per according for_reference for_context referenced refer compared inspired \
     described documented defined explained consistent look_at looked_at fyi comes_from caused_by \
     already because since copied",
);

/// They do so too, unless the path is where that happens: "use `x`", but "retry failed calls in
/// `x`".
pub static USES: Words = words(
    "use uses using used reuse reuses reusing call calls called calling caller callers import \
     imports imported depends depend depending relies rely consumed match matches matching run \
     runs running follow follows mirror compare read reads consult check study review copy \
     reference references related following_the_pattern",
);

/// What one takes from another file.
pub static MODELS: Words = words(
    "pattern patterns example examples approach style convention conventions existing helper \
     helpers notes docs spec implementation same how",
);

/// They narrow a directory to the part that the scope does not list.
pub static REMAINDERS: Words = words("other others else rest remaining remainder");

/// After a file's name, they speak of its content: "`.gitignore`: ignore `dist/`".
pub static FILTERS: Words = words("ignore skip exclude excludes excluding");

/// A remark that starts so says that its path is only there to be read.
pub static REFERENCE_REMARKS: Words = words(
    "for_reference reference_only as_reference as_a_reference for_context context_only \
     for_background fyi for_information for_inspiration for_comparison as_an_example as_a_model \
     as_a_guide as_a_template shows_how shows_the has_an_example already_does already_has \
     already_handles",
);

/// Titles of parts, remarks and table columns that only talk about files.
pub static ASIDES: Words = words(
    "note notes background context reference references related see example examples log logs \
     stack_trace traceback error_output why rationale reason reasons motivation risk risks \
     question questions open_questions history prior_art depends_on dependencies_of used_by \
     called_by callers similar similar_to based_on modelled_on for_reference for_context reading \
     further_reading read read_first links resources steps_to_reproduce repro reproduction \
     how_to_test test_plan verification acceptance done_when definition_of_done future later \
     follow_up follow_ups followup alternatives previous old_scope original_scope problem \
     description summary comment comments fyi tip hint warning relevant_docs additional_context \
     more_context background_information reference_implementation reference_only \
     reference_material",
);

/// They mark such a title from either end: "Related code", "Design notes".
pub static ASIDE_MARKS: Words = words("related see note notes why reading similar");

/// Bold lines that divide a scope and do not end it.
pub static PARTS: Words = words(
    "backend frontend server client code source tests docs documentation config api ui database \
     migrations new modified changed deleted create modify edit add delete remove in included",
);

/// Headers of the columns that hold a table's entries.
pub static PATH_COLUMNS: Words = words(
    "file files path paths filename location directory directories folder glob from to old new \
     source destination target test tests where scope",
);

/// Inside a scope section, these titles open its other half.
pub static OUT_TITLES: Words = words("out no not avoid");

pub static CRITERIA_TITLES: Words = words(
    "acceptance_criteria acceptance_criterion acceptance acceptance_tests acceptance_checklist ac \
     acs done_when done_if done_means done_criteria definition_of_done dod success_criteria \
     completion_criteria exit_criteria criteria complete_when finished_when",
);

/// They join two paths of one list.
pub static JOINERS: Words =
    words("and or nor plus also both then as well along together with_its maybe possibly");

/// They end the clause before them.
pub static CLAUSE_STARTS: Words =
    words("because since until unless while whereas although though however but");

pub static CONTAINERS: Words = words("in under inside within to into");

pub static FOLDER_NOUNS: Words =
    words("directory directories folder folders dir package crate module");

/// Names that stand between double underscores.
pub static DUNDERS: Words =
    words("init main tests test mocks snapshots fixtures pycache generated stories specs");

pub static EXTENSIONS: Words = words(
    "adoc astro bash bat bazel bzl c cc cfg cjs clj cmake conf cpp cs csproj css csv cts cxx dart \
     ejs elm erb erl ex exs fs gemspec gif go gql gradle graphql groovy h hbs hcl hh hpp hs htm \
     html ico ini ipynb java jl jpeg jpg js json json5 jsonc jsonl jsx kt kts less lock lua m md \
     mdx mjs mk ml mm mod mts nix pdf pem php pl plist png po prisma properties proto ps1 py pyi \
     r rake rb rs rst sass sbt scala scss sh sln snap sol sql sum svelte svg swift tex tf tfvars \
     toml ts tsv tsx txt vue wasm webp xml yaml yml zig zsh",
);

/// Files with no extension, in any letter case.
pub static PLAIN_FILES: Words = words(
    "makefile gnumakefile dockerfile containerfile gemfile rakefile procfile justfile jenkinsfile \
     vagrantfile brewfile pipfile podfile caddyfile taskfile codeowners",
);

/// Files with no extension whose names are ordinary words unless they are in capitals.
pub static CAPITAL_FILES: Words =
    words("license licence notice authors readme changelog copying version");

/// They look like files or paths and are not.
pub static LOOK_ALIKES: Words = words(
    "node.js next.js nuxt.js vue.js react.js express.js nest.js three.js d3.js chart.js \
     angular.js ember.js moment.js day.js alpine.js res.json response.json req.json request.json \
     .net and/or n/a i/o w/o w/ read/write input/output client/server true/false yes/no on/off \
     ci/cd ui/ux frontend/backend origin/main origin/master",
);

/// First segments of media types.
pub static MEDIA: Words = words("application text image audio video multipart");

pub static DOMAINS: Words = words("com org net io dev app ai co edu gov");

/// An absolute path that starts so is the machine's, unless the repository has that very path.
pub static SYSTEM_FOLDERS: Words = words(
    "bin boot dev etc home lib library mnt opt private proc root run sbin srv sys tmp users usr \
     var volumes",
);
