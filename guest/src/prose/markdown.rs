//! Turns a Markdown text into a flat list of blocks, each with its line numbers.
//!
//! pulldown-cmark finds where each block begins and ends. A block's text is then cut from the source, so that callers
//! can quote it as it was written. An editor calls this at each keystroke, so half-written markup must work too.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::Sentence;

/// One heading, paragraph, list item, table row, code block or HTML comment.
#[derive(Debug)]
pub struct Block {
    pub kind: BlockKind,
    /// The block's first line, counted from 1.
    pub line: u32,
    /// The block's last line. For fenced code, that is the closing fence.
    pub last_line: u32,
    /// The source text, with its line breaks but without indentation, fences, or heading, list and quote markers.
    pub text: String,
    /// Empty for code and comments.
    pub sentences: Vec<Sentence>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BlockKind {
    Heading {
        level: usize,
    },
    Paragraph,
    /// The first paragraph of a list item. Whatever else the item holds follows as separate blocks.
    ListItem {
        /// How many other lists the item's list is nested in.
        depth: usize,
        numbered: bool,
    },
    /// A row of a table, including the header row.
    TableRow,
    /// Fenced code, indented code or front matter.
    Code,
    /// An HTML comment. The block's text is only the comment's first line.
    Comment,
}

impl Block {
    pub fn is_heading(&self) -> bool {
        matches!(self.kind, BlockKind::Heading { .. })
    }

