//! Requests that `curl` sends to GitHub's or GitLab's API, judged as those of `gh api` are.

use super::{api, gh_api, glab};
use crate::shell::programs::Invocation;
use crate::shell::programs::options::Syntax;
use crate::shell::table::option_lists;
use crate::shell::word::Word;

pub fn describe(call: &mut Invocation, words: &[Word]) {
    if call.name != "curl" {
        return;
    }
    let args = Syntax::new(option_lists::CURL_REQUEST).read(words);
    let bodies: Vec<_> = args.values("-d").collect();
    let implied = if bodies.is_empty() || args.has("-G") { "GET" } else { "POST" };
    let method = args.value("-X").map_or(implied.into(), |method| method.text.to_uppercase());
    for url in args.operands.iter().chain(args.values("--url")).filter(|_| method != "GET") {
        let after = |start| url.text.split_once(start).map(|(_, path)| path);
        if let Some(path) = after("api.github.com/").or(after("/api/v3/")) {
            api::plain_request(call, &method, path, &bodies, gh_api::change);
        } else if let Some(path) = after("/api/v4/") {
            api::plain_request(call, &method, path, &bodies, glab::request);
        }
    }
}
