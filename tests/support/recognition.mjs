// The main job, end to end: a finger before the browser's camera against prints on the server.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { videoOf } from "./camera.mjs";
import { launch, openPage } from "./chromium.mjs";
import { run, scratch } from "./hoverprint.mjs";
import { startPortal, visit } from "./portal.mjs";

export async function checkRecognition(t, owner, stranger) {
  const { url, server, stop } = await startPortal();
  t.after(stop);
  await server.enrol("owner", owner.print);
  await server.enrol("stranger", stranger.print);
  const browser = await launch({ video: await videoOf(owner.photos[0]) });
  t.after(() => browser.close());

  for (const backend of ["cpu", "webgpu"]) {
    await t.test(
      `on ${backend}, the right finger is accepted, a wrong one refused, and no pixels are sent`,
      async (t) => {
        const page = await openPage(t, browser);
        const requests = [];
        page.context().on("request", (request) => requests.push(request));
        page.on("websocket", (socket) => assert.fail(`a WebSocket to ${socket.url()}`));
        const portal = await visit(page, url, { backend });

        async function verify(subject, expected = backend) {
          const session = await server.open({ purpose: "verify", subject });
          await portal.begin(session);
          // WebGPU in software starts slowly enough without a camera running beside it.
          await portal.loaded();
          await portal.press("Start the camera");
          assert.deepEqual(await portal.next("captured", "error"), {
            name: "captured",
            fingers: 1,
            backend: expected,
          });
          const event = await portal.outcome();
          await portal.element.evaluate((element) => element.stop());
          return { event, state: await server.state(session) };
        }

        const accepted = await verify("owner");
        assert.deepEqual(accepted.event, { name: "result", status: "done" });
        assert.deepEqual(
          [accepted.state.status, accepted.state.decision.subject],
          ["done", "owner"],
        );
        const refused = await verify("stranger");
        assert.deepEqual(refused.event, { name: "retry" });
        assert.deepEqual([refused.state.status, refused.state.reason], ["open", "no-match"]);
        t.diagnostic(
          `scores: ${accepted.state.decision.score} and ${refused.state.decision?.score}`,
        );

        const paths = requests.map((request) => new URL(request.url()).pathname);
        assert.ok(paths.includes("/models/describer.onnx"), "the worker's requests are seen too");
        assert.equal(paths.includes("/hoverprint-webgpu_bg.wasm"), backend === "webgpu");
        await assertOnlyTemplatesLeave(requests, [url, server.url]);
        if (backend === "webgpu") {
          // Here, since bringing up WebGPU in software once more would take a minute.
          await t.test("a capture whose GPU is lost in mid-job finishes on the CPU", async () => {
            await page.workers()[0].evaluate(loseGpuAfterOneNetwork);
            assert.equal((await verify("owner", "cpu")).event.status, "done");
          });
        }
      },
    );
  }
}

function loseGpuAfterOneNetwork() {
  const { mapAsync } = GPUBuffer.prototype;
  const { createCommandEncoder } = GPUDevice.prototype;
  let outputsRead = 0;
  GPUBuffer.prototype.mapAsync = function (...args) {
    outputsRead++;
    return mapAsync.apply(this, args);
  };
  GPUDevice.prototype.createCommandEncoder = function (...args) {
    if (outputsRead > 0) this.destroy();
    return createCommandEncoder.apply(this, args);
  };
}

async function assertOnlyTemplatesLeave(requests, origins) {
  const bodies = [];
  for (const request of requests) {
    const { origin, pathname, search } = new URL(request.url());
    assert.ok(origins.includes(origin), request.url());
    assert.ok(search === "" && pathname.length < 100, request.url());
    assert.ok(JSON.stringify(request.headers()).length < 1000, `large headers for ${pathname}`);
    if (request.method() !== "GET") {
      assert.equal(`${request.method()} ${pathname}`, "POST /v1/capture");
      bodies.push(request.postDataBuffer());
    }
  }
  assert.ok(bodies.length >= 2);
  for (const body of bodies) {
    // The decoder refuses any byte that is not part of a template, and a template has no pixels.
    const file = join(scratch(), "sent.hpt");
    writeFileSync(file, body);
    assert.equal(JSON.parse(run("compare", file, file, "--json")).match, true);
    assert.ok(body.length < 14_000, `${body.length} bytes for one finger`);
  }
}
