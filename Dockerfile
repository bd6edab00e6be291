FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/samr && /opt/samr/bin/pip install --no-cache-dir "/source[postgres]"

FROM python:3.11-slim
RUN useradd --uid 1000 --create-home samr && install -d -o samr -g samr /data /cache
COPY --from=build /opt/samr /opt/samr
ENV PATH=/opt/samr/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    SAMR_HOST=0.0.0.0 \
    SAMR_HOME=/data \
    SAMR_CACHE_DIR=/cache/readings \
    NUMBA_CACHE_DIR=/cache/kernels
USER samr
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["samr"]
CMD ["serve"]
