const MAX_WIDTH_FRACTION = 0.92;
const MAX_HEIGHT_FRACTION = 0.9;

const slides = [...document.querySelectorAll("section")];
const getContent = (/** @type {Element} */ slide) => /** @type {HTMLElement} */ (slide.firstElementChild);

// Each slide's content is laid out at a fixed width, and then scaled to fit the viewport.
function scaleSlides() {
  for (const slide of slides) {
    const content = getContent(slide);
    const scale = Math.min(
      (MAX_WIDTH_FRACTION * slide.clientWidth) / content.scrollWidth,
      (MAX_HEIGHT_FRACTION * slide.clientHeight) / content.scrollHeight,
    );
    content.style.transform = `scale(${scale}) translateX(-50%)`;
  }
}
const resizeObserver = new ResizeObserver(scaleSlides);
for (const element of [...slides, ...slides.map(getContent)]) resizeObserver.observe(element);

const getSlideIndex = () => Math.round(scrollY / slides[0].clientHeight);

// Every slide but the current one is inert, so that Tab never scrolls to another slide.
function trapFocus() {
  const currentSlide = slides[getSlideIndex()];
  for (const slide of slides) slide.inert = slide !== currentSlide;
  if (!currentSlide.contains(document.activeElement)) currentSlide.focus({ preventScroll: true });
}
addEventListener("scroll", trapFocus);
trapFocus();

addEventListener("keydown", (event) => {
  /** @type {Record<string, number>} */
  const offsetsByKey = {
    ArrowRight: 1,
    ArrowDown: 1,
    PageDown: 1,
    " ": event.shiftKey ? -1 : 1,
    ArrowLeft: -1,
    ArrowUp: -1,
    PageUp: -1,
  };
  const offset = offsetsByKey[event.key];
  if (!offset || event.altKey || event.metaKey || event.defaultPrevented) return;
  const controlSelector = event.key === " " ? "summary, button, input, select" : "input, select";
  const isOnControl = event.target instanceof Element && event.target.matches(controlSelector);
  if (isOnControl && !event.key.startsWith("Page")) return;
  event.preventDefault();
  slides[getSlideIndex() + offset]?.scrollIntoView();
  trapFocus();
});
