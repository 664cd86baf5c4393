"""Requests generated from the OpenAPI document, valid and not, never meet a server error."""

import subprocess
import sys
from pathlib import Path

from tests import patterns
from tests.harness import up

KEY = "api-key-for-tests"
CHECKS = "not_a_server_error,status_code_conformance,response_schema_conformance"
CONFIG = """
[parameters]
"path.name" = "stripes"
"path.id" = "{id}"
"""


def schemathesis(system, folder, config, *options):
    (folder / "schemathesis.toml").write_text(config)
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{system.url}/openapi.json"),
        *("--header", f"Authorization: Bearer {KEY}", "--checks", CHECKS, "--seed", "1"),
        *("--phases", "fuzzing", "--suppress-health-check", "all", "--no-shrink"),
        *("--request-timeout", "130", "--generation-database", "none", *options),
    ]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr


def test_schemathesis_finds_no_server_error_and_no_undocumented_answer(tmp_path, postgres):
    # On the stricter database, which refuses NUL and numbers that are too large.
    with up(
        tmp_path / "home", "--extractors", 1, api_key=KEY, database_url=postgres.create()
    ) as system:
        system.client.learn("stripes", patterns.folder(tmp_path / "examples"), profile="classic")
        id = system.client.annotate(patterns.photo("red", 100), "stripes").id
        # First at things that exist, kept alive; then at whatever names it makes up.
        real = CONFIG.format(id=id)
        schemathesis(system, tmp_path, real, "--max-examples", "8", "--exclude-method", "DELETE")
        schemathesis(system, tmp_path, "", "--max-examples", "4")
        assert "internal error" not in system.http.get("/v1/status").text
