//! Real documents are saved in another family's format, and the view must say the same of both.

use super::*;
use deskcap_core::office::comparable;
use deskcap_core::pointer::Pointer;

type Held = &'static [(&'static str, &'static str)];

/// A case, the other family's extension, and what its end has at each pointer.
const SAME: [(&str, &str, Held); 9] = [
    (
        "calc-chart",
        "xlsx",
        &[
            ("/sheets/0/shapes/0/chart", "line"),
            ("/sheets/0/shapes/0/title", "Visitors per month"),
            ("/sheets/0/shapes/0/series/0/values_range", "Visits!B2:B13"),
            ("/sheets/0/shapes/0/series/0/series_name", "Visitors"),
            ("/sheets/0/shapes/0/format/legend_position", "right"),
        ],
    ),
    (
        "calc-conditional-format",
        "xlsx",
        &[
            ("/sheets/0/conditional_formats/0/condition", "=E2>500"),
            ("/sheets/0/cells/E3/conditional_format/background", "#ffcccc"),
        ],
    ),
    (
        "calc-pivot-sheet",
        "xlsx",
        &[
            ("/sheets/[name=By category]/pivot_tables/0/value_fields", "sum of Amount"),
            ("/sheets/[name=By category]/pivot_tables/0/row_fields", "Category"),
        ],
    ),
    ("calc-validation-rows", "xlsx", &[("/sheets/0/validations/0/validation", "one of Good,Worn,Broken,Retired")]),
    ("calc-sort-format", "ods", &[("/sheets/0/cells/E2/format/number_format", "0.0%")]),
    (
        "writer-contents-landscape",
        "docx",
        &[
            ("/page_setups/0/format/orientation", "landscape"),
            ("/body/[type=table of contents]/type", "table of contents"),
        ],
    ),
    ("writer-spacing-footer", "odt", &[("/footers/0/text", "{page-number}"), ("/body/0/format/align", "center")]),
    (
        "impress-background-notes",
        "odp",
        &[
            ("/slides/2/format/background", "#ddeecc"),
            ("/slides/4/notes", "Ask for two more helpers to paint the shed."),
        ],
    ),
    (
        "impress-new-slide-transition",
        "pptx",
        &[("/slides/1/format/transition", "dissolve"), ("/slides/3/title", "Food Safety")],
    ),
];

#[test]
fn both_families_give_the_same_meaning() {
    let (scratch, mut wrong) = (tempfile::tempdir().unwrap(), Vec::new());
    for (case, extension, expected) in SAME {
        let mut files = project("fixtures/corpus")
            .join(case)
            .join("end/Documents")
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let original = files
            .find(|path| EXTENSIONS.iter().any(|own| path.extension().is_some_and(|other| other == *own)))
            .unwrap();
        convert(std::slice::from_ref(&original), extension, scratch.path());
        for path in [scratch.path().join(original.file_name().unwrap()).with_extension(extension), original] {
            let view = document(&std::fs::read(&path).unwrap()).unwrap();
            for (pointer, value) in expected {
                let found = Pointer::parse(pointer).unwrap().resolve(&view).ok().flatten();
                wrong.extend(
                    (found != Some(&Value::from(*value)))
                        .then(|| format!("{}: {pointer} is {found:?}", path.display())),
                );
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn gnumeric_gives_the_same_meaning_and_the_results_that_libreoffice_stored() {
    let (scratch, mut formulas) = (tempfile::tempdir().unwrap(), 0);
    let view = |path: &Path| document(&std::fs::read(path).unwrap()).unwrap();
    for original in fixtures("xlsx").into_iter().chain(fixtures("ods")) {
        let copy = scratch.path().join("copy.gnumeric");
        tool(
            Command::new("ssconvert")
                .env("HOME", scratch.path())
                .env("GSETTINGS_BACKEND", "memory")
                .args([&original, &copy]),
        );
        let (theirs, ours) = (view(&original), view(&copy));
        for (theirs, ours) in theirs.field("sheets").items().iter().zip(ours.field("sheets").items()) {
            for (address, cell) in theirs.field("cells").members() {
                let said = |cell: &Value| (comparable(cell.field("value")).into_owned(), cell.field("formula").clone());
                assert_eq!(said(ours.field("cells").field(address)), said(cell), "{address} of {}", original.display());
                formulas += usize::from(cell.get("formula").is_some());
            }
        }
        let cases = SAME.iter().filter(|own| original.iter().any(|name| name == own.0));
        // Gnumeric has no pivot tables, and places a legend by itself.
        let held = cases.flat_map(|own| own.2).filter(|own| !own.0.contains("pivot") && !own.0.contains("legend"));
        for (pointer, value) in held {
            let found = Pointer::parse(pointer).unwrap().resolve(&ours).ok().flatten();
            assert_eq!(found, Some(&Value::from(*value)), "{pointer} of {}", original.display());
        }
    }
    assert!(formulas > 25, "{formulas}");
}
