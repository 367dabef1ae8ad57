//! Times whole processes against a baseline, interleaved, and prints the ratios as Markdown.
//!
//! `cargo bench -- WORD...` runs the groups whose title holds a word. `FIREGATE_BENCH_BINARY` names
//! another build to time, and `tests/bench/peers.sh` installs the peers.

mod cases;
mod confined;
mod fixtures;
mod growth;
mod scopes;
mod sessions;
mod subcommands;
mod timing;

use std::env;
use std::io::{self, Write};

fn main() -> io::Result<()> {
    let words: Vec<_> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let mut out = io::stdout();
    for (title, groups) in cases::SECTIONS {
        if words.is_empty() || words.iter().any(|word| title.contains(word)) {
            writeln!(
                out,
                "\n### {title}\n\n| case | time | memory | baseline | ratio \
                 |\n|---|--:|--:|---|--:|"
            )?;
            for group in groups() {
                out.write_all(group.measure().as_bytes())?;
            }
        }
    }
    Ok(())
}
