//! What planners write for a machine, rewritten as the Markdown that means the same.

use super::words::{NAMES, WORDS, borrowed, plain_words};

/// The list of files and the tasks that YAML front matter holds. Its other keys grant nothing.
pub fn from_front_matter(matter: &str) -> String {
    let mut markdown = String::new();
    let mut lists_files = false;
    for line in matter.lines() {
        let (key, value) = line.split_once(':').unwrap_or(("", line));
        let is_top = line.starts_with(char::is_alphabetic);
        if is_top {
            let words = plain_words(key);
            let words = borrowed(&words);
            let fits = |word: &&str| {
                matches!(*word, "files" | "to")
                    || WORDS.marks.has(word)
                    || WORDS.file_verbs.has(word)
            };
            lists_files = words.contains(&"files") && words.iter().all(fits);
        }
        if lists_files {
            let list = if is_top { value } else { line.trim_start_matches([' ', '-']) };
            let list = list
                .trim()
                .strip_prefix('[')
                .and_then(|list| list.strip_suffix(']'))
                .unwrap_or(list);
            markdown.extend(["```files\n", list, "\n```\n"]);
        } else if key.trim_start_matches([' ', '-']) == "content" {
            // One of Cursor's to-dos.
            markdown.extend(["- [ ] ", value.trim().trim_matches(['"', '\'']), "\n"]);
        }
    }
    markdown
}

/// `text` with a heading for each element that divides it, and a `files` block for `<files>`.
pub fn with_headings(text: &str) -> String {
    let mut markdown = String::with_capacity(text.len());
    let mut in_fence = false;
    // The name of the innermost open element.
    let mut open = "";
    // Elements may share a line.
    let text = text.replace("><files>", ">\n\n<files>").replace("</files><", "</files>\n<");
    for line in text.lines() {
        in_fence ^= line.trim_start().starts_with("```");
        let mut rest = line;
        if let Some((name, inside)) = opening_tag(line).filter(|_| !in_fence) {
            markdown.extend(["\n# ", &name.replace('_', " "), "\n\n"]);
            markdown.push_str(if name == "files" { "```files\n" } else { "" });
            open = name;
            rest = inside;
        }
        match rest.trim_end().strip_suffix(&format!("</{open}>")) {
            Some(inside) => {
                let fence = if open == "files" { "\n```" } else { "" };
                markdown.extend([inside.trim_start(), fence, "\n\n# -\n"]);
                open = "";
            }
            None => markdown.extend([rest, "\n"]),
        }
    }
    markdown
}

/// The name of the planner's element that `line` starts with, and the rest of the line.
fn opening_tag(line: &str) -> Option<(&str, &str)> {
    let (tag, rest) = line.trim_start().strip_prefix('<')?.split_once('>')?;
    let name = tag.split(' ').next()?;
    NAMES.plan_elements.has(name).then_some((name, rest))
}
