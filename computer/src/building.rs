//! How the image of a container is built.

use deskcap_core::error::{Code, Error, Result};

const BASE_IMAGE_VARIABLE: &str = "DESKCAP_BASE_IMAGE";
const BUILD_OPTIONS_VARIABLE: &str = "DESKCAP_BUILD_OPTIONS";

/// What is left out comes from the environment.
#[derive(Clone, Default)]
pub struct Building {
    pub base_image: Option<String>,
    /// More arguments for `docker build`.
    pub options: Vec<String>,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

impl Building {
    pub(crate) fn chosen_base(&self) -> Option<String> {
        self.base_image.clone().or_else(|| variable(BASE_IMAGE_VARIABLE))
    }

    pub(crate) fn all_options(&self) -> Result<Vec<String>> {
        let inherited = shlex::split(&variable(BUILD_OPTIONS_VARIABLE).unwrap_or_default()).ok_or_else(|| {
            let message = format!("{BUILD_OPTIONS_VARIABLE} ends inside a quote");
            Error::new(Code::Usage, message, "Write its words as in a shell, such as --network host.")
        })?;
        Ok([inherited, self.options.clone()].concat())
    }
}
