//! One file's net change: each edit that is left once noise is ignored.

use super::edits::{self, Edit, Path, Sort, chain, node_at};
use super::intent::Jury;
use super::noise::{Noise, Versions};
use super::prompt::Prompt;
use super::survey::is_record;
use crate::outline::{LINE_NODE, Node, follow};
use crate::reading::{BINARY, Reading};
use crate::task::Target;
use crate::value::Value;
use std::collections::BTreeSet;

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Meant,
    /// Right attempts have it as it was before or as it is after.
    Incidental(String),
    /// Right attempts may have anything here.
    Noise(String),
    /// Right attempts may have any number of these.
    Repeated(String),
}

pub struct Judged {
    pub edit: Edit,
    pub verdict: Verdict,
    /// Whether the prompt gives its value, or names what was removed or moved.
    pub explained: bool,
    /// In an added record, the values that are noise.
    pub free: Vec<(Path, String)>,
}

pub struct Analysis {
    pub path: String,
    pub target: Target,
    pub versions: Versions,
    pub noise: Noise,
    pub before: Node,
    pub after: Node,
    pub edits: Vec<Judged>,
    /// How other right attempts differ from the end.
    pub other_ends: Vec<Other>,
}

/// Another version's outline, and the edits that lead to it.
pub type Other = (Node, Vec<Edit>);

impl Judged {
    pub fn is_free(&self, path: &[usize]) -> bool {
        self.free.iter().any(|(free, _)| free == path)
    }
}

/// The names of the lists in `root` within which `edits` move something.
fn shuffled_lists(root: &Node, edits: &[Edit]) -> Vec<String> {
    let moves = edits.iter().filter(|edit| edit.sort == Sort::Moved && node_at(root, &edit.after).name != LINE_NODE);
    moves.map(|edit| node_at(root, &edit.after[..edit.after.len() - 1]).name.to_string()).collect()
}

/// Whether the moves among `edits` came beside the edit, with a prompt that speaks neither of order nor of what moved.
fn moves_are_unasked(after: &Node, edits: &[Edit], prompt: &Prompt) -> bool {
    let is_named = |edit: &Edit| {
        node_at(after, &edit.after).leaves().any(|leaf| leaf.text().len() > 2 && prompt.gives(leaf.text()))
    };
    let unnamed_moves = edits.iter().filter(|edit| edit.sort == Sort::Moved && !is_named(edit)).count();
    (prompt.is_given() && !prompt.cares_about_order() || unnamed_moves >= 2 && !prompt.asks_for_sorting())
        && edits.iter().any(|edit| edit.sort != Sort::Moved)
}

impl Verdict {
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Meant => None,
            Self::Incidental(reason) | Self::Noise(reason) | Self::Repeated(reason) => Some(reason),
        }
    }
}

impl Analysis {
    pub fn new(path: &str, target: Target, versions: Versions, prompt: &Prompt, nothing_else: bool) -> Self {
        let mut noise = Noise::new(&versions, prompt, nothing_else);
        let [before, after] = [0, 1].map(|side| noise.rules.normalize(noise.whole[side].clone()));
        let outlines =
            |readings: &[Reading]| readings.iter().map(|reading| noise.rules.outline(reading)).collect::<Vec<_>>();
        let (ends, resaves) = (outlines(&versions.other_ends), outlines(&versions.resaves));
        let whole_file = |sort| vec![Edit { sort, before: Vec::new(), after: Vec::new(), left: 0 }];
        let find = |unordered: &BTreeSet<String>| match (&versions.seed, &versions.end) {
            (None, _) => whole_file(Sort::Added),
            (_, None) => whole_file(Sort::Removed),
            _ => edits::between(&before, &after, unordered),
        };

        // An order that changes by itself means nothing.
        let mut found = find(&noise.unordered);
        let is_unasked = versions.wrongs.is_empty() && moves_are_unasked(&after, &found, prompt);
        let mut lists = if is_unasked { shuffled_lists(&after, &found) } else { Vec::new() };
        for (base, other) in
            ends.iter().map(|other| (&after, other)).chain(resaves.iter().map(|other| (&before, other)))
        {
            lists.extend(shuffled_lists(other, &edits::between(base, other, &noise.unordered)));
        }
        if !lists.is_empty() {
            noise.unordered.extend(lists);
            found = find(&noise.unordered);
        }

        let against = |base: &Node, others: Vec<Node>| {
            others
                .into_iter()
                .map(|other| (edits::between(base, &other, &noise.unordered), other))
                .map(|(edits, other)| (other, edits))
                .collect::<Vec<_>>()
        };
        let (other_ends, resaves) = (against(&after, ends), against(&before, resaves));
        let mut analysis =
            Self { path: path.to_owned(), target, versions, noise, before, after, edits: Vec::new(), other_ends };
        let presumed = |edit| Judged {
            explained: analysis.is_explained(&edit, prompt),
            edit,
            verdict: Verdict::Meant,
            free: Vec::new(),
        };
        analysis.edits = found.into_iter().map(presumed).collect();
        let jury = Jury::new(&analysis, prompt, &resaves);
        analysis.edits = analysis.edits.iter().map(|presumed| jury.judge(presumed)).collect();
        analysis
    }

