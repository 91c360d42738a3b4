//! How long work tells a front end how far it has got.

/// Begins a stage of work, given what it does and, if known, how many steps it has.
pub type Meter = fn(&'static str, Option<usize>) -> Stage;

/// A stage lasts until it is dropped. The default one tells nobody.
#[derive(Default)]
pub struct Stage(Option<Box<dyn Fn(usize) + Send + Sync>>);

impl Stage {
    pub fn new(advance: impl Fn(usize) + Send + Sync + 'static) -> Self {
        Self(Some(Box::new(advance)))
    }

    pub(crate) fn advance(&self, steps: usize) {
        if let Some(advance) = &self.0 {
            advance(steps);
        }
    }
}
