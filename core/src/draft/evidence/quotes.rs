//! Tells what a prompt quotes from the instruction around it.

/// Each opening mark, and the marks that close it.
const MARKS: [(char, &str); 8] =
    [('"', "\"”"), ('“', "”\""), ('„', "“”\""), ('«', "»"), ('「', "」"), ('`', "`"), ('\'', "'"), ('‘', "’'")];

/// The instruction, with a space for each quotation, and the quotations. An apostrophe, an inch mark and a mark that
/// nothing closes are ordinary text, as is any other kind of mark inside a quotation.
pub fn split(text: &str) -> (String, Vec<&str>) {
    let (mut instruction, mut quoted, mut rest) = (String::new(), Vec::new(), text);
    let mut marks = MARKS.to_vec();
    while let Some(next) = rest.chars().next() {
        rest = &rest[next.len_utf8()..];
        let may_open =
            !instruction.ends_with(|c: char| c.is_ascii_alphanumeric() || is_single(next) && c.is_alphabetic());
        let mark = marks.iter().position(|(opening, _)| may_open && *opening == next);
        match mark.map(|at| (at, closing(rest, marks[at].1))) {
            Some((_, Some((inside, after)))) => {
                quoted.push(inside);
                instruction.push(' ');
                rest = after;
            }
            Some((at, None)) => {
                // No later one is closed either, so none is looked for again.
                marks.remove(at);
                instruction.push(next);
            }
            None => instruction.push(next),
        }
    }
    (instruction, quoted)
}

fn is_single(mark: char) -> bool {
    matches!(mark, '\'' | '‘' | '’')
}

/// `text` before and after the first of `marks` that is not an apostrophe inside a word.
fn closing<'a>(text: &'a str, marks: &str) -> Option<(&'a str, &'a str)> {
    text.char_indices().filter(|(_, c)| marks.contains(*c)).find_map(|(at, mark)| {
        let after = &text[at + mark.len_utf8()..];
        (!is_single(mark) || !after.starts_with(char::is_alphanumeric)).then_some((&text[..at], after))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn apostrophes_and_inches_quote_nothing() {
        for (prompt, quoted) in [
            ("Add \"the kids' shoes\" last.", &["the kids' shoes"][..]),
            ("Sort the players' and coaches' names last.", &[]),
            ("Add 'don't forget', ‘it’s late’ and „Käse“ last.", &["don't forget", "it’s late", "Käse"]),
            ("Put 5\" nails and 3\" screws in \"Shed\" last.", &["Shed"]),
            ("Add the '90s and \"one last.", &[]),
        ] {
            let (instruction, found) = super::split(prompt);
            assert_eq!(found, quoted, "{prompt}");
            assert!(instruction.ends_with(" last."), "{instruction}");
        }
    }
}
