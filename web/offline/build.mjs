// Trunk's last step: writes the service worker, with the hash of every file of this build, and
// version.txt, by which a kiosk notices a new build.
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const folder = process.env.TRUNK_STAGING_DIR;
if (!folder) throw new Error("Trunk runs this, and sets TRUNK_STAGING_DIR");

/** @param {Buffer | string} bytes */
const integrity = (bytes) => `sha256-${createHash("sha256").update(bytes).digest("base64")}`;

const files = readdirSync(folder, { recursive: true, encoding: "utf8" })
  .filter((path) => statSync(join(folder, path)).isFile())
  .sort()
  .map((path) => [path, integrity(readFileSync(join(folder, path)))]);
const build = { version: integrity(JSON.stringify(files)), files };
writeFileSync(join(folder, "version.txt"), build.version);
const worker = readFileSync(new URL("service-worker.js", import.meta.url), "utf8");
writeFileSync(join(folder, "offline.js"), `const BUILD = ${JSON.stringify(build)};\n${worker}`);
