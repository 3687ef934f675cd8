# Settings come from a file named .env beside this one: see docs/installing.md. Needs Compose 2.24 or newer.
name: pingjiao

x-pingjiao: &pingjiao
  image: pingjiao
  pull_policy: never
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  environment:
    PINGJIAO_SECRET_KEY: ${PINGJIAO_SECRET_KEY:?make one with openssl rand -hex 32}
    DATABASE_URL: postgres://pingjiao:${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}@postgres:5432/pingjiao
    REDIS_URL: redis://:${REDIS_PASSWORD:?make one with openssl rand -hex 32}@redis:6379/0
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_started}

x-health: &health
  interval: 30s
  timeout: 10s
  retries: 3
  start_period: 60s

services:
  migrate:
    <<: *pingjiao
    build:
      context: .
      args: [PIP_INDEX_URL]
    command: [pingjiao, migrate, --no-input]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *pingjiao
    command: [pingjiao, serve, --only, web, --host, 0.0.0.0, --port, "8000"]
    # Several take a range with a port for each, such as 127.0.0.1:8000-8001.
    ports: ["${WEB_PORTS:-127.0.0.1:8000}:8000"]
    deploy:
      replicas: ${WEB_COUNT:-1}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *pingjiao
    command: [pingjiao, serve, --only, worker]
    deploy:
      replicas: ${WORKER_COUNT:-1}
    healthcheck:
      <<: *health
      test: [CMD, pingjiao, status, --alive, worker]

  scheduler:
    <<: *pingjiao
    command: [pingjiao, serve, --only, scheduler]
    healthcheck:
      <<: *health
      test: [CMD, pingjiao, status, --alive, scheduler]

  # For commands, as in `docker compose run --rm cli backup /backups/nightly.zip`.
  cli:
    <<: *pingjiao
    profiles: [cli]
    entrypoint: [pingjiao]
    restart: "no"
    volumes: ["backups:/backups"]
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:15
    restart: unless-stopped
    # By default PostgreSQL logs the text of a statement that fails, and that may hold a ballot box.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: pingjiao
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}
    shm_size: 256mb
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      interval: 5s
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, pingjiao]

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?make one with openssl rand -hex 32}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?make one with openssl rand -hex 32}
    volumes: ["redis:/data"]
    healthcheck:
      <<: *health
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

volumes:
  backups:
  postgres:
  redis:
