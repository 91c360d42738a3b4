//! What holds for the diff of any two views, on cases drawn from a fixed seed.

use deskcap_core::Reading;
use deskcap_core::diff::{Change, Counts, between};
use deskcap_core::pointer::Pointer;
use deskcap_core::value::{Object, Value};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

/// Few, so that twins are common, and with every character that means something in a pointer.
fn word() -> impl Strategy<Value = &'static str> {
    select(&["id", "name", "a", "b", "", "0", "a/b", "~1", "[id=a]", "x=y", "@a", " a  b"][..])
}

fn json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![Just(Value::Null), (0..3_i64).prop_map(Value::from), word().prop_map(Value::from)];
    leaf.prop_recursive(4, 40, 6, |inner| {
        prop_oneof![vec(inner.clone(), 0..6).prop_map(Value::array), vec((word(), inner), 0..4).prop_map(Value::object)]
    })
}

fn element(children: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    let attributes = vec((select(&["id", "name", "x"][..]), word().prop_map(Value::from)), 0..3);
    (select(&["a", "b", "name"][..]), attributes, vec(children, 0..6))
        .prop_map(|(name, attributes, children)| Value::element(name.into(), Object::from_iter(attributes), children))
}

/// Views of one format.
fn views(format: &str) -> BoxedStrategy<Value> {
    let text = || word().prop_map(Value::from);
    let under = |key: &'static str| move |value| Value::object([(key, value)]);
    match format {
        "json" => json().boxed(),
        "xml" => element(text().prop_recursive(3, 30, 6, element)).prop_map(under("root")).boxed(),
        "text" => vec(text(), 0..12).prop_map(Value::array).prop_map(under("lines")).boxed(),
        "keyfile" => {
            let group = vec((word(), text()), 0..3).prop_map(Value::object);
            vec((word(), group), 0..4).prop_map(Value::object).prop_map(under("groups")).boxed()
        }
        _ => {
            // Sorted, since the order of rows is no difference.
            let table = (any::<bool>(), vec([word(), word()], 0..6)).prop_map(|(keyed, mut rows)| {
                rows.sort_unstable();
                Value::object([
                    ("columns", Value::array(["k", "v"])),
                    ("primary_key", Value::array(keyed.then_some("k"))),
                    ("rows", Value::array(rows.into_iter().map(Value::array))),
                ])
            });
            vec((select(&["t", "a/b"][..]), table), 0..3).prop_map(Value::object).prop_map(under("tables")).boxed()
        }
    }
}

fn two_views() -> impl Strategy<Value = (&'static str, Value, Value)> {
    select(&["json", "xml", "text", "keyfile", "sqlite"][..]).prop_flat_map(|f| (Just(f), views(f), views(f)))
}

fn diff(format: &'static str, before: &Value, after: &Value) -> Option<Change> {
    between(Some(&Reading::of(format, before.clone())), Some(&Reading::of(format, after.clone())))
}

/// `value` with `new` put into one of its lists. Each choice picks a member to go into, or a place.
fn inserted(value: &Value, choices: &[Index], new: &Value) -> Option<Value> {
    let (choice, rest) = choices.split_first()?;
    if let Some(element) = value.as_element() {
        let children = inserted(value.field("children"), choices, new)?;
        let attributes = value.field("attributes").as_object()?.clone();
        return Some(Value::element(element.name.into(), attributes, children.items().to_vec()));
    }
    let Some(items) = value.as_array() else {
        let (key, member) = value.members().nth(choice.index(value.members().count().max(1)))?;
        return Some(value.with(key, inserted(member, rest, new)?));
    };
    let (mut items, at) = (items.to_vec(), choice.index(items.len() + 1));
    match items.get(at).and_then(|member| inserted(member, rest, new)) {
        Some(member) => items[at] = member,
        None => items.insert(at, new.clone()),
    }
    Some(Value::array(items))
}

fn assert_pointers_resolve(change: &Change, before: &Value, after: &Value) {
    let resolve = |pointer: &str, view| Pointer::parse(pointer).unwrap().resolve(view).unwrap().cloned();
    for item in change.added.iter().chain(&change.changed).chain(&change.moved) {
        assert_eq!(resolve(&item.pointer, after), item.after, "{item:?}");
    }
    for item in change.removed.iter().chain(&change.changed) {
        assert_eq!(resolve(item.before_pointer.as_ref().unwrap_or(&item.pointer), before), item.before, "{item:?}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 3_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_diff_is_empty_exactly_when_the_views_are_equal((format, before, after) in two_views()) {
        prop_assert!(diff(format, &before, &before).is_none());
        prop_assert_eq!(diff(format, &before, &after).is_none(), before == after);
    }

    #[test]
    fn every_listed_pointer_resolves_to_the_listed_value((format, before, after) in two_views()) {
        diff(format, &before, &after).inspect(|change| assert_pointers_resolve(change, &before, &after));
    }

    #[test]
    fn one_insertion_is_one_addition_and_undoing_it_one_removal(
        (format, before) in select(&["json", "xml", "text"][..]).prop_flat_map(|format| (Just(format), views(format))),
        choices in vec(any::<Index>(), 2..7),
        new in word(),
    ) {
        let before = if format == "json" { Value::array([before]) } else { before };
        let after = inserted(&before, &choices, &new.into()).unwrap();
        let (forward, back) = (diff(format, &before, &after).unwrap(), diff(format, &after, &before).unwrap());
        let counted = |Counts { added, removed, changed, moved }| [added, removed, changed, moved];
        prop_assert_eq!([counted(forward.counts), counted(back.counts)], [[1, 0, 0, 0], [0, 1, 0, 0]]);
        assert_pointers_resolve(&forward, &before, &after);
    }
}
