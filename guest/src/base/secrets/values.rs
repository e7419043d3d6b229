//! Tells a value that could be a credential from a word, a hash or a placeholder.

/// The most bytes that one match reads ahead, so that the search of a long text takes linear time.
const LOOK_AHEAD: usize = 4096;

pub fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}

/// The leading characters of `text` for which `belongs` is true, up to [`LOOK_AHEAD`] bytes.
pub fn leading(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    let text = &text[..text.floor_char_boundary(LOOK_AHEAD)];
    &text[..text.find(|character| !belongs(character)).unwrap_or(text.len())]
}

/// Whether `value` is short words joined by `-`, `_` or `.`, as in `sk-learn-is-not-installed`.
pub fn is_prose(value: &str) -> bool {
    let is_plain = |part: &str| part.len() <= 2 || part.len() < 16 && part.chars().all(|c| c.is_ascii_alphabetic());
    value.split(['-', '_', '.']).all(is_plain)
}

/// Whether `value` is the name of a variable, such as `PASSWORD` or `npm_config_arch_x64`.
pub fn is_variable(value: &str) -> bool {
    let has_one_case = !value.contains(char::is_lowercase) || !value.contains(char::is_uppercase);
    let has_words = value.split('_').count() >= 3 && value.split('_').all(|part| part.len() <= 12);
    has_one_case && has_words || value.chars().all(|character| character.is_ascii_uppercase() || character == '_')
}

/// Whether `value` only stands for a credential, as `$TOKEN`, `<password>` and `****` do.
pub fn is_placeholder(value: &str) -> bool {
    value.starts_with(['$', '<', '{', '[', '%'])
        || value.chars().all(|character| matches!(character, '*' | 'x' | 'X' | '.' | '…'))
        || ["pass", "password", "secret", "token"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// Whether `value` looks random: it has a long run that keeps switching between letters and digits. Commit hashes and
/// UUIDs do not count.
pub fn is_scrambled(value: &str) -> bool {
    value.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()).any(|run| {
        let is_hash = matches!(run.len(), 0..=12 | 40) && run.iter().all(u8::is_ascii_hexdigit);
        run.len() >= 10 && !is_hash && run.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).count() > 3
    })
}

/// Whether `value` has a letter, and also a digit or one of the symbols that people put into passwords.
pub fn is_mixed(value: &str) -> bool {
    value.contains(|character: char| character.is_ascii_alphabetic())
        && value.trim_end_matches(['!', '*']).contains(|c| matches!(c, '0'..='9' | '!' | '@' | '#' | '%' | '^' | '*'))
}
