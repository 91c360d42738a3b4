//! What the tools' arguments call the parameters that errors and notes name.

use deskcap_core::capture::Limitation;
use deskcap_core::error::Error;
use deskcap_core::phrase::Parameter;

fn argument(parameter: Parameter) -> String {
    let name = parameter.words().join("_");
    match parameter {
        Parameter::AllowSecret | Parameter::StatePath | Parameter::WithholdPath => format!("`{name}s`"),
        Parameter::TaskEnd => "`end_checkpoint`".into(),
        Parameter::DownloadInstall | Parameter::PackageFile | Parameter::PackageUrl => "`source.install`".into(),
        Parameter::Resave | Parameter::Runtime => format!("the command line's {}", parameter.flag()),
        _ => format!("`{name}`"),
    }
}

pub fn word_error(error: Error) -> Error {
    if error.advises(Parameter::Consent) {
        return error
            .advising("Once the person has agreed, record their words with record_build_consent, as seed_sign_in.");
    }
    error.worded(argument)
}

pub fn word_notes(notes: &mut [Limitation]) {
    notes.iter_mut().for_each(|note| note.word(argument));
}
