//! The goals and guards of one file that was written.

use super::expected::{Asks, Expected};
use super::goals::Writer;
use super::parts::{self, whole_file};
use super::tables::{TableWriter, exactly};
use super::written::{Thing, Written};
use crate::draft::changes::{BULK, Sort};
use crate::draft::choices::{EditPlan, FilePlan, Held};
use crate::draft::evidence::Evidence;
use crate::draft::meaning::{Content, Judged, Tree, others_like, separator_of};
use crate::draft::rules::Class;
use crate::files::Files;
use crate::office::Holds;
use crate::outline::Node;
use crate::paths::{extension, file_name};
use crate::reading::{BINARY, MAILDIR};
use crate::stored::Filled;
use crate::task::kinds::{Kind, Outline, SameAs};
use crate::task::{Asset, Check, Target};

/// Settings are checked one by one up to this many. A whole file of them would hold its application's own too.
const MOST_SETTINGS: usize = 300;

pub struct ContentWriter<'a> {
    pub evidence: &'a Evidence<'a>,
    pub content: &'a Content,
    pub target: &'a Target,
}

impl ContentWriter<'_> {
    fn check(&self, kind: Kind) -> Check {
        Check::new(self.target.clone(), Some(self.content.versions.format), kind)
    }

    fn outline(&self, tree: &Tree, mut expect: Node) -> Outline {
        // A folder of mail that holds none may as well not be there.
        let is_empty = |list: &Node| list.children.iter().all(|own| own.allows(|tolerances| tolerances.optional));
        if self.content.versions.format == MAILDIR && expect.children.iter().all(is_empty) {
            expect.allow().optional = true;
        }
        Outline { rules: Some(tree.outlines.rules.clone()).filter(|rules| *rules != Default::default()), expect }
    }

    fn name(&self) -> &str {
        file_name(&self.content.path)
    }

    fn tables(&self) -> impl Iterator<Item = TableWriter<'_>> {
        self.content.tables.iter().map(|table| TableWriter {
            table,
            target: self.target,
            format: self.content.versions.format,
        })
    }

    /// For a file that has a part in the task.
    pub fn write(&self, plan: &FilePlan, written: &mut Written) {
        let (content, path) = (self.content, &self.content.path);
        let whole = whole_file(
            path,
            format!("{} {path} as in the demonstration", if content.is_new() { "make" } else { "change" }),
        );
        if content.differs_unseen && plan.is_goal {
            let bytes = self.evidence.end.bytes(path).ok().flatten().unwrap_or_default();
            let asset = Filled(written.asset(self.name(), Asset::Base64(bytes)));
            written.goal(
                &whole,
                &format!("bytes of {}", self.name()),
                Check::new(self.target.clone(), None, Kind::SameAs(SameAs { asset })),
            );
        }
        for (change, _) in content.form.iter().zip(&plan.form).filter(|(_, is_goal)| **is_goal) {
            let own = Thing {
                key: format!("{path} {}", change.aspect),
                description: format!("make the {} of {} {}", change.aspect, self.name(), change.after),
            };
            written.goal(
                if content.is_new() { &whole } else { &own },
                change.aspect,
                self.check(Kind::StoredAs(change.wanted.clone())),
            );
        }
        for (writer, table_plan) in self.tables().zip(&plan.tables).filter(|_| plan.is_goal) {
            match content.is_new() {
                true => written.goal(
                    &whole,
                    &format!("rows of {}", self.name()),
                    self.check(exactly(&writer.table.name, &writer.table.end)),
                ),
                false => writer.write_goals(table_plan, written),
            }
        }
        self.write_office(&plan.holds, &whole, written);
        if let Some(tree) = &content.tree {
            self.write_tree(tree, plan, &whole, written);
        }
        for (writer, table_plan) in self.tables().zip(&plan.tables).filter(|_| !content.is_new()) {
            writer.write_guards(&table_plan.floating, written);
        }
        let separator = content.versions.end.as_ref().and_then(|reading| separator_of(reading.form.as_ref()?));
        if let Some(kept) = separator.filter(|_| plan.keeps_separator) {
            written.guard(&format!("separator of {}", self.name()), self.check(Kind::StoredAs(kept)));
        }
    }

    /// What any file needs that has a check, and for a document that is compared by what it shows, its checks.
    fn write_office(&self, holds: &Holds, whole: &Thing, written: &mut Written) {
        written.compressions.extend(self.content.versions.latest().and_then(|own| own.compression));
        if let Some(edit) = &self.content.office {
            let bytes = self.evidence.seed.bytes(&self.content.path).ok().flatten().filter(|_| edit.changes.is_empty());
            let digest = bytes.map(|bytes| Filled(crate::text::sha256(&bytes)));
            super::office::write(edit, holds, &self.content.path, whole, digest, |kind| self.check(kind), written);
        }
    }

    /// For a file that the task leaves alone.
    pub fn write_guards(&self, plans: &[EditPlan], holds: &Holds, written: &mut Written) {
        self.write_office(holds, &whole_file(&self.content.path, String::new()), written);
        if let Some(tree) = &self.content.tree {
            self.write_guard(tree, Expected::new(self.content, tree, plans, |_| Asks::Either).whole(), written);
        }
        self.tables().for_each(|writer| writer.write_guards(&[], written));
    }

    fn write_guard(&self, tree: &Tree, expect: Node, written: &mut Written) {
        written.guard(&format!("rest of {}", self.name()), self.check(Kind::Unchanged(self.outline(tree, expect))));
    }

    fn write_tree(&self, tree: &Tree, plan: &FilePlan, whole: &Thing, written: &mut Written) {
        let (content, is_settings) = (self.content, self.content.class >= Class::Settings);
        let numbers: Vec<usize> = (0..tree.edits.len()).filter(|at| plan.edits[*at].held == Held::Goal).collect();
        let as_done = |written: &mut Written, thing: &Thing| {
            let expect = Expected::new(content, tree, &plan.edits, |_| Asks::Done).whole();
            written.goal(
                thing,
                &format!("content of {}", self.name()),
                self.check(Kind::ContentEquals(self.outline(tree, expect))),
            );
        };
        match numbers.first().map(|at| &tree.edits[*at]) {
            Some(first) if first.edit.sort == Sort::Removed && first.edit.before.is_empty() => {
                return self.write_deletion(whole, written);
            }
            // What is new, or has no view, is right as a whole or not at all.
            Some(first)
                if content.versions.format == BINARY
                    || first.edit.after.is_empty() && first.edit.sort == Sort::Added && first.inner.is_empty() =>
            {
                return as_done(written, whole);
            }
            _ => {}
        }
        let mut exact = foldhash::HashSet::default();
        if numbers.len() > if is_settings { MOST_SETTINGS } else { BULK } {
            as_done(written, whole);
        } else {
            let goals: Vec<&Judged> = numbers.iter().map(|at| &tree.edits[*at]).collect();
            let (things, writer) =
                (parts::things(self.evidence, content, tree, &goals), Writer { content, tree, target: self.target });
            let mut unpinned = None;
            for ((at, judged), thing) in numbers.iter().zip(goals).zip(&things) {
                if judged.edit.after.is_empty() && judged.edit.sort == Sort::Added {
                    written.goal(thing, "file is there", self.check(Kind::FilePresent));
                    continue;
                }
                let own = writer.goals(judged, &plan.edits[*at]);
                unpinned = unpinned.or(own.kinds.is_empty().then_some(thing));
                exact.extend(own.is_exact.then_some(*at));
                own.kinds.into_iter().for_each(|(about, kind)| written.goal(thing, &about, self.check(kind)));
            }
            // What no count can say, the whole outline does.
            unpinned.filter(|_| !is_settings || exact.is_empty()).into_iter().for_each(|thing| as_done(written, thing));
        }
        let expected =
            Expected::new(
                content,
                tree,
                &plan.edits,
                |at| if exact.contains(&at) { Asks::Nothing } else { Asks::Either },
            );
        let expect = match is_settings {
            true => {
                expected.beside_goals(&plan.edits, |text| self.evidence.prompt.gives(text), plan.guards_other_settings)
            }
            false => Some(expected.whole()),
        };
        expect.into_iter().for_each(|expect| self.write_guard(tree, expect, written));
    }

    /// A record that was only renamed has not been deleted, so none like it may appear.
    fn write_deletion(&self, whole: &Thing, written: &mut Written) {
        let (evidence, path) = (self.evidence, &self.content.path);
        let thing = Thing { description: format!("delete {path}"), ..whole.clone() };
        written.goal(&thing, "file is gone", self.check(Kind::FileAbsent));
        let renamed = others_like(path, evidence.seed.paths.iter());
        if extension(path).is_some() && renamed.candidates(&evidence.end).is_ok_and(|found| found.is_empty()) {
            written.goal(&thing, "not renamed", Check::new(renamed, None, Kind::FileAbsent));
        }
    }
}
