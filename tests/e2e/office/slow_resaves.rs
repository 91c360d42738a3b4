//! A save that changes nothing must fail no guard.

use super::*;

#[test]
fn a_second_save_by_libreoffice_harms_no_fixture() {
    let (scratch, mut harmed) = (tempfile::tempdir().unwrap(), Vec::new());
    let saved = scratch.path().join("saved");
    for extension in EXTENSIONS {
        let originals = fixtures(extension);
        let copy = |(at, path): (usize, &PathBuf)| {
            let copy = scratch.path().join(format!("{at}.{extension}"));
            std::fs::copy(path, &copy).unwrap();
            copy
        };
        let copies: Vec<PathBuf> = originals.iter().enumerate().map(copy).collect();
        convert(&copies, extension, &saved);
        for (original, copy) in originals.iter().zip(&copies) {
            let [before, after] =
                [copy.clone(), saved.join(copy.file_name().unwrap())].map(|path| std::fs::read(path).unwrap());
            let name = original.file_name().unwrap().display();
            harmed.extend(harm(&document(&before).unwrap(), &after).map(|words| format!("{name}: {words}")));
        }
    }
    // Without a window, LibreOffice really does save a workbook without its frozen panes.
    assert_eq!(harmed, ["shop-stock.xlsx: Stock › frozen rows is none, not 1"]);
}
