# From the top folder: docker build -f infra/Dockerfile -t affray .
FROM python:3.12-slim AS build
WORKDIR /source
COPY . .
# This builds the web client too, with a Node that pip fetches for the purpose.
RUN python -m venv /opt/affray \
    && /opt/affray/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.12-slim
RUN useradd --uid 10001 --no-create-home affray \
    && install -d -o affray -m 700 /data
COPY --from=build /opt/affray /opt/affray
ENV PATH=/opt/affray/bin:$PATH AFFRAY_DATA=/data
USER 10001
VOLUME /data
EXPOSE 8420
HEALTHCHECK --interval=10s --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8420/healthz', timeout=5)"]
ENTRYPOINT ["affray"]
CMD ["serve", "--host", "0.0.0.0", "--log-json"]