    /// Whether the block introduces the blocks after it: it is a heading, or it ends in a colon.
    pub fn introduces(&self) -> bool {
        self.is_heading() || !self.sentences.is_empty() && self.text.trim_end_matches(['*', '_', ' ']).ends_with(':')
    }
}

/// The blocks of a Markdown text, in the order in which they are written.
pub fn blocks(text: &str) -> Vec<Block> {
    let source = crate::base::text::without_byte_order_mark(text);
    let line_breaks = memchr::memchr_iter(b'\n', source.as_bytes()).collect();
    let mut builder = BlockBuilder { source, line_breaks, ..BlockBuilder::default() };

    // The parser's option for front matter also applies between two rules in mid-file, so only the start uses it.
    let mut body_start = 0;
    if source.starts_with("---")
        && let mut events = Parser::new_ext(source, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter()
        && let Some((Event::Start(Tag::MetadataBlock(_)), range)) = events.next()
    {
        body_start = range.end;
        builder.push_code(range, &code_text(&mut events));
    }

    let body = as_commonmark(&source[body_start..]);
    let parser = Parser::new_ext(&body, Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS);
    builder.read(parser.into_offset_iter().map(|(event, at)| (event, body_start + at.start..body_start + at.end)));
    builder.blocks
}

/// Rewrites two habits of instruction files into CommonMark, keeping every byte offset the same.
///
/// - Authors wrap rules in tags such as `<important>`. CommonMark would treat the lines after such a tag as raw HTML,
///   so the `<` becomes a letter.
/// - A `•` bullet becomes a `-` bullet.
fn as_commonmark(source: &str) -> String {
    let mut rewritten = String::with_capacity(source.len());
    for line in source.split_inclusive('\n') {
        let content = line.trim_start_matches(MARGIN);
        let content = list_item(content).filter(|(_, item)| item.starts_with('<')).map_or(content, |(_, item)| item);
        let margin = &line[..line.len() - content.len()];
        if content.starts_with('<') && !content.starts_with("<!--") {
            rewritten.extend([&margin.replace('•', "-  "), "x", &content[1..]]);
        } else if let Some(item) = content.strip_prefix("• ") {
            rewritten.extend([margin, "-   ", item]);
        } else {
            rewritten.push_str(line);
        }
    }
    rewritten
}

/// The characters that may come before a line's content: indentation and block quote markers.
const MARGIN: [char; 3] = [' ', '\t', '>'];

/// Flattens the parser's nested events into [`Block`]s.
#[derive(Default)]
struct BlockBuilder<'s> {
    source: &'s str,
    /// The offset of each `\n` in `source`.
    line_breaks: Vec<usize>,
    blocks: Vec<Block>,
    /// For each list that is open, outermost first, whether it is numbered.
    open_lists: Vec<bool>,
    /// The kind of the heading or list item that has begun and has no block yet. Other text is a paragraph.
    pending_kind: Option<BlockKind>,
    /// The part of `source` that holds the inline text seen since the last block.
    pending_text: Option<Range<usize>>,
}

impl BlockBuilder<'_> {
    fn read<'e>(&mut self, mut events: impl Iterator<Item = (Event<'e>, Range<usize>)>) {
        while let Some((event, range)) = events.next() {
            match event {
                Event::Start(Tag::Heading { level, .. }) => {
                    self.end_text();
                    self.pending_kind = Some(BlockKind::Heading { level: level as usize });
                }
                Event::Start(Tag::List(first_number)) => {
                    self.end_text();
                    self.open_lists.push(first_number.is_some());
                }
                Event::End(TagEnd::List(_)) => drop(self.open_lists.pop()),
                Event::Start(Tag::Item) => {
                    let (depth, numbered) = (self.open_lists.len() - 1, self.open_lists.last() == Some(&true));
                    self.pending_kind = Some(BlockKind::ListItem { depth, numbered });
                }
                Event::Start(Tag::CodeBlock(_)) => {
                    self.end_text();
                    self.push_code(range, &code_text(&mut events));
                }
                Event::Start(Tag::HtmlBlock) => {
                    self.end_text();
                    let first_line = self.source[range.clone()].lines().next().unwrap_or_default();
                    self.push(BlockKind::Comment, range, first_line.trim().to_owned());
                }
                Event::Start(Tag::TableHead | Tag::TableRow) => {
                    self.end_text();
                    let cells = self.source[range.clone()].trim().trim_matches('|').trim();
                    self.push(BlockKind::TableRow, range, cells.to_owned());
                    // The row's text is taken whole, so skip the events of its cells.
                    events.find(|(event, _)| matches!(event, Event::End(TagEnd::TableHead | TagEnd::TableRow)));
                }
                Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item) | Event::Rule => self.end_text(),
                Event::Start(Tag::BlockQuote(_)) if self.pending_text.is_some() => self.end_text(),
                Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. })
                | Event::Text(_)
                | Event::Code(_)
                | Event::InlineHtml(_) => self.extend_text(range),
                _ => {}
            }
        }
    }

    fn extend_text(&mut self, range: Range<usize>) {
        // The parser's range for an escaped character leaves out the backslash.
        let start = range.start - usize::from(self.source[..range.start].ends_with('\\'));
        let pending = self.pending_text.get_or_insert(start..range.end);
        pending.end = pending.end.max(range.end);
    }

    /// Makes a block of the inline text seen so far, if there is any.
    fn end_text(&mut self) {
        let kind = self.pending_kind.take().unwrap_or(BlockKind::Paragraph);
        if let Some(range) = self.pending_text.take() {
            let lines = self.source[range.clone()].lines().map(|line| line.trim_start_matches(MARGIN).trim_end());
            self.push(kind, range, lines.collect::<Vec<_>>().join("\n"));
        }
    }

    fn push_code(&mut self, range: Range<usize>, code: &str) {
        self.push(BlockKind::Code, range, code.lines().map(str::trim_start).collect::<Vec<_>>().join("\n"));
    }

    fn push(&mut self, kind: BlockKind, range: Range<usize>, text: String) {
        let line_at = |offset: usize| self.line_breaks.partition_point(|&line_break| line_break < offset) as u32 + 1;
        let line = line_at(range.start);
        let last_line = line_at(range.start + self.source[range].trim_end().len());
        let sentences = match kind {
            BlockKind::Code | BlockKind::Comment => Vec::new(),
            _ => Sentence::all(&text, line),
        };
        self.blocks.push(Block { kind, line, last_line, text, sentences });
    }
}

/// Consumes the events of the code block or front matter that has just begun, and returns its text.
fn code_text<'e>(events: &mut impl Iterator<Item = (Event<'e>, Range<usize>)>) -> String {
    let mut code = String::new();
    while let Some((Event::Text(text), _)) = events.next() {
        code.push_str(&text);
    }
    code
}

