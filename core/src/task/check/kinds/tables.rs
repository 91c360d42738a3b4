//! The fields of the checks that hold a whole table, a column or a bulk edit by digests.

use crate::stored::records;
use crate::table::{Digests, PairDigests, TableName};

records! {
    pub struct RowsKept {
        pub table: TableName,
        /// The columns that a row's digest is of.
        #[schemars(default)]
        pub columns: Vec<String>,
        /// The columns that may be there too, with anything in them.
        #[schemars(default)]
        pub other_columns: Vec<String>,
        /// Every row that may be there, in order. A bit of each digest says whether it may also be absent.
        #[schemars(default)]
        pub rows: Digests,
        /// Rows that may be there too, in any place.
        #[schemars(default)]
        pub anywhere: Digests,
        /// The rows may come in any order.
        #[schemars(default)]
        pub unordered: bool,
    }

    pub struct RowsChanged {
        pub table: TableName,
        /// The columns that a row's digest is of.
        #[schemars(default)]
        pub columns: Vec<String>,
        /// Each is there as often as it is listed.
        #[schemars(default)]
        pub present: Digests,
        #[schemars(default)]
        pub absent: Digests,
    }

    pub struct RowsOrdered {
        pub table: TableName,
        /// The columns that a row's digest is of.
        #[schemars(default)]
        pub columns: Vec<String>,
        pub rows: Digests,
    }

    pub struct ColumnValues {
        pub table: TableName,
        pub column: String,
        /// The columns that tell one row from another.
        #[schemars(default)]
        pub key: Vec<String>,
        /// A row that is not listed may have any value.
        pub values: PairDigests,
        /// Whether zeros at the end of a decimal fraction are dropped, so that 51.00 is 51.
        #[schemars(default)]
        pub any_decimals: bool,
    }

    pub struct Columns {
        pub table: TableName,
        /// Those of these that are there stand in this order.
        #[schemars(default)]
        pub order: Vec<String>,
        #[schemars(default)]
        pub absent: Vec<String>,
    }
}
