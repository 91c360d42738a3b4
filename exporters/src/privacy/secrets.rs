//! Private keys, and tokens whose issuers give them a recognisable form.

use super::credentials::{has_netrc_entry, has_password_in_address};
use memchr::memmem;

/// What it is, how it starts, and how many token characters at least follow.
const TOKENS: [(&str, &[&str], usize); 12] = [
    ("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 36),
    ("a GitLab token", &["glpat-"], 20),
    ("a Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-"], 20),
    ("a Google API key", &["AIza"], 35),
    ("a Google OAuth token", &["ya29.", "GOCSPX-"], 28),
    ("an Anthropic API key", &["sk-ant-"], 30),
    ("an OpenAI API key", &["sk-proj-", "sk-svcacct-"], 30),
    ("a Stripe key", &["sk_live_", "rk_live_"], 20),
    ("a Hugging Face token", &["hf_"], 34),
    ("an npm token", &["npm_"], 36),
    ("a PyPI token", &["pypi-AgE"], 50),
    ("an age secret key", &["AGE-SECRET-KEY-1"], 58),
];

/// A run of token characters is not followed further than this.
const LONG_RUN: usize = 256;

/// The kind of the first secret in `bytes`; never its value.
pub fn find_secret(bytes: &[u8]) -> Option<&'static str> {
    if bytes.len() < 20 {
        return None;
    }
    let after = |prefix: &'static str| {
        // Inside a longer run of base64 any four letters occur by chance. An escaped line break still parts words.
        let starts_word = move |at: &usize| !matches!(bytes[..*at], [.., before, last] if before != b'\\' && (last.is_ascii_alphanumeric() || last == b'+'));
        let is_distinct = prefix.ends_with(['_', '-']) && prefix.len() > 3;
        memmem::find_iter(bytes, prefix)
            .filter(move |at| is_distinct || starts_word(at))
            .map(move |at| &bytes[at + prefix.len()..])
    };
    let run = |rest: &[u8], fits: fn(&u8) -> bool| rest.iter().take(LONG_RUN).take_while(|byte| fits(byte)).count();
    let is_token = |prefix: &str, rest: &[u8], least: usize| {
        let token = &rest[..run(rest, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))];
        // A long identifier such as `npm_config_fetch_retry_maxtimeout` is words; a token is not.
        let is_words = token.split(|&byte| byte == b'_').count() > 3 && !token.iter().any(u8::is_ascii_digit);
        // A long run is base64, if that could hold the prefix by chance. Google's and PyPI's tokens can be as long.
        let is_chance = token.len() == LONG_RUN && prefix.len() <= 5 && !prefix.contains('.');
        token.len() >= least && !is_words && !is_chance
    };
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    let has_body =
        |rest: &[u8]| rest[..rest.len().min(400)].split(|byte| !is_base64(byte)).any(|line| line.len() >= 24);
    let mut armored = ["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----", "PuTTY-User-Key-File-"]
        .into_iter()
        .flat_map(|mark| memmem::find_iter(bytes, mark).map(move |at| &bytes[at + mark.len()..]));
    if armored.any(has_body) || is_der_key(bytes) {
        return Some("a private key");
    }
    let is_key_id =
        |rest: &[u8]| run(rest, u8::is_ascii_alphanumeric) == 16 && !rest[..16].iter().any(u8::is_ascii_lowercase);
    if ["AKIA", "ASIA"].into_iter().flat_map(after).any(is_key_id) {
        return Some("an AWS access key");
    }
    let found = TOKENS.iter().find(|(_, prefixes, least)| {
        prefixes.iter().any(|prefix| after(prefix).any(|rest| is_token(prefix, rest, *least)))
    });
    (found.map(|(kind, ..)| *kind))
        .or_else(|| has_password_in_address(bytes).then_some("a password in a URL"))
        .or_else(|| has_netrc_entry(bytes).then_some("a stored password"))
}

/// A whole file that is one unencrypted PKCS #8, RSA or EC key. Only whole files count, since NSS's `key4.db` holds a
/// password check of much the same form that is no key.
fn is_der_key(bytes: &[u8]) -> bool {
    let (length, body) = match bytes {
        [0x30, 0x82, high, low, body @ ..] => (usize::from(*high) << 8 | usize::from(*low), body),
        [0x30, 0x81, length, body @ ..] | [0x30, length, body @ ..] => (usize::from(*length), body),
        _ => return false,
    };
    length == body.len()
        && matches!(body, [2, 1, 0, 0x30, _, 6, ..] | [2, 1, 0, 2, 0x81 | 0x82, ..] | [2, 1, 1, 4, 32 | 48 | 66, ..])
}
