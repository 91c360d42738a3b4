use super::splice::Splice;
use crate::limits::{PAIR_COST, text_cost};
use deskcap_core::reader::{Claim, Descriptor, Driver, Edit, Reader, Rewritten, Shape, Source, ViewError};
use deskcap_core::value::Value;

struct KeyFile;
deskcap_core::register_reader!(KeyFile);

enum Line<'a> {
    Blank,
    Comment(&'a str),
    Group(&'a str),
    Key(&'a str, &'a str),
    Other,
}

fn classify(line: &str) -> Line<'_> {
    let line = line.trim();
    if line.is_empty() {
        Line::Blank
    } else if line.starts_with(['#', ';']) {
        Line::Comment(line)
    } else if let Some(rest) = line.strip_prefix('[') {
        // KDE nests groups as `[a][b]`; `[[a]]` is TOML.
        rest.strip_suffix(']')
            .filter(|name| !name.is_empty() && !name.starts_with('['))
            .map_or(Line::Other, Line::Group)
    } else {
        let pair = line.split_once('=').filter(|(key, _)| !key.is_empty());
        pair.map_or(Line::Other, |(key, value)| Line::Key(key.trim_end(), value.trim_start()))
    }
}

impl Reader for KeyFile {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("keyfile", "INI and GLib key files: groups of key=value").rank(50).shape(Shape::Keys)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        let Some(text) = source.text else { return Claim::No };
        let lines = || super::lines(text).map(classify).filter(|line| !matches!(line, Line::Blank | Line::Comment(_)));
        if lines().take_while(|line| !matches!(line, Line::Other)).any(|line| matches!(line, Line::Group(_))) {
            return if source.has_extension(&["ini"]) { Claim::Likely } else { Claim::Possible };
        }
        // With no group at all, only settings with bare names and unquoted values are told from code or TOML.
        let is_setting = |line| match line {
            Line::Key(key, value) => {
                key.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c)) && !value.starts_with(['"', '[', '{'])
            }
            _ => false,
        };
        let only_settings = |_: &str| lines().nth(1).is_some() && lines().all(is_setting);
        super::claim_ambiguous(source, &["ini"], only_settings)
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let mut groups: Vec<(&str, Vec<(&str, Value)>)> = Vec::new();
        let mut places = foldhash::HashMap::default();
        let mut current = None;
        for (number, line) in super::lines(source.require_text()?).enumerate() {
            // A group that is opened twice is one group.
            let mut open = |name| {
                *places.entry(name).or_insert_with(|| {
                    groups.push((name, Vec::new()));
                    groups.len() - 1
                })
            };
            match classify(line) {
                Line::Blank | Line::Comment(_) => continue,
                Line::Group(name) => current = Some(open(name)),
                Line::Key(key, value) => {
                    let group = *current.get_or_insert_with(|| open(""));
                    groups[group].1.push((key, value.into()));
                }
                Line::Other => {
                    let line = number + 1;
                    return Err(ViewError::Damaged(format!("line {line} is not a [group], a key=value or a comment")));
                }
            }
            driver.charge(6 * PAIR_COST + text_cost(line))?;
        }
        Ok(Value::object([(
            "groups",
            Value::object(groups.into_iter().map(|(name, keys)| (name, Value::object(keys)))),
        )]))
    }

    fn residue(&self, source: &Source<'_>) -> Vec<String> {
        super::comment_lines(source, &['#', ';'])
    }

    fn rewrite(&self, source: &Source<'_>, edit: Edit<'_>, _: &mut dyn Driver) -> Result<Rewritten, ViewError> {
        let text = source.require_text()?;
        let mut splice = Splice::new(text);
        // A name is rewritten only where it is a path, since two plain names must not become one.
        let edit_name = |name: &str| name.contains('/').then(|| edit(name)).flatten();
        for line in super::lines(text) {
            match classify(line) {
                Line::Comment(comment) => splice.replace_part(comment, edit(comment)),
                Line::Group(name) => splice.replace_part(name, edit_name(name)),
                Line::Key(key, value) => {
                    splice.replace_part(key, edit_name(key));
                    // A host named `true` must not switch settings off.
                    splice.replace_part(value, edit(value).filter(|_| !matches!(value, "true" | "false")));
                }
                Line::Blank | Line::Other => {}
            }
        }
        Ok(splice.finish())
    }
}
