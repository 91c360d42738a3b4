//! Advice that names a parameter. The command line, MCP and the library each have their own name for one.

/// Something that the caller of an operation sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    AllowSecret,
    BaseImage,
    Consent,
    DownloadInstall,
    Free,
    PackageFile,
    PackageUrl,
    Pin,
    Prompt,
    Resave,
    Runtime,
    SeedCheckpoint,
    SeedWithheld,
    StatePath,
    Target,
    Task,
    TaskEnd,
    WithheldCopy,
    WithholdFrom,
    WithholdPath,
    WithholdTo,
}

impl Parameter {
    /// Its words, such as `allow` and `secret`.
    pub fn words(self) -> Vec<String> {
        crate::text::words(&format!("{self:?}"))
    }

    /// The name that stored files have, since whoever reads those is at a command line.
    pub fn flag(self) -> String {
        let value = match self {
            Self::TaskEnd => " NAME=CHECKPOINT",
            Self::DownloadInstall => " FILE",
            _ => "",
        };
        format!("--{}{value}", self.words().join("-"))
    }
}

/// Texts, each followed by a parameter or by nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Phrase(Vec<(String, Option<Parameter>)>);

impl Phrase {
    pub fn then(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    pub fn names(&self, parameter: Parameter) -> bool {
        self.0.iter().any(|piece| piece.1 == Some(parameter))
    }

    pub fn worded(&self, name: impl Fn(Parameter) -> String) -> String {
        self.0.iter().map(|(text, parameter)| text.clone() + &parameter.map(&name).unwrap_or_default()).collect()
    }

    /// Its words for the command line, and itself if another front end would word it otherwise.
    pub(crate) fn split(self) -> (String, Option<Box<Self>>) {
        (self.worded(Parameter::flag), self.0.iter().any(|piece| piece.1.is_some()).then(|| Box::new(self)))
    }
}

impl From<Parameter> for Phrase {
    fn from(parameter: Parameter) -> Self {
        Self(vec![(String::new(), Some(parameter))])
    }
}

impl From<String> for Phrase {
    fn from(text: String) -> Self {
        Self(vec![(text, None)])
    }
}

impl From<&str> for Phrase {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&String> for Phrase {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

/// Joins texts and parameters, which are named bare: `phrase!["Leave out ", PackageUrl, "."]`.
#[macro_export]
macro_rules! phrase {
    ($($piece:expr),+ $(,)?) => {{
        use $crate::phrase::Parameter::*;
        $crate::phrase::Phrase::default()$(.then($piece))+
    }};
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_parameter_is_named_anew() {
        let advice = phrase!["Leave it out with ", WithholdPath, " a--pin."];
        assert_eq!(advice.worded(Parameter::flag), "Leave it out with --withhold-path a--pin.");
        assert_eq!(advice.worded(|own| own.words().join("_")), "Leave it out with withhold_path a--pin.");
    }
}
