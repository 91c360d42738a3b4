//! The bookmarks in a Mozilla `places.sqlite`, as the tree that the user sees.
//!
//! Ids, times, counts and the tables of a page's origin, use and metadata are the browser's bookkeeping, and stay in
//! the tables alone.

use crate::limits::{self, PAIR_COST};
use deskcap_core::nature::{Nature, Natures};
use deskcap_core::reader::{Claim, Descriptor, Driver, Reader, Source, ViewError};
use deskcap_core::value::Value;
use foldhash::HashMap;

const BOOKMARKS: &str = "moz_bookmarks";
const ROOT: &str = "root________";
/// Each tag is a folder in this one, with a nameless bookmark for each page.
const TAGS: &str = "tags________";
const SEPARATOR: &str = "3";

struct Places;
deskcap_core::register_reader!(Places);

/// The rows of a table, each with the cells of `columns`.
fn rows<'a, const N: usize>(view: &'a Value, table: &str, columns: [&str; N]) -> impl Iterator<Item = [&'a Value; N]> {
    let table = view.field("tables").field(table);
    let places = columns.map(|name| table.field("columns").items().iter().position(|own| own.as_str() == Some(name)));
    let cells =
        move |row: &'a Value| places.map(|place| place.and_then(|at| row.items().get(at)).unwrap_or(&Value::Null));
    table.field("rows").items().iter().map(cells)
}

fn text(value: &Value) -> &str {
    value.spelling().unwrap_or_default()
}

struct Bookmark<'a> {
    id: &'a str,
    guid: &'a str,
    page: &'a str,
    title: &'a str,
    position: i64,
    is_separator: bool,
}

struct Tree<'a> {
    /// By the id of their folder. Each list is taken when it is read, so a loop of folders ends.
    children: HashMap<&'a str, Vec<Bookmark<'a>>>,
    /// These three are by the id of a page.
    addresses: HashMap<&'a str, &'a str>,
    keywords: HashMap<&'a str, &'a str>,
    tags: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Tree<'a> {
    fn take(&mut self, folder: &str) -> Vec<Bookmark<'a>> {
        let mut found = self.children.remove(folder).unwrap_or_default();
        found.sort_by_key(|bookmark| bookmark.position);
        found
    }

    fn bookmark(&mut self, own: &Bookmark<'a>, depth: usize, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        limits::check_nesting(4 * depth)?;
        let of_page = |known: &HashMap<&str, &'a str>| known.get(own.page).copied().unwrap_or_default();
        let tags = self.tags.get(own.page).map(|tags| tags.join(", ")).unwrap_or_default();
        let texts = [
            ("title", own.title),
            ("url", of_page(&self.addresses)),
            ("keyword", of_page(&self.keywords)),
            ("tags", &tags),
        ];
        driver.charge(8 * PAIR_COST + texts.iter().map(|(_, text)| text.len()).sum::<usize>())?;
        let mut fields: Vec<(&str, Value)> =
            texts.into_iter().filter(|(_, text)| !text.is_empty()).map(|(key, text)| (key, text.into())).collect();
        if own.is_separator {
            fields.push(("separator", true.into()));
        } else if own.page.is_empty() {
            let inner: Vec<Value> = self
                .take(own.id)
                .iter()
                .map(|child| self.bookmark(child, depth + 1, driver))
                .collect::<Result<_, _>>()?;
            fields.push(("bookmarks", Value::array(inner)));
        }
        Ok(Value::object(fields))
    }
}

impl Reader for Places {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("places", "The bookmarks and visited pages of a Firefox profile").refines("sqlite")
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        let has = |table: &str| source.base.is_some_and(|view| view.field("tables").get(table).is_some());
        if has(BOOKMARKS) && has("moz_places") { Claim::Certain } else { Claim::No }
    }

    /// Every page that is opened on the way joins the history.
    fn natures(&self) -> Natures {
        Natures::CONTENT.fields(&[("history", Nature::Bookkeeping)]).records(&["bookmarks"]).unordered(&["history"])
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let view = source.base.unwrap_or(&Value::Null);
        if let Some(table) =
            [BOOKMARKS, "moz_places"].into_iter().find(|name| view.field("tables").field(name).get("rows").is_none())
        {
            return Err(ViewError::Damaged(format!("its table {table} cannot be read")));
        }
        let pairs = |table, columns| rows(view, table, columns).map(|[key, value]| (text(key), text(value))).collect();
        let mut tree = Tree {
            children: HashMap::default(),
            addresses: pairs("moz_places", ["id", "url"]),
            keywords: pairs("moz_keywords", ["place_id", "keyword"]),
            tags: HashMap::default(),
        };
        let mut root = "";
        for row in rows(view, BOOKMARKS, ["id", "guid", "fk", "title", "position", "type", "parent"]) {
            let [id, guid, page, title, position, kind, parent] = row.map(text);
            root = if guid == ROOT { id } else { root };
            let (position, is_separator) = (position.parse().unwrap_or(0), kind == SEPARATOR);
            tree.children.entry(parent).or_default().push(Bookmark { id, guid, page, title, position, is_separator });
        }
        let (tag_folders, folders): (Vec<_>, Vec<_>) = tree.take(root).into_iter().partition(|own| own.guid == TAGS);
        let mut tags: Vec<Bookmark<'_>> = tag_folders.iter().flat_map(|folder| tree.take(folder.id)).collect();
        tags.sort_by_key(|tag| tag.title);
        for tag in tags {
            tree.take(tag.id).iter().for_each(|tagged| tree.tags.entry(tagged.page).or_default().push(tag.title));
        }
        let mut members = Vec::new();
        for folder in &folders {
            let inside = tree.bookmark(folder, 0, driver)?.field("bookmarks").clone();
            members.push((folder.guid.trim_end_matches('_'), Value::object([("bookmarks", inside)])));
        }
        let visited =
            rows(view, "moz_historyvisits", ["place_id"]).filter_map(|[page]| tree.addresses.get(text(page)).copied());
        members.push(("history", Value::array(visited.collect::<std::collections::BTreeSet<_>>())));
        Ok(Value::object(members))
    }
}
