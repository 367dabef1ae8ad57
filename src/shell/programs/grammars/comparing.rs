//! `diff`, which prints the lines in which two trees differ.

use crate::model::Sweep;
use crate::shell::programs::glob;
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::options::Args;
use crate::shell::word::Word;

pub fn diff(call: &mut Invocation, args: &Args) {
    let [left, right] = &args.operands[..] else {
        return args.operands.iter().for_each(|word| call.read_tree(word, |sweep| sweep));
    };
    for (side, other) in [(left, right), (right, left)] {
        let other = call.locate(other);
        let excluded: Vec<_> =
            args.values("-x").filter_map(Word::known).map(str::to_owned).collect();
        let is_recursive = args.has("-r");
        let shows_unpaired = args.has("-N");
        call.read_tree(side, |sweep| {
            Sweep { follows_links: true, way_out: "-x {}", ..sweep }.only(move |file| {
                let is_reached = is_recursive || file.names().count() == 1;
                if !is_reached || glob::excludes(&excluded, &file.below.to_string_lossy()) {
                    return Some(false);
                }
                let twin = file.facts.read(&other.as_ref()?.join(file.below));
                Some(twin.map_or(shows_unpaired, |twin| twin != file.content()))
            })
        });
    }
}
