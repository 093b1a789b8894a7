// Tooltips and links for what is painted on a plot's canvas, by mouse and by keyboard.

const REACH = 4;
const KEYS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

export class Pointer {
  targets = []; // { at: [x, y], radius, lines(), link?() }

  constructor(frame) {
    this.frame = frame;
    this.tip = frame.querySelector(".tip");
    frame.addEventListener("pointermove", (event) => this.point(event.buttons ? null : this.under(event)));
    frame.addEventListener("pointerleave", () => this.point(null));
    frame.addEventListener("blur", () => this.point(null));
    frame.addEventListener("pointerdown", (down) => down.button === 0 && this.press(down), true);
    frame.addEventListener("keydown", (event) => this.key(event));
  }

  under({ clientX, clientY }) {
    const box = this.frame.getBoundingClientRect();
    const away = ({ at }) => Math.hypot(at[0] - clientX + box.left, at[1] - clientY + box.top);
    // A small mark wins over the large disc that it lies on.
    const rank = (target) => away(target) + target.radius;
    return this.targets.filter((target) => away(target) < target.radius + REACH).sort((a, b) => rank(a) - rank(b))[0];
  }

  // Plotly takes over the mouse once it is down, so a click is told from a drag by how far it went.
  press(down) {
    const link = this.under(down)?.link?.();
    const release = (up) => {
      if (Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) > REACH) return;
      up.ctrlKey || up.metaKey ? open(link) : location.assign(link);
    };
    if (link) addEventListener("pointerup", release, { once: true, capture: true });
  }

  key(event) {
    if (event.key === "Enter" && this.target?.link) location.assign(this.target.link());
    if (event.key === "Escape") this.point(null);
    if (!KEYS[event.key]) return;
    event.preventDefault();
    const order = this.targets.toSorted((a, b) => !a.link - !b.link);
    this.point(order.at((order.indexOf(this.target) + KEYS[event.key]) % order.length));
  }

  point(target) {
    if (target === this.target) return;
    this.target = target;
    this.tip.hidden = !target;
    this.frame.classList.toggle("pointing", Boolean(target?.link));
    if (!target) return;
    const lines = target.lines().filter(Boolean);
    this.tip.replaceChildren(...lines.map((textContent) => Object.assign(document.createElement("div"), { textContent })));
    const [[x, y], gap] = [target.at, target.radius + 6];
    const left = x > this.frame.clientWidth / 2 ? x - gap - this.tip.offsetWidth : x + gap;
    this.tip.style.translate = `${Math.max(left, 0)}px ${Math.max(y - this.tip.offsetHeight, 0)}px`;
  }
}
