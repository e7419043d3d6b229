//! The blocks of a Markdown text. An editor asks at each keystroke, so half-written markup is expected.

use super::Sentence;

#[derive(Debug)]
pub struct Block {
    pub shape: Shape,
    /// Counted from 1.
    pub line: u32,
    /// Without its list or heading marker. A line break stays where the source has one.
    pub text: String,
    /// None in code and in a comment.
    pub sentences: Vec<Sentence>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Heading {
        level: usize,
    },
    Paragraph,
    Item {
        indent: usize,
        numbered: bool,
    },
    /// A row of a table, its head included.
    Row,
    /// Fenced code, or front matter.
    Code,
    Comment,
}

impl Block {
    pub fn is_heading(&self) -> bool {
        matches!(self.shape, Shape::Heading { .. })
    }

    /// Whether it is a heading, or ends in a colon.
    pub fn introduces(&self) -> bool {
        self.is_heading() || !self.sentences.is_empty() && self.text.trim_end_matches(['*', '_', ' ']).ends_with(':')
    }
}

pub fn blocks(text: &str) -> Vec<Block> {
    let mut lines = (1..).zip(text.trim_start_matches('\u{FEFF}').lines());
    let (mut blocks, mut is_open) = (Vec::<Block>::new(), false);
    while let Some((line, source)) = lines.next() {
        let content = source.trim_start_matches([' ', '\t', '>']).trim_end();
        let mut start = |shape, text| blocks.push(Block { shape, line, text, sentences: Vec::new() });
        let was_open = std::mem::take(&mut is_open);
        let is_front_matter = line == 1 && content == "---" && text.contains("\n---");
        if let Some(fence) = fence(content).or(is_front_matter.then_some("---")) {
            let inside = lines.by_ref().map(|(_, line)| line.trim_start_matches([' ', '\t', '>']));
            start(Shape::Code, inside.take_while(|line| !line.starts_with(fence)).collect::<Vec<_>>().join("\n"));
        } else if content.starts_with("<!--") {
            if !content.contains("-->") {
                lines.find(|(_, line)| line.contains("-->"));
            }
            start(Shape::Comment, content.to_owned());
        } else if content.chars().all(|character| "-=*_|: ".contains(character)) {
            // A blank line, a rule, or what divides a table's head from its rows.
        } else if let Some((shape, text)) = marked(content, source.trim_end().len() - content.len()) {
            start(shape, text.trim().to_owned());
            is_open = matches!(shape, Shape::Item { .. });
        } else {
            match blocks.last_mut().filter(|_| was_open) {
                Some(open) => open.text.extend(["\n", content]),
                None => blocks.push(Block { shape: Shape::Paragraph, line, text: content.into(), sentences: vec![] }),
            }
            is_open = true;
        }
    }
    for block in blocks.iter_mut().filter(|block| !matches!(block.shape, Shape::Code | Shape::Comment)) {
        block.sentences = Sentence::all(&block.text, block.line);
    }
    blocks
}

fn fence(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let rest = line.trim_start_matches(mark);
    Some(&line[..line.len() - rest.len()]).filter(|fence| fence.len() >= 3 && !rest.contains('`'))
}

/// The shape that the start of `line` gives it, and the rest.
fn marked(line: &str, indent: usize) -> Option<(Shape, &str)> {
    if line.starts_with('|') {
        return Some((Shape::Row, line.trim_matches('|')));
    }
    match list_item(line) {
        Some((numbered @ true, rest)) => Some((Shape::Item { indent, numbered }, rest)),
        Some((numbered, rest)) => {
            let unticked = ["[ ]", "[x]"].iter().find_map(|tick| rest.strip_prefix(tick));
            Some((Shape::Item { indent, numbered }, unticked.unwrap_or(rest)))
        }
        None => {
            let (marker, rest) = line.split_once([' ', '\t'])?;
            marker.bytes().all(|byte| byte == b'#').then_some((Shape::Heading { level: marker.len() }, rest))
        }
    }
}

/// When `line` starts with a bullet or a number: whether it is a number, and the rest.
pub fn list_item(line: &str) -> Option<(bool, &str)> {
    let (marker, rest) = line.split_once([' ', '\t'])?;
    let is_number = |digits: &str| digits.len() <= 3 && digits.parse::<u16>().is_ok();
    let numbered = marker.strip_suffix(['.', ')']).is_some_and(is_number);
    (numbered || matches!(marker, "-" | "*" | "+" | "•")).then_some((numbered, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_keep_their_lines() {
        let text = "---\na: b\n---\n## Title\r\n> one\n> two\n\n  - item\n    goes on\n2) step\n```sh\n# no\n\n```\n\
            | a | b |\n|---|---|\n<!-- a\nb -->\n```never closed";
        let found: Vec<_> = blocks(text).into_iter().map(|block| (block.line, block.shape, block.text)).collect();
        let expected = [
            (1, Shape::Code, "a: b"),
            (4, Shape::Heading { level: 2 }, "Title"),
            (5, Shape::Paragraph, "one\ntwo"),
            (8, Shape::Item { indent: 2, numbered: false }, "item\ngoes on"),
            (10, Shape::Item { indent: 0, numbered: true }, "step"),
            (11, Shape::Code, "# no\n"),
            (15, Shape::Row, "a | b"),
            (17, Shape::Comment, "<!-- a"),
            (19, Shape::Code, ""),
        ];
        assert_eq!(found, expected.map(|(line, shape, text)| (line, shape, text.to_owned())));
    }
}
