//! Keeping the capture host, and anything secret, out of a bundle.

mod identity;
mod secrets;

pub use identity::{Identity, replace_home};
pub use secrets::find_secret;

use deskcap_core::reader::ViewError;
use deskcap_core::value::Value;
use deskcap_readers::Input;

/// Shows `look` every form in which a file holds text: its bytes, and at each depth of packing the decoded text and
/// the strings of the view, where escapes are undone. The error says why some part could not be searched.
pub fn search(input: Input<'_>, look: &mut dyn FnMut(&[u8])) -> Option<ViewError> {
    let mut unsearched = None;
    let reading = input.read_visiting(&mut |bytes, text, reading| {
        look(bytes);
        match text {
            Some(text) if text.as_bytes() != bytes => look(text.as_bytes()),
            // Latin UTF-16 inside binary data reads as ASCII once its zeros are gone.
            None => look(&bytes.iter().copied().filter(|&byte| byte != 0).collect::<Vec<u8>>()),
            Some(_) => {}
        }
        let Some(view) = &reading.view else { return };
        if reading.shape() != Some(deskcap_core::reader::Shape::Archive) {
            return each_string(view, look);
        }
        for entry in view.field("entries").items() {
            each_string(entry.field("name"), look);
            let error = entry.field("view_error").as_str().and_then(|error| error.strip_prefix("too large: "));
            unsearched = error
                .filter(|_| entry.field("sha256").is_null() || entry.get("compression").is_some())
                .map(|why| ViewError::TooLarge(why.into()))
                .or(unsearched.take());
        }
    });
    let is_packed = matches!(reading.format, Some("gzip" | "zip" | "tar") | None);
    unsearched.or(reading.view_error.filter(|error| is_packed && matches!(error, ViewError::TooLarge(_))))
}

fn each_string(value: &Value, look: &mut dyn FnMut(&[u8])) {
    if let Some(text) = value.as_str() {
        look(text.as_bytes());
    } else if let Some(element) = value.as_element() {
        element.attributes().map(|(_, value)| value).chain(element.children).for_each(|part| each_string(part, look));
    } else {
        value.items().iter().for_each(|item| each_string(item, look));
        for (key, member) in value.members() {
            look(key.as_bytes());
            each_string(member, look);
        }
    }
}
