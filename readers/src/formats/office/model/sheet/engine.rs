//! IronCalc, with a workbook's values in it and a bound on its work.

use super::Sheet;
use deskcap_core::office::address::{Area, Place, Token, address, respelled, tokens};
use deskcap_core::value::{Number, Value};
use ironcalc_base::Model;
use ironcalc_base::cell::CellValue;

/// The functions that give the same on any day and take little work.
const FUNCTIONS: &str = "ABS AND AVERAGE AVERAGEIF AVERAGEIFS COLUMN COUNT COUNTA COUNTBLANK COUNTIF COUNTIFS DATE \
    DATEVALUE DAY EDATE EOMONTH EXACT FALSE FIND HLOOKUP HOUR IF IFERROR INDEX INT ISBLANK ISERR ISERROR ISEVEN ISNA \
    ISNUMBER ISODD ISTEXT LARGE LEFT LEN LOWER MATCH MAX MEDIAN MID MIN MINUTE MOD MONTH NOT OR PERCENTILE RANK RIGHT \
    ROUND ROUNDDOWN ROUNDUP ROW SEARCH SMALL STDEV SUM SUMIF SUMIFS TEXT TRIM TRUE UPPER VALUE VLOOKUP WEEKDAY XOR YEAR";
/// The work for one workbook, in cells that are looked at. Putting a formula in place costs as much as `FORMULA_WORK`.
const MOST_WORK: usize = 50_000_000;
const FORMULA_WORK: usize = 500;
const VALUE_WORK: usize = 100;
const LONGEST_FORMULA: usize = 1_000;
/// The results that say that the engine did not understand a formula.
const NOT_UNDERSTOOD: [&str; 6] = ["#NAME?", "#ERROR!", "#N/IMPL!", "#N/IMPL", "#SPILL!", "#CIRC!"];

pub struct Engine<'a> {
    sheets: &'a [Sheet],
    /// No sheet holds anything outside it.
    pub used: Area,
    /// It is loaded for the first formula.
    model: Option<Model<'static>>,
    work: usize,
}

fn numbered(place: Place) -> (i32, i32) {
    (place.0 as i32 + 1, place.1 as i32 + 1)
}

impl<'a> Engine<'a> {
    pub fn new(sheets: &'a [Sheet]) -> Self {
        let used = sheets.iter().map(Sheet::used).fold(Area::default(), Area::with);
        Self { sheets, used, model: None, work: MOST_WORK }
    }

    fn load(&self) -> Result<Model<'static>, String> {
        let mut model = Model::new_empty("workbook", "en", "UTC", "en")?;
        for (index, sheet) in (0..).zip(self.sheets) {
            if index == 0 { model.rename_sheet_by_index(0, &sheet.name) } else { model.add_sheet(&sheet.name) }?;
            for (place, cell) in &sheet.cells {
                let (row, column) = numbered(*place);
                match &cell.value {
                    Value::Number(number) => model.update_cell_with_number(index, row, column, number.to_f64()),
                    Value::Bool(truth) => model.update_cell_with_bool(index, row, column, *truth),
                    Value::String(text) if cell.formula.is_some() && text.starts_with('#') => {
                        model.update_cell_with_formula(index, row, column, "=NA()".into())
                    }
                    Value::String(text) => model.update_cell_with_text(index, row, column, text),
                    _ => Ok(()),
                }?;
            }
        }
        Ok(model)
    }

    /// `None` if so much work is not left.
    pub fn spend(&mut self, work: usize) -> Option<()> {
        self.work = self.work.checked_sub(work)?;
        Some(())
    }

    /// `None` if it is not to be run. It may use the `further` functions too.
    pub fn work_of(&self, formula: &str, further: &str) -> Option<usize> {
        let mut work = (formula.len() <= LONGEST_FORMULA).then_some(FORMULA_WORK)?;
        let known = FUNCTIONS.split_whitespace().chain(further.split_whitespace());
        for (token, _) in tokens(formula) {
            match token {
                Token::Reference(reference) => work += reference.area().within(&self.used).size(),
                Token::Function(name) if known.clone().any(|own| name.eq_ignore_ascii_case(own)) => {}
                Token::Word(word) if word.parse::<f64>().is_ok() || ["TRUE", "FALSE"].contains(&word) => {}
                Token::Other(piece) if !piece.starts_with(['[', '{', ':']) => {}
                _ => return None,
            }
        }
        Some(work)
    }

    /// Puts a formula, without its equals sign, into a cell.
    pub fn put(&mut self, sheet: usize, place: Place, formula: &str) -> Option<()> {
        if self.model.is_none() {
            self.spend(self.sheets.iter().map(|own| VALUE_WORK * own.cells.len()).sum())?;
            self.model = Some(self.load().ok()?);
        }
        let clipped = respelled(formula, |reference| match reference.area().within(&self.used) {
            area if reference.last.is_some() && area.size() > 0 => area.to_string(),
            _ => address(reference.area().first()),
        });
        let (row, column) = numbered(place);
        self.model.as_mut()?.update_cell_with_formula(sheet as u32, row, column, format!("={clipped}")).ok()
    }

    pub fn evaluate(&mut self) {
        self.model.iter_mut().for_each(Model::evaluate);
    }

    /// `None` if the engine did not understand the formula.
    pub fn result(&self, sheet: usize, place: Place) -> Option<Value> {
        let (row, column) = numbered(place);
        match self.model.as_ref()?.get_cell_value_by_index(sheet as u32, row, column).ok()? {
            CellValue::Boolean(truth) => Some(truth.into()),
            CellValue::Number(number) => Some(Number::from_f64(number).into()),
            CellValue::String(text) if NOT_UNDERSTOOD.contains(&&*text) => None,
            CellValue::String(text) if !text.is_empty() => Some(text.into()),
            _ => Some(Value::Null),
        }
    }
}
