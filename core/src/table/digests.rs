//! Lists of row digests, as a task file spells them: six bytes each, in base64.

use crate::stored::{Flaw, Stored};
use crate::value::Value;
use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;

const DIGEST_BYTES: usize = 6;
const VALUE_BYTES: usize = 3;
/// The lowest bit of a stored digest is not part of it.
const OPTIONAL: u64 = 1;

/// No attempt sees a digest, so none can aim at one, and 47 bits let one harmed row in 10¹⁴ pass.
pub fn shortened(hash: u64) -> u64 {
    hash >> (64 - 8 * DIGEST_BYTES) & !OPTIONAL
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Listed {
    pub digest: u64,
    pub is_optional: bool,
}

/// The digests of rows, in base64.
#[derive(Clone, Debug, Default, JsonSchema)]
pub struct Digests(#[schemars(with = "String")] pub Vec<Listed>);

/// For each row, the digest of its key and of one value, in base64.
#[derive(Clone, Debug, Default, JsonSchema)]
pub struct PairDigests(#[schemars(with = "String")] pub Vec<(u64, u32)>);

impl FromIterator<u64> for Digests {
    fn from_iter<I: IntoIterator<Item = u64>>(digests: I) -> Self {
        Self(digests.into_iter().map(|digest| Listed { digest, is_optional: false }).collect())
    }
}

impl Digests {
    pub fn iter(&self) -> impl Iterator<Item = u64> {
        self.0.iter().map(|listed| listed.digest)
    }
}

impl PairDigests {
    pub fn of_value(cell: &Value, any_decimals: bool) -> u32 {
        let bare = cell.as_str().filter(|_| any_decimals).and_then(crate::fold::without_idle_zeros).map(Value::from);
        (super::cell_hash(bare.as_ref().unwrap_or(cell), 0) >> (64 - 8 * VALUE_BYTES)) as u32
    }
}

fn decoded(value: &Value, width: usize) -> Result<Vec<u8>, Flaw> {
    let bytes = value.as_str().and_then(|text| BASE64_STANDARD.decode(text).ok());
    let wanted = || Flaw::Not("digests in base64, which a draft writes whole only to --task-out".into());
    bytes.filter(|bytes| bytes.len() % width == 0).ok_or_else(wanted)
}

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, byte| number << 8 | u64::from(*byte))
}

fn push(bytes: &mut Vec<u8>, number: u64, width: usize) {
    bytes.extend_from_slice(&number.to_be_bytes()[8 - width..]);
}

impl Stored for Digests {
    fn read(value: &Value) -> Result<Self, Flaw> {
        let listed = |stored: u64| Listed { digest: stored & !OPTIONAL, is_optional: stored & OPTIONAL != 0 };
        Ok(Self(decoded(value, DIGEST_BYTES)?.chunks_exact(DIGEST_BYTES).map(number).map(listed).collect()))
    }

    fn write(&self) -> Value {
        let mut bytes = Vec::with_capacity(DIGEST_BYTES * self.0.len());
        self.0.iter().for_each(|row| push(&mut bytes, row.digest | u64::from(row.is_optional), DIGEST_BYTES));
        BASE64_STANDARD.encode(bytes).into()
    }

    fn when_absent() -> Option<Self> {
        Some(Self::default())
    }

    fn is_absent(&self) -> bool {
        self.0.is_empty()
    }
}

impl Stored for PairDigests {
    fn read(value: &Value) -> Result<Self, Flaw> {
        let pair = |bytes: &[u8]| (number(&bytes[..DIGEST_BYTES]), number(&bytes[DIGEST_BYTES..]) as u32);
        Ok(Self(
            decoded(value, DIGEST_BYTES + VALUE_BYTES)?.chunks_exact(DIGEST_BYTES + VALUE_BYTES).map(pair).collect(),
        ))
    }

    fn write(&self) -> Value {
        let mut bytes = Vec::with_capacity((DIGEST_BYTES + VALUE_BYTES) * self.0.len());
        for &(key, value) in &self.0 {
            push(&mut bytes, key, DIGEST_BYTES);
            push(&mut bytes, value.into(), VALUE_BYTES);
        }
        BASE64_STANDARD.encode(bytes).into()
    }
}
