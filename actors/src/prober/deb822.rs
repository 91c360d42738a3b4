//! The `Name: value` paragraphs in which apt and dpkg write nearly everything.

#[derive(Default)]
pub struct Paragraph(Vec<(String, String)>);

impl Paragraph {
    /// A field that is there and not empty. Of a repeated field, the last counts.
    pub fn get(&self, name: &str) -> Option<&str> {
        let (_, value) = self.0.iter().rfind(|(own, _)| own.eq_ignore_ascii_case(name))?;
        Some(value.trim()).filter(|value| !value.is_empty())
    }

    pub fn text(&self, name: &str) -> String {
        self.get(name).unwrap_or_default().to_owned()
    }

    pub fn words(&self, name: &str) -> Vec<String> {
        self.get(name).unwrap_or_default().split_whitespace().map(str::to_owned).collect()
    }
}

pub fn parse(text: &str) -> Vec<Paragraph> {
    let (mut paragraphs, mut current) = (Vec::new(), Paragraph::default());
    for line in text.lines().filter(|line| !line.starts_with('#')).chain([""]) {
        if line.is_empty() {
            paragraphs.extend(Some(std::mem::take(&mut current)).filter(|done| !done.0.is_empty()));
        } else if line.starts_with([' ', '\t']) {
            if let Some((_, value)) = current.0.last_mut() {
                // A lone dot stands for an empty line.
                value.extend(["\n", Some(line.trim()).filter(|line| *line != ".").unwrap_or_default()]);
            }
        } else if let Some((name, value)) = line.split_once(':') {
            current.0.push((name.trim().to_owned(), value.to_owned()));
        }
    }
    paragraphs
}
