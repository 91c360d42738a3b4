//! What a prompt asks of the look of an office document, and of the way in which it is made.

use super::Prompt;
use crate::office::address::{Area, Token, column_letters, tokens};
use crate::office::{RESIDUE, base_of};

/// For the aspects whose names hold the first word, the words by which a prompt speaks of them.
const WORDS: [(&str, &str); 40] = [
    ("quality", "quality qualität qualité calidad"),
    ("resolution", "dpi ppi resolution auflösung résolution resolución"),
    ("outline", "outline outlines bookmark bookmarks lesezeichen signets marcadores"),
    ("bold", "bold bolded boldface fett gras negrita"),
    ("italic", "italic italics italicize italicise kursiv italique cursiva"),
    ("underline", "underline underlined underlines unterstrichen souligné subrayado"),
    ("strike", "strike strikethrough durchgestrichen barré tachado"),
    ("font", "font typeface schriftart police fuente"),
    ("size", "size pt schriftgröße taille tamaño"),
    ("color", "color colour colors colours colored coloured farbe couleur"),
    ("background", "background fill highlight shade shading hintergrund fond fondo"),
    ("border", "border borders rahmen bordure bordures borde bordes"),
    ("align", "align aligned alignment center centre centered centred justify zentriert centré centrado"),
    ("wrap", "wrap wrapped"),
    (
        "number_format",
        "format formatted accounting currency percentage percent decimal decimals währung prozent pourcentage moneda",
    ),
    ("validation", "validation validity dropdown drop"),
    ("width", "width widths wide wider widen narrower autofit breite largeur ancho"),
    ("height", "height tall taller höhe hauteur altura"),
    ("legend", "legend legends legende légende leyenda"),
    ("series_name", "legend legends"),
    ("markers", "marker markers points symbols"),
    ("lines", "lines"),
    ("smooth", "smooth smoothed straight"),
    ("grid", "grid grids gridlines"),
    ("layout", "layout"),
    ("language", "language sprache langue idioma"),
    ("by rule", "conditional conditionally bedingte conditionnel conditionnelle condicional"),
    ("filter", "filter filters filtered autofilter filtre filtro"),
    ("orientation", "landscape portrait querformat paysage"),
    ("paper", "paper a3 a4 a5 letter legal papier papel"),
    ("transition_speed", "speed duration slow slowly fast seconds"),
    ("capitals_effect", "effect"),
    ("metadata", "metadata exif tags metadaten métadonnées metadatos"),
    ("margin", "margin margins"),
    ("indent", "indent indented indentation"),
    ("table_style", "style"),
    ("style", "style formatvorlage estilo"),
    ("list_marker", "marker symbol character parenthesis"),
    ("formula spelling", "absolute relative"),
    ("anchor", "anchor anchored"),
];
const HUES: [(&str, &str); 9] = [
    ("red", "red rot rote roter rouge rojo roja"),
    ("orange", "orange naranja"),
    ("yellow", "yellow gelb gelbe jaune amarillo"),
    ("green", "green grün grüne vert verte verde"),
    ("blue", "blue blau blaue bleu bleue azul"),
    ("purple", "purple violet lila morado"),
    ("grey", "grey gray grau gris"),
    ("white", "white weiß blanc blanco"),
    ("black", "black schwarz noir negro"),
];
/// Beside the name of a colour, these pick one shade of it.
const SHADES: &str = "dark light pale bright pure exact exactly standard rgb hex hell dunkel clair foncé claro oscuro";
const NEIGHBOURING: &str =
    "after before between next beside right left following nach vor zwischen neben après avant entre después antes";
const ENDS: &str = "first last end beginning front second third position erste letzte premier dernier";
const UNITS: &str = "cm mm inch inches px centimetres centimeters";

impl Prompt {
    /// Whether one of `words` stands within `reach` words of one of `others`.
    fn has_near(&self, words: &str, others: impl Fn(&str) -> bool, reach: usize) -> bool {
        let own = self.instruction();
        let is_near = |at: usize| {
            own[at.saturating_sub(reach)..(at + reach + 1).min(own.len())].iter().any(|other| others(other))
        };
        (0..own.len()).any(|at| is_among(words, &own[at]) && is_near(at))
    }

    fn has_any(&self, words: &str) -> bool {
        self.has_near(words, |_| true, 0)
    }

    pub fn speaks_of_aspect(&self, aspect: &str) -> bool {
        let base = base_of(aspect);
        let is_its = |name: &str| {
            base == name
                || base.strip_prefix(name).is_some_and(|rest| rest.starts_with('_'))
                || base.ends_with(&format!("_{name}"))
        };
        !base.starts_with(RESIDUE) && WORDS.iter().any(|(name, words)| is_its(name) && self.has_any(words))
    }

