// Runs the four jobs through ioredis: node ioredis.js PORT
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { Redis } from 'ioredis';

const client = new Redis(Number(process.argv[2]), '127.0.0.1');
client.defineCommand('createBoard', {
  lua: readFileSync(new URL('../leaderboard.lua', import.meta.url), 'utf8'),
  numberOfKeys: 1,
});

/** @returns {Promise<void>} */
async function feed() {
  const lines = Array.from({ length: 1000 }, (_, i) => String(i % 10));
  const added = await client.pipeline(lines.map((line) => ['sadd', 'seen', line])).exec();
  assert.deepEqual(added, lines.map((_, i) => [null, Number(i < 10)]));
  assert.deepEqual(await client.multi().expire('seen', 3600, 'NX').expire('seen', 60, 'NX').exec(), [[null, 1], [null, 0]]);
  assert.deepEqual(await client.smismember('seen', '9', '10'), [1, 0]);
  assert.equal(await client.expireat('seen', 1), 1);
  assert.equal(await client.exists('seen'), 0);
}

/** @returns {Promise<void>} */
async function signUp() {
  assert.equal(await client.call('BF.RESERVE', 'phones', 0.000001, 1000), 'OK');
  await assert.rejects(client.call('BF.RESERVE', 'phones', 0.000001, 1000), /item exists/);
  assert.equal(await client.call('BF.ADD', 'phones', '13800000001'), 1);
  assert.equal(await client.call('BF.ADD', 'phones', '13800000001'), 0);
  assert.deepEqual(await client.call('BF.MEXISTS', 'phones', '13800000001', '13800000002'), [1, 0]);
}

/** @returns {Promise<void>} */
async function friends() {
  const [mine, theirs] = ['{friends}:mine', '{friends}:theirs'];
  assert.equal(await client.sadd(mine, 'ann', 'bo', '张三'), 3);
  assert.equal(await client.sadd(theirs, 'bo', '张三', 'di'), 3);
  assert.deepEqual((await client.sinter(mine, theirs)).sort(), ['bo', '张三']);
  assert.deepEqual(await client.sdiff(theirs, mine), ['di']);
  assert.equal(await client.sunionstore('{friends}:all', mine, theirs), 4);
}

/** @returns {Promise<void>} */
async function leaderboard() {
  assert.equal(await client.createBoard('board', 3600, 100, 'p1', 200, 'p2'), 1);
  // ioredis sends a script whole the first time, and meets NOSCRIPT only after a flush.
  assert.equal(await client.script('FLUSH'), 'OK');
  assert.equal(await client.createBoard('board', 3600, 5, 'p9'), 0);
  assert.ok((await client.ttl('board')) > 3000);
  assert.equal(await client.zincrby('board', 0.5, 'p1'), '100.5');
  assert.deepEqual(await client.zrange('board', 0, -1, 'REV', 'WITHSCORES'), ['p2', '200', 'p1', '100.5']);
  assert.equal(await client.zrevrank('board', 'p1'), 1);
}

/** @returns {Promise<void>} */
async function reports() {
  assert.match(await client.client('INFO'), / resp=3 lib-name=ioredis /);
  assert.match(await client.client('LIST'), new RegExp(`^id=${await client.client('ID')} `));
  assert.match(await client.info(), /^db0:keys=5,expires=1,/m);
}

for (const job of [feed, signUp, friends, leaderboard, reports]) {
  await job();
}
await client.quit();
