//! Jira's rich text (the Atlassian Document Format) as the Markdown that would look the same.
//!
//! A node of a kind that is not known here gives up its content, so no text is lost.

use serde_json::Value;

use crate::model::text::{code_span, tidy};

pub fn convert(document: &Value) -> String {
    let text = tidy(&blocks(document, "\n\n"));
    if text.is_empty() { text } else { text + "\n" }
}

fn children(node: &Value) -> &[Value] {
    node["content"].as_array().map_or(&[], Vec::as_slice)
}

fn kind(node: &Value) -> &str {
    node["type"].as_str().unwrap_or_default()
}

fn attribute<'a>(node: &'a Value, name: &str) -> &'a str {
    node["attrs"][name].as_str().unwrap_or_default()
}

fn blocks(parent: &Value, gap: &str) -> String {
    let blocks = children(parent).iter().map(block).filter(|text| !text.trim().is_empty());
    blocks.collect::<Vec<_>>().join(gap)
}

fn block(node: &Value) -> String {
    match kind(node) {
        "paragraph" | "caption" | "taskItem" | "decisionItem" => inline(node),
        "heading" => {
            let level = node["attrs"]["level"].as_u64().unwrap_or(1).clamp(1, 6);
            format!("{} {}", "#".repeat(level as usize), inline(node).replace('\n', " "))
        }
        "bulletList" | "orderedList" | "taskList" | "decisionList" => list(node),
        "codeBlock" => {
            let code: String = children(node).iter().filter_map(|it| it["text"].as_str()).collect();
            let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest.max(2) + 1);
            let language = attribute(node, "language").replace(['`', '\n'], "");
            format!("{fence}{language}\n{}\n{fence}", code.trim_end_matches('\n'))
        }
        "blockquote" => prefixed(&blocks(node, "\n\n"), "> ", "> "),
        "rule" => "---".into(),
        "table" => table(node),
        "expand" | "nestedExpand" if !attribute(node, "title").trim().is_empty() => {
            let title = escaped(attribute(node, "title").trim());
            format!("**{title}**\n\n{}", blocks(node, "\n\n"))
        }
        "blockCard" | "embedCard" => card(node),
        _ => blocks(node, "\n\n"),
    }
}

fn list(node: &Value) -> String {
    let start = node["attrs"]["order"].as_u64().unwrap_or(1);
    let item = |(number, item): (u64, &Value)| {
        let marker = match (kind(node), kind(item)) {
            // A nested list of tasks stands beside the task that it belongs to.
            (_, "taskList") => return prefixed(&list(item), "  ", "  "),
            ("orderedList", _) => format!("{number}. "),
            _ => "- ".into(),
        };
        let check_box = match (kind(node), attribute(item, "state")) {
            ("taskList", "DONE") => "[x] ",
            ("taskList", _) => "[ ] ",
            _ => "",
        };
        let has_one_paragraph = children(item).iter().skip(1).all(|it| kind(it).ends_with("List"));
        let content = match kind(item) {
            "listItem" if has_one_paragraph => blocks(item, "\n"),
            _ => block(item),
        };
        prefixed(&format!("{check_box}{content}"), &marker, &" ".repeat(marker.len()))
    };
    (start.min(1 << 20)..).zip(children(node)).map(item).collect::<Vec<_>>().join("\n")
}

/// Markdown has no table without a head, so one with no row of headers gets an empty one.
fn table(node: &Value) -> String {
    let cell = |cell| blocks(cell, "\n").replace('|', "\\|").replace('\n', "<br>");
    let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let width = children(node).iter().map(|row| children(row).len()).max().unwrap_or(0);
    let padded = |node| {
        let mut cells: Vec<_> = children(node).iter().map(cell).collect();
        cells.resize(width, String::new());
        row(cells)
    };
    let mut rows: Vec<_> = children(node).iter().map(padded).collect();
    let is_head = |row| children(row).iter().all(|cell| kind(cell) == "tableHeader");
    if !children(node).first().is_some_and(is_head) {
        rows.insert(0, row(vec![String::new(); width]));
    }
    rows.insert(1, row(vec!["---".into(); width]));
    rows.join("\n")
}