    /// Whether it asks for a colour by its everyday name alone.
    pub fn names_hue(&self, hue: &str) -> bool {
        let is_shade = |word: &str| is_among(SHADES, word);
        let has_code =
            self.original().split('#').skip(1).any(|own| own.bytes().take_while(u8::is_ascii_hexdigit).count() >= 6);
        let is_numbered = |words: &str| {
            self.instruction()
                .windows(2)
                .any(|pair| is_among(words, &pair[0]) && pair[1].len() == 1 && pair[1].parse::<u8>().is_ok())
        };
        let is_plain = |words: &str| self.has_any(words) && !self.has_near(words, is_shade, 1) && !is_numbered(words);
        !has_code && !self.has_any("rgb hex") && HUES.iter().any(|(name, words)| *name == hue && is_plain(words))
    }

    /// Whether it asks for a kind of number format, and says nothing of its digits.
    pub fn names_only_kind_of_format(&self, kind: &str) -> bool {
        let words = match kind.split(' ').next() {
            Some("currency") => "currency accounting money währung monétaire moneda",
            Some("percent") => "percent percentage percentages prozent pourcentage porcentaje",
            _ => return false,
        };
        let has_code = ["0.0", "#,#", "0%"].iter().any(|code| self.original().contains(code));
        self.has_any(words)
            && !has_code
            && !self.has_any("decimal decimals digit digits places whole cents nachkommastellen décimales decimales")
    }

    /// The cells and ranges whose addresses it gives.
    pub fn addresses(&self) -> impl Iterator<Item = Area> {
        let words = self
            .original()
            .split(|c: char| !c.is_ascii_alphanumeric() && !":$".contains(c))
            .map(|own| own.trim_matches(':'));
        words.flat_map(tokens).filter_map(|own| if let Token::Reference(own) = own.0 { Some(own.area()) } else { None })
    }

    /// Whether it says where a new column goes, by its letter or by a neighbour.
    pub fn places_column(&self, column: usize) -> bool {
        let letters = column_letters(column);
        let words: Vec<&str> =
            self.original().split(|c: char| !c.is_alphanumeric()).filter(|own| !own.is_empty()).collect();
        // A capital at the start may be a word.
        words
            .iter()
            .skip(1)
            .any(|word| *word == letters && (letters != "I" || self.has_near("i", |own| own == "column", 1)))
            || self.addresses().any(|area| area.columns.start == column)
            || self.has_near(NEIGHBOURING, |word| is_among("column columns spalte colonne columna", word), 5)
            || self.has_near(ENDS, |word| is_among("column spalte colonne columna", word), 1)
    }

    /// Whether it gives this depth of a sample or a colour, as in "24-bit".
    pub fn gives_bits(&self, bits: &str) -> bool {
        self.has_near("bit bits", |word| word == bits, 1)
    }

    /// An export's title is often its source's name, so a value that is given only as a file's name is no tag.
    pub fn gives_tag(&self, value: &str) -> bool {
        let (text, own) = (self.original().to_lowercase(), value.to_lowercase());
        let is_name = |(at, _): (usize, &str)| {
            text[at + own.len()..].strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
        };
        let is_only_name = text.contains(&own) && text.match_indices(&own).all(is_name);
        value.split("; ").any(|own| self.gives(own)) && !is_only_name
    }

    pub fn speaks_of_unpacking(&self) -> bool {
        self.has_any("extract unpack unzip untar decompress entpacke entpacken extraire extrayez extraer extrae")
    }

    /// Whether it asks for an edit of a picture or a sound that has an amount or a place, and gives no number for it.
    pub fn leaves_amount_open(&self) -> bool {
        let edits =
            "crop brighten brighter darken darker blur sharpen contrast draw paint text trim fade louder quieter";
        self.numbers.is_empty() && self.has_any(edits)
    }

    /// Whether it says where a new sheet goes. `names` are those of the sheets that were there.
    pub fn places_sheet(&self, names: &[&str]) -> bool {
        let text = self.original().to_lowercase().replace(['"', '\'', '“', '”'], "").replace("the ", "");
        let is_beside =
            |name: &&str| NEIGHBOURING.split(' ').any(|word| text.contains(&format!("{word} {}", name.to_lowercase())));
        let is_sheet = |word: &str| is_among("sheet sheets tab worksheet tabelle feuille hoja", word);
        names.iter().any(is_beside)
            || self.has_near("after before between nach vor après avant", is_sheet, 4)
            || self.has_near(ENDS, is_sheet, 2)
    }

    /// Whether it gives a length, as the size or the position of a shape would be given.
    pub fn gives_length(&self) -> bool {
        self.has_near(UNITS, |word| word.parse::<u32>().is_ok(), 1)
    }
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|own| own == word)
}
