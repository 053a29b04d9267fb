//! What each component holds, where it may stand, and the attributes that mrml acts on.

use Holds::{Components, Markup, Nothing};

use crate::base::spelling;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holds {
    Components,
    /// HTML, CSS or text, which goes into the page as it is.
    Markup,
    Nothing,
}

/// Each list of names is a string of words.
pub(super) struct Component {
    pub(super) name: &'static str,
    pub(super) holds: Holds,
    parents: &'static str,
    attributes: &'static [&'static str],
}

const COLUMNS: &str = "mj-column mj-hero";
const CONTAINERS: &str = "mjml mj-head mj-body mj-wrapper mj-section mj-group mj-column mj-hero mj-accordion \
                          mj-accordion-element mj-navbar mj-social";

const PADDING: &str = "padding padding-top padding-right padding-bottom padding-left";
const INNER_PADDING: &str =
    "inner-padding inner-padding-top inner-padding-right inner-padding-bottom inner-padding-left";
const BORDER: &str = "border border-top border-right border-bottom border-left border-radius";
const BLOCK: &str = "align container-background-color";
const FONT: &str = "color font-family font-size";
const STYLE: &str = "font-style font-weight line-height text-decoration";
const LINK: &str = "href name rel target";
const SECTION: &str = "background-color background-url background-repeat background-size background-position \
                       background-position-x background-position-y direction full-width text-align text-padding";
const SOCIAL: &str = "border-radius icon-size icon-height icon-padding text-padding vertical-align";
const ACCORDION: &str = "border font-family icon-align icon-width icon-height icon-position";
const ACCORDION_ICONS: &str = "icon-wrapped-url icon-wrapped-alt icon-unwrapped-url icon-unwrapped-alt";
const THUMBNAIL: &str = "border-radius tb-border tb-border-radius";

const fn component(
    name: &'static str,
    holds: Holds,
    parents: &'static str,
    attributes: &'static [&'static str],
) -> Component {
    Component { name, holds, parents, attributes }
}

