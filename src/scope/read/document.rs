//! An issue's Markdown as a flat list of blocks, with the characters that belong to paths put back.

use std::mem;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::words::NAMES;
use super::{html, planner};
use crate::model::text;

/// Stands on both sides of a code span in a line's text.
pub const CODE: char = '\u{1}';
/// How far to look for the ends of a word, so that a huge one costs no more than a long one.
const WORD_REACH: usize = 256;
/// How many nested inline elements are looked at, for the same reason.
const SPAN_REACH: usize = 8;
const TITLE_WORDS: usize = 4;

#[derive(Debug)]
pub struct Block {
    pub shape: Shape,
    pub text: String,
    /// How many lists it lies in.
    pub depth: usize,
    pub quoted: bool,
    /// The length of the bold text that it starts with.
    pub bold: usize,
    /// For an item with a check box, whether that is ticked.
    pub ticked: Option<bool>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Shape {
    Heading(usize),
    /// The first line of a list item.
    Item,
    /// The first line of any other paragraph.
    Paragraph,
    /// A further line of an item or a paragraph.
    Continuation,
    Row {
        cells: Vec<String>,
        is_header: bool,
    },
    /// A code block, with the first word after its fence.
    Code(String),
    Rule,
}

pub fn blocks(markdown: &str, is_plan: bool) -> Vec<Block> {
    let clean = text::tidy(markdown).replace('\u{a0}', " ");
    // Text that was pasted from a terminal brings its colours along.
    let clean = anstream::adapter::strip_str(&clean)
        .to_string()
        .replace([CODE, '\0', '\u{200b}', '\u{feff}'], "");
    let (matter, body) = split_front_matter(&clean).unwrap_or(("", &clean));
    let mut reader = Reader::default();
    if is_plan {
        reader.read(&planner::from_front_matter(matter));
        reader.read(&planner::with_headings(body));
    } else {
        reader.read(body);
    }
    reader.blocks
}

fn split_front_matter(text: &str) -> Option<(&str, &str)> {
    [("---", ':'), ("+++", '=')].into_iter().find_map(|(fence, sign)| {
        let inside =
            text.trim_start().strip_prefix(fence)?.trim_start_matches(' ').strip_prefix('\n')?;
        let (matter, body) = inside.split_once(&format!("\n{fence}"))?;
        let first =
            matter.lines().find(|line| !line.starts_with('#') && !line.trim().is_empty())?;
        let key = first.split_once(sign)?.0.trim_end();
        key.chars().all(|c| c.is_ascii_lowercase() || "_-".contains(c)).then_some((matter, body))
    })
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    shape: Option<Shape>,
    text: String,
    bold: usize,
    ticked: Option<bool>,
    depth: usize,
    quotes: usize,
    cells: Option<Vec<String>>,
    spans: Vec<Span>,
    /// Where each open `<del>` starts in the text.
    struck: Vec<usize>,
    in_html: bool,
    /// The current line is a title with no blank line above it, which Markdown has wrongly joined
    /// to the list before.
    is_outdented: bool,
}

/// An open inline element: where its text starts, and what to do with that text when it closes.
struct Span {
    start: usize,
    end: SpanEnd,
}

enum SpanEnd {
    Write(&'static str),
    Bold,
    Erase,
    Link(String),
}

impl Reader {
    fn read(&mut self, source: &str) {
        let options =
            Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
        let mut html_block = String::new();
        let mut text_end = 0;
        for (event, range) in Parser::new_ext(source, options).into_offset_iter() {
            match event {
                Event::Start(tag) => self.start(tag, source, range),
                Event::End(TagEnd::HtmlBlock) if !self.in_html => {
                    self.in_html = true;
                    self.read(&html::to_markdown(&mem::take(&mut html_block)));
                    self.in_html = false;
                }
                Event::End(tag) => self.end(tag),
                Event::Text(text) => {
                    if range.start > text_end && may_be_separator(source, range.start) {
                        self.text.push('\\');
                    }
                    text_end = range.end;
                    self.text.push_str(&text);
                }
                Event::Code(code) => {
                    self.text.extend([CODE].into_iter().chain(code.chars()).chain([CODE]))
                }
                Event::TaskListMarker(ticked) => self.ticked = Some(ticked),
                Event::Html(html) => html_block.push_str(&html),
                Event::InlineHtml(html) => self.inline_html(&html),
                Event::SoftBreak | Event::HardBreak => {
                    self.break_line();
                    if self.depth > 0
                        && self.shape == Some(Shape::Continuation)
                        && self.text.is_empty()
                    {
                        self.is_outdented =
                            is_title(source[range.end..].lines().next().unwrap_or_default());
                    }
                }
                Event::Rule => {
                    self.open(Shape::Rule);
                    self.flush();
                }
                _ => {}
            }
        }
    }

