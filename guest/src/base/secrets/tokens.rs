//! Finds the credentials that can be told by themselves: issued tokens and private keys.

use super::Secret;
use super::values::{is_prose, is_scrambled, is_variable, is_word, leading};

/// Tokens whose prefix shows who issued them. Each entry has a description, the prefixes, and the fewest characters
/// that follow the prefix.
#[rustfmt::skip]
const TOKENS: &[(&str, &[&str], usize)] = &[
    ("an AWS access key", &["AKIA", "ASIA", "ABIA", "ACCA"], 16),
    ("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 20),
    ("a GitLab token", &["glpat-", "glptt-", "gldt-", "glrt-", "glcbt-", "gloas-"], 20),
    ("a Google key", &["AIza", "GOCSPX-", "ya29."], 28),
    ("a package registry token", &["npm_", "pypi-AgE", "hf_", "rubygems_"], 30),
    ("a Slack token", &["xoxa-", "xoxb-", "xoxc-", "xoxe-", "xoxp-", "xoxr-", "xoxs-", "xapp-"], 10),
    ("a Stripe key", &["sk_live_", "rk_live_", "sk_test_", "rk_test_", "whsec_"], 16),
    ("an API key", &["sk-"], 20),
];

/// The prefixes of other issuers' tokens. Several also begin ordinary words, so what follows must look random.
#[rustfmt::skip]
const OTHER_PREFIXES: &[&str] = &[
    "AGE-SECRET-KEY-", "AKCp", "ATATT", "ATBB", "CCIPAT_", "HRKU-", "NRAK-", "PMAK-", "SG.", "SK", "bkua_", "cio", "dapi",
    "dckr_pat_", "doo_v1_", "dop_v1_", "dp.pt.", "dp.st.", "figd_", "fo1_", "glc_", "glsa_", "gsk_", "hvb.", "hvs.", "key-",
    "lin_api_", "lsv2_", "nfp_", "ntn_", "ops_", "oy2", "pplx-", "pscale_", "pul-", "r8_", "sb_secret_", "sbp_", "secret_",
    "shpat_", "shpca_", "shppa_", "shpss_", "sntrys_", "sntryu_", "sq0atp-", "sq0csp-", "sqp_", "squ_", "tskey-", "xai-",
    "xkeysib-",
];
const SHORTEST_OTHER_BODY: usize = 20;

/// No token is shorter than this.
const SHORTEST_TOKEN: usize = 15;

/// Matches a token at the start of `text`, whose first word is `word`.
pub fn token(word: &str, text: &str) -> Option<Secret> {
    if !text.as_bytes().get(..SHORTEST_TOKEN)?.iter().all(|&byte| is_word(byte.into()) || matches!(byte, b'.' | b':')) {
        return None;
    }
    let with_dots = || leading(text, |character| is_word(character) || character == '.').trim_end_matches('.');
    let after = |prefix: &str| {
        if prefix.as_bytes()[0] != word.as_bytes()[0] {
            return None;
        }
        let whole = if prefix.contains('.') && text.starts_with(prefix) { with_dots() } else { word };
        whole.strip_prefix(prefix).map(|body| (body, 0..whole.len()))
    };
    if word.starts_with("eyJ") {
        let is_signed = with_dots().split('.').filter(|part| part.len() >= 10).count() >= 3;
        return is_signed.then(|| Secret { kind: "a signed web token", range: 0..with_dots().len() });
    }
    for &(kind, prefixes, length) in TOKENS {
        for (body, range) in prefixes.iter().filter_map(|prefix| after(prefix)) {
            if body.len() >= length && !is_prose(body) && !(body.contains('_') && is_variable(body)) {
                return Some(Secret { kind, range });
            }
        }
    }
    for (body, range) in OTHER_PREFIXES.iter().filter_map(|prefix| after(prefix)) {
        // Some issuers' tokens are 40 hex digits, which would pass for a commit hash without the prefix.
        let is_hex = body.len() >= 32 && body.bytes().all(|byte| byte.is_ascii_hexdigit());
        if body.len() >= SHORTEST_OTHER_BODY && (is_hex || is_scrambled(body)) {
            return Some(Secret { kind: "an access token", range });
        }
    }
    telegram_token(word, text)
}

/// Matches a bot's number, a colon and its key.
fn telegram_token(word: &str, text: &str) -> Option<Secret> {
    let key = leading(text[word.len()..].strip_prefix(":AA")?, is_word);
    let is_number = word.trim_start_matches("bot").bytes().all(|byte| byte.is_ascii_digit());
    (is_number && key.len() >= 30)
        .then(|| Secret { kind: "a bot token", range: 0..word.len() + ":AA".len() + key.len() })
}

/// Matches a key in PEM or in PGP's armour at the start of `text`. A key without an end line takes the rest of the text.
pub fn private_key(text: &str) -> Option<Secret> {
    const START: &str = "-----BEGIN ";
    let title = leading(text.strip_prefix(START)?, |character| character != '\n');
    let ending = ["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"].into_iter().find(|ending| title.contains(ending))?;
    let body = START.len() + title.find(ending)? + ending.len();
    let end = text[body..].find(ending).map_or(text.len(), |end| body + end + ending.len());
    Some(Secret { kind: "a private key", range: 0..end })
}
