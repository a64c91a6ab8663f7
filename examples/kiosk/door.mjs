// Follows the kiosks' recognitions, as a door controller does. It needs an `events` key.
import { setTimeout } from "node:timers/promises";

const { HOVERPRINT_URL, HOVERPRINT_KEY } = process.env;
/** The feed replays up to 30 days, and a door must not open for someone who has long gone. */
const FRESH_MS = 10_000;
const RETRY_MS = 2_000;

for (let after = 0; ;) {
  try {
    const response = await fetch(`${HOVERPRINT_URL}/v1/events?after=${after}&wait_s=20`, {
      headers: { Authorization: `Bearer ${HOVERPRINT_KEY}` },
    });
    const { events, next, detail } = await response.json();
    if (!response.ok) throw new Error(detail);
    for (const { at, kiosk, subject } of events) {
      if (Date.now() - Date.parse(at) < FRESH_MS) console.log(`open ${kiosk} for ${subject}`);
    }
    after = next;
  } catch (error) {
    console.error(`${error}`);
    await setTimeout(RETRY_MS);
  }
}
