# Set SIA_API_KEY and REDIS_PASSWORD, then: docker compose up --build --scale extractor=4
name: sia

x-environment: &environment
  SIA_REDIS_URL: redis://:${REDIS_PASSWORD:?set it to random letters and digits}@redis:6379
  SIA_DATABASE_URL: postgresql://sia:${POSTGRES_PASSWORD:-${REDIS_PASSWORD}}@postgres:5432/sia

x-checks: &checks
  interval: 30s
  timeout: 15s
  start_period: 60s

x-service: &service
  build:
    context: .
    args:
      PROFILE: ${SIA_PROFILE:-balanced}
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: *environment
  volumes: ["blobs:/data"]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: sia
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-${REDIS_PASSWORD}}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *checks
      interval: 5s
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, sia]

  redis:
    image: redis:8
    user: redis
    restart: unless-stopped
    # Redis writes nothing to its volume, unless that holds format 1's data to upgrade.
    command:
      - sh
      - -c
      - >-
        exec redis-server --requirepass ${REDIS_PASSWORD} --maxmemory-policy noeviction --save ""
        --appendonly $$(test -d appendonlydir && echo yes || echo no)
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    volumes: ["redis:/data"]
    healthcheck:
      <<: *checks
      interval: 5s
      test: [CMD, redis-cli, -e, exists, "sia:format"]

  gateway:
    <<: *service
    command: sia serve gateway --host 0.0.0.0 --port 8000
    environment:
      <<: *environment
      SIA_API_KEY: ${SIA_API_KEY:?set it to a long random secret}
    ports: ["${SIA_PUBLISH:-127.0.0.1:8000}:8000"]
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/healthz').raise_for_status()"]

  extractor:
    <<: *service
    command: sia serve extractor --processes 1
    healthcheck:
      <<: *checks
      test: [CMD, python, -m, sia_shared.queue.health, extractor]

  ranker:
    <<: *service
    command: sia serve ranker
    healthcheck:
      <<: *checks
      test: [CMD, python, -m, sia_shared.queue.health, ranker]

  annotator:
    <<: *service
    command: sia serve annotator
    healthcheck:
      <<: *checks
      test: [CMD, python, -m, sia_shared.queue.health, annotator]

volumes:
  blobs:
  postgres:
  redis:
