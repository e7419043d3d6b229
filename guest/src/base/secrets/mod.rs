//! Finds credentials in text by their shape: a known token prefix, a private key, a password in a URL, or a
//! random-looking value with a name such as `API_KEY`. Commit hashes, ids and placeholders are left alone.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

pub struct Secret {
    pub kind: &'static str,
    pub range: Range<usize>,
}

/// Tokens whose prefix shows who issued them. Each entry has a description, the prefixes, and the fewest characters
/// that follow the prefix.
const TOKENS: &[(&str, &[&str], usize)] = &[
    ("an AWS access key", &["AKIA", "ASIA"], 16),
    ("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 20),
    ("a GitLab token", &["glpat-"], 20),
    ("a Google key", &["AIza", "GOCSPX-"], 28),
    ("a package registry token", &["npm_", "pypi-AgE", "hf_"], 30),
    ("a Slack token", &["xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "xapp-"], 10),
    ("a Stripe key", &["sk_live_", "rk_live_", "sk_test_", "whsec_"], 16),
    ("an API key", &["sk-"], 20),
];

/// The shortest word that can begin a token. The parts of a signed web token, between its dots, count as words.
const SHORTEST_TOKEN: usize = 10;

/// A name with one of these endings certainly names a secret.
const SECRET_NAMES: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "apikey",
    "api_key",
    "api-key",
    "access_key",
    "secret_key",
];
/// An upper-case variable may hold a secret if a part of its name, between underscores, has one of these endings.
/// Examples are `STRIPE_KEY` and `SECRET_KEY_BASE`.
const SECRET_PARTS: &[&str] = &[
    "KEY",
    "KEYS",
    "TOKEN",
    "TOKENS",
    "SECRET",
    "SECRETS",
    "PASSWORD",
    "PASS",
    "PW",
    "AUTH",
    "CRED",
    "CREDS",
    "CREDENTIAL",
    "CREDENTIALS",
];
/// Parts of a name that overrule [`SECRET_PARTS`], as in `CACHE_KEY` and `TOKEN_FILE`.
const HARMLESS_PARTS: &[&str] = &["CACHE", "PUBLIC", "IDEMPOTENCY", "ID", "FILE", "PATH", "DIR", "SHA", "HASH"];

/// How strongly a name suggests that its value is a secret.
#[derive(PartialEq)]
enum Secrecy {
    Certain,
    /// The value counts as a secret only if it also passes [`is_scrambled`].
    Possible,
}

/// The credentials in `text`, in order and without overlaps.
pub fn find(text: &str) -> impl Iterator<Item = Secret> {
    let mut next = 0;
    words(text).filter(|word| may_begin_secret(text.as_bytes(), word)).filter_map(move |Range { start, end }| {
        if start < next {
            return None;
        }
        let (word, rest) = (&text[start..end], &text[start..]);
        let Secret { kind, range } = (token(word, rest).or_else(|| private_key(rest)))
            .or_else(|| url_password(word, rest))
            .or_else(|| named_value(word, rest))?;
        next = start + range.end;
        Some(Secret { kind, range: start + range.start..next })
    })
}

/// `text` with `[masked]` in place of each credential.
pub fn mask(text: &str) -> Cow<'_, str> {
    let (mut masked, mut copied) = (String::new(), 0);
    for Secret { range, .. } in find(text) {
        masked.extend([&text[copied..range.start], "[masked]"]);
        copied = range.end;
    }
    if copied == 0 { text.into() } else { (masked + &text[copied..]).into() }
}

/// Whether a variable's value might be a credential. This says yes far more readily than [`find`] does, so use it where
/// leaving out a harmless value costs little.
pub fn may_be_secret(name: &str, value: &str) -> bool {
    let has_hint = ["KEY", "TOKEN", "SECRET", "PASS", "AUTH", "CRED"].iter().any(|hint| name.contains(hint));
    has_hint || secrecy(name).is_some() || is_scrambled(value) || find(value).next().is_some()
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}

fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    static IS_WORD: LazyLock<[bool; 256]> = LazyLock::new(|| std::array::from_fn(|byte| is_word((byte as u8).into())));
    let (is_word, mut next) = (&*IS_WORD, 0);
    text.as_bytes().split(|&byte| !is_word[usize::from(byte)]).filter_map(move |word| {
        let start = next;
        next += word.len() + 1;
        (!word.is_empty()).then(|| start..start + word.len())
    })
}