    fn start(&mut self, tag: Tag, source: &str, range: Range<usize>) {
        let end = match tag {
            Tag::Emphasis | Tag::Strong => {
                match literal_delimiter(source, range, tag == Tag::Strong) {
                    None if tag == Tag::Strong => SpanEnd::Bold,
                    delimiter => SpanEnd::Write(delimiter.unwrap_or_default()),
                }
            }
            Tag::Strikethrough if source[range].starts_with("~/") => SpanEnd::Write("~"),
            Tag::Strikethrough | Tag::Image { .. } => SpanEnd::Erase,
            Tag::Link { dest_url, .. } => SpanEnd::Link(dest_url.into_string()),
            block => return self.start_block(&block),
        };
        if let SpanEnd::Write(delimiter) = end {
            self.text.push_str(delimiter);
        }
        self.spans.push(Span { start: self.text.len(), end });
    }

    fn start_block(&mut self, tag: &Tag) {
        match tag {
            Tag::Paragraph if self.shape == Some(Shape::Item) && self.text.is_empty() => {}
            Tag::Paragraph => self.open(Shape::Paragraph),
            Tag::Heading { level, .. } => self.open(Shape::Heading(*level as usize)),
            Tag::Item => self.open(Shape::Item),
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                self.open(Shape::Code(
                    info.split_whitespace().next().unwrap_or_default().to_lowercase(),
                ));
            }
            Tag::CodeBlock(CodeBlockKind::Indented) => self.open(Shape::Code(String::new())),
            Tag::TableHead | Tag::TableRow => self.cells = Some(Vec::new()),
            _ => self.flush(),
        }
        self.depth += usize::from(matches!(tag, Tag::List(_)));
        self.quotes += usize::from(matches!(tag, Tag::BlockQuote(_)));
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Emphasis
            | TagEnd::Strong
            | TagEnd::Strikethrough
            | TagEnd::Link
            | TagEnd::Image => self.end_span(),
            TagEnd::TableCell => {
                self.erase_struck();
                self.cells.get_or_insert_default().push(mem::take(&mut self.text));
            }
            TagEnd::TableHead | TagEnd::TableRow => {
                let cells = self.cells.take().unwrap_or_default();
                self.shape = Some(Shape::Row { cells, is_header: tag == TagEnd::TableHead });
                self.flush();
            }
            _ => self.flush(),
        }
        self.depth -= usize::from(matches!(tag, TagEnd::List(_)));
        self.quotes -= usize::from(matches!(tag, TagEnd::BlockQuote(_)));
    }

    fn end_span(&mut self) {
        let Some(Span { start, end }) = self.spans.pop() else { return };
        let Some((before, inside)) = self.text.split_at_checked(start) else { return };
        match end {
            SpanEnd::Write(delimiter) => self.text.push_str(delimiter),
            SpanEnd::Bold if start <= WORD_REACH && !before.contains(char::is_alphabetic) => {
                self.bold = self.text.len()
            }
            SpanEnd::Bold => {}
            SpanEnd::Erase => self.text.truncate(start),
            SpanEnd::Link(address) => {
                let stands_alone = before.is_empty() || before.ends_with([' ', '(']);
                if let Some(path) =
                    linked_path(inside.trim_matches(CODE), &address).filter(|_| stands_alone)
                {
                    self.text.replace_range(start.., &format!("{CODE}{path}{CODE}"));
                }
            }
        }
    }

    fn inline_html(&mut self, html: &str) {
        let (name, closes) = html::tag(html);
        match name.as_str() {
            "br" | "li" => self.break_line(),
            "code" | "tt" | "kbd" => self.text.push(CODE),
            "del" | "s" | "strike" if closes => self.erase_struck(),
            "del" | "s" | "strike" => self.struck.push(self.text.len()),
            "b" | "strong" if closes => self.bold = self.text.len(),
            // A placeholder such as `src/<name>.ts`: without it the path would name something else.
            _ if self.text.ends_with(['/', '_', '-']) && !closes && !name.is_empty() => {
                self.text.push_str(html)
            }
            _ => {}
        }
    }

    fn erase_struck(&mut self) {
        if let Some(start) = self.struck.pop().filter(|start| self.text.is_char_boundary(*start)) {
            self.text.truncate(start);
        }
    }

    fn break_line(&mut self) {
        match self.shape {
            _ if self.cells.is_some() => self.text.push_str(", "),
            _ if self.spans.iter().rev().take(SPAN_REACH).any(Span::needs_its_text) => {
                self.text.push(' ')
            }
            // Markdown makes a heading of all lines above `===`. Only the last one is meant.
            Some(Shape::Heading(level)) => {
                self.shape = Some(Shape::Paragraph);
                self.open(Shape::Heading(level));
            }
            _ => self.open(Shape::Continuation),
        }
    }

