# See docs/operators/deployment.md. The variables come from a file named .env beside this one.
name: samr

x-samr: &samr
  build: .
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://samr:${POSTGRES_PASSWORD}@postgres/samr
    REDIS_URL: redis://redis
    SAMR_SECRET_KEY: ${SAMR_SECRET_KEY:?Set it in .env, to the output of openssl rand -hex 32}
    SAMR_PUBLIC_URL: ${SAMR_PUBLIC_URL:-http://localhost:8000}
    # A proxy on the host arrives from this network's gateway.
    SAMR_PROXIES: ${SAMR_PROXIES:-172.29.84.1}
    SAMR_WEB_PROCESSES: ${SAMR_WEB_PROCESSES:-}
    SAMR_WORKER_TIMEOUT: ${SAMR_WORKER_TIMEOUT:-}
    SAMR_JOB_TIMEOUT: ${SAMR_JOB_TIMEOUT:-}
    SAMR_LOG_LEVEL: ${SAMR_LOG_LEVEL:-}
    EMAIL_HOST: ${EMAIL_HOST:-}
    EMAIL_PORT: ${EMAIL_PORT:-}
    EMAIL_HOST_USER: ${EMAIL_HOST_USER:-}
    EMAIL_HOST_PASSWORD: ${EMAIL_HOST_PASSWORD:-}
    EMAIL_USE_TLS: ${EMAIL_USE_TLS:-}
    EMAIL_USE_SSL: ${EMAIL_USE_SSL:-}
    EMAIL_TIMEOUT: ${EMAIL_TIMEOUT:-}
    DEFAULT_FROM_EMAIL: ${DEFAULT_FROM_EMAIL:-}
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  migrate:
    <<: *samr
    command: migrate
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *samr
    command: web
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health/')"]

  worker:
    <<: *samr
    command: worker
    cpu_shares: 256 # a process's own priority counts only within its container
    volumes: ["cache:/cache"] # it only saves reading and compiling again

  postgres:
    image: postgres:15
    restart: unless-stopped
    command: [postgres, -c, shared_buffers=512MB] # so that searches read from its own memory
    shm_size: 256mb # parallel queries can need more than Docker's 64 MB
    environment:
      POSTGRES_USER: samr
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env, to the output of openssl rand -hex 16}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, samr]
      interval: 3s
      retries: 20

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # lost messages are sent again from the database
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 3s

networks:
  default:
    ipam:
      config: [{subnet: 172.29.84.0/24, gateway: 172.29.84.1}]

volumes:
  cache:
  database:
