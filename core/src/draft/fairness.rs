//! Notes on where a task and its prompt disagree.

use super::Notes;
use super::analysis::{Analysis, Judged};
use super::edits::{Sort, leaves_below, node_at};
use super::looks::is_prose;
use super::prompt::Prompt;
use crate::text::{list_some, shorten};

/// `checked` is every edit that the task pins, and `is_in_seed` says whether one of the user's documents holds a text.
pub fn review(checked: &[(&Analysis, &Judged)], is_in_seed: &dyn Fn(&str) -> bool, prompt: &Prompt, notes: &mut Notes) {
    if !prompt.is_given() {
        return notes.add("placeholder_prompt", "The task needs a prompt, and a draft with --prompt is more exact.");
    }
    let mut around = Vec::new();
    for (analysis, judged) in checked {
        around.extend(analysis.context(&judged.edit));
        around.push(analysis.path.clone());
        let edit = &judged.edit;
        let (before, texts) = match edit.sort {
            Sort::Changed => (node_at(&analysis.before, &edit.before).text(), vec![analysis.node(edit).text()]),
            Sort::Added => {
                let pinned =
                    leaves_below(&analysis.after, &edit.after).into_iter().filter(|(path, _)| !judged.is_free(path));
                ("", pinned.map(|(_, leaf)| leaf.text()).take(200).collect())
            }
            Sort::Removed | Sort::Moved => continue,
        };
        // Text that the seed already holds, such as a style's name or a default, is not the agent's to invent.
        let is_invented = |text: &&str| {
            let is_markup = text.starts_with('<') && judged.explained;
            is_prose(text)
                && !is_markup
                && !prompt.unexplained_words(before, text).is_empty()
                && !analysis.before.leaves().any(|leaf| leaf.text() == *text)
                && !is_in_seed(text)
        };
        let invented = list_some(texts.into_iter().filter(is_invented).map(|text| format!("{:?}", shorten(text, 80))));
        if !invented.is_empty() {
            notes.add(
                "unprompted_text",
                format!("The task wants text in {} that the prompt never gives: {invented}.", analysis.path),
            );
        }
    }
    let mut unchecked = prompt.values_missing_from(&around);
    // A quoted text that the file already held says where to work.
    let holds = |analysis: &Analysis, value: &str| {
        analysis.before.leaves().any(|leaf| leaf.text().to_lowercase().contains(value))
    };
    unchecked.retain(|value| !is_prose(value) || !checked.iter().any(|(analysis, _)| holds(analysis, value)));
    if !unchecked.is_empty() && !checked.is_empty() {
        let values = list_some(unchecked.iter().map(|value| format!("{value:?}")));
        notes.add(
            "unchecked_value",
            format!("The prompt gives values that are neither checked nor beside an edit: {values}."),
        );
    }
}