static COMPONENTS: [Component; 34] = [
    component("mjml", Components, "", &["lang dir owa"]),
    component("mj-head", Components, "mjml", &[]),
    component("mj-body", Components, "mjml", &["width background-color"]),
    component("mj-attributes", Components, "mj-head", &[]),
    component("mj-all", Nothing, "mj-attributes", &[]),
    component("mj-class", Components, "mj-attributes", &[]),
    component("mj-breakpoint", Nothing, "mj-head", &["width"]),
    component("mj-font", Nothing, "mj-head", &["name href"]),
    component("mj-preview", Markup, "mj-head", &[]),
    component("mj-style", Markup, "mj-head", &["inline"]),
    component("mj-title", Markup, "mj-head", &[]),
    component("mj-include", Nothing, "", &["path type css-inline"]),
    component("mj-raw", Markup, CONTAINERS, &[]),
    component("mj-wrapper", Components, "mj-body", &[PADDING, BORDER, SECTION]),
    component("mj-section", Components, "mj-body mj-wrapper", &[PADDING, BORDER, SECTION]),
    component(
        "mj-hero",
        Components,
        "mj-body mj-wrapper",
        &[
            PADDING,
            INNER_PADDING,
            "mode height vertical-align inner-background-color",
            "background-color background-url background-width background-height background-position",
        ],
    ),
    component("mj-group", Components, "mj-section", &["background-color direction vertical-align width"]),
    component(
        "mj-column",
        Components,
        "mj-section mj-group",
        &[
            PADDING,
            BORDER,
            "background-color direction vertical-align width inner-background-color inner-border",
            "inner-border-top inner-border-right inner-border-bottom inner-border-left inner-border-radius",
        ],
    ),
    component(
        "mj-text",
        Markup,
        COLUMNS,
        &[PADDING, BLOCK, FONT, STYLE, "height letter-spacing text-transform vertical-align"],
    ),
    component(
        "mj-button",
        Markup,
        COLUMNS,
        &[
            PADDING,
            BLOCK,
            BORDER,
            FONT,
            STYLE,
            LINK,
            "background-color height width inner-padding letter-spacing text-align text-transform vertical-align",
        ],
    ),
    component(
        "mj-image",
        Nothing,
        COLUMNS,
        &[
            PADDING,
            BLOCK,
            BORDER,
            LINK,
            "alt title src srcset usemap width height max-height font-size fluid-on-mobile",
        ],
    ),
    component("mj-divider", Nothing, COLUMNS, &[PADDING, BLOCK, "border-color border-style border-width width"]),
    component("mj-spacer", Nothing, COLUMNS, &[PADDING, BLOCK, "height"]),
    component(
        "mj-table",
        Markup,
        COLUMNS,
        &[PADDING, BLOCK, FONT, "border cellpadding cellspacing line-height table-layout vertical-align width"],
    ),
    component("mj-social", Components, COLUMNS, &[PADDING, BLOCK, FONT, STYLE, SOCIAL, "inner-padding mode"]),
    component(
        "mj-social-element",
        Markup,
        "mj-social",
        &[PADDING, FONT, STYLE, LINK, SOCIAL, "align alt title src background-color"],
    ),
    component(
        "mj-navbar",
        Components,
        COLUMNS,
        &[
            PADDING,
            BLOCK,
            "base-url hamburger ico-align ico-open ico-close ico-color ico-font-size ico-font-family",
            "ico-text-transform ico-text-decoration ico-line-height",
            "ico-padding ico-padding-top ico-padding-right ico-padding-bottom ico-padding-left",
        ],
    ),
    component("mj-navbar-link", Markup, "mj-navbar", &[PADDING, FONT, STYLE, LINK, "letter-spacing text-transform"]),
    component("mj-accordion", Components, COLUMNS, &[PADDING, BLOCK, ACCORDION, ACCORDION_ICONS]),
    component("mj-accordion-element", Components, "mj-accordion", &[ACCORDION, ACCORDION_ICONS, "background-color"]),
    component("mj-accordion-title", Markup, "mj-accordion-element", &[PADDING, FONT, "background-color"]),
    component(
        "mj-accordion-text",
        Markup,
        "mj-accordion-element",
        &[PADDING, FONT, "background-color font-weight letter-spacing line-height"],
    ),
    component(
        "mj-carousel",
        Components,
        COLUMNS,
        &[
            PADDING,
            BLOCK,
            THUMBNAIL,
            "icon-width left-icon right-icon thumbnails tb-hover-border-color tb-selected-border-color tb-width",
        ],
    ),
    component(
        "mj-carousel-image",
        Nothing,
        "mj-carousel",
        &[THUMBNAIL, "alt href rel target title src thumbnails-src"],
    ),
];

impl Component {
    pub(super) fn may_stand_in(&self, parent: &str) -> bool {
        parent == "mj-attributes" || self.parents.split(' ').any(|name| name == parent)
    }

    pub(super) fn belongs_in_head(&self) -> bool {
        self.parents == "mj-head"
    }

    pub(super) fn attributes(&self) -> impl Iterator<Item = &'static str> + use<> {
        // These two set defaults for any component.
        let is_general = matches!(self.name, "mj-all" | "mj-class");
        let own = self.name;
        let sources = COMPONENTS.iter().filter(move |component| is_general || component.name == own);
        sources
            .flat_map(|component| component.attributes)
            .flat_map(|names| names.split(' '))
            .chain(["css-class", "mj-class"])
    }
}

pub(super) fn find(name: &str) -> Option<&'static Component> {
    COMPONENTS.iter().find(|component| component.name == name)
}

pub(super) fn where_it_belongs(name: &str) -> String {
    let parents = find(name).map_or("", |component| component.parents);
    format!("put it in `<{}>`", parents.replace(' ', ">` or `<"))
}

/// The hint for an element that is no component.
pub(super) fn instead_of(name: &str) -> String {
    match spelling::nearest(name, COMPONENTS.iter().map(|component| component.name)) {
        Some(meant) => format!("write `<{meant}>`"),
        None if name == "mj-html-attributes" => "write the attributes in the HTML of `<mj-text>` or `<mj-raw>`".into(),
        None => "put HTML in `<mj-text>` or `<mj-raw>`".into(),
    }
}
