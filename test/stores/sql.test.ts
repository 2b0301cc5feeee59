import fc from "fast-check";
import pg from "pg";
import { createAgent, memoryStore } from "sele";
import { postgresStore, sqliteStore } from "sele/sql";
import { scriptedModel, storeChecks } from "sele/testing";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { DATABASES, openPostgres, openSqlite } from "../support/databases.ts";
import { call, calls, simple } from "../support/kit.ts";
import { freePort, noPostgres, startPostgres } from "../support/postgres.mjs";

describe.each(Object.keys(DATABASES))("on %s", (kind) => {
  let database: Awaited<ReturnType<typeof DATABASES.SQLite>>;
  beforeAll(async () => {
    database = await DATABASES[kind]();
  });
  afterAll(() => database.close());

  for (const { name, run } of storeChecks()) test(`the store ${name}`, () => run(database.store()));

  test("any batch and any listing come out as in memory", async () => {
    const key = fc
      .string({ unit: fc.constantFrom(..."aB_%\\'\0\x01\x7f"), maxLength: 2 })
      .map((end) => `k/${end}`);
    const value = fc.string({
      unit: fc.constantFrom("\0", "\x01", "0", "d800", "\ud83d", "\ude00", "\ufeff", '"'),
      maxLength: 3,
    });
    const step = fc.record({
      put: fc.array(fc.tuple(key, value), { maxLength: 3 }),
      delete: fc.array(key, { maxLength: 3 }),
      checked: fc.option(key),
      holds: fc.boolean(),
      prefix: key,
      after: fc.option(key, { nil: undefined }),
      limit: fc.constantFrom(undefined, 0, 1, 5),
    });
    const [store, model] = [database.store(), memoryStore()];
    for (const { checked, holds, prefix, after, limit, ...batch } of fc.sample(step, {
      seed: 29,
      numRuns: 250,
    })) {
      if (checked) batch.expect = [checked, holds ? await model.get(checked) : undefined];
      expect(await store.write(batch)).toBe(await model.write(batch));
      expect(await store.list(prefix, { after, limit })).toEqual(await model.list(prefix, { after, limit }));
    }
    expect(await store.list("k/")).toEqual(await model.list("k/"));
  });

  test("a write that moves one key and puts another replaces what that held", async () => {
    const store = database.store();
    const move = (from, to) =>
      store.write({
        put: [
          ["a/head", to],
          ["a/record", to],
        ],
        expect: ["a/head", from],
      });
    expect([await move(undefined, "1"), await move("1", "2"), await move("1", "3")]).toEqual([
      true,
      true,
      false,
    ]);
    expect(await store.list("a/")).toEqual([
      ["a/head", "2"],
      ["a/record", "2"],
    ]);
  });

  test("instances make the table at once, and two names are two stores", async () => {
    const table = `Select-${crypto.randomUUID()}`;
    const stores = Array.from({ length: 8 }, () => database.store({ table }));
    await Promise.all(stores.map((store, index) => store.write({ put: [[`n/${index}`, "x"]] })));
    expect([(await stores[0].list("n/")).length, await database.store().list("n/")]).toEqual([8, []]);
  });

  test.each(['a"; DROP TABLE b', "", "a.b.c", "x".repeat(64), 7])("the table %j is refused", (table) => {
    expect(() => database.store({ table })).toThrow(/table must be a name/);
  });
});

test("a wrong client or option is named at once", () => {
  expect(() => postgresStore("postgres://127.0.0.1/app")).toThrow(/client with query/);
  expect(() => sqliteStore("agent.db")).toThrow(/open database/);
  expect(() => sqliteStore(openSqlite(), { tabel: "a" })).toThrow(/"tabel"/);
  expect(() => sqliteStore(openSqlite(), { lease: "5s" })).toThrow(/positive numbers/);
});

test("a SQLite write that fails leaves nothing, and the connection goes on", async () => {
  const db = openSqlite();
  const store = sqliteStore(db);
  await store.write({ put: [["a", "old"]] });
  db.exec("PRAGMA max_page_count = 5");
  const put = [
    ["a", "new"],
    ["b", "x".repeat(100_000)],
  ];
  await expect(store.write({ put })).rejects.toMatchObject({
    code: "store_error",
    message: expect.stringMatching(/full/),
  });
  await store.write({ put: [["c", "small"]] });
  expect(await store.list("")).toEqual([
    ["a", "old"],
    ["c", "small"],
  ]);
});

test("SQLite flushes the start of an effect, even where it is set to flush nothing", async () => {
  const db = openSqlite();
  db.exec("PRAGMA synchronous = 0");
  const level = () => db.prepare("PRAGMA synchronous").all()[0].synchronous;
  const levels = [];
  const exec = (text) => [text === "COMMIT" && levels.push(level()), db.exec(text)];
  const store = sqliteStore({ ...db, exec });
  for (const flush of [false, true, false]) await store.write({ put: [["a", "b"]], flush });
  expect(levels).toEqual([0, 2, 0]);
});

