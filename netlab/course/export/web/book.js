// Shrink each formula that is wider than its container. Below MIN_SCALE, the formula scrolls instead.
function fitFormulas() {
  const MIN_SCALE = 0.55;
  const MAX_WIDTH_FRACTION = 0.97;
  const FONT_SIZE_EM = 1.08; // The font size of `math` in pages.css.
  for (const formula of document.querySelectorAll("math")) {
    formula.style.fontSize = "";
    const availableWidth = (formula.closest("div, p, li") ?? document.body).clientWidth;
    const widthRatio = availableWidth / formula.getBoundingClientRect().width;
    if (widthRatio < 1) {
      formula.style.fontSize = `${Math.max(MAX_WIDTH_FRACTION * widthRatio, MIN_SCALE) * FONT_SIZE_EM}em`;
    }
  }
}
addEventListener("resize", fitFormulas);
addEventListener("toggle", fitFormulas, true);
fitFormulas();
