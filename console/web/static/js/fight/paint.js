// Strokes and fills in the arena's coordinates: y is up, and angles are degrees counter-clockwise from east.

export const radians = (degrees) => (degrees * Math.PI) / 180;

export const project = ({ x, y }, degrees, distance) => [
  x + distance * Math.cos(radians(degrees)),
  y + distance * Math.sin(radians(degrees)),
];

/** A six-digit hex colour at an opacity. */
export const faded = (colour, opacity) =>
  colour +
  Math.round(255 * Math.min(1, Math.max(0, opacity)))
    .toString(16)
    .padStart(2, "0");

export function stroke(context, points, colour, width, dash = []) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
  outline(context, colour, width, dash);
}

export function ring(context, x, y, radius, colour, width, dash = []) {
  context.beginPath();
  context.arc(x, y, Math.max(0, radius), 0, 2 * Math.PI);
  outline(context, colour, width, dash);
}

export function disc(context, x, y, radius, fill) {
  context.beginPath();
  context.arc(x, y, Math.max(0, radius), 0, 2 * Math.PI);
  context.fillStyle = fill;
  context.fill();
}

export function plate(context, x, y, width, height, corner, fill) {
  context.beginPath();
  context.roundRect(x, y, width, height, corner);
  context.fillStyle = fill;
  context.fill();
}

export function outline(context, colour, width, dash = []) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.setLineDash(dash);
  context.stroke();
}

/** Upright words, `size` arena pixels high. */
export function write(context, words, x, y, size, colour) {
  context.save();
  context.translate(x, y);
  context.scale(1, -1);
  context.font = `600 ${size}px Inter, -apple-system, "Segoe UI", Roboto, Arial, sans-serif`;
  context.textAlign = "center";
  context.fillStyle = colour;
  context.fillText(words, 0, 0);
  context.restore();
}
