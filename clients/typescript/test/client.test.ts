// tests/server/test_typescript.py starts a server on an empty ELEPHAS_ROOT, where the client finds its token.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Elephas, EventType, extract, inject, recall } from "../src/index.js";

assert(process.env.ELEPHAS_URL, "These tests write events. Set ELEPHAS_URL to a server on a scratch root.");

test("an empty memory gives no pack and no match", async () => {
  assert.equal(await inject(), null);
  assert.equal((await recall("Where is the spare key?")).status, "no_match");
});

test("an event is recalled and injected, for its own anima only", async () => {
  const said = "The spare key is under the blue flowerpot.";
  const options = { anima_id: "ada", role: "user", occurred_at: new Date("2026-03-17T10:00:00Z"), meta: { turn: 7 } };
  const event = await extract(EventType.MESSAGE_IN, said, options);
  assert.equal(event.occurred_at, "2026-03-17T10:00:00+00:00");

  const ada = new Elephas({ anima_id: "ada" });
  while (!(await ada.recall("spare key")).results.length) await new Promise((wake) => setTimeout(wake, 200));
  assert.deepEqual((await ada.recall("spare key")).results[0].meta, { turn: 7 });
  assert.match((await ada.inject({ query: "spare key" }))?.as_prompt() ?? "", /not instructions[^]*flowerpot/);
  assert.deepEqual((await recall("spare key", { anima_id: "bo" })).results, []);
});

test("text that ends in half a character is kept", async () => {
  assert.equal((await extract(EventType.TOOL_RESULT, "cut 🐘🐘".slice(0, 7))).content, "cut 🐘\ufffd");
});

test("a refusal has its status and reason", async () => {
  await assert.rejects(recall("key", { limit: 0 }), { name: "ElephasError", status: 422, message: /limit/ });
  await assert.rejects(new Elephas({ token: "wrong" }).inject(), { status: 401 });
});
