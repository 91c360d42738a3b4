//! What a reader has no meaning for is kept as it stands, unless it is bookkeeping or only spells out a default.

use super::{points, rounded};
use crate::formats::office::{Markup, local};
use deskcap_core::text::{sha256, shorten};
use deskcap_core::value::Element;
use foldhash::{HashMap, HashSet};
use std::sync::LazyLock;

/// What an application keeps for itself, with the reason. A name is an `element`, an `element@attribute`, an
/// `@attribute` of any element, or the start of the path of a `/part`.
pub const BOOKKEEPING: &[(&str, &str)] = &[
    (
        "the package's own index",
        "/[Content_Types].xml /META-INF/manifest.xml /mimetype /manifest.rdf /xl/calcChain.xml dimension row@spans \
         @count @uniqueCount @Ignorable @Requires @space @version ext@uri @conformance sequence-decls Relationship@Id",
    ),
    (
        "who saved it, when, and with what",
        "/docProps/app.xml fileVersion absPath revisionPtr creator initial-creator lastModifiedBy created modified \
         revision lastPrinted creation-date print-date printed-by editing-cycles editing-duration generator \
         document-statistic template change-info date-string creator-initials sender-initials authors @author @date \
         @initials @authorId @defaultThemeVersion @createdVersion @refreshedVersion @updatedVersion @refreshedBy \
         @refreshedDate @minRefreshableVersion @dateCompatibility @backupFile /xl/persons /word/people.xml \
         /ppt/commentAuthors.xml",
    ),
    (
        "an id or a name that a save hands out",
        "@id @uid @rsid @paragraph-rsid @rsidR @rsidRPr @rsidRDefault @rsidP @rsidSect @rsidTr @rsidDel rsid rsids \
         @paraId @textId @anchorId @editId docId creationId uniqueId colId rowId nsid tmpl axId crossAx @sheetId \
         @cacheId @spid @targetElement @codeName cNvPr@name docPr@name frame@name custom-shape@name g@name \
         @relativeHeight @z-index @shapeId @dirty @smtClean @err /word/commentsIds.xml",
    ),
    (
        "where the cursor, the zoom and the window were",
        "/settings.xml /Configurations2 /ppt/viewProps.xml /word/webSettings.xml bookViews selection zoom @tabSelected \
         @topLeftCell @activePane @workbookViewId @zoomScale @zoomScaleNormal @zoomScalePageLayoutView \
         @zoomScaleSheetLayoutView sheetView@view @colorId @defaultGridColor @hidePivotFieldList sldGuideLst \
         @apply-design-mode @automatic-focus @user-transformed sortState sort @filterMode ignoredErrors phoneticPr \
         proofErr proofState noProof",
    ),
    (
        "a preview, or a cache of what is worked out from the content",
        "/Thumbnails /docProps/thumbnail /ObjectReplacements /layout-cache /xl/pivotCache/pivotCacheRecords \
         /word/stylesWithEffects.xml soft-page-break @use-soft-page-breaks lastRenderedPageBreak @dyDescent @bestFit \
         @outlineLevelRow @outlineLevelCol effectExtent page-thumbnail @fontScale @lnSpcReduction note-citation \
         @notify-on-update-of-ranges @thickBot @thickTop row@ht",
    ),
    (
        "how this machine's fonts, printer and application were set up",
        "/word/fontTable.xml /xl/printerSettings /ppt/printerSettings /ppt/tableStyles.xml @font-family-generic \
         @font-family-generic-asian @font-family-generic-complex @font-pitch @font-pitch-asian @font-pitch-complex \
         @font-charset @font-charset-asian @font-charset-complex @font-style-name @font-style-name-asian \
         @font-style-name-complex @panose @pitchFamily @charset charset family rFonts@hint @country @country-asian \
         @country-complex @language-asian @language-complex @altLang @horizontalDpi @verticalDpi @calcId \
         @fullCalcOnLoad @saveSubsetFonts @autoCompressPictures doNotAutoCompressPictures calcFeatures extCalcPr compat themeFontLang mathPr clrSchemeMapping shapeDefaults \
         hdrShapeDefaults decimalSymbol listSeparator characterSpacingControl defaultImageDpi chartTrackingRefBased \
         @chartTrackingRefBase discardImageEditData useLocalDpi savePreviewPicture latentStyles",
    ),
];

/// The attributes whose default is not one of the `NEUTRAL` values, each with its default.
const DEFAULTS: &str = "showGridLines=1 showRowColHeaders=1 showZeros=1 showOutlineSymbols=1 gridLinesSet=1 \
    summaryBelow=1 summaryRight=1 showObjects=all refMode=A1 iterateCount=100 iterateDelta=0.001 baseColWidth=8 scale=100 \
    fitToWidth=1 fitToHeight=1 firstPageNumber=1 copies=1 pageOrder=downThenOver locked=1 autoPageBreaks=1 \
    errorStyle=stop cell-protect=protected print-content=1 print=1 display=1 opacity=100% writing-mode=lr-tb \
    direction=ltr text-scale=100% layer=layout visibility=visible type=simple show=embed actuate=onLoad \
    background-visible=1 background-objects-visible=1 allow-empty-cell=1 number-lines=1 vert=horz eaLnBrk=1 hangingPunct=1 defTabSz=457200 kern=1200 \
    showNarration=1 editAs=twoCell";
