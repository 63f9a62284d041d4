const MAX_RESULTS = 40;
const MAX_COUNTED_OCCURRENCES = 6;
const SCORE_WEIGHTS = { wordInHeading: 8, exactHeading: 20, phraseInHeading: 8, phraseInText: 4 };
// Excerpt lengths, in characters.
const DEFAULT_EXCERPT_LENGTH = 200;
const CONTEXT_BEFORE = 80;
const CONTEXT_AFTER = 120;

const getElement = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {string[][]} Each section's URL, lesson title, heading and text. */
const sections = JSON.parse(getElement("sections").textContent ?? "[]");
const searchInput = /** @type {HTMLInputElement} */ (document.querySelector("input[name=q]"));

// Remove case and accents. The length is preserved, so an index in the result is valid in `text`.
const normalizeText = (/** @type {string} */ text) =>
  text.replace(/[^\0-@[-~]/g, (letter) => letter.normalize("NFD")[0].toLowerCase()[0]);
const normalizedSections = sections.map(([, , heading, text]) => [
  normalizeText(heading),
  normalizeText(text),
]);

/** @param {string} tag @param {object} properties @param {(Node | string)[]} children */
function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Return the relevance of a section, or 0 unless it contains every one of `words`.
/** @param {string[]} section @param {string[]} words */
function scoreSection([heading, text], words) {
  const wordScores = words.map(
    (word) =>
      SCORE_WEIGHTS.wordInHeading * Number(heading.includes(word)) +
      Math.min(text.split(word).length - 1, MAX_COUNTED_OCCURRENCES),
  );
  const phrase = words.join(" ");
  const phraseScore =
    SCORE_WEIGHTS.exactHeading * Number(heading === phrase) +
    SCORE_WEIGHTS.phraseInHeading * Number(heading.includes(phrase)) +
    SCORE_WEIGHTS.phraseInText * Number(text.includes(phrase));
  return wordScores.includes(0) ? 0 : wordScores.reduce((sum, score) => sum + score, phraseScore);
}

/** @param {string} text @param {string} normalizedText @param {string[]} words */
function createExcerpt(text, normalizedText, words) {
  const match = [words.join(" "), ...words].find((query) => normalizedText.includes(query));
  if (!match) return [text.slice(0, DEFAULT_EXCERPT_LENGTH)];
  const start = normalizedText.indexOf(match);
  const end = start + match.length;
  const prefix =
    start > CONTEXT_BEFORE
      ? text.slice(start - CONTEXT_BEFORE, start).replace(/^\S*/, "…")
      : text.slice(0, start);
  const suffix =
    end + CONTEXT_AFTER < text.length
      ? text.slice(end, end + CONTEXT_AFTER).replace(/\S*$/, "…")
      : text.slice(end);
  return [prefix, createElement("mark", {}, text.slice(start, end)), suffix];
}

/** @param {number} matchCount */
function formatMatchCount(matchCount) {
  const message = `Found in ${matchCount} ${matchCount === 1 ? "place" : "places"}.`;
  return matchCount > MAX_RESULTS ? `${message} These are the best ${MAX_RESULTS}.` : message;
}

function updateResults() {
  const words = normalizeText(searchInput.value).split(/\s+/).filter(Boolean);
  const matches = normalizedSections
    .map((section, index) => ({ score: words.length && scoreSection(section, words), index }))
    .filter(({ score }) => score)
    .sort((first, second) => second.score - first.score);
  const results = matches.slice(0, MAX_RESULTS).map(({ index }) => {
    const [href, lessonTitle, heading, text] = sections[index];
    const label = heading === lessonTitle ? lessonTitle : `${lessonTitle} › ${heading}`;
    const excerpt = createExcerpt(text, normalizedSections[index][1], words);
    return createElement("p", {}, createElement("a", { href }, label), createElement("br", {}), ...excerpt);
  });
  getElement("found").replaceChildren(...results);
  getElement("count").textContent = words.length
    ? formatMatchCount(matches.length)
    : "Type a word or two in the box above.";
}

searchInput.value = new URLSearchParams(location.search).get("q") ?? "";
searchInput.addEventListener("input", updateResults);
searchInput.focus();
updateResults();
