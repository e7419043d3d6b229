//! Wildcards in words and in paths.

use super::line::Line;
use crate::activity::shell::UNKNOWN_TEXT;
use crate::base::paths;

const ALTERNATIVE_LIMIT: usize = 64;
const WILDCARDS: [char; 4] = ['*', '?', '[', ']'];

/// A path with `*`, `**`, `?`, `[a-z]` and `{a,b}`, held as one list of parts for each choice of braces.
#[derive(Debug)]
pub struct Glob(Vec<Vec<String>>);

impl Glob {
    pub fn parse(source: &str) -> Result<Self, &'static str> {
        if source.is_empty() {
            return Err("it names no file");
        }
        if source.rsplit(']').next().is_some_and(|tail| tail.contains('[')) {
            return Err("a `[` is not closed");
        }
        let (mut open, mut done) = (vec![source.to_owned()], Vec::new());
        while let Some(glob) = open.pop() {
            match glob.rsplit_once('{') {
                None => done.push(parts(&glob)),
                Some((head, rest)) => {
                    let (choices, tail) = rest.split_once('}').ok_or("a `{` is not closed")?;
                    open.extend(choices.split(',').map(|choice| format!("{head}{choice}{tail}")));
                }
            }
            if open.len() + done.len() > ALTERNATIVE_LIMIT {
                return Err("its braces allow too many choices");
            }
        }
        Ok(Self(done))
    }

    pub fn literal(path: &str) -> Self {
        let escaped = paths::normalize(path).replace('[', "[[]").replace('*', "[*]").replace('?', "[?]");
        Self(vec![escaped.split('/').map(str::to_owned).collect()])
    }

    /// `path` is normalised. Only an absolute glob matches an absolute path.
    pub fn matches(&self, path: &str) -> bool {
        if !self.0.iter().flat_map(|parts| parts.last()).any(|name| path.ends_with(fixed_end(name))) {
            return false;
        }
        let names: Vec<_> = path.split('/').collect();
        let fits = |part: &String, name: &&str| name_matches(part, name);
        let mut rooted_alike = self.0.iter().filter(|parts| parts[0].is_empty() == names[0].is_empty());
        rooted_alike.any(|parts| sequence(parts, &names, |part| part == "**", fits))
    }

    pub fn is_in_home(&self) -> bool {
        self.0.iter().any(|parts| parts[0] == "~")
    }

    /// Whether some text in the holes of `path` could make it match.
    pub fn could_match(&self, path: &str) -> bool {
        let Some((head, rest)) = path.split_once(UNKNOWN_TEXT) else { return false };
        let tail = rest.rsplit(UNKNOWN_TEXT).next().unwrap_or_default();
        self.0.iter().map(|parts| parts.join("/")).any(|glob| {
            let (start, end) = (glob.split(WILDCARDS).next().unwrap_or_default(), fixed_end(&glob));
            (start.starts_with(head) || head.starts_with(start)) && (end.ends_with(tail) || tail.ends_with(end))
        })
    }

    /// False when no file that `line` spells out can match.
    pub fn may_be_named_in(&self, line: &Line) -> bool {
        self.0.iter().flat_map(|parts| parts.last()).any(|name| line.has(fixed_end(name)))
    }
}

fn fixed_end(glob: &str) -> &str {
    &glob[glob.bytes().rposition(|byte| WILDCARDS.contains(&byte.into())).map_or(0, |last| last + 1)..]
}

/// As in `.gitignore`, `*.md` is at any depth and `docs/` is all that the folder holds.
fn parts(glob: &str) -> Vec<String> {
    let anywhere = (!glob.contains('/') && glob.contains('*')).then_some("**");
    let contents = glob.ends_with('/').then_some("**");
    let path = paths::normalize(glob);
    anywhere.into_iter().chain(path.split('/')).chain(contents).map(str::to_owned).collect()
}

/// Whether `text` is `pattern`, in which only `*` is special.
pub fn word_matches(pattern: &str, text: &str) -> bool {
    sequence(pattern.as_bytes(), text.as_bytes(), |&byte| byte == b'*', |a, b| a == b)
}

fn name_matches(pattern: &str, name: &str) -> bool {
    if !pattern.contains(['?', '[']) {
        return word_matches(pattern, name);
    }
    let (mut tokens, mut rest) = (Vec::new(), pattern);
    while !rest.is_empty() {
        let class = rest.strip_prefix('[').and_then(|class| class.find(']'));
        let (token, tail) = rest.split_at(class.map_or(rest.ceil_char_boundary(1), |end| end + 2));
        tokens.push(token);
        rest = tail;
    }
    let fits = |token: &&str, &character: &char| match token.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(class) => {
            class.strip_prefix(['!', '^']).map_or(in_class(class, character), |not| !in_class(not, character))
        }
        None => *token == "?" || token.starts_with(character),
    };
    // A folder may really be called `[id]`.
    pattern == name || sequence(&tokens, &name.chars().collect::<Vec<_>>(), |&token| token == "*", fits)
}

fn in_class(class: &str, character: char) -> bool {
    let members: Vec<_> = class.chars().collect();
    members.contains(&character) && character != '-'
        || members.windows(3).any(|range| range[1] == '-' && (range[0]..=range[2]).contains(&character))
}

/// Whether `items` fit `pattern` one by one, where a star stands for any number of them. Never exponential.
fn sequence<P, T>(pattern: &[P], items: &[T], is_star: impl Fn(&P) -> bool, fits: impl Fn(&P, &T) -> bool) -> bool {
    let (mut wanted, mut next, mut retry) = (0, 0, None);
    while next < items.len() {
        match (pattern.get(wanted), retry) {
            (Some(part), _) if is_star(part) => {
                wanted += 1;
                retry = Some((wanted, next));
            }
            (Some(part), _) if fits(part, &items[next]) => (wanted, next) = (wanted + 1, next + 1),
            (_, Some((after_star, taken))) => {
                (wanted, next) = (after_star, taken + 1);
                retry = Some((wanted, next));
            }
            _ => return false,
        }
    }
    pattern[wanted..].iter().all(is_star)
}
