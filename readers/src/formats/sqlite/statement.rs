//! SQL as words, so that two spellings of one definition read alike.

/// Keywords and names are lowercase and unquoted, as SQLite compares them. A string keeps its quotes and its case.
pub fn words(sql: &str) -> Vec<String> {
    let (mut found, mut rest) = (Vec::new(), sql.trim_start());
    let is_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$');
    while let Some(first) = rest.chars().next() {
        let up_to = |end: &str, from: usize| rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len());
        let length = match first {
            '-' if rest.starts_with("--") => up_to("\n", 2),
            '/' if rest.starts_with("/*") => up_to("*/", 2),
            '\'' => up_to("'", 1),
            '"' => up_to("\"", 1),
            '`' => up_to("`", 1),
            '[' => up_to("]", 1),
            _ => rest.find(|c| !is_name(c)).unwrap_or(rest.len()).max(first.len_utf8()),
        };
        let (word, after) = rest.split_at(length);
        match first {
            '-' | '/' if length > 1 => {}
            ';' if after.trim().is_empty() => {}
            '\'' => found.push(word.to_owned()),
            '"' | '`' | '[' => found.push(word[1..].trim_end_matches(['"', '`', ']']).to_ascii_lowercase()),
            _ => found.push(word.to_ascii_lowercase()),
        }
        rest = after.trim_start();
    }
    found
}

/// The words from the first bracket to the one that closes it, without the two.
pub fn bracketed(words: &[String]) -> &[String] {
    let Some(start) = words.iter().position(|word| word == "(") else { return &[] };
    let mut depth = 0;
    let closes = |word: &String| {
        depth += i32::from(word == "(") - i32::from(word == ")");
        depth == 0
    };
    let length = words[start..].iter().position(closes).unwrap_or(words.len() - start);
    &words[start + 1..start + length]
}

/// The stretches between the commas that are in no bracket.
pub fn listed(words: &[String]) -> impl Iterator<Item = &[String]> {
    let mut depth = 0;
    words.split(move |word| {
        depth += i32::from(word == "(") - i32::from(word == ")");
        depth == 0 && word == ","
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoting_case_spacing_and_comments_do_not_count_but_strings_do() {
        let plain = words("select a from t where b = 'X'");
        assert_eq!(
            words("SELECT \"A\" /* all */ FROM [t]\n WHERE `b`='X'; -- done"),
            words("select a from t where b = 'X';-- x")
        );
        assert_eq!(words("SELECT \"A\" /* all */ FROM [t]\n WHERE `b`='X';"), plain);
        assert_ne!(words("select a from t where b = 'x'"), plain);
        let table = words("create table t (a check (a in (1, 2)), b");
        assert_eq!(listed(bracketed(&table)).map(<[String]>::len).collect::<Vec<_>>(), [11, 1]);
    }
}
