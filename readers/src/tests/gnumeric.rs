//! Gnumeric stores no results, so those that decide a grade are worked out here.

use crate::Input;
use deskcap_core::office::{Edit, Holds};
use deskcap_core::reading::Formats;
use deskcap_core::value::Value;

/// Two rows of a name, a count and a price, and then `more`.
fn workbook(more: &str) -> Value {
    let text = format!(
        r#"<Workbook xmlns="http://www.gnumeric.org/v10.dtd"><Sheets><Sheet><Name>Orders</Name><Cells>
        <Cell Row="0" Col="0" ValueType="60">Tea</Cell><Cell Row="0" Col="1" ValueType="40">3</Cell>
        <Cell Row="0" Col="2" ValueType="40">1.10000000000000000002</Cell>
        <Cell Row="1" Col="0" ValueType="60">=Rope</Cell><Cell Row="1" Col="1" ValueType="40">5</Cell>
        <Cell Row="1" Col="2" ValueType="40">7</Cell>{more}</Cells></Sheet></Sheets></Workbook>"#
    );
    Input::alone("orders.gnumeric", text.as_bytes()).read(Formats::All).document().unwrap().clone()
}

fn column(formulas: &[&str]) -> Value {
    let cell = |(formula, row)| format!(r#"<Cell Row="{row}" Col="3">{formula}</Cell>"#);
    workbook(&formulas.iter().zip(0..).map(cell).collect::<String>())
}

fn value(document: &Value, address: &str) -> String {
    document.field("sheets").items()[0].field("cells").field(address).field("value").to_string()
}

fn passes(shown: &Value, attempt: &Value) -> bool {
    let outcome = Edit::new(&workbook(""), shown, Holds::new()).judge(attempt);
    outcome.misses.is_empty() && outcome.harm.is_none()
}

#[test]
fn a_formula_passes_by_its_result_however_it_is_spelled_or_shared() {
    let shared = workbook(r#"<Cell Row="0" Col="3" ExprID="1">=B1*C1</Cell><Cell Row="1" Col="3" ExprID="1"/>"#);
    assert_eq!(["A2", "D1", "D2"].map(|own| value(&shared, own)), [r#""=Rope""#, "3.3", "35"]);
    assert!(passes(&shared, &column(&["=C1*B1", "=product(B2:C2)"])));
    assert!(!passes(&shared, &column(&["=B1*C1", "=B1*C1"])) && !passes(&shared, &column(&["=B1+C1", "=B2+C2"])));
}

#[test]
fn a_formula_that_cannot_be_worked_out_passes_only_as_it_is_spelled() {
    let shown = column(&["=besselj(B1,1)", "=D1+1"]);
    assert_eq!(["D1", "D2"].map(|own| value(&shown, own)), [r#""=BESSELJ(B1,1)""#, r#""=D1+1""#]);
    assert!(passes(&shown, &shown));
    assert!(
        !passes(&shown, &column(&["=bessely(B1,1)", "=D1+1"]))
            && !passes(&shown, &column(&["=besselj(B1,1)", "=D1+2"]))
    );
}

#[test]
fn a_long_chain_a_circle_and_a_text_that_doubles_all_come_to_an_end() {
    let rows = |formula: fn(usize) -> String, count| (1..=count).map(formula).collect::<Vec<_>>();
    let first =
        |formulas: Vec<String>, address| value(&column(&Vec::from_iter(formulas.iter().map(String::as_str))), address);
    assert_eq!(first(rows(|row| format!("=D{}+1", row + 1), 5_000), "D1"), "5000");
    assert_eq!(first(rows(|row| format!("=D{}", 3 - row), 2), "D1"), r#""=D2""#);
    assert_eq!(first(rows(|row| format!("=A1&amp;D{0}&amp;D{0}", row + 1), 60), "D1"), r#""=A1&D2&D2""#);
    assert_eq!(first(rows(|row| format!("=A1&amp;D{0}&amp;D{0}", row + 1), 2), "D1"), r#""TeaTeaTea""#);
}

#[test]
fn what_the_reader_has_no_name_for_is_guarded_and_the_cursor_is_not() {
    let with = |element: &str| workbook(&format!("</Cells>{element}<Cells>"));
    assert!(passes(&workbook(""), &with(r#"<Zoom>2</Zoom><Selections CursorCol="4" CursorRow="1"/>"#)));
    for harm in [r#"<Scenarios><Scenario Name="Dear"/></Scenarios>"#, r#"<Rows><RowInfo No="1" Hidden="1"/></Rows>"#] {
        assert!(!passes(&workbook(""), &with(harm)), "{harm}");
    }
}
