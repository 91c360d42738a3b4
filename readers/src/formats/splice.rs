//! Replaces stretches of a text and keeps every other byte.

use deskcap_core::reader::Rewritten;
use std::ops::Range;

pub struct Splice<'a> {
    original: &'a str,
    done: usize,
    result: Option<String>,
}

impl<'a> Splice<'a> {
    pub fn new(original: &'a str) -> Self {
        Self { original, done: 0, result: None }
    }

    /// Stretches come in order. `None` keeps this one.
    pub fn replace(&mut self, stretch: Range<usize>, replacement: Option<String>) {
        if let (Some(replacement), Some(kept)) = (replacement, self.original.get(self.done..stretch.start)) {
            self.result.get_or_insert_default().extend([kept, &replacement]);
            self.done = stretch.end;
        }
    }

    /// The same for `part`, which is a slice of the original.
    pub fn replace_part(&mut self, part: &str, replacement: Option<String>) {
        let start = (part.as_ptr() as usize).wrapping_sub(self.original.as_ptr() as usize);
        self.replace(start..start.saturating_add(part.len()), replacement);
    }

    pub fn finish(self) -> Rewritten {
        self.result.map_or(Rewritten::Unchanged, |result| Rewritten::Text(result + &self.original[self.done..]))
    }
}