fn prefixed(text: &str, first: &str, others: &str) -> String {
    format!("{first}{}", text.replace('\n', &format!("\n{others}")))
}

/// Jira cuts a text wherever a mark starts or ends. Here a mark stays open across the pieces that
/// share it, so bold `Files: ` and bold code `a.rs` become ``**Files: `a.rs`**``.
fn inline(parent: &Value) -> String {
    const MARKS: [(&str, &str); 3] = [("strike", "~~"), ("strong", "**"), ("em", "_")];
    let mut line = String::new();
    let mut open: Vec<&str> = Vec::new();
    let close = |line: &mut String, marks: Vec<&str>| {
        // A closing mark counts only straight after a word.
        let end = line.trim_end().len();
        line.insert_str(end, &marks.into_iter().rev().collect::<String>());
    };
    for node in children(parent) {
        let piece = piece(node);
        let wanted = MARKS.iter().filter(|(name, _)| mark(node, name).is_some());
        let wanted: Vec<_> = wanted.map(|(_, sign)| *sign).collect();
        let kept = open.iter().take_while(|sign| wanted.contains(sign)).count();
        close(&mut line, open.split_off(kept));
        let words = piece.trim_start();
        line += &piece[..piece.len() - words.len()];
        for sign in wanted {
            if !words.is_empty() && !open.contains(&sign) {
                line += sign;
                open.push(sign);
            }
        }
        line += words;
    }
    close(&mut line, open);
    // An indented line would read as code.
    line.trim().to_owned()
}

fn mark<'a>(node: &'a Value, name: &str) -> Option<&'a Value> {
    node["marks"].as_array()?.iter().find(|mark| kind(mark) == name)
}

fn piece(node: &Value) -> String {
    let text = node["text"].as_str().unwrap_or_default().replace('\u{a0}', " ");
    let shown = match kind(node) {
        "text" if mark(node, "code").is_some() => code_span(&text),
        "text" => escaped(&text),
        "hardBreak" => "\n".into(),
        "inlineCard" => card(node),
        "emoji" if attribute(node, "text").is_empty() => attribute(node, "shortName").to_owned(),
        // Mentions, statuses and emoji.
        _ => escaped(attribute(node, "text")),
    };
    mark(node, "link").map_or(shown.clone(), |target| link(&shown, attribute(target, "href")))
}

/// Jira makes a link of a name such as `README.md`, and a card of it keeps only the address.
fn card(node: &Value) -> String {
    let url = attribute(node, "url");
    let name = url.strip_prefix("http://").map(|name| name.trim_end_matches('/'));
    link(&escaped(name.filter(|name| !name.contains('/')).unwrap_or(url)), url)
}

fn link(text: &str, url: &str) -> String {
    format!("[{text}](<{}>)", url.replace(['<', '>', '\n'], ""))
}

/// Keeps the marks in `src/**/__init__.py` as text. Back-ticks and the signs that open a heading or
/// a list stay live: whoever typed or pasted them as text meant them as Markdown.
fn escaped(text: &str) -> String {
    let has_pairs = text.matches('`').count().is_multiple_of(2);
    let mut is_code = false;
    let mut safe = String::new();
    for (at, c) in text.char_indices() {
        let is_in_word = || {
            text[..at].ends_with(char::is_alphanumeric)
                && text[at + 1..].starts_with(char::is_alphanumeric)
        };
        is_code ^= c == '`' && has_pairs;
        let is_mark = match c {
            '\\' | '*' | '[' | ']' | '<' | '~' => true,
            '_' => !is_in_word(),
            _ => false,
        };
        if is_mark && !is_code {
            safe.push('\\');
        }
        safe.push(c);
    }
    safe
}
