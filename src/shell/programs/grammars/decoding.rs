//! Decoders, whose output may be code for a shell.

use super::printing::MAX_OUTPUT;
use crate::shell::command::Stream;
use crate::shell::programs::encodings::{from_base64, from_hex};
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::options::Args;
use crate::shell::programs::roles;
use crate::shell::table::Program;
use crate::shell::word::Word;

/// The command prints what `decode` makes of `file`, or of its input.
fn prints(call: &mut Invocation, file: Option<&Word>, decode: fn(&str) -> Option<String>) {
    if call.output != Stream::Download {
        let input = file.map_or_else(|| call.stdin(), |file| call.content(file));
        let text = call.start_of(input, MAX_OUTPUT).filter(|text| text.len() < MAX_OUTPUT);
        call.output = text.and_then(|text| decode(&text)).map_or(Stream::Decoded, Stream::Text);
    }
}

pub fn base64(call: &mut Invocation, args: &Args) {
    args.operands.iter().for_each(|file| call.show(file));
    if args.has("-d") && !args.has("-o") {
        let decode = if call.name == "base64" { from_base64 } else { |_: &str| None };
        prints(call, args.operands.first().or(args.value("--input")), decode);
    }
}

pub fn xxd(call: &mut Invocation, args: &Args) {
    roles::assign(call, &Program::default(), &["read", "write"], &args.operands);
    if args.has("-r") && args.operands.len() < 2 {
        let decode = if args.has("-p") { from_hex } else { |_: &str| None };
        prints(call, args.operands.first(), decode);
    }
}

pub fn openssl(call: &mut Invocation, args: &Args) {
    if args.has("-d") && !args.has("-out") {
        prints(call, args.value("-in"), from_base64);
    }
}
