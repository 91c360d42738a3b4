//! The tools that drive a desktop: their names, words and schemas, and what they answer.

use super::arguments::*;
use super::misfit::{has_member, misfit};
use crate::wire::{Tree, Window};
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::text::nearest;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use std::sync::LazyLock;

pub type Object = Map<String, Value>;

pub struct Tool {
    /// Without the `computer_` that it has over MCP.
    pub name: &'static str,
    pub description: &'static str,
    pub input: Object,
    pub output: Object,
}

impl Tool {
    pub fn new<Input: JsonSchema, Output: JsonSchema>(name: &'static str, description: &'static str) -> Self {
        // Gemini refuses a list of types. A null that is sent all the same counts as left out.
        let mut input = schemars::Schema::from(schema::<Input>());
        deskcap_core::schema::forbid_null(&mut input);
        let mut input = input.as_object().cloned().unwrap_or_default();
        input.entry("properties").or_insert_with(|| Object::new().into());
        input.insert("additionalProperties".into(), false.into());
        Self { name, description, input, output: schema::<Output>() }
    }

    pub fn arguments(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.input.get("properties").and_then(Value::as_object).into_iter().flatten()
    }

    pub fn takes(&self, name: &str) -> bool {
        self.arguments().any(|(own, _)| own == name)
    }

    /// Refuses an argument that the tool does not take, which serde cannot do for flattened types.
    pub fn parse<T: DeserializeOwned>(&self, arguments: Object) -> Result<T> {
        let names = || self.arguments().map(|(name, _)| name.as_str());
        let all = || format!("It takes: {}.", names().collect::<Vec<_>>().join(", "));
        if let Some(unknown) = arguments.keys().find(|name| !self.takes(name)) {
            let holder = self.arguments().find(|(_, schema)| has_member(schema, unknown));
            let next_step = match (holder, nearest(unknown, names())) {
                (Some((holder, _)), _) => format!("Put it inside {holder}. {}", all()),
                (_, Some(meant)) => format!("Did you mean {meant}? {}", all()),
                _ => all(),
            };
            return Err(Error::new(Code::InvalidArgument, format!("{} takes no {unknown:?}", self.name), next_step));
        }
        let arguments = Value::from(arguments);
        T::deserialize(&arguments).map_err(|error| {
            let wrong = self.arguments().find_map(|(name, schema)| misfit(schema, &arguments[name], name.clone()));
            let which = wrong.map_or("an argument".to_owned(), |path| format!("the argument {path}"));
            Error::new(Code::InvalidArgument, format!("{which} of {} is wrong: {error}", self.name), all())
        })
    }
}

/// With nothing behind a `$ref`, which some clients do not follow.
fn schema<T: JsonSchema>() -> Object {
    let settings =
        schemars::generate::SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>().as_object().cloned().unwrap_or_default();
    schema.retain(|key, _| !["$schema", "title", "description"].contains(&key.as_str()));
    schema
}

pub static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    vec![
        Tool::new::<Screenshot, Summed<FrameFacts>>("screenshot", "Shows the screen at its own size, as a new frame."),
        Tool::new::<Then<Click>, Summed<Applied>>("click", "Clicks at a point."),
        Tool::new::<Then<Drag>, Summed<Applied>>("drag", "Drags through a path of points."),
        Tool::new::<Then<Scroll>, Summed<Applied>>("scroll", "Turns the wheel at a point."),
        Tool::new::<Then<Type>, Summed<Applied>>("type", "Types text into the window that has the focus."),
        Tool::new::<Then<Key>, Summed<Applied>>(
            "key",
            "Presses one chord. A key is one character, or a W3C name such as Enter, Control, ArrowUp or F5.",
        ),
        Tool::new::<Then<Wait>, Summed<Waited>>("wait", "Waits for a fixed time."),
        Tool::new::<Then<WaitStable>, Summed<Waited>>("wait_stable", "Waits until the screen has stopped changing."),
        Tool::new::<Windows, Summed<Listed>>("windows", "Lists the open windows, with their titles and bounds."),
        Tool::new::<AccessibilityTree, Summed<Tree>>(
            "accessibility_tree",
            "Lists the controls on the screen with their roles, names, text and bounds in screen pixels, if the \
             application offers them.",
        ),
        Tool::new::<Then<Move>, Summed<Applied>>("move", "Moves the pointer to a point, as to open a submenu."),
        Tool::new::<Then<HalfClick>, Summed<Applied>>(
            "button_down",
            "Presses a button of the mouse, and keeps it down.",
        ),
        Tool::new::<Then<HalfClick>, Summed<Applied>>("button_up", "Releases a button of the mouse."),
        Tool::new::<Then<HalfKey>, Summed<Applied>>("key_down", "Presses keys, and keeps them down."),
        Tool::new::<Then<HalfKey>, Summed<Applied>>("key_up", "Releases keys that were kept down."),
        Tool::new::<Then<HoldKey>, Summed<Applied>>("hold_key", "Holds one chord down for a time."),
        Tool::new::<Windows, Summed<Pointer>>("cursor_position", "Says where the pointer is, in pixels of the screen."),
        Tool::new::<Zoom, Summed<Zoomed>>(
            "zoom",
            "Shows a region of the screen enlarged. It is no frame, so go on aiming at the latest one.",
        ),
        Tool::new::<Finishing, Summed<Applied>>(
            "finish",
            "Ends the task: with the answer if it asks a question, or as infeasible if it cannot be done. No input is taken after it.",
        ),
    ]
});

pub fn tool(name: &str) -> Result<&'static Tool> {
    TOOLS.iter().find(|tool| tool.name == name).ok_or_else(|| {
        let names: Vec<&str> = TOOLS.iter().map(|tool| tool.name).collect();
        Error::new(
            Code::InvalidArgument,
            format!("there is no action {name:?}"),
            format!("Use one of {}.", names.join(", ")),
        )
    })
}

#[derive(Serialize, JsonSchema)]
pub struct Summed<T> {
    pub summary: String,
    #[serde(flatten)]
    pub facts: T,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct FrameFacts {
    pub frame_id: String,
    pub width: u32,
    pub height: u32,
    pub display: DisplayFacts,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_frame_id: Option<String>,
    pub captured_at: String,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct DisplayFacts {
    pub width: u16,
    pub height: u16,
    pub scale: f64,
}

#[derive(Serialize, JsonSchema)]
pub struct Applied {
    pub applied: &'static str,
    pub delivery: &'static str,
    /// Always 0: a computer has one seat, and does not tell its callers apart.
    pub others_since_frame: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<FrameFacts>,
}

#[derive(Serialize, JsonSchema)]
pub struct Waited {
    pub waited_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stable: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<FrameFacts>,
}

#[derive(Serialize, JsonSchema)]
pub struct Listed {
    pub windows: Vec<Window>,
}

#[derive(Serialize, JsonSchema)]
pub struct Pointer {
    pub x: u16,
    pub y: u16,
}

#[derive(Serialize, JsonSchema)]
pub struct Zoomed {
    pub width: u32,
    pub height: u32,
    /// How many times as large it is shown.
    pub factor: u32,
}
