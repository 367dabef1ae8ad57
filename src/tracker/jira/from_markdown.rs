//! Markdown as Jira's rich text, for comments.
//!
//! That format is strict about what may stand where. What it forbids in a list or a quote, such as
//! a heading or a table, becomes paragraphs there.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use serde_json::{Value, json};

/// Deeper nesting is flattened, which bounds the recursion.
const MAX_DEPTH: usize = 20;

pub fn convert(markdown: &str) -> Value {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let content = read(&mut Parser::new_ext(markdown, options), &[], 0);
    json!({"type": "doc", "version": 1, "content": as_blocks(content)})
}

/// The nodes up to the end of the element that is open. `depth` counts those around it.
fn read(events: &mut Parser, marks: &[Value], depth: usize) -> Vec<Value> {
    let mut nodes = Vec::new();
    let mut flattened = 0;
    while let Some(event) = events.next() {
        match event {
            Event::Start(_) if depth > MAX_DEPTH => flattened += 1,
            Event::End(_) if flattened > 0 => flattened -= 1,
            Event::End(_) => break,
            Event::Start(tag) => nodes.extend(element(tag, events, marks, depth)),
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => {
                nodes.extend(text(&words, marks.to_vec()))
            }
            Event::Code(code) => {
                // Jira lets code carry no other formatting than a link.
                let link = marks.iter().filter(|mark| mark["type"] == "link").cloned();
                nodes.extend(text(&code, link.chain([json!({"type": "code"})]).collect()));
            }
            Event::SoftBreak | Event::HardBreak => nodes.push(json!({"type": "hardBreak"})),
            Event::Rule if depth == 0 => nodes.push(json!({"type": "rule"})),
            _ => {}
        }
    }
    nodes
}

fn element(tag: Tag, events: &mut Parser, marks: &[Value], depth: usize) -> Vec<Value> {
    let mark = match &tag {
        Tag::Strong => Some(json!({"type": "strong"})),
        Tag::Emphasis => Some(json!({"type": "em"})),
        Tag::Strikethrough => Some(json!({"type": "strike"})),
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } if !dest_url.is_empty() => {
            Some(json!({"type": "link", "attrs": {"href": &**dest_url}}))
        }
        _ => None,
    };
    let mark = mark.filter(|new| marks.iter().all(|old| old["type"] != new["type"]));
    let content = read(events, &[marks, mark.as_slice()].concat(), depth + 1);
    let node = |kind: &str, content: Vec<Value>| json!({"type": kind, "content": content});
    let with = |mut node: Value, name: &str, value: Value| {
        node["attrs"] = json!({name: value});
        node
    };
    vec![match tag {
        Tag::Heading { level, .. } if depth == 0 => {
            with(node("heading", content), "level", json!(level as u8))
        }
        Tag::Paragraph | Tag::Heading { .. } | Tag::HtmlBlock => node("paragraph", content),
        Tag::CodeBlock(kind) => {
            let code: String = content.iter().filter_map(|node| node["text"].as_str()).collect();
            let block = node("codeBlock", Vec::from_iter(text(code.trim_end(), Vec::new())));
            match kind {
                CodeBlockKind::Fenced(language) if !language.is_empty() => {
                    with(block, "language", json!(&*language))
                }
                _ => block,
            }
        }
        Tag::BlockQuote(_) if depth == 0 => node("blockquote", as_blocks(content)),
        Tag::List(Some(start)) => with(node("orderedList", content), "order", json!(start)),
        Tag::List(None) => node("bulletList", content),
        Tag::Item => {
            let mut blocks = as_blocks(content);
            if blocks[0]["type"] != "paragraph" && blocks[0]["type"] != "codeBlock" {
                blocks.insert(0, node("paragraph", Vec::new()));
            }
            node("listItem", blocks)
        }
        Tag::Table(_) if depth == 0 => node("table", content),
        Tag::TableHead if depth == 1 => {
            let header = |cell: Value| json!({"type": "tableHeader", "content": cell["content"]});
            node("tableRow", content.into_iter().map(header).collect())
        }
        Tag::TableRow if depth == 1 => node("tableRow", content),
        Tag::TableCell if depth == 2 => node("tableCell", as_blocks(content)),
        Tag::TableCell => node("paragraph", content),
        _ => return content,
    }]
}

/// The format has no empty text.
fn text(words: &str, marks: Vec<Value>) -> Option<Value> {
    let mut node = json!({"type": "text", "text": words});
    if !marks.is_empty() {
        node["marks"] = marks.into();
    }
    (!words.is_empty()).then_some(node)
}

/// At least one block, with loose text gathered into paragraphs.
fn as_blocks(nodes: Vec<Value>) -> Vec<Value> {
    let is_loose = |node: &Value| node["type"] == "text" || node["type"] == "hardBreak";
    let runs = nodes.chunk_by(|one, next| is_loose(one) && is_loose(next));
    let block = |run: &[Value]| match is_loose(&run[0]) {
        true => json!({"type": "paragraph", "content": run}),
        false => run[0].clone(),
    };
    let blocks: Vec<_> = runs.map(block).collect();
    if blocks.is_empty() { vec![json!({"type": "paragraph", "content": []})] } else { blocks }
}
