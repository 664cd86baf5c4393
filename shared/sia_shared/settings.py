"""Settings, read from `SIA_*` environment variables."""

from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import Field, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from sia_shared.errors import BadInput
from sia_shared.validation import explain

MB = 1_000_000
GB = 1_000 * MB
DAY = 86_400


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SIA_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("sia"))
    cache: Path = Field(default_factory=lambda: platformdirs.user_cache_path("sia"))
    models: Path | None = None
    url: str | None = None
    api_key: SecretStr | None = None
    collection: str | None = None
    database_url: SecretStr | None = None
    redis_url: SecretStr | None = None
    store_url: str | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    max_file_bytes: PositiveInt = GB
    max_pixels: PositiveInt = 250_000_000
    max_files: PositiveInt = 1_000
    max_request_bytes: PositiveInt = 10 * GB
    max_ontology_bytes: PositiveInt = 100 * MB
    max_archive_bytes: PositiveInt = 500 * GB
    max_backlog: PositiveInt = 200_000

    lease_seconds: PositiveFloat = 15
    stall_seconds: PositiveFloat = 30
    job_seconds: PositiveFloat = 7 * DAY
    quick_seconds: PositiveFloat = 120
    slow_seconds: PositiveFloat = 6 * 3_600


def load() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(explain(f"SIA_{first['loc'][0]}".upper(), first)) from None
