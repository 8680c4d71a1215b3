// Whatever changes state asks for a redraw; the requests of one task become one.

let draw = () => {};
let isDue = false;

export function onRedraw(callback) {
  draw = callback;
}

export function redraw() {
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    draw();
  });
}
