import { test } from "node:test";
import { simulatedFingers } from "./support/hoverprint.mjs";
import { checkRecognition } from "./support/recognition.mjs";

test("a simulated finger before the camera matches its scanner print", async (t) => {
  const [owner, stranger] = simulatedFingers();
  await checkRecognition(t, owner, stranger);
});
