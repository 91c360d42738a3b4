//! The data that a task holds beside its checks.

use super::kinds::{FileList, Listing};
use crate::stored::{Flaw, Stored};
use crate::value::Value;
use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use std::collections::BTreeMap;

/// Data that checks refer to. Like them, it never enters the agent's computer.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(rename_all = "snake_case")]
pub enum Asset {
    /// A file's bytes.
    Base64(#[schemars(with = "String")] Vec<u8>),
    /// A list of files that several checks share.
    Files(Listing),
    /// An office document before and after a demonstration.
    Document(crate::office::Edit),
}

impl Stored for Asset {
    fn read(value: &Value) -> Result<Self, Flaw> {
        match value.members().collect::<Vec<_>>()[..] {
            [("files", listing)] => Listing::read(listing).map(Self::Files),
            [("document", edit)] => Stored::read(edit).map(Self::Document),
            [("base64", Value::String(text))] => {
                let refuse = |error| Flaw::Invalid(format!("an asset is not base64: {error}"));
                BASE64_STANDARD.decode(text.as_bytes()).map(Self::Base64).map_err(refuse)
            }
            _ => Err(Flaw::Not("an object with one of \"base64\", \"files\" and \"document\"".into())),
        }
    }

    fn write(&self) -> Value {
        Value::object([match self {
            Self::Base64(bytes) => ("base64", BASE64_STANDARD.encode(bytes).into()),
            Self::Files(listing) => ("files", listing.write()),
            Self::Document(edit) => ("document", edit.write()),
        }])
    }
}

pub type Assets = BTreeMap<String, Asset>;

impl FileList {
    /// `None` if it names no asset that lists files.
    pub fn listing<'a>(&'a self, assets: &'a Assets) -> Option<&'a Listing> {
        match self {
            Self::Listed(listing) => Some(listing),
            Self::Asset(name) => match assets.get(name)? {
                Asset::Files(listing) => Some(listing),
                Asset::Base64(_) | Asset::Document(_) => None,
            },
        }
    }
}
