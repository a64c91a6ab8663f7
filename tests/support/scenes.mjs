// Things that a camera sees and that are no fingerprint. Each runs in the page, on a 1920×1080 canvas.

export function face(context) {
  const blob = (colour, x, y, width, height) => {
    Object.assign(context, { fillStyle: colour }).beginPath();
    context.ellipse(x, y, width, height, 0, 0, 2 * Math.PI);
    context.fill();
  };
  const skin = context.createRadialGradient(930, 470, 40, 960, 520, 400);
  skin.addColorStop(0, "#e6b596");
  skin.addColorStop(1, "#a87354");
  blob("#34435e", 960, 1220, 640, 300);
  blob("#a87354", 960, 860, 140, 190);
  blob("#2d2019", 960, 390, 300, 330);
  blob(skin, 960, 530, 265, 340);
  for (const side of [-1, 1]) {
    blob("#b98262", 960 + side * 272, 530, 32, 75);
    blob("#f2ece6", 960 + side * 110, 460, 52, 23);
    blob("#35241a", 960 + side * 110, 460, 22, 22);
    blob("#3c2a20", 960 + side * 112, 405, 68, 11);
  }
  blob("#c08866", 960, 570, 42, 72);
  blob("#a5544c", 960, 715, 88, 25);
}

export function backOfHand(context) {
  for (const [index, top] of [190, 90, 150, 340].entries()) {
    const left = 420 + 275 * index;
    const skin = context.createLinearGradient(left, 0, left + 265, 0);
    ["#96634a", "#dba98a", "#dba98a", "#96634a"].forEach((colour, stop) =>
      skin.addColorStop(stop / 3, colour),
    );
    for (const [fillStyle, ...box] of [
      [skin, left, top, 265, 1200, 130],
      ["#e9c0b4", left + 52, top + 30, 161, 200, 62],
      ...[0, 1, 2, 3, 4].map((n) => ["#a5715688", left + 50, top + 370 + 21 * n, 165, 4, 2]),
    ]) {
      Object.assign(context, { fillStyle }).beginPath();
      context.roundRect(...box);
      context.fill();
    }
  }
}
