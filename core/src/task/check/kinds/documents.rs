//! The fields of the checks that hold a document against a demonstration.

use crate::stored::{Filled, records};

records! {
    pub struct DocumentChanged {
        /// The name of the asset that has the document before and after.
        pub asset: Filled,
        /// The ids of the changes that must have been made.
        #[schemars(length(min = 1))]
        pub changes: Vec<String>,
    }

    pub struct DocumentKept {
        /// The name of the asset that has the document before and after.
        pub asset: Filled,
        /// A file with these very bytes passes without being read.
        pub sha256: Option<Filled>,
    }
}