describe("Postgres", () => {
  async function open() {
    const database = await openPostgres();
    onTestFinished(database.close);
    return database;
  }

  test("takes a write as one statement with no value in its text, from a driver that gives bare rows", async () => {
    const { client, table } = await open();
    const texts = [];
    const query = async (text, values) => texts.push(text) && (await client.query(text, values)).rows;
    const store = postgresStore({ query }, { table });
    await store.write({
      put: [
        ["secret-a", "secret"],
        ["secret-b", "secret"],
      ],
    });
    texts.length = 0;
    await store.write({
      put: [["secret-c", "secret"]],
      delete: ["secret-b"],
      expect: ["secret-a", "secret"],
    });
    expect(texts).toEqual([expect.not.stringMatching(/secret|;/)]);
    expect((await store.list("")).map(([key]) => key)).toEqual(["secret-a", "secret-c"]);
  });

  test("lets one of two win that each expect the other's key to be absent", async () => {
    const { client, table } = await open();
    const store = postgresStore(client, { table });
    await store.get("a");
    const claim = (own, other) => store.write({ put: [[own, "x"]], expect: [other, undefined] });
    expect((await Promise.all([claim("a", "b"), claim("b", "a")])).sort()).toEqual([false, true]);
  });

  test("works on a table that someone else made, whatever its collation", async () => {
    const { client, table } = await open();
    await client.query(`CREATE TABLE "${table}" (key text PRIMARY KEY, value text)`);
    for (const { name, run } of storeChecks())
      if (/order of code units|holds a thread/.test(name)) await run(postgresStore(client, { table }));
  });

  test("keeps its table from the role that a hosted data API uses", async () => {
    const { client, table } = await open();
    await client.query(
      "DO $$ BEGIN CREATE ROLE authenticated; EXCEPTION WHEN duplicate_object THEN NULL; END $$",
    );
    const store = postgresStore(client, { table });
    await store.write({ put: [["a", "private"]] });
    await client.query(`GRANT ALL ON "${table}" TO authenticated`);
    const results = await (client.exec ?? client.query).call(
      client,
      `SET ROLE authenticated; SELECT * FROM "${table}"; RESET ROLE`,
    );
    expect([results[1].rows, await store.get("a")]).toEqual([[], "private"]);
  });

  test("gives a coded error at once when nothing listens", async () => {
    const pool = new pg.Pool({ host: "127.0.0.1", port: await freePort() });
    const agent = createAgent({ model: scriptedModel(["Hi."]), store: postgresStore(pool, { lease: 100 }) });
    await expect(agent.run("Hi.")).rejects.toMatchObject({
      code: "store_error",
      message: expect.stringMatching(/ECONNREFUSED/),
    });
  });

  test("never says that a write failed its check when it may have been stored", async () => {
    const { client, table } = await open();
    let drops = 0;
    async function query(text, values) {
      const result = await client.query(text, values);
      if (drops-- > 0) throw new Error("Connection terminated unexpectedly");
      return result;
    }
    const store = postgresStore({ query }, { table });
    await store.get("a");
    drops = 1;
    await expect(store.write({ put: [["a", "x"]], expect: ["a", undefined] })).rejects.toThrow(/terminated/);
  });

  test("gives up on a write that the driver always refuses, though other queries get through", async () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const query = async (text) => (text.startsWith("SELECT") ? [] : Promise.reject(new Error("HTTP 413")));
    const store = postgresStore({ query });
    await store.get("a");
    setInterval(() => store.get("a"), 100);
    const failed = store
      .write({ put: [["a", "x"]], expect: ["a", undefined] })
      .catch(({ message }) => message);
    await vi.advanceTimersByTimeAsync(5300);
    expect(await Promise.race([failed, "still trying"])).toContain("HTTP 413");
  });

  test.skipIf(noPostgres)("loses nothing when the server crashes under a run", async () => {
    const server = await startPostgres();
    const pool = new pg.Pool({ connectionString: server.url });
    onTestFinished(() => pool.end().then(server.remove));
    const paid = [];
    let restarted: Promise<unknown> | undefined;
    const pay = simple("pay", async ({ tag }) => {
      paid.push(tag);
      const stopped = server.stop();
      restarted = stopped.then(server.start);
      await stopped;
      return `paid ${tag}`;
    });
    const model = scriptedModel(({ messages }) =>
      messages.length === 1 ? calls(call("pay", { tag: "a" })) : "Done.",
    );
    // The store hears of a failure once the server is back, so that a slow machine changes nothing.
    const query = (text, values) =>
      pool.query(text, values).catch(async (error) => {
        await restarted;
        throw error;
      });
    const store = postgresStore({ query, on: pool.on.bind(pool) });
    const thread = createAgent({ model, tools: [pay], store }).thread("t");
    await thread.run("Pay.");
    const { status, events } = await thread.load();
    expect([status, paid]).toEqual(["done", ["a"]]);
    expect(events.find(({ type }) => type === "tool_result").content[0].text).toBe("paid a");

    await server.stop();
    await expect(thread.load()).rejects.toMatchObject({ code: "store_error" });
    await server.start();
    expect((await thread.run("Again.")).text).toBe("Done.");
  });
});