/// A quick test that rules out most words. A credential starts with a long word, a `--flag`, `Bearer`, or a word that
/// is followed by `=`, `:` or a quote.
fn may_begin_secret(text: &[u8], word: &Range<usize>) -> bool {
    word.len() >= SHORTEST_TOKEN
        || matches!(text[word.clone()], [b'-', b'-', ..] | [b'b' | b'B', b'e' | b'E', ..])
        || matches!(text[word.end..].iter().find(|&&byte| byte != b' '), Some(b'=' | b':' | b'"' | b'\''))
}

/// The leading characters of `text` for which `belongs` is true. At most 4,096 bytes are read, so that a search of a
/// long text takes linear time.
fn leading(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    let text = &text[..text.floor_char_boundary(4096)];
    &text[..text.find(|character| !belongs(character)).unwrap_or(text.len())]
}

/// Matches a signed web token, or one of [`TOKENS`], at the start of `text`. `word` is the first word of `text`.
fn token(word: &str, text: &str) -> Option<Secret> {
    if text.starts_with("eyJ") {
        let jwt = leading(text, |character| is_word(character) || character == '.').trim_end_matches('.');
        let signed = jwt.split('.').filter(|part| part.len() >= 10).count() >= 3;
        return signed.then_some(Secret { kind: "a signed web token", range: 0..jwt.len() });
    }
    let (kind, ..) = TOKENS.iter().find(|(_, prefixes, length)| {
        let mut bodies = prefixes
            .iter()
            .filter(|prefix| prefix.as_bytes()[0] == word.as_bytes()[0])
            .filter_map(|prefix| word.strip_prefix(prefix));
        bodies.any(|body| body.len() >= *length && !is_prose(body))
    })?;
    Some(Secret { kind, range: 0..word.len() })
}

/// Whether `value` is short words joined by `-`, `_` or `.`, as in `sk-learn-is-not-installed`.
fn is_prose(value: &str) -> bool {
    let is_plain = |part: &str| part.len() <= 2 || part.len() < 16 && part.chars().all(|c| c.is_ascii_alphabetic());
    value.split(['-', '_', '.']).all(is_plain)
}

fn private_key(text: &str) -> Option<Secret> {
    const TITLE_END: &str = "PRIVATE KEY-----";
    let title = leading(text.strip_prefix("-----BEGIN ")?, |character| character != '\n');
    let body = "-----BEGIN ".len() + title.find(TITLE_END)? + TITLE_END.len();
    let end = text[body..].find(TITLE_END).map_or(text.len(), |end| body + end + TITLE_END.len());
    Some(Secret { kind: "a private key", range: 0..end })
}

/// Matches the password in `scheme://user:password@host` at the start of `text`.
fn url_password(scheme: &str, text: &str) -> Option<Secret> {
    let rest = text[scheme.len()..].strip_prefix("://")?;
    let (login, _) = leading(rest, |character| character != '/' && !character.is_whitespace()).rsplit_once('@')?;
    let (user, password) = login.split_once(':')?;
    let start = text.len() - rest.len() + user.len() + 1;
    let is_real = password != user && !is_placeholder(password);
    if !is_real {
        return None;
    }
    Some(Secret { kind: "a password in an address", range: start..start + password.len() })
}

