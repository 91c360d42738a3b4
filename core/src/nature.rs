//! What a format says of its own fields and lists. Where a reader says nothing, a draft goes by general signs.

/// What kind of thing a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Nature {
    /// What the user wrote or chose. It is checked where the task changes it, and guarded elsewhere.
    Content,
    /// Where something stands, and its size. It is guarded, and free in a new record unless the prompt gives it.
    Placement,
    /// What the application keeps for itself, such as stamps, ids and view state. It is free.
    Bookkeeping,
}

/// The natures of one format. Fields, records and lists go by their keys in the view, or by their elements' names.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Natures {
    fields: &'static [(&'static str, Nature)],
    otherwise: Option<Nature>,
    records: &'static [&'static str],
    unordered: &'static [&'static str],
    is_settings: bool,
    is_shown: bool,
}

impl Natures {
    /// A format that is known only as XML, JSON or rows.
    pub const UNKNOWN: Self =
        Self { fields: &[], otherwise: None, records: &[], unordered: &[], is_settings: false, is_shown: false };
    /// A format in which every field is content, unless [`Natures::fields`] says otherwise.
    pub const CONTENT: Self = Self { otherwise: Some(Nature::Content), ..Self::UNKNOWN };

    pub const fn fields(self, fields: &'static [(&'static str, Nature)]) -> Self {
        Self { fields, ..self }
    }

    /// The lists whose members are the user's records, such as messages; in markup, the records' elements. Each record
    /// is a part of a task by itself.
    pub const fn records(self, records: &'static [&'static str]) -> Self {
        Self { records, ..self }
    }

    /// The lists whose order means nothing.
    pub const fn unordered(self, unordered: &'static [&'static str]) -> Self {
        Self { unordered, ..self }
    }

    /// A format that holds an application's settings, and of them only those that differ from their defaults.
    pub const fn settings(self) -> Self {
        Self { is_settings: true, ..self }
    }

    /// A format whose view says what its file shows, as a tree of objects that each have a `type`. Its fields are compared
    /// one by one, and those that a [`Likeness`](crate::likeness::Likeness) knows by how near they are.
    pub const fn shown(self) -> Self {
        Self { is_shown: true, ..self }
    }

    #[doc(hidden)]
    pub fn is_shown(&self) -> bool {
        self.is_shown
    }

    pub(crate) fn is_settings(&self) -> bool {
        self.is_settings
    }

    /// `name` is that of an outline's node.
    pub(crate) fn of_field(&self, name: &str) -> Option<Nature> {
        let name = name.trim_start_matches('@');
        self.fields.iter().find(|(own, _)| *own == name).map(|(_, nature)| *nature).or(self.otherwise)
    }

    /// Whether the format leaves no field to be guessed at.
    pub(crate) fn is_complete(&self) -> bool {
        self.otherwise.is_some()
    }

    pub(crate) fn is_record(&self, name: &str) -> bool {
        let own = if self.is_complete() { name.strip_suffix("[]") } else { Some(name) };
        own.is_some_and(|name| self.records.contains(&name))
    }

    pub(crate) fn has_records(&self) -> bool {
        !self.records.is_empty()
    }

    pub(crate) fn is_unordered(&self, list: &str) -> bool {
        self.unordered.contains(&list)
    }

    pub(crate) fn bookkeeping(&self) -> impl Iterator<Item = &'static str> {
        self.fields.iter().filter(|(_, nature)| *nature == Nature::Bookkeeping).map(|(name, _)| *name)
    }
}
