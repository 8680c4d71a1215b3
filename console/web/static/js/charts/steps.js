/** An SVG path that holds each `[x, y]` until the next, and until `end` at last. A y of null is a gap. */
export function stepPath(points, end) {
  let path = "";
  let isDrawing = false;
  for (const [x, y] of points) {
    if (isDrawing) path += `H${x.toFixed(1)}`;
    if (y !== null) path += isDrawing ? `V${y.toFixed(1)}` : `M${x.toFixed(1)} ${y.toFixed(1)}`;
    isDrawing = y !== null;
  }
  return isDrawing ? `${path}H${end}` : path;
}
