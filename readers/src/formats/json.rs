//! JSON, with comments and trailing commas. The scanner is `jsonc-parser`'s; the tree is built here, so that numbers
//! stay exact and the limits hold.

use super::splice::Splice;
use crate::limits::{self, BLOCK_COST, ITEM_COST, PAIR_COST, text_cost};
use deskcap_core::reader::{Claim, Descriptor, Driver, Edit, Reader, Rewritten, Source, ViewError};
use deskcap_core::value::{Number, Text, Value};
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

struct Json;
deskcap_core::register_reader!(Json);

impl Reader for Json {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("json", "One JSON document; comments and trailing commas are allowed").rank(31)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        let Some(text) = source.text else { return Claim::No };
        let mut tokens = Tokens::new(text);
        match (tokens.next(), tokens.next()) {
            (Ok(None), _) => Claim::No,
            _ if source.has_extension(&["json", "jsonc"]) => Claim::Likely,
            // A table's header with a quoted name is a JSON array too.
            (Ok(Some(Token::OpenBracket)), _) if source.has_extension(&["toml"]) => Claim::Possible,
            (Ok(Some(Token::OpenBrace)), Ok(Some(Token::String(_)))) => Claim::Likely,
            (Ok(Some(Token::OpenBracket)), Ok(Some(Token::OpenBrace | Token::String(_)))) => Claim::Likely,
            (Ok(Some(Token::OpenBrace | Token::OpenBracket)), _) => Claim::Possible,
            _ => Claim::No,
        }
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let mut tokens = Tokens::new(source.require_text()?);
        tokens.only_value(&mut |bytes| driver.charge(bytes))
    }

    fn residue(&self, source: &Source<'_>) -> Vec<String> {
        let may_have_comments = |text: &&str| text.contains("//") || text.contains("/*");
        let mut tokens = Tokens::new(source.text.filter(may_have_comments).unwrap_or_default());
        let comment = |token| match token {
            Token::CommentLine(text) | Token::CommentBlock(text) => Some(text.trim().to_owned()),
            _ => None,
        };
        std::iter::from_fn(|| tokens.scan().ok()?).filter_map(comment).collect()
    }

    fn rewrite(&self, source: &Source<'_>, edit: Edit<'_>, _: &mut dyn Driver) -> Result<Rewritten, ViewError> {
        rewrite_strings(source.require_text()?, edit)
    }
}

/// Reads a JSON document that deskcap itself defines, such as a task, with exact numbers.
pub fn parse(bytes: &[u8]) -> Result<Value, ViewError> {
    let text = crate::decode::Spelling::of(bytes).and_then(|spelling| spelling.decode(bytes));
    Tokens::new(&text.ok_or_else(|| ViewError::damaged("the file is not text"))?).only_value(&mut |_| Ok(()))
}

/// Rewrites string values and comments. Member names stay, since two of them could become one.
pub(super) fn rewrite_strings(text: &str, edit: Edit<'_>) -> Result<Rewritten, ViewError> {
    let mut tokens = Tokens::new(text);
    let mut splice = Splice::new(text);
    while let Some(token) = tokens.scan()? {
        let stretch = tokens.scanner.token_start()..tokens.scanner.token_end();
        match token {
            Token::String(value) => {
                let is_name = || matches!(Tokens::new(&text[stretch.end..]).next(), Ok(Some(Token::Colon)));
                let edited = edit(&value).filter(|_| !is_name());
                splice.replace(stretch, edited.map(|edited| Value::from(edited).to_string()));
            }
            Token::CommentLine(comment) => splice.replace_part(comment, edit(comment)),
            Token::CommentBlock(comment) => splice.replace_part(comment, edit(comment).map(|e| e.replace("*/", "* /"))),
            _ => {}
        }
    }
    Ok(splice.finish())
}

pub(super) type Charge<'a> = &'a mut dyn FnMut(usize) -> Result<(), ViewError>;

