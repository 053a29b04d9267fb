// The frame that holds the message. No script runs inside it: all of this works on it from outside.

import { byId, typed } from "./dom.js";

/**
 * @typedef {object} Look
 * @property {boolean} isPhone
 * @property {boolean} isDark
 * @property {"none" | "embedded" | "remote"} images
 */

const REMOTE_IMAGE = /(\b(src|srcset|background)\s*=\s*["']?|url\(\s*(["']|&quot;)?)\s*(https?:)?\/\//i;
/** What a preheader is padded with, so that an inbox does not go on into the body. */
const FILLER = /(\u034f|\u200c|\u200b|\ufeff|\u00ad)\s*(\u034f|\u200c|\u200b|\ufeff|\u00ad)/;

const frame = typed("frame", HTMLIFrameElement);
let shown = "";
let scrolled = 0;

/**
 * Loads the message unless the frame has it already, and keeps the place that was scrolled to.
 *
 * @param {View} view
 * @param {Look} look
 */
export function showMessage({ version, row }, { isPhone, isDark, images }) {
  frame.classList.toggle("phone", isPhone);
  frame.classList.toggle("dark", isDark);
  // The server needs only the first two. The others make it another page, since darkening cannot be undone.
  const url = `/frame?row=${row?.index ?? 0}&images=${images}&version=${version}&dark=${isDark}`;
  if (url !== shown) frame.contentWindow?.location.replace(url);
  shown = url;
}

/** @param {(event: KeyboardEvent) => void} onKey */
export function setUpFrame(onKey) {
  frame.addEventListener("load", () => {
    const message = frame.contentDocument;
    if (!message?.body) return;
    message.addEventListener("keydown", onKey);
    frame.contentWindow?.scrollTo(0, scrolled);
    message.addEventListener("scroll", () => {
      if (frame.offsetParent) scrolled = frame.contentWindow?.scrollY ?? 0;
    });
    for (const link of message.querySelectorAll("a[href], area[href]")) {
      link.setAttribute("target", link.getAttribute("href")?.startsWith("#") ? "_self" : "_blank");
    }
    byId("preheader").textContent = firstWords(message);
    byId("remote").hidden = !REMOTE_IMAGE.test(message.documentElement.outerHTML);
    byId("caption").hidden = !frame.classList.contains("dark");
    if (frame.classList.contains("dark")) byId("caption").textContent = darken(message);
  });
}

/**
 * What an inbox shows after the subject: the body's first text, hidden or not.
 *
 * @param {Document} message
 */
function firstWords(message) {
  const texts = message.createTreeWalker(message.body, NodeFilter.SHOW_TEXT);
  let words = "";
  while (words.length < 300 && texts.nextNode()) {
    const { parentElement, nodeValue } = texts.currentNode;
    if (!parentElement?.closest("style, script, title")) words = `${words}${nodeValue}`.replace(/[ \t\r\n]+/g, " ");
  }
  return (words.split(FILLER)[0] ?? "").trim().slice(0, 300);
}

/**
 * Leaves a message that has dark styles to them. Any other is recoloured as some clients do it: light grounds become
 * dark and dark text light, while images stay. Returns which of the two happened.
 *
 * @param {Document} message
 */
function darken(message) {
  if ([...message.querySelectorAll("style")].some((style) => style.textContent?.includes("prefers-color-scheme"))) {
    return "With the message’s own dark styles. Gmail and Outlook for Windows ignore them, and may choose colours themselves.";
  }
  const elements = /** @type {NodeListOf<HTMLElement>} */ (message.querySelectorAll("html, body, body *"));
  // All are read before any is changed, because text inherits its colour.
  const changes = [...elements].flatMap((element) => {
    const style = getComputedStyle(element);
    return ["color", "background-color", "border-color"].map((property) => {
      const colour = style.getPropertyValue(property);
      return { element, property, colour: turned(colour, property === "color") ?? colour };
    });
  });
  for (const { element, property, colour } of changes) element.style?.setProperty(property, colour, "important");
  message.documentElement.style.colorScheme = "dark";
  return "Recoloured, roughly as a client does it that forces its dark theme on a message.";
}

/**
 * The same hue at the other end of lightness, or null if the colour suits a dark theme as it is.
 *
 * @param {string} colour As the browser computed it.
 * @param {boolean} isText
 */
function turned(colour, isText) {
  const [red = 0, green = 0, blue = 0] = colour.match(/[\d.]+/g)?.map(Number) ?? [];
  const brightness = (0.299 * red + 0.587 * green + 0.114 * blue) / 255;
  if (!/^rgba?\([^)]*\)$/.test(colour) || (isText ? brightness > 0.55 : brightness < 0.65)) return null;
  return `oklch(from ${colour} ${isText ? "calc(0.96 - l * 0.35)" : "calc(1.235 - l)"} c h / alpha)`;
}
