//! The places of cells, and the references to them in a formula.

use std::fmt;
use std::ops::Range;

/// The size of the largest sheet.
pub const MOST_ROWS: usize = 1 << 24;
pub const MOST_COLUMNS: usize = 16_384;

/// A row and a column, from zero.
pub type Place = (usize, usize);

/// `A` for 0, and `AA` for 26.
pub fn column_letters(column: usize) -> String {
    let above = (column / 26).checked_sub(1).map(column_letters).unwrap_or_default();
    format!("{above}{}", char::from(b'A' + (column % 26) as u8))
}

pub fn address((row, column): Place) -> String {
    format!("{}{}", column_letters(column), row.saturating_add(1))
}

/// The place of an address such as `C7` or `$C$7`.
pub fn place(address: &str) -> Option<Place> {
    let corner = Corner::parse(address)?;
    Some((corner.row?.index, corner.column?.index))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coordinate {
    pub index: usize,
    /// It has a `$`, so it stays when its formula is copied.
    pub is_fixed: bool,
}

/// One end of a reference. That of whole columns has no row, and that of whole rows no column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    pub column: Option<Coordinate>,
    pub row: Option<Coordinate>,
}

impl Corner {
    fn parse(word: &str) -> Option<Self> {
        fn unfixed(text: &str) -> (&str, bool) {
            text.strip_prefix('$').map_or((text, false), |rest| (rest, true))
        }
        let (letters, digits) = word.split_at(word.rfind(|c: char| c.is_ascii_uppercase()).map_or(0, |at| at + 1));
        let (mut column, mut row) = (None, None);
        if !letters.is_empty() {
            let (letters, is_fixed) = unfixed(letters);
            (letters.len() <= 3 && letters.bytes().all(|letter| letter.is_ascii_uppercase())).then_some(())?;
            let index = letters.bytes().fold(0, |sum, letter| 26 * sum + usize::from(letter - b'A') + 1) - 1;
            column = Some((index < MOST_COLUMNS).then_some(Coordinate { index, is_fixed })?);
        }
        if !digits.is_empty() {
            let (digits, is_fixed) = unfixed(digits);
            let index = digits.parse::<usize>().ok()?.checked_sub(1).filter(|index| *index < MOST_ROWS)?;
            row = Some(Coordinate { index, is_fixed });
        }
        (!word.is_empty()).then_some(Self { column, row })
    }

    /// As it reads once its formula is copied from the cell `from` to the cell `to`.
    pub fn copied(self, from: Place, to: Place) -> Self {
        let moved = |own: Coordinate, from: usize, to: usize| match own.is_fixed {
            true => own,
            false => Coordinate { index: own.index.saturating_add(to).saturating_sub(from), ..own },
        };
        Self {
            column: self.column.map(|own| moved(own, from.1, to.1)),
            row: self.row.map(|own| moved(own, from.0, to.0)),
        }
    }
}

impl fmt::Display for Corner {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = |own: Coordinate| if own.is_fixed { "$" } else { "" };
        self.column.map_or(Ok(()), |own| write!(out, "{}{}", sign(own), column_letters(own.index)))?;
        self.row.map_or(Ok(()), |own| write!(out, "{}{}", sign(own), own.index.saturating_add(1)))
    }
}

/// A cell, or a range from one corner to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reference {
    pub first: Corner,
    pub last: Option<Corner>,
}

impl Reference {
    fn parse(text: &str) -> Option<Self> {
        let shape = |corner: Corner| (corner.column.is_some(), corner.row.is_some());
        let (first, last) = match text.split_once(':') {
            Some((first, last)) => (Corner::parse(first)?, Some(Corner::parse(last)?)),
            None => (Corner::parse(text)?, None),
        };
        (shape(first) == last.map_or((true, true), shape)).then_some(Self { first, last })
    }

    pub fn spelled(self, corner: impl Fn(Corner) -> String) -> String {
        corner(self.first) + &self.last.map(|last| format!(":{}", corner(last))).unwrap_or_default()
    }

