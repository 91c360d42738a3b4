//! Random draws that are the same for the same seed, on every machine and in every release.

use xxhash_rust::xxh3::xxh3_64_with_seed;

pub struct Dice(u64);

impl Dice {
    /// Each `purpose` has draws of its own.
    pub fn new(seed: u64, purpose: &str) -> Self {
        Self(xxh3_64_with_seed(purpose.as_bytes(), seed))
    }

    /// 0 if `bound` is.
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = xxh3_64_with_seed(&self.0.to_le_bytes(), 0);
        (self.0 % bound.max(1) as u64) as usize
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|at| items.swap(at, self.below(at + 1)));
    }
}
