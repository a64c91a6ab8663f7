import { join } from "node:path";
import { test } from "node:test";
import { ROOT, clearestFirst } from "../support/hoverprint.mjs";
import { checkRecognition } from "../support/recognition.mjs";

const FOLDER = join(ROOT, "../shared/data/test/photo-to-contact");

test("a real finger before the camera matches its scanner print", async (t) => {
  const names = ["left", "right"].flatMap((hand) =>
    ["index", "middle", "ring"].map((finger) => `a-${hand}-${finger}`),
  );
  const [owner, stranger] = clearestFirst(
    names.map((name) => ({
      print: join(FOLDER, `${name}-contact-1.png`),
      photos: [join(FOLDER, `${name}-photo-1.jpg`)],
    })),
  );
  await checkRecognition(t, owner, stranger);
});