fn is_placeholder(value: &str) -> bool {
    value.starts_with(['$', '<', '{', '[', '%'])
        || value.chars().all(|character| matches!(character, '*' | 'x' | 'X' | '.' | '…'))
        || ["pass", "password", "secret", "token"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// Matches the value in `API_KEY=…`, `"password": "…"` or `Bearer …` at the start of `text`, whose first word is
/// `name`. A value that is an ordinary word, a path, a number or an expression does not match.
fn named_value(name: &str, text: &str) -> Option<Secret> {
    let gap = leading(&text[name.len()..], |character| matches!(character, '=' | ':' | '"' | '\'' | ' '));
    let is_assigned = gap.contains(['=', ':']) || name.starts_with("--");
    let secrecy = if name.eq_ignore_ascii_case("bearer") {
        Secrecy::Certain
    } else if is_assigned {
        secrecy(name)?
    } else {
        return None;
    };
    let start = name.len() + gap.len();
    let value = leading(&text[start..], |character| character.is_ascii_graphic() && !"\"'`,;&)".contains(character));
    let looks_random = value.len() >= 8
        && value.contains(|character: char| character.is_ascii_digit())
        && value.contains(|character: char| character.is_ascii_alphabetic())
        && !value.starts_with(['/', '.', '~'])
        && !value.contains(['(', '['])
        && !is_placeholder(value)
        && !is_prose(value)
        && (secrecy == Secrecy::Certain || is_scrambled(value));
    if !looks_random {
        return None;
    }
    Some(Secret { kind: "a named secret", range: start..start + value.len() })
}

fn secrecy(name: &str) -> Option<Secrecy> {
    let ends_with = |ending: &&str| {
        name.as_bytes()[name.len().saturating_sub(ending.len())..].eq_ignore_ascii_case(ending.as_bytes())
    };
    if SECRET_NAMES.iter().any(ends_with) || name.ends_with("_PASS") || name.ends_with("_PWD") {
        return Some(Secrecy::Certain);
    }
    let is_telling = |part: &str| SECRET_PARTS.iter().any(|ending| part.ends_with(ending));
    let is_telling_variable = || {
        !name.bytes().any(|byte| byte.is_ascii_lowercase())
            && name.split('_').any(is_telling)
            && !name.split('_').any(|part| HARMLESS_PARTS.contains(&part))
    };
    (["pass", "pwd"].iter().any(ends_with) || is_telling_variable()).then_some(Secrecy::Possible)
}

/// Whether `value` looks random: it has a long run that keeps switching between letters and digits. Commit hashes and
/// UUIDs do not count.
fn is_scrambled(value: &str) -> bool {
    value.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()).any(|run| {
        let is_hash = matches!(run.len(), 0..=12 | 40) && run.iter().all(u8::is_ascii_hexdigit);
        run.len() >= 10 && !is_hash && run.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).count() > 3
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_masked() {
        // Put together here, so that no scanner takes this file for a leak.
        let body = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
        for (before, secret, after) in [
            ("push with ", format!("ghp_{body}"), "."),
            ("key=", format!("sk-ant-api03-{body}"), ""),
            ("é ", format!("AKIA{}", body[..16].to_uppercase()), " é"),
            ("", format!("eyJ{body}.{body}.{body}"), "."),
            ("postgres://app:", "p@ss-w0rd".to_owned(), "@db/app"),
            ("export DB_PASSWORD=\"", "tr0ub4dor!".to_owned(), "\""),
            ("MYSQL_PWD=", "hunter22".to_owned(), " mysql"),
            ("DB_PASS=", "tr0ub4dor".to_owned(), ""),
            ("Uid=app;Pwd=", body[..12].to_owned() + "z", ";"),
            ("STRIPE_KEY=", body[..13].to_owned(), " npm test"),
            ("SECRET_KEY_BASE: ", body.to_owned(), ""),
            ("curl -H 'Authorization: Bearer ", body.to_owned(), "'"),
            ("", format!("-----BEGIN RSA {0}-----\n{body}\n-----END RSA {0}-----", "PRIVATE KEY"), "\nnext"),
        ] {
            assert_eq!(mask(&format!("{before}{secret}{after}")), format!("{before}[masked]{after}"));
        }
    }

    #[test]
    fn look_alikes_are_left() {
        for text in [
            "fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8",
            "session 3b33e7e5-7eae-4e42-aa9a-4a5704357434",
            "sk-learn-is-not-installed-on-the-runner, nor task-1234567890abcdefghijklmnop",
            "npm_config_offline_prefer_local_cache_always=true",
            "GITHUB_TOKEN=${{ secrets.TOKEN1 }} and password: required",
            "https://user:$TOKEN@example.com:8080/a and postgres://postgres:postgres@localhost",
            "the token: 12345678 characters; secret=/run/secrets/db1",
            r"PWD=/home/dev/app2 and PWD=C:\Users\dev2\app",
            "CACHE_KEY=v2, CACHE_KEY=linux-5d41402abc4b2a76b9719d911017c592 and SSH_KEY=id_ed25519",
            "BUILD_KEY=9fceb02d0ae598e95dc970b74767f19372d61af8 or BUILD_KEY=9fceb02d0ae5",
            "AUTH_PROVIDER=oauth2-proxy, first_pass=mem2reg-x86 and \"key\": \"a1B2c3D4e5F6g7H8\"",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
