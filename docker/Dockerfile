# From the top of the repository: docker build -f docker/Dockerfile -t throughline .
FROM python:3.11.16-slim-bookworm AS base

FROM base AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
WORKDIR /source
COPY requirements.lock .
RUN pip download --require-hashes --no-deps --requirement requirements.lock --dest /wheels
COPY . .
# The lock file also lists the tools for development. With only its checked files to choose from, pip takes just those
# that the gateway needs. Building the wheel builds the UI, with conda-forge's Node.
RUN python -m venv --without-pip /opt/throughline \
 && pip --python /opt/throughline/bin/python install --no-index --find-links /wheels ".[mysql]"

FROM base
RUN apt-get update \
 && apt-get install --yes --no-install-recommends git openssh-client tini \
 && rm -rf /var/lib/apt/lists/* \
 && groupadd --gid 10001 throughline \
 && useradd --uid 10001 --gid 10001 --home-dir /data --no-create-home throughline \
 && install -d -o 10001 -g 10001 -m 700 /data /cache
COPY --from=build /opt/throughline /opt/throughline
ENV PATH=/opt/throughline/bin:$PATH \
    HF_HOME=/cache/huggingface \
    HF_HUB_DISABLE_TELEMETRY=1 \
    HF_HUB_DISABLE_PROGRESS_BARS=1 \
    THROUGHLINE_DATA_DIR=/data \
    THROUGHLINE_CACHE_DIR=/cache \
    THROUGHLINE_HOST=0.0.0.0 \
    THROUGHLINE_LOG_FORMAT=json
USER 10001:10001
WORKDIR /data
VOLUME ["/data", "/cache"]
EXPOSE 4000
HEALTHCHECK --interval=15s --timeout=10s --start-period=5m \
  CMD ["python", "-I", "-c", "import http.client, os, sys; c = http.client.HTTPConnection('127.0.0.1', int(os.environ.get('THROUGHLINE_PORT') or 4000), timeout=8); c.request('GET', '/readyz'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["tini", "--", "throughline"]
CMD ["up"]
