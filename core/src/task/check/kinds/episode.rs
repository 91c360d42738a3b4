//! The fields of the checks on an agent's answer, and on what is on the screen.

use crate::stored::{Amount, Filled, records};
use crate::value::Value;

records! {
    pub struct AnswerIs {
        /// A number, a text, or a list of them.
        #[schemars(with = "serde_json::Value")]
        pub value: Value,
        /// Other values that are right too.
        #[schemars(default, with = "Vec<serde_json::Value>")]
        pub alternatives: Vec<Value>,
        /// How far off each number may be.
        pub tolerance: Option<Amount>,
        /// Whether a list must be in this order.
        #[schemars(default)]
        pub ordered: bool,
    }

    pub struct WindowOpen {
        /// Text that its title holds, in any letter case.
        pub title: Filled,
        /// Whether there must be no such window.
        #[schemars(default)]
        pub absent: bool,
    }

    pub struct ClipboardIs {
        pub text: Filled,
    }

    pub struct WidgetIs {
        /// As the accessibility tree calls it, such as `check box`.
        pub widget: Filled,
        /// Without one, any widget of that role will do.
        pub name: Option<Filled>,
        pub text: Option<String>,
        /// Whether it is checked, pressed or selected.
        pub on: Option<bool>,
    }

    pub struct PageOpen {
        /// Its scheme, a closing slash, and `localhost` for `127.0.0.1` do not matter. Nor does a `#` part, unless this has one.
        pub address: Filled,
        /// Whether its tab must be the one that shows.
        #[schemars(default)]
        pub in_front: bool,
        /// Whether there must be no such tab.
        #[schemars(default)]
        pub absent: bool,
    }
}

impl AnswerIs {
    /// The value as an agent could give it.
    pub fn spelled(&self) -> String {
        let one = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        self.value.as_array().map_or_else(|| one(&self.value), |all| all.iter().map(one).collect::<Vec<_>>().join("; "))
    }

    pub(super) fn is_sound(&self) -> bool {
        let is_item = |own: &Value| {
            matches!(own, Value::Number(_)) || own.as_str().is_some_and(|text| text.contains(char::is_alphanumeric))
        };
        let is_list = |own: &Value| own.as_array().is_some_and(|all| !all.is_empty() && all.iter().all(is_item));
        self.alternatives.iter().chain([&self.value]).all(|own| is_item(own) || is_list(own))
    }
}