pub(super) struct Tokens<'a> {
    scanner: Scanner<'a>,
    text: &'a str,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let options = ScannerOptions {
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        Self { scanner: Scanner::new(text, &options), text }
    }

    fn invalid(&self, problem: impl std::fmt::Display) -> ViewError {
        ViewError::Damaged(format!(
            "not valid JSON at {}: {problem}",
            crate::decode::line_at(self.text, self.scanner.token_start())
        ))
    }

    fn scan(&mut self) -> Result<Option<Token<'a>>, ViewError> {
        self.scanner.scan().map_err(|error| {
            // Python writes these words unless it is told not to.
            let rest = self.text.get(self.scanner.token_start()..).unwrap_or_default();
            match ["NaN", "Infinity", "-Infinity"].into_iter().find(|word| rest.starts_with(word)) {
                Some(word) => self.invalid(format_args!("{word} is not a number that JSON has")),
                None => self.invalid(error.kind()),
            }
        })
    }

    pub fn next(&mut self) -> Result<Option<Token<'a>>, ViewError> {
        loop {
            match self.scan()? {
                Some(Token::CommentLine(_) | Token::CommentBlock(_)) => {}
                token => return Ok(token),
            }
        }
    }

    fn expect(&mut self) -> Result<Token<'a>, ViewError> {
        self.next()?.ok_or_else(|| self.invalid("the file ends before the document does"))
    }

    fn only_value(&mut self, charge: Charge<'_>) -> Result<Value, ViewError> {
        let first = self.expect()?;
        let value = self.value(first, 0, charge)?;
        self.next()?.map_or(Ok(value), |_| Err(self.invalid("more follows the document")))
    }

    /// The token that starts the next member, or `None` at `close`.
    fn member(&mut self, is_first: bool, close: &Token<'_>) -> Result<Option<Token<'a>>, ViewError> {
        let token = match self.expect()? {
            Token::Comma if !is_first => self.expect()?,
            token if is_first || token == *close => token,
            _ => return Err(self.invalid(format_args!("expected , or {}", close.as_str()))),
        };
        Ok((token != *close).then_some(token))
    }

    pub fn value(&mut self, token: Token<'a>, depth: usize, charge: Charge<'_>) -> Result<Value, ViewError> {
        limits::check_nesting(depth)?;
        // A growing list holds up to twice its length, and is copied once when it is done.
        let held = |length: usize, cost: usize| if length < 1 << 16 { cost } else { 3 * cost };
        match token {
            Token::OpenBracket => {
                let mut items = Vec::new();
                while let Some(token) = self.member(items.is_empty(), &Token::CloseBracket)? {
                    charge(held(items.len(), ITEM_COST))?;
                    items.push(self.value(token, depth + 1, charge)?);
                }
                charge(BLOCK_COST).map(|()| Value::array(items))
            }
            Token::OpenBrace => {
                let mut pairs: Vec<(Text, Value)> = Vec::new();
                while let Some(token) = self.member(pairs.is_empty(), &Token::CloseBrace)? {
                    let (Token::String(key), Token::Colon) = (token, self.expect()?) else {
                        return Err(self.invalid("expected a quoted name and a colon"));
                    };
                    charge(held(pairs.len(), 2 * PAIR_COST) - PAIR_COST + text_cost(&key))?;
                    let token = self.expect()?;
                    pairs.push((key.as_ref().into(), self.value(token, depth + 1, charge)?));
                }
                charge(BLOCK_COST).map(|()| Value::object(pairs))
            }
            token => self.scalar(&token, charge),
        }
    }

    fn scalar(&self, token: &Token<'_>, charge: Charge<'_>) -> Result<Value, ViewError> {
        charge(text_cost(token.as_str()))?;
        let value = match token {
            Token::String(text) => Some(text.as_ref().into()),
            Token::Number(number) => Number::parse(number).map(Value::from),
            Token::Boolean(truth) => Some((*truth).into()),
            Token::Null => Some(Value::Null),
            _ => None,
        };
        value.ok_or_else(|| self.invalid("expected a value"))
    }
}