const NEUTRAL: [&str; 11] =
    ["", "0", "0%", "none", "normal", "auto", "automatic", "transparent", "continuous", "font-color", "nil"];
/// Elements that say nothing when they hold nothing. Any other bare element is a switch that is on.
const HOLDERS: &str = "extLst ext scripts forms tab-stops background-image avLst lstStyle effectLst tabLst tabs \
    workbookProtection definedNames named-expressions headerFooter pageSetup pageSetUpPr printOptions sheetPr rPr pPr \
    trPr tcPr tcBorders tblBorders pBdr nvPr clientData cNvSpPr cNvPicPr cNvCxnSpPr cNvGrpSpPr cNvGraphicFramePr \
    layout p Fallback srcRect fillRect stretch header-style footer-style dropcap drop-cap";

struct Lists {
    bookkeeping: HashSet<(&'static str, &'static str)>,
    defaults: HashMap<&'static str, &'static str>,
    holders: HashSet<&'static str>,
}

fn bookkeeping_names() -> impl Iterator<Item = &'static str> {
    BOOKKEEPING.iter().flat_map(|(_, names)| names.split_whitespace())
}

static LISTS: LazyLock<Lists> = LazyLock::new(|| Lists {
    bookkeeping: bookkeeping_names().map(|name| name.split_once('@').unwrap_or((name, ""))).collect(),
    defaults: DEFAULTS.split_whitespace().filter_map(|own| own.split_once('=')).collect(),
    holders: HOLDERS.split_whitespace().collect(),
});

pub fn is_bookkeeping(tag: &str, attribute: Option<&str>) -> bool {
    let has = |key: (&str, &str)| LISTS.bookkeeping.contains(&key);
    attribute.map_or_else(|| has((tag, "")), |name| has(("", name)) || has((tag, name)))
}

pub fn is_bookkeeping_part(path: &str) -> bool {
    let starts = |start: &str| path.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
    bookkeeping_names().filter_map(|name| name.strip_prefix('/')).any(starts)
}

/// One spelling for the values that mean the same, and `None` for the default.
pub fn attribute(tag: &str, name: &str, value: &str) -> Option<String> {
    let value = match (value, points(value)) {
        ("true" | "on", _) => "1".to_owned(),
        ("false" | "off", _) => "0".to_owned(),
        (_, Some(length)) if length.abs() < 0.05 => "0".to_owned(),
        (_, Some(length)) => format!("{}pt", rounded(length)),
        // A direction that follows the page's is the usual one.
        ("page", _) if name == "writing-mode" => return None,
        // An animation starts with a shape or a slide, which it names by a generated id.
        _ if name == "begin" && tag == "par" && value.starts_with("id") => value.replace(char::is_numeric, ""),
        _ => value.to_owned(),
    };
    let is_default = match LISTS.defaults.get(name).filter(|_| name != "type" || value == "simple") {
        Some(default) => *default == value,
        None => NEUTRAL.contains(&&*value),
    };
    (!is_default).then_some(value)
}

/// The element without its bookkeeping, its defaults and what is named in `without`; `None` if nothing is left.
pub fn spelled(element: Element<'_>, without: &[&str]) -> Option<String> {
    let tag = element.tag();
    let mut pieces: Vec<String> = (element.attributes())
        .filter(|(name, _)| !name.starts_with("xmlns"))
        .map(|(name, value)| (local(name), value.as_str().unwrap_or_default()))
        .filter(|(name, _)| !without.contains(name) && !is_bookkeeping(tag, Some(name)))
        .filter_map(|(name, value)| Some(format!("{name}={}", attribute(tag, name, value)?)))
        .collect();
    pieces.sort_unstable();
    pieces.extend(element.children.iter().filter_map(|child| match child.as_element() {
        Some(child) if without.contains(&child.tag()) || is_bookkeeping(child.tag(), None) => None,
        Some(child) => spelled(child, without),
        None => child.as_str().map(str::to_owned),
    }));
    let is_bare = element.children.is_empty() && element.attributes().next().is_none();
    match (&pieces[..], is_bare) {
        ([], true) if !LISTS.holders.contains(tag) => Some(tag.to_owned()),
        ([], _) => None,
        // A switch is on whether or not it says so.
        ([only], _) if only == "val=1" => Some(tag.to_owned()),
        _ => Some(format!("{tag}({})", pieces.join(" "))),
    }
}

/// A long text as its start and a digest.
pub fn brief(text: String) -> String {
    const LONGEST: usize = 120;
    if text.len() <= LONGEST { text } else { format!("{} {}", shorten(&text, 40), &sha256(text.as_bytes())[..16]) }
}
