"""`serve` against batch extraction: `python -m benchmarks.scripts.service_load MODEL TEXTS REQUESTS`

The two take turns on the same texts, so that a change in the machine's load meets both.
"""

import asyncio
import json
import os
import re
import sys
import time
from collections import Counter
from itertools import cycle

import psutil

import spanlore
from benchmarks.scripts.serving import served

CLIENTS, ROUNDS, COMPARED = 16, 10, 100


async def asked(port, texts, clients):
    """A request a text, over bare sockets: the clients share the cores with the service, and should take little."""
    waiting, replies = iter(enumerate(texts)), {}

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number, text in waiting:
            body = json.dumps({"texts": [text]})
            head = f"Host: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
            writer.write(f"POST /extract HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
            length = re.search(rb"content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))[1]
            replies[number] = await reader.readexactly(int(length))
        writer.close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return [replies[number] for number in range(len(texts))]


def load(server, port, model, texts):
    extractor, size = spanlore.load(model), -(-len(texts) // ROUNDS)
    warming = [f"First, {text}" for text in texts[:COMPARED]]
    asyncio.run(asked(port, warming, CLIENTS))
    list(extractor.extract_many(warming))
    replies, megabytes, wall, cpu = [], [], Counter(), Counter()

    def timed(name, work):
        began, own, served_so_far = time.perf_counter(), time.process_time(), sum(server.cpu_times()[:2])
        result = work()
        wall[name] += time.perf_counter() - began
        cpu[name] += time.process_time() - own
        cpu["service"] += sum(server.cpu_times()[:2]) - served_so_far
        return result

    for start in range(0, len(texts), size):
        part = texts[start : start + size]
        replies += timed("clients", lambda part=part: asyncio.run(asked(port, part, CLIENTS)))
        timed("batch", lambda part=part: list(extractor.extract_many(part)))
        megabytes.append(server.memory_info().rss >> 20)
    serial = asyncio.run(asked(port, texts[:COMPARED], 1))
    assert all("documents" in json.loads(reply) for reply in replies)
    return {
        "requests a second": round(len(texts) / wall["clients"], 1),
        "share of batch throughput": round(wall["batch"] / wall["clients"], 2),
        "CPU ms a text": {name: round(1000 * seconds / len(texts), 2) for name, seconds in cpu.items()},
        "compared with serial replies": len(serial),
        "with any difference": sum(one != other for one, other in zip(serial, replies, strict=False)),
        "megabytes after each tenth": megabytes,
        "load average": round(os.getloadavg()[0], 1),
    }


def main(model, path, requests):
    sentences = cycle(document.text for document in spanlore.read(path))
    texts = [
        f"{number} {next(sentences)}" for number in range(int(requests))
    ]  # a repeated one would be cached
    with served(model) as (server, port):
        print(json.dumps(load(psutil.Process(server.pid), port, model, texts)))


if __name__ == "__main__":
    main(*sys.argv[1:])
