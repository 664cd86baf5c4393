"""One function for each group of figures in docs/performance.md."""

import importlib.util
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.speed import peer
from benchmarks.speed.bench import jpegs, median_ms, seconds, show
from benchmarks.systems import feed_end
from sia_extractor import classic
from sia_extractor.classic import tamura
from sia_extractor.decode import decode
from tests.needs import DATA

UPLOADS = "/v1/collections/breeds/annotations"


def idle(bench):
    def used():
        return sum(sum(process.cpu_times()[:2]) for process in bench.processes())

    through_client(bench, bench.photos(100))
    time.sleep(25)  # until the slow queues have given their memory back
    before = used()
    time.sleep(20)
    show("CPU, share of a core", f"{(used() - before) / 20:.1%}")
    memory = [process.memory_full_info() for process in bench.processes()]
    show("Memory, shared pages counted once (PSS)", f"{sum(m.pss for m in memory) / 1e6:.0f} MB")
    show(
        "Memory, each process's resident set added up", f"{sum(m.rss for m in memory) / 1e6:.0f} MB"
    )


def headline(bench):
    """The sides take turns, so that a noisy moment cannot favour one."""
    ways = {"the Python client": through_client, "one HTTP request a photo": through_http}
    bare, ours = [], {way: [] for way in ways}
    for _ in range(3):
        for way, send in ways.items():
            ours[way].append(1500 / seconds(send, bench, folder := bench.photos(1500)))
        bare.append(peer.rate(peer.onnx_runtime, "vit", jpegs(folder)[:500]))
    show("Float32 loop on ONNX Runtime", f"{statistics.median(bare):.1f} images/s")
    for way, rates in ours.items():
        ratios = ", ".join(f"{mine / theirs:.2f}" for mine, theirs in zip(rates, bare, strict=True))
        show(f"SIA through {way}", f"{statistics.median(rates):.1f} images/s; times {ratios}")
    if importlib.util.find_spec("torch"):
        rate = peer.rate(peer.pytorch, "vit", jpegs(folder)[:300])
        ratio = statistics.median(ours["the Python client"]) / rate
        show("Float32 loop on PyTorch", f"{rate:.1f} images/s; SIA is {ratio:.2f} times that")
    else:
        show("Float32 loop on PyTorch", "not measured: install torch")


def descriptors(bench):
    pictures = [decode(path.read_bytes()).pixels for path in jpegs(bench.photos(200))]
    classic.describe(pictures[0])
    planes = [pixels.transpose(2, 0, 1).copy() for pixels in pictures]
    seven, one = median_ms(classic.describe, pictures), median_ms(tamura.describe, planes)
    show("Six classic descriptors, 500x375", f"{seven - one:.2f} ms")
    show("Tamura", f"{one:.2f} ms")


def single(bench):
    def send(content, **params):
        headers = {"Prefer": "wait=30"}
        answer = bench.system.http.post(UPLOADS, content=content, headers=headers, params=params)
        assert answer.json()["state"] == "done"

    small = [path.read_bytes() for path in jpegs(bench.photos(160))]
    usual = median_ms(send, small[:100])
    show("One upload to an idle system, median", f"{usual:.1f} ms")
    send(small[100], regions=True)
    show("With regions", f"{median_ms(lambda each: send(each, regions=True), small[101:]):.0f} ms")

    camera = (DATA / "formats" / "camera-jpeg" / "IMG_20180725_163423.jpg").read_bytes()
    folder = bench.scratch / "large"
    folder.mkdir()
    for number in range(200):
        (folder / f"{number}.jpg").write_bytes(camera + b"%d" % number)
    large = seconds(through_client, bench, folder) / 200
    ratio = large / (seconds(through_client, bench, bench.photos(1000)) / 1000)
    size = "{0.width}x{0.height}".format(decode(camera).metadata)
    show(
        f"A camera's {size} JPEG of {len(camera) / 1e6:.1f} MB, in bulk",
        f"{ratio:.1f} times a small photo",
    )


def commands(bench):
    def median(runs):
        return f"{statistics.median(took for took, _ in runs):.2f} s"

    photos, home = jpegs(bench.photos(16)), bench.scratch / "home"
    show("sia --help", median(bench.command("--help") for _ in range(7)))
    running = (bench.command("annotate", each, "-c", "breeds") for each in photos[:7])
    show("sia annotate of one photo, system running", median(running))
    show(
        "With none running, in a new SIA_HOME",
        median([bench.command("annotate", photos[7], home=home)]),
    )
    show(
        "With none running",
        median(bench.command("annotate", each, home=home) for each in photos[8:13]),
    )


def accurate(bench):
    bench.system.client.learn("accurate", DATA / "dogs30" / "examples", profile="accurate")
    folder = bench.photos(400)
    ours = 400 / seconds(through_client, bench, folder, "accurate")
    bare = peer.rate(peer.onnx_runtime, "dino", jpegs(folder)[:160])
    show("Float32 DINOv2-base loop", f"{bare:.1f} images/s")
    show("SIA, accurate profile", f"{ours:.1f} images/s; times {ours / bare:.2f}")


def ranking(_):
    subprocess.run([sys.executable, "-m", "benchmarks.ranking"], check=True)


def learning(bench):
    client, totals = bench.system.client, []
    for count in (1000, 10_000):
        name, folder = f"learn-{count}", bench.photos(count)
        describing = seconds(list, client.add_examples(name, folder, "fast"))
        fitting = seconds(client.fit, name)
        totals.append(describing + fitting)
        show(
            f"{count:,} examples", f"{describing:.1f} s, and {fitting / describing:.0%} more to fit"
        )
    show("Ten times the examples", f"{totals[1] / totals[0]:.1f} times as long")


def volume(bench):
    for count in (2000, 20_000):
        name, out = f"volume-{count}", bench.scratch / f"out-{count}"
        bench.system.client.learn(name, DATA / "dogs30" / "examples", profile="fast")
        annotate = ("annotate", bench.photos(count), "-c", name, "-f", "jsonl")
        for what, arguments in {
            "sia annotate": annotate,
            "sia annotate, repeated": annotate,
            "sia search --format jsonl": ("search", "-c", name, "-f", "jsonl"),
            "sia search --format xmp": ("search", "-c", name, "-f", "xmp", "-o", out),
            "sia search --format mpeg7": ("search", "-c", name, "-f", "mpeg7", "-o", out),
            "sia export": ("export", name, out / "all.zip"),
            "sia import": ("import", out / "all.zip", "--name", f"{name}-copy"),
        }.items():
            took, memory = bench.command(*arguments)
            show(f"{what}, {count:,} images", f"{count / took:,.0f} a second, {memory:.0f} MB")


def through_client(bench, folder, collection="breeds"):
    assert all(each.annotation for each in bench.system.client.annotate_many(folder, collection))


def through_http(bench, folder):
    """As an ingestion pipeline would: plain uploads in the bulk lane, and the feed."""
    http, cursor = bench.system.http, feed_end(bench.system)

    def send(path):
        params = {"file": path.name, "lane": "bulk"}
        return http.post(UPLOADS, content=path.read_bytes(), params=params).json()["id"]

    with ThreadPoolExecutor(4) as pool:
        waiting, after = set(pool.map(send, jpegs(folder))), cursor
    while waiting:
        page = http.get("/v1/jobs", params={"after": after, "limit": 1000}).json()
        waiting -= {job["id"] for job in page["jobs"] if job["state"] == "done"}
        after = page["cursor"]
        time.sleep(0.05 if waiting else 0)
