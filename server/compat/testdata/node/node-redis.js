// Runs the four jobs through node-redis: node node-redis.js PORT
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createClient, defineScript } from 'redis';

const createBoard = defineScript({
  SCRIPT: readFileSync(new URL('../leaderboard.lua', import.meta.url), 'utf8'),
  NUMBER_OF_KEYS: 1,
  /**
   * @param {import('redis').CommandParser} parser
   * @param {string} key
   * @param {string[]} args the TTL, then scores and members
   */
  parseCommand(parser, key, args) {
    parser.pushKey(key);
    parser.push(...args);
  },
});

const client = createClient({ url: `redis://127.0.0.1:${process.argv[2]}`, scripts: { createBoard } });

/** @returns {Promise<void>} */
async function feed() {
  const lines = Array.from({ length: 1000 }, (_, i) => String(i % 10));
  const added = await Promise.all(lines.map((line) => client.sAdd('seen', line)));
  assert.deepEqual(added, lines.map((_, i) => Number(i < 10)));
  assert.deepEqual(await client.multi().expire('seen', 3600, 'NX').expire('seen', 60, 'NX').exec(), [1, 0]);
  assert.deepEqual(await client.smIsMember('seen', ['9', '10']), [1, 0]);
  assert.equal(await client.expireAt('seen', 1), 1);
  assert.equal(await client.exists('seen'), 0);
}

/** @returns {Promise<void>} */
async function signUp() {
  assert.equal(await client.bf.reserve('phones', 0.000001, 1000), 'OK');
  await assert.rejects(client.bf.reserve('phones', 0.000001, 1000), /item exists/);
  assert.equal(await client.bf.add('phones', '13800000001'), true);
  assert.equal(await client.bf.add('phones', '13800000001'), false);
  assert.deepEqual(await client.bf.mExists('phones', ['13800000001', '13800000002']), [true, false]);
  const info = await client.bf.info('phones');
  assert.deepEqual([info.Capacity, info['Number of items inserted']], [1000, 1]);
}

/** @returns {Promise<void>} */
async function friends() {
  const [mine, theirs] = ['{friends}:mine', '{friends}:theirs'];
  assert.equal(await client.sAdd(mine, ['ann', 'bo', '张三']), 3);
  assert.equal(await client.sAdd(theirs, ['bo', '张三', 'di']), 3);
  assert.deepEqual((await client.sInter([mine, theirs])).sort(), ['bo', '张三']);
  assert.deepEqual(await client.sDiff([theirs, mine]), ['di']);
  assert.equal(await client.sUnionStore('{friends}:all', [mine, theirs]), 4);
}

/** @returns {Promise<void>} */
async function leaderboard() {
  assert.equal(await client.createBoard('board', ['3600', '100', 'p1', '200', 'p2']), 1);
  assert.equal(await client.createBoard('board', ['3600', '5', 'p9']), 0);
  assert.ok((await client.ttl('board')) > 3000);
  assert.equal(await client.zIncrBy('board', 0.5, 'p1'), 100.5);
  assert.deepEqual(await client.zRangeWithScores('board', 0, -1, { REV: true }), [
    { value: 'p2', score: 200 },
    { value: 'p1', score: 100.5 },
  ]);
  assert.equal(await client.zRevRank('board', 'p1'), 1);
}

/** @returns {Promise<void>} */
async function reports() {
  const me = await client.clientInfo();
  assert.deepEqual([me.id, me.db, me.resp, me.libName], [await client.clientId(), 0, 3, 'node-redis']);
  assert.deepEqual((await client.clientList()).map((other) => other.addr), [me.addr]);
  assert.match(await client.info(), /^db0:keys=5,expires=1,/m);
}

await client.connect();
for (const job of [feed, signUp, friends, leaderboard, reports]) {
  await job();
}
await client.close();
