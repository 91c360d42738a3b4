//! apt's sources files, in the one-line and the deb822 style.

use super::apt::Index;
use super::{deb822, files};
use crate::host;
use crate::tool::uri_without_credentials;
use percent_encoding::percent_decode_str;

/// One URI and suite of a `deb` entry.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub file: String,
    /// Of its line, or its paragraph.
    number: usize,
    pub uri: String,
    pub had_credentials: bool,
    pub suite: String,
    pub components: Vec<String>,
    pub architectures: Vec<String>,
    /// Paths and fingerprints, or a whole armored key.
    pub signed_by: String,
}

impl Entry {
    fn at(self, uri: &str, suite: &str) -> Self {
        let clean = uri_without_credentials(uri);
        let expand = |text: &str| text.replace("$(ARCH)", host::architecture());
        Self { had_credentials: clean != uri, uri: expand(&clean), suite: expand(suite), ..self }
    }

    fn gives(&self, index: &Index) -> bool {
        let plain = |text: &str| decoded(text).trim_end_matches('/').to_owned();
        // apt respells `file:///x` as `file:/x`.
        let place = |uri: &str| plain(uri).replacen(":///", ":/", 1);
        place(&self.uri) == place(&index.uri)
            && plain(&self.suite) == plain(&index.suite)
            && index.component.as_ref().is_none_or(|component| self.components.contains(component))
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// The entry from which apt made `index`.
pub fn entry_of(index: &Index) -> Result<Entry, String> {
    let (file, number) = index.entry.rsplit_once(':').ok_or("apt did not name the sources entry")?;
    let text = String::from_utf8_lossy(&files::read(file)?).into_owned();
    let entries = if file.ends_with(".sources") { paragraphs(&text) } else { lines(&text) };
    // The number only breaks ties: apt's releases differ on whether a paragraph of comments counts.
    let best = entries.into_iter().filter(|entry| entry.gives(index)).min_by_key(|e| Ok(e.number) != number.parse());
    best.map(|entry| Entry { file: file.to_owned(), ..entry }).ok_or_else(|| format!("no entry in {file} matches it"))
}

fn paragraphs(text: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    for (number, fields) in (1..).zip(deb822::parse(text)) {
        let switch = fields.text("Enabled").to_lowercase();
        if ["no", "false", "without", "off", "disable", "0"].contains(&switch.as_str())
            || !fields.words("Types").iter().any(|kind| kind == "deb")
        {
            continue;
        }
        let shared = Entry {
            number,
            components: fields.words("Components"),
            architectures: restriction(["", "-Add", "-Remove"].map(|end| fields.text(&format!("Architectures{end}")))),
            signed_by: fields.text("Signed-By"),
            ..Entry::default()
        };
        for uri in fields.words("URIs") {
            entries.extend(fields.words("Suites").iter().map(|suite| shared.clone().at(&uri, suite)));
        }
    }
    entries
}

fn lines(text: &str) -> Vec<Entry> {
    let entry = |(number, line): (usize, &str)| {
        let mut words = words(line).into_iter().peekable();
        words.next().filter(|kind| kind == "deb")?;
        let options = words.next_if(|word| word.starts_with('[')).unwrap_or_default();
        let option = |start: &str| {
            let mut all = options.trim_matches(['[', ']']).split_whitespace();
            all.rfind(|option| option.starts_with(start)).map_or(String::new(), |found| decoded(&found[start.len()..]))
        };
        let (uri, suite) = (words.next()?, words.next()?);
        let (architectures, signed_by) = (restriction(["arch=", "arch+=", "arch-="].map(option)), option("signed-by="));
        Some(
            Entry { number, components: words.collect(), architectures, signed_by, ..Entry::default() }
                .at(&uri, &suite),
        )
    };
    (1..).zip(text.lines()).filter_map(entry).collect()
}

/// The words before any comment. Quotes and square brackets each hold a word together.
fn words(line: &str) -> Vec<String> {
    let (mut words, mut word, mut quoted, mut bracketed) = (Vec::new(), String::new(), false, false);
    for c in line.chars() {
        match c {
            '#' if !bracketed => break,
            '"' => quoted = !quoted,
            _ if c.is_whitespace() && !quoted && !bracketed => words.push(std::mem::take(&mut word)),
            _ => {
                bracketed = c == '[' || bracketed && c != ']';
                word.push(c);
            }
        }
    }
    words.into_iter().chain([word]).filter(|word| !word.is_empty()).collect()
}

/// The architectures that an entry is limited to; none if it takes the machine's.
fn restriction([listed, added, removed]: [String; 3]) -> Vec<String> {
    let names = |list: &str| -> Vec<String> { list.replace(',', " ").split_whitespace().map(str::to_owned).collect() };
    if listed.is_empty() {
        return Vec::new();
    }
    [names(&listed), names(&added)].concat().into_iter().filter(|name| !names(&removed).contains(name)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_styles_say_the_same() {
        let one_line = "deb-src http://v.example s main\n\
            deb [ arch=amd64,i386 arch-=i386 signed-by=/k.gpg ]\t\"http://u:p w@v.example\" s main extra # old\ndeb\ndeb [";
        let deb822 = "Types: deb\nURIs: http://off.example\nSuites: s\nEnabled: No\n\n# note\n\n\
            types: deb-src deb\r\nURIs: http://u:p@v.example\n# Suites: t\nSuites: s\nComponents: main\n extra\n\
            Architectures: amd64\nSigned-By: /k.gpg";
        let expected = [Entry {
            file: String::new(),
            number: 2,
            uri: "http://v.example".into(),
            had_credentials: true,
            suite: "s".into(),
            components: vec!["main".into(), "extra".into()],
            architectures: vec!["amd64".into()],
            signed_by: "/k.gpg".into(),
        }];
        assert_eq!(lines(one_line), expected);
        assert_eq!(paragraphs(deb822), expected);
    }
}