    fn open(&mut self, shape: Shape) {
        self.flush();
        self.shape = Some(shape);
    }

    fn flush(&mut self) {
        self.erase_struck();
        let text = mem::take(&mut self.text);
        let bold = mem::take(&mut self.bold);
        let shape = self.shape.take().unwrap_or(Shape::Paragraph);
        let (shape, depth) = if mem::take(&mut self.is_outdented) {
            (Shape::Paragraph, 0)
        } else {
            (shape, self.depth)
        };
        if !text.trim().is_empty() || matches!(shape, Shape::Row { .. } | Shape::Rule | Shape::Item)
        {
            let bold = if text.is_char_boundary(bold) { bold } else { 0 };
            let ticked = self.ticked.take();
            self.blocks.push(Block { shape, text, depth, quoted: self.quotes > 0, bold, ticked });
        }
    }
}

impl Span {
    fn needs_its_text(&self) -> bool {
        !matches!(self.end, SpanEnd::Write(_))
    }
}

/// Whether a line of the source is a few words at the margin, as `**Out of scope**` or `Notes:`
/// are.
fn is_title(line: &str) -> bool {
    let words = line.trim_end().trim_matches(['*', '_', ':']);
    words.starts_with(char::is_uppercase)
        && words.split(' ').count() <= TITLE_WORDS
        && words.chars().all(|c| c.is_alphabetic() || " -'’".contains(c))
}

/// Whether the escape that ends at `at` may be the back-slash of a Windows path, as in `src\_app`.
fn may_be_separator(source: &str, at: usize) -> bool {
    let Some(before) = source[..at].strip_suffix('\\') else { return false };
    let in_word = |byte: &u8| !byte.is_ascii_whitespace();
    let left = before.bytes().rev().take(WORD_REACH).take_while(in_word).count();
    let right = source[at..].bytes().take(WORD_REACH).take_while(in_word).count();
    let word = &source.as_bytes()[before.len() - left..at + right];
    left > 0 && !word.contains(&b'/') && !word.windows(2).any(|pair| pair == br"\\")
}

/// The delimiter to write back where Markdown took part of a path for emphasis, as in `src/*.ts
/// lib/*.ts`.
fn literal_delimiter(source: &str, range: Range<usize>, strong: bool) -> Option<&'static str> {
    let width = 1 + usize::from(strong);
    let inside = source.get(range.start + width..range.end - width)?;
    let delimiter = &(if source[range.start..].starts_with('*') { "**" } else { "__" })[..width];
    let before = &source[..range.start];
    let after = &source[range.end..];
    let is_path_char = |c: char| c.is_alphanumeric() || c == '/';
    let glued_before =
        before.strip_suffix(['.', '-', '_']).unwrap_or(before).ends_with(is_path_char);
    let glued_after =
        after.strip_prefix(['.', '-', '_']).unwrap_or(after).starts_with(is_path_char);
    if strong && inside.chars().all(char::is_alphanumeric) {
        // A tracker writes `__init__.py` back as `**init**.py`.
        let is_dunder = NAMES.dunders.has(inside) || after.starts_with(".py");
        let is_name = glued_before || glued_after;
        return (is_dunder && (is_name || delimiter == "__") || is_name && delimiter == "__")
            .then_some("__");
    }
    let starts_a_glob =
        inside.starts_with('/') || (delimiter == "*" && inside.starts_with(['.', '_', '-']));
    let is_label = inside.ends_with(':');
    (glued_before || (glued_after && !is_label) || starts_a_glob).then_some(delimiter)
}

/// The path that a link leads to, where that says more than its text does.
pub fn linked_path(text: &str, address: &str) -> Option<String> {
    let address = percent_encoding::percent_decode_str(address.split(['#', '?']).next()?)
        .decode_utf8()
        .ok()?;
    let is_bare = !text.contains('/');
    let address = address.trim_start_matches("file://");
    // An address without `:/` is a local path, perhaps with a line number (`a.ts:12`).
    let Some((_, hosted)) = address.split_once(":/") else {
        let path = address.split(':').next()?.trim_start_matches("../");
        let text = text.split(':').next()?;
        let is_other_file = text.contains('.') && !text.contains(' ') && !path.ends_with(text);
        return (is_bare && !is_other_file && path.contains(['/', '.'])).then(|| path.to_owned());
    };
    // The URL may be another repository's, so use it only if the link text is its file name.
    let (_, path) = hosted.split_once("/blob/")?.1.split_once('/')?;
    (is_bare && path.rsplit('/').next() == Some(text)).then(|| path.to_owned())
}
