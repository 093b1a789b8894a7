# POSTGRES_PASSWORD=... docker compose up --scale worker=2
x-geoanomaly: &geoanomaly
  build: .
  init: true
  restart: unless-stopped
  volumes: [data:/data]
  environment:
    DATABASE_URL: postgresql://geoanomaly:${POSTGRES_PASSWORD:?choose a password of letters and digits}@postgres/geoanomaly
    REDIS_URL: redis://redis/0
    GEOANOMALY_URL: ${GEOANOMALY_URL:-http://127.0.0.1:8000}
    EMAIL_URL:
    GEOANOMALY_MAIL_FROM:

services:
  web:
    <<: *geoanomaly
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *geoanomaly
    command: [worker]
    depends_on:
      web: { condition: service_healthy }

  postgres:
    image: postgres:17
    restart: unless-stopped
    volumes: [postgres:/var/lib/postgresql/data]
    environment:
      POSTGRES_USER: geoanomaly
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=geoanomaly]
      interval: 2s
      retries: 30

  redis:
    image: redis:8
    restart: unless-stopped

volumes:
  data:
  postgres:
