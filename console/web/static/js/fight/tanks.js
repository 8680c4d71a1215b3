// Tanks and bullets. The first side has a round turret and round shots, the others square ones.

import { disc, faded, outline, plate, project, radians, stroke, write } from "./paint.js";

const TREAD = "#2b3342";
const WRECK = "#4a5262";

export function drawTank(context, bot, side, colour, travelled) {
  const paint = bot.energy < 0 ? WRECK : colour;
  const turned = (degrees, draw) => {
    context.save();
    context.translate(bot.x, bot.y);
    context.rotate(radians(degrees));
    draw();
    context.restore();
  };
  disc(context, bot.x, bot.y, 25, faded(paint, 0.08));
  turned(bot.direction, () => hull(context, paint, travelled));
  turned(bot.gun, () => turret(context, side, paint));
  turned(bot.radar, () => {
    context.beginPath();
    context.arc(5, 0, 7, 0.7 * Math.PI, 1.3 * Math.PI);
    outline(context, "#fff", 1.8);
  });
}

function hull(context, paint, travelled) {
  const linkShift = ((travelled % 6) + 6) % 6;
  for (const y of [-17, 10]) {
    plate(context, -18, y, 36, 7, 2.5, TREAD);
    for (let x = -15 + linkShift; x < 16; x += 6)
      stroke(
        context,
        [
          [x, y + 1],
          [x, y + 6],
        ],
        "#66738a",
        1.2,
      );
  }
  plate(context, -16, -11, 32, 22, [3, 7, 7, 3], paint);
  plate(context, -16, -11, 5, 22, [3, 0, 0, 3], "#0004");
  plate(context, 11, -7, 2.5, 14, 1, "#fff7");
}

function turret(context, side, paint) {
  plate(context, 0, -2.5, 27, 5, 1.5, "#e9edf4");
  outline(context, "#0b0e14", 1);
  plate(context, -8.5, -8.5, 17, 17, side === 0 ? 8.5 : 2, "#161c27");
  outline(context, paint, 1.5);
}

export function drawNameplate(context, bot, name, colour, { width, height }, textSize) {
  const isBelow = bot.y > height - 40 - textSize;
  const barY = isBelow ? bot.y - 32 : bot.y + 28;
  plate(context, bot.x - 20, barY, 40, 4, 2, "#ffffff26");
  plate(context, bot.x - 20, barY, 0.4 * Math.min(100, Math.max(0, bot.energy)), 4, 2, colour);
  const margin = 0.3 * textSize * name.length + 4;
  const x = Math.min(width - margin, Math.max(margin, bot.x));
  write(context, name, x, isBelow ? barY - textSize - 2 : barY + 9, textSize, "#e9edf4");
}

export function drawBullet(context, bullet, colour) {
  const size = 1.8 + 1.1 * bullet.power;
  const tail = project(bullet, bullet.direction, -(26 + 5 * bullet.power));
  const streak = context.createLinearGradient(bullet.x, bullet.y, ...tail);
  streak.addColorStop(0, colour);
  streak.addColorStop(1, faded(colour, 0));
  stroke(context, [[bullet.x, bullet.y], tail], streak, 1.4 * size);
  disc(context, bullet.x, bullet.y, 2.4 * size, faded(colour, 0.22));
  plate(context, bullet.x - size, bullet.y - size, 2 * size, 2 * size, bullet.side === 0 ? size : 0.5, "#fff");
}