    /// The latest version that exists.
    pub fn reading(&self) -> Option<&Reading> {
        self.versions.end.as_ref().or(self.versions.seed.as_ref())
    }

    /// The `format` that its checks force.
    pub fn format(&self) -> &'static str {
        self.reading().and_then(|reading| reading.document_format.or(reading.format)).unwrap_or(BINARY)
    }

    pub fn meant(&self) -> impl Iterator<Item = &Judged> {
        self.edits.iter().filter(|judged| judged.verdict == Verdict::Meant)
    }

    pub fn node<'a>(&'a self, edit: &'a Edit) -> &'a Node {
        let (root, path) = edit.side(&self.before, &self.after);
        node_at(root, path)
    }

    /// What the view itself holds at `path` of the seed's outline or the end's.
    pub fn stored(&self, at_end: bool, path: &[usize]) -> (Vec<crate::pointer::Step<'_>>, &Value) {
        follow(self.view(at_end), chain(if at_end { &self.after } else { &self.before }, path))
    }

    pub fn view(&self, at_end: bool) -> &Value {
        (if at_end { &self.versions.end } else { &self.versions.seed })
            .as_ref()
            .and_then(|reading| reading.view.as_ref())
            .unwrap_or(&Value::Null)
    }

    /// The values that `edit` puts in place or takes away.
    pub fn texts<'a>(&'a self, edit: &'a Edit) -> Vec<&'a str> {
        match edit.sort {
            Sort::Changed => vec![self.node(edit).text()],
            _ => self.node(edit).leaves().map(Node::text).collect(),
        }
    }

    fn is_explained(&self, edit: &Edit, prompt: &Prompt) -> bool {
        let node = self.node(edit);
        if edit.sort == Sort::Changed {
            return prompt.explains(node_at(&self.before, &edit.before).text(), node.text());
        }
        // In a record of many numbers, a small one is in the prompt by chance.
        let is_telling = |text: &&str| node.children.is_empty() || text.len() >= 2;
        edit.after.is_empty() && prompt.names_file(&self.path)
            || self.texts(edit).into_iter().filter(is_telling).take(2_000).any(|text| prompt.gives(text))
    }

    /// The values in and around an edit, before and after: whatever a prompt may have said to ask for it.
    pub fn context(&self, edit: &Edit) -> Vec<String> {
        let (root, path) = edit.side(&self.before, &self.after);
        let nodes = chain(root, path);
        let record = nodes.windows(2).find(|pair| is_record(pair[0], pair[1])).map_or(self.node(edit), |pair| pair[1]);
        let earlier = (edit.sort == Sort::Changed).then(|| node_at(&self.before, &edit.before));
        let around =
            nodes.iter().flat_map(|node| node.naming_leaves()).chain(record.leaves().take(2_000)).chain(earlier);
        around.map(|leaf| leaf.text().to_owned()).chain(nodes.iter().map(|node| node.name.to_string())).collect()
    }
}
