//! Places where a test can crash an actor. Without the `test-faults` feature they compile to nothing.

/// Panics if the folder `$DESKCAP_TEST_FAULTS` holds a file `name`, and removes that file unless it says `always`.
#[cfg(feature = "test-faults")]
pub fn point(name: &str) {
    let Some(folder) = std::env::var_os("DESKCAP_TEST_FAULTS") else { return };
    let order = std::path::Path::new(&folder).join(name);
    if std::fs::read(&order).is_ok_and(|how_often| how_often == b"always" || std::fs::remove_file(&order).is_ok()) {
        panic!("a test crashed {name}");
    }
}

#[cfg(not(feature = "test-faults"))]
pub fn point(_: &str) {}
