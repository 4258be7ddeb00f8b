# From the project's folder:
#   docker build -f deploy/Dockerfile -t dureader .
#   docker run -p 127.0.0.1:8000:8000 --env-file keys.env --stop-timeout 75 \
#     -v "$PWD/documents:/srv/documents:ro" -v dureader:/var/lib/dureader dureader
# Mount a config of your own over /etc/dureader/service.yaml. User 10001 must be able to read both.

FROM python:3.12-slim
RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir "/source[llm]" \
    && useradd --uid 10001 --create-home dureader \
    && install -d -o dureader -m 700 /var/lib/dureader
COPY deploy/service.yaml /etc/dureader/service.yaml
USER dureader
VOLUME /var/lib/dureader
EXPOSE 8000
HEALTHCHECK --start-period=10m \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
CMD ["dureader", "serve", "--config", "/etc/dureader/service.yaml", "--host", "0.0.0.0"]
