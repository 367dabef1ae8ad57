//! The HTML that issues hold, rewritten as the Markdown that means the same.

/// Opens a folded section; the title follows. It is how Linear writes `<details>`.
pub const FOLD: &str = "+++";

/// The lower-case name of the tag `<...>`, and whether it closes an element.
pub fn tag(text: &str) -> (String, bool) {
    let inner = text.trim_start_matches('<');
    let name = inner
        .trim_start_matches('/')
        .split(|c: char| !c.is_ascii_alphanumeric())
        .next()
        .unwrap_or_default();
    (name.to_ascii_lowercase(), inner.starts_with('/'))
}

/// A block of HTML as Markdown, without its comments.
pub fn to_markdown(html: &str) -> String {
    let mut markdown = String::with_capacity(html.len());
    let mut rest = html;
    let mut lists = 0usize;
    while let Some((text, from_tag)) = rest.find('<').map(|at| rest.split_at(at)) {
        push_text(&mut markdown, text);
        let end = if from_tag.starts_with("<!--") { "-->" } else { ">" };
        let Some((inner, after)) = from_tag.split_once(end) else { return markdown };
        rest = after;
        let (name, closes) = tag(inner);
        match (name.as_str(), closes) {
            ("ul" | "ol", false) => lists += 1,
            ("ul" | "ol", true) => lists = lists.saturating_sub(1),
            ("li", false) => markdown.extend(["\n", &"  ".repeat(lists.clamp(1, 8) - 1), "- "]),
            ("h1" | "h2" | "h3" | "h4" | "h5" | "h6", false) => {
                markdown.extend(["\n\n", &"#".repeat(name[1..].parse().unwrap_or(1)), " "]);
            }
            ("h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "summary", true) => {
                markdown.push_str("\n\n")
            }
            ("p" | "div" | "table", _) if lists == 0 => markdown.push_str("\n\n"),
            ("summary", false) => markdown.extend(["\n\n", FOLD, " "]),
            ("details", true) => markdown.extend(["\n\n", FOLD, "\n\n"]),
            ("pre" | "script" | "style" | "textarea", _) => markdown.push_str("\n~~~~~~\n"),
            ("tr", false) => markdown.push_str("\n- "),
            ("td" | "th", true) => markdown.push_str(" — "),
            ("br", _) => markdown.push('\n'),
            ("code" | "tt" | "kbd", _) => markdown.push('`'),
            ("b" | "strong", _) => markdown.push_str("**"),
            ("del" | "s" | "strike", _) => markdown.push_str("~~"),
            _ => {}
        }
    }
    push_text(&mut markdown, rest);
    markdown
}

/// Indentation between tags means nothing in HTML, but would start a code block in Markdown.
fn push_text(markdown: &mut String, text: &str) {
    if !(text.contains('\n') && text.trim().is_empty()) {
        markdown.push_str(if markdown.ends_with(['\n', ' ']) { text.trim_start() } else { text });
    }
}
