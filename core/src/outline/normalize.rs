//! Applies a check's rules to an outline: what is ignored goes, ids give way to names, and runs of text are joined.

use super::{Key, LINE_NODE, Node, Rules, TEXT_NODE};
use crate::reading::Reading;
use crate::text::{collapse_whitespace, words};
use crate::value::{Text, Value};
use foldhash::HashMap;

/// What stands for each id, for each of the rules' keys.
type Labels = Vec<HashMap<Text, Text>>;

/// The ids that a value may refer to: all of it, or what follows a `#`, as in `url(#shade)`.
pub fn references_in(text: &str) -> impl Iterator<Item = &str> {
    let linked = text
        .split('#')
        .skip(1)
        .filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c)).next());
    [text].into_iter().chain(linked)
}

impl Rules {
    pub fn outline(&self, reading: &Reading) -> Node {
        self.normalize(self.whole_outline(reading))
    }

    pub fn normalize(&self, mut root: Node) -> Node {
        self.prune(&mut root, &mut HashMap::default());
        if self.keys.iter().any(|key| key.twins_alike) {
            root.seal();
        }
        let labels: Labels = self.keys.iter().map(|key| self.labels(key, &root)).collect();
        self.resolve(&mut root, &labels);
        self.tidy(&mut root);
        root.seal();
        root
    }

    fn prune(&self, node: &mut Node, has_word: &mut HashMap<Text, bool>) {
        let cached = self.ignore_beside.iter().filter(|(_, beside)| node.child(beside).is_some());
        let cached: Vec<&String> = cached.map(|(name, _)| name).collect();
        let parent = &node.name;
        node.children.retain(|child| {
            let by_word = |name: &Text| words(name).iter().any(|word| self.ignore_words.contains(word));
            let by_word =
                !self.ignore_words.is_empty() && *has_word.entry(child.name.clone()).or_insert_with_key(by_word);
            !(self.ignore.contains(parent, &child.name)
                || by_word && !self.keep.contains(parent, &child.name)
                || cached.iter().any(|name| child.name == **name)
                || child.name == LINE_NODE && self.ignore_lines.iter().any(|start| child.text().starts_with(start)))
        });
        node.children.iter_mut().for_each(|child| self.prune(child, has_word));
    }

    fn labels(&self, key: &Key, root: &Node) -> HashMap<Text, Text> {
        let mut labels = HashMap::default();
        let mut uses: HashMap<String, usize> = HashMap::default();
        let mut twins: HashMap<Vec<u128>, usize> = HashMap::default();
        for record in root.walk().filter(|node| !key.references.is_empty() && node.name == key.record) {
            let Some(id) = record.child(&key.field) else { continue };
            let name = key.names.iter().find_map(|path| path.iter().try_fold(record, |here, step| here.child(step)));
            let label = name.map_or_else(
                || format!("#{:08x}", self.wording(record) as u32),
                |name| collapse_whitespace(name.text()).into_owned(),
            );
            let content = || record.children.iter().filter(|own| own.name != key.field).map(|own| own.digest).collect();
            let mut next = || *uses.entry(label.clone()).and_modify(|count| *count += 1).or_insert(1);
            let count = if key.twins_alike { *twins.entry(content()).or_insert_with(next) } else { next() };
            labels.insert(id.text().into(), if count == 1 { label } else { format!("{label} ({count})") }.into());
        }
        labels
    }

    /// A digest of a record's letters, without its ids. Digits are left out, since sizes follow text.
    fn wording(&self, record: &Node) -> u64 {
        fn gather(rules: &Rules, node: &Node, letters: &mut String) {
            letters.extend(node.text().chars().filter(|c| c.is_alphabetic()));
            let is_id = |child: &Node| rules.keys.iter().any(|key| key.covers(&node.name, &child.name));
            node.children.iter().filter(|child| !is_id(child)).for_each(|child| gather(rules, child, letters));
        }
        let mut letters = String::new();
        gather(self, record, &mut letters);
        xxhash_rust::xxh3::xxh3_64(letters.as_bytes())
    }