    pub fn area(self) -> Area {
        let span = |ends: [Option<Coordinate>; 2], most: usize| match ends {
            [Some(one), Some(other)] => one.index.min(other.index)..one.index.max(other.index).saturating_add(1),
            _ => 0..most,
        };
        let corners = [self.first, self.last.unwrap_or(self.first)];
        Area {
            rows: span(corners.map(|own| own.row), MOST_ROWS),
            columns: span(corners.map(|own| own.column), MOST_COLUMNS),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Area {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

impl Area {
    /// From `B2`, `B2:D9`, `B:D` or `2:9`.
    pub fn parse(text: &str) -> Option<Self> {
        Reference::parse(text).map(Reference::area)
    }

    pub fn of_cell((row, column): Place) -> Self {
        Self { rows: row..row + 1, columns: column..column + 1 }
    }

    pub fn first(&self) -> Place {
        (self.rows.start, self.columns.start)
    }

    pub fn contains(&self, (row, column): Place) -> bool {
        self.rows.contains(&row) && self.columns.contains(&column)
    }

    pub fn size(&self) -> usize {
        self.rows.len().saturating_mul(self.columns.len())
    }

    pub fn within(&self, other: &Self) -> Self {
        let both = |one: &Range<usize>, other: &Range<usize>| one.start.max(other.start)..one.end.min(other.end);
        Self { rows: both(&self.rows, &other.rows), columns: both(&self.columns, &other.columns) }
    }

    /// The smallest area around both.
    pub fn with(self, other: Self) -> Self {
        let both = |one: Range<usize>, other: Range<usize>| one.start.min(other.start)..one.end.max(other.end);
        Self { rows: both(self.rows, other.rows), columns: both(self.columns, other.columns) }
    }

    pub fn places(&self) -> impl Iterator<Item = Place> + use<> {
        let columns = self.columns.clone();
        self.rows.clone().flat_map(move |row| columns.clone().map(move |column| (row, column)))
    }
}

impl fmt::Display for Area {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let last = (self.rows.end.saturating_sub(1), self.columns.end.saturating_sub(1));
        match (self.rows.len(), self.columns.len()) {
            (1, 1) => write!(out, "{}", address(last)),
            (MOST_ROWS, _) => write!(out, "{}:{}", column_letters(self.columns.start), column_letters(last.1)),
            (_, MOST_COLUMNS) => write!(out, "{}:{}", self.rows.start + 1, self.rows.end),
            _ => write!(out, "{}:{}", address(self.first()), address(last)),
        }
    }
}

/// The pieces that a formula is made of.
pub enum Token<'a> {
    Reference(Reference),
    /// The name of a function, without its bracket.
    Function(&'a str),
    /// A number, or a name that is no function.
    Word(&'a str),
    /// An operator, a quoted text or a sheet's name.
    Other(&'a str),
}

/// Each piece of `formula`, with its spelling.
pub fn tokens(mut formula: &str) -> impl Iterator<Item = (Token<'_>, &str)> {
    let word_end = |text: &str| text.find(|c: char| !c.is_alphanumeric() && !"$_.".contains(c)).unwrap_or(text.len());
    std::iter::from_fn(move || {
        let (next, word) = (formula.chars().next()?, word_end(formula));
        let closed_by = |mark: char| formula[1..].find(mark).map_or(formula.len(), |at| at + 2);
        let range = formula[word..].strip_prefix(':').map(|rest| word + 1 + word_end(rest));
        let is_reference =
            |end: &usize| !formula[*end..].starts_with(['(', '!']) && Reference::parse(&formula[..*end]).is_some();
        let reference = range.into_iter().chain([word]).find(is_reference);
        let length = match next {
            '"' | '\'' => closed_by(next),
            '[' => closed_by(']'),
            _ => reference.unwrap_or(word.max(next.len_utf8())),
        };
        let (piece, rest) = formula.split_at(length);
        formula = rest;
        let token = match reference.and_then(|_| Reference::parse(piece)) {
            Some(reference) => Token::Reference(reference),
            None if word == 0 || rest.starts_with('!') => Token::Other(piece),
            None if rest.starts_with('(') => Token::Function(piece),
            None => Token::Word(piece),
        };
        Some((token, piece))
    })
}

/// `formula` with each reference spelled by `spell`.
pub fn respelled(formula: &str, mut spell: impl FnMut(Reference) -> String) -> String {
    let mut result = String::with_capacity(formula.len() + 8);
    for (token, piece) in tokens(formula) {
        match token {
            Token::Reference(reference) => result.push_str(&spell(reference)),
            _ => result.push_str(piece),
        }
    }
    result
}

/// `formula`, written for the cell `from`, as it reads in the cell `to`.
pub fn copied(formula: &str, from: Place, to: Place) -> String {
    respelled(formula, |reference| reference.spelled(|corner| corner.copied(from, to).to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copied_formula_moves_only_its_relative_references() {
        let formula = "SUM(A1:$B1,A:A,$C:C,1:1)+C$1+LOG10(Z9)&\"A1\"&Q1!A1&'A1'!B2&Sales[A1]+1.5";
        let moved = "SUM(B3:$B3,B:B,$C:D,3:3)+D$1+LOG10(AA11)&\"A1\"&Q1!B3&'A1'!C4&Sales[A1]+1.5";
        assert_eq!(copied(formula, (0, 0), (2, 1)), moved);
    }

    #[test]
    fn an_area_is_spelled_as_it_is_read() {
        for text in ["B2", "B2:D9", "B:D", "2:9"] {
            assert_eq!(Area::parse(text).unwrap().to_string(), text);
        }
        assert!(["", "B", "2", "B2:D", "ZZZZ1", "B0", "é1"].iter().all(|text| Area::parse(text).is_none()));
    }
}
