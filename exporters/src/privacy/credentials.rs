//! Passwords in addresses, and in the files in which curl and git keep them.

use deskcap_core::paths::file_name;
use memchr::memmem;

/// What manuals and templates write in a password's place.
const PLACEHOLDERS: [&str; 7] = ["pass", "passwd", "password", "pwd", "secret", "token", "pw"];

fn is_placeholder(password: &[u8]) -> bool {
    PLACEHOLDERS.iter().any(|word| password.eq_ignore_ascii_case(word.as_bytes()))
        || matches!(password, [b'$', ..] | [b'%', b's' | b'(' | b'0'..=b'9'])
        || password.iter().all(|byte| matches!(byte, b'*' | b'x' | b'X' | b'.'))
}

/// What stands between `://` and the `@` before the host, in each address that has one.
fn user_parts(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    memmem::find_iter(bytes, "://").filter_map(|at| {
        let rest = &bytes[at + 3..];
        let fits = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-._~%!$&*+=:@".contains(byte);
        let authority = &rest[..rest.iter().take(1024).take_while(fits).count()];
        let end = memchr::memrchr(b'@', authority)?;
        authority.get(end + 1).is_some_and(u8::is_ascii_alphanumeric).then(|| &authority[..end])
    })
}

pub fn has_password_in_address(bytes: &[u8]) -> bool {
    user_parts(bytes).any(|user| memchr::memchr(b':', user).is_some_and(|at| !is_placeholder(&user[at + 1..])))
}

/// `machine HOST login NAME password WORD`, in either order of the last two pairs.
pub fn has_netrc_entry(bytes: &[u8]) -> bool {
    memmem::find_iter(bytes, "machine").any(|at| {
        let near = &bytes[at..bytes.len().min(at + 512)];
        let words: Vec<&[u8]> = near.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).take(6).collect();
        match words[..] {
            [b"machine", _, b"login", _, b"password", word] | [b"machine", _, b"password", word, b"login", _] => {
                !is_placeholder(word) && !word.starts_with(b"<")
            }
            _ => false,
        }
    })
}

/// In a file that is there to hold credentials, anything that could be one is.
pub fn in_store(path: &str, bytes: &[u8]) -> Option<&'static str> {
    let has_one = match file_name(path) {
        ".netrc" | "_netrc" => bytes.split(u8::is_ascii_whitespace).any(|word| word == b"password"),
        name if name == ".git-credentials" || path.ends_with("git/credentials") => user_parts(bytes).next().is_some(),
        _ => false,
    };
    has_one.then_some("a stored password")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_told_from_a_port_a_name_and_a_placeholder() {
        for text in
            ["url = https://mo:h%40x1@git.example/a", "\"postgres://app:p@ss1@db:5432/x\"", "redis://:k3y@cache"]
        {
            assert!(has_password_in_address(text.as_bytes()), "{text}");
        }
        let harmless = [
            "https://example.org:8080/a@b",
            "ssh://git@example.org:22/a",
            "https://user:password@example.org",
            "https://me:$TOKEN@example.org",
            "https://me:****@example.org",
            "ftp://%s:%s@host",
            "http://a:80,mail:me@example.org",
        ];
        for text in harmless {
            assert!(!has_password_in_address(text.as_bytes()), "{text}");
        }
    }

    #[test]
    fn a_netrc_is_known_by_its_content_or_its_name() {
        assert!(has_netrc_entry(b"machine a.example\n  login mo\n  password h4x\n"));
        assert!(!has_netrc_entry(b"the machine asks for login and password"));
        assert!(in_store(".netrc", b"default password secret").is_some());
        assert!(in_store("a/.git-credentials", b"https://abc123@git.example\n").is_some());
        assert_eq!((in_store(".netrc", b"machine a login b"), in_store("a.txt", b"password b")), (None, None));
    }
}
