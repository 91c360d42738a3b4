//! The records of an outline as a table.

use super::{Row, Table};
use crate::outline::Node;
use crate::value::Value;
use foldhash::HashMap;

/// The column that tells the lists apart, where several have the same name.
pub const PARENT: &str = "#parent";
/// The column of a record's own text.
const OWN: &str = "#value";

impl Table {
    /// The nodes named `record` that stand in one named `parent`, but none inside another.
    pub fn of_records(root: &Node, parent: Option<&str>, record: &str) -> Self {
        let mut table = Self { first_number: 1, ..Self::default() };
        let mut places: HashMap<String, u32> = HashMap::default();
        let (mut pending, mut lists) = (vec![root], 0_usize);
        while let Some(node) = pending.pop() {
            let is_list = parent.is_none_or(|name| node.name == name);
            let is_row = |child: &&Node| is_list && child.name == record;
            for row in node.children.iter().filter(is_row) {
                let mut cells = Vec::with_capacity(row.children.len() + 1);
                let mut add = |name: &str, cell: Value| {
                    let column = places.get(name).copied().unwrap_or_else(|| {
                        table.columns.push(name.to_owned());
                        *places.entry(name.to_owned()).or_insert(table.columns.len() as u32 - 1)
                    });
                    cells.push((column, cell));
                };
                if !row.value.is_null() {
                    add(OWN, row.value.clone());
                }
                let mut seen: HashMap<&str, usize> = HashMap::default();
                for child in &row.children {
                    let cell = if child.children.is_empty() && !child.value.is_null() {
                        child.value.clone()
                    } else {
                        format!("#{:032x}", child.digest).into()
                    };
                    let earlier = if child.is_field() {
                        0
                    } else {
                        *seen.entry(&child.name).and_modify(|n| *n += 1).or_default()
                    };
                    match earlier {
                        0 => add(&child.name, cell),
                        _ => add(&format!("{} {}", child.name, earlier + 1), cell),
                    }
                }
                if lists > 0 {
                    add(PARENT, lists.into());
                }
                table.rows.push(Row::Sparse(cells.into()));
            }
            lists += usize::from(is_list && parent.is_some());
            pending.extend(node.children.iter().rev().filter(|child| !child.children.is_empty() && !is_row(child)));
        }
        table
    }
}