/// If `line` starts with a list marker, returns whether the marker is a number, and the text after the marker.
pub fn list_item(line: &str) -> Option<(bool, &str)> {
    let (marker, rest) = line.split_once([' ', '\t'])?;
    let is_number = |digits: &str| digits.len() <= 3 && digits.parse::<u16>().is_ok();
    let numbered = marker.strip_suffix(['.', ')']).is_some_and(is_number);
    if numbered || matches!(marker, "-" | "*" | "+" | "•") { Some((numbered, rest)) } else { None }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::BlockKind::{Code, Comment, Heading, ListItem, Paragraph, TableRow};
    use super::*;

    const BULLET: BlockKind = ListItem { depth: 0, numbered: false };

    #[track_caller]
    fn check(text: &str, expected: &[(u32, BlockKind, &str)]) {
        let blocks = blocks(text);
        assert_eq!(blocks.iter().map(|block| (block.line, block.kind, &*block.text)).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn blocks_keep_their_lines() {
        check(
            "\u{FEFF}---\na: b\n---\n## Title\r\n> one\r\n> two\n\n  - item\n    goes on\n2) step\n```sh\n# no\n\n```\n\
            | a | b |\n|---|---|\n<!-- a\nb -->\n```never closed",
            &[
                (1, Code, "a: b"),
                (4, Heading { level: 2 }, "Title"),
                (5, Paragraph, "one\ntwo"),
                (8, BULLET, "item\ngoes on"),
                (10, ListItem { depth: 0, numbered: true }, "step"),
                (11, Code, "# no\n"),
                (15, TableRow, "a | b"),
                (17, Comment, "<!-- a"),
                (19, Code, ""),
            ],
        );
    }

    #[test]
    fn indented_text_is_code_unless_it_continues_a_list_item() {
        check("Say:\n\n    # never\n    - push\n", &[(1, Paragraph, "Say:"), (3, Code, "# never\n- push")]);
        check(
            "- [x] a\n\n    b\n    - **c**\n",
            &[(1, BULLET, "a"), (3, Paragraph, "b"), (4, ListItem { depth: 1, numbered: false }, "**c**")],
        );
    }

    #[test]
    fn an_underlined_line_is_a_heading() {
        check(
            "One\n===\ntext\n\nTwo\n---\n# Three #",
            &[
                (1, Heading { level: 1 }, "One"),
                (3, Paragraph, "text"),
                (5, Heading { level: 2 }, "Two"),
                (7, Heading { level: 1 }, "Three"),
            ],
        );
    }

    #[test]
    fn only_the_start_of_a_file_is_front_matter() {
        check("---\na: b\n---\n\n---\nc\n\n---\n", &[(1, Code, "a: b"), (6, Paragraph, "c")]);
    }

    #[test]
    fn text_in_tags_and_after_round_bullets_is_read() {
        check(
            "<rules>\n- a\n• b\n- <p> c",
            &[(1, Paragraph, "<rules>"), (2, BULLET, "a"), (3, BULLET, "b"), (4, BULLET, "<p> c")],
        );
    }

    #[test]
    fn half_written_markup_stays_text() {
        check("\\*a **b `c [d](\n\n| e |\n\n- \n#", &[(1, Paragraph, "\\*a **b `c [d]("), (3, Paragraph, "| e |")]);
    }

    proptest! {
        #![proptest_config(crate::base::testing::seeded())]

        #[test]
        fn a_sentence_starts_on_the_line_that_it_reports(
            text in "(word|é\\. |\n|\r\n|\n\n|    |\t|- |• |1\\. |> |# |---|===|```|`|\\*|\\||<!--|-->|<p>|\\[ \\] |\\\\){0,30}"
        ) {
            let lines: Vec<_> = text.lines().collect();
            for block in blocks(&text) {
                prop_assert!(block.line <= block.last_line && block.last_line as usize <= lines.len());
                for sentence in block.sentences {
                    prop_assert!(lines[sentence.line as usize - 1].contains(sentence.text.lines().next().unwrap()));
                }
            }
        }
    }
}
