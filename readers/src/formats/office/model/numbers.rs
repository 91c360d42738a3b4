//! Number formats, as codes in which two that display alike are spelled alike.

/// A code without its quotes, padding, locale and needless sections. `None` for the general format.
pub fn normalized(code: &str) -> Option<String> {
    let (mut sections, mut rest) = (vec![String::new()], code.chars());
    while let Some(next) = rest.next() {
        let section = sections.last_mut()?;
        match next {
            ';' => sections.push(String::new()),
            '_' | '*' => drop(rest.next()),
            '\\' => push_literal(section, &String::from_iter(rest.next())),
            '"' => push_literal(section, &rest.by_ref().take_while(|c| *c != '"').collect::<String>()),
            '[' => {
                let inside: String = rest.by_ref().take_while(|c| *c != ']').collect();
                match inside.strip_prefix('$') {
                    Some(currency) => push_literal(section, currency.split('-').next().unwrap_or_default()),
                    None => section.push_str(&format!("[{}]", inside.to_lowercase())),
                }
            }
            other => section.extend(other.to_lowercase()),
        }
    }
    let mut sections: Vec<String> = sections.iter().map(|own| own.trim().replace("\"\"", "")).collect();
    if sections.len() > 1 && sections.last().is_some_and(|text| text == "@") {
        sections.pop();
    }
    if sections.len() == 3 && sections[2] == sections[0] {
        sections.pop();
    }
    if sections.len() == 2 && sections[1].replacen('-', "", 1) == sections[0] && sections[1] != sections[0] {
        sections.pop();
    }
    Some(sections.join(";")).filter(|code| !matches!(&**code, "general" | ""))
}

/// Text that could be taken for a part of the code keeps its quotes.
fn push_literal(section: &mut String, text: &str) {
    let needs_quotes = text.contains(|c: char| c.is_ascii_alphanumeric() || "#?@;".contains(c));
    section.push_str(&if needs_quotes { format!("\"{}\"", text.replace(';', ",")) } else { text.to_owned() });
}

/// Whether a normalized code shows a day, a month or a year.
pub fn is_date(code: &str) -> bool {
    let unquoted: String = code.split('"').step_by(2).collect();
    let plain: String = unquoted.replace("general", "").split(['[', ']']).step_by(2).collect();
    plain.contains(['y', 'd']) || plain.contains("mmm")
}

/// The codes that Office Open XML gives only by number. Those that follow the locale are given as in the United States.
pub fn built_in(id: usize) -> String {
    let code = match id {
        0 => "General",
        1 => "0",
        2 => "0.00",
        3 => "#,##0",
        4 => "#,##0.00",
        5 => "$#,##0;($#,##0)",
        6 => "$#,##0;[Red]($#,##0)",
        7 => "$#,##0.00;($#,##0.00)",
        8 => "$#,##0.00;[Red]($#,##0.00)",
        9 => "0%",
        10 => "0.00%",
        11 => "0.00E+00",
        12 => "# ?/?",
        13 => "# ??/??",
        14 | 27..=31 | 36 | 50..=58 => "m/d/yyyy",
        15 => "d-mmm-yy",
        16 => "d-mmm",
        17 => "mmm-yy",
        18 => "h:mm AM/PM",
        19 => "h:mm:ss AM/PM",
        20 => "h:mm",
        21 => "h:mm:ss",
        22 => "m/d/yyyy h:mm",
        37 => "#,##0;(#,##0)",
        38 => "#,##0;[Red](#,##0)",
        39 => "#,##0.00;(#,##0.00)",
        40 => "#,##0.00;[Red](#,##0.00)",
        41 => "#,##0;(#,##0);-",
        42 => "$#,##0;$(#,##0);$-",
        43 => "#,##0.00;(#,##0.00);-??",
        44 => "$#,##0.00;$(#,##0.00);$-??",
        45 => "mm:ss",
        46 => "[h]:mm:ss",
        47 => "mm:ss.0",
        48 => "##0.0E+0",
        49 => "@",
        _ => return format!("\"built-in {id}\""),
    };
    code.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_that_display_alike_are_spelled_alike() {
        for code in ["[$$-409]#,##0.00", "\\$#,##0.00_)", "\"$\"#,##0.00;\\-\"$\"#,##0.00", "_-\\$* #,##0.00_ ;@"] {
            assert_eq!(normalized(code).unwrap(), "$#,##0.00", "{code}");
        }
        assert_eq!(normalized("General"), None);
        assert_eq!(normalized(";;;").unwrap(), ";;;");
        assert!(is_date(&normalized("[$-409]MMM\\-YY;@").unwrap()));
        assert!(["0.0\" days\"", "[Red]0", "[h]:mm"].iter().all(|code| !is_date(&normalized(code).unwrap())));
    }
}
