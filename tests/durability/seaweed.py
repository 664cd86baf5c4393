"""A real S3 server, SeaweedFS, with a bucket called `sia` and made-up credentials."""

import json
import os

import httpx

from tests import needs
from tests.harness import eventually, free_ports, succeeds

PORTS = [
    f"{part}.port{kind}" for part in ("s3", "filer", "master", "volume") for kind in ("", ".grpc")
]
ACCESS, SECRET = "test-access-key", "s3-secret-for-tests"


def start(processes, host, monkeypatch):
    """Also points every S3 client of this process and its children at it, and nowhere else."""
    ports, folder = dict(zip(PORTS, free_ports(len(PORTS)), strict=True)), processes.folder / "s3"
    folder.mkdir()
    credentials = [{"accessKey": ACCESS, "secretKey": SECRET}]
    identity = {"name": "sia", "credentials": credentials, "actions": ["Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    options = ports | {
        "dir": folder,
        "ip": host,
        "ip.bind": host,
        "s3.config": folder / "s3.json",
        "s3.port.iceberg": 0,
        "master.telemetry": "false",
        "master.peers": "none",
        "master.volumeSizeLimitMB": 100,
        "volume.max": 30,
    }
    flags = (f"-{name}={value}" for name, value in options.items())
    processes.launch("s3", [needs.program("weed"), "server", "-s3", *flags])
    endpoint = f"http://{host}:{ports['s3.port']}"
    with httpx.Client(trust_env=False, timeout=30) as http:

        def works():
            first = f"http://{host}:{ports['filer.port']}/buckets/sia/first"
            return http.put(first, content=b"1").is_success and http.get(endpoint)

        eventually(lambda: succeeds(works, httpx.TransportError), 120)
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    variables = {"ACCESS_KEY_ID": ACCESS, "SECRET_ACCESS_KEY": SECRET, "ENDPOINT_URL": endpoint}
    variables |= {"CONFIG_FILE": os.devnull, "SHARED_CREDENTIALS_FILE": os.devnull}
    variables |= {"REGION": "us-east-1", "EC2_METADATA_DISABLED": "true"}
    monkeypatch.setenv("BOTO_CONFIG", os.devnull)
    for name, value in variables.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.setenv("NO_PROXY", host)
    return endpoint
