//! The [`Likeness`] trait, and the registry that likenesses join with [`register_likeness!`](crate::register_likeness).

/// Compares content that two right attempts never store alike, such as a picture or a sound.
///
/// A reader gives such content as a *signature*: a short text, in the field that [`Likeness::field`] names. Its format must
/// be [shown](crate::nature::Natures::shown). A draft sets each limit between what `encoded_again` and `spoiled` give.
/// Tasks store signatures and limits, so neither their form nor `distance` may change.
pub trait Likeness: Sync {
    /// The key of a signature in a view, such as `pixels`.
    fn field(&self) -> &'static str;

    /// Zero for the same, and infinite for two that cannot be compared.
    fn distance(&self, wanted: &str, found: &str) -> f64;

    /// How far something that a task leaves alone may move by being saved again.
    fn usual_limit(&self) -> f64;

    /// The same content as other options for saving it might leave it.
    fn encoded_again(&self, signature: &str) -> Vec<String>;

    /// Wrong results that are near it, each with a few words on what is wrong.
    fn spoiled(&self, signature: &str) -> Vec<(&'static str, String)>;

    /// PNG pictures of what was wanted, of what was found, and of their difference.
    fn illustrated(&self, _wanted: &str, _found: &str) -> Option<[Vec<u8>; 3]> {
        None
    }
}

#[doc(hidden)]
pub struct Registration(pub &'static dyn Likeness);

inventory::collect!(Registration);

/// Adds a likeness to the registry of whatever program links this code.
#[macro_export]
macro_rules! register_likeness {
    ($likeness:expr) => {
        $crate::inventory::submit! { $crate::likeness::Registration(&$likeness) }
    };
}

#[doc(hidden)]
pub fn likeness_of(field: &str) -> Option<&'static dyn Likeness> {
    inventory::iter::<Registration>.into_iter().map(|entry| entry.0).find(|own| own.field() == field)
}
