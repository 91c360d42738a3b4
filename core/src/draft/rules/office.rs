//! How closely a change in an office document is held. The format says what each aspect is, so the question is only
//! whether the demonstration chose it.

use crate::office::{Change, Happening, Nature, ORDER, PLACE, PRESENCE, RESIDUE, base_of, is_geometry, nature_of};

/// The aspects that a chart has only if someone gave them to it. The others come with the application's defaults.
const CHOSEN_FOR_A_CHART: [&str; 8] =
    ["title", "data_labels", "trend_", "logarithmic", "minimum", "maximum", "reversed", "three_"];
/// What comes with a list, and differs with the button or the style that made it.
pub const WITH_A_LIST: [&str; 7] =
    ["list_marker", "list_look", "indent", "first_line_indent", "tab_stops", "space_before", "space_after"];

pub struct OfficeFacts<'a> {
    pub change: &'a Change,
    pub is_resaved: bool,
    pub differs_in_wrong: bool,
    /// The prompt speaks of its aspect, or gives its value or its place.
    pub is_asked: bool,
    pub is_named_hue: bool,
    pub is_named_kind: bool,
    /// Something else that the demonstration did would bring it about.
    pub has_cause: bool,
    /// The seed has the same value for this aspect somewhere.
    pub is_in_seed: bool,
    /// It is a picture or a sound, and differs no more than saving it again would make it.
    pub is_saved_again: bool,
    /// No change of the demonstration is asked for, if this one is not.
    pub is_all_there_is: bool,
}

impl OfficeFacts<'_> {
    fn aspect(&self) -> &str {
        base_of(&self.change.aspect)
    }

    fn is_new(&self) -> bool {
        self.change.site.happening == Happening::Added
    }

    fn is_in(&self, kinds: &[&str]) -> bool {
        kinds.contains(&&*self.change.site.kind)
    }
}

pub fn asked_way(facts: &OfficeFacts<'_>) -> bool {
    facts.is_asked && matches!(facts.aspect(), "filter" | "filter_buttons") && !facts.change.after.is_null()
}

pub fn shown_content(facts: &OfficeFacts<'_>) -> bool {
    nature_of(facts.aspect()) == Nature::Content || matches!(facts.aspect(), PRESENCE | ORDER | "formula")
}

pub fn recipe(facts: &OfficeFacts<'_>) -> bool {
    let is_source =
        facts.is_new() && matches!(facts.aspect(), "source" | "name_range" | "values_range" | "categories_range");
    nature_of(facts.aspect()) == Nature::Recipe || is_source
}

pub fn new_placement(facts: &OfficeFacts<'_>) -> bool {
    let is_in_flow = facts.is_in(&[
        "paragraph",
        "table",
        "table of contents",
        "section",
        "slide",
        "row",
        "cell",
        "rows",
        "page setup",
        "page",
        "layer",
        "stream",
    ]);
    match facts.aspect() {
        PLACE => !is_in_flow && facts.change.site.has_label,
        _ if facts.is_in(&["document", "page", "layer", "stream"]) => false,
        aspect => facts.is_new() && (is_geometry(aspect) || matches!(aspect, "location" | "column_width")),
    }
}

pub fn usual_look(facts: &OfficeFacts<'_>) -> bool {
    let (aspect, change) = (facts.aspect(), facts.change);
    let is_usual = match &*change.site.kind {
        _ if aspect == PLACE => false,
        "chart" => !CHOSEN_FOR_A_CHART.iter().any(|own| aspect.contains(own)),
        "sheet" if aspect == "name" => {
            change.after.as_str().is_some_and(|name| name.ends_with(|c: char| c.is_ascii_digit()))
        }
        "sheet" => !matches!(
            aspect,
            "frozen_rows" | "frozen_columns" | "tab_color" | "filter_buttons" | "filter" | "print_range"
        ),
        "pivot table" | "table" | "empty cells" => true,
        "table of contents" => true,
        // An export copies tags from its source or leaves them out, as its options say.
        _ if matches!(aspect, "tag" | "outline") => true,
        kind if kind.ends_with(" annotation") => aspect == "color",
        "image" | "text-box" if aspect.starts_with(RESIDUE) => {
            !["shadow", "opacity", "clip", "blipFill", "effect"].iter().any(|own| aspect.contains(own))
        }
        "image" => matches!(aspect, "fill" | "line" | "vertical_align"),
        "slide" | "document" => aspect.starts_with(RESIDUE) || matches!(aspect, "name" | "layout"),
        _ => change.is_inherited || aspect.starts_with(RESIDUE) && facts.is_in_seed,
    };
    facts.is_new() && is_usual
}
