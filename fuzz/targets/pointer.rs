//! The input is a pointer and two documents, a line each. The pointer is followed in both, and they are compared.
#![no_main]

use deskcap_core::diff;
use deskcap_core::pointer::Pointer;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut lines = input.splitn(3, '\n');
    let mut next = || lines.next().unwrap_or_default();
    let (text, readings) = (next(), [next(), next()].map(|document| deskcap_fuzz::read("file", document.as_bytes())));
    let [Some(before), Some(after)] = readings.each_ref().map(|reading| reading.view.as_ref()) else { return };
    if let Ok(pointer) = Pointer::parse(text) {
        assert_eq!(pointer.to_string(), text);
        let _ = (pointer.resolve(before), pointer.resolve(after));
    }
    let Some(change) = diff::between(Some(&readings[0]), Some(&readings[1])) else { return };
    let later = change.added.iter().chain(&change.changed).chain(&change.moved).map(|item| (item, &item.after, after));
    let earlier = change.removed.iter().map(|item| (item, &item.before, before));
    for (item, listed, view) in later.chain(earlier).filter(|(item, ..)| !item.truncated) {
        assert_eq!(Pointer::parse(&item.pointer).unwrap().resolve(view), Ok(listed.as_ref()), "{}", item.pointer);
    }
});
