FROM python:3.13-slim-trixie

# pg_dump and pg_restore, for backups and upgrades on PostgreSQL.
RUN apt-get update && apt-get install --yes --no-install-recommends postgresql-client && rm -rf /var/lib/apt/lists/*
RUN --mount=target=/source pip install --no-cache-dir /source
RUN useradd --create-home geoanomaly && install --directory --owner geoanomaly --mode 700 /data

USER geoanomaly
ENV GEOANOMALY_DATA=/data NUMBA_CACHE_DIR=/data/compiled
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["geoanomaly"]
CMD ["serve", "--host", "0.0.0.0"]
