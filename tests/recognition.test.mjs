import { test } from "node:test";
import { clearestFirst, simulate } from "./support/hoverprint.mjs";
import { checkRecognition } from "./support/recognition.mjs";

test("a simulated finger before the camera matches its scanner print", async (t) => {
  const [owner, stranger] = clearestFirst(simulate(3, 1));
  await checkRecognition(t, owner, stranger);
});
