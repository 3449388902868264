"""Runs a job, a delayed job and a retry through rq: rq_queue.py PORT."""

import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from unittest import TestCase

from redis import Redis
from rq import Queue, Retry, Worker, get_current_job
from rq.command import send_shutdown_command
from rq.job import Job

PATIENCE = 45  # seconds

check = TestCase()


def greet(name: str) -> str:
    return f"hello, {name}"


def fail_once() -> int:
    attempts = get_current_job().connection.incr("attempts")
    if attempts == 1:
        raise RuntimeError("try again")
    return attempts


def outcome(job: Job) -> object:
    result = job.latest_result(timeout=PATIENCE)
    check.assertIsNotNone(result, f"{job.func_name} is still {job.get_status()}")
    check.assertEqual(result.type, result.Type.SUCCESSFUL, result.exc_string)
    return result.return_value


def run_jobs(queue: Queue) -> None:
    check.assertEqual(outcome(queue.enqueue("rq_queue.greet", "张三")), "hello, 张三")

    due = int(time.time()) + 2  # rq keeps whole seconds
    delayed = queue.enqueue_at(datetime.fromtimestamp(due, UTC), "time.time")
    flaky = queue.enqueue("rq_queue.fail_once", retry=Retry(max=1, interval=1))
    check.assertGreaterEqual(outcome(delayed), due)
    check.assertEqual(outcome(flaky), 2)


def main(port: int) -> None:
    url = f"redis://127.0.0.1:{port}"
    queue = Queue(connection=Redis.from_url(url))
    command = [sys.executable, "-B", "-m", "rq.cli", "worker", "--with-scheduler", "--name", "only", "--url", url]
    with subprocess.Popen(command, cwd=Path(__file__).parent) as worker:
        try:
            run_jobs(queue)
            send_shutdown_command(queue.connection, "only")  # by pub/sub
            check.assertEqual(worker.wait(PATIENCE), 0)
        finally:
            worker.terminate()
    check.assertEqual(Worker.count(queue=queue), 0)
    check.assertEqual((len(queue), queue.finished_job_registry.count, queue.failed_job_registry.count), (0, 3, 0))


if __name__ == "__main__":
    main(int(sys.argv[1]))
