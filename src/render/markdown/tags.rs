//! Words in angle brackets that are not HTML, as in `Vec<String>` or `Dear <name>`. As tags they would vanish.

use pulldown_cmark::Event;

use crate::html::{self, Kind};

const ELEMENTS: &str = "a abbr acronym address area article aside audio b base bdi bdo big blockquote body br button canvas \
    caption center cite code col colgroup data datalist dd del details dfn dialog dir div dl dt em embed fieldset figcaption \
    figure font footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html i iframe img input ins kbd label legend li link main \
    map mark marquee math menu meta meter nav nobr noscript object ol optgroup option output p param picture pre progress q rb \
    rp rt ruby s samp script section select small source span strike strong style sub summary sup svg table tbody td template \
    textarea tfoot th thead time title tr track tt u ul var video wbr";

pub(super) fn show_unknown(events: &mut [Event<'_>]) {
    // SVG and MathML have names of their own.
    let mut foreign = 0_usize;
    for event in events {
        let (Event::InlineHtml(source) | Event::Html(source)) = event else { continue };
        let mut is_unknown = false;
        for token in html::tokens(source) {
            let name = match &token.kind {
                Kind::Start(tag) => &tag.name,
                Kind::End(name) => name,
                _ => continue,
            };
            if matches!(&**name, "svg" | "math") {
                foreign = if token.tag().is_some() { foreign + 1 } else { foreign.saturating_sub(1) };
            }
            let is_known = foreign > 0 || name.contains([':', '-']) || ELEMENTS.split(' ').any(|known| known == name);
            is_unknown = !is_known && token.source == source.trim();
        }
        if is_unknown {
            *event = Event::Text(source.clone());
        }
    }
}
