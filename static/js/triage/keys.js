// A key presses, follows or focuses the element whose `data-key` names it.

const bound = new Map();
export const bind = (actions) => Object.entries(actions).forEach(([key, action]) => bound.set(key, action));

const isTyping = (element) => element.matches("textarea, select, input:not([type=checkbox])");

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (isTyping(target)) return key === "Escape" && (event.preventDefault(), target.blur());
  if (bound.has(key)) return bound.get(key)(event) === false || event.preventDefault();
  const element = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  // A key that is held down must not give a verdict on case after case.
  if (!element || event.repeat) return;
  event.preventDefault();
  isTyping(element) ? element.focus() : element.click();
});
