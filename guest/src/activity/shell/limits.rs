//! Keeps from the parser what would exhaust its stack or its time. Every limit is far above real use.

use crate::base::text;

const BYTES: usize = 1 << 20;
/// Open brackets at one point.
const DEPTH: usize = 48;
/// Words that open a block, and expansions, in all: a quoted bracket can make nesting look closed.
const OPENERS: usize = 160;
/// The parser nests a list one level for each operator.
const OPERATORS: usize = 1500;

pub fn is_safe_to_parse(source: &str) -> bool {
    let brackets = || memchr::memchr2_iter(b'(', b'{', source.as_bytes()).count();
    // An opener takes two bytes.
    source.len() <= 2 * OPENERS && brackets() <= DEPTH || source.len() <= BYTES && is_shallow(source)
}

fn is_shallow(source: &str) -> bool {
    let (mut depth, mut openers, mut operators) = (0_usize, 0, 0);
    let has_arithmetic = text::has(source, "((") || text::has(source, "$[");
    for line in outside_heredocs(source) {
        let mut previous = 0;
        for byte in line.bytes() {
            match byte {
                b'(' | b'{' => {
                    depth += 1;
                    openers += usize::from(matches!(previous, b'$' | b'<' | b'>'));
                    if depth > DEPTH {
                        return false;
                    }
                }
                b')' | b'}' => depth = depth.saturating_sub(1),
                b';' | b'&' | b'|' => operators += usize::from(previous != byte),
                b'[' if previous == b'$' => openers += 1,
                b'+' | b'-' | b'*' | b'/' | b'!' | b'~' | b'=' | b'?' | b',' if has_arithmetic => operators += 1,
                _ => {}
            }
            previous = byte;
        }
        operators += 1;
        let words = line.as_bytes().split(|byte| matches!(byte, b' ' | b'\t' | b';' | b'(' | b'&' | b'|'));
        openers += words.filter(|word| opens_block(word)).count();
    }
    openers <= OPENERS && operators <= OPERATORS
}

fn opens_block(word: &[u8]) -> bool {
    matches!(
        word,
        b"if" | b"elif" | b"while" | b"until" | b"for" | b"case" | b"select" | b"function" | b"coproc" | b"time" | b"!"
    )
}

/// The parser copies a heredoc's body without looking into it.
fn outside_heredocs(source: &str) -> impl Iterator<Item = &str> {
    let mut delimiter: Option<&str> = None;
    source.lines().filter(move |line| {
        let inside = delimiter.is_some();
        delimiter = match delimiter {
            Some(end) => (line.trim() != end).then_some(end),
            None => opened_heredoc(line).filter(|end| source.lines().any(|line| line.trim() == *end)),
        };
        !inside
    })
}

fn opened_heredoc(line: &str) -> Option<&str> {
    let rest = line[text::find(line, "<<")? + 2..].trim_start_matches(['-', ' ', '\'', '"', '\\']);
    rest.split(|character: char| !character.is_alphanumeric() && character != '_').next().filter(|end| !end.is_empty())
}