    fn resolve(&self, node: &mut Node, labels: &Labels) {
        let parent = &node.name;
        node.children.retain(|child| !self.keys.iter().any(|key| *parent == key.record && child.name == key.field));
        for child in &mut node.children {
            let tables =
                || self.keys.iter().zip(labels).filter(|(key, _)| key.references.contains(parent, &child.name));
            let find = |id: &str| tables().find_map(|(_, labels)| labels.get(id));
            if let Some(label) = find(child.text()) {
                child.value = label.clone().into();
            } else if tables().next().is_some() {
                let linked = references_in(child.text()).skip(1).filter_map(|id| Some((id, find(id)?)));
                let spelled = linked.fold(child.text().to_owned(), |text, (id, label)| {
                    text.replacen(&format!("#{id}"), &format!("#({label})"), 1)
                });
                if spelled != child.text() {
                    child.value = spelled.into();
                }
            }
            self.resolve(child, labels);
        }
    }

    fn tidy(&self, node: &mut Node) {
        let has_words = |child: &Node| child.name == TEXT_NODE && !child.text().trim().is_empty();
        if self.prose.contains(node.name.as_str()) || node.children.iter().any(has_words) {
            self.join_runs(node);
            return collapse(node);
        }
        if node.text().contains('\n') {
            // Blank lines, and spaces at the end of one, are what right attempts differ in by accident.
            let lines: Vec<&str> = node.text().lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
            node.value = lines.join("\n").into();
        } else if self.trim && !node.is_field() && node.text().ends_with([' ', '\t']) {
            node.value = node.text().trim_end().into();
        }
        let is_blank = |value: &Node| value.text().is_empty() && value.children.iter().all(|own| own.name == "@type");
        node.children.retain(|entry| {
            !self.drop_blank.get(entry.name.as_str()).and_then(|name| entry.child(name)).is_some_and(is_blank)
        });
        node.children.iter_mut().for_each(|child| self.tidy(child));
        let is_empty = |child: &Node| child.children.is_empty() && child.text().trim().is_empty();
        node.children.retain(|child| {
            !(is_empty(child) && (child.name == TEXT_NODE || self.drop_empty.contains(child.name.as_str())))
        });
    }

    /// Gives `node` all its text as its value, and keeps as children only the runs that say something more.
    fn join_runs(&self, node: &mut Node) {
        let mut text = node.text().to_owned();
        let mut kept: Vec<Node> = Vec::new();
        // Whether the last child kept ends where the text so far does.
        let mut adjoins = false;
        for mut child in std::mem::take(&mut node.children) {
            if child.is_field() {
                kept.push(child);
                continue;
            }
            self.join_runs(&mut child);
            text.push_str(child.text());
            let fields = |run: &Node| {
                run.children
                    .iter()
                    .filter(|c| c.is_field())
                    .map(|c| (c.name.clone(), c.value.clone()))
                    .collect::<Vec<_>>()
            };
            let says_nothing = child.text().is_empty() || !child.children.iter().any(Node::is_field);
            if child.name == TEXT_NODE || says_nothing && self.plain_runs.contains(child.name.as_str()) {
                adjoins &= child.text().is_empty();
                kept.extend(child.children.into_iter().filter(|inner| !inner.is_field()));
            } else if let Some(last) = kept.last_mut().filter(|last| {
                adjoins && last.name == child.name && !child.value.is_null() && fields(last) == fields(&child)
            }) {
                last.value = [last.text(), child.text()].concat().into();
                last.children.extend(child.children.into_iter().filter(|inner| !inner.is_field()));
            } else {
                adjoins = !child.value.is_null();
                kept.push(child);
            }
        }
        node.value = Some(text).filter(|text| !text.is_empty()).into();
        node.children = kept;
    }
}

fn collapse(node: &mut Node) {
    node.value = Some(collapse_whitespace(node.text()).as_ref())
        .filter(|text| !text.is_empty())
        .map_or(Value::Null, Value::from);
    node.children.iter_mut().filter(|child| !child.is_field()).for_each(collapse);
}
