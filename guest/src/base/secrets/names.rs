//! Finds a value by the name before it: a variable, a key of JSON or YAML, an option, a header or a query's parameter.

use super::Secret;
use super::values::{is_mixed, is_placeholder, is_prose, is_scrambled, is_variable, is_word, leading};

/// A name with one of these endings certainly names a secret. Its case, `_` and `-` do not matter.
#[rustfmt::skip]
const SECRET_NAMES: &[&str] = &[
    "password", "passwd", "passphrase", "passcode", "secret", "token", "apikey", "accesskey", "secretkey", "privatekey",
    "accountkey", "authkey", "masterkey", "signingkey", "encryptionkey", "subscriptionkey",
];
/// The names of the secrets that people make up, and that need not look random.
const PASSWORD_NAMES: &[&str] = &["password", "passwd", "passphrase", "passcode", "pwd"];
/// A name with one of these endings may name a secret.
const DOUBTFUL_NAMES: &[&str] = &["pass", "pwd", "auth", "authorization", "credentials", "session", "sessionid", "sid"];
/// An upper-case variable may hold a secret if a part of its name, between underscores, has one of these endings.
/// Examples are `STRIPE_KEY` and `SECRET_KEY_BASE`.
#[rustfmt::skip]
const SECRET_PARTS: &[&str] = &[
    "KEY", "KEYS", "TOKEN", "TOKENS", "SECRET", "SECRETS", "PASSWORD", "PASS", "PW", "PAT", "AUTH", "CRED", "CREDS",
    "CREDENTIAL", "CREDENTIALS",
];
/// Parts of a name that overrule [`SECRET_PARTS`], as in `CACHE_KEY` and `TOKEN_FILE`.
const HARMLESS_PARTS: &[&str] = &["CACHE", "PUBLIC", "IDEMPOTENCY", "ID", "FILE", "PATH", "DIR", "SHA", "HASH"];
/// Names that may hold a secret when they are the parameter of a query.
const QUERY_NAMES: &[&str] = &["key", "sig", "signature", "code"];

/// What may stand once between a name and its value: a word of a sentence, a comma between arguments, XML's attribute, or a colour's end.
const LINKS: [&str; 5] = ["is ", "to ", ", '", "value=", "\x1b[0m"];
const SHORTEST_VALUE: usize = 8;

/// How strongly a name suggests that its value is a secret.
#[derive(PartialEq)]
pub enum Secrecy {
    Certain,
    /// The value counts as a secret only if it also passes [`is_scrambled`].
    Possible,
}

/// Matches the value in `API_KEY=…`, `"password": "…"` or `Bearer …` at the start of `text`, whose first word is
/// `name`. A value that is an ordinary word, a path, a number or an expression does not match.
pub fn labelled_value(before: &str, name: &str, text: &str) -> Option<Secret> {
    let start = text.len() - after_gap(&text[name.len()..]).len();
    let value = leading(&text[start..], is_in_value);
    let secret = Secret { kind: "a named secret", range: start..start + value.len() };
    if start == name.len() || value.len() < SHORTEST_VALUE {
        return None;
    }
    if is_header_credential(name, value) && follows_authorization(before) {
        return Some(secret);
    }
    let is_variable_at_host = value.split_once('@').is_some_and(|(login, _)| login.contains('_') && is_variable(login));
    if !is_mixed(value) || value.starts_with(['/', '.', '~', '@']) || is_variable_at_host {
        return None;
    }
    let is_assigned = text[name.len()..start].contains(['=', ':', '>']) || name.starts_with("--");
    let is_sql = name == "BY" && before.ends_with("IDENTIFIED ");
    let is_password = has_ending(name, PASSWORD_NAMES) && is_like_password(value);
    let secrecy = if is_sql || is_password || name.eq_ignore_ascii_case("bearer") {
        Secrecy::Certain
    } else if is_assigned && before.ends_with(['?', '&']) && has_ending(name, QUERY_NAMES) {
        secrecy(name).unwrap_or(Secrecy::Possible)
    } else if is_assigned {
        secrecy(name)?
    } else if has_ending(name, SECRET_NAMES) {
        // As in `.netrc`, in `aws configure set NAME VALUE` and in a sentence.
        Secrecy::Possible
    } else {
        return None;
    };
    let is_secret = !value.contains(['(', '['])
        && !is_placeholder(value)
        && !is_prose(value)
        && (secrecy == Secrecy::Certain || is_scrambled(value));
    is_secret.then_some(secret)
}

pub fn secrecy(name: &str) -> Option<Secrecy> {
    if has_ending(name, SECRET_NAMES) || name.ends_with("_PASS") || name.ends_with("_PWD") {
        return Some(Secrecy::Certain);
    }
    let is_telling = |part: &str| SECRET_PARTS.iter().any(|ending| part.ends_with(ending));
    let is_telling_variable = !name.bytes().any(|byte| byte.is_ascii_lowercase())
        && name.split('_').any(is_telling)
        && !name.split('_').any(|part| HARMLESS_PARTS.contains(&part));
    if is_telling_variable || has_ending(name, DOUBTFUL_NAMES) { Some(Secrecy::Possible) } else { None }
}

/// Whether `character` may stand between a name and its value, in shell, JSON (escaped too), YAML, XML or Markdown.
fn is_gap(character: char) -> bool {
    matches!(character, '=' | ':' | '>' | '"' | '\'' | '`' | '\\' | '*' | ' ' | '\t')
}

fn is_in_value(character: char) -> bool {
    character.is_ascii_graphic() && !matches!(character, '"' | '\'' | '`' | ',' | ';' | '&' | ')' | '\\' | '<')
}

/// `text` from where a value would start, if a name came just before it.
fn after_gap(text: &str) -> &str {
    let skip_gap = |text: &str| leading(text, is_gap).len();
    let rest = &text[skip_gap(text)..];
    match LINKS.iter().find_map(|link| rest.strip_prefix(link)) {
        Some(linked) => &linked[skip_gap(linked)..],
        None => rest,
    }
}

/// Whether `value` is made as people make a password: of both cases, and in one piece.
fn is_like_password(value: &str) -> bool {
    let has_both_cases = value.contains(char::is_uppercase) && value.contains(char::is_lowercase);
    has_both_cases && !value.trim_end_matches('.').contains(['-', '_', '.', '/'])
}

/// Whether `name` ends in one of the lower-case `endings`, in any case and apart from `_` and `-`.
fn has_ending(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| {
        let mut letters = name.bytes().rev().filter(u8::is_ascii_alphanumeric);
        ending.bytes().rev().all(|wanted| letters.next().is_some_and(|letter| letter.to_ascii_lowercase() == wanted))
    })
}

/// Whether `before` ends with the name of an `Authorization` header.
fn follows_authorization(before: &str) -> bool {
    let name = before.trim_end_matches(is_gap);
    name.ends_with(is_word) && before[name.len()..].contains([':', '=']) && has_ending(name, &["authorization"])
}

/// Whether `scheme value` is a header's credential, as `Basic dXNlcjpwdw==` is and `Basic authentication` is not.
fn is_header_credential(scheme: &str, value: &str) -> bool {
    let is_scheme =
        ["basic", "bearer", "token", "apikey", "bot"].iter().any(|known| scheme.eq_ignore_ascii_case(known));
    let has_both_cases = || value[1..].contains(char::is_uppercase) && value.contains(char::is_lowercase);
    is_scheme && !is_placeholder(value) && (has_both_cases() || is_mixed(value) && !is_prose(value))
}
