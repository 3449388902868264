// Runs a job, a delayed job and a retry through BullMQ: node bullmq.js PORT
import assert from 'node:assert/strict';
import { Queue, QueueEvents, Worker } from 'bullmq';

const options = { connection: { host: '127.0.0.1', port: Number(process.argv[2]) } };
const delay = 300;

/**
 * @param {import('bullmq').Job<{ to: string }>} job
 * @returns {Promise<string>}
 */
async function send(job) {
  if (job.name === 'flaky' && job.attemptsMade === 0) {
    throw new Error('try again');
  }
  return `${job.name} mail to ${job.data.to}`;
}

const queue = new Queue('mail', options);
const events = new QueueEvents('mail', { ...options, lastEventId: '0' });
const worker = new Worker('mail', send, options);
for (const part of [queue, events, worker]) {
  part.on('error', assert.ifError);
}

/**
 * Adds a job, waits for its event, and returns the job as it is then stored.
 * @param {string} name
 * @param {import('bullmq').JobsOptions} [jobOptions]
 * @returns {Promise<import('bullmq').Job>}
 */
async function run(name, jobOptions) {
  const job = await queue.add(name, { to: '张三' }, jobOptions);
  assert.equal(await job.waitUntilFinished(events), `${name} mail to 张三`);
  return queue.getJob(job.id);
}

assert.equal((await run('plain')).attemptsMade, 1);

const delayed = await run('delayed', { delay });
assert.ok(delayed.processedOn >= delayed.timestamp + delay, 'the delayed job ran early');

const flaky = await run('flaky', { attempts: 2, backoff: delay });
assert.equal(flaky.attemptsMade, 2);
assert.match(flaky.stacktrace[0], /try again/);

const counts = await queue.getJobCounts('completed', 'failed', 'delayed', 'active');
assert.deepEqual(counts, { completed: 3, failed: 0, delayed: 0, active: 0 });
await Promise.all([worker.close(), events.close(), queue.close()]);
