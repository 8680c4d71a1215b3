// Keeps what is being read where it is, when an update makes something above it grow or shrink.

// Rows are left out, or the page would follow a feed's row down as new ones arrive.
const BLOCKS = "main .card, main .cell, main .chart, main canvas";

export function keepingPlace(update) {
  const anchors = scrollY > 0 ? [...document.querySelectorAll(BLOCKS)].map(placed).filter(isInView) : [];
  update();
  // The one at the middle of the screen, where the eye is.
  const kept = anchors.filter(({ block }) => block.isConnected);
  const anchor = kept.findLast(({ top }) => top < innerHeight / 2) ?? kept[0];
  const moved = anchor ? placed(anchor.block).top - anchor.top : 0;
  if (moved) scrollBy(0, moved);
}

function placed(block) {
  const { top, bottom } = block.getBoundingClientRect();
  return { block, top, bottom };
}

const isInView = ({ top, bottom }) => bottom > 0 && top < innerHeight;
