//! The template files, and the filters that keep captured text from becoming code in them.

use deskcap_core::error::{Error, Result};
use deskcap_core::text::printable;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Serde, Value};
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::Serialize;

macro_rules! templates {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../templates/", $name, ".jinja")))),*] };
}

const TEMPLATES: &[(&str, &str)] = &templates![
    "README.md",
    "SKILL.md",
    "app.py",
    "entry.desktop",
    "env.toml",
    "eval.toml",
    "harbor/agent.Dockerfile",
    "harbor/docker-compose.yaml",
    "harbor/instruction.md",
    "harbor/solve.sh",
    "harbor/task.toml",
    "harbor/test.sh",
    "harbor/verifier.Dockerfile",
    "harbor/verifier.yaml",
    "image/Dockerfile",
    "image/install.sh",
    "image/runtime.Dockerfile",
    "install-download.sh",
    "install-package.sh",
    "proof.md",
    "verify.py"
];

pub fn render(name: &str, context: &impl Serialize) -> Result<String> {
    let rendered = || {
        let mut environment = Environment::new();
        environment.set_syntax(
            SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build()?,
        );
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.add_filter("literal", literal);
        environment.add_filter("sh", shell_word);
        environment.add_filter("md", markdown_text);
        environment.add_filter("code", markdown_code);
        environment.add_filter("line", |text: &str| printable(text));
        environment.add_filter("exec_word", exec_word);
        environment
            .set_loader(|name| Ok(TEMPLATES.iter().find(|(own, _)| *own == name).map(|(_, text)| text.to_string())));
        environment.get_template(name)?.render(Value::from(Serde(context)))
    };
    rendered().map_err(|error: minijinja::Error| Error::internal(format!("the template {name} failed: {error}")))
}

/// A string, or a list of them, as a literal that Python and TOML both read. All but printable ASCII is escaped.
fn literal(value: Value) -> Result<String, minijinja::Error> {
    let Some(text) = value.as_str() else {
        return Ok(format!("[{}]", value.try_iter()?.map(literal).collect::<Result<Vec<_>, _>>()?.join(", ")));
    };
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        ' '..='~' => c.to_string(),
        ..='\u{ffff}' => format!("\\u{:04x}", u32::from(c)),
        _ => format!("\\U{:08x}", u32::from(c)),
    };
    Ok(format!("\"{}\"", text.chars().map(escape).collect::<String>()))
}

/// One shell word. A byte that is not UTF-8 is written through `printf`.
pub fn shell_word(text: &str) -> String {
    use std::os::unix::ffi::OsStrExt;
    let path = deskcap_core::paths::from_text(text);
    let chunks = path.as_os_str().as_bytes().utf8_chunks().map(|chunk| {
        let bytes: String = chunk.invalid().iter().map(|byte| format!("\"$(printf '\\{byte:o}')\"")).collect();
        format!("'{}'{bytes}", chunk.valid().replace('\0', "").replace('\'', r"'\''"))
    });
    Some(chunks.collect::<String>()).filter(|word| !word.is_empty()).unwrap_or_else(|| "''".into())
}

fn markdown_text(text: &str) -> String {
    let is_markup = |c: char| r"\`*_[]<>#|&!~".contains(c);
    printable(text).chars().flat_map(|c| is_markup(c).then_some('\\').into_iter().chain([c])).collect()
}

fn markdown_code(text: &str) -> String {
    let text = printable(text);
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, space) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}

/// One argument of a desktop entry's `Exec`, which is unescaped twice.
fn exec_word(text: &str) -> String {
    let quoted: String =
        text.chars().flat_map(|c| "\"`$\\".contains(c).then_some('\\').into_iter().chain([c])).collect();
    format!("\"{}\"", quoted.replace('\\', "\\\\").replace('%', "%%").replace('\n', "\\n"))
}
