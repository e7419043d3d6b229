//! Finds the passwords that well-known programs take as options, such as `mysql -pSECRET`.
//!
//! A command may stand in the middle of a sentence or of JSON, where the shell's grammar does not hold. So its words are
//! split at spaces and quotes only.

use std::ops::Range;

use super::Secret;
use super::values::{is_placeholder, is_variable, leading};

/// How a program's option holds a password.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `-p SECRET`, `-pSECRET` or `--pass=SECRET`.
    Value,
    /// Only `-pSECRET`. Without a value, the option asks for one.
    Attached,
    /// Like `Value`, but only after the subcommand `login`.
    AtLogin,
    /// The value is a user's name, this character, and the password.
    AfterUser(char),
}

/// The options that take a password. `names` finds those that say so, such as `--password`.
fn password_options(program: &str) -> Option<(&'static [&'static str], Form)> {
    Some(match program {
        "curl" => (&["-u", "--user", "-U", "--proxy-user"], Form::AfterUser(':')),
        "http" | "https" | "xh" => (&["-a", "--auth"], Form::AfterUser(':')),
        "lftp" => (&["-u"], Form::AfterUser(',')),
        "smbclient" | "rpcclient" => (&["-U", "--user"], Form::AfterUser('%')),
        "mysql" | "mysqldump" | "mysqladmin" | "mysqlimport" | "mariadb" | "mariadb-dump" => (&["-p"], Form::Attached),
        "7z" | "7za" | "rar" | "unrar" => (&["-p"], Form::Attached),
        "az" | "buildah" | "cf" | "docker" | "helm" | "oc" | "podman" | "skopeo" => (&["-p"], Form::AtLogin),
        "mongo" | "mongosh" | "mongodump" | "mongorestore" | "cqlsh" | "sshpass" | "twine" => (&["-p"], Form::Value),
        "bcp" | "ipmitool" | "mosquitto_pub" | "mosquitto_sub" | "sqlcmd" | "unzip" | "zip" => (&["-P"], Form::Value),
        "ldapadd" | "ldapmodify" | "ldapsearch" | "ldapwhoami" | "security" => (&["-w"], Form::Value),
        "redis-cli" | "valkey-cli" => (&["-a", "--pass"], Form::Value),
        "jarsigner" | "keytool" => (&["-storepass", "-keypass"], Form::Value),
        "openssl" => (&["-pass", "-passin", "-passout"], Form::AfterUser(':')),
        _ => return None,
    })
}

/// The passwords in the command at the start of `text`, whose first word is `program`.
pub fn passwords(program: &str, text: &str) -> Vec<Secret> {
    let Some((options, form)) = password_options(program) else { return Vec::new() };
    if !text[program.len()..].starts_with([' ', '.']) {
        return Vec::new();
    }
    let words = words(text);
    if form == Form::AtLogin && words.iter().all(|word| &text[word.clone()] != "login") {
        return Vec::new();
    }
    let mut found = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let Some(attached) = options.iter().find_map(|option| text[word.clone()].strip_prefix(option)) else {
            continue;
        };
        let mut range = match words.get(index + 1) {
            Some(next) if attached.is_empty() && form != Form::Attached => next.clone(),
            _ => word.end - attached.trim_start_matches('=').len()..word.end,
        };
        if let Form::AfterUser(separator) = form {
            let Some((user, password)) = text[range.clone()].split_once(separator) else { continue };
            if user == password || ["env", "file", "fd"].contains(&user) {
                continue;
            }
            range.start += user.len() + 1;
        }
        let range = unquoted(text, range);
        if is_password(&text[range.clone()]) {
            found.push(Secret { kind: "a password in a command", range });
        }
    }
    found
}

/// The words of the command at the start of `text`. A quoted part may have spaces, and a lone quote is a letter.
fn words(text: &str) -> Vec<Range<usize>> {
    let line = leading(text, |_| true);
    let (mut words, mut start, mut quote) = (Vec::new(), 0, None);
    for (at, character) in line.char_indices().chain([(line.len(), '`')]) {
        let is_continued = character == '\n' && line[..at].trim_end_matches('\r').ends_with('\\');
        let is_end =
            character == '`' || character == '\n' && !is_continued || quote.is_none() && "|;&".contains(character);
        if is_end || quote.is_none() && character.is_ascii_whitespace() {
            words.extend(Some(start..at).filter(|word| !word.is_empty()));
            start = at + 1;
        } else if quote == Some(character) {
            quote = None;
        } else if quote.is_none() && matches!(character, '"' | '\'') && line[at + 1..].contains(character) {
            quote = Some(character);
        }
        if is_end {
            break;
        }
    }
    words
}

/// `range` without the quotes around it, and without the punctuation of a sentence that ends there.
fn unquoted(text: &str, range: Range<usize>) -> Range<usize> {
    let opened = text[range.clone()].trim_start_matches(['"', '\'', '\\']);
    let start = range.end - opened.len();
    start..start + opened.trim_end_matches(['"', '\'', '\\', '.', ',', ')', '}']).len()
}

/// Whether an option's value is a real password. A plain word or a port is more likely the rest of a sentence.
fn is_password(value: &str) -> bool {
    let is_word =
        value.chars().all(|character| matches!(character, 'a'..='z' | '-' | '_' | '\'') || !character.is_ascii());
    let is_port = value.parse::<u16>().is_ok();
    value.len() >= 4
        && !is_word
        && !is_port
        && !is_variable(value)
        && !is_placeholder(value)
        && !value.starts_with(['-', '/'])
}
